//! The algorithms of `rok::core::crypto`, which are those of the RustCrypto and dalek crates.
//!
//! It is an object of its own, so that other programs do not pay for it. The name of each function that it exports
//! starts with `rok_crypto_`, which is how the linker step knows. Only the library calls them, and it has checked
//! every length that an algorithm fixes. A function that gives `false`, or zero bytes, has refused its input.

#![cfg_attr(panic = "abort", no_std)]
#![allow(unsafe_code, reason = "everything here is called from C")]

extern crate alloc;

#[cfg(panic = "abort")]
#[path = "../../rok_runtime/src/without_std.rs"]
mod without_std;

/// Evaluates the body with `$digest` as the type of a [`Sha2`](hashes::Sha2).
macro_rules! with_digest {
    ($hash:expr, $digest:ident => $body:expr) => {
        match $hash {
            $crate::hashes::Sha2::Sha256 => {
                type $digest = sha2::Sha256;
                $body
            }
            $crate::hashes::Sha2::Sha384 => {
                type $digest = sha2::Sha384;
                $body
            }
            $crate::hashes::Sha2::Sha512 => {
                type $digest = sha2::Sha512;
                $body
            }
        }
    };
}

pub mod aead;
pub mod curve25519;
pub mod ecdsa;
pub mod hashes;
pub mod ml_kem;
pub mod rsa;

use core::ops::{Deref, DerefMut};
use core::slice;

/// The same as `Buffer` in the library: bytes that stay valid for the call. One that is written overlaps no other.
#[repr(C)]
pub struct Buffer {
    start: *mut u8,
    length: usize,
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: only the library makes a `Buffer`, from bytes that it holds.
        unsafe { slice::from_raw_parts(self.start, self.length) }
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: the same, and it passes new bytes for a result.
        unsafe { slice::from_raw_parts_mut(self.start, self.length) }
    }
}

impl Buffer {
    /// The bytes as an array, whose length the library has checked.
    fn fixed<Array: for<'a> TryFrom<&'a [u8]>>(&self) -> Array {
        Array::try_from(self).ok().expect("the library checks the length")
    }

    /// Writes the front, and gives how many bytes that was.
    fn put(&mut self, bytes: &[u8]) -> usize {
        self[..bytes.len()].copy_from_slice(bytes);
        bytes.len()
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_equal(left: Buffer, right: Buffer) -> bool {
    subtle::ConstantTimeEq::ct_eq(&*left, &*right).into()
}
