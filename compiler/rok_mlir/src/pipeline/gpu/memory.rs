//! Device memory, which without a device is ordinary memory.

use super::device;
use crate::ir::{Builder, Number, Op, Result, Type, Value, descriptor, gpu, llvm, memref};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::parallel::Record;

pub(super) fn allocate(lowering: &mut Lowering, op: gpu::Alloc) -> Result<Value> {
    let (builder, ty, extents) =
        (Builder::before(*op), row_major(*op, op.result().ty())?, op.dynamic_sizes());
    if !lowering.settings.has_gpu {
        return Ok(memref::alloc(builder, ty, &extents, &[]));
    }
    let is_shared = builder.index(op.host_shared().into());
    let size = byte_size(builder, *op, ty, &extents)?.value;
    let ptx = device::ptx_address(lowering, builder);
    let memory = lowering.runtime_pointer(builder, "device_allocate", &[ptx, size, is_shared]);
    Ok(view(builder, memory, builder.index(0), ty, &extents))
}

pub(super) fn free(lowering: &mut Lowering, op: gpu::Dealloc) -> Result {
    let builder = Builder::before(*op);
    if lowering.settings.has_gpu {
        lowering.call_runtime(builder, "device_free", &[first_element(*op, op.memref())?]);
    } else {
        memref::dealloc(builder, op.memref());
    }
    Ok(())
}

pub(super) fn copy(lowering: &mut Lowering, op: gpu::Memcpy) -> Result {
    if lowering.settings.has_gpu {
        return copy_with_driver(lowering, *op, op.dst(), op.src());
    }
    memref::copy(Builder::before(*op), op.src(), op.dst());
    Ok(())
}

/// The driver fills only with words of up to 32 bits, so for a device this fills a buffer on the host first.
pub(super) fn fill(lowering: &mut Lowering, op: gpu::Memset) -> Result {
    let (builder, buffer) = (Builder::before(*op), op.dst());
    if !lowering.settings.has_gpu {
        builder.fill(op.value(), buffer);
        return Ok(());
    }
    let ty = row_major(*op, buffer.ty())?;
    let staged = memref::alloc(builder, ty, &builder.dynamic_extents(buffer, ty), &[]);
    builder.fill(op.value(), staged);
    copy_with_driver(lowering, *op, buffer, staged)?;
    memref::dealloc(builder, staged);
    Ok(())
}

fn copy_with_driver(lowering: &mut Lowering, op: Op, to: Value, from: Value) -> Result {
    let builder = Builder::before(op);
    let size = byte_size(builder, op, from.ty(), &builder.dynamic_extents(from, from.ty()))?.value;
    let ptx = device::ptx_address(lowering, builder);
    lowering.call_runtime(
        builder,
        "device_copy",
        &[ptx, first_element(op, to)?, first_element(op, from)?, size],
    );
    Ok(())
}

fn row_major(op: Op, ty: Type) -> Result<Type> {
    if ty.is_row_major() {
        Ok(ty)
    } else {
        Err(op.unsupported(format!("device memory that is not row-major, as `{ty}`,")))
    }
}

pub(super) fn byte_size(builder: Builder, op: Op, ty: Type, dynamic_extents: &[Value]) -> Result<Number> {
    let element = builder.number(Record::new(op, [ty.element()])?.size(builder));
    let fixed = ty.extents().into_iter().flatten().fold(element, |size, extent| size * extent);
    Ok(dynamic_extents.iter().fold(fixed, |size, extent| size * *extent))
}

fn first_element(op: Op, buffer: Value) -> Result<Value> {
    row_major(op, buffer.ty()).map(|_| Builder::before(op).base_pointer(buffer))
}

/// The row-major buffer that starts `offset` bytes into `memory`.
pub(super) fn view(builder: Builder, memory: Value, offset: Value, ty: Type, extents: &[Value]) -> Value {
    let bytes = Type::memref(&[None], Type::integer(builder.context(), 8));
    let mut fields = llvm::mlir_zero(builder, Type::descriptor(builder.context(), 1));
    for field in [descriptor::ALLOCATED, descriptor::ALIGNED] {
        fields = llvm::insertvalue(builder, fields, memory, &[field]);
    }
    memref::view(builder, ty, builder.reinterpret(fields, bytes), offset, extents)
}
