//! From typed bodies to monomorphized SSA.
//!
//! `session` keeps the list of functions that a program reaches. `lower` walks the typed body of each, using
//! `emit` for what depends on a `layout`, and `ssa` for blocks and values. `optimize` then does the little
//! that LLVM cannot: it brings tensor ops and closures together.

pub mod codes;
mod dump;
mod emit;
mod layout;
mod limits;
mod lower;
mod optimize;
mod recheck;
mod roots;
mod screen;
mod session;
mod ssa;
mod verify;

use rok_diagnostics::Diagnostic;
use rok_hir::DefId;
use rok_ir::Program;
use rok_target::Target;
use rok_types::Db;

pub use dump::dump;
pub use recheck::Rechecker;
use session::Session;
pub use session::blame_callers;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub optimize: bool,
    pub overflow_checks: bool,
    /// Whether to verify the MIR after each pass.
    pub verify_each: bool,
    pub entry: Entry,
}

/// What a program exports, beside the functions that ask to be.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Entry {
    /// `rok_main`, which runs `main`.
    #[default]
    Main,
    Library,
    /// `rok_entry.0` and so on, which do for these functions what `rok_main` does for `main`.
    Functions(Vec<DefId>),
}

/// The program is empty if any of the diagnostics is an error.
#[derive(Debug, Default)]
pub struct Lowered {
    pub program: Program,
    pub diagnostics: Vec<Diagnostic>,
}

/// Both programs are empty if any of the diagnostics is an error.
#[derive(Debug, Default)]
pub struct Build {
    pub program: Program,
    /// What [`program_to_verify`] gives. Its errors are those of the source, whatever was inlined since.
    pub to_verify: Program,
    pub diagnostics: Vec<Diagnostic>,
}

/// The functions that hold an escape-hatch op, as they were written. The package must have no errors.
pub fn program_to_verify(db: &dyn Db, target: &Target) -> Lowered {
    if !screen::may_have_instance_errors(db) {
        return Lowered::default();
    }
    let mut session = Session::new(db, target, false);
    roots::add_every_plain_function(&mut session);
    let Lowered { program, diagnostics } = session.finish();
    Lowered { program: optimize::only_hatch_functions(&program), diagnostics }
}

/// Everything that the exported functions reach. The package must have no errors.
pub fn program_to_build(db: &dyn Db, target: &Target, options: Options) -> Build {
    let mut session = Session::new(db, target, options.overflow_checks);
    session.closures_track_caller = !options.optimize || options.overflow_checks;
    roots::add_exports(&mut session, &options.entry);
    if screen::may_have_instance_errors(db) {
        roots::add_every_plain_function(&mut session);
    }
    let goal = optimize::Goal {
        is_speed: options.optimize,
        verify_each: options.verify_each,
        local_files: session.local_files.clone(),
    };
    let Lowered { mut program, mut diagnostics } = session.finish();
    let to_verify = optimize::only_hatch_functions(&program);

    diagnostics.extend(optimize::optimize(&mut program, &goal).err().map(|fault| *fault));
    Build { program, to_verify, diagnostics }
}
