//! Expands `linalg.softmax` line by line, so that its three passes find the line in the cache.

use crate::ir::{Attribute, Builder, Op, Result};

pub(super) fn expand(softmax: Op) -> Result {
    let (input, output) = (softmax.operand(0), softmax.operand(1));
    let element = input.ty().element();
    if !element.is_float() || element != output.ty().element() {
        return Err(softmax.refuse("it needs one floating-point element type"));
    }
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
        .replace("$ELEMENT", &element.to_string());
    builder.splice(&inputs, &[], &text)?;
    softmax.erase();
    Ok(())
}
