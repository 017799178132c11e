//! The catalogue of MLIR ops, and every check and completion of `__mlir_op` that needs no MLIR.
//!
//! [`plan`] turns a call as written into a [`Plan`] that is safe to hand to MLIR's builder and verifier.
//! What is true of single ops comes from their ODS definitions and from the table in `facts`.

mod catalogue;
mod check;
pub mod codes;
mod describe;
mod facts;
mod plan;
mod text;
mod types;

pub use catalogue::{Catalogue, DIALECTS};
pub use check::{Site, plan, refusal};
pub use describe::describe;
pub use facts::derivatives;
pub use plan::*;
pub use rok_ods as ods;
pub use text::{check_text, list_entries};
pub use types::{Container, Shape, TypeText};
