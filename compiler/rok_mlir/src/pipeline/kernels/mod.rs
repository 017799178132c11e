//! Hands structured ops on buffers to tuned kernels.
//!
//! Ops are recognized by what they compute and how they walk their operands, not by name. A GEMM or transpose kernel is
//! made once per element type, for any extents. A small product gets a microkernel for its own shape.

mod contraction;
mod microkernel;
mod nest;
mod registers;
mod schedule;
mod softmax;
mod transposition;

use super::lowering::Lowering;
use super::structured::Structured;
use crate::ir::{Op, Result, linalg};

pub(super) fn select(lowering: &mut Lowering, function: Op) -> Result {
    for op in function.find_all::<linalg::Softmax>() {
        softmax::expand(op, lowering.settings)?;
    }
    if lowering.settings.optimize {
        // A contraction may leave a transposition behind.
        for select_one in [contraction::select, transposition::select] {
            for op in function.descendants().into_iter().filter_map(Structured::new).collect::<Vec<_>>() {
                select_one(lowering, op)?;
            }
        }
    }
    Ok(())
}
