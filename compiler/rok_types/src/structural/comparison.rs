//! `eq`, `partial_cmp`, `cmp` and `hash`: by case first, and then field by field.

use rok_hir::{BinaryOp, LangItem, Primitive, UnaryOp};

use super::Writer;
use crate::Ty;
use crate::lang::lang_type;
use crate::typed::*;

/// The variants of `Ordering`.
const LESS: u32 = 0;
const EQUAL: u32 = 1;
const GREATER: u32 = 2;

impl Writer<'_> {
    pub(super) fn equality(&mut self) -> Option<ExprId> {
        let mut statements = vec![];
        if self.cases.len() > 1 {
            let (left, right) = (self.case_number(0)?, self.case_number(1)?);
            let differ = self.builder.binary(BinaryOp::NotEqual, left, right);
            let unequal = self.builder.bool(false);
            statements.push(self.return_if(differ, unequal));
        }
        statements.push(self.for_each_pair(Self::return_if_unequal)?);
        let equal = self.builder.bool(true);
        Some(self.builder.sequence(statements, equal))
    }

    fn return_if_unequal(&mut self, left: ExprId, right: ExprId) -> ExprId {
        let ty = self.builder.ty(left);
        let differ = if ty.as_primitive().is_some_and(|primitive| primitive != Primitive::Str) {
            self.builder.binary(BinaryOp::NotEqual, left, right)
        } else {
            let equal = self.recurse(ty, vec![left, right], Ty::bool());
            self.builder.expr(ExprKind::Unary(UnaryOp::Not, equal), Ty::bool())
        };
        let unequal = self.builder.bool(false);
        self.return_if(differ, unequal)
    }

    /// The result is an `Ordering`, or for `partial_cmp` an optional one.
    pub(super) fn ordering(&mut self) -> Option<ExprId> {
        let mut statements = vec![];
        if self.cases.len() > 1 {
            let numbers = [self.case_number(0)?, self.case_number(1)?];
            let [left, right] = numbers.map(|number| self.builder.store(number, &mut statements));
            for (op, variant) in [(BinaryOp::Less, LESS), (BinaryOp::Greater, GREATER)] {
                let (left, right) = (self.builder.read(left), self.builder.read(right));
                let (holds, order) = (self.builder.binary(op, left, right), self.order(variant));
                statements.push(self.return_if(holds, order));
            }
        }
        statements.push(self.for_each_pair(Self::return_if_ordered)?);
        let equal = self.order(EQUAL);
        Some(self.builder.sequence(statements, equal))
    }

    fn return_if_ordered(&mut self, left: ExprId, right: ExprId) -> ExprId {
        let order = self.recurse(self.builder.ty(left), vec![left, right], self.result);
        let ordering = lang_type(self.db, LangItem::Ordering, &[]);
        let equal = self.builder.pattern(PatternKind::Variant { variant: EQUAL, fields: vec![] }, ordering);
        let equal = if self.result == ordering { equal } else { self.builder.type_test(self.result, equal) };
        let decided = self.builder.temporary(self.result);
        let (otherwise, value) = (self.builder.binding(decided), self.builder.read(decided));
        let arms = [(equal, self.builder.unit()), (otherwise, self.return_value(value))];
        self.builder.match_on(order, arms, Ty::unit())
    }

    fn order(&mut self, variant: u32) -> ExprId {
        let ordering = lang_type(self.db, LangItem::Ordering, &[]);
        let value = self.builder.construct(ordering, variant, []);
        if self.result == ordering { value } else { self.builder.convert(value, self.result) }
    }

    pub(super) fn hash(&mut self) -> Option<ExprId> {
        let word = self.result;
        self.for_each_case(0, word, |writer, case, fields| {
            let mut statements = vec![];
            let mut state = writer.builder.integer(case.index.into(), word);
            for (field, ty) in fields.into_iter().zip(case.fields.iter()) {
                let hash = writer.recurse(ty, vec![field], word);
                let combined = writer.call_library(LangItem::HashCombine, &[], vec![state, hash], word)?;
                let kept = writer.builder.store(combined, &mut statements);
                state = writer.builder.read(kept);
            }
            Some(writer.builder.sequence(statements, state))
        })
    }

    fn case_number(&mut self, param: usize) -> Option<ExprId> {
        let ty = Ty::primitive(Primitive::U32);
        self.for_each_case(param, ty, |writer, case, _| Some(writer.builder.integer(case.index.into(), ty)))
    }

    /// Writes a statement for each pair of fields of the two parameters, which are of the same case.
    fn for_each_pair(&mut self, statement: fn(&mut Self, ExprId, ExprId) -> ExprId) -> Option<ExprId> {
        self.for_each_case(0, Ty::unit(), |writer, case, left| {
            if case.fields.iter().all(Ty::is_none) {
                return Some(writer.builder.unit());
            }
            let ((pattern, right), value) = (writer.destructure(case), writer.param(1));
            let matches = writer.builder.expr(ExprKind::Matches { value, pattern }, Ty::bool());
            let steps =
                left.into_iter().zip(right).map(|(left, right)| statement(writer, left, right)).collect();
            let steps = writer.builder.statements(steps);
            Some(writer.builder.if_else(matches, steps, None, Ty::unit()))
        })
    }

    fn return_value(&mut self, value: ExprId) -> ExprId {
        self.builder.expr(ExprKind::Return(Some(value)), Ty::never())
    }

    fn return_if(&mut self, condition: ExprId, value: ExprId) -> ExprId {
        let leave = self.return_value(value);
        self.builder.if_else(condition, leave, None, Ty::unit())
    }
}
