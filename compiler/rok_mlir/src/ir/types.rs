//! Types.

use super::{Attribute, Context, Failed, Result, printed, with_terminated};

handle!(Type, MlirType, nullable);

/// How the C API spells an extent, a stride or an offset that is known only at run time.
pub(crate) const DYNAMIC: i64 = i64::MIN;

fn known(value: i64) -> Option<i64> {
    (value != DYNAMIC).then_some(value)
}

impl Type {
    pub(crate) fn parse(context: Context, text: &str) -> Result<Type> {
        Type::non_null(with_terminated(text, |text| mlir!(mlirTypeParseGet(context.0, text)))).ok_or(Failed)
    }

    pub(crate) fn index(context: Context) -> Type {
        Type(mlir!(mlirIndexTypeGet(context.0)))
    }

    pub(crate) fn integer(context: Context, bits: u32) -> Type {
        Type(mlir!(mlirIntegerTypeGet(context.0, bits)))
    }

    pub(crate) fn pointer(context: Context) -> Type {
        Type(mlir!(mlirLLVMPointerTypeGet(context.0, 0)))
    }

    pub(crate) fn context(self) -> Context {
        Context(mlir!(mlirTypeGetContext(self.0)))
    }

    pub(crate) fn is_pointer(self) -> bool {
        mlir!(mlirTypeIsALLVMPointerType(self.0))
    }

    /// Ranked or not.
    pub(crate) fn is_tensor(self) -> bool {
        mlir!(mlirTypeIsATensor(self.0))
    }

    /// Ranked.
    pub(crate) fn is_memref(self) -> bool {
        mlir!(mlirTypeIsAMemRef(self.0))
    }

    pub(crate) fn is_float(self) -> bool {
        mlir!(mlirTypeIsAFloat(self.0))
    }

    pub(crate) fn is_scalable(self) -> bool {
        mlir!(mlirTypeIsAVector(self.0)) && mlir!(mlirVectorTypeIsScalable(self.0))
    }

    fn is_shaped(self) -> bool {
        mlir!(mlirTypeIsAShaped(self.0))
    }

    /// A scalar is its own element.
    pub(crate) fn element(self) -> Type {
        if self.is_shaped() { Type(mlir!(mlirShapedTypeGetElementType(self.0))) } else { self }
    }

    /// `None` is a dynamic extent. Empty for a scalar or an unranked type.
    pub(crate) fn extents(self) -> Vec<Option<i64>> {
        if !self.is_shaped() || !mlir!(mlirShapedTypeHasRank(self.0)) {
            return Vec::new();
        }
        let rank = mlir!(mlirShapedTypeGetRank(self.0)) as isize;
        (0..rank).map(|axis| known(mlir!(mlirShapedTypeGetDimSize(self.0, axis)))).collect()
    }

    /// The strides of a ranked memref. Absent where its layout has none.
    pub(crate) fn strides(self) -> Option<Vec<Option<i64>>> {
        self.offset_and_strides().map(|(_, strides)| strides)
    }

    pub(crate) fn offset_and_strides(self) -> Option<(Option<i64>, Vec<Option<i64>>)> {
        let mut strides = vec![0; self.extents().len()];
        let mut offset = 0;
        let found = self.is_memref()
            && mlir!(mlirMemRefTypeGetStridesAndOffset(self.0, strides.as_mut_ptr(), &raw mut offset)).value
                != 0;
        found.then(|| (known(offset), strides.into_iter().map(known).collect()))
    }

    /// The memref of no dimensions that `memref.extract_strided_metadata` gives for this ranked one.
    pub(crate) fn base_buffer(self) -> Type {
        let space = mlir!(mlirMemRefTypeGetMemorySpace(self.0));
        Type(mlir!(mlirMemRefTypeContiguousGet(self.element().0, 0, [].as_ptr(), space)))
    }

    /// Of a ranked memref.
    pub(crate) fn is_in_default_space(self) -> bool {
        self.is_memref() && mlir!(mlirMemRefTypeGetMemorySpace(self.0)).ptr.is_null()
    }

    /// The same scalar or vector, with other elements.
    pub(crate) fn with_element(self, element: Type) -> Type {
        let shape: Vec<i64> = self.extents().into_iter().flatten().collect();
        if self.is_shaped() {
            Type(mlir!(mlirVectorTypeGet(shape.len() as isize, shape.as_ptr(), element.0)))
        } else {
            element
        }
    }

    /// The width of an integer or a float.
    pub(crate) fn bits(self) -> Option<u32> {
        if mlir!(mlirTypeIsAInteger(self.0)) {
            return Some(mlir!(mlirIntegerTypeGetWidth(self.0)));
        }
        self.is_float().then(|| mlir!(mlirFloatTypeGetWidth(self.0)))
    }

    /// The row-major memref that holds a tensor of this type.
    pub(crate) fn buffer(self) -> Option<Type> {
        let (element, space) = (self.element(), Attribute::null());
        let location = mlir!(mlirLocationUnknownGet(self.context().0));
        if mlir!(mlirTypeIsAUnrankedTensor(self.0)) {
            return Type::non_null(mlir!(mlirUnrankedMemRefTypeGetChecked(location, element.0, space)));
        }
        let shape: Vec<i64> = self.extents().iter().map(|extent| extent.unwrap_or(DYNAMIC)).collect();
        let rank = shape.len() as isize;
        Type::non_null(mlir!(mlirMemRefTypeContiguousGetChecked(
            location,
            element.0,
            rank,
            shape.as_ptr(),
            space
        )))
    }

    /// The parameters and the results of a function type.
    pub(crate) fn signature(self) -> Option<(Vec<Type>, Vec<Type>)> {
        mlir!(mlirTypeIsAFunction(self.0)).then(|| {
            let inputs = (0..mlir!(mlirFunctionTypeGetNumInputs(self.0)))
                .map(|index| Type(mlir!(mlirFunctionTypeGetInput(self.0, index))));
            let results = (0..mlir!(mlirFunctionTypeGetNumResults(self.0)))
                .map(|index| Type(mlir!(mlirFunctionTypeGetResult(self.0, index))));
            (inputs.collect(), results.collect())
        })
    }

    pub(crate) fn function(context: Context, inputs: &[Type], results: &[Type]) -> Type {
        let raw = |types: &[Type]| types.iter().map(|ty| ty.0).collect::<Vec<_>>();
        let (inputs, results) = (raw(inputs), raw(results));
        let (input_count, result_count) = (inputs.len() as isize, results.len() as isize);
        Type(mlir!(mlirFunctionTypeGet(
            context.0,
            input_count,
            inputs.as_ptr(),
            result_count,
            results.as_ptr()
        )))
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&printed(|callback, data| mlir!(mlirTypePrint(self.0, callback, data))))
    }
}
