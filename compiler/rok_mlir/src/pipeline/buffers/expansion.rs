//! Lowers a `memref.expand_shape` whose dynamic extents cannot be found by division, as MLIR's own lowering
//! tries to: there are several, or another extent is zero.

use crate::ir::{Attribute, Builder, Failed, Op, Result};

pub(super) fn is_dynamic_expansion(op: Op) -> bool {
    if op.name() != "memref.expand_shape" {
        return false;
    }
    let dynamic_count = op.operands().len() - 1;
    dynamic_count > 1 || (dynamic_count == 1 && op.result().ty().extents().contains(&Some(0)))
}

pub(super) fn lower(expansion: Op) -> Result {
    let (source, result) = (expansion.operand(0).ty(), expansion.result().ty());
    if !source.is_in_default_space() {
        return Err(expansion.refuse("these dynamic extents need the default memory space"));
    }
    expansion.context().load_dialect("arith");
    let groups = expansion.attribute("reassociation").ok_or(Failed)?.elements();
    let written =
        expansion.attribute("static_output_shape").and_then(Attribute::as_integers).ok_or(Failed)?;
    let (element, source_rank) = (source.element(), groups.len());
    let mut text = format!(
        "%base, %offset, %extents:{source_rank}, %strides:{source_rank} = memref.extract_strided_metadata %0 \
         : {source} -> memref<{element}>{}\n",
        ", index".repeat(1 + 2 * source_rank)
    );

    let mut inputs = vec![expansion.operand(0)];
    let mut dynamic = expansion.operands().into_iter().skip(1);
    for extent in &written {
        let known = (*extent >= 0).then(|| Builder::before(expansion).index(*extent));
        inputs.push(known.or_else(|| dynamic.next()).ok_or(Failed)?);
    }
    let extents: Vec<String> = (1..inputs.len()).map(|input| format!("%{input}")).collect();

    // The last axis of a group keeps the source's stride, and each one before it spans the next.
    let mut strides: Vec<String> = Vec::new();
    for (source_axis, group) in groups.iter().enumerate() {
        let axes = strides.len()..strides.len() + group.elements().len();
        strides.resize(axes.end, format!("%strides#{source_axis}"));
        for axis in axes.rev().skip(1) {
            text +=
                &format!("%stride{axis} = arith.muli {}, {} : index\n", strides[axis + 1], extents[axis + 1]);
            strides[axis] = format!("%stride{axis}");
        }
    }

    let unknown = vec!["?"; written.len()];
    let general =
        format!("memref<{}x{element}, strided<[{}], offset: ?>>", unknown.join("x"), unknown.join(", "));
    text += &format!(
        "%view = memref.reinterpret_cast %base to offset: [%offset], sizes: [{}], strides: [{}] \
         : memref<{element}> to {general}\n\
         %result = memref.cast %view : {general} to {result}\nreturn %result : {result}",
        extents.join(", "),
        strides.join(", ")
    );
    expansion.replace_with(&Builder::before(expansion).splice(&inputs, &[result], &text)?);
    Ok(())
}
