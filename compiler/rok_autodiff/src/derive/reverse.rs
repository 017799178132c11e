//! The reverse sweep: the recorded blocks from last to first, and the instructions of each from last to first.

use indexmap::IndexMap;
use rok_ir::{BlockId, Body, Terminator, Type, Value};
use rok_ssa::Variable;
use rustc_hash::FxHashMap;

use super::Derivation;
use super::adjoint::{Adjoint, Adjoints};
use super::plan::Plan;
use super::primals::{Popped, Primals};
use super::tape::{Record, Records, Saved};
use crate::emit::Emitter;
use crate::rule::Scope;

pub(super) struct Reverse<'a> {
    pub out: Emitter<'a>,
    pub scope: Scope<'a>,
    pub adjoints: &'a Adjoints,
    pub primals: Primals<'a>,
    pub derivation: &'a Derivation<'a>,
    pub tape: Value,
    /// What the current block has added to each adjoint.
    pending: IndexMap<Value, Adjoint>,
    /// For the values that several blocks use: the first variable of the adjoint so far, and its zero.
    variables: FxHashMap<Value, (Variable, Adjoint)>,
    /// One of each, so that a loop can see that a flag never changes.
    flags: [Value; 2],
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
    let primals = Primals::new(plan, exit);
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
            blocks[index] = popped.pop_before(&mut this.out, adjoints.tape, tape, *head);
        }
    }
    let Reverse { mut out, primals: Primals { exit, .. }, .. } = this;
    let exit = exit.pop_before(&mut out, adjoints.tape, tape, entry);
    (out.code.finish(), Records { blocks, exit, number })
}

impl Reverse<'_> {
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

    pub fn add(&mut self, value: Value, adjoint: Adjoint) {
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
    pub fn take(&mut self, value: Value) -> Option<Adjoint> {
        let pending = self.pending.swap_remove(&value);
        let Some((first, zero)) = self.variables.get(&value).cloned() else { return pending };
        let so_far = self.read(first, zero.len());
        self.write(first, &zero);
        Some(pending.map_or(so_far.clone(), |pending| self.adjoints.sum(&mut self.out, &so_far, &pending)))
    }

    pub fn take_or_zero(&mut self, value: Value) -> Adjoint {
        self.take(value).unwrap_or_else(|| self.adjoints.zero(&mut self.out, self.primals.type_of(value)))
    }

    pub fn dense(&mut self, value: Value, adjoint: &[Value]) -> Value {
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
}
