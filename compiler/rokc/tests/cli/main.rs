//! The command line, as a user drives it.

mod building;
mod emitting;
mod failures;
mod harness;
mod native;
mod packages;
mod plugins;
mod sandbox;
