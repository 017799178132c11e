//! The reverse sweep: the recorded blocks from last to first, and the instructions of each from last to first.

use indexmap::IndexMap;
use rok_ir::{Address, AutodiffOp, BlockId, Body, Comparison, Instruction, Op, Terminator, Type, Value};
use rok_ssa::Variable;
use rustc_hash::FxHashMap;

use super::Derivation;
use super::adjoint::{Adjoint, Adjoints};
use super::plan::Plan;
use super::tape::{Record, Records, Saved};
use crate::copier::Place;
use crate::emit::{Emitter, Extent};
use crate::hatch;
use crate::rule::{Rule, Scope};

/// A record that has been popped. Its fields are loaded at the start of `block`, as they are first needed.
struct Popped {
    record: Record,
    block: BlockId,
    address: Value,
    loaded: FxHashMap<Saved, Value>,
}

/// Gives the reverse sweep the values of the forward one.
pub(super) struct Primals<'a> {
    pub plan: &'a Plan<'a>,
    /// The instructions that are cheaper to repeat than to save, by their results.
    constants: FxHashMap<Value, &'a Instruction>,
    exit: Popped,
    current: Option<(usize, Popped)>,
}

pub(super) struct Reverse<'a> {
    pub out: Emitter<'a>,
    pub scope: Scope<'a>,
    pub adjoints: &'a Adjoints,
    pub primals: Primals<'a>,
    derivation: &'a Derivation<'a>,
    tape: Value,
    /// What the current block has added to each adjoint.
    pending: IndexMap<Value, Adjoint>,
    /// For the values that several blocks use: the first variable of the adjoint so far, and its zero.
    variables: FxHashMap<Value, (Variable, Adjoint)>,
    /// One of each, so that a loop can see that a flag never changes.
    flags: [Value; 2],
}

impl Popped {
    fn new(out: &mut Emitter, scope: Scope) -> Popped {
        let block = out.new_block();
        let address = out.add_param(block, Type::Ptr);
        out.enter(block);
        Popped { record: Record::new(scope.host), block, address, loaded: FxHashMap::default() }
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

impl Primals<'_> {
    pub fn type_of(&self, value: Value) -> Type {
        self.plan.body.value_types[value.index()]
    }

    /// Must not be called while a region is being written.
    fn saved(&mut self, out: &mut Emitter, saved: Saved, ty: Type) -> Value {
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

pub(super) fn sweep<'a>(
    scope: Scope<'a>,
    derivation: &'a Derivation,
    plan: &'a Plan,
    id: usize,
) -> (Body, Records) {
    let (body, adjoints) = (plan.body, &derivation.adjoints);
    let (key, variant) = derivation.variants.get_index(id).expect("the analysis made this variant");
    let mut out = Emitter::new(scope.types, body.blocks[0].terminator_span);
    let tape = out.add_param(BlockId(0), Type::Ptr);
    let mut seeds = vec![];
    for (position, ty) in scope.program.functions[key.function.index()].results.iter().enumerate() {
        let parts =
            if variant.summary.varies(position) { adjoints.part_types(scope.types, *ty) } else { vec![] };
        seeds.push(parts.into_iter().map(|part| out.add_param(BlockId(0), part)).collect::<Adjoint>());
    }
    if id == 0 {
        out.call(adjoints.tape.rewind, &[tape], &[]);
    }
    let flags = [out.boolean(false), out.boolean(true)];
    let (entry, exit) = (out.current_block(), Popped::new(&mut out, scope));
    let is_constant = |it: &&Instruction| matches!(it.op, Op::Constant(_) | Op::AddressOf(_) | Op::Undefined);
    let constants =
        plan.instructions().map(|(_, it)| it).filter(is_constant).map(|it| (it.results[0], it)).collect();
    let primals = Primals { plan, constants, exit, current: None };
    let (pending, variables) = Default::default();
    let mut this = Reverse { out, scope, adjoints, primals, derivation, tape, pending, variables, flags };
    this.declare_variables();

    let number = if body.blocks.len() <= u16::MAX.into() { Type::I16 } else { Type::I32 };
    let heads: Vec<_> =
        plan.predecessors.iter().map(|recorded| recorded.as_ref().map(|_| this.out.new_block())).collect();
    let returns = |index: &usize| matches!(body.blocks[*index].terminator, Terminator::Return(_));
    this.go_to(&(0..body.blocks.len()).filter(returns).collect::<Vec<_>>(), &heads, number);
    let mut blocks: Vec<_> = body.blocks.iter().map(|_| Record::new(scope.host)).collect();
    for (index, (head, predecessors)) in heads.iter().zip(&plan.predecessors).enumerate().rev() {
        let (Some(head), Some(predecessors)) = (head, predecessors) else { continue };
        this.primals.current = Some((index, Popped::new(&mut this.out, scope)));
        this.block(index, &seeds);
        if index == 0 {
            let params =
                body.blocks[0].params.iter().enumerate().filter(|(position, _)| key.varies(*position));
            let results = params.flat_map(|(_, param)| this.take_or_zero(*param)).collect();
            this.pending.clear();
            this.out.terminate(Terminator::Return(results));
        } else {
            this.flush();
            this.go_to(predecessors, &heads, number);
        }
        if let Some((_, popped)) = this.primals.current.take() {
            blocks[index] = this.pop_before(*head, popped);
        }
    }
    let Reverse { mut out, primals: Primals { exit, .. }, .. } = this;
    let exit = pop_before(&mut out, adjoints, tape, entry, exit);
    (out.code.finish(), Records { blocks, exit, number })
}

/// The size of a record is known only once the code that reads it has been written.
fn pop_before(out: &mut Emitter, adjoints: &Adjoints, tape: Value, head: BlockId, popped: Popped) -> Record {
    out.enter(head);
    let address = popped.record.pop(out, adjoints.tape, tape);
    out.jump_with(popped.block, &[address]);
    popped.record
}

impl Reverse<'_> {
    fn pop_before(&mut self, head: BlockId, popped: Popped) -> Record {
        pop_before(&mut self.out, self.adjoints, self.tape, head, popped)
    }

    fn declare_variables(&mut self) {
        let (plan, mut zeros) = (self.primals.plan, FxHashMap::<Type, Adjoint>::default());
        for value in (0..plan.is_shared.len() as u32)
            .map(Value)
            .filter(|it| plan.is_shared[it.index()] && plan.is_active(*it))
        {
            let ty = self.primals.type_of(value);
            let zero = zeros.entry(ty).or_insert_with(|| self.adjoints.zero(&mut self.out, ty)).clone();
            let first = self.out.new_variables(self.adjoints.part_types(self.scope.types, ty));
            self.write(first, &zero);
            self.variables.insert(value, (first, zero));
        }
    }

    fn read(&mut self, first: Variable, count: usize) -> Adjoint {
        (first.0..).take(count).map(|number| self.out.read(Variable(number))).collect()
    }

    fn write(&mut self, first: Variable, adjoint: &[Value]) {
        for (number, &part) in (first.0..).zip(adjoint) {
            let truth = self.out.constant_of(part).filter(|_| self.out.type_of(part) == Type::Bool);
            self.out.write(Variable(number), truth.map_or(part, |truth| self.flags[truth as usize]));
        }
    }

    /// Hands what is pending on to the blocks that follow.
    fn flush(&mut self) {
        for (value, pending) in std::mem::take(&mut self.pending) {
            let Some(&(first, _)) = self.variables.get(&value) else { continue };
            let so_far = self.read(first, pending.len());
            let sum = self.adjoints.sum(&mut self.out, &so_far, &pending);
            self.write(first, &sum);
        }
    }

    fn go_to(&mut self, blocks: &[usize], heads: &[Option<BlockId>], number: Type) {
        let mut cases: Vec<_> =
            blocks.iter().filter_map(|block| Some((*block as u64, heads[*block]?))).collect();
        match cases.pop() {
            None => {}
            Some((_, only)) if cases.is_empty() => self.out.jump(only),
            Some((_, last)) => {
                let latest = self.primals.saved(&mut self.out, Saved::Predecessor, number);
                self.out.switch(latest, cases, last);
            }
        }
    }

    pub fn is_active(&self, value: Value) -> bool {
        self.primals.plan.is_active(value)
    }

    fn add(&mut self, value: Value, adjoint: Adjoint) {
        if self.is_active(value) {
            let sum =
                self.pending.get(&value).map(|so_far| self.adjoints.sum(&mut self.out, so_far, &adjoint));
            self.pending.insert(value, sum.unwrap_or(adjoint));
        }
    }

    pub fn add_value(&mut self, value: Value, contribution: Value) {
        let adjoint = self.adjoints.of_value(&mut self.out, contribution);
        self.add(value, adjoint);
    }

    pub fn add_element(&mut self, tensor: Value, position: Value, contribution: Value) {
        let adjoint =
            self.adjoints.of_element(&mut self.out, self.primals.type_of(tensor), position, contribution);
        self.add(tensor, adjoint);
    }

    /// The whole adjoint of a value, where the sweep comes to its definition. A loop starts it anew.
    fn take(&mut self, value: Value) -> Option<Adjoint> {
        let pending = self.pending.swap_remove(&value);
        let Some((first, zero)) = self.variables.get(&value).cloned() else { return pending };
        let so_far = self.read(first, zero.len());
        self.write(first, &zero);
        Some(pending.map_or(so_far.clone(), |pending| self.adjoints.sum(&mut self.out, &so_far, &pending)))
    }

    fn take_or_zero(&mut self, value: Value) -> Adjoint {
        self.take(value).unwrap_or_else(|| self.adjoints.zero(&mut self.out, self.primals.type_of(value)))
    }

    fn dense(&mut self, value: Value, adjoint: &[Value]) -> Value {
        if self.adjoints.is_plain(&self.out, adjoint) {
            return adjoint[0];
        }
        let extents = self.primals.extents(&mut self.out, value);
        self.adjoints.dense(&mut self.out, adjoint, &extents)
    }

    /// The adjoint as one value of the same type, unless it is known to be zero.
    pub fn seed(&mut self, value: Value) -> Option<Value> {
        self.take(value).map(|adjoint| self.dense(value, &adjoint))
    }

    fn block(&mut self, index: usize, seeds: &[Adjoint]) {
        let (plan, block) = (self.primals.plan, &self.primals.plan.body.blocks[index]);
        self.out.span = block.terminator_span;
        let passed: Vec<_> = match &block.terminator {
            Terminator::Return(values) => values.iter().zip(seeds.iter().cloned().map(Some)).collect(),
            Terminator::Jump(edge) => {
                let params = &plan.body.blocks[edge.target.index()].params;
                edge.arguments.iter().zip(params.iter().map(|param| self.take(*param))).collect()
            }
            _ => vec![],
        };
        passed
            .into_iter()
            .for_each(|(value, adjoint)| adjoint.into_iter().for_each(|it| self.add(*value, it)));
        for (position, instruction) in block.instructions.iter().enumerate().rev() {
            if plan.is_reversed((index, position), instruction) {
                self.out.span = instruction.span;
                self.instruction((index, position), instruction);
            }
        }
    }

    fn instruction(&mut self, place: Place, instruction: &Instruction) {
        let (operands, results) = (hatch::operands(&instruction.op), &instruction.results[..]);
        if let Some(callee) = self.primals.plan.calls.get(&place) {
            let skipped = usize::from(matches!(instruction.op, Op::CallIndirect { .. }));
            return self.call(*callee, &operands[skipped..], results);
        }
        match &instruction.op {
            Op::Load { .. } => {
                let Some(adjoint) = self.take(results[0]) else { return };
                let cell = self.cell(place);
                self.adjoints.add_to_cell(&mut self.out, cell, &adjoint);
            }
            Op::Store { value, .. } => {
                let (cell, ty) = (self.cell(place), self.primals.type_of(*value));
                let (adjoint, zero) =
                    (self.adjoints.read(&mut self.out, cell, ty), self.adjoints.zero(&mut self.out, ty));
                // The sweep may run again.
                self.adjoints.write(&mut self.out, cell, &zero);
                self.add(*value, adjoint);
            }
            Op::Autodiff { op, .. } => self.marker(*op, &operands, results),
            _ => self.by_rule(place, instruction, &operands),
        }
    }

    fn cell(&mut self, (_, position): Place) -> Value {
        self.primals.saved(&mut self.out, Saved::Cell(position), Type::Ptr)
    }

    fn call(&mut self, callee: usize, arguments: &[Value], results: &[Value]) {
        let (key, variant) =
            self.derivation.variants.get_index(callee).expect("the analysis made this variant");
        let mut passed = vec![self.tape];
        for (_, result) in
            results.iter().enumerate().filter(|(position, _)| variant.summary.varies(*position))
        {
            passed.extend(self.take_or_zero(*result));
        }
        let reverse = self.derivation.sweeps[&callee].reverse;
        let mut parts = self
            .out
            .call(reverse, &passed, &self.scope.program.functions[reverse.index()].results)
            .into_iter();
        for (_, argument) in arguments.iter().enumerate().filter(|(position, _)| key.varies(*position)) {
            let count = self.adjoints.part_types(self.scope.types, self.primals.type_of(*argument)).len();
            self.add(*argument, parts.by_ref().take(count).collect());
        }
    }

    fn marker(&mut self, op: AutodiffOp, operands: &[Value], results: &[Value]) {
        let cell = self.primals.value(&mut self.out, operands[1]);
        match op {
            AutodiffOp::Input => {
                let adjoint = self.take_or_zero(results[0]);
                let mut value = self.dense(results[0], &adjoint);
                if adjoint.len() == 1 {
                    // A derivative that nothing was added to is 0, and not -0.
                    let zero = self.out.float(Type::F64, 0.0);
                    let zero = self.out.splat(value, zero);
                    value = self.out.add(value, zero);
                }
                self.out.store(cell, 0, value);
            }
            AutodiffOp::Output => {
                let seed = self.out.load(cell, 0, self.primals.type_of(operands[2]));
                let (wanted, given) =
                    (self.primals.extents(&mut self.out, operands[2]), self.out.extents(seed));
                for (wanted, given) in self.out.counts(&wanted).into_iter().zip(self.out.counts(&given)) {
                    let agrees = self.out.compare(Comparison::Equal, wanted, given);
                    self.out.assert(agrees, "a tensor and its derivative have different shapes");
                }
                self.add_value(operands[2], seed);
            }
            _ => {
                let arguments =
                    operands[2..].iter().map(|it| self.primals.value(&mut self.out, *it)).collect();
                self.out.effect(Op::CallIndirect { callee: cell, arguments, c_signature: None });
            }
        }
    }

    fn by_rule(&mut self, place: Place, instruction: &Instruction, operands: &[Value]) {
        let result = instruction.results[0];
        match self.scope.rule(self.primals.plan.body, instruction) {
            Rule::Identity => {
                self.take(result).into_iter().for_each(|adjoint| self.add(operands[0], adjoint))
            }
            Rule::Select if self.primals.type_of(operands[0]) == Type::Bool => {
                let Some(adjoint) = self.take(result) else { return };
                let condition = self.primals.value(&mut self.out, operands[0]);
                for (operand, wanted) in [(operands[1], true), (operands[2], false)] {
                    let gated = self.adjoints.gated(&mut self.out, &adjoint, condition, wanted);
                    self.add(operand, gated);
                }
            }
            rule @ (Rule::Select | Rule::Elementwise(_)) => {
                let Some(seed) = self.seed(result) else { return };
                for (position, &operand) in operands.iter().enumerate() {
                    let Reverse { out, primals, .. } = self;
                    let (is_active, ty) = (primals.plan.is_active(operand), primals.type_of(operand));
                    let mut primal = |out: &mut Emitter, at: Option<usize>| {
                        primals.value(out, at.map_or(result, |at| operands[at]))
                    };
                    let contribution = is_active
                        .then(|| super::scalars::contribution(out, rule, position, ty, seed, &mut primal));
                    contribution
                        .flatten()
                        .into_iter()
                        .for_each(|contribution| self.add_value(operand, contribution));
                }
            }
            Rule::FromMemory => {
                let Some(seed) = self.seed(result) else { return };
                let (cells, extents, adjoints) = (self.cell(place), self.out.extents(seed), self.adjoints);
                let counts = self.out.counts(&extents);
                self.out.for_each(&extents, |out, indices| {
                    let position = out.position(indices, &counts);
                    let address = out.advanced(cells, position, 8);
                    let (cell, element) = (out.load(address, 0, Type::Ptr), out.extract(seed, indices));
                    adjoints.add_to_cell(out, cell, &[element]);
                });
            }
            Rule::Move => self.reverse_move(instruction, operands),
            Rule::Softmax => self.reverse_softmax(instruction, operands[0]),
            Rule::Structured => self.reverse_structured(instruction),
            Rule::Zero | Rule::Expand | Rule::Unknown => {
                unreachable!("the analysis gave an adjoint to an op with no rule")
            }
        }
    }
}
