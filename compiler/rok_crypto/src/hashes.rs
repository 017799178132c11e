//! SHA-2, SHA-3, SHAKE, HMAC and HKDF.

use hkdf::Hkdf;
use hmac::{Hmac, KeyInit};
use sha2::digest::{ExtendableOutput, FixedOutput, Update, XofReader};
use sha2::{Sha256, Sha384, Sha512};
use sha3::{Sha3_256, Sha3_512};
use shake::{Shake128, Shake128Reader, Shake256, Shake256Reader};

use crate::Buffer;

/// The same as `HashAlgorithm` in the library.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Sha2 {
    Sha256,
    Sha384,
    Sha512,
}

/// The same as `Function` in the library.
#[repr(u32)]
pub enum Function {
    Sha256,
    Sha384,
    Sha512,
    HmacSha256,
    HmacSha384,
    HmacSha512,
    Sha3_256,
    Sha3_512,
    Shake128,
    Shake256,
}

/// Plain bytes, which own nothing. So the library holds them in a value, and a copy of that goes on by itself.
enum State {
    Sha256(Sha256),
    Sha384(Sha384),
    Sha512(Sha512),
    HmacSha256(Hmac<Sha256>),
    HmacSha384(Hmac<Sha384>),
    HmacSha512(Hmac<Sha512>),
    Sha3_256(Sha3_256),
    Sha3_512(Sha3_512),
    Shake128(Shake128),
    Shake256(Shake256),
    Squeezing128(Shake128Reader),
    Squeezing256(Shake256Reader),
}

/// The library's room for a [`State`].
#[repr(C)]
pub struct Stored([u64; 40]);

const _: () = assert!(size_of::<State>() <= size_of::<Stored>());

impl Stored {
    fn load(&self) -> State {
        // SAFETY: `rok_crypto_start` has stored a state, and a copy of one shares nothing with it.
        unsafe { self.0.as_ptr().cast::<State>().read_unaligned() }
    }

    fn store(&mut self, state: State) {
        // SAFETY: there is room for it.
        unsafe { self.0.as_mut_ptr().cast::<State>().write_unaligned(state) }
    }
}

fn keyed<Mac: KeyInit>(key: &[u8]) -> Mac {
    Mac::new_from_slice(key).expect("HMAC takes a key of any length")
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_start(stored: &mut Stored, function: Function, key: Buffer) {
    stored.store(match function {
        Function::Sha256 => State::Sha256(Default::default()),
        Function::Sha384 => State::Sha384(Default::default()),
        Function::Sha512 => State::Sha512(Default::default()),
        Function::HmacSha256 => State::HmacSha256(keyed(&key)),
        Function::HmacSha384 => State::HmacSha384(keyed(&key)),
        Function::HmacSha512 => State::HmacSha512(keyed(&key)),
        Function::Sha3_256 => State::Sha3_256(Default::default()),
        Function::Sha3_512 => State::Sha3_512(Default::default()),
        Function::Shake128 => State::Shake128(Default::default()),
        Function::Shake256 => State::Shake256(Default::default()),
    });
}

/// Refuses once a SHAKE has given output.
#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_update(stored: &mut Stored, data: Buffer) -> bool {
    let mut state = stored.load();
    let function: &mut dyn Update = match &mut state {
        State::Sha256(it) => it,
        State::Sha384(it) => it,
        State::Sha512(it) => it,
        State::HmacSha256(it) => it,
        State::HmacSha384(it) => it,
        State::HmacSha512(it) => it,
        State::Sha3_256(it) => it,
        State::Sha3_512(it) => it,
        State::Shake128(it) => it,
        State::Shake256(it) => it,
        State::Squeezing128(_) | State::Squeezing256(_) => return false,
    };
    function.update(&data);
    stored.store(state);
    true
}

/// Fills `output`. A SHAKE moves on past those bytes, and any other state stays as it was.
#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_output(stored: &mut Stored, mut output: Buffer) {
    fn squeezed<Reader: XofReader>(mut reader: Reader, output: &mut [u8]) -> Reader {
        reader.read(output);
        reader
    }
    let output = &mut *output;
    match stored.load() {
        State::Sha256(it) => output.copy_from_slice(&it.finalize_fixed()),
        State::Sha384(it) => output.copy_from_slice(&it.finalize_fixed()),
        State::Sha512(it) => output.copy_from_slice(&it.finalize_fixed()),
        State::HmacSha256(it) => output.copy_from_slice(&it.finalize_fixed()),
        State::HmacSha384(it) => output.copy_from_slice(&it.finalize_fixed()),
        State::HmacSha512(it) => output.copy_from_slice(&it.finalize_fixed()),
        State::Sha3_256(it) => output.copy_from_slice(&it.finalize_fixed()),
        State::Sha3_512(it) => output.copy_from_slice(&it.finalize_fixed()),
        State::Shake128(it) => stored.store(State::Squeezing128(squeezed(it.finalize_xof(), output))),
        State::Shake256(it) => stored.store(State::Squeezing256(squeezed(it.finalize_xof(), output))),
        State::Squeezing128(it) => stored.store(State::Squeezing128(squeezed(it, output))),
        State::Squeezing256(it) => stored.store(State::Squeezing256(squeezed(it, output))),
    }
}

/// Refuses a key that is shorter than the hash.
#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_hkdf_expand(hash: Sha2, key: Buffer, info: Buffer, mut output: Buffer) -> bool {
    with_digest!(hash, D => Hkdf::<D>::from_prk(&key).is_ok_and(|hkdf| hkdf.expand(&info, &mut output).is_ok()))
}
