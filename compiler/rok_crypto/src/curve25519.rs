//! X25519 and Ed25519.

use ed25519_dalek::{Signature, Signer, SigningKey, Verifier, VerifyingKey};

use crate::Buffer;

#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_x25519(scalar: Buffer, point: Buffer, mut product: Buffer) {
    product.put(&x25519_dalek::x25519(scalar.fixed(), point.fixed()));
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_ed25519_public_key(seed: Buffer, mut key: Buffer) {
    key.put(SigningKey::from_bytes(&seed.fixed()).verifying_key().as_bytes());
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_ed25519_sign(seed: Buffer, message: Buffer, mut signature: Buffer) {
    signature.put(&SigningKey::from_bytes(&seed.fixed()).sign(&message).to_bytes());
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_ed25519_verify(key: Buffer, message: Buffer, signature: Buffer) -> bool {
    let (Ok(key), Ok(signature)) = (VerifyingKey::try_from(&*key), Signature::from_slice(&signature)) else {
        return false;
    };
    // RFC 8032 refuses a point that has a shorter encoding, which the crate accepts.
    let is_canonical = key.to_edwards().compress().as_bytes() == key.as_bytes();
    is_canonical && key.verify(&message, &signature).is_ok()
}
