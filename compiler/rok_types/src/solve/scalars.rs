//! Which types are scalars, and which operators are built in for them.

use rok_hir::{BinaryOp, LangItem, Primitive, UnaryOp};

use super::Solver;
use crate::{Ty, TyKind};

impl Solver<'_> {
    /// A number type, an unsuffixed literal's type, or a parameter that the library bounds to be a number.
    pub fn is_number(&self, ty: Ty) -> bool {
        let ty = self.table.shallow(ty);
        ty.as_primitive().is_some_and(|it| it.is_integer() || it.is_float())
            || self.table.is_literal(ty)
            || self.table.is_numeric_param(ty)
    }

    /// Which of `int` and `float` the type is. They are no scalars: their operators are calls.
    pub fn big_number(&self, ty: Ty) -> Option<LangItem> {
        match self.table.shallow(ty).kind() {
            TyKind::Adt(def, _) if Some(def) == self.table.big_int => Some(LangItem::BigInt),
            TyKind::Adt(def, _) if Some(def) == self.table.big_float => Some(LangItem::BigFloat),
            _ => None,
        }
    }

    pub fn is_scalar(&self, ty: Ty) -> bool {
        self.is_number(ty)
            || matches!(self.table.shallow(ty).as_primitive(), Some(Primitive::Bool | Primitive::Char))
    }

    pub fn is_integer(&mut self, ty: Ty) -> bool {
        match self.table.shallow(ty).as_primitive() {
            Some(primitive) => primitive.is_integer(),
            None => self.is_number(ty) && self.implements(ty, LangItem::Integer),
        }
    }

    /// Whether the built-in operator is defined for operands of this scalar type.
    pub fn has_builtin(&mut self, op: BinaryOp, ty: Ty) -> bool {
        use BinaryOp::*;
        match op {
            Add | Subtract | Multiply | Divide | Remainder | Modulo => self.is_number(ty),
            BitAnd | BitOr | BitXor => ty == Ty::bool() || self.is_integer(ty),
            ShiftLeft | ShiftRight => self.is_integer(ty),
            And | Or => ty == Ty::bool(),
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => self.is_scalar(ty),
        }
    }

    pub fn has_builtin_unary(&mut self, op: UnaryOp, ty: Ty) -> bool {
        match op {
            UnaryOp::Negate => self.is_number(ty) && !ty.as_primitive().is_some_and(Primitive::is_unsigned),
            UnaryOp::Not => ty == Ty::bool() || self.is_integer(ty),
            UnaryOp::BitNot => self.is_integer(ty),
        }
    }
}
