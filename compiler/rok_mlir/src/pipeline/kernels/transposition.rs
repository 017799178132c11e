//! Runs any copy whose two sides are contiguous along different loops through the transpose kernel.

use super::nest::{Layout, Loop, Nest};
use super::schedule::{self, Kernel};
use crate::ir::{Builder, Result};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::structured::Structured;

/// With a shorter side than this there is no whole tile to gain on.
const MIN_SIDE: i64 = 16;

pub(super) fn select(lowering: &mut Lowering, op: Structured) -> Result {
    let Some((nest, along_source, along_copy)) = recognize(op) else { return Ok(()) };
    let (builder, cursors) = nest.open(Builder::before(op.op));
    let source = cursors[0].matrix(builder, &along_copy, &along_source, Layout::ContiguousRows);
    let copy = cursors[1].matrix(builder, &along_source, &along_copy, Layout::ContiguousRows);
    schedule::call(lowering, builder, Kernel::Transpose, &[source, copy])?;
    nest.op.erase();
    Ok(())
}

fn recognize(op: Structured) -> Option<(Nest, Loop, Loop)> {
    let element = op.body.arguments().next()?;
    let is_copy = op.op.operands().len() == 2 && op.body.ops().count() == 1 && op.end.operands() == [element];
    if !is_copy || op.is_reduction() || !schedule::has_kernels(element.ty()) {
        return None;
    }
    let mut nest = Nest::new(op)?;
    let mut contiguous_in = |operand: usize| {
        let found =
            nest.take(|nest, each| nest.step(each, operand) == Some(1) && each.indexes(1 - operand))?;
        found.trips().is_none_or(|trips| trips >= MIN_SIDE).then_some(found)
    };
    let (along_source, along_copy) = (contiguous_in(0)?, contiguous_in(1)?);
    Some((nest, along_source, along_copy))
}
