//! Expands `linalg.softmax` line by line, so that its three passes find the line in the cache.

use std::cmp::Ordering;

use crate::ir::{Attribute, Builder, Op, Result};
use crate::pipeline::Settings;

pub(super) fn expand(softmax: Op, settings: &Settings) -> Result {
    let (input, output) = (softmax.operand(0), softmax.operand(1));
    let element = input.ty().element();
    if !element.is_float() || element != output.ty().element() {
        return Err(softmax.refuse("it needs one floating-point element type"));
    }
    let bits = element.bits().unwrap_or(32);
    let work = if bits < 32 { "f32".to_string() } else { element.to_string() };
    let work_bits = bits.max(32);
    // Vectorized, a run has many partial sums.
    let run = if settings.optimize { 4096 } else { 16 };
    let along = softmax.attribute("dimension").and_then(Attribute::as_integer).unwrap_or(0) as usize;
    let mut builder = Builder::before(softmax);
    let mut inputs = vec![input, output, builder.extent(input, along)];
    let mut indices = Vec::new();
    for axis in 0..input.ty().extents().len() {
        if axis == along {
            indices.push("%i".to_string());
            continue;
        }
        let (index, inside) = builder.repeat(builder.extent(input, axis))?;
        builder = inside;
        indices.push(format!("%{}", inputs.len()));
        inputs.push(index);
    }
    let text = (include_str!("softmax.mlir").replace("$INDICES", &indices.join(", ")))
        .replace("$INPUT", &input.ty().to_string())
        .replace("$OUTPUT", &output.ty().to_string())
        .replace("$ELEMENT", &element.to_string())
        .replace("$WORK", &work)
        .replace("$RUN", &run.to_string())
        .replace("$WIDEN", conversion(bits, work_bits))
        .replace("$NARROW", conversion(work_bits, bits))
        .replace("$TO_TOTAL", conversion(work_bits, 64))
        .replace("$FROM_TOTAL", conversion(64, work_bits));
    builder.splice(&inputs, &[], &text)?;
    softmax.erase();
    Ok(())
}

fn conversion(from_bits: u32, to_bits: u32) -> &'static str {
    match from_bits.cmp(&to_bits) {
        Ordering::Less => "arith.extf",
        Ordering::Equal => "arith.bitcast",
        Ordering::Greater => "arith.truncf",
    }
}
