//! Leaving by `break`, `continue`, `return` and `throw`, through the cleanups on the way.

use indexmap::IndexSet;
use rok_ir::{BlockId, Type};
use rok_types::typed::{Arm, ExprId, LabelId};
use rok_types::{Ty, Tys};
use rustc_hash::FxHashMap;

use super::Lowering;
use crate::emit::{Join, NoRoute, Operand, Pointer};
use crate::ssa::{Diverged, Flow, Variable};

/// A block to go to, and how many cleanups are still pending there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Destination {
    block: BlockId,
    depth: usize,
}

#[derive(Clone)]
struct Target {
    join: Join,
    depth: usize,
}

/// A `finally` or the end of a `using`. Its code is emitted once, and then switches on a selector to the destination.
struct Cleanup {
    block: BlockId,
    selector: Variable,
    destinations: IndexSet<Destination>,
}

#[derive(Default)]
pub struct Exits {
    /// Where each label breaks to, and for a loop where it continues.
    labels: FxHashMap<LabelId, (Target, Option<BlockId>)>,
    returned: Option<Target>,
    /// Where errors go, innermost last.
    handlers: Vec<Target>,
    cleanups: Vec<Cleanup>,
    is_in_cleanup: bool,
}

impl Exits {
    pub fn of_function(returned: &Join, thrown: &Join) -> Exits {
        let exits = Exits::default();
        Exits { returned: Some(exits.target(returned)), handlers: vec![exits.target(thrown)], ..exits }
    }

    fn target(&self, join: &Join) -> Target {
        Target { join: join.clone(), depth: self.cleanups.len() }
    }

    pub fn has_cleanups(&self) -> bool {
        !self.cleanups.is_empty()
    }

    pub fn add_label(&mut self, label: LabelId, end: &Join, header: Option<BlockId>) {
        self.labels.insert(label, (self.target(end), header));
    }
}

impl Lowering<'_, '_, '_> {
    fn go_to(&mut self, destination: Destination) -> Diverged {
        let code = &mut self.out.code;
        match self.exits.cleanups[destination.depth..].last_mut() {
            None => code.jump(destination.block),
            Some(cleanup) => {
                let choice = code.constant(Type::I32, cleanup.destinations.insert_full(destination).0 as u64);
                code.write(cleanup.selector, choice);
                code.jump(cleanup.block);
            }
        }
        Diverged
    }

    fn deliver(&mut self, target: &Target, operand: &Operand) -> Diverged {
        self.out.set_join_value(&target.join, operand);
        self.go_to(Destination { block: target.join.block, depth: target.depth })
    }

    fn leave_with(&mut self, target: Option<Target>, value: Option<ExprId>) -> Flow<Operand> {
        let target = target.ok_or_else(|| self.out.bug("there is nowhere to go from here"))?;
        // Within a cleanup, the target may already hold the value of the pending exit, so this one is built elsewhere.
        let hint = target.join.hint().filter(|_| !self.exits.is_in_cleanup);
        let operand = self.optional(value, hint)?;
        Err(self.deliver(&target, &operand))
    }

    pub(super) fn leave_label(&mut self, label: LabelId, value: Option<ExprId>) -> Flow<Operand> {
        self.leave_with(self.exits.labels.get(&label).map(|(target, _)| target.clone()), value)
    }

    pub(super) fn leave_function(&mut self, value: Option<ExprId>) -> Flow<Operand> {
        self.leave_with(self.exits.returned.clone(), value)
    }

    pub(super) fn next_turn(&mut self, label: LabelId) -> Flow<Operand> {
        Err(match self.exits.labels.get(&label) {
            Some(&(Target { depth, .. }, Some(block))) => self.go_to(Destination { block, depth }),
            _ => self.out.bug("there is no loop to continue"),
        })
    }

    pub(super) fn throw(&mut self, error: Operand, ty: Ty) -> Diverged {
        let Some(handler) = self.exits.handlers.last().filter(|handler| !handler.join.ty.is_never()).cloned()
        else {
            return self.out.unreachable();
        };
        match self.out.convert(error, (ty, handler.join.ty), Tys::EMPTY, NoRoute::Impossible, None) {
            Ok(error) => self.deliver(&handler, &error),
            Err(diverged) => diverged,
        }
    }

    pub(super) fn catch(
        &mut self,
        body: ExprId,
        error_type: Ty,
        arms: &[Arm],
        ty: Ty,
        hint: Option<Pointer>,
    ) -> Flow<Operand> {
        let (join, caught) = (self.out.new_join(ty, hint)?, self.out.new_join(error_type, None)?);
        self.exits.handlers.push(self.exits.target(&caught));
        let outcome = self.expression_into(body, join.hint());
        self.exits.handlers.pop();
        self.out.go_to_join(&join, outcome);
        if let Ok(error) = self.out.enter_join(&caught) {
            let unhandled = self.out.code.new_block();
            self.match_arms(error.clone(), arms, &join, unhandled);
            if self.out.code.try_enter(unhandled) {
                self.throw(error, error_type);
            }
        }
        self.out.enter_join(&join)
    }

    pub(super) fn finally(
        &mut self,
        body: ExprId,
        cleanup: ExprId,
        ty: Ty,
        hint: Option<Pointer>,
    ) -> Flow<Operand> {
        let join = self.out.new_join(ty, hint)?;
        let after = self.exits.target(&join);
        let (block, selector) = (self.out.code.new_block(), self.out.code.new_variables([Type::I32]));
        self.exits.cleanups.push(Cleanup { block, selector, destinations: IndexSet::new() });
        if let Ok(operand) = self.expression_into(body, join.hint()) {
            self.deliver(&after, &operand);
        }
        let destinations = self.exits.cleanups.pop().map(|cleanup| cleanup.destinations).unwrap_or_default();
        self.out.enter(block)?;
        let was_in_cleanup = std::mem::replace(&mut self.exits.is_in_cleanup, true);
        let outcome = self.expression(cleanup);
        self.exits.is_in_cleanup = was_in_cleanup;
        outcome?;
        self.resume_after_cleanup(selector, destinations);
        self.out.enter_join(&join)
    }

    fn resume_after_cleanup(&mut self, selector: Variable, destinations: IndexSet<Destination>) {
        let blocks: Vec<_> = destinations.iter().map(|_| self.out.code.new_block()).collect();
        let Some((last, others)) = blocks.split_last() else { return };
        let choice = self.out.code.read(selector);
        self.out.code.switch(choice, (0..).zip(others.iter().copied()).collect(), *last);
        for (block, destination) in blocks.into_iter().zip(destinations) {
            if self.out.code.try_enter(block) {
                self.go_to(destination);
            }
        }
    }
}
