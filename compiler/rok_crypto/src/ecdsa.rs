//! ECDSA on P-256 and P-384, with the nonces of RFC 6979. The library hashes the message.

use ecdsa::hazmat::sign_prehashed_rfc6979;
use ecdsa::signature::hazmat::PrehashVerifier;
use ecdsa::{Signature, SigningKey, VerifyingKey};

use crate::Buffer;
use crate::hashes::Sha2;

/// The same as `EcCurve` in the library.
#[repr(u32)]
pub enum Curve {
    P256,
    P384,
}

macro_rules! with_curve {
    ($choice:expr, $curve:ident => $body:expr) => {
        match $choice {
            Curve::P256 => {
                type $curve = p256::NistP256;
                $body
            }
            Curve::P384 => {
                type $curve = p384::NistP384;
                $body
            }
        }
    };
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_ecdsa_public_key(curve: Curve, scalar: Buffer, mut point: Buffer) -> usize {
    with_curve!(curve, C => {
        let Ok(key) = SigningKey::<C>::from_bytes(&scalar.fixed()) else { return 0 };
        point.put(key.verifying_key().to_sec1_point(false).as_bytes())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_ecdsa_sign(
    curve: Curve,
    hash: Sha2,
    scalar: Buffer,
    digest: Buffer,
    mut signature: Buffer,
) -> usize {
    with_curve!(curve, C => {
        let Ok(key) = ecdsa::elliptic_curve::NonZeroScalar::<C>::try_from(&*scalar) else { return 0 };
        let (made, _) = with_digest!(hash, D => sign_prehashed_rfc6979::<C, D>(&key, &digest, &[]));
        signature.put(made.to_der().as_bytes())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_crypto_ecdsa_verify(
    curve: Curve,
    point: Buffer,
    digest: Buffer,
    signature: Buffer,
) -> bool {
    const UNCOMPRESSED: u8 = 4;
    point.first() == Some(&UNCOMPRESSED)
        && with_curve!(curve, C => {
            let Ok(signature) = Signature::<C>::from_der(&signature) else { return false };
            VerifyingKey::<C>::from_sec1_bytes(&point).is_ok_and(|key| key.verify_prehash(&digest, &signature).is_ok())
        })
}
