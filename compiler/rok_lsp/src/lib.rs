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
mod workspace;

use std::io;
use std::sync::Arc;

use lsp_server::Connection;
use rok_diagnostics::Diagnostic;
use rok_ir::{Program, TypeOracle};
pub use server::serve;

/// What the server needs of MLIR and of the target.
pub struct Backend {
    pub oracle: Arc<dyn TypeOracle>,
    pub verify: Box<Verify>,
    /// What `#[cfg]` finds true, besides `test` and `debug_assertions`.
    pub cfg: Vec<(String, Option<String>)>,
}

/// Checks the escape-hatch ops of a program.
pub type Verify = dyn Fn(&Program) -> Vec<Diagnostic>;

/// Serves an editor on the standard streams, and says whether it asked to shut down before it left.
pub fn serve_stdio(backend: Backend) -> io::Result<bool> {
    let (connection, threads) = Connection::stdio();
    let is_shut_down = serve(&connection, backend)?;
    drop(connection);
    threads.join().map(|()| is_shut_down)
}
