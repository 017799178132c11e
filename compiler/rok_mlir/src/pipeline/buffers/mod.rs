//! Structured ops on buffers: which kernel runs each, and where each buffer lives.

mod borders;
mod device;
mod expansion;
mod extremes;
mod flatten;
mod in_place;
mod long_sums;
mod lookups;
mod loops;
mod placement;
mod searches;
mod stretches;

use rustc_hash::FxHashSet;

use self::device::device_functions;
pub(super) use self::lookups::mark as mark_lookups;
pub(super) use self::placement::{is_view, place};
use super::lowering::Lowering;
use super::parallel::split;
use super::structured::Structured;
use super::workarounds::canonicalize;
use super::{gpu, kernels};
use crate::ir::{Builder, Dialect, Op, OrBug, Result, linalg, memref};

pub(super) fn lower(lowering: &mut Lowering, mut with_tensors: Vec<Op>) -> Result {
    let materialized = gpu::take_marks(&with_tensors);
    lowering.rewrite("rok-update-in-place", &with_tensors, |_, function| in_place::update(function))?;
    gpu::offload(lowering, &with_tensors, &materialized)?;
    if lowering.settings.optimize {
        lowering.rewrite("rok-pack-stretches", &with_tensors, |_, function| {
            stretches::pack(function);
            Ok(())
        })?;
    }
    if lowering.settings.optimize && !lowering.settings.has_gpu {
        lowering.rewrite("rok-fill-borders", &with_tensors, borders::fill)?;
    }
    lowering.rewrite_each("rok-expand-copies", is_strided_copy, |_, copy| expand_copy(copy))?;
    let with_linalg = lowering.using(Dialect::LINALG);
    let had_tensors: FxHashSet<Op> = with_tensors.iter().copied().collect();
    let only_buffers: Vec<Op> =
        with_linalg.iter().copied().filter(|function| !had_tensors.contains(function)).collect();
    if lowering.settings.optimize {
        // Fusion has done this for the other functions.
        lowering.rewrite("rok-allow-fma", &only_buffers, |_, function| {
            function
                .descendants()
                .into_iter()
                .filter_map(Structured::new)
                .for_each(Structured::allow_fused_multiply_add);
            Ok(())
        })?;
    }
    let on_device = device_functions(lowering);
    let on_host = |functions: &[Op]| -> Vec<Op> {
        functions.iter().copied().filter(|function| !on_device.contains(function)).collect()
    };
    lowering.rewrite("rok-select-kernels", &on_host(&with_linalg), kernels::select)?;
    // A kernel may need a temporary buffer in a function that has no tensors.
    with_tensors.extend(only_buffers);
    lowering.rewrite("rok-place-buffers", &with_tensors, placement::place)?;
    if lowering.settings.optimize {
        lowering.rewrite("rok-outline-kernels", &on_host(&with_linalg), kernels::outline)?;
    }
    let with_linalg = lowering.using(Dialect::LINALG);
    if lowering.settings.optimize {
        let shareable = on_host(&with_linalg);
        lowering
            .rewrite("rok-split-softmaxes", &shareable, |_, function| split::split_softmaxes(function))?;
        lowering.rewrite("rok-flatten-loops", &with_linalg, |_, function| flatten::flatten(function))?;
        lowering.rewrite("rok-split-loops", &shareable, |_, function| split::split_loops(function))?;
    }
    lowering.rewrite("rok-expand-softmaxes", &with_linalg, |lowering, function| {
        kernels::expand_softmaxes(function, lowering.settings)
    })?;
    lowering.rewrite("rok-order-loops", &with_linalg, |lowering, function| {
        // A GPU has no heap.
        loops::lower(function, lowering.settings, !on_device.contains(&function))?;
        // For the totals of long sums, and the copies of small factors.
        placement::place(lowering, function)
    })?;
    if lowering.settings.optimize {
        canonicalize(lowering, &with_linalg)?;
    }
    lowering.rewrite_each("rok-expand-shapes", expansion::is_dynamic_expansion, |_, op| {
        expansion::lower(op.view().or_bug()?)
    })
}

fn is_strided_copy(op: Op) -> bool {
    op.is(memref::COPY)
        && op.operands().iter().all(|buffer| buffer.ty().is_memref())
        && !op.operands().iter().all(|buffer| buffer.ty().is_row_major())
}

/// MLIR would hand it to a runtime function that copies one element at a time.
fn expand_copy(copy: Op) -> Result {
    linalg::copy(Builder::before(copy), &[], &[copy.operand(0)], &[copy.operand(1)]).fill_named_body();
    copy.erase();
    Ok(())
}
