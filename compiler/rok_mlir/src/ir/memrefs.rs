//! Builds buffers and views of them, and reads their layout.

use super::{
    Attribute, Block, Builder, DYNAMIC, Op, OrBug, Result, Type, Value, arith, linalg, llvm, memref, tensor,
};

/// What `memref.extract_strided_metadata` gives.
pub struct Strided {
    pub base: Value,
    pub offset: Value,
    pub strides: Vec<Value>,
}

impl Builder {
    /// `ty` has no dynamic extent.
    pub fn allocate_on_stack(self, ty: Type) -> Value {
        memref::alloca(self, ty, &[], &[])
    }

    /// Of a tensor or a memref.
    pub fn extent(self, shaped: Value, axis: usize) -> Value {
        let dim = if shaped.ty().is_tensor() { tensor::dim } else { memref::dim };
        dim(self, shaped, self.index(axis as i64))
    }

    /// The extents of `shaped` along the axes that `ty` leaves dynamic.
    pub fn dynamic_extents(self, shaped: Value, ty: Type) -> Vec<Value> {
        let dynamic = ty.extents().into_iter().enumerate().filter(|(_, extent)| extent.is_none());
        dynamic.map(|(axis, _)| self.extent(shaped, axis)).collect()
    }

    /// A value for each entry of a list such as `static_sizes`. `dynamic` has those that the list leaves open.
    pub fn mixed_indices(self, known: &[i64], dynamic: &[Value]) -> Vec<Value> {
        let mut dynamic = dynamic.iter().copied();
        known
            .iter()
            .filter_map(|entry| if *entry == DYNAMIC { dynamic.next() } else { Some(self.index(*entry)) })
            .collect()
    }

    /// The offsets, the sizes and the strides of a slice or a subview, each with a value for every axis of the whole.
    pub fn slice_lists(self, slice: Op) -> Result<[Vec<Value>; 3]> {
        let mut operands = slice.operands().into_iter().skip_while(|operand| !operand.ty().is_index());
        let mut read = |name| {
            let known = slice.attribute(name).and_then(Attribute::as_integers).or_bug()?;
            let count = known.iter().filter(|number| **number == DYNAMIC).count();
            Result::Ok(self.mixed_indices(&known, &operands.by_ref().take(count).collect::<Vec<_>>()))
        };
        Ok([read("static_offsets")?, read("static_sizes")?, read("static_strides")?])
    }

    pub fn strided_metadata(self, buffer: Value) -> Strided {
        let indices = vec![Type::index(self.context()); buffer.ty().rank()];
        let op =
            memref::extract_strided_metadata(self, buffer.ty().base_buffer(), &indices, &indices, buffer);
        let parts: Vec<Value> = op.results().collect();
        Strided { base: parts[0], offset: parts[1], strides: parts[2 + indices.len()..].to_vec() }
    }

    /// A view of type `ty` into `base`. Each of the values is used only where `ty` leaves it dynamic.
    pub fn strided_view(
        self,
        ty: Type,
        base: Value,
        offset: Value,
        extents: &[Value],
        strides: &[Value],
    ) -> Value {
        let split = |known: &[Option<i64>], values: &[Value]| -> (Vec<i64>, Vec<Value>) {
            let dynamic =
                known.iter().zip(values).filter(|(known, _)| known.is_none()).map(|(_, value)| *value);
            (known.iter().map(|known| known.unwrap_or(DYNAMIC)).collect(), dynamic.collect())
        };
        let (known_offset, known_strides) = ty.offset_and_strides().expect("a strided memref");
        let (offset, extents) = (split(&[known_offset], &[offset]), split(&ty.extents(), extents));
        let strides = split(&known_strides, strides);
        memref::reinterpret_cast(
            self, ty, base, &offset.1, &extents.1, &strides.1, &offset.0, &extents.0, &strides.0,
        )
    }

    /// The buffer's aligned pointer, before its offset is added.
    pub fn base_pointer(self, buffer: Value) -> Value {
        let address = memref::extract_aligned_pointer_as_index(self, buffer);
        llvm::inttoptr(self, Type::pointer(self.context()), self.index_to_i64(address))
    }

    pub fn index_to_i64(self, index: Value) -> Value {
        arith::index_cast(self, Type::integer(self.context(), 64), index)
    }

    /// A `linalg.fill` of a tensor or a memref.
    pub fn fill(self, value: Value, destination: Value) -> Op {
        let result = Some(destination.ty()).filter(|ty| ty.is_tensor());
        let fill = linalg::fill(self, result.as_slice(), &[value], &[destination]);
        fill.fill_named_body();
        *fill
    }
}

impl Op {
    /// Moves an alloca of either dialect to the start of `entry`, if its size is constant. Gives whether it is.
    pub fn hoist_alloca(self, entry: Block) -> bool {
        let constant =
            |size: Value| size.produced_by(arith::CONSTANT).or(size.produced_by(llvm::MLIR_CONSTANT));
        let Some(sizes) = self.operands().into_iter().map(constant).collect::<Option<Vec<Op>>>() else {
            return false;
        };
        Builder::at_start(entry).take(self);
        for (index, size) in sizes.into_iter().enumerate() {
            self.set_operand(index, Builder::before(self).copy(size).result());
        }
        true
    }
}
