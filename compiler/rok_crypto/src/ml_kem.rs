//! ML-KEM-768, in the deterministic forms of FIPS 203.

#![allow(deprecated, reason = "rok's decapsulation key is the standard's expanded one, not a seed")]

use ml_kem::ml_kem_768::{DecapsulationKey, EncapsulationKey};
use ml_kem::{Decapsulate, ExpandedKeyEncoding, KeyExport};

use crate::Buffer;

#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_ml_kem_generate(d: Buffer, z: Buffer, mut public: Buffer, mut private: Buffer) {
    let key = DecapsulationKey::from_seed(d.fixed::<ml_kem::B32>().concat(z.fixed::<ml_kem::B32>()));
    public.put(&key.encapsulation_key().to_bytes());
    private.put(&key.to_expanded_bytes());
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_ml_kem_encapsulate(
    public: Buffer,
    seed: Buffer,
    mut shared: Buffer,
    mut ciphertext: Buffer,
) -> bool {
    let Ok(key) = EncapsulationKey::new(&public.fixed()) else { return false };
    let made = key.encapsulate_deterministic(&seed.fixed());
    ciphertext.put(&made.0);
    shared.put(&made.1);
    true
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_ml_kem_decapsulate(
    private: Buffer,
    ciphertext: Buffer,
    mut shared: Buffer,
) -> bool {
    let key = DecapsulationKey::from_expanded(&private.fixed());
    key.map(|key| shared.put(&key.decapsulate(&ciphertext.fixed()))).is_ok()
}
