//! Finds the pointer that an address is computed from, which is the one that the collector must see.
//!
//! A *choice* is a `phi` or a `select` of pointers, and its *alternatives* are the pointers that it picks from.

use inkwell::llvm_sys::LLVMOpcode::{LLVMAlloca, LLVMGetElementPtr, LLVMPHI, LLVMSelect};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::raw::Value;

/// How many choices of addresses to look through for the one base behind them.
const SEARCH_LIMIT: usize = 64;

#[derive(Default)]
pub struct Bases<'m> {
    of_choices: FxHashMap<Value<'m>, Value<'m>>,
    /// Copies of choices whose alternatives are still addresses, and are to become their bases.
    unfinished: Vec<Value<'m>>,
}

impl<'m> Bases<'m> {
    /// The collector's pointer behind an address, unless the address plainly lies within its object. It may add
    /// instructions, but only beside a `phi` or a `select`.
    pub fn hideable(&mut self, address: Value<'m>) -> Option<Value<'m>> {
        let (start, is_indexed) = strip_offsets(address);
        let base = self.base_of(start);
        while let Some(copy) = self.unfinished.pop() {
            for (number, alternative) in alternatives(copy).collect::<Vec<_>>() {
                copy.set_operand(number, self.base_of(strip_offsets(alternative).0));
            }
        }
        let is_collected = base.is_pointer() && !base.is_constant() && base.opcode() != Some(LLVMAlloca);
        (is_collected && (is_indexed || base != start)).then_some(base)
    }

    /// A choice between addresses in several objects gets a second choice beside it, between their bases.
    fn base_of(&mut self, start: Value<'m>) -> Value<'m> {
        if !is_choice(start) {
            return start;
        }
        *self.of_choices.entry(start).or_insert_with(|| {
            only_source(start).unwrap_or_else(|| {
                let copy = start.duplicate();
                self.unfinished.push(copy);
                copy
            })
        })
    }
}

fn is_choice(value: Value) -> bool {
    matches!(value.opcode(), Some(LLVMPHI | LLVMSelect)) && value.is_pointer()
}

/// The alternatives of a choice, each with its operand index.
fn alternatives(choice: Value) -> impl Iterator<Item = (usize, Value)> {
    choice.operands().enumerate().skip(usize::from(choice.opcode() == Some(LLVMSelect)))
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

/// Visits the alternatives of a choice, and those of each choice that `visit` gives. Fails if there are too many.
fn search<'m>(choice: Value<'m>, mut visit: impl FnMut(Value<'m>) -> Option<Value<'m>>) -> Option<()> {
    let mut seen = FxHashSet::from_iter([choice]);
    let mut pending = vec![choice];
    while let Some(next) = pending.pop() {
        let inner = alternatives(next).filter_map(|(_, alternative)| visit(alternative));
        pending.extend(inner.filter(|inner| seen.insert(*inner)));
        if seen.len() > SEARCH_LIMIT {
            return None;
        }
    }
    Some(())
}

/// Whether it only picks among pointers and their fields, and so is as good a base as they are.
fn is_plain(choice: Value) -> bool {
    let mut moves = false;
    search(choice, |alternative| {
        let (start, is_indexed) = strip_offsets(alternative);
        moves |= is_indexed || (start != alternative && is_choice(start));
        (!moves && is_choice(start)).then_some(start)
    });
    !moves
}

/// The one pointer that every alternative of a choice comes from, as with a pointer that walks a buffer.
fn only_source(choice: Value) -> Option<Value> {
    if is_plain(choice) {
        return Some(choice);
    }
    let (mut source, mut is_only) = (None, true);
    search(choice, |alternative| {
        let (start, _) = strip_offsets(alternative);
        if is_choice(start) && !is_plain(start) {
            return is_only.then_some(start);
        }
        is_only &= *source.get_or_insert(start) == start;
        None
    })?;
    source.filter(|_| is_only)
}
