//! What a Python module links besides the runtime. It uses CPython's stable ABI, and so needs no headers.
//!
//! A call has three steps. With the GIL, `arguments` flattens Python's values into a [`call::Call`]. Without it, rok
//! code that the compiler wrote takes them out, calls the user's function, and puts the result in. With the GIL again,
//! `results` makes Python's values of that. So the collector never sees a Python object, and never stops Python.
//!
//! The name of each function that it exports starts with `rok_python_`, which is how the linker step knows.

#![cfg_attr(panic = "abort", no_std)]
#![allow(unsafe_code, reason = "everything here is called from C, or calls it")]

extern crate alloc;

#[cfg(panic = "abort")]
#[path = "../../rok_runtime/src/without_std.rs"]
mod without_std;

mod arguments;
mod arrays;
mod call;
mod cpython;
mod module;
mod numpy;
mod object;
mod results;
mod runtime;
mod strided;
