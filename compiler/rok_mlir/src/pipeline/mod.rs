//! Lowers a verified module to the LLVM dialect.
//!
//! Each stage runs only on the functions that need it. The main ones: [`tensors`] fuses tensor ops and turns
//! tensors into buffers, [`buffers`] picks tuned kernels and decides where each buffer lives, [`parallel`] hands
//! tasks, kernels and loops to the pool, and [`to_llvm`] lowers what is left. [`workarounds`] steers all of them
//! around the faults of MLIR itself.

mod buffers;
mod conversions;
mod gpu;
mod kernels;
mod lowering;
mod math;
mod memrefs;
mod parallel;
mod prepare;
mod structured;
mod tensors;
mod to_llvm;
mod workarounds;

use melior::ir::{Location, Module};

use self::lowering::Lowering;
pub(crate) use self::structured::PURE;
pub(crate) use self::to_llvm::{MISMATCH, MISMATCH_WORDS};
pub(crate) use self::workarounds::flatten_affine_sums;
use crate::ir::{self, Op};
use crate::{Message, Snapshots, collect_errors, file_location};

#[derive(Clone, Copy, Debug)]
pub struct Settings<'a> {
    /// Whether to fuse and to use tuned kernels, as `-O2` does.
    pub optimize: bool,
    pub target: &'a rok_target::Target,
    /// Whether kernels run on a device instead of the CPU.
    pub has_gpu: bool,
    pub snapshots: &'a Snapshots<'a>,
}

#[derive(Clone, Debug)]
pub struct Failure<'c> {
    pub location: Location<'c>,
    pub message: String,
    /// Whether no op of the program is at fault.
    pub is_bug: bool,
}

/// On success the module holds only ops of the LLVM dialect.
pub fn lower<'c>(module: &mut Module<'c>, settings: &Settings) -> Result<(), Vec<Failure<'c>>> {
    with_failures(module, |root| run(&mut Lowering::new(root, settings)))
}

/// The module for a device, given the host's after [`lower`]. Absent where that has no kernel.
pub fn copy_kernels<'c>(host: &mut Module<'c>) -> Result<Option<Module<'c>>, Vec<Failure<'c>>> {
    let device = with_failures(host, gpu::copy_kernels)?;
    // SAFETY: the op is a module of the same context, and has no other owner.
    Ok(device.map(|device| unsafe { Module::from_raw(mlir_sys::mlirModuleFromOperation(device.0)) }))
}

/// Gives the host what its kernels were compiled to.
pub fn embed_ptx<'c>(host: &mut Module<'c>, ptx: &[u8]) -> Result<(), Vec<Failure<'c>>> {
    with_failures(host, |root| gpu::embed_ptx(root, ptx))
}

fn with_failures<'c, T>(
    module: &mut Module<'c>,
    work: impl FnOnce(Op) -> ir::Result<T>,
) -> Result<T, Vec<Failure<'c>>> {
    let context = module.context();
    // SAFETY: the context outlives its module, for `'c`.
    let context = unsafe { context.to_ref() };
    let root = Op(module.as_operation().to_raw());
    let (outcome, messages) = collect_errors(context, || work(root));
    match outcome {
        Ok(made) => Ok(made),
        Err(_) if messages.is_empty() => {
            let message = "lowering stopped without giving a reason".to_string();
            Err(vec![Failure { location: Location::unknown(context), message, is_bug: true }])
        }
        Err(_) => Err(messages.into_iter().map(failure).collect()),
    }
}

fn run(lowering: &mut Lowering) -> ir::Result {
    conversions::run(lowering)?;
    prepare::run(lowering)?;
    parallel::outline_tasks_and_kernels(lowering)?;
    let with_tensors = tensors::bufferize(lowering)?;
    buffers::lower(lowering, with_tensors)?;
    parallel::share_loops(lowering)?;
    conversions::round_once(lowering)?;
    math::approximate(lowering)?;
    to_llvm::lower(lowering)
}

/// MLIR words an error about an op as `'name' op reason`.
fn failure(message: Message) -> Failure {
    let Message { location, text } = message;
    let is_bug = file_location(location).is_none_or(|place| {
        // Text that the pipeline itself parses is its own file name.
        place
            .file_line_col_range_filename()
            .as_string_ref()
            .as_str()
            .is_ok_and(|path| path.contains('\n') || path == "-")
    });
    let message = match text.strip_prefix('\'').and_then(|rest| rest.split_once("' op ")) {
        Some((name, reason)) => format!("`{name}` cannot be compiled: {}", reason.trim()),
        None => format!("this op cannot be compiled: {}", text.trim()),
    };
    Failure { location, message, is_bug }
}
