//! MLIR cancels ops of `quant` and `complex` that undo each other only roughly: it takes a float that was quantized and
//! dequantized for the same float, `log(exp(z))` for `z`, and `(z - w) + w` too. So such neighbours are kept apart
//! until both are lowered.

use crate::ir::{Builder, Dialect, Op, Result, Value, linalg, rok};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::structured::Structured;

/// Gives whether there were any.
pub(in crate::pipeline) fn guard_inverses(lowering: &mut Lowering) -> Result<bool> {
    if lowering.functions_with(may_fold).is_empty() {
        return Ok(false);
    }
    lowering.context().allow_unregistered_ops();
    lowering.rewrite_each("rok-guard-inverses", may_fold, |_, op| {
        for (index, operand) in op.operands().into_iter().enumerate().filter(|(_, it)| is_from_peer(op, *it))
        {
            op.set_operand(index, Builder::before(op).value(rok::OPAQUE, &[operand], operand.ty()));
        }
        Ok(())
    })?;
    Ok(true)
}

pub(in crate::pipeline) fn unguard_inverses(lowering: &mut Lowering) -> Result {
    lowering.rewrite_each(
        "rok-unguard-inverses",
        |op| op.is(rok::OPAQUE),
        |_, guard| {
            guard.replace_with(&guard.operands());
            Ok(())
        },
    )
}

fn is_from_peer(op: Op, operand: Value) -> bool {
    operand.producer().is_some_and(|producer| producer.dialect() == op.dialect())
}

/// MLIR must be able to read the body of a named op, and that of one on sparse tensors.
fn may_fold(op: Op) -> bool {
    let is_read = |outer: Structured| {
        !matches!(outer.op.name(), linalg::GENERIC | linalg::MAP | linalg::REDUCE)
            || outer.op.operands().iter().any(|operand| operand.ty().is_sparse())
    };
    matches!(op.dialect(), Dialect::COMPLEX | Dialect::QUANT)
        && op.operands().into_iter().any(|operand| is_from_peer(op, operand))
        && !op.ancestors().filter_map(Structured::new).any(is_read)
}
