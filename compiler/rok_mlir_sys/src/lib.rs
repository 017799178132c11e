//! Declarations of MLIR's C API, which `rok_loader` defines.
//!
//! The `mlir-sys` crate has the same, but it also links MLIR, and needs variables set to find it.

#![allow(
    unsafe_code,
    nonstandard_style,
    clippy::all,
    clippy::undocumented_unsafe_blocks,
    reason = "bindgen writes it"
)]

include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
