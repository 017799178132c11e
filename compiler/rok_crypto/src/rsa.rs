//! RSA signatures, with the paddings PKCS #1 v1.5 and PSS. The library hashes the message.

use core::convert::Infallible;

use rsa::pkcs1::der::Decode;
use rsa::pkcs1::{DecodeRsaPrivateKey, RsaPrivateKeyRef, RsaPublicKeyRef};
use rsa::rand_core::{TryCryptoRng, TryRng, utils};
use rsa::traits::SignatureScheme;
use rsa::{BoxedUint, Pkcs1v15Sign, PrivateKey, Pss, PublicKey};
use shake::{ExtendableOutput, Shake256, Shake256Reader, Update, XofReader};

use crate::Buffer;
use crate::hashes::Sha2;

/// Where a key's DER has its modulus and its public exponent, with no leading zeros.
#[repr(C)]
pub struct PublicParts {
    modulus: Buffer,
    exponent: Buffer,
}

/// Reads the form of a key, and does no arithmetic on numbers whose sizes the library has yet to check.
#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_rsa_read(der: Buffer, is_private: bool, parts: &mut PublicParts) -> bool {
    let numbers = match is_private {
        true => RsaPrivateKeyRef::from_der(&der).map(|key| [key.modulus, key.public_exponent]),
        false => RsaPublicKeyRef::from_der(&der).map(|key| [key.modulus, key.public_exponent]),
    };
    let Ok(numbers) = numbers else { return false };
    [parts.modulus, parts.exponent] =
        numbers.map(|it| Buffer { start: it.as_bytes().as_ptr().cast_mut(), length: it.as_bytes().len() });
    true
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_rsa_is_consistent(der: Buffer) -> bool {
    PrivateKey::from_pkcs1_der(&der).is_ok()
}

/// A negative `salt_length` means PKCS #1 v1.5.
#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_rsa_verify(
    hash: Sha2,
    salt_length: isize,
    modulus: Buffer,
    exponent: Buffer,
    digest: Buffer,
    signature: Buffer,
) -> bool {
    let [modulus, exponent] = [modulus, exponent].map(|bytes| BoxedUint::from_be_slice_vartime(&bytes));
    let Ok(key) = PublicKey::new(modulus, exponent) else { return false };
    let outcome = with_digest!(hash, D => match usize::try_from(salt_length) {
        Ok(length) => Pss::<D>::new_with_salt(length).verify(&key, &digest, &signature),
        Err(_) => Pkcs1v15Sign::new::<D>().verify(&key, &digest, &signature),
    });
    outcome.is_ok()
}

/// An empty `salt` means PKCS #1 v1.5.
#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_rsa_sign(
    hash: Sha2,
    der: Buffer,
    digest: Buffer,
    salt: Buffer,
    mut signature: Buffer,
) -> bool {
    let Ok(key) = PrivateKey::from_pkcs1_der(&der) else { return false };
    let blinding = Shake256::default().chain(&*der).chain(&*digest).chain(&*salt).finalize_xof();
    let source = Some(&mut SaltThenBlinding { salt: &salt, blinding });
    let made = with_digest!(hash, D => match salt.len() {
        0 => Pkcs1v15Sign::new::<D>().sign(source, &key, &digest),
        length => Pss::<D>::new_with_salt(length).sign(source, &key, &digest),
    });
    made.map(|made| signature.put(&made)).is_ok()
}

/// The crate draws the salt from its random source, and then the factor that blinds the private operation. Here the
/// caller gives the first, and the second is a hash of the key and the message, which only the key's owner knows.
struct SaltThenBlinding<'a> {
    salt: &'a [u8],
    blinding: Shake256Reader,
}

impl TryRng for SaltThenBlinding<'_> {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        match core::mem::take(&mut self.salt) {
            [] => self.blinding.read(bytes),
            salt => bytes.copy_from_slice(salt),
        }
        Ok(())
    }
}

impl TryCryptoRng for SaltThenBlinding<'_> {}
