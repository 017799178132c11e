//! Collapses the loops of an elementwise op on row-major buffers into one.
//!
//! One long loop vectorizes well however short the rows are, and is less for LLVM to compile.

use crate::ir::{AffineMap, Attribute, Builder, Op, Result, Type, Value, linalg, memref};
use crate::pipeline::structured::Structured;

pub(super) fn flatten(function: Op) -> Result {
    let ops = function.descendants().into_iter().filter_map(Structured::new);
    ops.filter(|op| is_contiguous_elementwise(*op)).collect::<Vec<_>>().into_iter().for_each(flatten_one);
    Ok(())
}

fn is_contiguous_elementwise(op: Structured) -> bool {
    let is_contiguous = |(operand, map): (Value, AffineMap)| {
        map.rank() == 0 || (map.is_identity() && operand.ty().is_row_major())
    };
    matches!(op.op.name(), linalg::GENERIC | linalg::FILL)
        && op.loop_count() > 1
        && op.op.operands().into_iter().zip(op.maps()).all(is_contiguous)
        && op.op.descendants_named(linalg::INDEX).is_empty()
}

fn flatten_one(op: Structured) {
    let (builder, context) = (Builder::before(op.op), op.op.context());
    let all_axes = Attribute::reassociation(context, std::iter::once(0..op.loop_count()));
    let is_total = op.destinations().iter().any(|destination| destination.ty().rank() == 0);
    let mut maps = Vec::new();
    for (index, operand) in op.op.operands().into_iter().enumerate() {
        let has_axes = operand.ty().is_memref() && operand.ty().rank() > 0;
        maps.push(Attribute::of_map(AffineMap::projection(context, 1, has_axes.then_some(0))));
        if has_axes {
            op.op.set_operand(
                index,
                memref::collapse_shape(builder, line_of(operand.ty()), operand, all_axes),
            );
        }
    }
    // A named op works its maps out from its operands, and remembers them here.
    op.op.remove_attribute("linalg.memoized_indexing_maps");
    if let Some(generic) = op.op.view::<linalg::Generic>() {
        let iterators =
            if is_total { "[#linalg.iterator_type<reduction>]" } else { "[#linalg.iterator_type<parallel>]" };
        generic
            .with_indexing_maps(Attribute::array(context, maps))
            .with_iterator_types(Attribute::fixed(context, iterators));
    }
}

fn line_of(buffer: Type) -> Type {
    let count = buffer.extents().into_iter().try_fold(1i64, |count, extent| count.checked_mul(extent?));
    Type::memref(&[count], buffer.element())
}
