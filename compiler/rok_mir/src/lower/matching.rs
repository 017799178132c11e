//! Matching, as a backtracking automaton: adjacent arms that test the same value share one `Switch`,
//! and no test or arm is written twice.

use std::collections::VecDeque;

use indexmap::IndexMap;
use rok_ir::BlockId;
use rok_types::Ty;
use rok_types::typed::{Arm, ExprId, LocalId, PatternId, PatternKind};
use rustc_hash::FxHashMap;

use super::Lowering;
use crate::emit::{Join, Operand, Pointer};
use crate::ssa::Flow;

/// A value that patterns are tried on: an entry of [`Matcher::subjects`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Subject(usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Projection {
    Field(u32),
    /// The payload of a variant, or a sum's value as another type.
    As(Ty),
}

/// What is left to do before an arm is taken.
#[derive(Clone)]
pub struct Row {
    pub tests: VecDeque<(Subject, PatternId)>,
    pub bindings: Vec<(LocalId, Operand)>,
    guard: Option<ExprId>,
    success: BlockId,
}

struct Task {
    block: BlockId,
    /// The subject that was just switched on. Each row's test of it is known to pass.
    decided: Option<Subject>,
    rows: VecDeque<Row>,
    failure: BlockId,
}

#[derive(Default)]
pub struct Matcher {
    subjects: Vec<Operand>,
    /// The parts that have been computed in the current block.
    pub parts: FxHashMap<(Subject, Projection), Subject>,
    /// A stack, so that a block is written only after all that may lead to it.
    tasks: Vec<Task>,
}

impl Matcher {
    pub fn add(&mut self, operand: Operand) -> Subject {
        self.subjects.push(operand.lent());
        Subject(self.subjects.len() - 1)
    }

    pub fn operand(&self, subject: Subject) -> Operand {
        self.subjects[subject.0].clone()
    }
}

impl Row {
    fn new(guard: Option<ExprId>, success: BlockId) -> Row {
        Row { tests: VecDeque::new(), bindings: vec![], guard, success }
    }
}

impl Lowering<'_, '_, '_> {
    pub(super) fn declare(&mut self, pattern: PatternId, value: ExprId) -> Flow<Operand> {
        let operand = self.expression(value)?;
        if let PatternKind::Binding { local, inner: None } = self.body.patterns[pattern].kind {
            return self.bind(local, operand).map(|()| Operand::unit());
        }
        let [success, impossible] = [self.out.code.new_block(), self.out.code.new_block()];
        self.match_rows(operand, &[(pattern, None, success)], impossible)?;
        self.out.enter(success).map(|()| Operand::unit())
    }

    pub(super) fn test_pattern(
        &mut self,
        value: ExprId,
        pattern: PatternId,
        then: BlockId,
        otherwise: BlockId,
    ) -> Flow {
        let operand = self.expression(value)?;
        self.match_rows(operand, &[(pattern, None, then)], otherwise)
    }

    pub(super) fn match_value(
        &mut self,
        scrutinee: ExprId,
        arms: &[Arm],
        ty: Ty,
        hint: Option<Pointer>,
    ) -> Flow<Operand> {
        let operand = match arms.iter().any(|arm| arm.guard.is_some()) {
            true => self.unchanged_by(scrutinee, arms.iter().filter_map(|arm| arm.guard))?,
            false => self.expression(scrutinee)?,
        };
        let (join, impossible) = (self.out.new_join(ty, hint)?, self.out.code.new_block());
        self.match_arms(operand, arms, &join, impossible);
        self.out.enter_join(&join)
    }

    pub(super) fn match_arms(&mut self, operand: Operand, arms: &[Arm], join: &Join, failure: BlockId) {
        let rows: Vec<_> =
            arms.iter().map(|arm| (arm.pattern, arm.guard, self.out.code.new_block())).collect();
        _ = self.match_rows(operand, &rows, failure);
        for (arm, (.., block)) in arms.iter().zip(rows) {
            let outcome = self.out.enter(block).and_then(|()| self.expression_into(arm.body, join.hint()));
            self.out.go_to_join(join, outcome);
        }
    }

    /// Ends the block. Control goes to the block of the first pattern that matches and whose guard holds.
    fn match_rows(
        &mut self,
        operand: Operand,
        arms: &[(PatternId, Option<ExprId>, BlockId)],
        failure: BlockId,
    ) -> Flow {
        let mut matcher = Matcher::default();
        let subject = matcher.add(operand);
        let mut rows = VecDeque::new();
        for &(pattern, guard, success) in arms {
            let mut row = Row::new(guard, success);
            self.expand(&mut matcher, &mut row, subject, pattern)?;
            self.add_row(&mut matcher, row, &mut rows)?;
        }
        // The first test may never pass, for a generic value, and the other rows still have their tasks.
        _ = self.step(&mut matcher, rows, failure);
        while let Some(task) = matcher.tasks.pop() {
            _ = self.run(&mut matcher, task);
        }
        Ok(())
    }

    /// A row whose only test is an or-pattern becomes a row for each alternative, so that they can switch.
    fn add_row(&mut self, matcher: &mut Matcher, mut row: Row, rows: &mut VecDeque<Row>) -> Flow {
        if let Some(&(subject, pattern)) =
            row.tests.front().filter(|_| row.tests.len() == 1 && row.guard.is_none())
            && let PatternKind::Or(alternatives) = &self.body.patterns[pattern].kind
        {
            row.tests.clear();
            return alternatives.iter().try_for_each(|alternative| {
                let mut row = row.clone();
                self.expand(matcher, &mut row, subject, *alternative)?;
                self.add_row(matcher, row, rows)
            });
        }
        rows.push_back(row);
        Ok(())
    }

    fn run(&mut self, matcher: &mut Matcher, task: Task) -> Flow {
        self.out.enter(task.block)?;
        matcher.parts.clear();
        let Some(subject) = task.decided else { return self.step(matcher, task.rows, task.failure) };
        let mut rows = VecDeque::new();
        for mut row in task.rows {
            let position = self.switchable_test(&row, subject).map(|(position, _)| position);
            if let Some((_, pattern)) = position.and_then(|position| row.tests.remove(position)) {
                self.expand_decided(matcher, &mut row, subject, pattern)?;
            }
            self.add_row(matcher, row, &mut rows)?;
        }
        self.step(matcher, rows, task.failure)
    }

    /// Ends the block with the next test of the first row, and leaves tasks for what follows it.
    fn step(&mut self, matcher: &mut Matcher, mut rows: VecDeque<Row>, failure: BlockId) -> Flow {
        let first_test = rows.front().and_then(|row| row.tests.front().copied());
        if let Some((subject, pattern)) =
            first_test.filter(|(_, pattern)| self.switch_key(*pattern).is_some())
        {
            return self.switch_rows(matcher, subject, self.body.patterns[pattern].ty, rows, failure);
        }
        let Some(mut row) = rows.pop_front() else {
            self.out.code.jump(failure);
            return Ok(());
        };
        let next = self.block_for_rest(matcher, rows, failure);
        let Some((subject, pattern)) = row.tests.pop_front() else { return self.accept(row, next) };
        let mut rows = VecDeque::new();
        if let PatternKind::Or(_) = self.body.patterns[pattern].kind {
            let passed = self.out.code.new_block();
            matcher.tasks.push(Task { block: passed, decided: None, rows: [row].into(), failure: next });
            row = Row { tests: [(subject, pattern)].into(), ..Row::new(None, passed) };
        } else {
            self.test(matcher, &mut row, subject, pattern, next)?;
        }
        self.add_row(matcher, row, &mut rows)?;
        let block = self.out.code.new_block();
        self.out.code.jump(block);
        matcher.tasks.push(Task { block, decided: None, rows, failure: next });
        Ok(())
    }

    fn block_for_rest(&mut self, matcher: &mut Matcher, rows: VecDeque<Row>, failure: BlockId) -> BlockId {
        if rows.is_empty() {
            return failure;
        }
        let block = self.out.code.new_block();
        matcher.tasks.push(Task { block, decided: None, rows, failure });
        block
    }

    fn accept(&mut self, row: Row, next: BlockId) -> Flow {
        row.bindings.into_iter().try_for_each(|(local, operand)| self.bind(local, operand))?;
        match row.guard {
            Some(guard) => self.branch_on(guard, row.success, next),
            None => self.out.code.jump(row.success),
        }
        Ok(())
    }

    /// The position and the key of the row's test of `subject`, if a switch can do it.
    fn switchable_test(&mut self, row: &Row, subject: Subject) -> Option<(usize, u64)> {
        let position = row.tests.iter().position(|(tested, _)| *tested == subject)?;
        Some((position, self.switch_key(row.tests[position].1)?))
    }

    fn switch_rows(
        &mut self,
        matcher: &mut Matcher,
        subject: Subject,
        ty: Ty,
        mut rows: VecDeque<Row>,
        failure: BlockId,
    ) -> Flow {
        let mut buckets: IndexMap<u64, VecDeque<Row>> = IndexMap::new();
        while let Some((_, key)) = rows.front().and_then(|row| self.switchable_test(row, subject)) {
            buckets.entry(key).or_default().extend(rows.pop_front());
        }
        let next = self.block_for_rest(matcher, rows, failure);
        let cases: Vec<_> = buckets.keys().map(|key| (*key, self.out.code.new_block())).collect();
        for (rows, &(_, block)) in buckets.into_values().zip(&cases).rev() {
            matcher.tasks.push(Task { block, decided: Some(subject), rows, failure: next });
        }
        let operand = matcher.operand(subject);
        if ty.as_primitive().is_some() {
            self.out.code.switch(operand.scalar(), cases, next);
        } else {
            let layout = self.out.layout(ty)?;
            let cases = cases.into_iter().map(|(key, block)| (key as usize, block)).collect();
            self.out.switch_on_variant(&operand, &layout, cases, next);
        }
        Ok(())
    }
}
