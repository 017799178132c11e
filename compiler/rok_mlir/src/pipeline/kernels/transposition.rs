//! Hands any copy whose two sides are contiguous along different loops to the library.

use super::library::{Element, MAX_LOOPS, Request};
use super::nest::Nest;
use crate::ir::{Builder, Result};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::structured::Structured;

/// With a shorter side than this, too few lanes of each vector are used.
const MIN_SIDE: i64 = 8;
const MIN_ELEMENTS: i64 = 512;

pub(super) fn select(lowering: &mut Lowering, op: Structured) -> Result {
    let Some((request, bits)) = recognize(op) else { return Ok(()) };
    request.call(lowering, Builder::before(op.op), &format!("transpose_{bits}"))?;
    op.op.erase();
    Ok(())
}

fn recognize(op: Structured) -> Option<(Request, u32)> {
    let element = op.body.arguments().next()?;
    let is_copy = op.op.operands().len() == 2 && op.body.ops().count() == 1 && op.end.operands() == [element];
    let elements = [Element::of_sum(element.ty()).filter(|_| is_copy && !op.is_reduction())?; 3];
    let mut nest =
        Nest::new(op).filter(|nest| nest.loops.len() <= MAX_LOOPS && nest.has_distinct_elements(1))?;
    let is_worth_a_call = nest.volume().is_none_or(|volume| volume >= MIN_ELEMENTS);
    let mut contiguous_in = |operand: usize| {
        let found =
            nest.take(|nest, each| nest.step(each, operand) == Some(1) && each.indexes(1 - operand))?;
        found.trips().is_none_or(|trips| trips >= MIN_SIDE).then_some(found)
    };
    let (along_source, along_copy) = (contiguous_in(0)?, contiguous_in(1)?);
    nest.loops.extend([along_copy, along_source]);
    is_worth_a_call.then_some((Request { nest, elements, overwrites: true }, element.ty().bits()?))
}
