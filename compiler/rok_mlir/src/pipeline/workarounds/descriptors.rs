//! The descriptors of unranked memrefs.
//!
//! An unranked memref is a rank and the address of a descriptor, for which MLIR takes fresh stack wherever it makes
//! one. So a loop overflows the stack, as with the buffers of llvm#223187, and a memref that is stored outlives its
//! descriptor.

use crate::ir::{Builder, Op, OrBug, Result, Type, llvm};

/// Runs on the ops of the LLVM dialect. A descriptor that is only read on the spot gets one slot in its function's
/// frame, and any other goes on the collector's heap.
pub fn place_descriptors(mut ops: Vec<Op>) -> Result {
    ops.retain(|op| op.is(llvm::ALLOCA));
    for alloca in ops {
        let mut users = alloca.result().uses().into_iter().map(|operand| operand.op);
        let context = alloca.context();
        let unranked = Type::structure(context, &[Type::integer(context, 64), Type::pointer(context)], false);
        let is_memref = |user: &Op| user.is(llvm::INSERTVALUE) && user.result().ty() == unranked;
        let Some(memref) = users.find(is_memref) else { continue };
        let is_local = memref.result().uses().iter().all(|operand| operand.op.is(llvm::EXTRACTVALUE));
        let entry = alloca.parent().and_then(Op::body).or_bug()?;
        let is_placed = is_local && (alloca.block() == entry || alloca.hoist_alloca(entry));
        if !is_placed {
            move_to_heap(alloca.view().or_bug()?);
        }
    }
    Ok(())
}

fn move_to_heap(alloca: llvm::Alloca) {
    let builder = Builder::before(*alloca);
    let size = builder.size_of(alloca.elem_type(), alloca.array_size());
    alloca.replace_with(&[builder.llvm_call("rok_alloc", &[size], Some(alloca.result().ty())).result()]);
}
