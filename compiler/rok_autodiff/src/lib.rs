//! Reverse-mode differentiation of MIR. `docs/architecture.md` describes the method.
//!
//! Each `Record` op asks for the derivative of one closure, which `request` makes in three steps:
//!
//! 1. `activity` finds which values and which memory depend on the argument. On the way, `expand` rewrites each op
//!    that has no rule of its own as ops that do.
//! 2. `derive` writes two functions for each one that is reached: a forward sweep, which computes the result and
//!    fills a tape, and a reverse sweep, which reads the tape and computes adjoints.
//! 3. The op becomes a call of the forward sweep.
//!
//! Both sweeps are ordinary MIR, so they are optimized like any other code, and can be differentiated again.

mod activity;
mod affine;
mod closures;
pub mod codes;
mod copier;
mod derive;
mod emit;
mod expand;
mod hatch;
mod request;
mod rule;
mod structured;
mod types;

use rok_diagnostics::{Diagnostic, FileId};
use rok_ir::{Body, FunctionId, MlirType, Program};
use rustc_hash::FxHashSet;

/// What the transformation needs of the compiler around it.
pub struct Host<'a> {
    pub resolve_type: &'a dyn Fn(&str) -> Option<MlirType>,
    /// Folds constants and drops dead code.
    pub fold: &'a dyn Fn(&Program, &Body) -> Body,
    /// The user's own files, where errors are shown.
    pub local_files: &'a FxHashSet<FileId>,
    /// The C functions that may do anything with their arguments. The runtime's own keep no floats.
    pub foreign_imports: &'a FxHashSet<FunctionId>,
    /// The alias classes of memory that is written once, and of variables.
    pub immutable_class: u32,
    pub values_class: u32,
}

macro_rules! tape_functions {
    ($($name:ident),*) => {
        /// The functions of the `autodiff` package that the sweeps call. Their comments there say what they do.
        #[derive(Clone, Copy, Debug)]
        pub struct TapeFunctions {
            $($name: FunctionId,)*
        }

        impl TapeFunctions {
            pub fn by_name<E>(mut find: impl FnMut(&str) -> Result<FunctionId, E>) -> Result<Self, E> {
                Ok(TapeFunctions { $($name: find(stringify!($name))?,)* })
            }

            pub fn all(self) -> Vec<FunctionId> {
                vec![$(self.$name),*]
            }
        }
    };
}

tape_functions!(new_tape, grow, rewind, descend, remember, recall, forget, copy_cells, scatter, join, gather);

/// Replaces every `Autodiff` op in the `live` functions, which come callees first. `tape` is present if one of those
/// ops is a `Record`. After an error the program is fit for nothing.
pub fn differentiate(
    program: &mut Program,
    live: &[FunctionId],
    tape: Option<TapeFunctions>,
    host: &Host,
) -> Vec<Diagnostic> {
    let types = types::Types::new(std::mem::take(&mut program.mlir_types), host.resolve_type);
    let first_new = program.functions.len() as u32;
    let diagnostics = tape.map_or(vec![], |tape| request::answer_all(program, live, &types, tape, host));
    for id in live.iter().copied().chain((first_new..program.functions.len() as u32).map(FunctionId)) {
        program.functions[id.index()].body.iter_mut().for_each(|body| expand::erase_markers(body, &types));
    }
    program.mlir_types = types.into_table();
    diagnostics
}
