use std::arch::x86_64::*;

use super::{Registers, instructions};

pub struct Avx512;

impl Registers for Avx512 {
    type Vector = __m512i;
    const TILE_WIDTH: usize = 4;

    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,bmi2")]
    unsafe fn enter(work: impl FnOnce()) {
        work();
    }

    #[inline(always)]
    unsafe fn load_first(from: *const u8, size: usize, count: usize) -> __m512i {
        if size.is_multiple_of(4) {
            _mm512_maskz_loadu_epi32(_bzhi_u32(!0, (size / 4 * count) as u32) as u16, from.cast())
        } else {
            _mm512_maskz_loadu_epi8(_bzhi_u64(!0, (size * count) as u32), from.cast())
        }
    }

    #[inline(always)]
    unsafe fn store_first(to: *mut u8, size: usize, count: usize, vector: __m512i) {
        _mm512_mask_storeu_epi32(to.cast(), _bzhi_u32(!0, (size / 4 * count) as u32) as u16, vector);
    }

    #[inline(always)]
    unsafe fn splat(from: *const u8, size: usize) -> __m512i {
        match size {
            4 => _mm512_set1_epi32(from.cast::<i32>().read_unaligned()),
            _ => _mm512_set1_epi64(from.cast::<i64>().read_unaligned()),
        }
    }

    #[inline(always)]
    unsafe fn deinterleave(low: __m512i, high: __m512i, size: usize) -> [__m512i; 2] {
        if size == 4 {
            let even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
            let odd = _mm512_add_epi32(even, _mm512_set1_epi32(1));
            [_mm512_permutex2var_epi32(low, even, high), _mm512_permutex2var_epi32(low, odd, high)]
        } else {
            let even = _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14);
            let odd = _mm512_add_epi64(even, _mm512_set1_epi64(1));
            [_mm512_permutex2var_epi64(low, even, high), _mm512_permutex2var_epi64(low, odd, high)]
        }
    }

    instructions! {
        add_f32(a, b) = _mm512_add_ps;
        add_f64(a, b) = _mm512_add_pd;
        add_i32(a, b) = _mm512_add_epi32;
        add_i64(a, b) = _mm512_add_epi64;
        multiply_add_f32(a, b, sum) = _mm512_fmadd_ps;
        multiply_add_f64(a, b, sum) = _mm512_fmadd_pd;
        multiply_pairs(a, b) = _mm512_madd_epi16;
        multiply_i32(a, b) = _mm512_mullo_epi32;
        multiply_i64(a, b) = _mm512_mullo_epi64;
        i32_to_f32(vector) = _mm512_cvtepi32_ps;
    }

    #[inline(always)]
    unsafe fn are_finite_f32(vector: __m512i) -> bool {
        let floats = _mm512_castsi512_ps(vector);
        _mm512_cmp_ps_mask::<_CMP_UNORD_Q>(_mm512_sub_ps(floats, floats), floats) == 0
    }

    #[inline(always)]
    unsafe fn pair(low: __m512i, high: __m512i) -> __m512i {
        _mm512_mask_blend_epi16(0xAAAA_AAAA, low, _mm512_slli_epi32::<16>(high))
    }

    #[inline(always)]
    unsafe fn load_bf16(from: *const u8) -> __m512i {
        _mm512_slli_epi32::<16>(_mm512_cvtepu16_epi32(_mm256_loadu_si256(from.cast())))
    }

    #[inline(always)]
    unsafe fn load_f16(from: *const u8) -> __m512i {
        _mm512_castps_si512(_mm512_cvtph_ps(_mm256_loadu_si256(from.cast())))
    }

    #[inline(always)]
    unsafe fn load_bytes_as_i32(from: *const u8, is_signed: bool) -> __m512i {
        let bytes = _mm_loadu_si128(from.cast());
        if is_signed { _mm512_cvtepi8_epi32(bytes) } else { _mm512_cvtepu8_epi32(bytes) }
    }

    #[inline(always)]
    unsafe fn load_bytes_as_i16(from: *const u8, is_signed: bool) -> __m512i {
        let bytes = _mm256_loadu_si256(from.cast());
        if is_signed { _mm512_cvtepi8_epi16(bytes) } else { _mm512_cvtepu8_epi16(bytes) }
    }
}

/// What the level above [`Avx512`] adds to it.
pub struct Vnni;

impl Vnni {
    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,bmi2,avx512vnni")]
    pub unsafe fn enter(work: impl FnOnce()) {
        work();
    }

    /// Multiplies unsigned by signed bytes, and adds each four products to a 32-bit lane.
    #[inline(always)]
    pub unsafe fn multiply_add_quads(unsigned: __m512i, signed: __m512i, sum: __m512i) -> __m512i {
        _mm512_dpbusd_epi32(sum, unsigned, signed)
    }
}
