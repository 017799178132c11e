//! Ops that read other tensors by index, as a gather does.
//!
//! On buffers such a read looks like any other, which the op's own writes might change. So it is marked before.

use crate::ir::{Builder, Dialect, Op, Value, arith::CmpIPredicate, tensor};
use crate::marks::PURE;
use crate::pipeline::structured::{Structured, has_effects};

pub(in crate::pipeline) fn mark(function: Op) {
    for op in function.descendants().into_iter().filter_map(Structured::new).map(|op| op.op) {
        let mut reads = op.descendants();
        reads.retain(|inner| inner.dialect() == Dialect::TENSOR);
        let only_reads = reads.iter().all(|read| matches!(read.name(), tensor::EXTRACT | tensor::DIM));
        if !reads.is_empty() && only_reads && op.results().next().is_some() && !has_effects(op) {
            op.set_flag(PURE, true);
        }
    }
}

/// Moves out of a loop from zero those of `ops` that give the same in each iteration. LLVM cannot, and then does not see
/// that a row which an index picks is contiguous.
pub(super) fn hoist(ops: &[Op], innermost: Op) {
    let around = Builder::before(innermost);
    // With no iteration, an index may be out of bounds.
    around.branch(around.number(innermost.operand(1)).compare(CmpIPredicate::Sgt, 0))[0].take(innermost);
    let is_outside = |value: &Value| value.block().parent() != innermost;
    for op in ops.iter().filter(|op| op.body().is_none()) {
        if op.operands().iter().all(is_outside) {
            Builder::before(innermost).take(*op);
        }
    }
}
