//! The language server. It keeps one database for each package, and asks it the compiler's own queries.

mod completion;
mod cursor;
mod database;
mod diagnostics;
mod hover;
mod ops;
mod outline;
mod server;
mod symbol;
mod text;
mod transport;
mod uris;
mod workspace;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use rok_diagnostics::Diagnostic;
use rok_hir::{Level, Name};
use rok_ir::{Program, TypeOracle};
use rok_ops::Catalogue;
pub use server::serve;

/// What the server needs of MLIR, of the target and of the command line.
pub struct Setup {
    pub oracle: Arc<dyn TypeOracle>,
    pub verify: Box<Verify>,
    pub catalogue: Catalogue,
    /// What `#[cfg]` finds true, besides `test` and `debug_assertions`.
    pub cfg: Vec<(String, Option<String>)>,
    /// The name and the root file of each dependency.
    pub externs: Vec<(String, PathBuf)>,
    pub lints: Vec<(Name, Level)>,
}

/// Checks the escape-hatch ops of a program.
pub type Verify = dyn Fn(&Program) -> Vec<Diagnostic>;

/// Serves an editor on the standard streams, and says whether it asked to shut down before it left.
pub fn serve_stdio(setup: Setup) -> io::Result<bool> {
    transport::with_standard_streams(|connection| serve(connection, setup))
}
