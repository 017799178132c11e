//! Decides which code runs each structured op on buffers.
//!
//! Ops are recognized by what they compute and how they walk their operands, not by name. Sums of products and
//! copies go to the [library] of kernels that is compiled already, or to a [microkernel] for their own small
//! shape. Any other op that is not small becomes a function of its own, which equal ops share.

// To depend on the crate would put its kernels into the compiler.
#[path = "../../../../rok_kernels/src/agreed.rs"]
mod agreed;
mod contraction;
mod copy;
mod levels;
mod library;
mod microkernel;
mod nest;
mod outline;
mod registers;
mod small_product;
mod softmax;
mod versions;

pub(super) use self::levels::compile_for_levels;
pub(super) use self::outline::outline;
pub(super) use self::softmax::expand_softmaxes;
pub(super) use self::versions::add_versions;
use super::lowering::Lowering;
use super::structured::Structured;
use crate::ir::{Op, Result};

pub(super) fn select(lowering: &mut Lowering, function: Op) -> Result {
    // A contraction may leave a transposition behind.
    for select_one in [contraction::select, copy::select] {
        for op in function.descendants().into_iter().filter_map(Structured::new).collect::<Vec<_>>() {
            select_one(lowering, op)?;
        }
    }
    Ok(())
}
