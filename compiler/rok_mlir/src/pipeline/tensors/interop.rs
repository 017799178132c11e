//! Keeps tensors apart from the memory that users manage themselves.

use super::BUFFER_ALIGNMENT;
use super::rest::{read_buffer, to_buffer};
use crate::ir::{Attribute, Builder, Op, Result, Type, Value};

/// A tensor never changes, so it shares no memory with a buffer that the user may write or free.
pub(super) fn isolate(function: Op) -> Result {
    for op in function.descendants() {
        match op.name() {
            "bufferization.to_tensor" => snapshot(op)?,
            "bufferization.to_buffer" => hand_out(op)?,
            "bufferization.dealloc_tensor" => op.erase(),
            "bufferization.materialize_in_destination" if op.operand(1).ty().is_tensor() => copy_by_value(op),
            "bufferization.materialize_in_destination" => op.remove_attribute("restrict"),
            _ => {}
        }
    }
    Ok(())
}

/// The alignment is the one mark of an allocation that survives canonicalization. More of it does no harm.
pub(super) fn avoid_marker(allocation: Op) {
    if allocation.attribute("alignment").and_then(Attribute::as_integer) == Some(BUFFER_ALIGNMENT) {
        let doubled = Attribute::integer(Type::integer(allocation.context(), 64), 2 * BUFFER_ALIGNMENT);
        allocation.set_attribute("alignment", doubled);
    }
}

fn snapshot(op: Op) -> Result {
    let (builder, source, tensor) = (Builder::before(op), op.operand(0), op.result().ty());
    let buffer = tensor
        .buffer()
        .filter(|buffer| buffer.is_memref())
        .ok_or_else(|| op.refuse("it needs a known rank"))?;
    let copy = managed_copy(builder, source, buffer);
    op.replace_with(&[read_buffer(builder, copy, tensor)]);
    Ok(())
}

fn hand_out(op: Op) -> Result {
    let (builder, wanted) = (Builder::before(op), op.result().ty());
    let mut buffer = to_buffer(builder, op.operand(0))?;
    if op.attribute("read_only").is_none() {
        buffer = managed_copy(builder, buffer, buffer.ty());
    }
    op.replace_with(&[cast(builder, buffer, wanted)]);
    Ok(())
}

fn managed_copy(builder: Builder, source: Value, ty: Type) -> Value {
    let copy = builder.allocate(ty, &builder.dynamic_extents(source, ty));
    builder.op("memref.copy", &[source, copy], &[], &[]);
    copy
}

fn cast(builder: Builder, buffer: Value, wanted: Type) -> Value {
    if buffer.ty() == wanted { buffer } else { builder.value("memref.cast", &[buffer], wanted) }
}

/// The destination is only a hint, and one that fails if anything else still reads it.
fn copy_by_value(op: Op) {
    let (source, wanted) = (op.operand(0), op.result().ty());
    op.replace_with(&[Builder::before(op).value("tensor.cast", &[source], wanted)]);
}
