//! The vector instructions of each level. A vector is only bits: each operation says what its lanes are.
//!
//! The methods here work lane by lane, and a level replaces those for which it has an instruction.

mod avx2;
mod avx512;
mod sse2;

pub use avx2::Avx2;
pub use avx512::{Avx512, Vnni};
pub use sse2::Sse2;

/// Every method is inlined, and may be called only inside [`Registers::enter`] or the like.
pub trait Registers: Sized + 'static {
    type Vector: Copy;
    const BYTES: usize = size_of::<Self::Vector>();
    /// The vectors in a row of the widest tile, whose six rows take three quarters of the registers.
    const TILE_WIDTH: usize;

    /// Runs `work`, which must be inlined, in a function that may use this level's instructions.
    unsafe fn enter(work: impl FnOnce());

    #[inline(always)]
    unsafe fn zero() -> Self::Vector {
        std::mem::zeroed()
    }

    #[inline(always)]
    unsafe fn load(from: *const u8) -> Self::Vector {
        from.cast::<Self::Vector>().read_unaligned()
    }

    #[inline(always)]
    unsafe fn store(to: *mut u8, vector: Self::Vector) {
        to.cast::<Self::Vector>().write_unaligned(vector);
    }

    /// Reads only `count` elements of `size` bytes, and gives zeros after them.
    #[inline(always)]
    unsafe fn load_first(from: *const u8, size: usize, count: usize) -> Self::Vector {
        copy_first::<Self>(from, size * count)
    }

    /// `size` is 4 or 8.
    #[inline(always)]
    unsafe fn store_first(to: *mut u8, size: usize, count: usize, vector: Self::Vector) {
        to.copy_from_nonoverlapping((&raw const vector).cast(), size * count);
    }

    /// Repeats an element of 4 or 8 bytes.
    unsafe fn splat(from: *const u8, size: usize) -> Self::Vector;

    /// The even lanes of two vectors, and the odd ones. A lane has 4 or 8 bytes.
    unsafe fn deinterleave(low: Self::Vector, high: Self::Vector, size: usize) -> [Self::Vector; 2];

    unsafe fn add_f32(a: Self::Vector, b: Self::Vector) -> Self::Vector;
    unsafe fn add_f64(a: Self::Vector, b: Self::Vector) -> Self::Vector;
    unsafe fn add_i32(a: Self::Vector, b: Self::Vector) -> Self::Vector;
    unsafe fn add_i64(a: Self::Vector, b: Self::Vector) -> Self::Vector;
    unsafe fn multiply_add_f32(a: Self::Vector, b: Self::Vector, sum: Self::Vector) -> Self::Vector;
    unsafe fn multiply_add_f64(a: Self::Vector, b: Self::Vector, sum: Self::Vector) -> Self::Vector;

    unsafe fn are_finite_f32(vector: Self::Vector) -> bool;

    /// Multiplies 16-bit lanes, and adds each pair of products.
    unsafe fn multiply_pairs(a: Self::Vector, b: Self::Vector) -> Self::Vector;

    #[inline(always)]
    unsafe fn multiply_i32(a: Self::Vector, b: Self::Vector) -> Self::Vector {
        zip::<Self, i32>(a, b, i32::wrapping_mul)
    }

    #[inline(always)]
    unsafe fn multiply_i64(a: Self::Vector, b: Self::Vector) -> Self::Vector {
        zip::<Self, i64>(a, b, i64::wrapping_mul)
    }

    /// The low halves of two vectors' 32-bit lanes, side by side.
    #[inline(always)]
    unsafe fn pair(low: Self::Vector, high: Self::Vector) -> Self::Vector {
        zip::<Self, u32>(low, high, |low, high| low & 0xFFFF | high << 16)
    }

    #[inline(always)]
    unsafe fn i32_to_f32(vector: Self::Vector) -> Self::Vector {
        convert::<Self, i32, f32>((&raw const vector).cast(), |lane| lane as f32)
    }

    #[inline(always)]
    unsafe fn load_bf16(from: *const u8) -> Self::Vector {
        convert::<Self, u16, u32>(from, |bits| u32::from(bits) << 16)
    }

    #[inline(always)]
    unsafe fn load_f16(from: *const u8) -> Self::Vector {
        convert::<Self, u16, u32>(from, |bits| {
            let (sign, magnitude) = (u32::from(bits & 0x8000) << 16, u32::from(bits & 0x7FFF) << 13);
            // The product corrects the exponent's bias, of a subnormal number too.
            let finite = (f32::from_bits(magnitude) * f32::from_bits((127 + 112) << 23)).to_bits();
            sign | if bits & 0x7C00 == 0x7C00 { magnitude | 0x7F80_0000 } else { finite }
        })
    }

    #[inline(always)]
    unsafe fn load_bytes_as_i32(from: *const u8, is_signed: bool) -> Self::Vector {
        convert::<Self, u8, i32>(from, |byte| if is_signed { (byte as i8).into() } else { byte.into() })
    }

    #[inline(always)]
    unsafe fn load_bytes_as_i16(from: *const u8, is_signed: bool) -> Self::Vector {
        convert::<Self, u8, i16>(from, |byte| if is_signed { (byte as i8).into() } else { byte.into() })
    }
}

#[inline(always)]
unsafe fn copy_first<R: Registers>(from: *const u8, bytes: usize) -> R::Vector {
    let mut vector = R::zero();
    from.copy_to_nonoverlapping((&raw mut vector).cast(), bytes);
    vector
}

#[inline(always)]
unsafe fn convert<R: Registers, From, To>(from: *const u8, convert: impl Fn(From) -> To) -> R::Vector {
    let mut vector = R::zero();
    for lane in 0..R::BYTES / size_of::<To>() {
        (&raw mut vector)
            .cast::<To>()
            .add(lane)
            .write(convert(from.cast::<From>().add(lane).read_unaligned()));
    }
    vector
}

#[inline(always)]
unsafe fn zip<R: Registers, T>(mut a: R::Vector, b: R::Vector, combine: impl Fn(T, T) -> T) -> R::Vector {
    for lane in 0..R::BYTES / size_of::<T>() {
        let place = (&raw mut a).cast::<T>().add(lane);
        place.write(combine(place.read(), (&raw const b).cast::<T>().add(lane).read()));
    }
    a
}

/// Defines methods that are each one instruction on whole vectors, whatever type it gives their lanes.
macro_rules! instructions {
    ($($method:ident($($operand:ident),*) = $instruction:ident;)*) => {$(
        #[inline(always)]
        #[allow(clippy::missing_transmute_annotations, clippy::useless_transmute)]
        unsafe fn $method($($operand: Self::Vector),*) -> Self::Vector {
            std::mem::transmute($instruction($(std::mem::transmute($operand)),*))
        }
    )*};
}
use instructions;
