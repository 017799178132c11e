//! The command line, as a user drives it.

mod building;
mod emitting;
mod explaining;
mod failures;
mod gpu;
mod harness;
mod lowering;
mod native;
mod packages;
mod plugins;
mod sandbox;
mod target_limits;
mod threads;
mod tutorial;
