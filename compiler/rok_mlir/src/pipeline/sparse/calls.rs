//! Makes a call with tensors into one with buffers.
//!
//! The sparsifier passes a sparse tensor as its buffers, and then a struct of its extents and their lengths.

use crate::ir::{Builder, Op, OrBug, Result, Type, Value, bufferization, func, llvm};
use crate::marks::ALLOCATE_SCANNED;
use crate::pipeline::lowering::Lowering;
use crate::pipeline::parallel::Record;

/// `signature` is what the callee has now.
pub(super) fn pass_buffers(lowering: &mut Lowering, call: func::Call, signature: Type) -> Result {
    let (callee, call) = (call.callee(), *call);
    let (builder, pointer) = (Builder::before(call), Type::pointer(call.context()));
    let (parameters, result_types) = signature.signature().or_bug()?;
    let mut arguments = Vec::new();
    for operand in call.operands() {
        let types = &parameters[arguments.len()..];
        if operand.ty().is_sparse() {
            arguments.extend(record(call, types)?.load(builder, builder.reinterpret(operand, pointer)));
        } else if operand.ty().is_tensor() {
            arguments.push(
                bufferization::ToBuffer::create(builder, types[0], operand).with_read_only(true).result(),
            );
        } else {
            arguments.push(operand);
        }
    }
    let returned: Vec<Value> = builder.call(callee, &arguments, &result_types).results().collect();
    let (mut first, mut results) = (0, Vec::new());
    for ty in call.results().map(Value::ty) {
        let count = if ty.is_sparse() { field_count(&result_types[first..])? } else { 1 };
        results.push(if ty.is_sparse() {
            let record = record(call, &result_types[first..])?;
            let address = allocate(lowering, builder, record.size(builder));
            record.store(builder, address, &returned[first..first + count]);
            builder.reinterpret(address, ty)
        } else if ty.is_tensor() {
            bufferization::ToTensor::create(builder, ty, returned[first]).with_restrict(true).result()
        } else {
            returned[first]
        });
        first += count;
    }
    call.replace_with(&results);
    Ok(())
}

/// Of the sparse tensor that the types start with.
fn field_count(types: &[Type]) -> Result<usize> {
    Ok(types.iter().position(|ty| ty.is_structure()).or_bug()? + 1)
}

fn record(call: Op, types: &[Type]) -> Result<Record> {
    Record::new(call, types[..field_count(types)?].iter().copied())
}

fn allocate(lowering: &mut Lowering, builder: Builder, size: Value) -> Value {
    let (size, pointer) = (builder.index_to_i64(size), Type::pointer(builder.context()));
    if let Some(top) = lowering.define(ALLOCATE_SCANNED) {
        llvm::func(
            top,
            ALLOCATE_SCANNED,
            Type::llvm_function(builder.context(), &[size.ty()], Some(pointer), false),
        );
    }
    builder.llvm_call(ALLOCATE_SCANNED, &[size], Some(pointer)).result()
}
