//! One function's body: its blocks, its values, and which module emits each instruction.

use melior::ir::attribute::{IntegerAttribute, TypeAttribute};
use melior::ir::{BlockLike, Location, Region, RegionLike, Type};
use rok_ir::{Body, Function, Instruction, Op, Slot};

use super::cursor::Cursor;
use super::{Block, Dialects, Fault, Result, Shared, Value};
use crate::hatch::Hatch;

pub struct BodyEmitter<'c, 's> {
    pub shared: &'s Shared<'c, 's>,
    pub hatch: &'s Hatch<'c, 's>,
    pub function: &'s Function,
    pub body: &'s Body,
    pub dialects: Dialects,
    pub cursor: Cursor<'c, 's>,
    /// Indexed by `BlockId`.
    pub blocks: Vec<Block<'c>>,
    slots: Vec<Value<'c>>,
    values: Vec<Option<Value<'c>>>,
    /// Why a region of an escape-hatch op could not be emitted.
    pub region_fault: Option<Fault>,
}

impl<'c, 's> BodyEmitter<'c, 's> {
    pub fn emit(
        shared: &'s Shared<'c, 's>,
        hatch: &'s Hatch<'c, 's>,
        function: &'s Function,
        body: &'s Body,
        dialects: Dialects,
    ) -> Result<Region<'c>> {
        let region = Region::new();
        let location = shared.locations.location(function.span);
        let blocks: Vec<Block> = body.blocks.iter().map(|_| new_block(&region)).collect();
        let entry = *blocks.first().ok_or_else(|| Fault("a body has no block".into()))?;
        let cursor = Cursor { shared, block: entry, location };
        let slots = body.slots.iter().map(|slot| allocate_slot(&cursor, *slot)).collect::<Result<_>>()?;
        let values = vec![None; body.value_types.len()];
        let mut emitter = Self {
            shared,
            hatch,
            function,
            body,
            dialects,
            cursor,
            blocks,
            slots,
            values,
            region_fault: None,
        };
        emitter.add_block_parameters(location);
        emitter.emit_blocks()?;
        Ok(region)
    }

    fn add_block_parameters(&mut self, location: Location<'c>) {
        for (source, block) in self.body.blocks.iter().zip(&self.blocks) {
            for param in &source.params {
                self.values[param.index()] = Some(block.add_argument(self.type_of(*param), location));
            }
        }
    }

    fn emit_blocks(&mut self) -> Result<()> {
        for (index, block) in self.body.blocks.iter().enumerate() {
            self.cursor.block = self.blocks[index];
            self.emit_instructions(&block.instructions)?;
            self.cursor.location = self.shared.locations.location(block.terminator_span);
            self.terminate(&block.terminator)?;
        }
        Ok(())
    }

    pub fn emit_instructions(&mut self, instructions: &'s [Instruction]) -> Result<()> {
        for instruction in instructions {
            self.cursor.location = self.shared.locations.location(instruction.span);
            let values = self.emit_instruction(instruction)?;
            instruction.results.iter().zip(values).for_each(|(result, value)| self.bind(*result, value));
        }
        Ok(())
    }

    /// Emits into a block of a nested region, then carries on where it was.
    pub fn inside<T>(&mut self, block: Block<'c>, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.cursor;
        self.cursor.block = block;
        let result = emit(self);
        self.cursor = outer;
        result
    }

    fn emit_instruction(&mut self, instruction: &'s Instruction) -> Result<Vec<Value<'c>>> {
        let results = &instruction.results;
        let nothing = |()| Vec::new();
        match &instruction.op {
            Op::Overflowing(op, left, right) => self.overflowing(*op, *left, *right),
            Op::LlvmIntrinsic { name, arguments } => {
                self.intrinsic(name, &self.values(arguments)?, &self.types_of(results))
            }
            Op::Store { address, value, access } => self.store(*address, *value, access).map(nothing),
            Op::Copy { to, from, size, may_overlap, alias_class } => {
                let name = if *may_overlap { "llvm.intr.memmove" } else { "llvm.intr.memcpy" };
                self.bulk_memory(name, [*to, *from, *size], *alias_class)
            }
            Op::Fill { to, byte, size } => self.bulk_memory("llvm.intr.memset", [*to, *byte, *size], None),
            Op::KeepAlive(pointer) => self.keep_alive(*pointer),
            Op::Call { callee, arguments } => self.call(*callee, arguments),
            Op::CallIndirect { callee, arguments, c_signature } => {
                self.call_indirect(*callee, arguments, results, c_signature.as_deref())
            }
            Op::Assert { condition, message } => {
                self.check(self.value(*condition)?, message, instruction.span).map(nothing)
            }
            Op::If { condition, then, otherwise } => {
                self.structured_if(*condition, [then, otherwise], results)
            }
            Op::Hatch(op) => self.hatch_op(instruction, op),
            op => {
                let result = results.first().ok_or_else(|| Fault(format!("{op:?} has no result")))?;
                Ok(vec![self.emit_value(op, self.body.value_types[result.index()])?])
            }
        }
    }

    /// The instructions that have exactly one result.
    fn emit_value(&mut self, op: &Op, result: rok_ir::Type) -> Result<Value<'c>> {
        match op {
            Op::Constant(bits) => self.constant(*bits, result),
            Op::Undefined => self.undefined(result),
            Op::AddressOf(address) => self.cursor.address_of(*address),
            Op::SlotAddress(slot) => Ok(self.slots[slot.index()]),
            Op::Unary(op, operand) => self.unary(*op, *operand),
            Op::Binary(op, left, right) => self.binary(*op, *left, *right),
            Op::Compare(comparison, left, right) => self.compare(*comparison, *left, *right),
            Op::Cast(op, operand) => self.cast(*op, *operand, result),
            Op::Select { condition, then, otherwise } => self.select(*condition, *then, *otherwise),
            Op::ElementAddress { base, index, stride, is_in_bounds } => {
                self.element_address(self.value(*base)?, self.value(*index)?, *stride, *is_in_bounds)
            }
            Op::Load { address, access } => self.load(*address, access, result),
            Op::Allocate { size, is_scanned } => self.cursor.allocate(self.value(*size)?, *is_scanned),
            Op::Opaque(operand) => self.opaque(*operand),
            Op::MemRefFromRaw { pointer, extents } => self.memref_from_raw(*pointer, extents, result),
            _ => Err(Fault(format!("{op:?} does not have one result"))),
        }
    }

    /// Room for one value, made at the start of the entry block so that a loop does not grow the stack.
    pub fn stack_room(&self, ty: Type<'c>) -> Result<Value<'c>> {
        let (entry, types) = (self.blocks[0], &self.shared.types);
        let one = IntegerAttribute::new(types.i32, 1);
        let count = self.cursor.op("llvm.mlir.constant").attribute("value", one).results(&[types.i32]);
        let count = entry.insert_operation(0, count.build()?).result(0)?.into();
        let room = self.cursor.op("llvm.alloca").operands(&[count]).results(&[types.pointer]);
        let room = room.attribute("elem_type", TypeAttribute::new(ty)).build()?;
        Ok(entry.insert_operation(1, room).result(0)?.into())
    }

    pub fn bind(&mut self, name: rok_ir::Value, value: Value<'c>) {
        self.values[name.index()] = Some(value);
    }

    pub fn value(&self, name: rok_ir::Value) -> Result<Value<'c>> {
        self.values[name.index()].ok_or_else(|| Fault(format!("{name:?} is used before it is defined")))
    }

    pub fn values(&self, names: &[rok_ir::Value]) -> Result<Vec<Value<'c>>> {
        names.iter().map(|name| self.value(*name)).collect()
    }

    pub fn mir_type_of(&self, name: rok_ir::Value) -> rok_ir::Type {
        self.body.value_types[name.index()]
    }

    pub fn type_of(&self, name: rok_ir::Value) -> Type<'c> {
        self.shared.types.of(self.mir_type_of(name))
    }

    pub fn types_of(&self, names: &[rok_ir::Value]) -> Vec<Type<'c>> {
        names.iter().map(|name| self.type_of(*name)).collect()
    }

    /// Picks an op's name in this function's dialects.
    pub fn named(&self, llvm: &'static str, structured: &'static str) -> &'static str {
        match self.dialects {
            Dialects::Llvm => llvm,
            Dialects::Structured => structured,
        }
    }
}

pub fn new_block<'c>(region: &impl RegionLike<'c, 'c>) -> Block<'c> {
    region.append_block(melior::ir::Block::new(&[]))
}

fn allocate_slot<'c>(entry: &Cursor<'c, '_>, slot: Slot) -> Result<Value<'c>> {
    let types = &entry.shared.types;
    entry
        .op("llvm.alloca")
        .operands(&[entry.integer(1, types.i32)?])
        .attribute("elem_type", TypeAttribute::new(types.bytes(slot.size)?))
        .integer("alignment", slot.align.max(1))
        .value(entry.block, types.pointer)
}
