//! Branch-free `exp`, `log`, `tanh` and `erf` for `f32` and for vectors of it.
//!
//! A call to the C library would stop a loop from being vectorized. These are used at every optimization level,
//! and stay within 5 units in the last place, with or without fused multiply-add.

mod functions;

use super::lowering::Lowering;
use crate::ir::{Builder, Float, Number, Op, OrBug, Result, math};

pub(super) fn approximate(lowering: &mut Lowering) -> Result {
    lowering.rewrite_each("rok-approximate-math", is_approximated, |_, op| {
        let function = approximation(op).or_bug()?;
        op.replace_with(&[function(Builder::before(op).number(op.operand(0))).value]);
        Ok(())
    })
}

pub(super) fn is_approximated(op: Op) -> bool {
    approximation(op).is_some()
}

fn approximation(op: Op) -> Option<fn(Number) -> Number> {
    let function = match op.name() {
        math::EXP => functions::exp,
        math::LOG => functions::log,
        math::TANH => functions::tanh,
        math::ERF => functions::erf,
        _ => return None,
    };
    let ty = op.result().ty();
    (ty.element().is_one_of(&[Float::F32]) && !ty.is_scalable()).then_some(function)
}
