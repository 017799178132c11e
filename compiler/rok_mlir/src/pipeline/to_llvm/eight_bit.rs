//! Converts to and from the two common 8-bit floats, for which LLVM has no type.

use crate::ir::arith::{CmpFPredicate, CmpIPredicate};
use crate::ir::{Builder, Float, Number, Op, OrBug, Result, Type, arith};
use crate::pipeline::lowering::Lowering;

#[derive(Clone, Copy)]
struct Format {
    float: Float,
    fraction_bits: i64,
    bias: i64,
    /// The first pattern past the finite ones: infinity, or NaN where the format has none.
    overflow: i64,
    /// The bits that make an `f32` that value.
    overflow_as_f32: i64,
}

const FORMATS: &[Format] = &[
    Format { float: Float::F8E5M2, fraction_bits: 2, bias: 15, overflow: 0x7C, overflow_as_f32: 0x7F80_0000 },
    Format {
        float: Float::F8E4M3FN,
        fraction_bits: 3,
        bias: 7,
        overflow: 0x7F,
        overflow_as_f32: 0x7FC0_0000,
    },
];

const F32_FRACTION_BITS: i64 = 23;
const F32_BIAS: i64 = 127;

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    lowering.rewrite_each("rok-convert-8-bit-floats", |op| format_in(op).is_some(), |_, op| convert(op))
}

fn format_in(op: Op) -> Option<Format> {
    let narrow = match op.name() {
        arith::EXTF => op.operand(0),
        arith::TRUNCF => op.result(),
        _ => return None,
    };
    FORMATS.iter().copied().find(|format| narrow.ty().element().is_one_of(&[format.float]))
}

fn convert(op: Op) -> Result {
    let (builder, operand, result, format) =
        (Builder::before(op), op.operand(0), op.result().ty(), format_in(op).or_bug()?);
    let converted = if op.is(arith::EXTF) {
        builder.resize_float(widen(builder.number(operand), format).value, result)
    } else if operand.ty().element().bits() > Some(32) {
        return Err(op.invalid("it would round twice on the way; convert from `f32`"));
    } else {
        let single =
            builder.resize_float(operand, result.with_element(Type::float(op.context(), Float::F32)));
        narrow(builder.number(single), format).cast(arith::BITCAST, result.element()).value
    };
    op.replace_with(&[converted]);
    Ok(())
}

/// Moves the bits into an `f32` and multiplies to correct the bias, which is right for subnormals too.
fn widen(float: Number, format: Format) -> Number {
    let integer = |bits| Type::integer(float.builder.context(), bits);
    let bits = float.cast(arith::BITCAST, integer(8)).cast(arith::EXTUI, integer(32));
    let magnitude = bits & 0x7F;
    let placed = magnitude << (F32_FRACTION_BITS - format.fraction_bits);
    let finite =
        (placed.as_f32() * bits.like((2 * F32_BIAS - format.bias) << F32_FRACTION_BITS).as_f32()).bits();
    let unsigned = (placed | format.overflow_as_f32)
        .unless(magnitude.compare(CmpIPredicate::Ult, format.overflow), finite);
    (unsigned | ((bits & 0x80) << 24)).as_f32()
}

/// Gives the bits, rounded to nearest with ties to even. Adding a large power of two has the processor round a
/// subnormal.
fn narrow(single: Number, format: Format) -> Number {
    let (shift, smallest_exponent) = (F32_FRACTION_BITS - format.fraction_bits, F32_BIAS + 1 - format.bias);
    let bits = single.bits();
    let magnitude = bits & 0x7FFF_FFFF;
    let rounded = (magnitude + (((magnitude >> shift) & 1) + ((1 << (shift - 1)) - 1))) >> shift;
    let normal =
        (rounded - ((F32_BIAS - format.bias) << format.fraction_bits)).apply(arith::MINUI, format.overflow);
    let large = bits.like((smallest_exponent + shift) << F32_FRACTION_BITS);
    let subnormal = (magnitude.as_f32() + large.as_f32()).bits() - large;
    let is_subnormal = magnitude.compare(CmpIPredicate::Ult, smallest_exponent << F32_FRACTION_BITS);
    let unsigned = normal
        .unless(is_subnormal, subnormal)
        .unless(single.compare_floats(CmpFPredicate::Uno, single), 0x7F);
    (unsigned | ((bits >> 24) & 0x80)).cast(arith::TRUNCI, Type::integer(single.builder.context(), 8))
}
