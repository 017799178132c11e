//! What compiled programs link: collector glue, panics, I/O and number formatting.
//!
//! Built with `panic=abort` as a static library, this crate uses no `std` and defines C's `main`.
//! Any other build is only for lints and unit tests. Any thread may run rok code, between the calls that
//! [`threads`] describes.
//!
//! A function that can fail returns a negated `errno`.

#![cfg_attr(panic = "abort", no_std)]
#![allow(unsafe_code, reason = "everything here is called from C, or calls it")]

extern crate alloc;

pub mod catch;
pub mod children;
pub mod collector;
pub mod embedding;
pub mod fatal;
pub mod files;
pub mod floats;
pub mod fork;
pub mod futex;
pub mod harness;
pub mod mappings;
pub mod memref;
pub mod overflow;
pub mod probe;
pub mod process;
pub mod secrets;
pub mod signals;
pub mod spawn;
#[cfg(panic = "abort")]
mod standalone;
pub mod streams;
pub mod tensors;
pub mod text;
mod threads;
pub mod unicode;

mod backtrace;
mod buffer;
mod free_lists;
mod global;
mod lock;
mod statics;
mod syscalls;
#[cfg(panic = "abort")]
mod without_std;
mod world;
