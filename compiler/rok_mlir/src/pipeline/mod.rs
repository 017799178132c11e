//! Lowers a verified module to the LLVM dialect.
//!
//! There are three stages, and each runs only on the functions that need it: [`tensors`] fuses tensor ops and
//! turns tensors into buffers, [`buffers`] picks tuned kernels and decides where each buffer lives, and
//! [`to_llvm`] lowers what is left.

mod buffers;
pub(crate) mod ir;
mod kernels;
mod lowering;
mod math;
mod prepare;
mod structured;
mod tensors;
mod to_llvm;

use melior::ir::{Location, Module};

use self::ir::Op;
use self::lowering::Lowering;
use crate::{Message, collect_errors, file_location};

#[derive(Clone, Copy, Debug)]
pub struct Settings<'a> {
    /// Whether to fuse and to use tuned kernels, as `-O2` does.
    pub optimize: bool,
    /// The width of the target's widest vector registers.
    pub vector_bits: u32,
    pub has_fma: bool,
    /// The passes after which to print the IR to standard error, or `all`.
    pub print_after: &'a [String],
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
    let context = module.context();
    // SAFETY: the context outlives its module, for `'c`.
    let context = unsafe { context.to_ref() };
    let root = Op(module.as_operation().to_raw());
    let (outcome, messages) = collect_errors(context, || run(&mut Lowering::new(root, settings)));
    match outcome {
        Ok(()) => Ok(()),
        Err(_) if messages.is_empty() => {
            let message = "lowering stopped without giving a reason".to_string();
            Err(vec![Failure { location: Location::unknown(context), message, is_bug: true }])
        }
        Err(_) => Err(messages.into_iter().map(failure).collect()),
    }
}

fn run(lowering: &mut Lowering) -> ir::Result {
    prepare::run(lowering)?;
    let with_tensors = tensors::bufferize(lowering)?;
    buffers::lower(lowering, with_tensors)?;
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
