//! What the driver, the editor and the tests share before any query runs: where packages are, which of them see
//! one another, and what their files hold. Nothing in the front end reads the disk but this crate,
//! and `rok_packages` for manifests.

mod database;
mod graph;
mod manifest;
mod package;
mod stdlib;

pub use database::{Database, FileSystem};
pub use graph::{Options, package_graph};
pub use manifest::{ManifestError, apply_manifest, project_folder, project_of};
pub use package::{LIBRARY_ROOT, MOUNTED_FOLDERS, PROGRAM_ROOT, Package, Root, is_package, library_root};
