//! Types, inference, traits, patterns and escape-hatch rules.

mod build;
pub mod c_types;
mod check;
mod codes;
pub mod constant;
mod coverage;
mod desugar;
mod display;
pub mod editor;
mod entry;
mod exhaustiveness;
mod fold;
mod generics;
mod hatch_types;
mod impls;
mod infer;
pub mod inference;
mod instance;
mod instantiate;
mod item_check;
mod items;
mod lang;
mod lint;
mod lower;
mod mlir;
pub mod nesting;
mod package;
mod packed;
pub mod polynomial;
mod predicate;
mod prune;
pub mod shape;
mod solve;
mod structural;
pub mod sum;
mod thread_safety;
mod ty;
pub mod typed;
mod validate;
mod walk;

pub use check::{check_body, infer_body, uses_generics};
pub use entry::{entry_instance, start_body};
pub use generics::{identity_args, is_generic};
pub use instance::*;
pub use instantiate::instantiate;
pub use item_check::codes::MALFORMED_TYPE;
pub use items::{ParamType, Signature};
pub use lang::{as_lang_type, is_raw_pointer, owning_trait};
pub use mlir::{has_unsigned_elements, mlir_type_of, render_template};
pub use package::{package_diagnostics, stdlib_diagnostics};
pub use packed::{unpackable_fields, unpackable_message};
pub use ty::*;
pub use typed::Instance;

#[salsa::db]
pub trait Db: rok_hir::Db {
    fn oracle(&self) -> &dyn rok_ir::TypeOracle;

    fn evaluator(&self) -> &dyn constant::Evaluator;
}
