//! Manifests (`rok.rokon`), lock files, the cache of git dependencies, and their resolution.
//!
//! A [`Project`] is a package's manifest, or that of a script. [`Project::resolve`] follows it to every
//! dependency. This crate writes only within the cache: new manifests and lock files are given back as text.

pub mod codes;
mod edit;
mod features;
mod git;
mod graph;
mod lock;
mod manifest;
mod name;
mod order;
mod project;
mod reader;
mod resolve;
mod rokon;
mod script;

pub use edit::{Draft, new_manifest};
pub use features::FeatureChoice;
pub use git::{GitSource, Reference, init_repository};
pub use manifest::{Declaration, LintLevel, Source};
pub use name::{check_name, code_name, name_from};
pub use project::Project;
pub use reader::{Reader, relative_path};
pub use resolve::{Library, Plugins, Request, Resolved, Update};
use rok_diagnostics::{Code, Diagnostic, Severity};

pub const MANIFEST: &str = "rok.rokon";
pub const LOCK_FILE: &str = "rok.lock";
pub const PROGRAM_ROOT: &str = "src/main.rok";
pub const LIBRARY_ROOT: &str = "src/lib.rok";

pub type Outcome<T = ()> = Result<T, Diagnostic>;

/// An error that has no place in a file, or none yet.
fn error(code: Code, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Error, code, message)
}

/// For `map_err`. `verb` completes "cannot .. this path".
fn cannot(verb: &str, path: &std::path::Path) -> impl FnOnce(std::io::Error) -> Diagnostic {
    move |cause| error(codes::FILE, format!("cannot {verb} `{}`: {cause}", path.display()))
}
