use std::arch::x86_64::*;

use super::{Registers, copy_first, instructions};

pub struct Avx2;

/// Selects the first 32-bit lanes.
#[inline(always)]
unsafe fn mask(lanes: usize) -> __m256i {
    _mm256_cmpgt_epi32(_mm256_set1_epi32(lanes as i32), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7))
}

impl Registers for Avx2 {
    type Vector = __m256i;
    const TILE_WIDTH: usize = 2;

    #[target_feature(enable = "avx2,fma,f16c,bmi2")]
    unsafe fn enter(work: impl FnOnce()) {
        work();
    }

    #[inline(always)]
    unsafe fn load_first(from: *const u8, size: usize, count: usize) -> __m256i {
        if size.is_multiple_of(4) {
            _mm256_maskload_epi32(from.cast(), mask(size / 4 * count))
        } else {
            copy_first::<Self>(from, size * count)
        }
    }

    #[inline(always)]
    unsafe fn store_first(to: *mut u8, size: usize, count: usize, vector: __m256i) {
        _mm256_maskstore_epi32(to.cast(), mask(size / 4 * count), vector);
    }

    #[inline(always)]
    unsafe fn splat(from: *const u8, size: usize) -> __m256i {
        match size {
            4 => _mm256_set1_epi32(from.cast::<i32>().read_unaligned()),
            _ => _mm256_set1_epi64x(from.cast::<i64>().read_unaligned()),
        }
    }

    #[inline(always)]
    unsafe fn deinterleave(low: __m256i, high: __m256i, size: usize) -> [__m256i; 2] {
        // These work within each half, which leaves the middle quarters swapped.
        let (even, odd) = if size == 4 {
            let (low, high) = (_mm256_castsi256_ps(low), _mm256_castsi256_ps(high));
            (
                _mm256_castps_si256(_mm256_shuffle_ps::<0b10_00_10_00>(low, high)),
                _mm256_castps_si256(_mm256_shuffle_ps::<0b11_01_11_01>(low, high)),
            )
        } else {
            (_mm256_unpacklo_epi64(low, high), _mm256_unpackhi_epi64(low, high))
        };
        [_mm256_permute4x64_epi64::<0b11_01_10_00>(even), _mm256_permute4x64_epi64::<0b11_01_10_00>(odd)]
    }

    instructions! {
        add_f32(a, b) = _mm256_add_ps;
        add_f64(a, b) = _mm256_add_pd;
        add_i32(a, b) = _mm256_add_epi32;
        add_i64(a, b) = _mm256_add_epi64;
        multiply_add_f32(a, b, sum) = _mm256_fmadd_ps;
        multiply_add_f64(a, b, sum) = _mm256_fmadd_pd;
        multiply_pairs(a, b) = _mm256_madd_epi16;
        multiply_i32(a, b) = _mm256_mullo_epi32;
        i32_to_f32(vector) = _mm256_cvtepi32_ps;
    }

    #[inline(always)]
    unsafe fn multiply_i64(a: __m256i, b: __m256i) -> __m256i {
        let (a_high, b_high) = (_mm256_srli_epi64::<32>(a), _mm256_srli_epi64::<32>(b));
        let crossed = _mm256_add_epi64(_mm256_mul_epu32(a_high, b), _mm256_mul_epu32(a, b_high));
        _mm256_add_epi64(_mm256_mul_epu32(a, b), _mm256_slli_epi64::<32>(crossed))
    }

    #[inline(always)]
    unsafe fn are_finite_f32(vector: __m256i) -> bool {
        let floats = _mm256_castsi256_ps(vector);
        _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_UNORD_Q>(_mm256_sub_ps(floats, floats), floats)) == 0
    }

    #[inline(always)]
    unsafe fn pair(low: __m256i, high: __m256i) -> __m256i {
        _mm256_blend_epi16::<0xAA>(low, _mm256_slli_epi32::<16>(high))
    }

    #[inline(always)]
    unsafe fn load_bf16(from: *const u8) -> __m256i {
        _mm256_slli_epi32::<16>(_mm256_cvtepu16_epi32(_mm_loadu_si128(from.cast())))
    }

    #[inline(always)]
    unsafe fn load_f16(from: *const u8) -> __m256i {
        _mm256_castps_si256(_mm256_cvtph_ps(_mm_loadu_si128(from.cast())))
    }

    #[inline(always)]
    unsafe fn load_bytes_as_i32(from: *const u8, is_signed: bool) -> __m256i {
        let bytes = _mm_loadl_epi64(from.cast());
        if is_signed { _mm256_cvtepi8_epi32(bytes) } else { _mm256_cvtepu8_epi32(bytes) }
    }

    #[inline(always)]
    unsafe fn load_bytes_as_i16(from: *const u8, is_signed: bool) -> __m256i {
        let bytes = _mm_loadu_si128(from.cast());
        if is_signed { _mm256_cvtepi8_epi16(bytes) } else { _mm256_cvtepu8_epi16(bytes) }
    }
}
