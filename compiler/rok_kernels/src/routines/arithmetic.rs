//! The ways to multiply vectors and add up the products.

use std::arch::x86_64::__m512i;

use crate::registers::{Avx512, Registers, Vnni};

pub trait Arithmetic<R: Registers>: 'static {
    /// The bytes of one sum.
    const LANE: usize;

    unsafe fn add(a: R::Vector, b: R::Vector) -> R::Vector;
    unsafe fn multiply_add(left: R::Vector, right: R::Vector, sum: R::Vector) -> R::Vector;

    #[inline(always)]
    unsafe fn enter(work: impl FnOnce()) {
        R::enter(work);
    }
}

macro_rules! arithmetic {
    ($($(#[$comment:meta])* $name:ident: $lane:literal, $add:ident, |$left:ident, $right:ident, $sum:ident| $step:expr;)*) => {$(
        $(#[$comment])*
        pub struct $name;

        impl<R: Registers> Arithmetic<R> for $name {
            const LANE: usize = $lane;

            #[inline(always)]
            unsafe fn add(a: R::Vector, b: R::Vector) -> R::Vector {
                R::$add(a, b)
            }

            #[inline(always)]
            unsafe fn multiply_add($left: R::Vector, $right: R::Vector, $sum: R::Vector) -> R::Vector {
                $step
            }
        }
    )*};
}

arithmetic! {
    F32: 4, add_f32, |left, right, sum| R::multiply_add_f32(left, right, sum);
    F64: 8, add_f64, |left, right, sum| R::multiply_add_f64(left, right, sum);
    I32: 4, add_i32, |left, right, sum| R::add_i32(R::multiply_i32(left, right), sum);
    I64: 8, add_i64, |left, right, sum| R::add_i64(R::multiply_i64(left, right), sum);
    /// Each lane of a factor holds two steps of the sum, as `i16`.
    Pairs: 4, add_i32, |left, right, sum| R::add_i32(R::multiply_pairs(left, right), sum);
}

/// Each lane holds four steps: unsigned bytes in the left factor, and signed ones in the right.
pub struct Quads;

impl Arithmetic<Avx512> for Quads {
    const LANE: usize = 4;

    #[inline(always)]
    unsafe fn add(a: __m512i, b: __m512i) -> __m512i {
        Avx512::add_i32(a, b)
    }

    #[inline(always)]
    unsafe fn multiply_add(left: __m512i, right: __m512i, sum: __m512i) -> __m512i {
        Vnni::multiply_add_quads(left, right, sum)
    }

    #[inline(always)]
    unsafe fn enter(work: impl FnOnce()) {
        Vnni::enter(work);
    }
}
