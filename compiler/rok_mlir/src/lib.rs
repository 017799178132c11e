//! MIR to MLIR, verification, pass pipelines and schedules.

mod accessors;
mod blame;
mod bounds;
pub mod codes;
mod emit;
mod hatch;
#[allow(unsafe_code, reason = "this is the binding to MLIR's C API")]
mod ir;
mod locations;
mod marks;
mod pipeline;
mod plugins;
mod snapshots;
#[allow(unsafe_code, reason = "redirecting a descriptor has no safe interface")]
mod standard_error;
#[allow(unsafe_code, reason = "forking has no safe interface")]
mod trial;
mod unit;
mod walk;

pub use ir::Context;
pub use pipeline::Settings;
pub use plugins::Plugins;
pub use snapshots::Snapshots;
pub use unit::Unit;
pub use walk::hatch_ops;
