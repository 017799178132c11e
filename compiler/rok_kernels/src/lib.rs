//! The kernels that are compiled once, and not with each program: sums of products, transpositions and copies.
//!
//! The compiler describes an op as a [`Request`]: loops, and how far each moves in each operand. All else is decided
//! here, when the extents and the CPU are known. `docs/tensor-pipeline.md` says how.
//!
//! The name of each exported function starts with `rok_kernels_`, which is how the linker step knows.

#![allow(unsafe_code, reason = "everything here is called from C, and works on its caller's buffers")]
#![allow(unsafe_op_in_unsafe_fn, reason = "each access rests on the one promise that `Request` states")]
#![allow(clippy::needless_range_loop, reason = "a counted loop over registers is sure to be unrolled")]

#[allow(dead_code, reason = "the compiler makes the elements")]
mod agreed;
mod axes;
mod copy;
mod cpu;
mod permutation;
mod pool;
mod product;
mod registers;
mod request;
mod routines;
mod scratch;

use cpu::Level;
pub use request::Request;
use routines::arithmetic::{F32, F64, I32, I64};

/// The number of this CPU's level, by which a program chooses among the versions of its own kernels.
#[unsafe(no_mangle)]
pub extern "C" fn rok_kernels_level() -> usize {
    Level::of_host() as usize
}

macro_rules! exports {
    ($($(#[$comment:meta])* $name:ident = $function:expr;)*) => {$(
        $(#[$comment])*
        ///
        /// # Safety
        /// The request keeps the promise that its type states.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(request: &Request) {
            $function(request)
        }
    )*};
}

// There is one for each type, so that the linker drops the kernels of the others.
exports! {
    /// Adds products of the first two operands to the third, which holds `f32`.
    rok_kernels_multiply_f32 = product::multiply::<F32>;
    /// The same for `f64`.
    rok_kernels_multiply_f64 = product::multiply::<F64>;
    /// The same for `i32`, which wraps.
    rok_kernels_multiply_i32 = product::multiply::<I32>;
    /// The same for `i64`, which wraps.
    rok_kernels_multiply_i64 = product::multiply::<I64>;
    /// Copies 32-bit elements from the first operand to the third. Each is contiguous along a loop of its own.
    rok_kernels_transpose_32 = permutation::transpose::<4>;
    /// The same for 64 bits.
    rok_kernels_transpose_64 = permutation::transpose::<8>;
    /// Copies elements of any size from the first operand to the third. It is fast where both have long runs.
    rok_kernels_copy = copy::copy;
}
