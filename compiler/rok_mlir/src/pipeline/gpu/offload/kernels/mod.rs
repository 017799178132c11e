//! The bodies of the kernels. Each works for any extents, and the runtime chooses how many blocks run it.

mod nest;
mod product;
mod reduction;
mod softmax;
mod team;

use self::nest::Nest;
pub(super) use self::product::Product;
pub(super) use self::reduction::combiners;
use self::team::Team;
use super::candidate::Kind;
use crate::ir::arith::CmpIPredicate;
use crate::ir::{Builder, Number, Op, OrBug, Result, Value};
use crate::pipeline::gpu::Coordinate;
use crate::pipeline::lowering::Lowering;

/// In every block. The runtime has the same numbers.
pub(super) const THREADS: i64 = 256;
/// A thread loads this many elements before it waits for the first, which it takes to keep the memory busy.
const UNROLL: i64 = 4;

/// An op's copy in its kernel, whose operands are on the device.
pub(super) struct Copied {
    pub(super) op: Op,
    pub(super) kind: Kind,
    pub(super) is_adjacent: bool,
    pub(super) line_loops: usize,
    /// For each destination, the value to start from instead of what it holds.
    pub(super) starts: Vec<Option<Value>>,
}

/// What the runtime has decided. Its record of this name describes the fields.
pub(super) struct Schedule {
    lane_bits: Number,
    parts: Number,
    is_combining: Number,
    scratch: Value,
}

impl Schedule {
    pub(super) fn split_off(builder: Builder, fields: &[Value]) -> Result<(Schedule, &[Value])> {
        let ([lane_bits, parts, is_combining, scratch], rest) = fields.split_first_chunk().or_bug()?;
        let [lane_bits, parts, is_combining] =
            [lane_bits, parts, is_combining].map(|field| builder.number(*field));
        let is_combining = is_combining.compare(CmpIPredicate::Ne, 0);
        Ok((Schedule { lane_bits, parts, is_combining, scratch: *scratch }, rest))
    }
}

pub(super) fn emit(lowering: &mut Lowering, builder: Builder, schedule: &Schedule, ops: &[Copied]) -> Result {
    let [only] = ops else { return emit_group(lowering, builder, schedule, ops) };
    match only.kind {
        Kind::Elementwise => emit_outputs(lowering, builder, &Nest::new(only)?, UNROLL),
        Kind::Sequential => emit_outputs(lowering, builder, &Nest::new(only)?, 1),
        Kind::Reduction => reduction::emit(lowering, builder, schedule, only)?,
        Kind::Lines => softmax::emit(lowering, builder, schedule, only)?,
        Kind::Product => product::emit(lowering, builder, &Nest::new(only)?)?,
    }
    Ok(())
}

/// Each thread computes `count` outputs by itself.
fn emit_outputs(lowering: &mut Lowering, builder: Builder, nest: &Nest, count: i64) {
    let block = builder.number(Coordinate::BlockId.along(lowering, builder, 0));
    let first = block * (THREADS * count) + Coordinate::ThreadId.along(lowering, builder, 0);
    let outputs = nest.loops.count(builder, &nest.loops.parallel);
    let [inside, _] = builder.branch(first.compare(CmpIPredicate::Ult, outputs));
    let positions = spread(inside.number(first), inside.number(THREADS), outputs, count);
    let points =
        positions.iter().map(|(position, _)| nest.origin(inside).at(&nest.loops.parallel, *position));
    nest.compute_and_store(inside, points.collect());
}

/// Each team takes one line through all the ops.
fn emit_group(lowering: &mut Lowering, builder: Builder, schedule: &Schedule, ops: &[Copied]) -> Result {
    let nests = ops.iter().map(Nest::new).collect::<Result<Vec<_>>>()?;
    let lines = nests[0].loops.count(builder, &nests[0].loops.parallel);
    let team = Team::new(lowering, builder, schedule, lines, true);
    for (op, nest) in ops.iter().zip(&nests) {
        if op.kind == Kind::Reduction {
            reduction::emit_line(lowering, builder, &team, nest)?;
        } else {
            let (lines, columns) = nest.loops.parallel.split_at(op.line_loops);
            let line = nest.origin(builder).at(lines, team.output);
            team.share(builder, nest.loops.count(builder, columns), &[], |inside, positions, _| {
                let points = positions.iter().map(|(position, _)| line.at(columns, *position));
                nest.compute_and_store(inside, points.collect());
                Vec::new()
            });
        }
        lowering.call_runtime(builder, "barrier", &[]);
    }
    Ok(())
}

/// Positions a step apart, each with whether it comes before the end. One that does not is `first` again, so that a
/// thread needs no branch and yet touches only its own elements.
fn spread(first: Number, step: Number, end: Number, count: i64) -> Vec<(Number, Number)> {
    let nth = |number: i64| {
        let position = first + first.like(step) * number;
        let is_inside = position.compare(CmpIPredicate::Ult, end);
        (first.unless(is_inside, position), is_inside)
    };
    (0..count).map(nth).collect()
}
