//! MIR to MLIR, verification, pass pipelines and schedules.

#![allow(unsafe_code, reason = "melior leaves parts of MLIR's C API unwrapped")]

pub mod codes;
mod context;
mod emit;
pub mod hatch;
mod ir;
mod locations;
mod messages;
pub mod pipeline;
mod plugins;
mod snapshots;
mod standard_error;
mod unit;
mod walk;

pub use context::create_context;
pub use locations::{Locations, file_location};
pub use melior::Context;
pub use messages::{Message, collect_errors};
pub use plugins::Plugins;
// Its stubs define the functions that melior calls.
use rok_loader as _;
pub use snapshots::Snapshots;
pub use unit::Unit;
pub use walk::hatch_ops;
