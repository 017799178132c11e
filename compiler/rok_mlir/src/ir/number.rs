//! Builds `arith` ops with Rust's operators, alike for integers, floats and vectors of them.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Rem, Shl, Shr, Sub};

use super::arith::{self, CmpFPredicate, CmpIPredicate};
use super::{Builder, Float, OpName, Type, Value};

/// An operator puts its op where its left side's builder does. Integer `/`, `%` and `>>` are unsigned.
#[derive(Clone, Copy)]
pub struct Number {
    pub builder: Builder,
    pub value: Value,
}

/// A value, or a constant that takes the type of the other side.
pub trait Operand: Copy {
    fn build(self, builder: Builder, ty: Type) -> Value;
}

impl Operand for Number {
    fn build(self, _: Builder, _: Type) -> Value {
        self.value
    }
}

impl Operand for Value {
    fn build(self, _: Builder, _: Type) -> Value {
        self
    }
}

impl Operand for i64 {
    fn build(self, builder: Builder, ty: Type) -> Value {
        builder.integer(ty, self)
    }
}

impl Operand for f32 {
    fn build(self, builder: Builder, ty: Type) -> Value {
        builder.float(ty, self.into())
    }
}

impl Builder {
    /// A constant becomes an `index`.
    pub fn number(self, operand: impl Operand) -> Number {
        Number { builder: self, value: operand.build(self, Type::index(self.context())) }
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident = $integer:ident $(or $float:ident)?),*) => {$(
        impl<T: Operand> $trait<T> for Number {
            type Output = Number;

            fn $method(self, other: T) -> Number {
                $(if self.value.ty().element().is_float() {
                    return self.apply(arith::$float, other);
                })?
                self.apply(arith::$integer, other)
            }
        }
    )*};
}

operators!(
    Add::add = ADDI or ADDF, Sub::sub = SUBI or SUBF, Mul::mul = MULI or MULF, Div::div = DIVUI or DIVF,
    Rem::rem = REMUI, BitAnd::bitand = ANDI, BitOr::bitor = ORI, BitXor::bitxor = XORI, Shl::shl = SHLI,
    Shr::shr = SHRUI
);

impl Number {
    /// `other`, with this number's type and builder.
    pub fn like(self, other: impl Operand) -> Number {
        Number { value: other.build(self.builder, self.value.ty()), ..self }
    }

    /// A binary op whose result has the type of its operands.
    pub fn apply(self, name: OpName, other: impl Operand) -> Number {
        self.like(self.builder.value(name, &[self.value, self.like(other).value], self.value.ty()))
    }

    /// A conversion of each lane to `element`.
    pub fn cast(self, name: OpName, element: Type) -> Number {
        self.like(self.builder.value(name, &[self.value], self.value.ty().with_element(element)))
    }

    /// The bits of an `f32`.
    pub fn bits(self) -> Number {
        self.cast(arith::BITCAST, Type::integer(self.builder.context(), 32))
    }

    /// The `f32` with these bits.
    pub fn as_f32(self) -> Number {
        self.cast(arith::BITCAST, Type::float(self.builder.context(), Float::F32))
    }

    /// Signed, as is `max`.
    pub fn min(self, other: impl Operand) -> Number {
        self.apply(arith::MINSI, other)
    }

    pub fn max(self, other: impl Operand) -> Number {
        self.apply(arith::MAXSI, other)
    }

    pub fn div_ceil(self, other: impl Operand) -> Number {
        (self + other - 1) / other
    }

    pub fn compare(self, predicate: CmpIPredicate, other: impl Operand) -> Number {
        self.like(arith::cmpi(self.builder, self.value, self.like(other).value, predicate))
    }

    pub fn compare_floats(self, predicate: CmpFPredicate, other: impl Operand) -> Number {
        self.like(arith::cmpf(self.builder, self.value, self.like(other).value, predicate))
    }

    /// `instead` where the condition holds, and otherwise this number.
    pub fn unless(self, condition: Number, instead: impl Operand) -> Number {
        self.like(arith::select(self.builder, condition.value, self.like(instead).value, self.value))
    }
}
