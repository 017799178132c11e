//! The types of the `llvm` dialect, and the ops that reach into them.

use super::llvm::GEPNoWrapFlags;
use super::sys::with_array;
use super::{Builder, Context, Dialect, Type, Value, llvm};

/// The fields of the struct that a memref is lowered to.
pub mod descriptor {
    pub const ALLOCATED: i64 = 0;
    pub const ALIGNED: i64 = 1;
    pub const EXTENTS: i64 = 3;
    pub const STRIDES: i64 = 4;
}

/// In the constant indices of an `llvm.getelementptr`, stands for an operand.
const DYNAMIC_INDEX: i32 = i32::MIN;

impl Type {
    pub fn pointer(context: Context) -> Type {
        Type(mlir!(mlirLLVMPointerTypeGet(context.0, 0)))
    }

    pub fn is_pointer(self) -> bool {
        mlir!(mlirTypeIsALLVMPointerType(self.0))
    }

    pub fn is_structure(self) -> bool {
        mlir!(mlirTypeIsALLVMStructType(self.0))
    }

    pub fn array(self, length: u64) -> Type {
        Type(mlir!(rokLLVMArrayTypeGet(self.0, length)))
    }

    pub fn bytes(context: Context, length: u64) -> Type {
        Type::integer(context, 8).array(length)
    }

    pub fn structure(context: Context, fields: &[Type], is_packed: bool) -> Type {
        let fields = fields.iter().map(|ty| ty.0);
        Type(with_array(fields, |count, fields| {
            mlir!(mlirLLVMStructTypeLiteralGet(context.0, count, fields, is_packed))
        }))
    }

    pub fn llvm_function(
        context: Context,
        parameters: &[Type],
        result: Option<Type>,
        is_variadic: bool,
    ) -> Type {
        let result = result.map_or_else(|| mlir!(mlirLLVMVoidTypeGet(context.0)), |ty| ty.0);
        Type(with_array(parameters.iter().map(|ty| ty.0), |count, parameters| {
            mlir!(mlirLLVMFunctionTypeGet(result, count, parameters, is_variadic))
        }))
    }

    /// What a memref of this rank is lowered to: two pointers, an offset, the extents and the strides.
    pub fn descriptor(context: Context, rank: usize) -> Type {
        let (word, pointer) = (Type::integer(context, 64), Type::pointer(context));
        let fields = [pointer, pointer, word, word.array(rank as u64), word.array(rank as u64)];
        Type::structure(context, &fields[..if rank == 0 { 3 } else { 5 }], false)
    }

    /// What lowering turns this type into, which is therefore what memory holds. A tensor counts as its buffer.
    pub fn lowered(self) -> Option<Type> {
        let context = self.context();
        if self.is_vector() {
            // Only the innermost axis stays a vector.
            let mut extents = self.extents().into_iter().flatten().rev();
            let row = Type::vector(&[extents.next().unwrap_or(1)], self.element().lowered()?);
            Some(extents.fold(row, |inner, extent| inner.array(extent as u64)))
        } else if self.is_sparse() {
            Some(Type::pointer(context))
        } else if let Some(part) = self.complex_part() {
            Some(Type::structure(context, &[part.lowered()?; 2], false))
        } else if let Some(storage) = self.quantized_storage() {
            storage.lowered()
        } else if self.is_ranked() {
            Some(Type::descriptor(context, self.rank()))
        } else if let Some(bits) = self.bits() {
            Some(if self.is_float() && bits >= 16 { self } else { Type::integer(context, bits) })
        } else if self.is_index() {
            Some(Type::integer(context, 64))
        } else {
            (self.dialect() == Dialect::LLVM).then_some(self)
        }
    }
}

impl Builder {
    /// The address `index` elements after `base`.
    pub fn element_address(self, base: Value, element: Type, index: Value) -> llvm::Getelementptr {
        llvm::Getelementptr::create(self, base.ty(), base, &[index], &[DYNAMIC_INDEX], element)
    }

    /// The address `offset` bytes after `base`, in the same allocation. MLIR keeps the offset in 29 signed bits.
    pub fn byte_address(self, base: Value, offset: i32) -> Value {
        let op = llvm::Getelementptr::create(
            self,
            base.ty(),
            base,
            &[],
            &[offset],
            Type::integer(self.context(), 8),
        );
        op.with_no_wrap_flags(GEPNoWrapFlags::Inbounds).result()
    }

    /// The bytes that `count` elements take, as an `i64`.
    pub fn size_of(self, element: Type, count: Value) -> Value {
        let null = llvm::mlir_zero(self, Type::pointer(self.context()));
        llvm::ptrtoint(
            self,
            Type::integer(self.context(), 64),
            self.element_address(null, element, count).result(),
        )
    }

    /// A struct of type `ty` with these fields.
    pub fn pack(self, ty: Type, fields: &[Value]) -> Value {
        let empty = llvm::mlir_poison(self, ty);
        (0..)
            .zip(fields)
            .fold(empty, |packed, (index, field)| llvm::insertvalue(self, packed, *field, &[index]))
    }

    /// The fields of a struct, given their types.
    pub fn unpack(self, packed: Value, fields: &[Type]) -> Vec<Value> {
        (0..).zip(fields).map(|(index, ty)| llvm::extractvalue(self, *ty, packed, &[index])).collect()
    }
}
