//! Which values of a variant have adjoints, and which of its blocks the reverse sweep goes through.

use indexmap::IndexMap;
use rok_ir::{AutodiffOp, Body, Instruction, Op, Terminator, Value};
use smallvec::SmallVec;

use crate::activity::{Facts, Variants, returning_blocks};
use crate::copier::Place;
use crate::hatch;
use crate::types::Types;

/// A block with nothing to reverse is still recorded where more than this many recorded ones lead to it.
const MAX_PREDECESSORS: usize = 4;

pub struct Plan<'v> {
    pub body: &'v Body,
    pub facts: &'v Facts,
    /// The calls that are differentiated, with their variants.
    pub calls: IndexMap<Place, usize>,
    /// By value: whether it varies and a result or an effect depends on it.
    is_active: Vec<bool>,
    /// By value: the block that defines it, and whether any other reads it.
    pub homes: Vec<usize>,
    pub is_shared: Vec<bool>,
    /// By block: for one that is recorded, the recorded ones that may have run just before it.
    pub predecessors: Vec<Option<SmallVec<[usize; 2]>>>,
    pub is_in_loop: Vec<bool>,
}

impl<'v> Plan<'v> {
    pub fn of(types: &Types, variants: &'v Variants, id: usize) -> Plan<'v> {
        let (body, facts) = (&*variants[id].body, &variants[id].facts);
        let (values, blocks) = (body.value_types.len(), body.blocks.len());
        let mut plan = Plan {
            body,
            facts,
            calls: IndexMap::new(),
            is_active: vec![false; values],
            homes: vec![0; values],
            is_shared: vec![false; values],
            predecessors: vec![None; blocks],
            is_in_loop: vec![false; blocks],
        };
        let returns = returning_blocks(body);
        plan.find_active_values(types, &returns);
        for (place, instruction) in plan.instructions().filter(|((block, _), _)| returns[*block]) {
            let is_needed = facts.effects.contains(&place) || plan.has_active_result(instruction);
            plan.calls.extend(facts.calls.get(&place).filter(|_| is_needed).map(|callee| (place, *callee)));
        }
        plan.find_homes();
        plan.find_recorded_blocks(&returns);
        plan
    }

    pub fn instructions(&self) -> impl Iterator<Item = (Place, &'v Instruction)> + use<'v> {
        let blocks = self.body.blocks.iter().enumerate();
        blocks.flat_map(|(index, block)| {
            block.instructions.iter().enumerate().map(move |(at, it)| ((index, at), it))
        })
    }

    pub fn is_active(&self, value: Value) -> bool {
        self.is_active[value.index()]
    }

    fn has_active_result(&self, instruction: &Instruction) -> bool {
        instruction.results.iter().any(|result| self.is_active(*result))
    }

    /// Whether the reverse sweep has anything to do for it.
    pub fn is_reversed(&self, place: Place, instruction: &Instruction) -> bool {
        match &instruction.op {
            Op::Store { value, .. } => self.is_active(*value) && self.facts.effects.contains(&place),
            Op::Autodiff { .. } => self.facts.signalled.contains(&place),
            _ => self.calls.contains_key(&place) || self.has_active_result(instruction),
        }
    }

    fn find_active_values(&mut self, types: &Types, returns: &[bool]) {
        let (body, facts) = (self.body, self.facts);
        let mut needs: Vec<SmallVec<[Value; 2]>> = vec![SmallVec::new(); body.value_types.len()];
        let mut waiting = vec![];
        for (place, instruction) in self.instructions().filter(|((block, _), _)| returns[*block]) {
            let inputs = hatch::inputs(instruction);
            match instruction.op {
                Op::Autodiff { op: AutodiffOp::Input | AutodiffOp::Stop, .. } => {}
                _ if facts.effects.contains(&place) => waiting.extend(inputs),
                _ => instruction
                    .results
                    .iter()
                    .for_each(|result| needs[result.index()].extend(inputs.iter().copied())),
            }
        }
        for block in &body.blocks {
            if let Terminator::Return(values) = &block.terminator {
                waiting.extend(values);
            }
            for edge in block.terminator.edges() {
                let params = &body.blocks[edge.target.index()].params;
                params
                    .iter()
                    .zip(&edge.arguments)
                    .for_each(|(param, argument)| needs[param.index()].push(*argument));
            }
        }
        while let Some(value) = waiting.pop() {
            let varies = types.is_leaf(body.value_types[value.index()]) && facts.varies(value);
            if varies && !std::mem::replace(&mut self.is_active[value.index()], true) {
                waiting.extend(&needs[value.index()]);
            }
        }
    }

    fn find_homes(&mut self) {
        for (index, block) in self.body.blocks.iter().enumerate() {
            let results = block.instructions.iter().flat_map(|instruction| &instruction.results);
            results.chain(&block.params).for_each(|value| self.homes[value.index()] = index);
            let mut read: Vec<_> = block.instructions.iter().flat_map(hatch::inputs).collect();
            block.terminator.for_each_operand(|value| read.push(*value));
            read.into_iter()
                .for_each(|value| self.is_shared[value.index()] |= self.homes[value.index()] != index);
            // The adjoint of a block's parameter is taken in the block that passes it.
            block.params.iter().for_each(|param| self.is_shared[param.index()] |= index > 0);
            // In reverse postorder, every cycle lies within the spans of the edges that lead back.
            for edge in block.terminator.edges().into_iter().filter(|edge| edge.target.index() <= index) {
                self.is_in_loop[edge.target.index()..=index].fill(true);
            }
        }
    }

    fn find_recorded_blocks(&mut self, returns: &[bool]) {
        let blocks = &self.body.blocks;
        let has_work = |index: usize| match &blocks[index].terminator {
            _ if !returns[index] => false,
            Terminator::Return(_) => true,
            Terminator::Jump(edge)
                if blocks[edge.target.index()].params.iter().any(|it| self.is_active(*it)) =>
            {
                true
            }
            _ => {
                index == 0
                    || blocks[index]
                        .instructions
                        .iter()
                        .enumerate()
                        .any(|(at, it)| self.is_reversed((index, at), it))
            }
        };
        let mut is_recorded: Vec<_> = (0..blocks.len()).map(has_work).collect();
        let latest = loop {
            let (latest, crowded) = latest_recorded(self.body, &mut is_recorded, returns);
            if !crowded {
                break latest;
            }
        };
        self.predecessors = latest
            .into_iter()
            .zip(is_recorded)
            .map(|(latest, is_recorded)| is_recorded.then_some(latest))
            .collect();
    }
}

/// By block, the recorded blocks that may be the latest when it starts. Also gives whether it had to record more.
fn latest_recorded(
    body: &Body,
    is_recorded: &mut [bool],
    returns: &[bool],
) -> (Vec<SmallVec<[usize; 2]>>, bool) {
    let mut latest = vec![SmallVec::<[usize; 2]>::new(); body.blocks.len()];
    let (mut has_changed, mut was_crowded) = (true, false);
    while std::mem::take(&mut has_changed) {
        for (index, block) in body.blocks.iter().enumerate().filter(|(index, _)| returns[*index]) {
            if !is_recorded[index] && latest[index].len() > MAX_PREDECESSORS {
                (is_recorded[index], was_crowded) = (true, true);
            }
            let leaving = if is_recorded[index] { [index][..].into() } else { latest[index].clone() };
            for target in block.terminator.edges().into_iter().map(|edge| edge.target.index()) {
                for recorded in &leaving {
                    if !latest[target].contains(recorded) {
                        latest[target].push(*recorded);
                        has_changed |= target <= index;
                    }
                }
            }
        }
    }
    (latest, was_crowded)
}
