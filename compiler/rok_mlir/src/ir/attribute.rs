//! Attributes.

use mlir_sys::MlirAttribute;

use super::{
    AffineMap, Context, Failed, IntegerSet, Result, Type, borrowed, printed, string_ref, with_terminated,
};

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

    pub(crate) fn integers(context: Context, values: &[i64]) -> Attribute {
        Attribute(mlir!(mlirDenseI64ArrayGet(context.0, values.len() as isize, values.as_ptr())))
    }

    pub(crate) fn float(ty: Type, value: f64) -> Attribute {
        Attribute(mlir!(mlirFloatAttrDoubleGet(ty.context().0, ty.0, value)))
    }

    pub(crate) fn zero(ty: Type) -> Attribute {
        if ty.is_float() { Attribute::float(ty, 0.0) } else { Attribute::integer(ty, 0) }
    }

    /// A vector with `element` in every lane.
    pub(crate) fn splat(vector: Type, element: Attribute) -> Attribute {
        Attribute(mlir!(mlirDenseElementsAttrSplatGet(vector.0, element.0)))
    }

    pub(crate) fn as_string<'context>(self) -> Option<&'context str> {
        mlir!(mlirAttributeIsAString(self.0)).then(|| borrowed(mlir!(mlirStringAttrGetValue(self.0))))
    }

    pub(crate) fn as_symbol<'context>(self) -> Option<&'context str> {
        mlir!(mlirAttributeIsAFlatSymbolRef(self.0))
            .then(|| borrowed(mlir!(mlirFlatSymbolRefAttrGetValue(self.0))))
    }

    pub(crate) fn as_type(self) -> Option<Type> {
        mlir!(mlirAttributeIsAType(self.0)).then(|| Type(mlir!(mlirTypeAttrGetValue(self.0))))
    }

    pub(crate) fn as_integer(self) -> Option<i64> {
        mlir!(mlirAttributeIsAInteger(self.0)).then(|| mlir!(mlirIntegerAttrGetValueInt(self.0)))
    }

    pub(crate) fn as_integers(self) -> Option<Vec<i64>> {
        let count = mlir!(mlirAttributeIsADenseI64Array(self.0))
            .then(|| mlir!(mlirDenseArrayGetNumElements(self.0)))?;
        Some((0..count).map(|index| mlir!(mlirDenseI64ArrayGetElement(self.0, index))).collect())
    }

    /// The integer or float in every element of dense elements, if they are all one.
    pub(crate) fn repeated_number(self) -> Option<Attribute> {
        let is_numeric =
            mlir!(mlirAttributeIsADenseIntElements(self.0)) || mlir!(mlirAttributeIsADenseFPElements(self.0));
        let is_repeated = is_numeric && mlir!(mlirDenseElementsAttrIsSplat(self.0));
        let element = is_repeated.then(|| Attribute(mlir!(mlirDenseElementsAttrGetSplatValue(self.0))))?;
        (!mlir!(mlirAttributeIsAArray(element.0))).then_some(element)
    }

    /// The elements of an array, and none for any other attribute.
    pub(crate) fn elements(self) -> Vec<Attribute> {
        if !mlir!(mlirAttributeIsAArray(self.0)) {
            return Vec::new();
        }
        let count = mlir!(mlirArrayAttrGetNumElements(self.0));
        (0..count).map(|index| Attribute(mlir!(mlirArrayAttrGetElement(self.0, index)))).collect()
    }

    /// The `y` of `#gpu<dim y>`, or the `add` of `#vector.kind<add>`.
    pub(crate) fn enum_case(self) -> String {
        self.to_string().trim_end_matches('>').rsplit([' ', '<']).next().unwrap_or_default().to_string()
    }

    pub(crate) fn as_set(self) -> Option<IntegerSet> {
        mlir!(mlirAttributeIsAIntegerSet(self.0))
            .then(|| IntegerSet(mlir!(mlirIntegerSetAttrGetValue(self.0))))
    }

    pub(crate) fn as_map(self) -> Option<AffineMap> {
        mlir!(mlirAttributeIsAAffineMap(self.0)).then(|| AffineMap(mlir!(mlirAffineMapAttrGetValue(self.0))))
    }
}

impl std::fmt::Display for Attribute {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&printed(|callback, data| mlir!(mlirAttributePrint(self.0, callback, data))))
    }
}
