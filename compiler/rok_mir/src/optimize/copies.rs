//! Copy forwarding: works on a large element of a collection in place, instead of on a copy.
//!
//! `rows[i][j] += 1` copies a row to the stack, changes it there and copies it back. Until something may change
//! the original, a load from the copy can read the original, and copying it back is a move from the original,
//! usually onto itself, followed by the same stores. Nothing then reads the copy, and LLVM drops it.

use rok_ir::{Access, Body, Instruction, Op, Slot, Type, Value, Values};
use rustc_hash::FxHashMap;

use crate::alias::VALUES_CLASS;
use crate::ssa::{add_value, loop_headers};

/// Bounds on what is tracked, which keep the pass linear.
const MAX_COPIES: usize = 4;
const MAX_STORES: usize = 8;
const MAX_PATH_LENGTH: usize = 8;

/// A slot that holds what `original` does, but for some stores.
#[derive(Clone, PartialEq)]
struct Duplicate {
    slot: Value,
    original: Value,
    stores: Vec<(Value, Value, Access)>,
}

#[derive(Clone, Copy)]
enum Origin {
    Slot {
        size: u64,
    },
    /// Loaded from memory, so not the address of a slot that has an alias class.
    Heap,
    Element {
        base: Value,
        index: Value,
        stride: u64,
    },
}

pub fn forward_copies(body: &mut Body) {
    let mut has_copy = false;
    body.walk(|instruction| {
        has_copy |= matches!(instruction.op, Op::Copy { alias_class: Some(VALUES_CLASS), .. })
    });
    if !has_copy {
        return;
    }
    // Nothing is known at the top of a loop.
    let mut incoming: Vec<Option<Vec<Duplicate>>> =
        loop_headers(&body.blocks).into_iter().map(|is_header| is_header.then(Vec::new)).collect();
    let (origins, sizes, duplicates, written) = Default::default();
    let mut pass =
        Forwarder { types: &mut body.value_types, slots: &body.slots, origins, sizes, duplicates, written };
    for (index, block) in body.blocks.iter_mut().enumerate() {
        pass.duplicates = incoming[index].take().unwrap_or_default();
        std::mem::take(&mut block.instructions).into_iter().for_each(|instruction| pass.forward(instruction));
        block.instructions = std::mem::take(&mut pass.written);
        for edge in block.terminator.edges() {
            let agreed = incoming[edge.target.index()].get_or_insert_with(|| pass.duplicates.clone());
            agreed.retain(|duplicate| pass.duplicates.contains(duplicate));
        }
    }
}

struct Forwarder<'a> {
    types: &'a mut Vec<Type>,
    slots: &'a [Slot],
    origins: FxHashMap<Value, Origin>,
    sizes: FxHashMap<Value, u128>,
    duplicates: Vec<Duplicate>,
    written: Vec<Instruction>,
}

impl Forwarder<'_> {
    fn forward(&mut self, mut instruction: Instruction) {
        let (result, span) = (instruction.results.first().copied(), instruction.span);
        let origin = match instruction.op {
            Op::SlotAddress(slot) => Some(Origin::Slot { size: self.slots[slot.index()].size }),
            Op::ElementAddress { base, index, stride, .. } => Some(Origin::Element { base, index, stride }),
            Op::Load { .. } => Some(Origin::Heap),
            _ => None,
        };
        self.origins.extend(result.zip(origin));
        match instruction.op {
            Op::Constant(bits) => self.sizes.extend(result.map(|result| (result, bits))),
            Op::Load { ref mut address, .. } => {
                if let Some(original) = self
                    .duplicate_at(*address)
                    .filter(|found| found.stores.is_empty())
                    .map(|found| found.original)
                {
                    *address = self.moved(*address, original, span);
                }
            }
            Op::Store { address, value, access } => self.store(address, value, access),
            Op::Copy { .. } => return self.copy(instruction),
            Op::Fill { .. }
            | Op::Atomic { .. }
            | Op::Call { .. }
            | Op::CallIndirect { .. }
            | Op::Hatch(_)
            | Op::If { .. }
            | Op::Opaque(_) => {
                self.duplicates.clear();
            }
            _ => {}
        }
        self.written.push(instruction);
    }

    fn root(&self, address: Value) -> Value {
        let base = |address: &Value| match self.origins.get(address) {
            Some(Origin::Element { base, .. }) => Some(*base),
            _ => None,
        };
        std::iter::successors(Some(address), base).take(MAX_PATH_LENGTH).last().unwrap_or(address)
    }

    fn duplicate_at(&mut self, address: Value) -> Option<&mut Duplicate> {
        let root = self.root(address);
        self.duplicates.iter_mut().find(|duplicate| duplicate.slot == root)
    }

    /// The same place as `address` is in its slot, but from `start`.
    fn moved(&mut self, address: Value, start: Value, span: rok_diagnostics::Span) -> Value {
        let Some(&Origin::Element { base, index, stride }) = self.origins.get(&address) else { return start };
        let op =
            Op::ElementAddress { base: self.moved(base, start, span), index, stride, is_in_bounds: true };
        let result = add_value(self.types, Type::Ptr);
        self.written.push(Instruction { op, results: Values::from_slice(&[result]), span });
        result
    }

    fn store(&mut self, address: Value, value: Value, access: Access) {
        match self.duplicate_at(address) {
            Some(duplicate) if duplicate.stores.len() < MAX_STORES => {
                duplicate.stores.push((address, value, access))
            }
            _ if access.alias_class.is_some_and(|class| class != VALUES_CLASS) => {}
            _ => self.overwrite(address, access.alias_class),
        }
    }

    fn overwrite(&mut self, address: Value, class: Option<u32>) {
        let root = self.root(address);
        match self.origins.get(&root) {
            Some(Origin::Slot { .. }) if class.is_some() => {
                self.duplicates.retain(|duplicate| duplicate.slot != root)
            }
            _ => self.duplicates.clear(),
        }
    }

    fn copy(&mut self, mut instruction: Instruction) {
        let Op::Copy { to, ref mut from, size, ref mut may_overlap, alias_class } = instruction.op else {
            return;
        };
        let is_whole_slot = |address| match self.origins.get(&address) {
            Some(&Origin::Slot { size: whole }) => self.sizes.get(&size) == Some(&whole.into()),
            _ => false,
        };
        let is_in_heap = |address| matches!(self.origins.get(&self.root(address)), Some(Origin::Heap));
        let goes = |heap, slot| alias_class == Some(VALUES_CLASS) && is_in_heap(heap) && is_whole_slot(slot);
        let (is_fetch, is_return) = (goes(*from, to), goes(to, *from));
        let returned = self.duplicates.iter().find(|found| is_return && found.slot == *from).cloned();
        self.overwrite(to, alias_class);
        if is_fetch && self.duplicates.len() < MAX_COPIES {
            self.duplicates.push(Duplicate { slot: to, original: *from, stores: vec![] });
        }
        let Some(duplicate) = returned else { return self.written.push(instruction) };
        (*from, *may_overlap) = (duplicate.original, true);
        let span = instruction.span;
        self.written.push(instruction);
        for (address, value, access) in duplicate.stores {
            let op = Op::Store { address: self.moved(address, to, span), value, access };
            self.written.push(Instruction { op, results: Values::new(), span });
        }
    }
}
