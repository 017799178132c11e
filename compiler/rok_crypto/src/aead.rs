//! AES-GCM and ChaCha20-Poly1305.

use aes_gcm::{AeadInOut, Aes128Gcm, Aes256Gcm, KeyInit};
use chacha20poly1305::ChaCha20Poly1305;

use crate::Buffer;

/// The same as `AeadAlgorithm` in the library.
#[repr(u32)]
pub enum Cipher {
    Aes128Gcm,
    Aes256Gcm,
    ChaCha20Poly1305,
}

/// Works on `text` in place. Sealing writes `tag`, and opening checks it first.
#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_aead(
    cipher: Cipher,
    is_opening: bool,
    key: Buffer,
    nonce: Buffer,
    associated: Buffer,
    mut text: Buffer,
    mut tag: Buffer,
) -> bool {
    let run = match cipher {
        Cipher::Aes128Gcm => run::<Aes128Gcm>,
        Cipher::Aes256Gcm => run::<Aes256Gcm>,
        Cipher::ChaCha20Poly1305 => run::<ChaCha20Poly1305>,
    };
    run(is_opening, &key, &nonce, &associated, &mut text, &mut tag)
}

fn run<Aead: AeadInOut + KeyInit>(
    is_opening: bool,
    key: &Buffer,
    nonce: &Buffer,
    associated: &[u8],
    text: &mut [u8],
    tag: &mut Buffer,
) -> bool {
    let (aead, nonce) = (Aead::new(&key.fixed()), nonce.fixed());
    if is_opening {
        return aead.decrypt_inout_detached(&nonce, associated, text.into(), &tag.fixed()).is_ok();
    }
    aead.encrypt_inout_detached(&nonce, associated, text.into()).map(|made| tag.put(&made)).is_ok()
}
