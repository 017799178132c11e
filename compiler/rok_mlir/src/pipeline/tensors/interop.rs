//! Keeps tensors apart from the memory that users manage themselves.

use super::materialize::{read_buffer, to_buffer};
use crate::ir::{Builder, Op, OrBug, Result, Type, Value, bufferization, memref, tensor};
use crate::marks::{BUFFER_ALIGNMENT, managed_buffer};

/// A tensor never changes, so it shares no memory with a buffer that the user may write or free.
pub(super) fn isolate(function: Op) -> Result {
    for op in function.descendants() {
        match op.name() {
            bufferization::TO_TENSOR => snapshot(op)?,
            bufferization::TO_BUFFER => hand_out(op)?,
            bufferization::DEALLOC_TENSOR => op.erase(),
            bufferization::MATERIALIZE_IN_DESTINATION if op.operand(1).ty().is_tensor() => copy_by_value(op),
            bufferization::MATERIALIZE_IN_DESTINATION => op.remove_attribute("restrict"),
            _ => {}
        }
    }
    Ok(())
}

/// Keeps a user's allocation from looking like one of the pipeline's. More alignment does no harm.
pub(super) fn realign(allocation: Op) -> Result {
    allocation.view::<memref::Alloc>().or_bug()?.with_alignment(2 * BUFFER_ALIGNMENT);
    Ok(())
}

fn snapshot(op: Op) -> Result {
    let (builder, source, tensor) = (Builder::before(op), op.operand(0), op.result().ty());
    let buffer = tensor
        .buffer()
        .filter(|buffer| buffer.is_memref())
        .ok_or_else(|| op.invalid("it needs a known rank"))?;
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
    let copy = managed_buffer(builder, ty, &builder.dynamic_extents(source, ty));
    memref::copy(builder, source, copy);
    copy
}

fn cast(builder: Builder, buffer: Value, wanted: Type) -> Value {
    if buffer.ty() == wanted { buffer } else { memref::cast(builder, wanted, buffer) }
}

/// A tensor destination is only a hint, and bufferization fails if anything else still reads it. So it is dropped.
fn copy_by_value(op: Op) {
    let (source, wanted) = (op.operand(0), op.result().ty());
    op.replace_with(&[tensor::cast(Builder::before(op), wanted, source)]);
}
