//! The ways to read a factor's elements into the lanes that an arithmetic multiplies.

use std::arch::x86_64::{
    __m512i, _mm512_or_si512, _mm512_set1_epi8, _mm512_slli_epi32, _mm512_srli_epi32, _mm512_xor_si512,
};

use crate::registers::{Avx512, Registers};

pub trait Format<R: Registers>: 'static {
    /// The bytes of an element in memory.
    const SIZE: usize;
    const LANE: usize = 4;
    /// The steps of the sum that one lane holds.
    const STEPS: usize = 1;
    /// Whether memory holds the lanes as they are.
    const IS_PLAIN: bool = false;

    /// Reads one element for each lane.
    unsafe fn across(from: *const u8) -> R::Vector;

    /// Reads `STEPS` neighbours for each lane.
    #[inline(always)]
    unsafe fn along(from: *const u8) -> R::Vector {
        Self::across(from)
    }

    /// Joins what [`Format::across`] gave for each of `STEPS` steps.
    #[inline(always)]
    unsafe fn join(steps: [R::Vector; 4]) -> R::Vector {
        steps[0]
    }
}

/// Reads `count` elements that lie `stride` bytes apart, as `along` or `across` does. The other lanes are zero.
#[inline(always)]
pub unsafe fn read<R: Registers, F: Format<R>>(
    from: *const u8,
    stride: isize,
    count: usize,
    is_along: bool,
) -> R::Vector {
    let lanes = R::BYTES / F::LANE;
    let mut elements = R::zero();
    if stride == F::SIZE as isize {
        if count == if is_along { lanes * F::STEPS } else { lanes } {
            return if is_along { F::along(from) } else { F::across(from) };
        }
        elements = R::load_first(from, F::SIZE, count);
    } else if F::IS_PLAIN && stride == 2 * F::SIZE as isize {
        let span = 2 * count - 1;
        let low = R::load_first(from, F::SIZE, span.min(lanes));
        let high = R::load_first(from.wrapping_add(R::BYTES), F::SIZE, span.saturating_sub(lanes));
        elements = R::deinterleave(low, high, F::SIZE)[0];
    } else {
        gather(from, stride, F::SIZE, count, (&raw mut elements).cast());
    }
    let elements = (&raw const elements).cast();
    if is_along { F::along(elements) } else { F::across(elements) }
}

#[inline(never)]
unsafe fn gather(from: *const u8, stride: isize, size: usize, count: usize, to: *mut u8) {
    unsafe fn elements<T>(from: *const u8, stride: isize, count: usize, to: *mut u8) {
        for index in 0..count {
            to.cast::<T>()
                .add(index)
                .write(from.offset(index as isize * stride).cast::<T>().read_unaligned());
        }
    }
    match size {
        1 => elements::<u8>(from, stride, count, to),
        2 => elements::<u16>(from, stride, count, to),
        4 => elements::<u32>(from, stride, count, to),
        _ => elements::<u64>(from, stride, count, to),
    }
}

/// Elements of the destination's own type.
pub struct Plain<const SIZE: usize>;

impl<R: Registers, const SIZE: usize> Format<R> for Plain<SIZE> {
    const SIZE: usize = SIZE;
    const LANE: usize = SIZE;
    const IS_PLAIN: bool = true;

    #[inline(always)]
    unsafe fn across(from: *const u8) -> R::Vector {
        R::load(from)
    }
}

macro_rules! widened {
    ($($name:ident: $size:literal, |$from:ident| $read:expr;)*) => {$(
        pub struct $name;

        impl<R: Registers> Format<R> for $name {
            const SIZE: usize = $size;

            #[inline(always)]
            unsafe fn across($from: *const u8) -> R::Vector {
                $read
            }
        }
    )*};
}

widened! {
    Bf16AsF32: 2, |from| R::load_bf16(from);
    F16AsF32: 2, |from| R::load_f16(from);
    I8AsF32: 1, |from| R::i32_to_f32(R::load_bytes_as_i32(from, true));
}

pub struct BytePairs<const IS_SIGNED: bool>;

impl<R: Registers, const IS_SIGNED: bool> Format<R> for BytePairs<IS_SIGNED> {
    const SIZE: usize = 1;
    const STEPS: usize = 2;

    #[inline(always)]
    unsafe fn across(from: *const u8) -> R::Vector {
        R::load_bytes_as_i32(from, IS_SIGNED)
    }

    #[inline(always)]
    unsafe fn along(from: *const u8) -> R::Vector {
        R::load_bytes_as_i16(from, IS_SIGNED)
    }

    #[inline(always)]
    unsafe fn join([first, second, ..]: [R::Vector; 4]) -> R::Vector {
        R::pair(first, second)
    }
}

pub struct Bf16Pairs;

impl Format<Avx512> for Bf16Pairs {
    const SIZE: usize = 2;
    const STEPS: usize = 2;

    #[inline(always)]
    unsafe fn across(from: *const u8) -> __m512i {
        Avx512::load_bf16(from)
    }

    #[inline(always)]
    unsafe fn along(from: *const u8) -> __m512i {
        Avx512::load(from)
    }

    #[inline(always)]
    unsafe fn join([first, second, ..]: [__m512i; 4]) -> __m512i {
        _mm512_or_si512(_mm512_srli_epi32::<16>(first), second)
    }
}

/// `BIAS` is 0, or 128 to make signed bytes unsigned by adding that.
pub struct ByteQuads<const BIAS: u8>;

impl<const BIAS: u8> Format<Avx512> for ByteQuads<BIAS> {
    const SIZE: usize = 1;
    const STEPS: usize = 4;

    #[inline(always)]
    unsafe fn across(from: *const u8) -> __m512i {
        Avx512::load_bytes_as_i32(from, false)
    }

    #[inline(always)]
    unsafe fn along(from: *const u8) -> __m512i {
        _mm512_xor_si512(Avx512::load(from), _mm512_set1_epi8(BIAS as i8))
    }

    #[inline(always)]
    unsafe fn join([a, b, c, d]: [__m512i; 4]) -> __m512i {
        let (low, high) =
            (_mm512_or_si512(a, _mm512_slli_epi32::<8>(b)), _mm512_or_si512(c, _mm512_slli_epi32::<8>(d)));
        _mm512_xor_si512(Avx512::pair(low, high), _mm512_set1_epi8(BIAS as i8))
    }
}
