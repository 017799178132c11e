//! Keeps indexed memory visible to the collector.
//!
//! For `a[i - k]` in a loop, LLVM may keep only `a - k`, which points outside the buffer. A call may then
//! collect it. So wherever an indexed address is still to be used, its base gets an empty use after each
//! call. This runs after the optimizer, and leaves loops that make no call as they are.

use inkwell::llvm_sys::LLVMOpcode::{LLVMAlloca, LLVMCall, LLVMGetElementPtr, LLVMICmp, LLVMPHI, LLVMSelect};
use inkwell::module::Module;
use inkwell::values::FunctionValue;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::raw::{Block, Value, add_empty_uses};

/// How many values to look through for the one base behind a choice of addresses.
const SEARCH_LIMIT: usize = 64;

pub fn keep_bases_alive(module: &Module) {
    for function in module.get_functions() {
        let flow = Flow::of(function);
        if flow.calls.iter().any(|calls| !calls.is_empty()) {
            add_empty_uses(module, &flow.empty_uses());
        }
    }
}

#[derive(Clone, Copy)]
struct Place {
    block: usize,
    position: usize,
}

struct Flow<'m> {
    instructions: Vec<(Value<'m>, Place)>,
    predecessors: Vec<Vec<usize>>,
    /// For each block, the calls that may collect, with their positions.
    calls: Vec<Vec<(usize, Value<'m>)>>,
}

impl<'m> Flow<'m> {
    fn of(function: FunctionValue<'m>) -> Self {
        let blocks: Vec<_> = Block::all_of(function).collect();
        let numbers: FxHashMap<_, _> = blocks.iter().copied().zip(0usize..).collect();
        let mut flow = Self {
            instructions: vec![],
            predecessors: vec![vec![]; blocks.len()],
            calls: vec![vec![]; blocks.len()],
        };
        for (block, source) in blocks.into_iter().enumerate() {
            source
                .successors()
                .iter()
                .for_each(|successor| flow.predecessors[numbers[successor]].push(block));
            for (position, instruction) in source.instructions().enumerate() {
                flow.instructions.push((instruction, Place { block, position }));
                flow.calls[block].extend(may_collect(instruction).then_some((position, instruction)));
            }
        }
        flow
    }

    /// Pairs of a call and a base that must outlive it.
    fn empty_uses(&self) -> Vec<(Value<'m>, Value<'m>)> {
        let definitions: FxHashMap<_, _> = self.instructions.iter().copied().collect();
        let mut uses = Vec::new();
        for (base, needs) in self.needs_by_base() {
            let definition = definitions.get(&base).copied();
            for (block, end) in self.live_range(definition, needs) {
                let calls = &self.calls[block];
                let last = calls[..calls.partition_point(|(position, _)| *position < end)].last();
                let follows_definition =
                    |position| definition.is_none_or(|at| at.block != block || at.position < position);
                uses.extend(
                    last.filter(|(position, _)| follows_definition(*position)).map(|(_, call)| (*call, base)),
                );
            }
        }
        uses
    }

    /// Each base with the places that use an address indexed from it, in a repeatable order.
    fn needs_by_base(&self) -> Vec<(Value<'m>, Vec<Place>)> {
        let mut numbers = FxHashMap::default();
        let mut needs: Vec<(Value, Vec<Place>)> = Vec::new();
        for (instruction, place) in &self.instructions {
            if matches!(instruction.opcode(), Some(LLVMGetElementPtr | LLVMPHI | LLVMSelect | LLVMICmp)) {
                continue;
            }
            for base in instruction.operands().filter_map(hideable_base) {
                let number = *numbers.entry(base).or_insert_with(|| {
                    needs.push((base, vec![]));
                    needs.len() - 1
                });
                needs[number].1.push(*place);
            }
        }
        needs
    }

    /// The blocks between a definition and its needs, each with the position up to which it is needed.
    fn live_range(&self, definition: Option<Place>, needs: Vec<Place>) -> FxHashMap<usize, usize> {
        let mut ends = FxHashMap::default();
        let mut pending = needs;
        while let Some(Place { block, position }) = pending.pop() {
            let is_new = !ends.contains_key(&block);
            ends.entry(block).and_modify(|end| *end = position.max(*end)).or_insert(position);
            if is_new && definition.is_none_or(|at| at.block != block) {
                let exits = self.predecessors[block]
                    .iter()
                    .map(|block| Place { block: *block, position: usize::MAX });
                pending.extend(exits);
            }
        }
        ends
    }
}

fn may_collect(instruction: Value) -> bool {
    instruction.opcode() == Some(LLVMCall)
        && !instruction.operands().next_back().is_some_and(Value::is_intrinsic)
}

/// The collector's pointer that an address is computed from, unless the address plainly lies within it.
fn hideable_base(address: Value) -> Option<Value> {
    let (start, is_indexed) = strip_offsets(address);
    let base = match start.opcode() {
        Some(LLVMPHI | LLVMSelect) if start.is_pointer() => only_source(start).unwrap_or(start),
        _ => start,
    };
    let is_collected = base.is_pointer() && !base.is_constant() && base.opcode() != Some(LLVMAlloca);
    (is_collected && (is_indexed || base != start)).then_some(base)
}

/// Also tells whether any offset may be negative or unknown.
fn strip_offsets(mut address: Value) -> (Value, bool) {
    let mut is_indexed = false;
    while address.opcode() == Some(LLVMGetElementPtr) {
        let mut operands = address.operands();
        let Some(base) = operands.next() else { break };
        is_indexed |= !operands.all(Value::is_non_negative_constant);
        address = base;
    }
    (address, is_indexed)
}

/// The one pointer that every alternative of a choice comes from, as with a pointer that walks a buffer.
fn only_source(choice: Value) -> Option<Value> {
    let mut source = None;
    let mut seen = FxHashSet::default();
    let mut pending = vec![choice];
    while let Some(next) = pending.pop() {
        let (value, _) = strip_offsets(next);
        match value.opcode() {
            _ if !seen.insert(value) => {}
            _ if seen.len() > SEARCH_LIMIT => return None,
            Some(LLVMPHI) => pending.extend(value.operands()),
            Some(LLVMSelect) => pending.extend(value.operands().skip(1)),
            _ if source.replace(value).is_some() => return None,
            _ => {}
        }
    }
    source
}

#[cfg(test)]
mod tests {
    use inkwell::context::Context;
    use inkwell::memory_buffer::MemoryBuffer;

    /// Runs the pass on a loop that reads `a[i - k]` and then runs `rest`, and gives what it keeps alive.
    fn kept(rest: &str) -> Vec<String> {
        let text = format!(
            "declare void @collect()
             define void @f(ptr %a, i64 %minus_k) {{
             entry:
               %hidden = getelementptr i64, ptr %a, i64 %minus_k
               br label %loop
             loop:
               %p = phi ptr [%hidden, %entry], [%next, %loop]
               %x = load volatile i1, ptr %p
               {rest}
               %next = getelementptr i8, ptr %p, i64 8
               br i1 %x, label %loop, label %done
             done:
               call void @collect()
               ret void
             }}\0"
        );
        let context = Context::create();
        let buffer = MemoryBuffer::create_from_memory_range_copy(text.as_bytes(), "test");
        let module = context.create_module_from_ir(buffer).unwrap();
        super::keep_bases_alive(&module);
        module.verify().unwrap();
        let printed = module.print_to_string().to_string();
        printed
            .lines()
            .filter_map(|line| line.split_once(r#"call void asm sideeffect "", "r""#))
            .map(|(_, used)| used.into())
            .collect()
    }

    #[test]
    fn a_base_outlives_a_call_in_its_loop() {
        assert_eq!(kept("call void @collect()"), ["(ptr %a)"]);
    }

    #[test]
    fn a_loop_without_calls_is_left_alone() {
        assert!(kept("").is_empty());
    }
}
