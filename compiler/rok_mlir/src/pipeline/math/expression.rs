//! Arithmetic that emits `arith` ops, alike for a scalar and for a vector.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Shl, Shr, Sub};

use crate::ir::{Attribute, Builder, Type, Value};

/// Lanes of `f32`.
#[derive(Clone, Copy)]
pub(super) struct Number {
    builder: Builder,
    value: Value,
}

/// Lanes of `i32`, which remember their float type.
#[derive(Clone, Copy)]
pub(super) struct Bits {
    origin: Number,
    value: Value,
}

/// Lanes of `i1`.
#[derive(Clone, Copy)]
pub(super) struct Condition(Value);

/// The cases of `arith.cmpf`. None holds for a NaN.
#[derive(Clone, Copy)]
pub(super) enum Is {
    Equal = 1,
    Above = 2,
    Below = 4,
}

/// Another number, or a constant for every lane.
pub(super) trait Operand {
    fn beside(self, other: Number) -> Value;
}

impl Operand for Number {
    fn beside(self, _: Number) -> Value {
        self.value
    }
}

impl Operand for f32 {
    fn beside(self, other: Number) -> Value {
        let ty = other.value.ty();
        constant(other.builder, ty, Attribute::float(ty.element(), self.into()))
    }
}

fn constant(builder: Builder, ty: Type, scalar: Attribute) -> Value {
    builder.constant(ty, if ty == ty.element() { scalar } else { Attribute::splat(ty, scalar) })
}

impl Number {
    pub(super) fn new(builder: Builder, value: Value) -> Number {
        Number { builder, value }
    }

    pub(super) fn value(self) -> Value {
        self.value
    }

    fn emit(self, name: &str, operands: &[Value]) -> Number {
        Number { value: self.builder.value(name, operands, self.value.ty()), ..self }
    }

    fn lanes_of(self, bits: u32) -> Type {
        self.value.ty().with_element(Type::integer(self.builder.context(), bits))
    }

    /// `self * factor + term`, in one instruction where the target has it.
    pub(super) fn mul_add(self, factor: impl Operand, term: impl Operand) -> Number {
        let contract = Attribute::parse(self.builder.context(), "#arith.fastmath<contract>").ok();
        let product = self * factor;
        let sum = product + term;
        for (op, flags) in [product, sum].iter().filter_map(|part| part.value.producer().zip(contract)) {
            op.set_attribute("fastmath", flags);
        }
        sum
    }

    /// The coefficients start with the highest power.
    pub(super) fn polynomial(self, coefficients: &[f32]) -> Number {
        let mut terms =
            coefficients.iter().map(|coefficient| Number { value: coefficient.beside(self), ..self });
        let highest = terms.next().unwrap_or(self);
        terms.fold(highest, |total, term| total.mul_add(self, term))
    }

    pub(super) fn is(self, relation: Is, other: impl Operand) -> Condition {
        let predicate = Attribute::integer(Type::integer(self.builder.context(), 64), relation as i64);
        let operands = [self.value, other.beside(self)];
        Condition(
            self.builder
                .op("arith.cmpf", &operands, &[self.lanes_of(1)], &[("predicate", predicate)])
                .result(),
        )
    }

    pub(super) fn unless(self, condition: Condition, instead: impl Operand) -> Number {
        self.emit("arith.select", &[condition.0, instead.beside(self), self.value])
    }

    /// Keeps a NaN, as does `at_least`.
    pub(super) fn at_most(self, limit: f32) -> Number {
        self.unless(self.is(Is::Above, limit), limit)
    }

    pub(super) fn at_least(self, limit: f32) -> Number {
        self.unless(self.is(Is::Below, limit), limit)
    }

    pub(super) fn magnitude(self) -> Number {
        (self.bits() & i32::MAX).as_number()
    }

    /// `self` must not be negative.
    pub(super) fn with_sign_of(self, other: Number) -> Number {
        (self.bits() | (other.bits() & i32::MIN)).as_number()
    }

    pub(super) fn bits(self) -> Bits {
        Bits { origin: self, value: self.builder.value("arith.bitcast", &[self.value], self.lanes_of(32)) }
    }
}

impl Bits {
    pub(super) fn as_number(self) -> Number {
        self.origin.emit("arith.bitcast", &[self.value])
    }

    /// The float with this integer's value.
    pub(super) fn convert(self) -> Number {
        self.origin.emit("arith.sitofp", &[self.value])
    }

    fn emit(self, name: &str, other: Value) -> Bits {
        Bits { value: self.origin.builder.value(name, &[self.value, other], self.value.ty()), ..self }
    }
}

macro_rules! number_operators {
    ($($operator:ident $method:ident $name:literal),*) => {$(
        impl<T: Operand> $operator<T> for Number {
            type Output = Number;

            fn $method(self, other: T) -> Number {
                self.emit($name, &[self.value, other.beside(self)])
            }
        }
    )*};
}

number_operators!(Add add "arith.addf", Sub sub "arith.subf", Mul mul "arith.mulf", Div div "arith.divf");

macro_rules! bit_operators {
    ($($operator:ident $method:ident $name:literal),*) => {$(
        impl $operator for Bits {
            type Output = Bits;

            fn $method(self, other: Bits) -> Bits {
                self.emit($name, other.value)
            }
        }

        impl $operator<i32> for Bits {
            type Output = Bits;

            fn $method(self, other: i32) -> Bits {
                let ty = self.value.ty();
                self.emit($name, constant(self.origin.builder, ty, Attribute::integer(ty.element(), other.into())))
            }
        }
    )*};
}

bit_operators!(
    Add add "arith.addi", Sub sub "arith.subi", BitAnd bitand "arith.andi", BitOr bitor "arith.ori",
    Shl shl "arith.shli", Shr shr "arith.shrsi"
);
