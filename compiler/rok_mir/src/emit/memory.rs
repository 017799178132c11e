//! Values as scalars or behind a pointer, and moving them to and from memory.

use rok_ir::{Access, BinaryOp, Op, Slot, Type, Value, Values};
use rok_types::typed::LocalId;

use super::Emitter;
use crate::alias::{MemoryKind, VALUES_CLASS};
use crate::layout::{HEAP_ALIGN, Layout, Leaf, Problem};
use crate::ssa::Flow;

/// A value, as scalars if its layout is small and in memory otherwise. A `ref` argument may be either.
#[derive(Clone, Debug)]
pub enum Operand {
    Scalars(Values),
    Memory(Pointer),
}

#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    pub base: Value,
    pub offset: u64,
    /// The alignment of `base`.
    pub align: u64,
    pub owner: Owner,
    pub kind: Option<MemoryKind>,
}

/// Who may change the memory, which decides whether a value in it must be copied to be kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// Whoever holds the pointer.
    Temporary,
    /// Nobody: it is read-only.
    Frozen,
    /// An assignment or a `ref` that names this variable.
    Local(LocalId),
    /// Any code at all.
    Shared,
}

impl Operand {
    pub fn unit() -> Operand {
        Operand::Scalars(Values::new())
    }

    pub fn of(values: &[Value]) -> Operand {
        Operand::Scalars(Values::from_slice(values))
    }

    pub fn scalars(&self) -> &[Value] {
        match self {
            Operand::Scalars(values) => values,
            Operand::Memory(_) => &[],
        }
    }

    /// The only scalar, or the first.
    pub fn scalar(&self) -> Value {
        self.scalars()[0]
    }

    /// The same value, made read-only so that several readers can share its memory.
    pub fn lent(self) -> Operand {
        match self {
            Operand::Memory(pointer @ Pointer { owner: Owner::Temporary, .. }) => {
                Operand::Memory(Pointer { owner: Owner::Frozen, ..pointer })
            }
            other => other,
        }
    }
}

impl Pointer {
    pub fn new(base: Value, layout: &Layout, owner: Owner) -> Pointer {
        Pointer { base, offset: 0, align: layout.align.min(HEAP_ALIGN), owner, kind: None }
    }

    pub fn of_kind(self, kind: MemoryKind) -> Pointer {
        Pointer { kind: Some(kind), ..self }
    }

    fn effective_kind(self) -> Option<MemoryKind> {
        self.kind.or((self.owner != Owner::Shared).then_some(MemoryKind::Values))
    }

    pub fn plus(self, offset: u64) -> Pointer {
        Pointer { offset: self.offset + offset, ..self }
    }

    /// The alignment of the address with its offset.
    pub fn alignment(self) -> u64 {
        1 << (self.align | self.offset).trailing_zeros()
    }

    /// False for a misaligned field of a packed struct.
    pub fn is_aligned_for(self, layout: &Layout) -> bool {
        self.alignment() >= layout.align.min(HEAP_ALIGN)
    }
}

impl Emitter<'_, '_> {
    pub fn stack_slot(&mut self, layout: &Layout) -> Pointer {
        let slot = self.code.new_slot(Slot { size: layout.size.max(1), align: layout.align });
        Pointer::new(self.code.value(Op::SlotAddress(slot), Type::Ptr), layout, Owner::Temporary)
    }

    /// Storage for a result: the `hint`, which is where the caller wants it and aliases nothing, or a new slot.
    pub fn storage(&mut self, layout: &Layout, hint: Option<Pointer>) -> Pointer {
        match hint.filter(|hint| hint.is_aligned_for(layout)) {
            Some(hint) => Pointer { owner: Owner::Temporary, ..hint },
            None => self.stack_slot(layout),
        }
    }

    pub fn heap_storage(&mut self, layout: &Layout, owner: Owner) -> Flow<Pointer> {
        self.require_storable(layout)?;
        let size = self.code.constant(Type::I64, layout.size);
        Ok(Pointer::new(self.allocate(size, layout), layout, owner))
    }

    /// `size` bytes from the collector, for values of this layout. Those that need more alignment than it gives
    /// start further into a larger object, which a pointer to any of its bytes keeps alive.
    pub fn allocate(&mut self, size: Value, layout: &Layout) -> Value {
        let is_scanned = layout.has_pointers;
        if layout.align <= HEAP_ALIGN {
            return self.code.value(Op::Allocate { size, is_scanned }, Type::Ptr);
        }
        let size = self.code.with_constant(BinaryOp::Add, size, layout.align);
        let object = self.code.value(Op::Allocate { size, is_scanned }, Type::Ptr);
        let (zero, address) = (self.code.constant(Type::I64, 0), self.code.as_integer(object));
        let negated = self.code.binary(BinaryOp::Subtract, zero, address);
        let padding = self.code.with_constant(BinaryOp::And, negated, layout.align - 1);
        self.code.element_address(object, padding, 1)
    }

    pub fn require_storable(&mut self, layout: &Layout) -> Flow {
        layout.unstorable.map_or(Ok(()), |part| Err(self.fail(Problem::Unstorable { container: None, part })))
    }

    pub fn address(&mut self, pointer: Pointer) -> Value {
        self.code.offset_address(pointer.base, pointer.offset)
    }

    pub fn access(&mut self, pointer: Pointer) -> Access {
        let alias_class = pointer.effective_kind().map(|kind| self.session.alias_class(kind, pointer.offset));
        Access {
            offset: pointer.offset,
            align: pointer.alignment() as u32,
            alias_class,
            is_volatile: false,
            readable_bytes: 0,
        }
    }

    pub fn load_leaf(&mut self, pointer: Pointer, leaf: Leaf) -> Value {
        let access = self.access(pointer.plus(leaf.offset));
        self.code.value(Op::Load { address: pointer.base, access }, leaf.ty)
    }

    pub fn store_leaf(&mut self, pointer: Pointer, leaf: Leaf, value: Value) {
        let access = self.access(pointer.plus(leaf.offset));
        self.code.effect(Op::Store { address: pointer.base, value, access });
    }

    /// A large value is not copied: it is borrowed from the memory's owner.
    pub fn load(&mut self, pointer: Pointer, layout: &Layout) -> Operand {
        let Some(leaves) = &layout.leaves else { return Operand::Memory(pointer) };
        let load = |(index, leaf): (usize, &Leaf)| {
            let access = Access {
                readable_bytes: layout.readable_bytes(index),
                ..self.access(pointer.plus(leaf.offset))
            };
            self.code.value(Op::Load { address: pointer.base, access }, leaf.ty)
        };
        Operand::Scalars(leaves.iter().enumerate().map(load).collect())
    }

    /// The value of a `ref` argument, which may be an address even where it is small.
    pub fn referent(&mut self, operand: &Operand, layout: &Layout) -> Operand {
        match operand {
            Operand::Memory(pointer) => self.load(*pointer, layout),
            Operand::Scalars(_) => operand.clone(),
        }
    }

    pub fn store(&mut self, to: Pointer, operand: &Operand, layout: &Layout) {
        match operand {
            Operand::Scalars(values) => {
                layout
                    .leaves()
                    .iter()
                    .zip(values)
                    .for_each(|(leaf, value)| self.store_leaf(to, *leaf, *value));
            }
            Operand::Memory(from) if (from.base, from.offset) == (to.base, to.offset) => {}
            Operand::Memory(from) => self.copy(to, *from, layout.size),
        }
    }

    pub fn copy(&mut self, to: Pointer, from: Pointer, size: u64) {
        let is_of_values = [to, from].iter().all(|side| side.effective_kind() == Some(MemoryKind::Values));
        let may_overlap = to.owner == from.owner && matches!(to.owner, Owner::Local(_) | Owner::Shared);
        let (to, from, size) = (self.address(to), self.address(from), self.code.constant(Type::I64, size));
        self.code.effect(Op::Copy {
            to,
            from,
            size,
            may_overlap,
            alias_class: is_of_values.then_some(VALUES_CLASS),
        });
    }

    /// `length` is at least two, and `operand` may be the first element itself.
    pub fn fill_with_copies(&mut self, array: Pointer, operand: &Operand, element: &Layout, length: u64) {
        self.store(array, operand, element);
        let (next, one) = (self.code.new_variables([Type::I64]), self.code.constant(Type::I64, 1));
        self.code.write(next, one);
        let loop_body = self.code.start_block();
        let index = self.code.read(next);
        let target = self.element_at(array, index, element);
        self.store(target, operand, element);
        let index = self.code.binary(BinaryOp::Add, index, one);
        self.code.write(next, index);
        let (is_full, done) = (self.code.equals_constant(index, length), self.code.new_block());
        self.code.branch(is_full, done, loop_body);
        self.code.enter(done);
    }

    pub fn element_at(&mut self, array: Pointer, index: Value, element: &Layout) -> Pointer {
        let start = self.address(array);
        let base = self.code.element_address(start, index, element.size);
        Pointer { base, offset: 0, align: array.alignment().min(element.align), ..array }
    }

    pub fn fill_with_zeros(&mut self, to: Pointer, size: u64) {
        let (to, byte, size) =
            (self.address(to), self.code.constant(Type::I8, 0), self.code.constant(Type::I64, size));
        self.code.effect(Op::Fill { to, byte, size });
    }

    /// A copy on the stack.
    pub fn spill(&mut self, operand: &Operand, layout: &Layout) -> Pointer {
        let storage = self.stack_slot(layout);
        self.store(storage, operand, layout);
        storage
    }

    /// The value in aligned memory, which is a copy unless `may_stay` accepts the present owner.
    pub fn in_memory(
        &mut self,
        operand: &Operand,
        layout: &Layout,
        may_stay: impl FnOnce(Owner) -> bool,
    ) -> Pointer {
        match operand {
            Operand::Memory(pointer) if pointer.is_aligned_for(layout) && may_stay(pointer.owner) => *pointer,
            _ => self.spill(operand, layout),
        }
    }

    /// Field `index` of a struct, a tuple or a union.
    pub fn field(&mut self, whole: &Operand, layout: &Layout, index: usize) -> Operand {
        let field = &layout.fields()[index];
        match whole {
            Operand::Scalars(values) => {
                Operand::of(&values[field.first_leaf..][..field.layout.leaves().len()])
            }
            Operand::Memory(pointer) => self.load(pointer.plus(field.offset), &field.layout),
        }
    }

    /// A struct or a tuple of these fields, in order.
    pub fn assemble(&mut self, fields: &[Operand], layout: &Layout) -> Operand {
        if !layout.is_in_memory() {
            return Operand::Scalars(fields.iter().flat_map(Operand::scalars).copied().collect());
        }
        let storage = self.stack_slot(layout);
        self.store_fields(storage, fields, layout);
        Operand::Memory(storage)
    }

    pub fn store_fields(&mut self, to: Pointer, fields: &[Operand], layout: &Layout) {
        for (operand, field) in fields.iter().zip(layout.fields()) {
            self.store(to.plus(field.offset), operand, &field.layout);
        }
    }
}
