//! From typed bodies to monomorphized SSA.
//!
//! The modules are layers, and each imports only those before it:
//!
//! 1. The crate `rok_ssa` builds blocks and values, `layout` places types in memory, and `abi` places arguments in calls.
//! 2. `session` holds the program so far, and the queue of functions that it still needs.
//! 3. `emit` writes the instructions for one operation on rok values.
//! 4. `lower` walks typed bodies until the queue is empty.
//!
//! `optimize` needs only `rok_ssa`. It does the little that LLVM cannot: it brings tensor ops and closures together.
//! `derivatives` hands the optimized program to `rok_autodiff`.

mod abi;
mod alias;
mod check;
pub mod codes;
mod derivatives;
mod dump;
mod emit;
#[cfg(test)]
mod file_tests;
mod layout;
mod limits;
mod lower;
mod optimize;
mod prescan;
mod roots;
mod session;
mod verify;

use rok_diagnostics::Diagnostic;
use rok_ir::Program;
use rok_ssa as ssa;
use rok_target::Target;
use rok_types::Db;

pub use check::{Rechecker, program_to_verify};
pub use dump::dump;
use optimize::Observer;
pub use optimize::reached_from;
pub use roots::Entry;
use session::Session;
pub use session::{Lowered, blame_callers, static_path};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub optimize: bool,
    pub overflow_checks: bool,
    /// Whether to verify the MIR after each pass.
    pub verify_each: bool,
    pub entry: Entry,
    /// Whether to tell a debugger of the user's variables.
    pub shows_variables: bool,
}

/// Both programs are empty if any of the diagnostics is an error.
#[derive(Debug, Default)]
pub struct Build {
    pub program: Program,
    /// What [`program_to_verify`] gives. Its errors are those of the source, whatever was inlined since.
    pub to_verify: Program,
    pub diagnostics: Vec<Diagnostic>,
}

/// Everything that the exported functions reach. The package must have no errors.
pub fn program_to_build(db: &dyn Db, target: &Target, options: Options) -> Build {
    let mut fault = None;
    let mut build = observed_build(db, target, &options, &mut |pass, program, function, body| {
        // Lowering leaves dead instructions, which need not be valid.
        if options.verify_each && fault.is_none() && pass != optimize::LOWERING {
            fault = verify::verify(program, &program.functions[function.index()], body, pass).err();
        }
    });
    build.diagnostics.extend(fault.map(|fault| *fault));
    build
}

fn observed_build(db: &dyn Db, target: &Target, options: &Options, observer: Observer) -> Build {
    let mut session = Session::new(db, target, options.overflow_checks);
    session.closures_track_caller = !options.optimize || options.overflow_checks;
    // Differentiation inlines the user's functions, which would put their variables in the wrong ones.
    session.shows_variables = options.shows_variables && !session.layouts.keeps_floats_apart;
    session.program.debug.user_files = session::user_files(db);
    roots::add_exports(&mut session, &options.entry);
    if prescan::may_have_instance_errors(db) {
        roots::add_every_plain_function(&mut session);
    }
    lower::lower_all(&mut session);
    let goal = optimize::Goal { is_speed: options.optimize, local_files: session.local_files.clone() };
    let differentiation = derivatives::Differentiation::of(&session);
    let Lowered { mut program, mut diagnostics } = session.finish();
    optimize::prepare(&mut program, observer);
    let mut to_verify = optimize::only_hatch_functions(&program);
    if let Some(differentiation) = differentiation {
        let roots = optimize::exports(&program);
        diagnostics.extend(differentiation.run([&mut program, &mut to_verify], &roots, observer));
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Build { diagnostics, ..Build::default() };
        }
    }
    optimize::optimize(&mut program, &goal, observer);
    Build { program, to_verify, diagnostics }
}
