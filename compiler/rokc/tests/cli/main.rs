//! The command line, as a user drives it.

mod big_numbers;
mod building;
mod debugging;
mod diagnostics;
mod documentation;
mod emitting;
mod explaining;
mod failures;
mod gpu;
mod harness;
mod hosts;
mod language_server;
mod library_parts;
mod lowering;
mod manifests;
mod models;
mod native;
mod outputs;
mod packages;
mod plugins;
mod python;
mod sandbox;
mod streams;
mod target_limits;
mod threads;
mod tutorial;
