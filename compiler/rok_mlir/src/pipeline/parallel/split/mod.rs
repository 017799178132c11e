//! Splits large structured ops across the pool, by running each on slices of its operands.
//!
//! An op that is known to be small is left alone. One with dynamic extents gets a single chunk while it is small.

mod product;
mod total;

pub(in crate::pipeline) use self::product::{is_worth_sharing, tile_product};
use self::total::Total;
use super::chunks::{bounds, shared_loop};
use super::index::Index;
use crate::ir::{AffineMap, Attribute, Builder, DYNAMIC, Op, Result, Type, Value};
use crate::pipeline::structured::{Structured, has_effects};

/// In simple ops on one element. It takes some tens of microseconds, a few times what waking a thread does.
const WORK_PER_CHUNK: i64 = 1 << 18;
const MOST_CHUNKS: i64 = 64;
const COST_OF_MATH: i64 = 16;

/// An operand and one of its axes.
type Axis = (Value, usize);

fn known_extent((operand, axis): Axis) -> Option<i64> {
    operand.ty().extents()[axis]
}

pub(in crate::pipeline) fn split_softmaxes(function: Op) -> Result {
    super::load_dialects(function.context());
    function.descendants_named("linalg.softmax").into_iter().try_for_each(|op| {
        let along = op.attribute("dimension").and_then(Attribute::as_integer);
        let axes: Vec<Axis> =
            (0..op.operand(0).ty().extents().len()).map(|axis| (op.operand(0), axis)).collect();
        let across = axes.iter().position(|axis| known_extent(*axis) != Some(1));
        let Some(across) = across.filter(|across| Some(*across as i64) != along) else { return Ok(()) };
        let Some(plan) = Plan::new(op, &axes, across, COST_OF_MATH) else { return Ok(()) };
        plan.apply(&[vec![across], vec![across]]).map(drop)
    })
}

pub(in crate::pipeline) fn split_loops(function: Op) -> Result {
    let ops: Vec<_> = function.descendants().into_iter().filter_map(Structured::new).collect();
    ops.into_iter().filter(|op| !has_effects(op.op)).try_for_each(split_outer_loop)
}

fn split_outer_loop(op: Structured) -> Result {
    let axes = op.loop_axes().unwrap_or_default();
    let Some(outer) = axes.iter().position(|axis| known_extent(*axis) != Some(1)) else { return Ok(()) };
    let Some(cuts) = axes_along(op, outer) else { return Ok(()) };
    let is_parallel = cuts[op.inputs().len()..].iter().all(|axes| !axes.is_empty());
    let total = Total::recognize(op);
    if !is_parallel && total.is_none() {
        return Ok(());
    }
    let cost =
        op.op.descendants().iter().map(|op| if op.dialect() == "math" { COST_OF_MATH } else { 1 }).sum();
    let Some(plan) = Plan::new(op.op, &axes, outer, cost) else { return Ok(()) };
    let begin = match total {
        Some(total) => total.split(&plan, &cuts)?,
        None => plan.apply(&cuts)?.1,
    };
    offset_index_queries(op.op, outer, begin);
    Ok(())
}

/// For each operand, the axes that the loop runs along. Absent if it moves any in another way.
fn axes_along(op: Structured, index: usize) -> Option<Vec<Vec<usize>>> {
    let along = |map: AffineMap| {
        let moves =
            |axis: &usize| map.coefficients(*axis).is_none_or(|coefficients| coefficients[index] != 0);
        (0..map.rank())
            .filter(moves)
            .map(|axis| (map.plain_loop(axis) == Some(index)).then_some(axis))
            .collect()
    };
    op.maps().into_iter().map(along).collect()
}

/// A `linalg.index` counts from the start of the slice.
fn offset_index_queries(op: Op, index: usize, begin: Index) {
    for query in op.descendants_named("linalg.index") {
        if query.attribute("dim").and_then(Attribute::as_integer) == Some(index as i64) {
            let builder = Builder::before(query);
            query.replace_with(&[(builder.number(builder.copy(query).result()) + begin).value]);
        }
    }
}

/// How one op is cut.
struct Plan {
    op: Op,
    trips: Value,
    count: Index,
}

impl Plan {
    /// `axes` gives the extent of each loop, of which the one numbered `cut` is to be cut.
    fn new(op: Op, axes: &[Axis], cut: usize, cost: i64) -> Option<Plan> {
        let known_work =
            axes.iter().try_fold(cost, |work, axis| Some(work.saturating_mul(known_extent(*axis)?)));
        let can_slice = |ty: Type| ty == ty.element() || (ty.is_in_default_space() && ty.strides().is_some());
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
        let count = (work / WORK_PER_CHUNK).min(MOST_CHUNKS).min(extents[cut]).max(1);
        Some(Plan { op, trips: extents[cut], count })
    }

    /// Moves the op into a shared loop, and slices each operand along its `cuts`. Gives the number of the chunk
    /// and its first trip.
    fn apply(&self, cuts: &[Vec<usize>]) -> Result<(Index, Index)> {
        let (chunk, body) = shared_loop(Builder::before(self.op), self.count)?;
        let (begin, end) = bounds(body, self.trips, self.count, chunk);
        for (index, axes) in cuts.iter().enumerate() {
            let cut = |buffer, axis: &usize| slice(body, buffer, *axis, (begin, end));
            self.op.set_operand(index, axes.iter().try_fold(self.op.operand(index), cut)?);
        }
        body.take(self.op);
        Ok((chunk, begin))
    }
}

/// The part of a strided buffer between two positions on one axis.
fn slice(builder: Builder, buffer: Value, axis: usize, (begin, end): (Index, Index)) -> Result<Value> {
    let (context, mut extents) = (builder.context(), buffer.ty().extents());
    extents[axis] = None;
    let mut operands = vec![buffer, begin.value];
    for other in (0..extents.len()).filter(|other| extents[*other].is_none()) {
        operands.push(if other == axis {
            (builder.number(end) - begin).value
        } else {
            builder.extent(buffer, other)
        });
    }
    let offsets: Vec<i64> = (0..extents.len()).map(|other| if other == axis { DYNAMIC } else { 0 }).collect();
    let sizes: Vec<i64> = extents.iter().map(|extent| extent.unwrap_or(DYNAMIC)).collect();
    let attributes = [
        ("operandSegmentSizes", Attribute::segments(context, &[1, 1, operands.len() as i32 - 2, 0])),
        ("static_offsets", Attribute::integers(context, &offsets)),
        ("static_sizes", Attribute::integers(context, &sizes)),
        ("static_strides", Attribute::integers(context, &vec![1; extents.len()])),
    ];
    let spell = |numbers: &[Option<i64>], separator| {
        let words: Vec<_> =
            numbers.iter().map(|number| number.map_or("?".into(), |known| known.to_string())).collect();
        words.join(separator)
    };
    let (shape, strides) = (spell(&extents, "x"), spell(&buffer.ty().strides().unwrap_or_default(), ", "));
    let ty = format!("memref<{shape}x{}, strided<[{strides}], offset: ?>>", buffer.ty().element());
    Ok(builder.op("memref.subview", &operands, &[Type::parse(context, &ty)?], &attributes).result())
}
