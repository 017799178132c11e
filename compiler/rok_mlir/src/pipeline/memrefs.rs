//! Making buffers, and reading their extents.

use super::tensors::BUFFER_ALIGNMENT;
use crate::ir::{Attribute, Builder, Type, Value};

impl Builder {
    /// A buffer that the pipeline manages, with `extents` for the dynamic ones.
    pub(super) fn allocate(self, ty: Type, extents: &[Value]) -> Value {
        let alignment = Attribute::integer(Type::integer(self.context(), 64), BUFFER_ALIGNMENT);
        let attributes = [("alignment", alignment), self.extent_segments(extents)];
        self.op("memref.alloc", extents, &[ty], &attributes).result()
    }

    /// A buffer that lasts until a `memref.dealloc`.
    pub(super) fn allocate_unmanaged(self, ty: Type, extents: &[Value]) -> Value {
        self.op("memref.alloc", extents, &[ty], &[self.extent_segments(extents)]).result()
    }

    /// `ty` has no dynamic extent.
    pub(super) fn allocate_on_stack(self, ty: Type) -> Value {
        self.op("memref.alloca", &[], &[ty], &[self.extent_segments(&[])]).result()
    }

    fn extent_segments(self, extents: &[Value]) -> (&'static str, Attribute) {
        ("operandSegmentSizes", Attribute::segments(self.context(), &[extents.len() as i32, 0]))
    }

    pub(super) fn extent(self, shaped: Value, axis: usize) -> Value {
        let name = if shaped.ty().is_tensor() { "tensor.dim" } else { "memref.dim" };
        self.value(name, &[shaped, self.index(axis as i64)], Type::index(self.context()))
    }

    /// The extents of `shaped` along the axes that `ty` leaves dynamic.
    pub(super) fn dynamic_extents(self, shaped: Value, ty: Type) -> Vec<Value> {
        let dynamic = ty.extents().into_iter().enumerate().filter(|(_, extent)| extent.is_none());
        dynamic.map(|(axis, _)| self.extent(shaped, axis)).collect()
    }
}
