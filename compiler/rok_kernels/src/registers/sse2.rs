use std::arch::x86_64::*;

use super::{Registers, instructions};

/// A vector is two registers, so that it has at least four lanes of any type.
pub struct Sse2;

/// One register.
trait Half {
    type Vector;

    unsafe fn add_f32(a: Self::Vector, b: Self::Vector) -> Self::Vector;
    unsafe fn add_f64(a: Self::Vector, b: Self::Vector) -> Self::Vector;
    unsafe fn multiply_f32(a: Self::Vector, b: Self::Vector) -> Self::Vector;
    unsafe fn multiply_f64(a: Self::Vector, b: Self::Vector) -> Self::Vector;
}

impl Half for __m128i {
    type Vector = __m128i;

    instructions! {
        add_f32(a, b) = _mm_add_ps;
        add_f64(a, b) = _mm_add_pd;
        multiply_f32(a, b) = _mm_mul_ps;
        multiply_f64(a, b) = _mm_mul_pd;
    }
}

macro_rules! on_both_halves {
    ($($method:ident = $instruction:path;)*) => {$(
        #[inline(always)]
        unsafe fn $method(a: [__m128i; 2], b: [__m128i; 2]) -> [__m128i; 2] {
            [$instruction(a[0], b[0]), $instruction(a[1], b[1])]
        }
    )*};
}

impl Sse2 {
    on_both_halves! {
        multiply_f32 = __m128i::multiply_f32;
        multiply_f64 = __m128i::multiply_f64;
    }
}

impl Registers for Sse2 {
    type Vector = [__m128i; 2];
    const TILE_WIDTH: usize = 1;

    unsafe fn enter(work: impl FnOnce()) {
        work();
    }

    #[inline(always)]
    unsafe fn splat(from: *const u8, size: usize) -> Self::Vector {
        match size {
            4 => [_mm_set1_epi32(from.cast::<i32>().read_unaligned()); 2],
            _ => [_mm_set1_epi64x(from.cast::<i64>().read_unaligned()); 2],
        }
    }

    #[inline(always)]
    unsafe fn deinterleave(low: Self::Vector, high: Self::Vector, size: usize) -> [Self::Vector; 2] {
        let sorted = |half| if size == 4 { _mm_shuffle_epi32::<0b11_01_10_00>(half) } else { half };
        let [a, b, c, d] = [sorted(low[0]), sorted(low[1]), sorted(high[0]), sorted(high[1])];
        [
            [_mm_unpacklo_epi64(a, b), _mm_unpacklo_epi64(c, d)],
            [_mm_unpackhi_epi64(a, b), _mm_unpackhi_epi64(c, d)],
        ]
    }

    on_both_halves! {
        add_f32 = __m128i::add_f32;
        add_f64 = __m128i::add_f64;
        add_i32 = _mm_add_epi32;
        add_i64 = _mm_add_epi64;
        multiply_pairs = _mm_madd_epi16;
    }

    #[inline(always)]
    unsafe fn are_finite_f32(vector: Self::Vector) -> bool {
        let [low, high] = vector.map(|half| _mm_castsi128_ps(half));
        _mm_movemask_ps(_mm_cmpunord_ps(_mm_sub_ps(low, low), _mm_sub_ps(high, high))) == 0
    }

    #[inline(always)]
    unsafe fn multiply_add_f32(a: Self::Vector, b: Self::Vector, sum: Self::Vector) -> Self::Vector {
        Self::add_f32(Self::multiply_f32(a, b), sum)
    }

    #[inline(always)]
    unsafe fn multiply_add_f64(a: Self::Vector, b: Self::Vector, sum: Self::Vector) -> Self::Vector {
        Self::add_f64(Self::multiply_f64(a, b), sum)
    }
}
