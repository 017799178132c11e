//! Unary, binary and broadcast operators: built in for scalars, and trait calls for all else (3.1).

use rok_hir::{self as hir, BinaryOp, ExprId, Primitive, UnaryOp};

use super::arguments::Argument;
use super::obligations::Reason;
use super::{Expected, InferenceContext};
use crate::inference::{CallKind, Resolution};
use crate::{Instance, Ty, TyKind, Tys, codes, sum};

fn primitives() -> impl Iterator<Item = Ty> {
    Primitive::ALL.iter().copied().map(Ty::primitive)
}

/// The type of an operation that is in error.
fn failed(op: BinaryOp) -> Ty {
    if op.is_comparison() { Ty::bool() } else { Ty::error() }
}

impl InferenceContext<'_> {
    pub(super) fn unary(&mut self, id: ExprId, op: UnaryOp, operand: ExprId) -> Ty {
        let ty = self.scrutinee(operand);
        match ty.kind() {
            TyKind::Error => ty,
            _ if self.solver.is_scalar(ty) => self.resolved(id, Resolution::Builtin, ty),
            TyKind::Any(_) => {
                let operands = primitives().filter(|ty| self.solver.has_builtin_unary(op, *ty)).collect();
                let result = Ty::new(TyKind::Any(Tys::EMPTY));
                self.resolved(id, Resolution::Dynamic { operands, result }, result)
            }
            _ => {
                let (method, args) = (hir::prefix_method(self.db, op.symbol()), vec![self.checked(operand)]);
                self.call_library(
                    (id, CallKind::Direct),
                    method,
                    op.symbol(),
                    args,
                    Reason::Operator(op.symbol()),
                )
            }
        }
    }

    /// `&&` or `||`, once its left side is checked. Only on a `bool` does it skip its right side.
    pub(super) fn logical(&mut self, id: ExprId, op: BinaryOp, left: ExprId, right: ExprId) -> Ty {
        let ty = self.progress_on(self.ty(left));
        if !matches!(ty.kind(), TyKind::Adt(..) | TyKind::Param { .. } | TyKind::Projection(..)) {
            self.coerce(left, Ty::bool());
            self.condition(right);
            return self.resolved(id, Resolution::Builtin, Ty::bool());
        }
        self.value(right);
        self.operator_call(id, op.symbol(), left, right)
    }

    pub(super) fn binary(&mut self, id: ExprId, op: BinaryOp, left: ExprId, right: ExprId) -> Ty {
        self.value(left);
        if op == BinaryOp::Or {
            return self.narrowing(|this| this.logical(id, op, left, right));
        }
        let ty = self.force(self.ty(left));
        self.right_operand(op, ty, right);
        self.apply_binary(id, op, left, right)
    }

    /// Where the left type has one impl of the operator, that tells the right operand what to be.
    pub(super) fn right_operand(&mut self, op: BinaryOp, left: Ty, source: ExprId) -> Ty {
        let of_trait = hir::infix_method(self.db, op.symbol()).and_then(|method| method.parent(self.db));
        let Some(of_trait) =
            of_trait.filter(|_| !self.solver.is_scalar(left) && !left.is_variable() && !left.is_sum())
        else {
            return self.value(source);
        };
        let trait_ref = self.solver.open_trait_ref(of_trait, left);
        let wanted = self.solver.probe(|solver| {
            solver.select(trait_ref);
            trait_ref.args.get(1).map(|right| solver.table.resolve(*right))
        });
        // Variables that the probe made mean nothing outside it.
        let wanted = wanted.filter(|it| !it.has_variables() || *it == self.resolve(left));
        self.infer(source, wanted.map_or(Expected::Nothing, Expected::Type))
    }

    pub(super) fn apply_binary(&mut self, id: ExprId, op: BinaryOp, left: ExprId, right: ExprId) -> Ty {
        let (left_type, right_type) = (self.progress_on(self.ty(left)), self.progress_on(self.ty(right)));
        if left_type.kind() == TyKind::Error || right_type.kind() == TyKind::Error {
            return failed(op);
        }
        if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) && left_type.is_none() != right_type.is_none() {
            return self.compare_with_none(id, left, right);
        }
        if left_type.is_any() || right_type.is_any() {
            return self.dynamic_binary(id, op, left, right);
        }
        let takes_big_type =
            self.solver.table.is_literal(left_type) && self.solver.big_number(right_type).is_some();
        if takes_big_type && self.unify(left_type, right_type) {
            return self.operator_call(id, op.symbol(), left, right);
        }
        if self.solver.is_scalar(left_type)
            && (self.solver.is_scalar(right_type)
                || right_type.is_never()
                || self.solver.table.is_unknown(right_type))
        {
            return self.scalar_binary(id, op, left, right);
        }
        if op.is_comparison() && left_type.is_sum() {
            self.try_coerce(right, left_type);
        }
        if op.is_comparison() && self.ty(right).is_sum() {
            self.try_coerce(left, self.ty(right));
        }
        self.operator_call(id, op.symbol(), left, right)
    }

    fn scalar_binary(&mut self, id: ExprId, op: BinaryOp, left: ExprId, right: ExprId) -> Ty {
        let (left_type, right_type) = (self.ty(left), self.ty(right));
        let is_free = right_type.is_never() || (op.is_shift() && !self.solver.table.is_unknown(right_type));
        if is_free || self.unify(left_type, right_type) {
            return self.resolved(
                id,
                Resolution::Builtin,
                if op.is_comparison() { Ty::bool() } else { left_type },
            );
        }
        let (left_shown, right_shown) = (self.show(left_type), self.show(right_type));
        let help = (self.solver.is_number(left_type) && self.solver.is_number(right_type)).then(|| format!("numbers are never converted silently: convert one with `as {left_shown}` or `as {right_shown}`"));
        let error = self.error(
            codes::OPERATOR,
            format!("cannot apply `{}` to `{left_shown}` and `{right_shown}`", op.symbol()),
        );
        self.report(error.maybe_help(help));
        failed(op)
    }

    fn operator_call(&mut self, id: ExprId, token: &'static str, left: ExprId, right: ExprId) -> Ty {
        let Some(def) = hir::infix_method(self.db, token) else {
            return self.missing_from_library(token);
        };
        // The operands choose the impl, so that a missing one is reported with both of them.
        let function = Instance { def, args: self.solver.fresh_args(def) };
        if let Some(wanted) = function.args.get(1).filter(|_| !self.ty(right).is_never()) {
            self.unify(*wanted, self.ty(right));
        }
        let receiver = Argument { is_receiver: true, ..self.checked(left) };
        self.call_function(
            (id, CallKind::Direct),
            function,
            vec![receiver, self.checked(right)],
            Expected::Nothing,
            Reason::Operator(token),
        )
    }

    /// `x == none` needs no `PartialEq` of what `x` may hold.
    fn compare_with_none(&mut self, id: ExprId, left: ExprId, right: ExprId) -> Ty {
        let ty = self.ty(if self.ty(left).is_none() { right } else { left });
        if sum::without_none(ty).is_none() && !ty.is_any() && !ty.is_variable() {
            let message = format!("cannot compare `{}` with `none`: it is never `none`", self.show(ty));
            self.report(self.error(codes::OPERATOR, message));
        }
        self.resolved(id, Resolution::NoneTest, Ty::bool())
    }

    /// An operator on `any` works for each primitive type that has it, and that the other operand allows (2.2.3).
    fn dynamic_binary(&mut self, id: ExprId, op: BinaryOp, left: ExprId, right: ExprId) -> Ty {
        let fixed = [self.ty(left), self.ty(right)].into_iter().find(|ty| !ty.is_any());
        fixed.into_iter().for_each(|ty| self.default_literal(ty));
        let (fixed, takes_text) =
            (fixed.map(|ty| self.shallow(ty)), op == BinaryOp::Add || op.is_comparison());
        let operands: Tys = primitives()
            .filter(|ty| fixed.is_none_or(|fixed| fixed == *ty))
            .filter(|ty| self.solver.has_builtin(op, *ty) || (*ty == Ty::str() && takes_text))
            .collect();
        if operands.is_empty() {
            let (left, right) = (self.show(self.ty(left)), self.show(self.ty(right)));
            let error = self
                .error(codes::OPERATOR, format!("cannot apply `{}` to `{left}` and `{right}`", op.symbol()));
            return self.fail(error.note("an operator on `any` works with primitive types only"));
        }
        let gives_bool = op.is_comparison() || *operands == [Ty::bool()];
        let result = if gives_bool { Ty::bool() } else { Ty::new(TyKind::Any(Tys::EMPTY)) };
        self.resolved(id, Resolution::Dynamic { operands, result }, result)
    }

    pub(super) fn broadcast(&mut self, id: ExprId, op: BinaryOp, left: ExprId, right: ExprId) -> Ty {
        self.value(left);
        self.value(right);
        let token = hir::Name::new(&format!(".{}", op.symbol())).as_str();
        self.operator_call(id, token, left, right)
    }
}
