//! Brings tensors to rest wherever they cross a block's edge, a call or memory.

use rustc_hash::FxHashMap;

use super::KEEP;
use crate::ir::{Attribute, Block, Builder, Failed, Op, Result, Type, Use, Value};

const TO_BUFFER: &str = "bufferization.to_buffer";
const TO_TENSOR: &str = "bufferization.to_tensor";

pub(super) fn mentions_tensors(function: Op) -> bool {
    function_type(function).is_some_and(holds_tensor)
        || values(function).into_iter().any(|value| holds_tensor(value.ty()))
}

fn function_type(function: Op) -> Option<Type> {
    function.attribute("function_type")?.as_type()
}

fn holds_tensor(ty: Type) -> bool {
    ty.is_tensor()
        || ty.signature().is_some_and(|(inputs, results)| inputs.into_iter().chain(results).any(holds_tensor))
}

fn values(function: Op) -> Vec<Value> {
    let mut values: Vec<Value> = function.blocks().flat_map(Block::arguments).collect();
    for op in function.descendants() {
        values.extend(op.results().chain(op.blocks().flat_map(Block::arguments)));
    }
    values
}

/// The type with each tensor in it replaced by its buffer.
fn resting_type(ty: Type, user: Op) -> Result<Type> {
    if let Some((inputs, results)) = ty.signature() {
        let rest =
            |types: Vec<Type>| types.into_iter().map(|ty| resting_type(ty, user)).collect::<Result<Vec<_>>>();
        return Ok(Type::function(user.context(), &rest(inputs)?, &rest(results)?));
    }
    if ty.is_tensor() {
        ty.buffer().ok_or_else(|| user.refuse(&format!("no buffer can hold a `{ty}`")))
    } else {
        Ok(ty)
    }
}

/// Whether the op's tensor operands and results are at rest. The casts are loads and stores.
fn is_boundary(op: Op) -> bool {
    matches!(op.dialect(), "func" | "cf" | "builtin")
}

pub(super) fn to_buffer(builder: Builder, tensor: Value) -> Result<Value> {
    let ty = resting_type(tensor.ty(), tensor.producer().unwrap_or(tensor.block().parent()))?;
    Ok(builder.op(TO_BUFFER, &[tensor], &[ty], &[("read_only", Attribute::unit(builder.context()))]).result())
}

/// The tensor is not writable, so bufferization copies it before any update.
pub(super) fn read_buffer(builder: Builder, buffer: Value, tensor: Type) -> Value {
    builder.op(TO_TENSOR, &[buffer], &[tensor], &[("restrict", Attribute::unit(builder.context()))]).result()
}

pub(super) fn bring_to_rest(function: Op) -> Result {
    let signature = resting_type(function_type(function).ok_or(Failed)?, function)?;
    function.set_attribute("function_type", Attribute::of_type(signature));
    for value in values(function).into_iter().filter(|value| holds_tensor(value.ty())) {
        if value.ty().is_tensor() {
            Tensor { function, value, ty: value.ty(), buffer: None, readers: FxHashMap::default() }
                .settle()?;
        } else {
            value.set_type(resting_type(value.ty(), function)?);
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
    fn settle(mut self) -> Result {
        let (uses, home) = (self.value.uses(), self.value.block());
        let is_born_at_rest = self.value.producer().map_or(home.parent() == self.function, is_boundary);
        if is_born_at_rest {
            self.value.set_type(resting_type(self.ty, self.value.producer().unwrap_or(self.function))?);
            self.buffer = Some(self.value);
        }
        for operand in uses {
            if is_boundary(operand.op) {
                operand.set(self.buffer()?);
            } else if is_born_at_rest || operand.op.ancestor_in(home).is_none() {
                operand.set(self.reader(operand)?);
            }
        }
        Ok(())
    }

    fn buffer(&mut self) -> Result<Value> {
        match self.buffer {
            Some(buffer) => Ok(buffer),
            None => Ok(*self.buffer.insert(to_buffer(Builder::after_definition(self.value)?, self.value)?)),
        }
    }

    fn reader(&mut self, operand: Use) -> Result<Value> {
        let home = self.value.block();
        let is_beside = |op: &Op| op.block() == home || op.parent() == Some(self.function);
        let block = operand.op.ancestors().find(is_beside).ok_or(Failed)?.block();
        if let Some(reader) = self.readers.get(&block) {
            return Ok(*reader);
        }
        let builder =
            if block == home { Builder::after_definition(self.value)? } else { Builder::at_start(block)? };
        let reader = match self.value.producer().filter(|op| is_free_to_repeat(*op)) {
            Some(producer) => builder.copy(producer).result(),
            None => read_buffer(builder, self.buffer()?, self.ty),
        };
        self.readers.insert(block, reader);
        Ok(reader)
    }
}

fn is_free_to_repeat(op: Op) -> bool {
    matches!(op.name(), "tensor.empty" | "arith.constant")
}

/// Makes sure that bufferization never writes to a buffer that has come to rest. Runs last before it, because
/// canonicalization would undo this.
///
/// The analysis sees `to_buffer` as one read. A second at the end of the block makes it preserve the contents
/// that far, and beyond the block nothing has a writable alias. In a nested region a later trip of a loop
/// could have one, so there the buffer is a copy.
pub(super) fn protect(function: Op) -> Result {
    for op in function.descendants() {
        if op.name() == KEEP {
            op.erase();
        } else if op.name() == TO_BUFFER && op.parent() == Some(function) {
            Builder::at_end(op.block())?.copy(op);
        } else if op.name() == TO_BUFFER && op.operand(0).produced_by(TO_TENSOR).is_none() {
            let (tensor, segments) = (op.operand(0), Attribute::segments(op.context(), &[0, 1, 0]));
            let attributes = [("operandSegmentSizes", segments)];
            let copy =
                Builder::before(op).op("bufferization.alloc_tensor", &[tensor], &[tensor.ty()], &attributes);
            op.set_operand(0, copy.result());
        }
    }
    Ok(())
}
