//! The language server. It keeps one database for each package, and asks it the compiler's own queries.

mod completion;
mod cursor;
mod diagnostics;
mod documents;
mod fixes;
mod hints;
mod hover;
mod mentions;
mod ops;
mod outline;
mod references;
mod rename;
mod requests;
mod server;
mod signature;
mod symbol;
mod text;
mod transport;
mod uris;
mod workspace;
mod workspace_symbols;

use std::io;
use std::sync::Arc;

use rok_diagnostics::Diagnostic;
use rok_ir::{Program, TypeOracle};
use rok_ops::Catalogue;
pub use server::serve;

/// What the server needs of MLIR, of the target and of the command line.
pub struct Setup {
    pub oracle: Arc<dyn TypeOracle>,
    pub verify: Box<Verify>,
    pub catalogue: Catalogue,
    /// The server adds `test` and `debug_assertions` to the configuration, and mounts tests and benchmarks.
    pub options: rok_project::Options,
}

/// Checks the escape-hatch ops of a program.
pub type Verify = dyn Fn(&Program) -> Vec<Diagnostic>;

/// Serves an editor on the standard streams, and says whether it asked to shut down before it left.
pub fn serve_stdio(setup: Setup) -> io::Result<bool> {
    transport::with_standard_streams(|connection| serve(connection, setup))
}
