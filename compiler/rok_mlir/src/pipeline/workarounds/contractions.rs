//! The contractions that MLIR cannot lower: for most shapes it handles only the `add` kind (llvm#58409).

use super::axes::Axes;
use crate::ir::vector::CombiningKind;
use crate::ir::{Builder, Op, OrBug, Result, vector};

/// The most products that are held at once, which is as many lanes as a program's own vector may have.
const MAX_PRODUCTS: i64 = 16 * 1024;

pub fn is_not_a_sum(op: Op) -> bool {
    let can_widen = |operand: usize| {
        let (from, to) = (op.operand(operand).ty().element(), op.operand(2).ty().element());
        from == to || (from.is_float() == to.is_float() && from.bits().is_some() && from.bits() < to.bits())
    };
    op.view::<vector::Contract>()
        .and_then(vector::Contract::kind)
        .is_some_and(|kind| kind != CombiningKind::Add)
        && can_widen(0)
        && can_widen(1)
        && trip_counts(op)
            .is_some_and(|counts| counts.into_iter().fold(1, i64::saturating_mul) <= MAX_PRODUCTS)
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

/// Replaces it by a product for each iteration of its loops, and a `vector.multi_reduction` of those, which it gives.
pub fn reduce_products(contraction: Op) -> Result<Op> {
    let (builder, accumulator) = (Builder::before(contraction), contraction.operand(2));
    let loops = |operand| loops_of(contraction, operand).or_bug();
    let (left, right, kept) = (loops(0)?, loops(1)?, loops(2)?);
    let extents = trip_counts(contraction).or_bug()?;
    let space = Axes { builder, extents, element: accumulator.ty().element() };
    let [left, right] =
        [(0, left), (1, right)].map(|(operand, loops)| space.spread(contraction.operand(operand), &loops));
    let products = builder.combine(CombiningKind::Mul, left, right);

    let (in_order, reduced): (Vec<_>, Vec<_>) =
        space.all().into_iter().partition(|index| kept.contains(index));
    let reduced: Vec<_> = reduced.into_iter().map(|index| index as i64).collect();
    let kind = contraction.view().and_then(vector::Contract::kind).or_bug()?;
    let start = space.transpose(accumulator, &kept, &in_order);
    let reduction = vector::MultiReduction::create(builder, products, start, kind, &reduced);
    contraction.replace_with(&[space.transpose(reduction.result(), &in_order, &kept)]);
    Ok(*reduction)
}
