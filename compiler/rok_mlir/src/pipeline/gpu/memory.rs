//! Device memory, which without a device is ordinary memory.

use crate::ir::{Builder, Op, Result, Type, Value};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::parallel::Record;
use crate::pipeline::parallel::index::Index;

const DESCRIPTOR: &str = "!llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>";

/// The operands after the tokens that the op waits for.
fn last_operands<const COUNT: usize>(op: Op) -> [Value; COUNT] {
    let first = op.operands().len() - COUNT;
    std::array::from_fn(|index| op.operand(first + index))
}

pub(super) fn allocate(lowering: &mut Lowering, op: Op) -> Result<Value> {
    let (builder, ty) = (Builder::before(op), row_major(op, op.result().ty())?);
    let mut extents = op.operands();
    extents.retain(|operand| !operand.ty().is_pointer());
    if !lowering.settings.has_gpu {
        return Ok(builder.allocate_unmanaged(ty, &extents));
    }
    let is_shared = builder.index(op.attribute("hostShared").is_some().into());
    let size = byte_size(builder, op, ty, &extents)?.value;
    let memory = lowering.ask_pointer(builder, "device_allocate", &[size, is_shared])?;
    view(builder, memory, builder.index(0), ty, &extents)
}

pub(super) fn free(lowering: &mut Lowering, op: Op) -> Result {
    let (builder, [buffer]) = (Builder::before(op), last_operands(op));
    if lowering.settings.has_gpu {
        return lowering.perform(builder, "device_free", &[first_element(builder, op, buffer)?]);
    }
    builder.op("memref.dealloc", &[buffer], &[], &[]);
    Ok(())
}

pub(super) fn copy(lowering: &mut Lowering, op: Op) -> Result {
    let (builder, [to, from]) = (Builder::before(op), last_operands(op));
    if lowering.settings.has_gpu {
        return copy_with_driver(lowering, op, to, from);
    }
    builder.op("memref.copy", &[from, to], &[], &[]);
    Ok(())
}

/// The driver fills only with words of up to 32 bits, so for a device this fills a buffer on the host first.
pub(super) fn fill(lowering: &mut Lowering, op: Op) -> Result {
    let (builder, [buffer, value]) = (Builder::before(op), last_operands(op));
    let fill = |target: Value| {
        let text = format!("linalg.fill ins(%0 : {}) outs(%1 : {})\nreturn", value.ty(), target.ty());
        builder.splice(&[value, target], &[], &text).map(drop)
    };
    if !lowering.settings.has_gpu {
        return fill(buffer);
    }
    let staged = builder
        .allocate_unmanaged(row_major(op, buffer.ty())?, &builder.dynamic_extents(buffer, buffer.ty()));
    fill(staged)?;
    copy_with_driver(lowering, op, buffer, staged)?;
    builder.op("memref.dealloc", &[staged], &[], &[]);
    Ok(())
}

fn copy_with_driver(lowering: &mut Lowering, op: Op, to: Value, from: Value) -> Result {
    let builder = Builder::before(op);
    let size = byte_size(builder, op, from.ty(), &builder.dynamic_extents(from, from.ty()))?.value;
    let arguments = [first_element(builder, op, to)?, first_element(builder, op, from)?, size];
    lowering.perform(builder, "device_copy", &arguments)
}

fn row_major(op: Op, ty: Type) -> Result<Type> {
    let refusal =
        || op.refuse(&format!("`{ty}` is not row-major device memory, and others are not supported yet"));
    ty.buffer().filter(|plain| *plain == ty && ty.is_memref()).ok_or_else(refusal)
}

pub(super) fn byte_size(builder: Builder, op: Op, ty: Type, dynamic_extents: &[Value]) -> Result<Index> {
    let element = builder.number(Record::new(op, [ty.element()])?.size(builder)?);
    let fixed = ty.extents().into_iter().flatten().fold(element, |size, extent| size * extent);
    Ok(dynamic_extents.iter().fold(fixed, |size, extent| size * *extent))
}

fn first_element(builder: Builder, op: Op, buffer: Value) -> Result<Value> {
    let text = format!(
        "%index = memref.extract_aligned_pointer_as_index %0 : {} -> index
         %address = arith.index_cast %index : index to i64
         %pointer = llvm.inttoptr %address : i64 to !llvm.ptr
         return %pointer : !llvm.ptr",
        row_major(op, buffer.ty())?
    );
    builder.splice_one(&[buffer], Type::pointer(builder.context()), &text)
}

/// The row-major buffer that starts `offset` bytes into `memory`.
pub(super) fn view(
    builder: Builder,
    memory: Value,
    offset: Value,
    ty: Type,
    extents: &[Value],
) -> Result<Value> {
    let text = format!(
        "%empty = llvm.mlir.zero : {DESCRIPTOR}
         %allocated = llvm.insertvalue %0, %empty[0] : {DESCRIPTOR}
         %aligned = llvm.insertvalue %0, %allocated[1] : {DESCRIPTOR}
         %bytes = builtin.unrealized_conversion_cast %aligned : {DESCRIPTOR} to memref<?xi8>
         return %bytes : memref<?xi8>"
    );
    let bytes = builder.splice_one(&[memory], Type::parse(builder.context(), "memref<?xi8>")?, &text)?;
    Ok(builder.value("memref.view", &[&[bytes, offset], extents].concat(), ty))
}
