//! Lowers a `memref.expand_shape` whose dynamic extents cannot be found by division, as MLIR's own lowering
//! tries to: there are several, or another extent is zero.

use crate::ir::{Builder, Op, Result, Type, arith, memref};

pub(super) fn is_dynamic_expansion(op: Op) -> bool {
    if !op.is(memref::EXPAND_SHAPE) {
        return false;
    }
    let dynamic_count = op.operands().len() - 1;
    dynamic_count > 1 || (dynamic_count == 1 && op.result().ty().extents().contains(&Some(0)))
}

pub(super) fn lower(expansion: memref::ExpandShape) -> Result {
    let (builder, source, result) = (Builder::before(*expansion), expansion.src(), expansion.result().ty());
    if !source.ty().is_in_default_space() {
        return Err(expansion.invalid("these dynamic extents need the default memory space"));
    }
    let extents = builder.mixed_indices(&expansion.static_output_shape(), &expansion.output_shape());
    let layout = builder.strided_metadata(source);
    // The last axis of a group keeps the source's stride, and each one before it spans the next.
    let mut strides = Vec::new();
    for (group, stride) in expansion.reassociation().elements().into_iter().zip(layout.strides) {
        let axes = strides.len()..strides.len() + group.elements().len();
        strides.resize(axes.end, stride);
        for axis in axes.rev().skip(1) {
            strides[axis] = arith::muli(builder, strides[axis + 1], extents[axis + 1]);
        }
    }
    let unknown = vec![None; extents.len()];
    let general = Type::strided_memref(&unknown, &unknown, result.element());
    let view = builder.strided_view(general, layout.base, layout.offset, &extents, &strides);
    expansion.replace_with(&[memref::cast(builder, result, view)]);
    Ok(())
}
