//! The contractions that MLIR cannot lower: it knows most shapes only as sums (llvm#58409).

use super::axes::Axes;
use crate::ir::{Attribute, Builder, Failed, Op, Result};

/// The most products that are held at once, which is as many lanes as a program's own vector may have.
const MOST_PRODUCTS: i64 = 16 * 1024;

pub fn is_not_a_sum(op: Op) -> bool {
    let can_widen = |operand: usize| {
        let (from, to) = (op.operand(operand).ty().element(), op.operand(2).ty().element());
        from == to || (from.is_float() == to.is_float() && from.bits().is_some() && from.bits() < to.bits())
    };
    op.name() == "vector.contract"
        && op.attribute("kind").is_some_and(|kind| kind.enum_case() != "add")
        && can_widen(0)
        && can_widen(1)
        && trip_counts(op)
            .is_some_and(|counts| counts.into_iter().fold(1, i64::saturating_mul) <= MOST_PRODUCTS)
}

/// The loop that each axis of the operand follows.
fn loops_of(contraction: Op, operand: usize) -> Option<Vec<usize>> {
    let map = contraction.attribute("indexing_maps")?.elements().get(operand)?.as_map()?;
    (0..map.rank()).map(|axis| map.plain_loop(axis)).collect()
}

fn trip_counts(contraction: Op) -> Option<Vec<i64>> {
    let mut counts = vec![None; contraction.attribute("iterator_types")?.elements().len()];
    for operand in [0, 1] {
        let axes =
            loops_of(contraction, operand)?.into_iter().zip(contraction.operand(operand).ty().extents());
        axes.for_each(|(index, extent)| counts[index] = extent);
    }
    counts.into_iter().collect()
}

/// Replaces it by a product for each trip of its loops, and a `vector.multi_reduction` of those, which it gives.
pub fn reduce_products(contraction: Op) -> Result<Op> {
    let (builder, accumulator) = (Builder::before(contraction), contraction.operand(2));
    let loops = [0, 1, 2].map(|operand| loops_of(contraction, operand));
    let [Some(left), Some(right), Some(kept)] = loops else { return Err(Failed) };
    let extents = trip_counts(contraction).ok_or(Failed)?;
    let space = Axes { builder, extents, element: accumulator.ty().element() };
    let [left, right] =
        [(0, left), (1, right)].map(|(operand, loops)| space.spread(contraction.operand(operand), &loops));
    let products = builder.combine("mul", left?, right?);

    let (in_order, reduced): (Vec<_>, Vec<_>) =
        space.all().into_iter().partition(|index| kept.contains(index));
    let reduced: Vec<_> = reduced.into_iter().map(|index| index as i64).collect();
    let attributes = [
        ("kind", contraction.attribute("kind").ok_or(Failed)?),
        ("reduction_dims", Attribute::integers(builder.context(), &reduced)),
    ];
    let start = space.transpose(accumulator, &kept, &in_order)?;
    let reduction = builder.op("vector.multi_reduction", &[products, start], &[start.ty()], &attributes);
    contraction.replace_with(&[space.transpose(reduction.result(), &in_order, &kept)?]);
    Ok(reduction)
}
