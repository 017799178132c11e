//! One function's body: its blocks, its values, and which module emits each instruction.

use rok_ir::{Body, Function, Instruction, Op, VariableId};
use rustc_hash::FxHashMap;

use super::{Dialects, Shared, variables};
use crate::hatch::Hatch;
use crate::ir::{self, Block, Builder, Failure, OpName, OrBug, Result, Type, Value, llvm};

pub struct BodyEmitter<'s> {
    pub shared: &'s Shared<'s>,
    pub hatch: &'s Hatch<'s>,
    pub function: &'s Function,
    pub body: &'s Body,
    pub dialects: Dialects,
    /// Where the next op goes.
    pub at: Builder,
    /// Indexed by `BlockId`.
    pub blocks: Vec<Block>,
    slots: Vec<Value>,
    values: Vec<Option<Value>>,
    pub variable_slots: FxHashMap<VariableId, Value>,
    pub hides_tensors: bool,
    /// Why a region of an escape-hatch op could not be emitted.
    pub region_failure: Option<Failure>,
}

impl<'s> BodyEmitter<'s> {
    /// Fills `definition`, which has no block yet.
    pub fn emit(
        shared: &'s Shared<'s>,
        hatch: &'s Hatch<'s>,
        function: &'s Function,
        body: &'s Body,
        definition: ir::Op,
    ) -> Result {
        let dialects = if definition.is(llvm::FUNC) { Dialects::Llvm } else { Dialects::Structured };
        let blocks: Vec<Block> = body.blocks.iter().map(|_| definition.add_block(0, &[])).collect();
        let at = Builder::at_end(*blocks.first().or_bug()?);
        let (slots, values) = (Vec::new(), vec![None; body.value_types.len()]);
        let (variable_slots, hides_tensors) = (FxHashMap::default(), variables::must_hide_tensors(body));
        Self {
            shared,
            hatch,
            function,
            body,
            dialects,
            at,
            blocks,
            slots,
            values,
            variable_slots,
            hides_tensors,
            region_failure: None,
        }
        .emit_blocks()
    }

    fn emit_blocks(&mut self) -> Result {
        for slot in &self.body.slots {
            let alloca = self.stack_slot(self.at, self.shared.types.i8.array(slot.size));
            self.slots.push(alloca.with_alignment(slot.align.max(1) as i64).result());
        }
        for (source, block) in self.body.blocks.iter().zip(&self.blocks) {
            for param in &source.params {
                self.values[param.index()] = Some(block.add_argument(self.type_of(*param), self.at.location));
            }
        }
        for (index, block) in self.body.blocks.iter().enumerate() {
            self.at = Builder::append(self.blocks[index], self.at.location);
            self.emit_instructions(&block.instructions)?;
            self.at.location = self.shared.locations.location(block.terminator_span);
            self.terminate(&block.terminator)?;
        }
        Ok(())
    }

    pub fn emit_instructions(&mut self, instructions: &'s [Instruction]) -> Result {
        for instruction in instructions {
            self.at.location = self.shared.locations.location(instruction.span);
            let values = self.emit_instruction(instruction)?;
            instruction.results.iter().zip(values).for_each(|(result, value)| self.bind(*result, value));
        }
        Ok(())
    }

    /// Emits into a block of a nested region, then carries on where it was.
    pub fn inside(&mut self, block: Block, emit: impl FnOnce(&mut Self) -> Result) -> Result {
        let outer = self.at;
        self.at = Builder::append(block, outer.location);
        let outcome = emit(self);
        self.at = outer;
        outcome
    }

    fn emit_instruction(&mut self, instruction: &'s Instruction) -> Result<Vec<Value>> {
        let results = &instruction.results;
        let op = match &instruction.op {
            Op::Store { address, value, access } => self.store(*address, *value, access)?,
            Op::Copy { to, from, size, may_overlap, alias_class } => {
                let name = if *may_overlap { llvm::INTR_MEMMOVE } else { llvm::INTR_MEMCPY };
                self.bulk_memory(name, [*to, *from, *size], *alias_class)?
            }
            Op::Fill { to, byte, size } => self.bulk_memory(llvm::INTR_MEMSET, [*to, *byte, *size], None)?,
            Op::KeepAlive(pointer) => self.empty_assembly("r", self.value(*pointer)?),
            Op::If { condition, then, otherwise } => {
                self.structured_if(*condition, [then, otherwise], results)?
            }
            Op::Atomic { op, operands } => return self.atomic(*op, operands, results),
            Op::Hatch(op) => self.hatch_op(instruction, op)?,
            Op::Overflowing(op, left, right) => return self.overflowing(*op, *left, *right),
            Op::LlvmIntrinsic { name, arguments } => {
                return Ok(self.intrinsic(name, &self.values(arguments)?, &self.types_of(results)));
            }
            Op::Call { callee, arguments } => return self.call(*callee, arguments),
            Op::CallIndirect { callee, arguments, c_signature } => {
                return self.call_indirect(*callee, arguments, results, c_signature.as_deref());
            }
            Op::Variable { variable, values } => {
                return self.show_variable(*variable, values).map(|()| vec![]);
            }
            Op::Assert { condition, message } => {
                self.check(self.value(*condition)?, message, instruction.span);
                return Ok(Vec::new());
            }
            op => return Ok(vec![self.emit_value(op, self.mir_type_of(*results.first().or_bug()?))?]),
        };
        Ok(op.results().collect())
    }

    /// The instructions that have exactly one result.
    fn emit_value(&mut self, op: &Op, result: rok_ir::Type) -> Result<Value> {
        match op {
            Op::Constant(bits) => self.constant(*bits, result),
            Op::Undefined => self.undefined(result),
            Op::AddressOf(address) => Ok(self.shared.address_of(self.at, *address)),
            Op::SlotAddress(slot) => Ok(self.slots[slot.index()]),
            Op::Unary(op, operand) => self.unary(*op, *operand),
            Op::Binary(op, left, right) => self.binary(*op, *left, *right),
            Op::Compare(comparison, left, right) => self.compare(*comparison, *left, *right),
            Op::Cast(op, operand) => self.cast(*op, *operand, result),
            Op::Select { condition, then, otherwise } => self.select(*condition, *then, *otherwise),
            Op::ElementAddress { base, index, stride, is_in_bounds } => {
                Ok(self.element_address(self.value(*base)?, self.value(*index)?, *stride, *is_in_bounds))
            }
            Op::Load { address, access } => self.load(*address, access, result),
            Op::Allocate { size, is_scanned } => {
                Ok(self.shared.allocate(self.at, self.value(*size)?, *is_scanned))
            }
            Op::Opaque(operand) => self.opaque(*operand),
            Op::MemRefFromRaw { pointer, extents } => self.memref_from_raw(*pointer, extents, result),
            _ => Err(Failure::bug(format!("{op:?} does not have one result"))),
        }
    }

    pub fn bind(&mut self, name: rok_ir::Value, value: Value) {
        self.values[name.index()] = Some(value);
    }

    pub fn value(&self, name: rok_ir::Value) -> Result<Value> {
        self.values[name.index()]
            .ok_or_else(|| Failure::bug(format!("{name:?} is used before it is defined")))
    }

    pub fn values(&self, names: &[rok_ir::Value]) -> Result<Vec<Value>> {
        names.iter().map(|name| self.value(*name)).collect()
    }

    pub fn mir_type_of(&self, name: rok_ir::Value) -> rok_ir::Type {
        self.body.value_types[name.index()]
    }

    pub fn type_of(&self, name: rok_ir::Value) -> Type {
        self.shared.types.of(self.mir_type_of(name))
    }

    pub fn types_of(&self, names: &[rok_ir::Value]) -> Vec<Type> {
        names.iter().map(|name| self.type_of(*name)).collect()
    }

    /// Picks an op's name in this function's dialects.
    pub fn pick(&self, llvm: OpName, structured: OpName) -> OpName {
        match self.dialects {
            Dialects::Llvm => llvm,
            Dialects::Structured => structured,
        }
    }
}
