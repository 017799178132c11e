//! Speeds up the largest or smallest of many floats, where a NaN wins and zeros have an order.
//!
//! x86 has no such instruction, and LLVM's six wait for each other. So the extreme is found among integer keys that
//! have the same order, or by a shorter formula.

use crate::ir::arith::CmpFPredicate::{Ogt, Olt, Uno};
use crate::ir::{Builder, Float, Number, Op, Type, Value, arith};
use crate::pipeline::structured::Structured;

/// A destination that only takes the extreme of itself and a term.
#[derive(Clone, Copy)]
pub(super) struct Extreme {
    step: Op,
    accumulator: Value,
    term: Value,
    is_largest: bool,
    float: Type,
    bits: u32,
}

impl Extreme {
    pub(super) fn of(op: Structured, destination: usize) -> Option<Extreme> {
        let accumulator = op.body.arguments().nth(op.inputs().len() + destination)?;
        let (yielded, float) = (op.end.operand(destination), accumulator.ty());
        let step = yielded.produced_by(arith::MAXIMUMF).or(yielded.produced_by(arith::MINIMUMF))?;
        let [used] = accumulator.uses()[..] else { return None };
        (used.op == step && yielded.uses().len() == 1 && float.is_one_of(&[Float::F32, Float::F64]))
            .then_some(())?;
        let (term, is_largest) = (step.operand(1 - used.index), step.is(arith::MAXIMUMF));
        Some(Extreme { step, accumulator, term, is_largest, float, bits: float.bits()? })
    }

    /// Makes the body take a key and yield one.
    pub(super) fn compare_keys(self) {
        let key = self.key(Builder::before(self.step).number(self.term));
        self.accumulator.set_type(key.value.ty());
        let best = if self.is_largest { key.max(self.accumulator) } else { key.min(self.accumulator) };
        self.step.replace_with(&[best.value]);
    }

    /// For a destination that stays in memory. Of two equal numbers each choice takes another, so their bits together
    /// give the right zero.
    pub(super) fn choose_both_ways(self) {
        let [a, b] = [self.accumulator, self.term].map(|value| Builder::before(self.step).number(value));
        let beats = if self.is_largest { Ogt } else { Olt };
        let [first, second] =
            [(a, b), (b, a)].map(|(x, y)| self.bits_of(y.unless(x.compare_floats(beats, y), x)));
        let best =
            if self.is_largest { first & second } else { first | second }.cast(arith::BITCAST, self.float);
        self.step.replace_with(&[best.unless(a.compare_floats(Uno, b), f32::NAN).value]);
    }

    pub(super) fn key(self, number: Number) -> Number {
        self.mirrored(self.bits_of(number)) + self.turn()
    }

    pub(super) fn number(self, key: Number) -> Number {
        self.mirrored(key - self.turn()).cast(arith::BITCAST, self.float)
    }

    fn bits_of(self, number: Number) -> Number {
        number.cast(arith::BITCAST, Type::integer(self.float.context(), self.bits))
    }

    /// Reverses the order of negative numbers. It is its own inverse.
    fn mirrored(self, bits: Number) -> Number {
        bits ^ (bits.apply(arith::SHRSI, i64::from(self.bits - 1)) & (i64::MAX >> (64 - self.bits)))
    }

    /// The NaNs then lie at both ends. Adding this wraps those of the losing end around to the other.
    fn turn(self) -> i64 {
        let nans =
            (1 << if self.bits == 32 { f32::MANTISSA_DIGITS - 1 } else { f64::MANTISSA_DIGITS - 1 }) - 1;
        if self.is_largest { -nans } else { nans }
    }
}
