//! The types that have no parts, as rok and C spell them.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Signed,
    Unsigned,
    Bool,
    /// Any type whose values are written as their bits, with `from_bits`.
    Bits,
    /// The same, where the value is never zero.
    NonNull,
    LongDouble,
}

#[derive(Clone, Copy)]
pub struct Scalar {
    pub rok: &'static str,
    pub c: &'static str,
    /// How many bytes hold the value.
    pub bytes: u32,
    pub kind: Kind,
}

const fn scalar(rok: &'static str, c: &'static str, bytes: u32, kind: Kind) -> Scalar {
    Scalar { rok, c, bytes, kind }
}

const COMMON: &[Scalar] = &[
    scalar("i8", "int8_t", 1, Kind::Signed),
    scalar("i16", "int16_t", 2, Kind::Signed),
    scalar("i32", "int32_t", 4, Kind::Signed),
    scalar("i64", "int64_t", 8, Kind::Signed),
    scalar("u8", "uint8_t", 1, Kind::Unsigned),
    scalar("u16", "uint16_t", 2, Kind::Unsigned),
    scalar("u32", "uint32_t", 4, Kind::Unsigned),
    scalar("usize", "size_t", 8, Kind::Unsigned),
    scalar("bool", "bool", 1, Kind::Bool),
    scalar("Ptr<u8>", "pointer", 8, Kind::Bits),
    scalar("Ptr<u8> | none", "pointer", 8, Kind::Bits),
    scalar("Callback", "callback", 8, Kind::NonNull),
    scalar("Callback | none", "callback", 8, Kind::Bits),
];

const FLOATS: &[Scalar] = &[scalar("f32", "float", 4, Kind::Bits), scalar("f64", "double", 8, Kind::Bits)];

/// The types of MLIR that `prelude.rok` names.
const EXOTIC: &[Scalar] = &[
    scalar("F16", "_Float16", 2, Kind::Bits),
    scalar("Bf16", "__bf16", 2, Kind::Bits),
    scalar("F80", "long double", 10, Kind::LongDouble),
    scalar("F128", "__float128", 16, Kind::Bits),
    scalar("I128", "__int128", 16, Kind::Bits),
    scalar("Index", "ptrdiff_t", 8, Kind::Bits),
    scalar("F32x2", "f32x2", 8, Kind::Bits),
    scalar("F32x4", "f32x4", 16, Kind::Bits),
    scalar("I16x4", "i16x4", 8, Kind::Bits),
    scalar("I8x16", "i8x16", 16, Kind::Bits),
];

impl Scalar {
    pub fn random(rng: &mut Rng, float_share: f32) -> Scalar {
        let group = match () {
            _ if rng.f32() < 0.15 => EXOTIC,
            _ if rng.f32() < float_share => FLOATS,
            _ => COMMON,
        };
        group[rng.usize(..group.len())]
    }

    /// The bits of a value. Those of a signed integer go on to the left, as they do when it is widened.
    pub fn random_bits(self, rng: &mut Rng) -> u128 {
        let unused = 128 - 8 * self.bytes;
        let bits = match rng.u8(..8) {
            0 => 0,
            1 => u128::MAX,
            _ => rng.u128(..),
        };
        match self.kind {
            Kind::Signed => (bits as i128 >> unused) as u128,
            Kind::Bool => bits & 1,
            Kind::NonNull => bits >> unused | 1,
            // A normal number, with the leading one of its significand.
            Kind::LongDouble => 0x4001 << 64 | 1 << 63 | bits >> 64,
            // C widens a variadic `float`, which would change the bits of a signalling NaN.
            Kind::Bits if self.c == "float" => bits >> unused & !(1 << 23),
            Kind::Unsigned | Kind::Bits => bits >> unused,
        }
    }
}
