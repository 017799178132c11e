//! The arithmetic of `int`, for what does not fit 64 bits.
//!
//! It is an object of its own, so that other programs do not pay for it. The name of each function that it exports
//! starts with `rok_bigint_`, which is how the linker step knows. The library has checked divisors, signs and digits.

#![cfg_attr(panic = "abort", no_std)]
#![allow(unsafe_code, reason = "everything here is called from C")]

extern crate alloc;

#[cfg(panic = "abort")]
#[path = "../../rok_runtime/src/without_std.rs"]
mod without_std;

use core::ptr::null;
use core::slice;

use num_bigint::{BigInt, Sign};
use num_integer::Integer;
use num_traits::ToPrimitive;

unsafe extern "C" {
    safe fn rok_alloc_atomic(size: usize) -> *mut u8;
    safe fn rok_out_of_memory() -> !;
}

/// The same as `int` in the library, which alone makes one.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Int {
    /// The nearest `i64`.
    clamped: i64,
    /// Null if that is the value. Otherwise a count, then that many words of the magnitude, from the lowest.
    words: *const u64,
}

impl From<Int> for BigInt {
    fn from(Int { clamped, words }: Int) -> BigInt {
        if words.is_null() {
            return clamped.into();
        }
        // SAFETY: the words are as their field says, and on a little-endian target each is two halves in order.
        let halves = unsafe { slice::from_raw_parts(words.add(1).cast::<u32>(), 2 * *words as usize) };
        BigInt::from_slice(if clamped < 0 { Sign::Minus } else { Sign::Plus }, halves)
    }
}

impl From<BigInt> for Int {
    fn from(value: BigInt) -> Int {
        if let Some(clamped) = value.to_i64() {
            return Int { clamped, words: null() };
        }
        let count = value.iter_u64_digits().len();
        let words = rok_alloc_atomic((count + 1) * size_of::<u64>()).cast::<u64>();
        // SAFETY: the memory is new, and has room for the count and the words.
        unsafe {
            words.write(count as u64);
            value.iter_u64_digits().enumerate().for_each(|(index, word)| words.add(index + 1).write(word));
        }
        Int { clamped: if value.sign() == Sign::Minus { i64::MIN } else { i64::MAX }, words }
    }
}

/// The same as `Operation` in the library.
#[repr(u32)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Power,
    Gcd,
    /// Of the left operand.
    SquareRoot,
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_bigint_apply(operation: Operation, left: Int, right: Int) -> Int {
    /// No machine has the memory for more.
    const MOST_BITS: u128 = 1 << 44;
    let (count, left, right) = (right.clamped as u64, BigInt::from(left), BigInt::from(right));
    Int::from(match operation {
        Operation::Add => left + right,
        Operation::Subtract => left - right,
        Operation::Multiply => left * right,
        Operation::Divide => left / right,
        Operation::Remainder => left % right,
        Operation::And => left & right,
        Operation::Or => left | right,
        Operation::Xor => left ^ right,
        Operation::ShiftLeft if left.bits() > 0 && u128::from(count) > MOST_BITS => rok_out_of_memory(),
        Operation::ShiftLeft => left << count,
        Operation::ShiftRight => left >> count,
        Operation::Power if u128::from(left.bits()) * u128::from(count) > MOST_BITS => rok_out_of_memory(),
        Operation::Power => left.pow(count as u32),
        Operation::Gcd => gcd(left, right),
        Operation::SquareRoot => left.sqrt(),
    })
}

/// The crate's binary algorithm takes a step for each bit, so operands of unlike sizes are first divided.
fn gcd(mut left: BigInt, mut right: BigInt) -> BigInt {
    while right.bits() > 0 && left.bits().abs_diff(right.bits()) > 64 {
        (right, left) = (left % &right, right);
    }
    left.gcd(&right)
}

/// The result has the sign of `modulus`.
#[unsafe(no_mangle)]
pub extern "C" fn rok_bigint_modular_power(base: Int, exponent: Int, modulus: Int) -> Int {
    BigInt::from(base).modpow(&exponent.into(), &modulus.into()).into()
}

/// # Safety
/// `start` points to `length` bytes: digits of the radix, perhaps after a sign.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_bigint_parse(start: *const u8, length: usize, radix: u32) -> Int {
    // SAFETY: the caller's promise.
    BigInt::parse_bytes(unsafe { slice::from_raw_parts(start, length) }, radix).unwrap_or_default().into()
}

/// The digits of the magnitude, in the collector's memory.
#[unsafe(no_mangle)]
pub extern "C" fn rok_bigint_digits(value: Int, radix: u32, length: &mut usize) -> *const u8 {
    let digits = BigInt::from(value).magnitude().to_str_radix(radix);
    let copy = rok_alloc_atomic(digits.len());
    // SAFETY: the memory is new, and has that size.
    unsafe { copy.copy_from_nonoverlapping(digits.as_ptr(), digits.len()) };
    *length = digits.len();
    copy
}
