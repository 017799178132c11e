//! Materializes tensors, as immutable buffers, wherever they cross a block's edge, a call or memory.

use rustc_hash::FxHashMap;

use crate::ir::{
    Attribute, Block, Builder, Dialect, Op, OrBug, Result, Type, Use, Value, arith, bufferization, rok,
    tensor,
};

pub(super) fn mentions_tensors(function: Op) -> bool {
    function_type(function).is_some_and(holds_tensor)
        || function.inner_values().into_iter().any(|value| holds_tensor(value.ty()))
}

fn function_type(function: Op) -> Option<Type> {
    function.attribute("function_type")?.as_type()
}

fn holds_tensor(ty: Type) -> bool {
    ty.is_tensor()
        || ty.signature().is_some_and(|(inputs, results)| inputs.into_iter().chain(results).any(holds_tensor))
}

/// The type with each tensor in it replaced by its buffer.
fn materialized_type(ty: Type, user: Op) -> Result<Type> {
    if let Some((inputs, results)) = ty.signature() {
        let all = |types: Vec<Type>| {
            types.into_iter().map(|ty| materialized_type(ty, user)).collect::<Result<Vec<_>>>()
        };
        return Ok(Type::function(user.context(), &all(inputs)?, &all(results)?));
    }
    if ty.is_tensor() {
        ty.buffer().ok_or_else(|| user.invalid(format!("no buffer can hold a `{ty}`")))
    } else {
        Ok(ty)
    }
}

/// Whether the op's tensor operands and results are materialized. The `builtin` casts stand for loads and stores.
fn is_boundary(op: Op) -> bool {
    matches!(op.dialect(), Dialect::FUNC | Dialect::CF | Dialect::BUILTIN)
}

pub(super) fn to_buffer(builder: Builder, tensor: Value) -> Result<Value> {
    let ty = materialized_type(tensor.ty(), tensor.producer().unwrap_or(tensor.block().parent()))?;
    Ok(bufferization::ToBuffer::create(builder, ty, tensor).with_read_only(true).result())
}

/// The tensor is not writable, so bufferization copies it before any update.
pub(super) fn read_buffer(builder: Builder, buffer: Value, tensor: Type) -> Value {
    bufferization::ToTensor::create(builder, tensor, buffer).with_restrict(true).result()
}

pub(super) fn materialize(function: Op) -> Result {
    let signature = materialized_type(function_type(function).or_bug()?, function)?;
    function.set_attribute("function_type", Attribute::of_type(signature));
    for value in function.inner_values().into_iter().filter(|value| holds_tensor(value.ty())) {
        if value.ty().is_tensor() {
            Tensor { function, value, ty: value.ty(), buffer: None, readers: FxHashMap::default() }
                .rewrite_uses()?;
        } else {
            value.set_type(materialized_type(value.ty(), function)?);
        }
    }
    Ok(())
}

/// One tensor, while its uses are being rewritten.
struct Tensor {
    function: Op,
    value: Value,
    ty: Type,
    buffer: Option<Value>,
    /// For each block that reads the buffer, the tensor that it reads it through.
    readers: FxHashMap<Block, Value>,
}

impl Tensor {
    fn rewrite_uses(mut self) -> Result {
        let (uses, home) = (self.value.uses(), self.value.block());
        let starts_as_buffer = self.value.producer().map_or(home.parent() == self.function, is_boundary);
        if starts_as_buffer {
            self.value.set_type(materialized_type(self.ty, self.value.producer().unwrap_or(self.function))?);
            self.buffer = Some(self.value);
        }
        for operand in uses {
            if is_boundary(operand.op) {
                operand.set(self.buffer()?);
            } else if starts_as_buffer || operand.op.ancestor_in(home).is_none() {
                operand.set(self.reader(operand)?);
            }
        }
        Ok(())
    }

    fn buffer(&mut self) -> Result<Value> {
        match self.buffer {
            Some(buffer) => Ok(buffer),
            None => Ok(*self.buffer.insert(to_buffer(Builder::after_definition(self.value), self.value)?)),
        }
    }

    fn reader(&mut self, operand: Use) -> Result<Value> {
        let home = self.value.block();
        let is_beside = |op: &Op| op.block() == home || op.parent() == Some(self.function);
        let block = operand.op.ancestors().find(is_beside).or_bug()?.block();
        if let Some(reader) = self.readers.get(&block) {
            return Ok(*reader);
        }
        let builder =
            if block == home { Builder::after_definition(self.value) } else { Builder::at_start(block) };
        let reader = match self.value.producer().filter(|op| is_free_to_repeat(*op)) {
            Some(producer) => builder.copy(producer).result(),
            None => read_buffer(builder, self.buffer()?, self.ty),
        };
        self.readers.insert(block, reader);
        Ok(reader)
    }
}

fn is_free_to_repeat(op: Op) -> bool {
    matches!(op.name(), tensor::EMPTY | arith::CONSTANT)
}

/// Makes sure that bufferization never writes to the buffer of a materialized tensor. Runs last before it, because
/// canonicalization would undo this.
///
/// The analysis sees `to_buffer` as one read. A second at the end of the block makes it preserve the contents
/// that far, and beyond the block nothing has a writable alias. In a nested region a later iteration of a loop
/// could have one, so there the buffer is a copy.
pub(super) fn protect(function: Op) {
    function.descendants_named(rok::FUSION_BARRIER).into_iter().for_each(Op::erase);
    for op in function.descendants_named(bufferization::TO_BUFFER) {
        let tensor = op.operand(0);
        if op.parent() == Some(function) {
            Builder::at_end(op.block()).copy(op);
        } else if tensor.produced_by(bufferization::TO_TENSOR).is_none() {
            op.set_operand(
                0,
                bufferization::alloc_tensor(Builder::before(op), tensor.ty(), &[], Some(tensor), None),
            );
        }
    }
}
