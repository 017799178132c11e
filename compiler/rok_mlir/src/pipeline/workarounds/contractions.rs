//! The contractions that MLIR cannot lower: it knows most shapes only as sums (llvm#58409).

use super::axes::Axes;
use crate::ir::{Attribute, Builder, Failed, Op, Result};

pub fn is_not_a_sum(op: Op) -> bool {
    op.name() == "vector.contract" && op.attribute("kind").is_some_and(|kind| kind.enum_case() != "add")
}

/// Replaces it by a product for each trip of its loops, and a `vector.multi_reduction` of those, which it gives.
pub fn reduce_products(contraction: Op) -> Result<Op> {
    let (builder, accumulator) = (Builder::before(contraction), contraction.operand(2));
    let maps = contraction.attribute("indexing_maps").map(Attribute::elements).unwrap_or_default();
    let loops_of = |operand: usize| {
        let map = maps.get(operand)?.as_map()?;
        (0..map.rank()).map(|axis| map.plain_loop(axis)).collect::<Option<Vec<_>>>()
    };
    let [Some(left), Some(right), Some(kept)] = [0, 1, 2].map(loops_of) else { return Err(Failed) };
    let mut extents = vec![0; left.iter().chain(&right).max().map_or(0, |last| last + 1)];
    for (loops, operand) in [&left, &right].into_iter().zip(contraction.operands()) {
        loops
            .iter()
            .zip(operand.ty().extents())
            .for_each(|(index, extent)| extents[*index] = extent.unwrap_or(1));
    }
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
