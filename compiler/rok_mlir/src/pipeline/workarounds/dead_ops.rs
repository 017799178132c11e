//! Ops whose extents turn out to disagree.
//!
//! Canonicalization writes the extents that it learns into an op's types, even where that leaves the op invalid. The
//! check before such an op always panics, so the op can go.

use std::iter::successors;

use crate::ir::{Op, memref, tensor};
use crate::marks::is_mismatch;
use crate::pipeline::structured::Structured;

pub fn erase_after_mismatches(function: Op) {
    let is_first =
        |op: &Op| is_mismatch(*op) && op.block().ops().find(|other| is_mismatch(*other)) == Some(*op);
    let mismatches: Vec<_> = function.descendants().into_iter().filter(is_first).collect();
    // An op is erased with its body, so the blocks inside it go first.
    for mismatch in mismatches.into_iter().rev() {
        let dead: Vec<_> = successors(mismatch.next(), |op| op.next()).collect();
        for op in dead.into_iter().rev() {
            let is_unused = op.results().all(|result| result.uses().is_empty());
            match Structured::new(op) {
                Some(structured) => op.replace_with(&structured.destinations()),
                None if is_unused && matches!(op.name(), tensor::CAST | memref::CAST | memref::COPY) => {
                    op.erase()
                }
                None => {}
            }
        }
    }
}
