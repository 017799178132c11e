//! What programs with parallel regions link besides the runtime: the thread pool, tasks and kernels.
//!
//! It is an object of its own, because it needs Rust's `std` and other programs should not pay for that. The
//! name of each function that it exports starts with `rok_parallel_`, which is how the linker step knows.
//!
//! A thread that waits never takes up unrelated work, which might in turn wait for what is under it on the
//! stack. It only runs the very work that it waits for. So nesting cannot deadlock.

#![allow(unsafe_code, reason = "everything here is called from C, or calls it")]

pub mod device;
pub mod gpu;
pub mod jobs;
pub mod loops;
pub mod poller;
pub mod tasks;

mod cuda;
mod panics;
mod per_process;
mod pool;
mod runtime;
mod waits;

use std::ffi::c_void;

/// The values that an outlined region reads from the function that it was written in.
pub type Environment = *mut c_void;

/// An outlined region with no arguments.
pub type Region = unsafe extern "C" fn(Environment);
