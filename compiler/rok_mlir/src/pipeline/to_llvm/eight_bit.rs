//! Converts to and from the two common 8-bit floats, for which LLVM has no type.

use crate::ir::{Builder, Op, Result, Type, Value};
use crate::pipeline::lowering::Lowering;

#[derive(Clone, Copy)]
struct Format {
    name: &'static str,
    fraction_bits: u32,
    bias: u32,
    /// The first pattern past the finite ones: infinity, or NaN where the format has none.
    overflow: u32,
    /// The bits that make an `f32` that value.
    overflow_as_f32: u32,
}

const FORMATS: &[Format] = &[
    Format { name: "f8E5M2", fraction_bits: 2, bias: 15, overflow: 0x7C, overflow_as_f32: 0x7F80_0000 },
    Format { name: "f8E4M3FN", fraction_bits: 3, bias: 7, overflow: 0x7F, overflow_as_f32: 0x7FC0_0000 },
];

const F32_FRACTION_BITS: u32 = 23;
const F32_BIAS: u32 = 127;

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    lowering.rewrite_each("rok-convert-8-bit-floats", |op| format_in(op).is_some(), |_, op| convert(op))
}

fn format_in(op: Op) -> Option<Format> {
    let narrow = match op.name() {
        "arith.extf" => op.operand(0),
        "arith.truncf" => op.result(),
        _ => return None,
    };
    let name = narrow.ty().element().to_string();
    FORMATS.iter().copied().find(|format| format.name == name)
}

fn convert(op: Op) -> Result {
    let Some(format) = format_in(op) else { return Ok(()) };
    let (builder, operand, result) = (Builder::before(op), op.operand(0), op.result().ty());
    let lanes = Lanes(result);
    let single = Type::parse(op.context(), &lanes.of("f32"))?;
    let converted = if op.name() == "arith.extf" {
        resize(builder, builder.splice_one(&[operand], single, &widening(format, lanes))?, result)
    } else if operand.ty().element().bits() > Some(32) {
        return Err(op.refuse("it would round twice on the way; convert from `f32`"));
    } else {
        builder.splice_one(&[resize(builder, operand, single)], result, &narrowing(format, lanes))?
    };
    op.replace_with(&[converted]);
    Ok(())
}

fn resize(builder: Builder, value: Value, to: Type) -> Value {
    let name = if value.ty().element().bits() < to.element().bits() { "arith.extf" } else { "arith.truncf" };
    if value.ty() == to { value } else { builder.value(name, &[value], to) }
}

/// Writes types and constants of one shape: that of a vector, or none.
#[derive(Clone, Copy)]
struct Lanes(Type);

impl Lanes {
    fn of(self, element: &str) -> String {
        let extents: String =
            self.0.extents().into_iter().flatten().map(|extent| format!("{extent}x")).collect();
        if self.0 == self.0.element() { element.into() } else { format!("vector<{extents}{element}>") }
    }

    fn constants(self, values: &[(&str, u32)]) -> String {
        let literal = |value: u32| {
            if self.0 == self.0.element() { format!("{value}") } else { format!("dense<{value}>") }
        };
        values
            .iter()
            .map(|(name, value)| {
                format!("%{name} = arith.constant {} : {}\n", literal(*value), self.of("i32"))
            })
            .collect()
    }
}

/// Moves the bits into an `f32` and multiplies to correct the bias, which is right for subnormals too.
fn widening(format: Format, lanes: Lanes) -> String {
    let [narrow, byte, word, single, truth] =
        [format.name, "i8", "i32", "f32", "i1"].map(|element| lanes.of(element));
    let constants = lanes.constants(&[
        ("low_seven", 0x7F),
        ("sign_bit", 0x80),
        ("to_sign", 24),
        ("shift", F32_FRACTION_BITS - format.fraction_bits),
        ("rebias_bits", (2 * F32_BIAS - format.bias) << F32_FRACTION_BITS),
        ("overflow", format.overflow),
        ("special_bits", format.overflow_as_f32),
    ]);
    format!(
        "{constants}
         %byte = arith.bitcast %0 : {narrow} to {byte}
         %bits = arith.extui %byte : {byte} to {word}
         %size = arith.andi %bits, %low_seven : {word}
         %placed = arith.shli %size, %shift : {word}
         %small = arith.bitcast %placed : {word} to {single}
         %rebias = arith.bitcast %rebias_bits : {word} to {single}
         %finite = arith.mulf %small, %rebias : {single}
         %finite_bits = arith.bitcast %finite : {single} to {word}
         %special = arith.ori %placed, %special_bits : {word}
         %is_finite = arith.cmpi ult, %size, %overflow : {word}
         %unsigned = arith.select %is_finite, %finite_bits, %special : {truth}, {word}
         %sign = arith.andi %bits, %sign_bit : {word}
         %high_sign = arith.shli %sign, %to_sign : {word}
         %signed = arith.ori %unsigned, %high_sign : {word}
         %wide = arith.bitcast %signed : {word} to {single}
         return %wide : {single}"
    )
}

/// Rounds to nearest, ties to even. Adding a large power of two has the processor round a subnormal.
fn narrowing(format: Format, lanes: Lanes) -> String {
    let [narrow, byte, word, single, truth] =
        [format.name, "i8", "i32", "f32", "i1"].map(|element| lanes.of(element));
    let shift = F32_FRACTION_BITS - format.fraction_bits;
    let smallest_exponent = F32_BIAS + 1 - format.bias;
    let constants = lanes.constants(&[
        ("one", 1),
        ("no_sign", 0x7FFF_FFFF),
        ("sign_bit", 0x80),
        ("to_sign", 24),
        ("shift", shift),
        ("almost_half", (1 << (shift - 1)) - 1),
        ("rebias", (F32_BIAS - format.bias) << format.fraction_bits),
        ("smallest_normal", smallest_exponent << F32_FRACTION_BITS),
        ("large_bits", (smallest_exponent + shift) << F32_FRACTION_BITS),
        ("overflow", format.overflow),
        ("nan", 0x7F),
    ]);
    format!(
        "{constants}
         %bits = arith.bitcast %0 : {single} to {word}
         %size = arith.andi %bits, %no_sign : {word}
         %kept = arith.shrui %size, %shift : {word}
         %odd = arith.andi %kept, %one : {word}
         %nudge = arith.addi %almost_half, %odd : {word}
         %nudged = arith.addi %size, %nudge : {word}
         %rounded = arith.shrui %nudged, %shift : {word}
         %rebiased = arith.subi %rounded, %rebias : {word}
         %normal = arith.minui %rebiased, %overflow : {word}
         %magnitude = arith.bitcast %size : {word} to {single}
         %large = arith.bitcast %large_bits : {word} to {single}
         %sum = arith.addf %magnitude, %large : {single}
         %sum_bits = arith.bitcast %sum : {single} to {word}
         %subnormal = arith.subi %sum_bits, %large_bits : {word}
         %is_subnormal = arith.cmpi ult, %size, %smallest_normal : {word}
         %number = arith.select %is_subnormal, %subnormal, %normal : {truth}, {word}
         %is_nan = arith.cmpf uno, %0, %0 : {single}
         %unsigned = arith.select %is_nan, %nan, %number : {truth}, {word}
         %top = arith.shrui %bits, %to_sign : {word}
         %sign = arith.andi %top, %sign_bit : {word}
         %signed = arith.ori %unsigned, %sign : {word}
         %byte = arith.trunci %signed : {word} to {byte}
         %narrow = arith.bitcast %byte : {byte} to {narrow}
         return %narrow : {narrow}"
    )
}
