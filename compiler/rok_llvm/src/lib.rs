//! LLVM optimization, object files and linking.

#![allow(unsafe_code, reason = "inkwell leaves parts of LLVM's C API unwrapped")]

mod base_pointers;
pub mod codes;
mod compile;
mod cpu;
mod device;
mod dwarf;
#[cfg(test)]
mod file_tests;
mod inlining;
mod keep_bases;
mod link;
mod linker;
mod mask_arguments;
mod optimize;
mod raw;
mod vector_math;

pub use compile::{compile, verify};
pub use cpu::resolve_target;
pub use link::{LinkRequest, Product, link};
