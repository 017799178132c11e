//! Types, inference, traits, patterns, constants and escape-hatch rules.

mod ty;
pub mod typed;

pub use ty::*;
