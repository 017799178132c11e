//! The descriptors of unranked memrefs.
//!
//! An unranked memref is a rank and the address of a descriptor, for which MLIR takes fresh stack wherever it makes
//! one. So a loop overflows the stack, as with the buffers of llvm#223187, and a memref that is stored outlives its
//! descriptor.

use crate::ir::{Attribute, Builder, Failed, Op, Result, Type};
use crate::pipeline::to_llvm::hoist;

const UNRANKED: &str = "!llvm.struct<(i64, ptr)>";

/// Runs on the ops of the LLVM dialect. A descriptor that is only read on the spot gets one slot in its function's
/// frame, and any other goes on the collector's heap.
pub fn place_descriptors(mut ops: Vec<Op>) -> Result {
    ops.retain(|op| op.name() == "llvm.alloca");
    for alloca in ops {
        let mut users = alloca.result().uses().into_iter().map(|operand| operand.op);
        let is_memref =
            |user: &Op| user.name() == "llvm.insertvalue" && user.result().ty().to_string() == UNRANKED;
        let Some(memref) = users.find(is_memref) else { continue };
        let is_local = memref.result().uses().iter().all(|operand| operand.op.name() == "llvm.extractvalue");
        let entry = alloca.parent().and_then(Op::body).ok_or(Failed)?;
        let is_placed = is_local && (alloca.block() == entry || hoist(alloca, entry)?);
        if !is_placed {
            move_to_heap(alloca)?;
        }
    }
    Ok(())
}

fn move_to_heap(alloca: Op) -> Result {
    let (builder, count, context) = (Builder::before(alloca), alloca.operand(0), alloca.context());
    let element = alloca.attribute("elem_type").and_then(Attribute::as_type).ok_or(Failed)?;
    let text = format!(
        "%null = llvm.mlir.zero : !llvm.ptr\n\
         %end = llvm.getelementptr %null[%0] : (!llvm.ptr, {}) -> !llvm.ptr, {element}\n\
         %size = llvm.ptrtoint %end : !llvm.ptr to i64\nreturn %size : i64",
        count.ty()
    );
    let size = builder.splice_one(&[count], Type::integer(context, 64), &text)?;
    let attributes = [
        ("callee", Attribute::symbol(context, "rok_alloc")),
        ("operandSegmentSizes", Attribute::segments(context, &[1, 0])),
        ("op_bundle_sizes", Attribute::segments(context, &[])),
    ];
    alloca.replace_with(&[builder.op("llvm.call", &[size], &[alloca.result().ty()], &attributes).result()]);
    Ok(())
}
