//! Packages, modules, item signatures, name resolution and desugared bodies.
//!
//! `collect` cuts each file into definitions, `resolve` finds what a name means in a module, and `lower`
//! turns one definition at a time into a signature and a body. Only `collect` sees positions in a file, so an
//! edit changes the results of the definitions that it touches and of no others.

mod attributes;
mod body;
pub mod codes;
mod collect;
mod def;
mod diagnostics;
mod dump;
mod graph;
mod inputs;
mod item;
mod lang_item;
mod lint;
mod lower;
mod marks;
mod name;
mod operator;
mod package;
mod resolve;
mod type_ref;

pub use attributes::Attributes;
pub use body::*;
pub use collect::Revision;
pub use def::*;
pub use diagnostics::*;
pub use dump::dump;
pub use graph::*;
pub use inputs::{
    FileData, FileIdentity, add_missing_files, change_file, file_id, graph, set_graph, source_files,
    source_paths,
};
pub use item::*;
pub use lang_item::*;
pub use lint::*;
pub use lower::{adt_data, alias_data, body, const_data, function_data, has_body, impl_data, trait_data};
pub use marks::*;
pub use name::*;
pub use operator::*;
pub use package::*;
pub use resolve::{browse, is_trait_in_scope, unused_imports};
pub use type_ref::*;

#[salsa::db]
pub trait Db: salsa::Database {}
