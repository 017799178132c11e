//! Lowers a verified module to the LLVM dialect.
//!
//! Each stage runs only on the functions that need it. The main ones: [`tensors`] fuses tensor ops and turns
//! tensors into buffers, [`buffers`] picks tuned kernels and decides where each buffer lives, [`parallel`] hands
//! tasks, kernels and loops to the pool, and [`to_llvm`] lowers what is left. [`workarounds`] steers all of them
//! around the faults of MLIR itself.

mod buffers;
mod complex;
mod conversions;
#[cfg(test)]
mod file_tests;
mod gpu;
mod kernels;
mod lowering;
mod math;
mod parallel;
mod prepare;
mod quantized;
mod rows;
mod sparse;
mod structured;
mod tensors;
mod to_llvm;
mod workarounds;

pub(crate) use self::gpu::{copy_kernels, embed_ptx};
use self::lowering::Lowering;
pub(crate) use self::workarounds::flatten_affine_sums;
use crate::Snapshots;
use crate::ir::{Dialect, Module, Result};

#[derive(Clone, Copy, Debug)]
pub struct Settings<'a> {
    /// Whether to fuse and to use tuned kernels, as `-O2` does.
    pub optimize: bool,
    pub target: &'a rok_target::Target,
    /// Whether the program is for any CPU, and is to use what it finds in the one that runs it.
    pub is_portable: bool,
    /// Whether kernels run on a device instead of the CPU.
    pub has_gpu: bool,
    /// Whether that device is the CPU, with a memory of its own.
    pub simulates_gpu: bool,
    /// The least work for which a tensor op goes to the device, unless it is the default.
    pub gpu_threshold: Option<u32>,
    pub snapshots: &'a Snapshots<'a>,
}

/// On success the module holds only ops of the LLVM dialect.
pub(crate) fn lower(module: &mut Module, settings: &Settings) -> Result {
    run(&mut Lowering::new(module, settings, None))
}

fn run(lowering: &mut Lowering) -> Result {
    conversions::saturate_all(lowering)?;
    let has_guards = workarounds::guard_inverses(lowering)?;
    prepare::run(lowering)?;
    quantized::lower(lowering)?;
    sparse::lower(lowering)?;
    complex::lower(lowering)?;
    if has_guards {
        workarounds::unguard_inverses(lowering)?;
    }
    outline_tasks_and_kernels(lowering)?;
    gpu::mark_user_buffers(lowering)?;
    let with_tensors = tensors::bufferize(lowering)?;
    buffers::lower(lowering, with_tensors)?;
    parallel::share_loops(lowering)?;
    conversions::round_once(lowering)?;
    math::approximate(lowering)?;
    to_llvm::lower(lowering)?;
    kernels::add_versions(lowering)?;
    kernels::compile_for_levels(lowering)
}

/// Runs before bufferization, which would assume that a task has ended where its op ends.
fn outline_tasks_and_kernels(lowering: &mut Lowering) -> Result {
    let has_gpu_space = parallel::check_address_spaces(lowering)?;
    let functions = lowering.functions_with(|op| matches!(op.dialect(), Dialect::ASYNC | Dialect::GPU));
    if !has_gpu_space && functions.is_empty() {
        return Ok(());
    }
    // One pass: the module is not valid again until every op with a changed type is gone.
    lowering.rewrite_module("rok-outline-tasks-and-kernels", |lowering| {
        parallel::erase_handles_and_address_spaces(lowering);
        parallel::lower_tasks(lowering)?;
        gpu::lower(lowering)
    })
}
