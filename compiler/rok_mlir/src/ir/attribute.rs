//! Attributes.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::sys::{self, MlirAttribute, interned, string_ref, with_array, with_terminated};
use super::{AffineMap, Context, IntegerSet, Rejection, Type};

uniqued!(Attribute, MlirAttribute, mlirAttributePrint);

impl Attribute {
    pub(super) fn non_null(raw: MlirAttribute) -> Option<Attribute> {
        (!raw.ptr.is_null()).then_some(Attribute(raw))
    }

    /// For text that a user wrote.
    pub fn parse(context: Context, text: &str) -> Result<Attribute, Rejection> {
        context.attempt(|| {
            Self::non_null(with_terminated(text, |text| mlir!(mlirAttributeParseGet(context.0, text))))
        })
    }

    /// A constant of a kind that the C API cannot build. It is parsed once.
    pub fn fixed(context: Context, text: &'static str) -> Attribute {
        thread_local! {
            static PARSED: RefCell<FxHashMap<(Context, &'static str), Attribute>> = RefCell::default();
        }
        let parse = || Attribute::parse(context, text).expect(text);
        PARSED.with_borrow_mut(|parsed| *parsed.entry((context, text)).or_insert_with(parse))
    }

    pub fn context(self) -> Context {
        Context(mlir!(mlirAttributeGetContext(self.0)))
    }

    pub fn bool(context: Context, value: bool) -> Attribute {
        Attribute(mlir!(mlirBoolAttrGet(context.0, value.into())))
    }

    /// Of any bytes.
    pub fn string(context: Context, text: &(impl AsRef<[u8]> + ?Sized)) -> Attribute {
        Attribute(mlir!(mlirStringAttrGet(context.0, string_ref(text))))
    }

    pub fn array(context: Context, elements: impl IntoIterator<Item = Attribute>) -> Attribute {
        let elements = elements.into_iter().map(|element| element.0);
        Attribute(with_array(elements, |count, elements| mlir!(mlirArrayAttrGet(context.0, count, elements))))
    }

    pub fn strings(context: Context, texts: &[&str]) -> Attribute {
        Attribute::array(context, texts.iter().map(|text| Attribute::string(context, text)))
    }

    pub fn dictionary(context: Context, entries: &[(&str, Attribute)]) -> Attribute {
        let entries = entries.iter().map(|(name, value)| {
            mlir!(mlirNamedAttributeGet(sys::mlirIdentifierGet(context.0, string_ref(name)), value.0))
        });
        Attribute(with_array(entries, |count, entries| {
            mlir!(mlirDictionaryAttrGet(context.0, count, entries))
        }))
    }

    /// The axes that a reshape merges or splits, in groups.
    pub fn reassociation(
        context: Context,
        groups: impl IntoIterator<Item = std::ops::Range<usize>>,
    ) -> Attribute {
        let axis = |axis: usize| Attribute::integer(Type::integer(context, 64), axis as i64);
        Attribute::array(context, groups.into_iter().map(|group| Attribute::array(context, group.map(axis))))
    }

    pub fn unit(context: Context) -> Attribute {
        Attribute(mlir!(mlirUnitAttrGet(context.0)))
    }

    pub fn integer(ty: Type, value: i64) -> Attribute {
        // MLIR would fill the upper bits of a wide integer with zeros.
        if let Some(bits @ 65..) = (value < 0).then(|| ty.bits()).flatten() {
            let mut words = vec![u64::MAX; bits.div_ceil(64) as usize];
            words[0] = value as u64;
            return Attribute::from_bits(ty, &words).expect("an integer type");
        }
        Attribute(mlir!(mlirIntegerAttrGet(ty.0, value)))
    }

    pub fn symbol(context: Context, name: &str) -> Attribute {
        Attribute(mlir!(mlirFlatSymbolRefAttrGet(context.0, string_ref(name))))
    }

    pub fn of_type(ty: Type) -> Attribute {
        Attribute(mlir!(mlirTypeAttrGet(ty.0)))
    }

    pub fn of_map(map: AffineMap) -> Attribute {
        Attribute(mlir!(mlirAffineMapAttrGet(map.0)))
    }

    pub fn of_set(set: IntegerSet) -> Attribute {
        Attribute(mlir!(mlirIntegerSetAttrGet(set.0)))
    }

    pub fn i32s(context: Context, values: &[i32]) -> Attribute {
        Attribute(mlir!(mlirDenseI32ArrayGet(context.0, values.len() as isize, values.as_ptr())))
    }

    pub fn integers(context: Context, values: &[i64]) -> Attribute {
        Attribute(mlir!(mlirDenseI64ArrayGet(context.0, values.len() as isize, values.as_ptr())))
    }

    pub fn float(ty: Type, value: f64) -> Attribute {
        Attribute(mlir!(mlirFloatAttrDoubleGet(ty.context().0, ty.0, value)))
    }

    pub fn zero(ty: Type) -> Attribute {
        if ty.is_float() { Attribute::float(ty, 0.0) } else { Attribute::integer(ty, 0) }
    }

    /// The integer or float with these bits, least significant word first. Absent for another type.
    pub fn from_bits(ty: Type, words: &[u64]) -> Option<Attribute> {
        Attribute::non_null(mlir!(rokNumberAttrFromBits(ty.0, words.len(), words.as_ptr())))
    }

    /// The least or the greatest signed integer of a type of any width.
    pub fn signed_bound(ty: Type, is_greatest: bool) -> Attribute {
        let sign = ty.bits().unwrap_or(64).saturating_sub(1) as usize;
        let mut words = vec![if is_greatest { u64::MAX } else { 0 }; sign / 64 + 1];
        words[sign / 64] ^= 1 << (sign % 64);
        Attribute::from_bits(ty, &words).expect("an integer type")
    }

    /// A vector of integers.
    pub fn integer_vector(element: Type, lanes: &[u64]) -> Attribute {
        assert!(element.bits().is_some() || element.is_index());
        let ty = Type::vector(&[lanes.len() as i64], element);
        let lanes = lanes.iter().map(|lane| mlir!(rokNumberAttrFromBits(element.0, 1, lane)));
        Attribute(with_array(lanes, |count, lanes| mlir!(mlirDenseElementsAttrGet(ty.0, count, lanes))))
    }

    pub fn dereferenceable(context: Context, bytes: u64) -> Attribute {
        Attribute(mlir!(rokLLVMDereferenceableAttrGet(context.0, bytes)))
    }

    /// For LLVM's type-based alias analysis. Types of different names under one root do not alias.
    pub fn tbaa_tag(context: Context, root: &str, ty: &str) -> Attribute {
        Attribute(mlir!(rokLLVMTBAATagAttrGet(context.0, string_ref(root), string_ref(ty))))
    }

    /// A DWARF compile unit that has only line tables.
    pub fn compile_unit(
        context: Context,
        file: &str,
        folder: &str,
        producer: &str,
        is_optimized: bool,
    ) -> Attribute {
        const DW_LANG_C: u32 = 2;
        let [file, folder, producer] =
            [file, folder, producer].map(|text| Attribute::string(context, text).0);
        Attribute(mlir!(mlirLLVMDICompileUnitAttrGet(
            context.0,
            sys::mlirDisctinctAttrCreate(Attribute::unit(context).0),
            DW_LANG_C,
            sys::mlirLLVMDIFileAttrGet(context.0, file, folder),
            producer,
            is_optimized,
            sys::MlirLLVMDIEmissionKind_MlirLLVMDIEmissionKindLineTablesOnly,
            sys::MlirLLVMDINameTableKind_MlirLLVMDINameTableKindDefault,
            Attribute::string(context, "").0,
        )))
    }

    /// A vector with `element` in every lane.
    pub fn splat(vector: Type, element: Attribute) -> Attribute {
        Attribute(mlir!(mlirDenseElementsAttrSplatGet(vector.0, element.0)))
    }

    pub fn as_string(self) -> Option<&'static str> {
        mlir!(mlirAttributeIsAString(self.0)).then(|| interned(mlir!(mlirStringAttrGetValue(self.0))))
    }

    pub fn as_symbol(self) -> Option<&'static str> {
        mlir!(mlirAttributeIsAFlatSymbolRef(self.0))
            .then(|| interned(mlir!(mlirFlatSymbolRefAttrGetValue(self.0))))
    }

    pub fn as_type(self) -> Option<Type> {
        mlir!(mlirAttributeIsAType(self.0)).then(|| Type(mlir!(mlirTypeAttrGetValue(self.0))))
    }

    pub fn as_integer(self) -> Option<i64> {
        mlir!(mlirAttributeIsAInteger(self.0)).then(|| mlir!(mlirIntegerAttrGetValueInt(self.0)))
    }

    pub fn as_bool(self) -> Option<bool> {
        mlir!(mlirAttributeIsABool(self.0)).then(|| mlir!(mlirBoolAttrGetValue(self.0)))
    }

    pub fn as_i32s(self) -> Option<Vec<i32>> {
        let count = mlir!(mlirAttributeIsADenseI32Array(self.0))
            .then(|| mlir!(mlirDenseArrayGetNumElements(self.0)))?;
        Some((0..count).map(|index| mlir!(mlirDenseI32ArrayGetElement(self.0, index))).collect())
    }

    pub fn as_integers(self) -> Option<Vec<i64>> {
        let count = mlir!(mlirAttributeIsADenseI64Array(self.0))
            .then(|| mlir!(mlirDenseArrayGetNumElements(self.0)))?;
        Some((0..count).map(|index| mlir!(mlirDenseI64ArrayGetElement(self.0, index))).collect())
    }

    /// The integer or float in every element of dense elements, if they are all one.
    pub fn repeated_number(self) -> Option<Attribute> {
        let is_numeric =
            mlir!(mlirAttributeIsADenseIntElements(self.0)) || mlir!(mlirAttributeIsADenseFPElements(self.0));
        let is_repeated = is_numeric && mlir!(mlirDenseElementsAttrIsSplat(self.0));
        let element = is_repeated.then(|| Attribute(mlir!(mlirDenseElementsAttrGetSplatValue(self.0))))?;
        (!mlir!(mlirAttributeIsAArray(element.0))).then_some(element)
    }

    /// The elements of an array, and none for any other attribute.
    pub fn elements(self) -> Vec<Attribute> {
        if !mlir!(mlirAttributeIsAArray(self.0)) {
            return Vec::new();
        }
        let count = mlir!(mlirArrayAttrGetNumElements(self.0));
        (0..count).map(|index| Attribute(mlir!(mlirArrayAttrGetElement(self.0, index)))).collect()
    }

    pub fn as_set(self) -> Option<IntegerSet> {
        mlir!(mlirAttributeIsAIntegerSet(self.0))
            .then(|| IntegerSet(mlir!(mlirIntegerSetAttrGetValue(self.0))))
    }

    pub fn as_map(self) -> Option<AffineMap> {
        mlir!(mlirAttributeIsAAffineMap(self.0)).then(|| AffineMap(mlir!(mlirAffineMapAttrGetValue(self.0))))
    }
}
