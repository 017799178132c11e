//! The values of the forward sweep, as the reverse one reads them from the tape.

use rok_ir::{Address, BlockId, Instruction, Op, Type, Value};
use rustc_hash::FxHashMap;

use super::plan::Plan;
use super::tape::{Record, Saved};
use crate::TapeFunctions;
use crate::emit::{Emitter, Extent};
use crate::rule::Scope;

/// A record that has been popped. Its fields are loaded at the start of `block`, as they are first needed.
pub struct Popped {
    record: Record,
    block: BlockId,
    address: Value,
    loaded: FxHashMap<Saved, Value>,
}

pub struct Primals<'a> {
    pub plan: &'a Plan<'a>,
    /// The instructions that are cheaper to repeat than to save, by their results.
    constants: FxHashMap<Value, &'a Instruction>,
    pub exit: Popped,
    /// The block that is being reversed, and its record.
    pub current: Option<(usize, Popped)>,
}

impl Popped {
    pub fn new(out: &mut Emitter, scope: Scope) -> Popped {
        let block = out.new_block();
        let address = out.add_param(block, Type::Ptr);
        out.enter(block);
        Popped { record: Record::new(scope.host), block, address, loaded: FxHashMap::default() }
    }

    /// Fills `head` with the pop. The size of a record is known only once the code that reads it has been written.
    pub fn pop_before(
        self,
        out: &mut Emitter,
        functions: TapeFunctions,
        tape: Value,
        head: BlockId,
    ) -> Record {
        out.enter(head);
        let address = self.record.pop(out, functions, tape);
        out.jump_with(self.block, &[address]);
        self.record
    }

    fn get(&mut self, out: &mut Emitter, saved: Saved, ty: Type) -> Value {
        *self.loaded.entry(saved).or_insert_with(|| {
            let (current, access) = (out.current_block(), self.record.access(out.types, saved, ty));
            out.enter(self.block);
            let value = out.value(Op::Load { address: self.address, access }, ty);
            out.enter(current);
            value
        })
    }
}

impl<'a> Primals<'a> {
    pub fn new(plan: &'a Plan, exit: Popped) -> Self {
        let is_constant =
            |it: &&Instruction| matches!(it.op, Op::Constant(_) | Op::Undefined | Op::AddressOf(_));
        let constants = plan.instructions().map(|(_, it)| it).filter(is_constant);
        Primals { plan, constants: constants.map(|it| (it.results[0], it)).collect(), exit, current: None }
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.plan.body.value_types[value.index()]
    }

    /// Must not be called while a region is being written.
    pub fn saved(&mut self, out: &mut Emitter, saved: Saved, ty: Type) -> Value {
        let home = match saved {
            Saved::Value(value) | Saved::Extent(value, _) => Some(self.plan.homes[value.index()]),
            _ => None,
        };
        let is_in_loop = |block: usize| self.plan.is_in_loop[block];
        match &mut self.current {
            Some((block, popped)) if !is_in_loop(*block) || home.is_none_or(is_in_loop) => {
                popped.get(out, saved, ty)
            }
            _ => self.exit.get(out, saved, ty),
        }
    }

    pub fn value(&mut self, out: &mut Emitter, value: Value) -> Value {
        if let Some(code) = self.plan.facts.known.code(value) {
            return out.address_of(Address::Function(code));
        }
        match self.constants.get(&value) {
            Some(constant) => out.value(constant.op.clone(), self.type_of(value)),
            None => self.saved(out, Saved::Value(value), self.type_of(value)),
        }
    }

    pub fn extent(&mut self, out: &mut Emitter, shaped: Value, axis: usize) -> Extent {
        if let Some(known) = out.types.extents(self.type_of(shaped))[axis] {
            return Extent::Static(known as i64);
        }
        let count = self.saved(out, Saved::Extent(shaped, axis), Type::I64);
        Extent::Dynamic(out.as_type(count, out.types.index()))
    }

    pub fn extents(&mut self, out: &mut Emitter, shaped: Value) -> Vec<Extent> {
        (0..out.types.extents(self.type_of(shaped)).len())
            .map(|axis| self.extent(out, shaped, axis))
            .collect()
    }
}
