//! Stack colouring: large temporaries share slots, so that a function with many of them can still recurse deeply.

use rok_ir::{Block, Body, Op, Slot, SlotId, Value};
use rustc_hash::FxHashMap;

/// A smaller slot may end up in registers, which sharing could prevent.
const MIN_SHARED_SIZE: u64 = 64;
/// How many slots of the right size are looked at for one that is free.
const MAX_CANDIDATES: usize = 8;

/// The instructions of one block during which a slot is in use.
#[derive(Clone, Copy)]
struct Lifetime {
    block: usize,
    first: usize,
    last: usize,
}

/// Each slot must have one `SlotAddress`, and be written after that before it is read.
pub fn share_slots(body: &mut Body) {
    if body.slots.iter().filter(|slot| slot.size >= MIN_SHARED_SIZE).count() < 2 {
        return;
    }
    let mut lifetimes = Lifetimes::default();
    body.blocks.iter().enumerate().for_each(|(index, block)| lifetimes.note_block(index, block));
    let mut brief: Vec<_> = lifetimes.of_slots.into_iter().collect();
    brief.retain(|(slot, _)| body.slots[slot.index()].size >= MIN_SHARED_SIZE);
    brief.sort_by_key(|(_, lifetime)| (lifetime.block, lifetime.first));
    let mut pools: FxHashMap<(u64, u64), Vec<(SlotId, Lifetime)>> = FxHashMap::default();
    let mut homes = FxHashMap::default();
    for (slot, lifetime) in brief {
        let Slot { size, align } = body.slots[slot.index()];
        let pool = pools.entry((size, align)).or_default();
        match pool
            .iter_mut()
            .take(MAX_CANDIDATES)
            .find(|(_, tenant)| (tenant.block, tenant.last) < (lifetime.block, lifetime.first))
        {
            Some((home, tenant)) => {
                *tenant = lifetime;
                homes.insert(slot, *home);
            }
            None => pool.push((slot, lifetime)),
        }
    }
    body.walk_mut(|instruction| {
        if let Op::SlotAddress(slot) = &mut instruction.op {
            *slot = homes.get(slot).copied().unwrap_or(*slot);
        }
    });
}

#[derive(Default)]
struct Lifetimes {
    /// Only for the slots whose address has stayed within one block so far.
    of_slots: FxHashMap<SlotId, Lifetime>,
    pointers: FxHashMap<Value, SlotId>,
}

impl Lifetimes {
    fn note_block(&mut self, block: usize, contents: &Block) {
        for (position, instruction) in contents.instructions.iter().enumerate() {
            let here = Lifetime { block, first: position, last: position };
            match &instruction.op {
                Op::SlotAddress(slot) => {
                    self.pointers.insert(instruction.results[0], *slot);
                    self.of_slots.insert(*slot, here);
                }
                Op::ElementAddress { base, .. } => {
                    let slot = self.pointers.get(base).copied();
                    self.pointers.extend(slot.map(|slot| (instruction.results[0], slot)));
                }
                Op::Store { address, value, .. } => {
                    self.extend(*address, here);
                    self.give_up(*value);
                }
                op @ (Op::Load { .. } | Op::Copy { .. } | Op::Fill { .. } | Op::Call { .. }) => {
                    op.for_each_operand(|operand| self.extend(*operand, here));
                }
                _ => instruction.walk(&mut |each| each.op.for_each_operand(|operand| self.give_up(*operand))),
            }
        }
        contents.terminator.for_each_operand(|operand| self.give_up(*operand));
    }

    fn extend(&mut self, pointer: Value, to: Lifetime) {
        match self.pointers.get(&pointer).and_then(|slot| self.of_slots.get_mut(slot)) {
            Some(lifetime) if lifetime.block == to.block => lifetime.last = to.last,
            _ => self.give_up(pointer),
        }
    }

    fn give_up(&mut self, pointer: Value) {
        if let Some(slot) = self.pointers.get(&pointer) {
            self.of_slots.remove(slot);
        }
    }
}
