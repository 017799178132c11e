//! Packages, modules, item signatures, name resolution and desugared bodies.
//!
//! `collect` cuts each file into definitions, `resolve` finds what a name means in a module, and `lower`
//! turns one definition at a time into a signature and a body. Only `collect` sees positions in a file, so an
//! edit changes the results of the definitions that it touches and of no others.
//!
//! Each of the three imports only those before it, and the data types such as `def`, `item` and `body`. What needs
//! lowered items of a whole package comes last: `package`, `trait_scope`, the lints and `diagnostics`.

mod attributes;
mod body;
pub mod codes;
mod collect;
mod dead_code;
mod def;
mod diagnostics;
mod dump;
mod extensions;
mod graph;
mod item;
mod lang_item;
mod lint;
mod lower;
mod marks;
mod name;
mod operator;
mod package;
mod resolve;
mod trait_scope;
mod type_ref;
mod unused_imports;
mod walk;

pub use attributes::Attributes;
pub use body::*;
pub use collect::{
    FileData, FileIdentity, Placement, Revision, add_missing_files, add_whole_library, change_file, file_id,
    graph, local_expansions, local_root, set_graph, source_files, source_paths,
};
pub use dead_code::dead_code;
pub use def::*;
pub use diagnostics::*;
pub use dump::dump;
pub use graph::*;
pub use item::*;
pub use lang_item::*;
pub use lint::*;
pub use lower::{adt_data, alias_data, body, const_data, function_data, has_body, impl_data, trait_data};
pub use marks::*;
pub use name::*;
pub use operator::*;
pub use package::*;
pub use resolve::{browse, exports};
pub use trait_scope::is_trait_in_scope;
pub use type_ref::*;
pub use unused_imports::unused_imports;

#[salsa::db]
pub trait Db: salsa::Database {}
