//! Creates, builds and finds MLIR dialect plugins. Loading one is the back end's job.

mod build;
pub mod codes;
mod create;
mod generate;
mod locate;
mod tools;

use std::path::Path;

use rok_diagnostics::{Code, Diagnostic, Severity};

pub use build::{Built, build};
pub use create::create;
pub use locate::{catalogue_beside, definitions_beside, locate};
pub use tools::compile_pdll;

pub type Outcome<T = ()> = Result<T, Box<Diagnostic>>;

/// An error about a file or an option, which has no place in a rok source.
pub fn error(code: Code, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Error, code, message)
}

fn file_error<'a>(verb: &'a str, path: &'a Path) -> impl FnOnce(std::io::Error) -> Diagnostic + 'a {
    move |cause| error(codes::CANNOT_BUILD, format!("cannot {verb} `{}`: {cause}", path.display()))
}
