//! Gives one axis to an op that walks row-major buffers in step.
//!
//! One long loop vectorizes well however short the rows are, and is less for LLVM to compile.

use crate::ir::{AffineMap, Attribute, Builder, Op, Result, Type, Value};
use crate::pipeline::structured::Structured;

pub(super) fn flatten(function: Op) -> Result {
    let ops = function.descendants().into_iter().filter_map(Structured::new);
    ops.filter(|op| walks_in_step(*op)).collect::<Vec<_>>().into_iter().try_for_each(flatten_one)
}

fn walks_in_step(op: Structured) -> bool {
    let is_in_step = |(operand, map): (Value, AffineMap)| {
        let is_identity =
            map.rank() == map.loop_count() && (0..map.rank()).all(|axis| map.plain_loop(axis) == Some(axis));
        let is_row_major = operand.ty().is_memref() && operand.ty().buffer() == Some(operand.ty());
        map.rank() == 0 || (is_identity && is_row_major)
    };
    matches!(op.op.name(), "linalg.generic" | "linalg.fill")
        && op.loop_count() > 1
        && op.op.operands().into_iter().zip(op.maps()).all(is_in_step)
        && op.op.descendants_named("linalg.index").is_empty()
}

fn flatten_one(op: Structured) -> Result {
    let (builder, context) = (Builder::before(op.op), op.op.context());
    let axes: Vec<usize> = (0..op.loop_count()).collect();
    let reassociation = [("reassociation", Attribute::parse(context, &format!("[{axes:?}]"))?)];
    let is_total = op.destinations().iter().any(|destination| destination.ty().extents().is_empty());
    let iterators = format!("[#linalg.iterator_type<{}>]", if is_total { "reduction" } else { "parallel" });
    let mut maps = Vec::new();
    for (index, operand) in op.op.operands().into_iter().enumerate() {
        let has_axes = operand.ty().is_memref() && !operand.ty().extents().is_empty();
        maps.push(if has_axes { "affine_map<(i) -> (i)>" } else { "affine_map<(i) -> ()>" });
        if has_axes {
            let line =
                builder.op("memref.collapse_shape", &[operand], &[line_of(operand.ty())?], &reassociation);
            op.op.set_operand(index, line.result());
        }
    }
    // A named op works its maps out from its operands, and remembers them here.
    op.op.remove_attribute("linalg.memoized_indexing_maps");
    if op.op.name() == "linalg.generic" {
        op.op.set_attribute("indexing_maps", Attribute::parse(context, &format!("[{}]", maps.join(", ")))?);
        op.op.set_attribute("iterator_types", Attribute::parse(context, &iterators)?);
    }
    Ok(())
}

fn line_of(buffer: Type) -> Result<Type> {
    let count = buffer.extents().into_iter().try_fold(1i64, |count, extent| count.checked_mul(extent?));
    let extent = count.map_or("?".to_string(), |count| count.to_string());
    Type::parse(buffer.context(), &format!("memref<{extent}x{}>", buffer.element()))
}
