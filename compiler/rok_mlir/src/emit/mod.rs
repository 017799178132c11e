//! Turns a program into an MLIR module.
//!
//! A function that touches no MLIR type or op goes straight to the `llvm` dialect, so no pass has work to do
//! on it. The others use `func`, `cf`, `scf` and `arith`, which the tensor passes understand.

mod arithmetic;
mod body;
mod calls;
mod constants;
mod control;
mod functions;
mod globals;
mod host;
mod memory;
mod runtime;
mod types;
mod variables;

use std::cell::RefCell;

use rok_diagnostics::Diagnostic;
use rok_ir::{FunctionId, Program, Progress};
use rustc_hash::FxHashMap;

use self::types::Types;
use crate::Plugins;
use crate::hatch::Hatch;
use crate::ir::{Attribute, Context, Failure, Module, Result};
use crate::locations::Locations;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialects {
    Llvm,
    Structured,
}

pub struct Emitted {
    pub module: Module,
    /// Whether any op is outside the `llvm` dialect.
    pub needs_lowering: bool,
    pub diagnostics: Vec<Diagnostic>,
}

/// What all the functions of one module share.
struct Shared<'p> {
    context: Context,
    program: &'p Program,
    locations: &'p Locations<'p>,
    progress: &'p dyn Progress,
    module: &'p Module,
    types: Types,
    /// Indexed by `FunctionId`.
    dialects: Vec<Dialects>,
    /// The symbols of the texts that panics print.
    texts: RefCell<FxHashMap<String, String>>,
    /// The `tbaa` attribute of each alias class.
    alias_tags: RefCell<FxHashMap<u32, Attribute>>,
}

/// Also checks and verifies the escape-hatch ops. A module with an error is fit for nothing more.
pub fn emit<'p>(
    program: &'p Program,
    plugins: &'p Plugins,
    locations: &'p Locations<'p>,
    progress: &'p dyn Progress,
) -> Result<Emitted> {
    let (context, dialects) = (locations.context, functions::choose_dialects(program, plugins.rewrites()));
    let (module, needs_lowering) = (Module::new(context), dialects.contains(&Dialects::Structured));
    let shared = Shared {
        context,
        program,
        locations,
        progress,
        module: &module,
        types: Types::new(context, &program.mlir_types)?,
        dialects,
        texts: RefCell::default(),
        alias_tags: RefCell::default(),
    };
    shared.declare_runtime()?;
    shared.types.all_accessors().for_each(|accessors| accessors.declare(&module));
    program.globals.iter().for_each(|global| shared.define_global(global));
    let hatch = Hatch::new(program, locations, &plugins.catalogue);
    for (index, function) in program.functions.iter().enumerate() {
        progress.working_on(Some(function.span));
        shared.define_function(FunctionId(index as u32), &hatch).map_err(|failure| match failure {
            Failure::Bug(reason, place) => {
                Failure::Bug(format!("cannot emit `{}`: {reason}", function.name), place)
            }
            other => other,
        })?;
    }
    progress.working_on(None);
    let diagnostics = hatch.finish(&module);
    Ok(Emitted { module, needs_lowering, diagnostics })
}
