//! Operators on `any`, which try each primitive type at run time (2.2.3).

use rok_hir::{BinaryOp, LangItem, Primitive, UnaryOp};

use super::Checker;
use crate::typed::*;
use crate::{Ty, TyKind, Tys, codes};

impl Checker<'_> {
    pub(super) fn dynamic_unary(&mut self, op: UnaryOp, operand: ExprId) -> ExprId {
        let types = Primitive::ALL
            .iter()
            .map(|it| Ty::primitive(*it))
            .filter(|ty| self.has_builtin_unary(op, *ty))
            .collect();
        self.try_each_type(op.symbol(), &[operand], types, false, |checker, operands| {
            checker.build.expr(ExprKind::Unary(op, operands[0]), checker.build.ty(operands[0]))
        })
    }

    pub(super) fn dynamic_binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        let fixed = [left, right]
            .into_iter()
            .map(|operand| self.build.ty(operand))
            .find(|ty| !self.shallow(*ty).is_any());
        fixed.into_iter().for_each(|ty| self.default_literal(ty));
        let fixed = fixed.map(|ty| self.shallow(ty));
        let takes_text = op == BinaryOp::Add || op.is_comparison();
        let mut types: Vec<Ty> = Primitive::ALL.iter().map(|it| Ty::primitive(*it)).collect();
        types.retain(|ty| {
            fixed.is_none_or(|fixed| fixed == *ty)
                && (self.has_builtin(op, *ty) || (*ty == Ty::str() && takes_text))
        });
        if types.is_empty() {
            let message = format!(
                "cannot apply `{}` to `{}` and `{}`",
                op.symbol(),
                self.show(self.build.ty(left)),
                self.show(self.build.ty(right))
            );
            return self.fail(
                self.error(codes::OPERATOR, message)
                    .note("an operator on `any` works with primitive types only"),
            );
        }
        let gives_bool = op.is_comparison() || types == [Ty::bool()];
        self.try_each_type(op.symbol(), &[left, right], types, gives_bool, |checker, operands| {
            checker.apply_binary(op, operands[0], operands[1])
        })
    }

    fn try_each_type(
        &mut self,
        symbol: &str,
        operands: &[ExprId],
        types: Vec<Ty>,
        gives_bool: bool,
        apply: impl Fn(&mut Self, &[ExprId]) -> ExprId,
    ) -> ExprId {
        let result = if gives_bool { Ty::bool() } else { Ty::new(TyKind::Any(Tys::EMPTY)) };
        let all = Ty::tuple(operands.iter().map(|operand| self.ty(*operand)).collect::<Vec<_>>());
        let scrutinee = self.build.construct(all, 0, operands.iter().copied());
        let mut arms = Vec::new();
        for ty in types {
            let (mut fields, mut narrowed) = (Vec::new(), Vec::new());
            for (index, operand) in (0..).zip(operands) {
                let local = self.build.temporary(ty);
                let binding = self.build.binding(local);
                fields.push((
                    index,
                    if self.ty(*operand).is_any() {
                        self.build.type_test(self.ty(*operand), binding)
                    } else {
                        binding
                    },
                ));
                narrowed.push(self.build.read(local));
            }
            let value = apply(self, &narrowed);
            arms.push((
                self.build.pattern(PatternKind::Variant { variant: 0, fields }, all),
                self.coerce(value, result),
            ));
        }
        let message = self
            .build
            .string(&format!("the operands of `{symbol}` are not of one primitive type that has it"));
        arms.push((self.build.wildcard(all), self.call_lang(LangItem::Panic, vec![message])));
        self.build.match_on(scrutinee, arms, result)
    }
}
