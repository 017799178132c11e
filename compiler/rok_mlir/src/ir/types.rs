//! Types.

use super::sys::{self, MlirType, NO_ATTRIBUTE, with_array, with_terminated};
use super::{Attribute, Context, Location, Rejection};

uniqued!(Type, MlirType, mlirTypePrint);

/// The float types that some pass treats specially.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Float {
    F4E2M1FN,
    F8E4M3FN,
    F8E5M2,
    F8E8M0FNU,
    BF16,
    F16,
    F32,
    F64,
}

/// How one level of a sparse tensor is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LevelFormat {
    Dense,
    /// With positions and coordinates.
    Compressed,
    /// With only coordinates.
    Singleton,
    Other,
}

/// How the C API spells an extent, a stride or an offset that is known only at run time.
pub const DYNAMIC: i64 = i64::MIN;

fn known(value: i64) -> Option<i64> {
    (value != DYNAMIC).then_some(value)
}

fn raw_extents(extents: &[Option<i64>]) -> Vec<i64> {
    extents.iter().map(|extent| extent.unwrap_or(DYNAMIC)).collect()
}

impl Type {
    fn non_null(raw: MlirType) -> Option<Type> {
        (!raw.ptr.is_null()).then_some(Type(raw))
    }

    /// For text that a user wrote.
    pub fn parse(context: Context, text: &str) -> Result<Type, Rejection> {
        context.attempt(|| {
            Type::non_null(with_terminated(text, |text| mlir!(mlirTypeParseGet(context.0, text))))
        })
    }

    pub fn index(context: Context) -> Type {
        Type(mlir!(mlirIndexTypeGet(context.0)))
    }

    pub fn integer(context: Context, bits: u32) -> Type {
        Type(mlir!(mlirIntegerTypeGet(context.0, bits)))
    }

    pub fn float(context: Context, format: Float) -> Type {
        Type(match format {
            Float::F4E2M1FN => mlir!(mlirFloat4E2M1FNTypeGet(context.0)),
            Float::F8E4M3FN => mlir!(mlirFloat8E4M3FNTypeGet(context.0)),
            Float::F8E5M2 => mlir!(mlirFloat8E5M2TypeGet(context.0)),
            Float::F8E8M0FNU => mlir!(mlirFloat8E8M0FNUTypeGet(context.0)),
            Float::BF16 => mlir!(mlirBF16TypeGet(context.0)),
            Float::F16 => mlir!(mlirF16TypeGet(context.0)),
            Float::F32 => mlir!(mlirF32TypeGet(context.0)),
            Float::F64 => mlir!(mlirF64TypeGet(context.0)),
        })
    }

    pub fn vector(extents: &[i64], element: Type) -> Type {
        Type(mlir!(mlirVectorTypeGet(extents.len() as isize, extents.as_ptr(), element.0)))
    }

    pub fn tensor(extents: &[Option<i64>], element: Type) -> Type {
        let shape = raw_extents(extents);
        Type(mlir!(mlirRankedTensorTypeGet(shape.len() as isize, shape.as_ptr(), element.0, NO_ATTRIBUTE)))
    }

    /// Row-major.
    pub fn memref(extents: &[Option<i64>], element: Type) -> Type {
        let shape = raw_extents(extents);
        Type(mlir!(mlirMemRefTypeContiguousGet(
            element.0,
            shape.len() as isize,
            shape.as_ptr(),
            NO_ATTRIBUTE
        )))
    }

    /// With a dynamic offset.
    pub fn strided_memref(extents: &[Option<i64>], strides: &[Option<i64>], element: Type) -> Type {
        let (shape, strides) = (raw_extents(extents), raw_extents(strides));
        let layout = mlir!(mlirStridedLayoutAttrGet(
            element.context().0,
            DYNAMIC,
            strides.len() as isize,
            strides.as_ptr()
        ));
        Type(mlir!(mlirMemRefTypeGet(element.0, shape.len() as isize, shape.as_ptr(), layout, NO_ATTRIBUTE)))
    }

    pub fn context(self) -> Context {
        Context(mlir!(mlirTypeGetContext(self.0)))
    }

    pub fn is_index(self) -> bool {
        mlir!(mlirTypeIsAIndex(self.0))
    }

    pub fn is_vector(self) -> bool {
        mlir!(mlirTypeIsAVector(self.0))
    }

    pub fn is_gpu_token(self) -> bool {
        mlir!(mlirTypeIsAGPUAsyncTokenType(self.0))
    }

    /// Ranked or not.
    pub fn is_tensor(self) -> bool {
        mlir!(mlirTypeIsATensor(self.0))
    }

    /// Ranked.
    pub fn is_memref(self) -> bool {
        mlir!(mlirTypeIsAMemRef(self.0))
    }

    pub fn is_float(self) -> bool {
        mlir!(mlirTypeIsAFloat(self.0))
    }

    /// The type of each part of a complex number.
    pub fn complex_part(self) -> Option<Type> {
        mlir!(mlirTypeIsAComplex(self.0)).then(|| Type(mlir!(mlirComplexTypeGetElementType(self.0))))
    }

    /// What a quantized number is stored as.
    pub fn quantized_storage(self) -> Option<Type> {
        mlir!(mlirTypeIsAQuantizedType(self.0))
            .then(|| Type::non_null(mlir!(mlirQuantizedTypeGetStorageType(self.0))))?
    }

    /// How each level of a sparse tensor is stored. Absent for any other type.
    pub fn sparse_levels(self) -> Option<Vec<LevelFormat>> {
        let encoding = (self.is_tensor() && self.is_ranked())
            .then(|| Attribute::non_null(mlir!(mlirRankedTensorTypeGetEncoding(self.0))))??;
        let format = |level| match mlir!(mlirSparseTensorEncodingAttrGetLvlFmt(encoding.0, level)) {
            sys::MlirSparseTensorLevelFormat_MLIR_SPARSE_TENSOR_LEVEL_DENSE => LevelFormat::Dense,
            sys::MlirSparseTensorLevelFormat_MLIR_SPARSE_TENSOR_LEVEL_COMPRESSED => LevelFormat::Compressed,
            sys::MlirSparseTensorLevelFormat_MLIR_SPARSE_TENSOR_LEVEL_SINGLETON => LevelFormat::Singleton,
            _ => LevelFormat::Other,
        };
        mlir!(mlirAttributeIsASparseTensorEncodingAttr(encoding.0))
            .then(|| (0..mlir!(mlirSparseTensorEncodingGetLvlRank(encoding.0))).map(format).collect())
    }

    pub fn is_sparse(self) -> bool {
        self.sparse_levels().is_some()
    }

    pub fn is_one_of(self, formats: &[Float]) -> bool {
        self.is_float() && formats.iter().any(|format| self == Type::float(self.context(), *format))
    }

    pub fn is_scalable(self) -> bool {
        self.is_vector() && mlir!(mlirVectorTypeIsScalable(self.0))
    }

    /// Neither a vector, a tensor nor a memref.
    pub fn is_scalar(self) -> bool {
        !mlir!(mlirTypeIsAShaped(self.0))
    }

    pub fn is_ranked(self) -> bool {
        !self.is_scalar() && mlir!(mlirShapedTypeHasRank(self.0))
    }

    /// Zero for a scalar or an unranked type.
    pub fn rank(self) -> usize {
        if self.is_ranked() { mlir!(mlirShapedTypeGetRank(self.0)) as usize } else { 0 }
    }

    /// A scalar is its own element.
    pub fn element(self) -> Type {
        if self.is_scalar() { self } else { Type(mlir!(mlirShapedTypeGetElementType(self.0))) }
    }

    /// `None` is a dynamic extent. Empty for a scalar or an unranked type.
    pub fn extents(self) -> Vec<Option<i64>> {
        (0..self.rank() as isize).map(|axis| known(mlir!(mlirShapedTypeGetDimSize(self.0, axis)))).collect()
    }

    /// The product of the static extents, which saturates.
    pub fn static_size(self) -> i64 {
        self.extents().into_iter().flatten().fold(1, i64::saturating_mul)
    }

    /// The strides of a ranked memref. Absent where its layout has none.
    pub fn strides(self) -> Option<Vec<Option<i64>>> {
        self.offset_and_strides().map(|(_, strides)| strides)
    }

    pub fn offset_and_strides(self) -> Option<(Option<i64>, Vec<Option<i64>>)> {
        let mut strides = vec![0; self.extents().len()];
        let mut offset = 0;
        let found = self.is_memref()
            && mlir!(mlirMemRefTypeGetStridesAndOffset(self.0, strides.as_mut_ptr(), &raw mut offset)).value
                != 0;
        found.then(|| (known(offset), strides.into_iter().map(known).collect()))
    }

    /// Of a ranked memref. Absent for the default one.
    pub fn memory_space(self) -> Option<Attribute> {
        self.is_memref().then(|| Attribute::non_null(mlir!(mlirMemRefTypeGetMemorySpace(self.0))))?
    }

    /// Whether it is a ranked memref in the default memory space.
    pub fn is_in_default_space(self) -> bool {
        self.is_memref() && self.memory_space().is_none()
    }

    pub fn without_memory_space(self) -> Type {
        assert!(self.is_memref());
        let (shape, layout) = (raw_extents(&self.extents()), mlir!(mlirMemRefTypeGetLayout(self.0)));
        Type(mlir!(mlirMemRefTypeGet(
            self.element().0,
            shape.len() as isize,
            shape.as_ptr(),
            layout,
            NO_ATTRIBUTE
        )))
    }

    /// The memref of no dimensions that `memref.extract_strided_metadata` gives for this ranked one.
    pub(super) fn base_buffer(self) -> Type {
        let space = self.memory_space().map_or(NO_ATTRIBUTE, |space| space.0);
        Type(mlir!(mlirMemRefTypeContiguousGet(self.element().0, 0, [].as_ptr(), space)))
    }

    /// The same shape with other elements.
    pub fn with_element(self, element: Type) -> Type {
        if self.is_scalar() { element } else { Type(mlir!(rokShapedTypeWithElement(self.0, element.0))) }
    }

    pub fn with_integers(self, bits: u32) -> Type {
        self.with_element(Type::integer(self.context(), bits))
    }

    /// The width of an integer or a float.
    pub fn bits(self) -> Option<u32> {
        if mlir!(mlirTypeIsAInteger(self.0)) {
            return Some(mlir!(mlirIntegerTypeGetWidth(self.0)));
        }
        self.is_float().then(|| mlir!(mlirFloatTypeGetWidth(self.0)))
    }

    /// The row-major memref that holds a tensor of this type. Absent where no memref can hold its elements.
    pub fn buffer(self) -> Option<Type> {
        let (element, shape) = (self.element().0, raw_extents(&self.extents()));
        let (location, rank) = (Location::unknown(self.context()).0, shape.len() as isize);
        let buffer = self.context().attempt(|| {
            Type::non_null(if self.is_tensor() && !self.is_ranked() {
                mlir!(mlirUnrankedMemRefTypeGetChecked(location, element, NO_ATTRIBUTE))
            } else {
                mlir!(mlirMemRefTypeContiguousGetChecked(
                    location,
                    element,
                    rank,
                    shape.as_ptr(),
                    NO_ATTRIBUTE
                ))
            })
        });
        buffer.ok()
    }

    /// Whether it is a row-major memref in the default memory space.
    pub fn is_row_major(self) -> bool {
        self.is_memref() && self == Type::memref(&self.extents(), self.element())
    }

    /// The parameters and the results of a function type.
    pub fn signature(self) -> Option<(Vec<Type>, Vec<Type>)> {
        mlir!(mlirTypeIsAFunction(self.0)).then(|| {
            let inputs = (0..mlir!(mlirFunctionTypeGetNumInputs(self.0)))
                .map(|index| Type(mlir!(mlirFunctionTypeGetInput(self.0, index))));
            let results = (0..mlir!(mlirFunctionTypeGetNumResults(self.0)))
                .map(|index| Type(mlir!(mlirFunctionTypeGetResult(self.0, index))));
            (inputs.collect(), results.collect())
        })
    }

    pub fn function(context: Context, inputs: &[Type], results: &[Type]) -> Type {
        Type(with_array(inputs.iter().map(|ty| ty.0), |input_count, inputs| {
            with_array(results.iter().map(|ty| ty.0), |result_count, results| {
                mlir!(mlirFunctionTypeGet(context.0, input_count, inputs, result_count, results))
            })
        }))
    }
}
