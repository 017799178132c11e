//! `linalg.softmax`, with a team for each line. Its second and third pass find the line in the cache.

use super::nest::Point;
use super::team::Team;
use super::{Copied, Schedule};
use crate::ir::{AffineMap, Builder, Float, Number, OrBug, Result, Type, Value, arith, linalg, math};
use crate::pipeline::gpu::offload::loops::Loops;
use crate::pipeline::lowering::Lowering;

pub(super) fn emit(lowering: &mut Lowering, builder: Builder, schedule: &Schedule, op: &Copied) -> Result {
    let (softmax, context) = (op.op.view::<linalg::Softmax>().or_bug()?, builder.context());
    let (input, element) = (softmax.input(), softmax.input().ty().element());
    let loops = Loops::along(input, softmax.dimension() as usize);
    let map = AffineMap::projection(context, loops.len(), 0..loops.len());
    let team = Team::new(lowering, builder, schedule, loops.count(builder, &loops.parallel), op.is_adjacent);
    let (line, length) = (
        Point::origin(builder, &loops).at(&loops.parallel, team.output),
        loops.count(builder, &loops.summed),
    );
    let double = Type::float(context, Float::F64);
    let work = if element == double { double } else { Type::float(context, Float::F32) };
    let load = |position: Number| {
        let at = position.builder;
        position.like(at.resize_float(line.at(&loops.summed, position).load(at, input, map), work))
    };

    // A NaN is passed over here, and spoils the total later.
    let larger = |at: Builder, left: &[Value], right: &[Value]| vec![arith::maxnumf(at, left[0], right[0])];
    let own = team.share(
        builder,
        length,
        &[builder.float(work, f64::NEG_INFINITY)],
        |inside, positions, so_far| {
            positions.iter().fold(so_far.to_vec(), |so_far, (position, _)| {
                larger(inside, &so_far, &[load(*position).value])
            })
        },
    );
    let maximum = team.reduce(lowering, builder, op.op, &own, larger)?[0];
    let weight =
        |position: Number| position.like(math::exp(position.builder, (load(position) - maximum).value));

    let own = team.share(builder, length, &[builder.float(double, 0.0)], |inside, positions, so_far| {
        let zero = inside.number(inside.float(work, 0.0));
        let few = positions
            .iter()
            .fold(zero, |sum, (position, is_inside)| sum + zero.unless(*is_inside, weight(*position)));
        vec![arith::addf(inside, so_far[0], inside.resize_float(few.value, double))]
    });
    let total = team
        .reduce(lowering, builder, op.op, &own, |at, left, right| vec![arith::addf(at, left[0], right[0])])?
        [0];
    let scale = builder.number(builder.float(work, 1.0)) / builder.resize_float(total, work);

    team.share(builder, length, &[], |inside, positions, _| {
        let results: Vec<Value> =
            positions.iter().map(|(position, _)| (weight(*position) * scale).value).collect();
        for ((position, _), result) in positions.iter().zip(results) {
            line.at(&loops.summed, *position).store(
                inside,
                inside.resize_float(result, element),
                softmax.output(),
                map,
            );
        }
        Vec::new()
    });
    Ok(())
}
