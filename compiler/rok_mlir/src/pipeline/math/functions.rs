//! The approximations. Each polynomial is a weighted minimax fit over the range that its comment gives.

use std::f32::consts::{FRAC_1_SQRT_2, LOG2_E};

use crate::ir::arith::CmpFPredicate::{Oeq, Ogt, Olt};
use crate::ir::arith::FastMathFlags;
use crate::ir::{Number, Operand, arith};
use crate::pipeline::structured::relax;

const FRACTION_BITS: i64 = 23;
const ONE: i64 = 1f32.to_bits() as i64;

/// The first part is short, so that its product with an exponent is exact.
const LN_2_PARTS: [f32; 2] = [0.693_359_4, -2.121_944_4e-4];

/// Adding this rounds a small number to an integer, which it leaves in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// `(exp(r) - 1 - r) / r²` for `|r| ≤ ln(2) / 2`.
const EXP: [f32; 5] = [0.001_388_251, 0.008_366_58, 0.041_667_2, 0.166_665_43, 0.499_999_97];

/// `(ln(1 + f) - f) / f²` for `√½ ≤ 1 + f ≤ √2`.
const LOG: [f32; 8] = [
    0.087_348_41,
    -0.143_075_21,
    0.149_179_74,
    -0.165_705_08,
    0.199_620_72,
    -0.250_017_55,
    0.333_339_5,
    -0.499_999_9,
];

/// `erf(x) / x - 1`, in powers of `x²`, for `|x| ≤ 1`.
const ERF_NEAR: [f32; 6] =
    [-0.000_563_142_24, 0.004_917_551_3, -0.026_711_311, 0.112_801_8, -0.376_123_25, 0.128_379_12];

/// The eighth root of `1 - erf(1 + u)` for `0 ≤ u ≤ 3`.
const ERF_FAR: [f32; 7] = [
    0.000_149_880_07,
    -0.001_570_744_6,
    0.002_825_084,
    0.018_629_493,
    -0.040_441_4,
    -0.261_780_08,
    0.793_580_2,
];

/// Splits `exp(x)` into `2ⁿ (1 + fraction)`. The low bits of the first result are `n`.
fn split_exponential(x: Number) -> (Number, Number) {
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let n = rounded - ROUNDER;
    let r = n.mul_add(-LN_2_PARTS[1], n.mul_add(-LN_2_PARTS[0], x));
    (rounded.bits(), r.polynomial(&EXP).mul_add(r * r, r))
}

/// `2ⁿ`, from the low bits of `n`.
fn power_of_two(n: Number) -> Number {
    ((n << FRACTION_BITS) + ONE).as_f32()
}

pub(super) fn exp(x: Number) -> Number {
    let (n, fraction) = split_exponential(x.at_least(-104.0).at_most(89.0));
    // Two halves, so that neither overflows and a subnormal result is rounded once.
    let half = n.apply(arith::SHRSI, 1);
    let scale = power_of_two(half);
    // A product that underflows takes a hundred cycles, and a masked softmax is half made of those.
    let rest = power_of_two(n - half).unless(x.compare_floats(Olt, -104.0), 0.0);
    fraction.mul_add(scale, scale) * rest
}

pub(super) fn log(x: Number) -> Number {
    let is_subnormal = x.compare_floats(Olt, f32::MIN_POSITIVE);
    let normal = x.unless(is_subnormal, x * 8_388_608.0).bits();
    let exponent = (normal - i64::from(FRAC_1_SQRT_2.to_bits())).apply(arith::SHRSI, FRACTION_BITS);
    let f = (normal - (exponent << FRACTION_BITS)).as_f32() - 1.0;
    let n = exponent.cast(arith::SITOFP, x.value.ty().element());
    let n = n.unless(is_subnormal, n - 23.0);
    let small_terms = n.mul_add(LN_2_PARTS[1], f.polynomial(&LOG).mul_add(f * f, f));
    let finite = n.mul_add(LN_2_PARTS[0], small_terms);
    // Infinity and NaN are their own logarithms.
    x.unless(x.compare_floats(Olt, f32::INFINITY), finite)
        .unless(x.compare_floats(Oeq, 0.0), f32::NEG_INFINITY)
        .unless(x.compare_floats(Olt, 0.0), f32::NAN)
}

/// `g / (g + 2)`, where `g = exp(2|x|) - 1` is found without cancellation.
pub(super) fn tanh(x: Number) -> Number {
    let (n, fraction) = split_exponential(x.magnitude().at_most(10.0) * 2.0);
    let scale = power_of_two(n);
    let growth = fraction.mul_add(scale, scale - 1.0);
    (growth / (growth + 2.0)).with_sign_of(x)
}

pub(super) fn erf(x: Number) -> Number {
    let size = x.magnitude().at_most(4.0);
    let near = (size * size).polynomial(&ERF_NEAR).mul_add(size, size);
    let eighth_root = (size - 1.0).polynomial(&ERF_FAR);
    let fourth_root = eighth_root * eighth_root;
    let square_root = fourth_root * fourth_root;
    let far = square_root.mul_add(square_root * -1.0, 1.0);
    near.unless(size.compare_floats(Ogt, 1.0), far).with_sign_of(x)
}

impl Number {
    /// `self * factor + term`, in one instruction where the target has it.
    fn mul_add(self, factor: impl Operand, term: impl Operand) -> Number {
        let product = self * factor;
        let sum = product + term;
        [product, sum]
            .iter()
            .filter_map(|part| part.value.producer())
            .for_each(|op| relax(op, FastMathFlags::Contract));
        sum
    }

    /// The coefficients start with the highest power.
    fn polynomial(self, coefficients: &[f32]) -> Number {
        coefficients[1..].iter().fold(self.like(coefficients[0]), |total, term| total.mul_add(self, *term))
    }

    /// Keeps a NaN, as does `at_least`.
    fn at_most(self, limit: f32) -> Number {
        self.unless(self.compare_floats(Ogt, limit), limit)
    }

    fn at_least(self, limit: f32) -> Number {
        self.unless(self.compare_floats(Olt, limit), limit)
    }

    fn magnitude(self) -> Number {
        (self.bits() & i64::from(i32::MAX)).as_f32()
    }

    /// `self` must not be negative.
    fn with_sign_of(self, other: Number) -> Number {
        (self.bits() | (other.bits() & i64::from(i32::MIN))).as_f32()
    }
}
