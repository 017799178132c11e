//! Turns a program into an MLIR module.
//!
//! A function that touches no MLIR type or op goes straight to the `llvm` dialect, so no pass has work to do
//! on it. The others use `func`, `cf`, `scf` and `arith`, which the tensor passes understand.

mod arithmetic;
mod body;
mod builder;
mod calls;
mod constants;
mod control;
mod cursor;
mod functions;
mod globals;
mod host;
mod memory;
mod runtime;
mod types;

use std::cell::RefCell;

use melior::Context;
use melior::ir::{BlockRef, Location, Module};
use rok_diagnostics::Diagnostic;
use rok_ir::{FunctionId, Program, Progress};
use rok_ops::Catalogue;
use rustc_hash::FxHashMap;

use self::builder::Parsed;
use self::types::Types;
use crate::Locations;
use crate::hatch::Hatch;

type Value<'c> = melior::ir::Value<'c, 'c>;
type Block<'c> = BlockRef<'c, 'c>;
type Result<T> = std::result::Result<T, Fault>;

/// A fault of the compiler's own: malformed MIR, or MLIR refusing what is built here.
pub struct Fault(pub String);

impl Fault {
    fn unparsed(text: &str) -> Self {
        Fault(format!("MLIR cannot parse `{text}`"))
    }
}

impl From<melior::Error> for Fault {
    fn from(error: melior::Error) -> Self {
        Fault(error.to_string())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialects {
    Llvm,
    Structured,
}

pub struct Emitted<'c> {
    pub module: Module<'c>,
    /// Whether any op is outside the `llvm` dialect.
    pub needs_lowering: bool,
    pub diagnostics: Vec<Diagnostic>,
}

/// What all the functions of one module share.
struct Shared<'c, 'p> {
    context: &'c Context,
    program: &'p Program,
    locations: &'p Locations<'c, 'p>,
    progress: &'p dyn Progress,
    top: Block<'c>,
    types: Types<'c>,
    parsed: Parsed<'c>,
    /// Indexed by `FunctionId`.
    dialects: Vec<Dialects>,
    /// The symbols of the texts that panics print.
    texts: RefCell<FxHashMap<String, String>>,
}

/// Also checks and verifies the escape-hatch ops. A module with an error is fit for nothing more.
pub fn emit<'c, 'p>(
    context: &'c Context,
    program: &'p Program,
    catalogue: &'p Catalogue,
    locations: &'p Locations<'c, 'p>,
    progress: &'p dyn Progress,
) -> Result<Emitted<'c>> {
    let module = Module::new(Location::unknown(context));
    let dialects = functions::choose_dialects(program);
    let needs_lowering = dialects.contains(&Dialects::Structured);
    if needs_lowering {
        for name in ["arith", "cf", "func", "scf", "ub"] {
            context.get_or_load_dialect(name);
        }
    }
    let shared = Shared {
        context,
        program,
        locations,
        progress,
        // SAFETY: the module is returned, so its body outlives `shared`.
        top: unsafe { BlockRef::from_raw(module.body().to_raw()) },
        types: Types::new(context, &program.mlir_types)?,
        parsed: Parsed::new(context),
        dialects,
        texts: RefCell::default(),
    };
    shared.declare_runtime()?;
    shared.define_globals()?;
    let hatch = Hatch::new(context, program, locations, catalogue);
    for (index, function) in program.functions.iter().enumerate() {
        progress.working_on(Some(function.span));
        let outcome = shared.define_function(FunctionId(index as u32), &hatch);
        outcome.map_err(|Fault(reason)| Fault(format!("{reason}, in `{}`", function.name)))?;
    }
    progress.working_on(None);
    let diagnostics = hatch.finish(&module);
    Ok(Emitted { module, needs_lowering, diagnostics })
}
