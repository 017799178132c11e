//! The forward sweep: the function as it was, and what saves each record and keeps track of memory.

use rok_ir::{Access, AutodiffOp, BlockId, Body, Instruction, Op, Terminator, Type, Value, Values};
use rustc_hash::FxHashMap;

use super::Derivation;
use super::plan::Plan;
use super::tape::{Record, Records, Saved};
use crate::copier::{Copier, Place};
use crate::rule::Scope;

struct Forward<'a, 't> {
    copier: Copier<'a, 't>,
    derivation: &'a Derivation<'a>,
    plan: &'a Plan<'a>,
    tape: Value,
    /// By position, for the block that is being copied.
    cells: FxHashMap<usize, Value>,
}

pub(super) fn sweep(scope: Scope, derivation: &Derivation, plan: &Plan, records: &Records) -> Body {
    let mut copier = Copier::new(plan.body, scope.types);
    let tape = copier.out.add_param(BlockId(0), Type::Ptr);
    let latest = copier.out.new_variables([records.number]);
    let lasting: Vec<_> =
        records.exit.fields().map(|(saved, ty)| (saved, copier.out.new_variables([ty]))).collect();
    let mut by_home: FxHashMap<usize, Vec<_>> = FxHashMap::default();
    for &(saved, variable) in &lasting {
        if let Saved::Value(value) | Saved::Extent(value, _) = saved {
            by_home.entry(plan.homes[value.index()]).or_default().push((saved, variable));
        }
    }
    let mut this = Forward { copier, derivation, plan, tape, cells: FxHashMap::default() };
    for (index, block) in plan.body.blocks.iter().enumerate() {
        let record = &records.blocks[index];
        this.copier.out.enter(BlockId(index as u32));
        for (position, instruction) in block.instructions.iter().enumerate() {
            this.instruction((index, position), instruction, record);
        }
        for &(saved, variable) in by_home.get(&index).into_iter().flatten() {
            let value = this.saved(saved, latest);
            this.copier.out.write(variable, value);
        }
        if plan.predecessors[index].is_some() {
            let values: Vec<_> = record.fields().map(|(saved, _)| this.saved(saved, latest)).collect();
            let out = &mut this.copier.out;
            record.push(out, derivation.adjoints.tape, tape, &values);
            let number = out.constant(records.number, index as u64);
            out.write(latest, number);
        }
        if let Terminator::Return(_) = block.terminator {
            let out = &mut this.copier.out;
            let read = |&(saved, variable): &(Saved, _)| {
                out.read(if saved == Saved::Predecessor { latest } else { variable })
            };
            let values: Vec<_> = lasting.iter().map(read).collect();
            records.exit.push(out, derivation.adjoints.tape, tape, &values);
        }
        this.copier.terminate(index);
    }
    this.copier.out.code.finish()
}

impl Forward<'_, '_> {
    fn saved(&mut self, saved: Saved, latest: rok_ssa::Variable) -> Value {
        let Copier { out, values } = &mut self.copier;
        match saved {
            Saved::Value(value) => values.get(value),
            Saved::Extent(value, axis) => {
                let extent = out.extent(values.get(value), axis);
                out.count(extent)
            }
            Saved::Cell(position) => self.cells[&position],
            Saved::Predecessor => out.read(latest),
        }
    }

    fn instruction(&mut self, place: Place, instruction: &Instruction, record: &Record) {
        self.copier.out.span = instruction.span;
        if let Some(results) = self.replacement(place, instruction) {
            return self.copier.values.define(&instruction.results, &results);
        }
        self.copier.copy(instruction);
        if record.has(Saved::Cell(place.1)) {
            let cell = self.cell(instruction);
            self.cells.insert(place.1, cell);
        } else if self.plan.facts.effects.contains(&place) {
            self.note_write(instruction);
        }
    }

    fn replacement(&mut self, place: Place, instruction: &Instruction) -> Option<Values> {
        if let Some(callee) = self.plan.calls.get(&place) {
            let skipped = usize::from(matches!(instruction.op, Op::CallIndirect { .. }));
            let arguments = [&self.copier.operands(instruction)[skipped..], &[self.tape]].concat();
            let results = self.copier.values.types(&instruction.results);
            return Some(self.copier.out.call(self.derivation.sweeps[callee].forward, &arguments, &results));
        }
        let Op::Autodiff { op, arguments } = &instruction.op else { return None };
        let (arguments, out) = (self.copier.values.all(arguments), &mut self.copier.out);
        // The other markers hold for the derivatives around this one too.
        match op {
            AutodiffOp::RootChannel | AutodiffOp::Channel => Some([out.null()][..].into()),
            AutodiffOp::Input | AutodiffOp::Output => Some(arguments[2..].into()),
            AutodiffOp::OnReverse | AutodiffOp::RequireConstant => Some(Values::new()),
            AutodiffOp::Undifferentiated => {
                let call = Op::CallIndirect {
                    callee: arguments[0],
                    arguments: arguments[1..].into(),
                    c_signature: None,
                };
                Some(out.values(call, []))
            }
            _ => None,
        }
    }

    fn address(&mut self, base: Value, access: &Access) -> Value {
        self.copier.out.offset_address(self.copier.values.get(base), access.offset)
    }

    fn cell_type(&mut self, ty: Type) -> Value {
        let number = self.derivation.cell_types.borrow_mut().insert_full(ty).0;
        self.copier.out.integer(number as i64 + 1)
    }

    fn recall(&mut self, address: Value, ty: Type) -> Value {
        let arguments = [self.tape, address, self.cell_type(ty)];
        self.copier.out.call(self.derivation.adjoints.tape.recall, &arguments, &[Type::Ptr])[0]
    }

    /// The cell of a load or a store. A copy of a memref has a buffer with the cell of each element.
    fn cell(&mut self, instruction: &Instruction) -> Value {
        let (adjoints, types) = (&self.derivation.adjoints, &self.plan.body.value_types);
        match &instruction.op {
            Op::Load { address, access } => {
                let address = self.address(*address, access);
                self.recall(address, types[instruction.results[0].index()])
            }
            Op::Store { address, value, access } => {
                let ty = types[value.index()];
                let size = self.copier.out.integer(adjoints.cell_size(self.copier.out.types, ty) as i64);
                let arguments = [self.tape, self.address(*address, access), self.cell_type(ty), size];
                self.copier.out.call(adjoints.tape.remember, &arguments, &[Type::Ptr])[0]
            }
            _ => {
                let (memref, out) = (self.copier.operands(instruction)[0], &mut self.copier.out);
                let (memory, extents) = (out.memory_of(memref), out.extents(memref));
                let (cells, counts) = (out.buffer(&extents, Type::Ptr, false), out.counts(&extents));
                let (loops, indices) = out.begin_nest(&counts);
                let address = out.address(&memory, &indices);
                let cell = self.recall(address, memory.element);
                self.copier.out.write_element(&cells, &indices, cell);
                self.copier.out.end_nest(loops);
                cells.base
            }
        }
    }

    /// For a write that makes no cell of its own.
    fn note_write(&mut self, instruction: &Instruction) {
        let (functions, operands) = (self.derivation.adjoints.tape, self.copier.operands(instruction));
        let (function, arguments) = match &instruction.op {
            Op::Copy { .. } => (functions.copy_cells, operands),
            Op::Fill { .. } => (functions.forget, vec![operands[0], operands[2]]),
            Op::Store { address, access, .. } => {
                let size = self.copier.out.types.size(self.copier.out.type_of(operands[1]));
                (functions.forget, vec![self.address(*address, access), self.copier.out.integer(size as i64)])
            }
            _ => return,
        };
        self.copier.out.call(function, &[vec![self.tape], arguments].concat(), &[]);
    }
}
