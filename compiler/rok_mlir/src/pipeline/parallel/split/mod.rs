//! Splits large structured ops across the pool, by running each on slices of its operands.
//!
//! An op that is known to be small is left alone. One with dynamic extents gets a single chunk while it is small.

mod total;

use self::total::Total;
use super::chunks::{bounds, shared_loop};
use crate::ir::{AffineMap, Builder, DYNAMIC, Dialect, Number, Op, Result, Type, Value, linalg, memref};
use crate::pipeline::structured::{Structured, has_effects};

/// In simple ops on one element. It takes some microseconds, a few times what handing it to a thread does.
const WORK_PER_CHUNK: i64 = 1 << 16;
const MAX_CHUNKS: i64 = 64;
const COST_OF_MATH: i64 = 16;

/// An operand and one of its axes.
type Axis = (Value, usize);

/// An axis of an operand that the loop to be cut moves along.
#[derive(Clone, Copy)]
struct Cut {
    axis: usize,
    /// For the axis of a window, how far one iteration moves. Its slice reaches to the operand's end.
    window_step: Option<i64>,
}

fn known_extent((operand, axis): Axis) -> Option<i64> {
    operand.ty().extents()[axis]
}

pub(in crate::pipeline) fn split_softmaxes(function: Op) -> Result {
    for op in function.find_all::<linalg::Softmax>() {
        let axes: Vec<Axis> = (0..op.input().ty().rank()).map(|axis| (op.input(), axis)).collect();
        let across = axes.iter().position(|axis| known_extent(*axis) != Some(1));
        if let Some(across) = across.filter(|across| *across as i64 != op.dimension())
            && let Some(plan) = Plan::new(*op, &axes, across, COST_OF_MATH)
        {
            plan.apply(&vec![vec![Cut { axis: across, window_step: None }]; 2]);
        }
    }
    Ok(())
}

pub(in crate::pipeline) fn split_loops(function: Op) -> Result {
    let ops: Vec<_> = function.descendants().into_iter().filter_map(Structured::new).collect();
    ops.into_iter().filter(|op| !has_effects(op.op)).try_for_each(split_outer_loop)
}

fn split_outer_loop(op: Structured) -> Result {
    let axes = op.loop_axes().unwrap_or_default();
    let Some(outer) = axes.iter().position(|axis| known_extent(*axis) != Some(1)) else { return Ok(()) };
    let Some(cuts) = axes_along(op, outer) else { return Ok(()) };
    let is_own = |cuts: &Vec<Cut>| cuts.iter().any(|cut| cut.window_step.is_none());
    let is_parallel = cuts[op.inputs().len()..].iter().all(is_own);
    let total = Total::recognize(op);
    if !is_parallel && total.is_none() {
        return Ok(());
    }
    let cost = op
        .op
        .descendants()
        .iter()
        .map(|op| if op.dialect() == Dialect::MATH { COST_OF_MATH } else { 1 })
        .sum();
    let Some(plan) = Plan::new(op.op, &axes, outer, cost) else { return Ok(()) };
    let begin = match total {
        Some(total) => total.split(&plan, &cuts)?,
        None => plan.apply(&cuts).1,
    };
    offset_index_queries(op.op, outer, begin);
    Ok(())
}

/// For each operand, the axes that the loop moves along. Absent unless it moves forward by even steps.
fn axes_along(op: Structured, index: usize) -> Option<Vec<Vec<Cut>>> {
    let along = |map: AffineMap| {
        let mut cuts = Vec::new();
        for axis in 0..map.rank() {
            let (steps, start) = map.linear_form(axis)?;
            if map.plain_loop(axis) == Some(index) {
                cuts.push(Cut { axis, window_step: None });
            } else if steps[index] != 0 {
                let is_forward = start >= 0 && steps.iter().all(|step| *step >= 0);
                cuts.push(is_forward.then_some(Cut { axis, window_step: Some(steps[index]) })?);
            }
        }
        Some(cuts)
    };
    op.maps().into_iter().map(along).collect()
}

/// A `linalg.index` counts from the start of the slice.
fn offset_index_queries(op: Op, index: usize, begin: Number) {
    for query in op.find_all::<linalg::Index>().into_iter().filter(|query| query.dim() == index as i64) {
        let builder = Builder::before(*query);
        query.replace_with(&[(builder.number(linalg::index(builder, query.dim())) + begin).value]);
    }
}

/// How one op is cut.
struct Plan {
    op: Op,
    trips: Value,
    count: Number,
}

impl Plan {
    /// `axes` gives the extent of each loop, of which the one numbered `cut` is to be cut.
    fn new(op: Op, axes: &[Axis], cut: usize, cost: i64) -> Option<Plan> {
        let known_work =
            axes.iter().try_fold(cost, |work, axis| Some(work.saturating_mul(known_extent(*axis)?)));
        let can_slice = |ty: Type| ty.is_scalar() || (ty.is_in_default_space() && ty.strides().is_some());
        if known_work.is_some_and(|work| work < 2 * WORK_PER_CHUNK)
            || axes.iter().any(|axis| known_extent(*axis) == Some(0))
            || !op.operands().iter().all(|operand| can_slice(operand.ty()))
        {
            return None;
        }
        let builder = Builder::before(op);
        let extents: Vec<Value> =
            axes.iter().map(|(operand, axis)| builder.extent(*operand, *axis)).collect();
        let work = extents.iter().fold(builder.number(cost), |work, extent| work * *extent);
        let count = (work / WORK_PER_CHUNK).min(MAX_CHUNKS).min(extents[cut]).max(1);
        Some(Plan { op, trips: extents[cut], count })
    }

    /// Moves the op into a shared loop, and slices each operand along its `cuts`. Gives the number of the chunk
    /// and its first iteration.
    fn apply(&self, cuts: &[Vec<Cut>]) -> (Number, Number) {
        let (chunk, body) = shared_loop(Builder::before(self.op), self.count);
        let (begin, end) = bounds(body, self.trips, self.count, chunk);
        for (index, axes) in cuts.iter().enumerate() {
            let cut = |buffer, &Cut { axis, window_step }: &Cut| {
                let window = |step| (begin * step, body.number(body.extent(buffer, axis)));
                slice(body, buffer, axis, window_step.map_or((begin, end), window))
            };
            self.op.set_operand(index, axes.iter().fold(self.op.operand(index), cut));
        }
        body.take(self.op);
        (chunk, begin)
    }
}

/// The part of a strided buffer between two positions on one axis.
fn slice(builder: Builder, buffer: Value, axis: usize, (begin, end): (Number, Number)) -> Value {
    let mut extents = buffer.ty().extents();
    extents[axis] = None;
    let extent = |other| {
        if other == axis { (builder.number(end) - begin).value } else { builder.extent(buffer, other) }
    };
    let dynamic: Vec<Value> =
        (0..extents.len()).filter(|other| extents[*other].is_none()).map(extent).collect();
    let offsets: Vec<i64> = (0..extents.len()).map(|other| if other == axis { DYNAMIC } else { 0 }).collect();
    let sizes: Vec<i64> = extents.iter().map(|extent| extent.unwrap_or(DYNAMIC)).collect();
    let ty =
        Type::strided_memref(&extents, &buffer.ty().strides().unwrap_or_default(), buffer.ty().element());
    memref::subview(
        builder,
        ty,
        buffer,
        &[begin.value],
        &dynamic,
        &[],
        &offsets,
        &sizes,
        &vec![1; sizes.len()],
    )
}
