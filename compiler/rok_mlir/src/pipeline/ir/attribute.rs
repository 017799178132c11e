//! Attributes.

use mlir_sys::{MlirAffineMap, MlirAttribute};

use super::{Context, Failed, Result, Type, borrowed, printed, string_ref, with_terminated};

handle!(Attribute, MlirAttribute, nullable);

impl Attribute {
    pub(super) fn null() -> MlirAttribute {
        MlirAttribute { ptr: std::ptr::null() }
    }

    pub(crate) fn parse(context: Context, text: &str) -> Result<Attribute> {
        Attribute::non_null(with_terminated(text, |text| mlir!(mlirAttributeParseGet(context.0, text))))
            .ok_or(Failed)
    }

    pub(crate) fn unit(context: Context) -> Attribute {
        Attribute(mlir!(mlirUnitAttrGet(context.0)))
    }

    pub(crate) fn integer(ty: Type, value: i64) -> Attribute {
        Attribute(mlir!(mlirIntegerAttrGet(ty.0, value)))
    }

    pub(crate) fn symbol(context: Context, name: &str) -> Attribute {
        Attribute(mlir!(mlirFlatSymbolRefAttrGet(context.0, string_ref(name))))
    }

    pub(crate) fn of_type(ty: Type) -> Attribute {
        Attribute(mlir!(mlirTypeAttrGet(ty.0)))
    }

    pub(crate) fn segments(context: Context, sizes: &[i32]) -> Attribute {
        Attribute(mlir!(mlirDenseI32ArrayGet(context.0, sizes.len() as isize, sizes.as_ptr())))
    }

    pub(crate) fn as_string<'context>(self) -> Option<&'context str> {
        mlir!(mlirAttributeIsAString(self.0)).then(|| borrowed(mlir!(mlirStringAttrGetValue(self.0))))
    }

    pub(crate) fn as_type(self) -> Option<Type> {
        mlir!(mlirAttributeIsAType(self.0)).then(|| Type(mlir!(mlirTypeAttrGetValue(self.0))))
    }

    pub(crate) fn as_integer(self) -> Option<i64> {
        mlir!(mlirAttributeIsAInteger(self.0)).then(|| mlir!(mlirIntegerAttrGetValueInt(self.0)))
    }

    /// The elements of an array, and none for any other attribute.
    pub(crate) fn elements(self) -> Vec<Attribute> {
        if !mlir!(mlirAttributeIsAArray(self.0)) {
            return Vec::new();
        }
        let count = mlir!(mlirArrayAttrGetNumElements(self.0));
        (0..count).map(|index| Attribute(mlir!(mlirArrayAttrGetElement(self.0, index)))).collect()
    }

    fn as_map(self) -> Option<MlirAffineMap> {
        mlir!(mlirAttributeIsAAffineMap(self.0)).then(|| mlir!(mlirAffineMapAttrGetValue(self.0)))
    }

    /// The number of loops that an affine map ranges over.
    pub(crate) fn loop_count(self) -> Option<usize> {
        self.as_map().map(|map| mlir!(mlirAffineMapGetNumDims(map)) as usize)
    }

    /// For an affine map whose results are all plain loop indices, the number of each.
    pub(crate) fn as_projection(self) -> Option<Vec<usize>> {
        let map = self.as_map()?;
        (0..mlir!(mlirAffineMapGetNumResults(map)))
            .map(|index| {
                let result = mlir!(mlirAffineMapGetResult(map, index));
                mlir!(mlirAffineExprIsADim(result))
                    .then(|| mlir!(mlirAffineDimExprGetPosition(result)) as usize)
            })
            .collect()
    }
}

impl std::fmt::Display for Attribute {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&printed(|callback, data| mlir!(mlirAttributePrint(self.0, callback, data))))
    }
}
