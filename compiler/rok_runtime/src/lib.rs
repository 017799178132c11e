//! What compiled programs link: collector glue, panics, I/O and number formatting.
//!
//! Built with `panic=abort` as a static library, this crate uses no `std` and defines C's `main`.
//! Any other build is only for lints and unit tests. A program has one thread until `rok_parallel`
//! starts more, and pays for no lock until then. See [`threads`].
//!
//! A function that can fail returns a negated `errno`.

#![cfg_attr(panic = "abort", no_std)]
#![allow(unsafe_code, reason = "everything here is called from C, or calls it")]

extern crate alloc;

pub mod collector;
pub mod embedding;
pub mod fatal;
pub mod files;
pub mod floats;
pub mod harness;
pub mod memref;
pub mod overflow;
pub mod probe;
pub mod process;
#[cfg(panic = "abort")]
mod standalone;
pub mod streams;
pub mod tensors;
pub mod threads;
pub mod unicode;

mod buffer;
mod global;
mod statics;
