//! Branch-free `exp`, `log`, `tanh` and `erf` for `f32` and for vectors of it.
//!
//! A call to the C library would stop a loop from being vectorized. These are used at every optimization level,
//! and stay within 5 units in the last place, with or without fused multiply-add.

mod expression;
mod functions;

use self::expression::Number;
use super::lowering::Lowering;
use crate::ir::{Builder, Failed, Op, Result};

pub(super) fn approximate(lowering: &mut Lowering) -> Result {
    lowering.rewrite_each("rok-approximate-math", is_approximated, |lowering, op| {
        lowering.context().load_dialect("arith");
        let function = approximation(op).ok_or(Failed)?;
        op.replace_with(&[function(Number::new(Builder::before(op), op.operand(0))).value()]);
        Ok(())
    })
}

pub(super) fn is_approximated(op: Op) -> bool {
    approximation(op).is_some()
}

fn approximation(op: Op) -> Option<fn(Number) -> Number> {
    let function = match op.name() {
        "math.exp" => functions::exp,
        "math.log" => functions::log,
        "math.tanh" => functions::tanh,
        "math.erf" => functions::erf,
        _ => return None,
    };
    let ty = op.result().ty();
    (ty.element().to_string() == "f32" && !ty.is_scalable()).then_some(function)
}
