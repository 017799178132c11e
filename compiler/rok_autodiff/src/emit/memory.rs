//! Loads, stores, and buffers that are read and written one element at a time.

use rok_ir::{Access, BinaryOp, Op, Slot, Type, Value};

use super::{Emitter, Extent};

const WORD: u64 = 8;

/// Where the elements of a memref, or of a tensor under construction, are.
#[derive(Clone)]
pub struct Memory {
    pub base: Value,
    pub element: Type,
    /// In elements, as `I64`.
    strides: Vec<Value>,
}

/// An access that may overlap any other.
pub fn access(offset: u64, align: u64) -> Access {
    Access { offset, align: align as u32, alias_class: None, is_volatile: false, readable_bytes: 0 }
}

impl Emitter<'_> {
    fn natural(&self, ty: Type, offset: u64) -> Access {
        access(offset, 1 << (self.types.size(ty) | WORD).trailing_zeros())
    }

    pub fn load(&mut self, address: Value, offset: u64, ty: Type) -> Value {
        self.code.value(Op::Load { address, access: self.natural(ty, offset) }, ty)
    }

    pub fn store(&mut self, address: Value, offset: u64, value: Value) {
        let access = self.natural(self.code.type_of(value), offset);
        self.code.effect(Op::Store { address, value, access });
    }

    /// The address need not be within an object.
    pub fn advanced(&mut self, base: Value, index: Value, stride: u64) -> Value {
        self.code.value(Op::ElementAddress { base, index, stride, is_in_bounds: false }, Type::Ptr)
    }

    /// A row-major buffer from the collector, with a spare element so that even an empty one has a first.
    pub fn buffer(&mut self, extents: &[Extent], element: Type, is_zeroed: bool) -> Memory {
        let counts = self.counts(extents);
        let count = self.product(&counts);
        let count = self.code.with_constant(BinaryOp::Add, count, 1);
        let size = self.code.with_constant(BinaryOp::Multiply, count, self.types.size(element));
        let is_scanned = self.types.has_pointers(element);
        let base = self.code.value(Op::Allocate { size, is_scanned }, Type::Ptr);
        if is_zeroed {
            let byte = self.code.constant(Type::I8, 0);
            self.code.effect(Op::Fill { to: base, byte, size });
        }
        let strides = (1..=counts.len()).map(|after| self.product(&counts[after..])).collect();
        Memory { base, element, strides }
    }

    /// Reads the descriptor: two pointers and an offset, then the extents, then the strides.
    pub fn memory_of(&mut self, memref: Value) -> Memory {
        let ty = self.code.type_of(memref);
        let (element, rank) = (self.types.element(ty), self.types.extents(ty).len() as u64);
        let slot = self.code.new_slot(Slot { size: self.types.size(ty), align: WORD });
        let descriptor = self.code.value(Op::SlotAddress(slot), Type::Ptr);
        self.store(descriptor, 0, memref);
        let (aligned, offset) =
            (self.load(descriptor, WORD, Type::Ptr), self.load(descriptor, 2 * WORD, Type::I64));
        let strides =
            (0..rank).map(|axis| self.load(descriptor, (3 + rank + axis) * WORD, Type::I64)).collect();
        Memory { base: self.advanced(aligned, offset, self.types.size(element)), element, strides }
    }

    /// The indices are `I64`.
    pub fn address(&mut self, memory: &Memory, indices: &[Value]) -> Value {
        indices.iter().zip(&memory.strides).fold(memory.base, |address, (index, stride)| {
            let elements = self.code.binary(BinaryOp::Multiply, *index, *stride);
            self.advanced(address, elements, self.types.size(memory.element))
        })
    }

    pub fn read_element(&mut self, memory: &Memory, indices: &[Value]) -> Value {
        let address = self.address(memory, indices);
        self.load(address, 0, memory.element)
    }

    pub fn write_element(&mut self, memory: &Memory, indices: &[Value], value: Value) {
        let address = self.address(memory, indices);
        self.store(address, 0, value);
    }

    pub fn add_at(&mut self, address: Value, value: Value) {
        let old = self.load(address, 0, self.code.type_of(value));
        let sum = self.add(old, value);
        self.store(address, 0, sum);
    }

    /// A new buffer with the elements of a tensor.
    pub fn buffer_of(&mut self, tensor: Value) -> Memory {
        let extents = self.extents(tensor);
        let buffer = self.buffer(&extents, self.types.element(self.code.type_of(tensor)), false);
        self.for_each(&extents, |emitter, indices| {
            let element = emitter.extract(tensor, indices);
            emitter.write_element(&buffer, indices, element);
        });
        buffer
    }

    /// Views a buffer as the row-major memref with the shape of `like`.
    pub fn memref(&mut self, buffer: &Memory, like: Type, extents: &[Extent]) -> Value {
        let pattern = self.types.extents(like);
        let dynamic = pattern.iter().zip(extents).filter(|(known, _)| known.is_none());
        let extents = dynamic.map(|(_, extent)| self.count(*extent)).collect();
        let ty = self.types.of_shape("memref", &pattern, buffer.element);
        self.code.value(Op::MemRefFromRaw { pointer: buffer.base, extents }, ty)
    }

    /// A tensor with the shape of `like` and a copy of the buffer's elements.
    pub fn tensor_of(&mut self, buffer: &Memory, like: Type, extents: &[Extent]) -> Value {
        let memref = self.memref(buffer, like, extents);
        self.op("bufferization.to_tensor", &[memref], self.types.with_element(like, buffer.element))
    }
}
