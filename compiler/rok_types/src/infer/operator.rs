//! Unary, binary and broadcast operators: built in for scalars, and trait calls for all else (3.1).

use rok_hir::{self as hir, BinaryOp, LangItem, Primitive, UnaryOp};

use super::pending::Reason;
use super::{Checker, Expected};
use crate::typed::*;
use crate::{Ty, TyKind, Tys, codes, sum};

impl Checker<'_> {
    /// A number type, an unsuffixed literal's type, or a parameter that the library bounds to be a number.
    pub(super) fn is_number(&self, ty: Ty) -> bool {
        let ty = self.shallow(ty);
        ty.as_primitive().is_some_and(|it| it.is_integer() || it.is_float())
            || self.solver.table.is_literal(ty)
            || self.solver.table.numeric_params.iter().any(|(param, _)| *param == ty)
    }

    pub(super) fn is_scalar(&self, ty: Ty) -> bool {
        self.is_number(ty)
            || matches!(self.shallow(ty).as_primitive(), Some(Primitive::Bool | Primitive::Char))
    }

    pub(super) fn unary(&mut self, op: UnaryOp, source: hir::ExprId) -> ExprId {
        let operand = self.value(source);
        let ty = self.force(self.build.ty(operand));
        match ty.kind() {
            TyKind::Error => self.build.error(),
            _ if self.is_scalar(ty) => self.build.expr(ExprKind::Unary(op, operand), ty),
            TyKind::Any(_) => self.dynamic_unary(op, operand),
            _ => self.call_library(
                hir::prefix_method(self.db, op.symbol()),
                op.symbol(),
                vec![self.given(operand)],
                Expected::Nothing,
                Reason::Operator(op.symbol()),
            ),
        }
    }

    /// `&&` or `||`, once its left side is checked. Only on a `bool` does it skip its right side.
    pub(super) fn logical(&mut self, op: BinaryOp, left: ExprId, right: hir::ExprId) -> ExprId {
        let ty = self.settle_type(left);
        if !matches!(ty.kind(), TyKind::Adt(..) | TyKind::Param { .. } | TyKind::Projection(..)) {
            let left = self.coerce(left, Ty::bool());
            let right = self.condition(right);
            return self.build.expr(ExprKind::Binary(op, left, right), Ty::bool());
        }
        let right = self.value(right);
        self.operator_call(op.symbol(), left, right)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: hir::ExprId, right: hir::ExprId) -> ExprId {
        let left = self.value(left);
        if op == BinaryOp::Or {
            return self.narrowing(|checker| checker.logical(op, left, right));
        }
        let ty = self.force(self.build.ty(left));
        let right = self.right_operand(op, ty, right);
        self.apply_binary(op, left, right)
    }

    /// Where the left type has one impl of the operator, that tells the right operand what to be.
    pub(super) fn right_operand(&mut self, op: BinaryOp, left: Ty, source: hir::ExprId) -> ExprId {
        let of_trait = hir::infix_method(self.db, op.symbol()).and_then(|method| method.parent(self.db));
        let Some(of_trait) =
            of_trait.filter(|_| !self.is_scalar(left) && !left.is_variable() && !left.is_sum())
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

    pub(super) fn apply_binary(&mut self, op: BinaryOp, mut left: ExprId, mut right: ExprId) -> ExprId {
        let (left_type, right_type) = (self.settle_type(left), self.settle_type(right));
        if left_type.kind() == TyKind::Error || right_type.kind() == TyKind::Error {
            return self
                .build
                .expr(ExprKind::Error, if op.is_comparison() { Ty::bool() } else { Ty::error() });
        }
        if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) && left_type.is_none() != right_type.is_none() {
            return self.compare_with_none(op, left, right);
        }
        if left_type.is_any() || right_type.is_any() {
            return self.dynamic_binary(op, left, right);
        }
        if self.is_scalar(left_type)
            && (self.is_scalar(right_type)
                || right_type.is_never()
                || self.solver.table.is_unknown(right_type))
        {
            return self.scalar_binary(op, left, right);
        }
        if op.is_comparison() && left_type.is_sum() {
            right = self.try_coerce(right, left_type).unwrap_or(right);
        }
        if op.is_comparison() && self.ty(right).is_sum() {
            left = self.try_coerce(left, self.ty(right)).unwrap_or(left);
        }
        self.operator_call(op.symbol(), left, right)
    }

    fn scalar_binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        let (left_type, right_type) = (self.ty(left), self.ty(right));
        let is_free = right_type.is_never() || (op.is_shift() && !self.solver.table.is_unknown(right_type));
        if is_free || self.unify(left_type, right_type) {
            return self.build.binary(op, left, right);
        }
        let (left_shown, right_shown) = (self.show(left_type), self.show(right_type));
        let help = (self.is_number(left_type) && self.is_number(right_type)).then(|| format!("numbers are never converted silently: convert one with `as {left_shown}` or `as {right_shown}`"));
        let error = self.error(
            codes::OPERATOR,
            format!("cannot apply `{}` to `{left_shown}` and `{right_shown}`", op.symbol()),
        );
        self.report(error.maybe_help(help));
        self.build.expr(ExprKind::Error, if op.is_comparison() { Ty::bool() } else { Ty::error() })
    }

    fn operator_call(&mut self, token: &'static str, left: ExprId, right: ExprId) -> ExprId {
        let Some(def) = hir::infix_method(self.db, token) else {
            return self.call_library(None, token, vec![], Expected::Nothing, Reason::Unstated);
        };
        // The operands choose the impl, so that a missing one is reported with both of them.
        let function = Instance { def, args: self.solver.fresh_args(def) };
        if let Some(wanted) = function.args.get(1).filter(|_| !self.ty(right).is_never()) {
            self.unify(*wanted, self.build.ty(right));
        }
        let receiver = super::arguments::Given { is_receiver: true, ..self.given(left) };
        self.call_function(
            function,
            vec![receiver, self.given(right)],
            Expected::Nothing,
            Reason::Operator(token),
        )
    }

    /// `x == none` needs no `PartialEq` of what `x` may hold.
    fn compare_with_none(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        let (value, none) = if self.ty(left).is_none() { (right, left) } else { (left, right) };
        let ty = self.ty(value);
        if sum::without_none(ty).is_none() && !ty.is_any() && !ty.is_variable() {
            let message = format!("cannot compare `{}` with `none`: it is never `none`", self.show(ty));
            self.report(self.error(codes::OPERATOR, message));
        }
        let inner = self.build.wildcard(Ty::none());
        let pattern = self.build.pattern(PatternKind::TypeTest { inner, layers: Tys::EMPTY }, ty);
        let test = self.build.expr(ExprKind::Matches { value, pattern }, Ty::bool());
        let test = if op == BinaryOp::Equal {
            test
        } else {
            self.build.expr(ExprKind::Unary(UnaryOp::Not, test), Ty::bool())
        };
        let is_literal = matches!(self.build.exprs[none].kind, ExprKind::Construct { .. });
        self.build.sequence(if is_literal { vec![] } else { vec![none] }, test)
    }

    pub(super) fn broadcast(&mut self, op: BinaryOp, left: hir::ExprId, right: hir::ExprId) -> ExprId {
        let (left, right) = (self.value(left), self.value(right));
        let token = hir::Name::new(&format!(".{}", op.symbol())).as_str();
        self.operator_call(token, left, right)
    }

    /// Whether the built-in operator is defined for operands of this scalar type.
    pub(super) fn has_builtin(&mut self, op: BinaryOp, ty: Ty) -> bool {
        use BinaryOp::*;
        match op {
            Add | Subtract | Multiply | Divide | Remainder | Modulo => self.is_number(ty),
            BitAnd | BitOr | BitXor => ty == Ty::bool() || self.is_integer(ty),
            ShiftLeft | ShiftRight => self.is_integer(ty),
            And | Or => ty == Ty::bool(),
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => self.is_scalar(ty),
        }
    }

    pub(super) fn has_builtin_unary(&mut self, op: UnaryOp, ty: Ty) -> bool {
        match op {
            UnaryOp::Negate => self.is_number(ty) && !ty.as_primitive().is_some_and(Primitive::is_unsigned),
            UnaryOp::Not => ty == Ty::bool() || self.is_integer(ty),
            UnaryOp::BitNot => self.is_integer(ty),
        }
    }

    pub(super) fn is_integer(&mut self, ty: Ty) -> bool {
        match self.shallow(ty).as_primitive() {
            Some(primitive) => primitive.is_integer(),
            None => self.is_number(ty) && self.solver.implements(ty, LangItem::Integer),
        }
    }
}
