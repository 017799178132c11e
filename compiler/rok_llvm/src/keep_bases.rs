//! Keeps base pointers alive while derived pointers are in use, so that the collector sees indexed memory.
//!
//! For `a[i - k]` in a loop, LLVM may keep only `a - k`, which points outside the buffer. So wherever an indexed
//! address is still to be used, its base must have a use to come as well, and this gives it an empty one. It runs
//! after the optimizer, so it hinders no vectorization.
//!
//! With one thread only a call can collect, and the uses go after calls. With several, a collection may stop a
//! thread at any instruction, and they go after the last access: for a loop, on a way out of it.

use std::collections::VecDeque;

use inkwell::llvm_sys::LLVMOpcode::{LLVMCall, LLVMGetElementPtr, LLVMICmp, LLVMPHI, LLVMSelect};
use inkwell::module::Module;
use inkwell::values::FunctionValue;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base_pointers::Bases;
use crate::raw::{Block, EmptyUses, Value};

/// The position in a block up to which a value is needed, if a later block needs it.
const BEYOND: usize = usize::MAX;

pub fn keep_bases_alive(module: &Module) {
    let has_threads = module.get_functions().any(|function| brings_threads(function.get_name().to_bytes()));
    let uses = EmptyUses::new(module);
    for function in module.get_functions() {
        let instructions = || Block::all_of(function).flat_map(Block::instructions);
        if !has_threads && !instructions().any(may_collect) {
            continue;
        }
        let needs = needs_by_base(instructions().collect());
        let flow = Flow::of(function);
        for (base, needs) in needs {
            let range = flow.live_range(base, &needs);
            if has_threads { range.keep_throughout(&uses) } else { range.keep_across_calls(&uses) }
        }
    }
}

/// Rok code runs on another thread only in the pool, or when C calls it.
fn brings_threads(symbol: &[u8]) -> bool {
    symbol.starts_with(b"rok_parallel_") || symbol == b"rok_enter"
}

fn may_collect(instruction: Value) -> bool {
    instruction.opcode() == Some(LLVMCall)
        && !instruction.operands().next_back().is_some_and(Value::is_intrinsic)
}

/// Each base with the instructions that use an address indexed from it, in a repeatable order.
fn needs_by_base(instructions: Vec<Value>) -> Vec<(Value, Vec<Value>)> {
    let (mut bases, mut numbers) = (Bases::default(), FxHashMap::default());
    let mut needs: Vec<(Value, Vec<Value>)> = Vec::new();
    for instruction in instructions {
        if matches!(instruction.opcode(), Some(LLVMGetElementPtr | LLVMPHI | LLVMSelect | LLVMICmp)) {
            continue;
        }
        for base in instruction.operands().filter_map(|address| bases.hideable(address)) {
            let number = *numbers.entry(base).or_insert_with(|| {
                needs.push((base, vec![]));
                needs.len() - 1
            });
            needs[number].1.push(instruction);
        }
    }
    needs
}

#[derive(Clone, Copy)]
struct Place {
    block: usize,
    position: usize,
}

struct Node<'m> {
    block: Block<'m>,
    instructions: Vec<Value<'m>>,
    /// The positions of the calls that may collect.
    calls: Vec<usize>,
    predecessors: Vec<usize>,
    successors: Vec<usize>,
}

struct Flow<'m> {
    nodes: Vec<Node<'m>>,
    places: FxHashMap<Value<'m>, Place>,
}

impl<'m> Flow<'m> {
    fn of(function: FunctionValue<'m>) -> Self {
        let numbers: FxHashMap<_, _> = Block::all_of(function).zip(0usize..).collect();
        let node = |block: Block<'m>| {
            let instructions: Vec<_> = block.instructions().collect();
            let calls =
                (0..instructions.len()).filter(|position| may_collect(instructions[*position])).collect();
            let successors = block.successors().iter().map(|successor| numbers[successor]).collect();
            Node { block, instructions, calls, predecessors: vec![], successors }
        };
        let mut nodes: Vec<_> = Block::all_of(function).map(node).collect();
        let mut places = FxHashMap::default();
        for block in 0..nodes.len() {
            for successor in nodes[block].successors.clone() {
                nodes[successor].predecessors.push(block);
            }
            let positions = (0..).map(|position| Place { block, position });
            places.extend(nodes[block].instructions.iter().copied().zip(positions));
        }
        Self { nodes, places }
    }

    fn live_range(&self, base: Value<'m>, needs: &[Value<'m>]) -> LiveRange<'_, 'm> {
        let needs: Vec<_> = needs.iter().map(|need| self.places[need]).collect();
        let definition = self.places.get(&base).copied();
        let mut range = LiveRange { nodes: &self.nodes, base, definition, ends: FxHashMap::default(), needs };
        let mut pending = range.needs.clone();
        while let Some(Place { block, position }) = pending.pop() {
            let is_new = !range.ends.contains_key(&block);
            range.ends.entry(block).and_modify(|end| *end = position.max(*end)).or_insert(position);
            if is_new && !range.is_defined_in(block) {
                let predecessors = self.nodes[block].predecessors.iter();
                pending.extend(predecessors.map(|block| Place { block: *block, position: BEYOND }));
            }
        }
        range
    }
}

/// The code between the definition of a base and its `needs`: the uses of addresses derived from it.
struct LiveRange<'f, 'm> {
    nodes: &'f [Node<'m>],
    base: Value<'m>,
    /// Absent for a parameter.
    definition: Option<Place>,
    /// In the order of the code.
    needs: Vec<Place>,
    /// Each block of the range, with the position up to which the base is needed.
    ends: FxHashMap<usize, usize>,
}

impl<'m> LiveRange<'_, 'm> {
    fn is_defined_in(&self, block: usize) -> bool {
        self.definition.is_some_and(|at| at.block == block)
    }

    fn keep_across_calls(&self, uses: &EmptyUses<'m>) {
        for (&block, &end) in &self.ends {
            let Node { calls, instructions, .. } = &self.nodes[block];
            let follows_definition =
                |call: &&usize| self.definition.is_none_or(|at| at.block != block || at.position < **call);
            if let Some(call) =
                calls[..calls.partition_point(|call| *call < end)].last().filter(follows_definition)
            {
                uses.add_after(instructions[*call], self.base);
            }
        }
    }

    /// A value is live wherever some path leads to a use of it, so one use serves every need that reaches it.
    fn keep_throughout(&self, uses: &EmptyUses<'m>) {
        let mut reaches_use = FxHashSet::default();
        let is_last = |need: &&Place| self.ends[&need.block] == need.position;
        for need in self.needs.iter().filter(is_last).chain(self.needs.iter().rev()) {
            if reaches_use.contains(&need.block) {
                continue;
            }
            let exit = if is_last(&need) { None } else { self.way_out(need.block) };
            if let Some((from, to)) = exit {
                let predecessors = self.nodes[to].predecessors.iter().map(|block| self.nodes[*block].block);
                uses.add_on_edge(self.nodes[from].block, self.nodes[to].block, predecessors, self.base);
            } else {
                uses.add_after(self.nodes[need.block].instructions[need.position], self.base);
            }
            let mut pending = vec![exit.map_or(need.block, |(from, _)| from)];
            while let Some(block) = pending.pop() {
                if reaches_use.insert(block) && !self.is_defined_in(block) {
                    pending.extend(&self.nodes[block].predecessors);
                }
            }
        }
    }

    /// The nearest edge beyond which the base is not needed. An endless loop has none.
    fn way_out(&self, start: usize) -> Option<(usize, usize)> {
        let mut seen = FxHashSet::from_iter([start]);
        let mut pending = VecDeque::from([start]);
        while let Some(from) = pending.pop_front() {
            for &to in &self.nodes[from].successors {
                if !self.ends.contains_key(&to) || self.is_defined_in(to) {
                    return Some((from, to));
                }
                pending.extend(seen.insert(to).then_some(to));
            }
        }
        None
    }
}
