//! Lowers the `vector` dialect, first to the one-dimensional ops that LLVM has.

mod accesses;
mod flatten;
mod positions;
mod scan;

use self::accesses::{Access, split_access};
use self::flatten::{flatten, needs_flattening};
use self::positions::{choose_rows, has_dynamic_row};
use self::scan::expand_scan;
use crate::ir::{Dialect, OrBug, Result, vector};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::workarounds::{
    access_in_loop, add_second_uses, is_wide_masked_access, remove_second_uses,
};

/// With 32-bit indices, a mask for more than 2^31 elements would come out empty.
const TO_LLVM: &str =
    "convert-vector-to-llvm{vector-contract-lowering=outerproduct force-32bit-vector-indices=false}";

pub(super) fn simplify(lowering: &mut Lowering) -> Result {
    lowering.rewrite_each(
        "rok-expand-scans",
        |op| op.is(vector::SCAN),
        |_, scan| expand_scan(scan.view().or_bug()?),
    )?;
    lowering.rewrite_each("rok-flatten-vectors", needs_flattening, |_, op| flatten(op))?;
    lowering.run("lower-vector-mask", &lowering.holding(&[vector::MASK]))?;
    lowering.run("lower-vector-multi-reduction", &lowering.holding(&[vector::MULTI_REDUCTION]))?;
    let functions = lowering.holding(&[vector::TRANSFER_READ, vector::TRANSFER_WRITE, vector::PRINT]);
    lowering.run_around("convert-vector-to-scf{full-unroll}", &functions, |pipeline, function| {
        add_second_uses(function);
        pipeline.run(function)?;
        remove_second_uses(function);
        Ok(())
    })?;
    lowering.rewrite_each(
        "rok-split-vector-accesses",
        |op| Access::of(op).is_some(),
        |_, op| split_access(op),
    )
}

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    if !lowering.holding(&[vector::PRINT]).is_empty() {
        lowering.rewrite_module("rok-link-printing", |lowering| {
            lowering.require("printNewline", include_str!("printing.mlir"))
        })?;
    }
    lowering.rewrite_each("rok-choose-rows", has_dynamic_row, |_, op| choose_rows(op))?;
    lowering.run(TO_LLVM, &lowering.using(Dialect::VECTOR))?;
    lowering.rewrite_each("rok-loop-over-lanes", is_wide_masked_access, |_, op| access_in_loop(op))
}
