//! Reads the text of a `__mlir_type` or a `#[mlir_type]` as one type, and says how its values are stored.

use rok_ir::{MlirClass, MlirType, Shaped, Storage};
use rok_ops::{Container, Shape, TypeText, check_text};

use crate::ir::{Context, Type};

const WORD: u64 = 8;
/// All that the collector promises.
const MAX_ALIGN: u64 = 16;

/// The error is one sentence that says why `text` is not a type.
pub fn resolve_type(context: Context, text: &str) -> Result<MlirType, String> {
    // MLIR miscounts what it has read of a text that starts with a space.
    let text = text.trim_ascii();
    check_text(text)?;
    let parsed = Type::parse(context, text).map_err(|fault| match fault.reason() {
        Some(reason) if reason.contains("trailing characters") => {
            "more text follows the first type".to_owned()
        }
        Some(reason) => reason.to_owned(),
        None => "MLIR cannot read it".to_owned(),
    })?;
    let text = parsed.to_string();
    check_text(&text)?;
    let class = class_of(TypeText(&text));
    Ok(MlirType { storage: storage_of(TypeText(&text), &class), class, text })
}

fn class_of(ty: TypeText) -> MlirClass {
    if let Some(shape) = ty.shape().filter(|_| !ty.is_sparse()) {
        return shaped_class(shape).unwrap_or(MlirClass::Other);
    }
    match ty.0 {
        "!llvm.ptr" => MlirClass::Pointer,
        _ if ty == TypeText::INDEX || ty.integer_width().is_some() || ty.is_float() => MlirClass::Number,
        _ => MlirClass::Other,
    }
}

fn shaped_class(shape: Shape) -> Option<MlirClass> {
    let is_static = shape.is_static();
    let shaped = Shaped { extents: shape.extents?, element: shape.element.0.to_owned() };
    match shape.container {
        Container::Vector => is_static.then_some(MlirClass::Vector(shaped)),
        Container::Tensor => Some(MlirClass::Tensor(shaped)),
        Container::MemRef => Some(MlirClass::MemRef(shaped)),
    }
}

fn storage_of(ty: TypeText, class: &MlirClass) -> Option<Storage> {
    match class {
        MlirClass::Other if ty.is_sparse() => packed(TypeText("!llvm.ptr"), 1),
        MlirClass::Other => match ty.complex_part() {
            Some(part) => packed(part, 1).map(|part| Storage { size: 2 * part.size, ..part }),
            None => packed(ty, 1).filter(|_| ty.quantized_width().is_some()),
        },
        // Two pointers and an offset, then an extent and a stride per dimension.
        MlirClass::Tensor(shaped) | MlirClass::MemRef(shaped) => Some(Storage {
            size: WORD * (3 + 2 * shaped.extents.len() as u64),
            align: WORD,
            has_pointers: true,
        }),
        // The last dimension is one LLVM vector, and the others are arrays of it.
        MlirClass::Vector(shaped) => {
            let mut extents = shaped.extents.iter().rev().flatten();
            let row = packed(TypeText(&shaped.element), *extents.next().unwrap_or(&1))?;
            Some(Storage { size: extents.product::<u64>() * row.size, ..row })
        }
        MlirClass::Number | MlirClass::Pointer => packed(ty, 1),
    }
}

fn packed(scalar: TypeText, count: u64) -> Option<Storage> {
    let has_pointers = scalar.0.starts_with("!llvm.ptr");
    let word_bits = (has_pointers || scalar == TypeText::INDEX).then_some(8 * WORD);
    let bits = scalar.integer_width().or(scalar.float_width()).or(scalar.quantized_width()).or(word_bits)?;
    let size = (bits * count).div_ceil(8).next_power_of_two();
    Some(Storage { size, align: size.min(MAX_ALIGN), has_pointers })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_spellings_are_one_type() {
        let context = Context::create();
        assert_eq!(resolve_type(context, " memref< 4 x f32 , 0>"), resolve_type(context, "memref<4xf32>"));
    }

    #[test]
    fn sizes_follow_llvm() {
        let context = Context::create();
        let rows = [
            ("i1", 1, 1),
            ("bf16", 2, 2),
            ("complex<f32>", 8, 4),
            ("!quant.uniform<i16:f32, 0.5>", 2, 2),
            ("vector<3xi16>", 8, 8),
            ("vector<3x8xf32>", 96, 16),
            ("tensor<?x2xf64>", 56, 8),
        ];
        for (text, size, align) in rows {
            let storage = resolve_type(context, text).unwrap().storage.unwrap();
            assert_eq!((storage.size, storage.align), (size, align), "{text}");
        }
        assert_eq!(resolve_type(context, "vector<[4]xf32>").unwrap().storage, None);
    }

    #[test]
    fn only_one_whole_type_is_read() {
        let context = Context::create();
        for text in [
            "i32 i32",
            "i32) -> () module {",
            "vector<0xf32>",
            "!nothing.here",
            "i\0",
            "",
            "vector<0x4000000xi8>",
        ] {
            assert!(resolve_type(context, text).is_err(), "{text}");
        }
    }
}
