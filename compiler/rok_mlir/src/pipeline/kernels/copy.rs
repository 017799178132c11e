//! Hands copies to the library: those that transpose, and those of many runs.

use super::library::{Element, MAX_LOOPS, Request};
use super::nest::Nest;
use crate::ir::{Builder, Op, Result, Type, Value};
use crate::marks::is_managed;
use crate::pipeline::buffers::is_view;
use crate::pipeline::lowering::Lowering;
use crate::pipeline::structured::Structured;

/// With a shorter side than this, too few lanes of each vector are used.
const MIN_SIDE: i64 = 8;
const MIN_TRANSPOSED: i64 = 512;

/// A loop that is known to copy less is faster than a call of `memmove`.
const MIN_RUN_BITS: i64 = 8 << 10;
const MIN_COPIED: i64 = 4096;

pub(super) fn select(lowering: &mut Lowering, op: Structured) -> Result {
    let Some(element) = op.body.arguments().next() else { return Ok(()) };
    let is_copy = op.op.operands().len() == 2 && op.body.ops().count() == 1 && op.end.operands() == [element];
    let nest = (is_copy && !op.is_reduction()).then(|| Nest::new(op)).flatten();
    let Some(nest) = nest.filter(|nest| nest.loops.len() <= MAX_LOOPS && nest.has_distinct_elements(1))
    else {
        return Ok(());
    };
    let of_runs = || of_runs(nest.clone(), element.ty()).filter(|_| lowering.settings.optimize);
    let Some((request, name)) = transposing(nest.clone(), element.ty()).or_else(of_runs) else {
        return Ok(());
    };
    request.call(lowering, Builder::before(op.op), &name)?;
    op.op.erase();
    Ok(())
}

/// The two sides are contiguous along different loops.
fn transposing(mut nest: Nest, element: Type) -> Option<(Request, String)> {
    let elements = [Element::of_sum(element)?; 3];
    let is_worth_a_call = nest.volume().is_none_or(|volume| volume >= MIN_TRANSPOSED);
    let mut contiguous_in = |operand: usize| {
        let found =
            nest.take(|nest, each| nest.step(each, operand) == Some(1) && each.indexes(1 - operand))?;
        found.trips().is_none_or(|trips| trips >= MIN_SIDE).then_some(found)
    };
    let (along_source, along_copy) = (contiguous_in(0)?, contiguous_in(1)?);
    nest.loops.extend([along_copy, along_source]);
    let name = format!("transpose_{}", element.bits()?);
    is_worth_a_call.then_some((Request { nest, elements, overwrites: true }, name))
}

/// The two sides are contiguous along one loop, and there are others.
fn of_runs(mut nest: Nest, element: Type) -> Option<(Request, String)> {
    let bits = element.bits().filter(|_| element.is_scalar())?;
    let sizes = [(8, Element::I8), (16, Element::F16), (32, Element::I32), (64, Element::I64)];
    let elements = [sizes.into_iter().find(|(size, _)| *size == bits)?.1; 3];
    // The user's own buffers may overlap.
    let [source, copy] = [0, 1].map(|operand| whole_buffer(nest.operands[operand]));
    let is_apart = source != copy && copy.producer().and_then(Op::view).is_some_and(is_managed);
    let is_large = nest.volume().is_none_or(|volume| volume >= MIN_COPIED);
    let run = nest.take(|nest, each| [0, 1].iter().all(|operand| nest.step(each, *operand) == Some(1)))?;
    let is_long = run.trips().is_none_or(|trips| trips >= MIN_RUN_BITS / i64::from(bits));
    let has_many = nest.loops.iter().any(|each| each.trips() != Some(1));
    nest.loops.push(run);
    (is_apart && is_large && is_long && has_many)
        .then(|| (Request { nest, elements, overwrites: true }, "copy".into()))
}

fn whole_buffer(view: Value) -> Value {
    view.producer().filter(|op| is_view(*op)).map_or(view, |op| whole_buffer(op.operand(0)))
}
