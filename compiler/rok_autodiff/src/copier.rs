//! Copies a body instruction by instruction, so that some can be replaced on the way.

use rok_ir::{BlockId, Body, HatchRegion, Instruction, Op, Terminator, Type, Value, Values};
use rustc_hash::FxHashMap;

use crate::emit::Emitter;
use crate::hatch;
use crate::types::Types;

/// An instruction outside any region: its block, and its position there.
pub type Place = (usize, usize);

/// What the values of one body have become in another.
pub struct Renaming<'b> {
    pub body: &'b Body,
    values: FxHashMap<Value, Value>,
}

impl<'b> Renaming<'b> {
    pub fn new(body: &'b Body) -> Self {
        Renaming { body, values: FxHashMap::default() }
    }

    pub fn get(&self, old: Value) -> Value {
        self.values[&old]
    }

    pub fn all(&self, old: &[Value]) -> Vec<Value> {
        old.iter().map(|value| self.get(*value)).collect()
    }

    pub fn define(&mut self, old: &[Value], new: &[Value]) {
        self.values.extend(old.iter().copied().zip(new.iter().copied()));
    }

    pub fn types(&self, old: &[Value]) -> Vec<Type> {
        old.iter().map(|value| self.body.value_types[value.index()]).collect()
    }

    fn renew(&mut self, out: &mut Emitter, value: &mut Value) {
        let new = out.fresh_value(self.body.value_types[value.index()]);
        self.values.insert(std::mem::replace(value, new), new);
    }

    fn rename(&mut self, out: &mut Emitter, instruction: &mut Instruction) {
        if let Op::Hatch(op) = &mut instruction.op {
            let params = op.regions.iter_mut().flatten().flat_map(|region| &mut region.params);
            params.for_each(|param| self.renew(out, &mut param.value));
        }
        // An `If` reads the values that its arms yield, so those come first.
        instruction.op.nested_mut().into_iter().flatten().for_each(|nested| self.rename(out, nested));
        instruction.op.for_each_operand_mut(|value| *value = self.get(*value));
        instruction.results.iter_mut().for_each(|result| self.renew(out, result));
    }

    pub fn copy(&mut self, out: &mut Emitter, instruction: &Instruction) {
        out.span = instruction.span;
        if let (Op::Constant(_) | Op::AddressOf(_), [result]) = (&instruction.op, &instruction.results[..]) {
            // This way the builder knows the constant.
            let new = out.value(instruction.op.clone(), self.body.value_types[result.index()]);
            return self.define(&[*result], &[new]);
        }
        let copy = self.renamed(out, instruction);
        out.push(copy.op, copy.results);
    }

    pub fn renamed(&mut self, out: &mut Emitter, instruction: &Instruction) -> Instruction {
        let mut copy = instruction.clone();
        self.rename(out, &mut copy);
        copy
    }

    /// Copies instructions out of a region, with each `If` as branches. `replace` may give the results of one.
    pub fn inline(
        &mut self,
        out: &mut Emitter,
        instructions: &[Instruction],
        replace: &dyn Fn(&mut Emitter, &Op) -> Option<Value>,
    ) {
        for instruction in instructions {
            let Op::If { condition, then, otherwise } = &instruction.op else {
                match replace(out, &instruction.op) {
                    Some(value) => self.define(&instruction.results, &[value]),
                    None => self.copy(out, instruction),
                }
                continue;
            };
            let [first, second, join] = [(); 3].map(|()| out.new_block());
            let results: Values =
                self.types(&instruction.results).into_iter().map(|ty| out.add_param(join, ty)).collect();
            out.branch(self.get(*condition), first, second);
            for (block, arm) in [(first, then), (second, otherwise)] {
                out.enter(block);
                self.inline(out, &arm.instructions, replace);
                arm.yields.iter().for_each(|yields| out.jump_with(join, &self.all(yields)));
            }
            out.enter(join);
            self.define(&instruction.results, &results);
        }
    }

    /// Runs a region on these arguments, and gives the operands of its terminator.
    pub fn inline_region(
        &mut self,
        out: &mut Emitter,
        region: &HatchRegion,
        arguments: &[Value],
    ) -> Vec<Value> {
        self.define(&hatch::params(region), arguments);
        self.inline(out, hatch::split_terminator(region).0, &|_, _| None);
        self.all(&hatch::yields(region))
    }
}

pub struct Copier<'b, 't> {
    pub out: Emitter<'t>,
    pub values: Renaming<'b>,
}

impl<'b, 't> Copier<'b, 't> {
    /// The new body has the blocks and the slots of the old one under the same numbers.
    pub fn new(body: &'b Body, types: &'t Types<'t>) -> Self {
        let (mut out, mut values) =
            (Emitter::new(types, body.blocks[0].terminator_span), Renaming::new(body));
        body.slots.iter().for_each(|slot| _ = out.new_slot(*slot));
        for (index, block) in body.blocks.iter().enumerate() {
            let id = if index == 0 { BlockId(0) } else { out.new_block() };
            let params: Values =
                values.types(&block.params).into_iter().map(|ty| out.add_param(id, ty)).collect();
            values.define(&block.params, &params);
        }
        Copier { out, values }
    }

    pub fn copy(&mut self, instruction: &Instruction) {
        self.values.copy(&mut self.out, instruction);
    }

    pub fn operands(&self, instruction: &Instruction) -> Vec<Value> {
        self.values.all(&hatch::operands(&instruction.op))
    }

    pub fn terminate(&mut self, block: usize) {
        let block = &self.values.body.blocks[block];
        let mut terminator: Terminator = block.terminator.clone();
        terminator.for_each_operand_mut(|value| *value = self.values.get(*value));
        self.out.span = block.terminator_span;
        self.out.terminate(terminator);
    }

    /// `replace` gives the results of the code that it wrote for an instruction, or leaves it to be copied.
    pub fn rewrite(
        mut self,
        mut replace: impl FnMut(&mut Self, Place, &'b Instruction) -> Option<Values>,
    ) -> Body {
        for (index, block) in self.values.body.blocks.iter().enumerate() {
            self.out.enter(BlockId(index as u32));
            for (position, instruction) in block.instructions.iter().enumerate() {
                self.out.span = instruction.span;
                match replace(&mut self, (index, position), instruction) {
                    Some(results) => self.values.define(&instruction.results, &results),
                    None => self.copy(instruction),
                }
            }
            self.terminate(index);
        }
        self.out.code.finish()
    }
}
