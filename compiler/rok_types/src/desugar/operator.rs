//! Operators, which are built in for scalars and calls for all else (3.1).

use rok_hir::{self as hir, BinaryOp, UnaryOp};

use super::Desugarer;
use crate::inference::{CallKind, Resolution};
use crate::typed::*;
use crate::{Ty, Tys};

impl Desugarer<'_> {
    pub(super) fn unary(&mut self, id: hir::ExprId, op: UnaryOp, operand: ExprId) -> ExprId {
        let builtin = |this: &mut Self, operands: &[ExprId]| {
            this.build.expr(ExprKind::Unary(op, operands[0]), this.ty(operands[0]))
        };
        match self.inference.resolution(id) {
            Some(Resolution::Builtin) => builtin(self, &[operand]),
            Some(Resolution::Dynamic { operands, result }) => {
                self.try_each_type(op.symbol(), &[operand], operands, result, builtin)
            }
            _ => self.implicit_call((id, CallKind::Direct), &[operand]),
        }
    }

    /// The operator of the expression `id`, which may be a compound assignment.
    pub(super) fn binary(&mut self, id: hir::ExprId, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        match self.inference.resolution(id) {
            Some(Resolution::Builtin) if matches!(op, BinaryOp::And | BinaryOp::Or) => {
                self.build.expr(ExprKind::Binary(op, left, right), Ty::bool())
            }
            Some(Resolution::Builtin) => self.build.binary(op, left, right),
            Some(Resolution::NoneTest) => self.compare_with_none(op, left, right),
            Some(Resolution::Dynamic { operands, result }) => {
                self.try_each_type(op.symbol(), &[left, right], operands, result, |this, operands| {
                    if this.ty(operands[0]) != Ty::str() {
                        return this.build.binary(op, operands[0], operands[1]);
                    }
                    let args = Tys::new(&[Ty::str(); 2]);
                    let method = hir::infix_method(this.db, op.symbol()).map(|def| Instance { def, args });
                    this.call_library(method, op.symbol(), operands)
                })
            }
            _ => self.implicit_call((id, CallKind::Direct), &[left, right]),
        }
    }

    fn compare_with_none(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        let (value, none) = if self.ty(left).is_none() { (right, left) } else { (left, right) };
        let pattern = self.build.none_test(self.ty(value));
        let mut test = self.build.expr(ExprKind::Matches { value, pattern }, Ty::bool());
        if op == BinaryOp::NotEqual {
            test = self.build.expr(ExprKind::Unary(UnaryOp::Not, test), Ty::bool());
        }
        let is_literal = matches!(self.build.exprs[none].kind, ExprKind::Construct { .. });
        self.build.sequence(if is_literal { vec![] } else { vec![none] }, test)
    }

    /// An operator on `any` tries each of the primitive `types` at run time (2.2.3).
    fn try_each_type(
        &mut self,
        symbol: &str,
        operands: &[ExprId],
        types: Tys,
        result: Ty,
        apply: impl Fn(&mut Self, &[ExprId]) -> ExprId,
    ) -> ExprId {
        let all = Ty::tuple(operands.iter().map(|operand| self.ty(*operand)));
        let scrutinee = self.build.construct(all, 0, operands.iter().copied());
        let mut arms = Vec::new();
        for ty in types.iter() {
            let (mut fields, mut narrowed) = (Vec::new(), Vec::new());
            for (index, operand) in (0..).zip(operands) {
                let (local, whole) = (self.build.temporary(ty), self.ty(*operand));
                let binding = self.build.binding(local);
                fields.push((
                    index,
                    if whole.is_any() { self.build.type_test(whole, binding) } else { binding },
                ));
                narrowed.push(self.build.read(local));
            }
            let value = apply(self, &narrowed);
            arms.push((
                self.build.pattern(PatternKind::Variant { variant: 0, fields }, all),
                self.coerce(value, result),
            ));
        }
        let panic =
            self.panic(&format!("the operands of `{symbol}` are not of one primitive type that has it"));
        arms.push((self.build.wildcard(all), panic));
        self.build.match_on(scrutinee, arms, result)
    }
}
