//! Makes each structured op that is not small a function of its own, which equal ops share.
//!
//! LLVM's time grows faster than the size of a function, and a model repeats a few ops many times.

use rustc_hash::FxHashMap;

use crate::ir::{Builder, Op, OrBug, Result, Value, func, linalg, llvm};
use crate::pipeline::lowering::{Lowering, Sharing};
use crate::pipeline::structured::{Structured, is_constant};

/// An op with no more iterations stays where it is, so that its operands can live in registers.
const MAX_INLINE: i64 = 64;

pub(in crate::pipeline) fn outline(lowering: &mut Lowering, function: Op) -> Result {
    let is_structured = |op: &Op| op.is(linalg::SOFTMAX) || Structured::new(*op).is_some();
    let is_outermost = |op: &Op| !op.ancestors().skip(1).any(|outer| is_structured(&outer));
    let ops: Vec<Op> =
        function.descendants().into_iter().filter(is_structured).filter(is_outermost).collect();
    ops.into_iter().filter(|op| !is_small(*op)).try_for_each(|op| outline_one(lowering, op))
}

fn is_small(op: Op) -> bool {
    let extents = match Structured::new(op).and_then(Structured::loop_axes) {
        Some(axes) => axes.into_iter().map(|(operand, axis)| operand.ty().extents()[axis]).collect(),
        None => op.operand(0).ty().extents(),
    };
    let volume = extents.into_iter().try_fold(1i64, |volume, extent| volume.checked_mul(extent?));
    volume.is_some_and(|volume| volume <= MAX_INLINE)
}

fn outline_one(lowering: &mut Lowering, op: Op) -> Result {
    let (inner, used) = (op.descendants(), op.outer_values());
    // A variable on the stack could no longer be a register, and versions pass vectors in different ways.
    let is_call = |op: &&Op| matches!(op.name(), func::CALL | func::CALL_INDIRECT | llvm::CALL);
    let mut passed = inner.iter().filter(is_call).flat_map(|call| call.results().chain(call.operands()));
    let is_vector = |value: Value| {
        value.ty().is_vector() || (value.ty().is_scalar() && value.ty().to_string().contains("vector"))
    };
    if used.iter().any(|value| is_vector(*value) || is_on_stack(*value)) || passed.any(is_vector) {
        return Ok(());
    }
    let (constants, arguments): (Vec<_>, Vec<_>) =
        used.into_iter().partition(|value| value.producer().is_some_and(is_constant));
    lowering.call_shared(Builder::before(op), Sharing::Kernel, &arguments, |_, body, parameters| {
        let mut replacements: FxHashMap<Value, Value> =
            arguments.iter().copied().zip(parameters.iter().copied()).collect();
        for constant in constants {
            replacements.insert(constant, body.copy(constant.producer().or_bug()?).result());
        }
        body.copy(op).substitute(&replacements);
        Ok(())
    })?;
    op.erase();
    Ok(())
}

fn is_on_stack(value: Value) -> bool {
    value
        .producer()
        .is_some_and(|op| op.is(llvm::ALLOCA) || (op.is(llvm::GETELEMENTPTR) && is_on_stack(op.operand(0))))
}
