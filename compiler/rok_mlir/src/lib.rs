//! MIR to MLIR, verification, pass pipelines and schedules.

#![allow(unsafe_code, reason = "melior leaves parts of MLIR's C API unwrapped")]

mod context;
pub mod hatch;
mod locations;
mod messages;
pub mod pipeline;

pub use context::create_context;
pub use locations::{Locations, file_location};
pub use messages::{Message, collect_errors};
