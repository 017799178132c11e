//! Making and taking apart the values of enums and sums, and boxing a value into one word.

use rok_ir::{BinaryOp, BlockId, Type, Value, Values};

use super::{Emitter, Operand, Owner, Pointer};
use crate::alias::MemoryKind;
use crate::layout::{Layout, Leaf};
use crate::ssa::{Flow, integer_of_size};

impl Emitter<'_, '_> {
    /// Packs a payload's scalars into `carriers`, the scalars that all variants share. Other bits are undefined or zero.
    fn pack(&mut self, carriers: &[Leaf], parts: &[(Leaf, Value)]) -> Values {
        carriers.iter().map(|carrier| self.pack_one(*carrier, parts)).collect()
    }

    fn pack_one(&mut self, carrier: Leaf, parts: &[(Leaf, Value)]) -> Value {
        let mut bits = None;
        for &(part, value) in
            parts.iter().filter(|(part, _)| (carrier.offset..carrier.end()).contains(&part.offset))
        {
            if part == carrier {
                return value;
            }
            let integer = self.code.as_integer(value);
            let widened = self.code.resize(integer, integer_of_size(carrier.size), false);
            let placed = self.shifted(BinaryOp::ShiftLeft, widened, part.offset - carrier.offset);
            bits = Some(bits.map_or(placed, |others| self.code.binary(BinaryOp::Or, others, placed)));
        }
        match bits {
            Some(bits) => self.code.reinterpret_integer(bits, carrier.ty),
            None => self.code.undefined(carrier.ty),
        }
    }

    fn unpack(&mut self, carriers: &[Leaf], values: &[Value], part: Leaf) -> Value {
        let index = carriers.partition_point(|carrier| carrier.end() <= part.offset);
        if carriers[index] == part {
            return values[index];
        }
        let bits = self.code.as_integer(values[index]);
        let lowered = self.shifted(BinaryOp::ShiftRightUnsigned, bits, part.offset - carriers[index].offset);
        self.code.reinterpret_integer(lowered, part.ty)
    }

    fn shifted(&mut self, op: BinaryOp, bits: Value, bytes: u64) -> Value {
        if bytes == 0 { bits } else { self.code.with_constant(op, bits, bytes * 8) }
    }

    /// The value with the layout `part` that lies at `offset` in `whole`.
    fn part_at(&mut self, whole: &Operand, layout: &Layout, offset: u64, part: &Layout) -> Operand {
        match whole {
            Operand::Memory(pointer) => self.load(pointer.plus(offset), part),
            Operand::Scalars(values) => {
                let leaves = part.leaves().iter();
                Operand::Scalars(
                    leaves.map(|leaf| self.unpack(layout.leaves(), values, leaf.shifted(offset))).collect(),
                )
            }
        }
    }

    pub fn tag(&mut self, whole: &Operand, layout: &Layout) -> Option<Value> {
        let leaf = layout.tag()?;
        Some(self.part_at(whole, layout, leaf.offset, &Layout::of_scalars(&[leaf.ty])).scalar())
    }

    pub fn switch_on_variant(
        &mut self,
        whole: &Operand,
        layout: &Layout,
        mut cases: Vec<(usize, BlockId)>,
        otherwise: BlockId,
    ) {
        let variants = layout.variants();
        let Some(tag) = self.tag(whole, layout) else {
            return self.code.jump(cases.first().map_or(otherwise, |(_, block)| *block));
        };
        let untagged = cases.iter().position(|(index, _)| variants[*index].tag.is_none());
        if untagged.is_some() {
            let mut is_covered = vec![false; variants.len()];
            cases.iter().for_each(|(index, _)| is_covered[*index] = true);
            cases.extend(
                (0..variants.len()).filter(|index| !is_covered[*index]).map(|index| (index, otherwise)),
            );
        }
        let default = untagged.or((cases.len() == variants.len()).then(|| cases.len() - 1));
        let default = default.map_or(otherwise, |position| cases.remove(position).1);
        let cases = cases.into_iter().filter_map(|(index, block)| Some((variants[index].tag?, block)));
        self.code.switch(tag, cases.collect(), default);
    }

    /// The payload of a value that is known to be this variant.
    pub fn payload(&mut self, whole: &Operand, layout: &Layout, index: usize) -> Flow<Operand> {
        let variant = layout.variants()[index];
        let payload = self.layout(variant.payload)?;
        Ok(self.part_at(whole, layout, variant.offset, &payload))
    }

    pub fn variant(
        &mut self,
        layout: &Layout,
        index: usize,
        payload: Operand,
        hint: Option<Pointer>,
    ) -> Flow<Operand> {
        let variant = layout.variants()[index];
        let held = self.layout(variant.payload)?;

        let tag = layout.tag().zip(variant.tag).map(|(leaf, tag)| (leaf, self.code.constant(leaf.ty, tag)));
        if layout.is_in_memory() {
            let storage = self.storage(layout, hint);
            self.store(storage.plus(variant.offset), &payload, &held);
            tag.into_iter().for_each(|(leaf, value)| self.store_leaf(storage, leaf, value));
            return Ok(Operand::Memory(storage));
        }
        let leaves = held.leaves().iter().map(|leaf| leaf.shifted(variant.offset));
        let parts: Vec<_> = leaves.zip(payload.scalars().iter().copied()).chain(tag).collect();
        Ok(Operand::Scalars(self.pack(layout.leaves(), &parts)))
    }

    fn boxed(&mut self, operand: &Operand, layout: &Layout) -> Flow<Value> {
        let storage = self.heap_storage(layout, Owner::Temporary)?.of_kind(MemoryKind::Immutable);
        self.store(storage, operand, layout);
        Ok(storage.base)
    }

    fn unboxed(&mut self, address: Value, layout: &Layout) -> Operand {
        self.load(Pointer::new(address, layout, Owner::Frozen).of_kind(MemoryKind::Immutable), layout)
    }

    fn travels_in_word(&self, layout: &Layout) -> bool {
        let has_floats = layout.leaves().iter().any(|leaf| leaf.is_float());
        layout.fits_in_word() && !(has_floats && self.session.layouts.keeps_floats_apart)
    }

    /// One pointer for any value: its own bytes if they fit, or else the address of a copy on the heap.
    pub fn as_word(&mut self, operand: &Operand, layout: &Layout) -> Flow<Value> {
        if !self.travels_in_word(layout) {
            return self.boxed(operand, layout);
        }
        let parts: Vec<_> = layout.leaves().iter().copied().zip(operand.scalars().iter().copied()).collect();
        Ok(if parts.is_empty() {
            self.code.constant(Type::Ptr, 0)
        } else {
            self.pack_one(Leaf::new(0, Type::Ptr), &parts)
        })
    }

    /// Undoes [`Self::as_word`].
    pub fn value_of_word(&mut self, word: Value, layout: &Layout) -> Operand {
        match self.travels_in_word(layout) {
            true => self.part_at(&Operand::of(&[word]), &Layout::of_scalars(&[Type::Ptr]), 0, layout),
            false => self.unboxed(word, layout),
        }
    }
}
