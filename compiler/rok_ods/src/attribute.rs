//! Reads the attributes and native properties of an op.

use std::iter::successors;

use crate::record::{Record, unqualified};
use crate::{AttributeDefinition, AttributeKind, Enumeration, Spelling};

pub fn read((name, attribute): (&str, Record)) -> AttributeDefinition {
    let is_property = attribute.is_a("Property");
    let may_be_absent =
        |layer: Record| layer.integer("isOptional") == Some(1) || !layer.text("defaultValue").is_empty();
    AttributeDefinition {
        name: name.to_owned(),
        summary: attribute.summary(),
        kind: if is_property { property_kind(attribute) } else { kind(attribute) },
        is_required: !layers(attribute).any(may_be_absent),
        is_property,
    }
}

/// An attribute, then each one that it wraps to add a default or a bound.
fn layers(attribute: Record<'_>) -> impl Iterator<Item = Record<'_>> {
    successors(Some(attribute), |layer| layer.record("baseAttr").or_else(|| layer.record("baseProperty")))
}

fn kind(attribute: Record) -> AttributeKind {
    let base = layers(attribute).last().unwrap_or(attribute);
    if let Some(enumeration) = enumeration(base) {
        return AttributeKind::Enum(enumeration);
    }
    let storage = unqualified(base.text("storageType"));
    let dense_element = storage.strip_prefix("Dense").and_then(|rest| rest.strip_suffix("ArrayAttr"));
    match (storage, dense_element) {
        (_, Some("Bool")) => AttributeKind::DenseArray("i1".into()),
        (_, Some(element)) if !element.is_empty() => AttributeKind::DenseArray(element.to_lowercase()),
        ("ArrayAttr", _) => {
            AttributeKind::List(Box::new(base.record("elementAttr").map_or(AttributeKind::Other, kind)))
        }
        ("DenseIntElementsAttr", _) => {
            AttributeKind::DenseElements(number_type(base, 'i').unwrap_or("i64".into()))
        }
        ("DenseFPElementsAttr", _) => {
            AttributeKind::DenseElements(number_type(base, 'f').unwrap_or("f64".into()))
        }
        ("IntegerAttr", _) if base.name() == "I1Attr" => AttributeKind::Bool,
        ("IntegerAttr", _) => number_type(base, 'i').map_or(AttributeKind::Other, AttributeKind::Number),
        ("FloatAttr", _) => number_type(base, 'f').map_or(AttributeKind::Other, AttributeKind::Number),
        ("TypedAttr", _) => AttributeKind::Typed,
        ("BoolAttr", _) => AttributeKind::Bool,
        ("UnitAttr", _) => AttributeKind::Unit,
        ("StringAttr", _) => AttributeKind::String,
        ("TypeAttr", _) => AttributeKind::Type,
        ("FlatSymbolRefAttr" | "SymbolRefAttr", _) => AttributeKind::Symbol,
        ("AffineMapAttr", _) => AttributeKind::AffineMap,
        ("IntegerSetAttr", _) => AttributeKind::IntegerSet,
        _ => AttributeKind::Other,
    }
}

/// Summaries are the one place where ODS states every number's type: "32-bit signless integer attribute".
fn number_type(attribute: Record, letter: char) -> Option<String> {
    let summary = attribute.text("summary");
    if attribute.record("valueType").is_some_and(|ty| ty.name() == "Index") || summary.starts_with("index") {
        return Some("index".into());
    }
    let (width, rest) = summary.split_once("-bit ")?;
    let width: u32 = width.parse().ok()?;
    let sign = [("signed", "s"), ("unsigned", "u")].into_iter().find(|(word, _)| rest.starts_with(word));
    Some(format!("{}{letter}{width}", sign.map_or("", |(_, prefix)| prefix)))
}

fn property_kind(property: Record) -> AttributeKind {
    let base = layers(property).last().unwrap_or(property);
    if let Some(cases) = base.record("enum") {
        return AttributeKind::Enum(enumeration_of(cases, integer_spelling(cases)));
    }
    match base.text("storageType") {
        "bool" if base.is_a("_cls_UnitProp") => AttributeKind::Unit,
        "bool" => AttributeKind::Bool,
        "int32_t" => AttributeKind::Number("i32".into()),
        "int64_t" => AttributeKind::Number("i64".into()),
        "std::string" => AttributeKind::String,
        _ => AttributeKind::Other,
    }
}

fn enumeration(attribute: Record) -> Option<Enumeration> {
    if attribute.is_a("EnumInfo") {
        return Some(enumeration_of(attribute, integer_spelling(attribute)));
    }
    if let Some(cases) = attribute.record("enum") {
        return Some(enumeration_of(cases, dialect_spelling(attribute)));
    }
    // The `llvm` dialect ties some enums to their attributes by C++ type alone.
    let with_type = |class, field| {
        let wanted = attribute.text(field);
        attribute.all.instances_of(class).find(|candidate| candidate.text("cppType") == wanted)
    };
    let cases = with_type("EnumInfo", "returnType")?;
    Some(enumeration_of(cases, dialect_spelling(with_type("AttrDef", "storageType")?)))
}

fn enumeration_of(cases: Record, spelling: Spelling) -> Enumeration {
    let case = |case: Record| (case.text("str").to_owned(), case.integer("value").unwrap_or_default());
    Enumeration {
        class: cases.text("className").to_owned(),
        cases: cases.records("enumerants").map(case).collect(),
        separator: cases.is_a("BitEnumBase").then(|| cases.text("separator").to_owned()),
        spelling,
    }
}

fn integer_spelling(cases: Record) -> Spelling {
    Spelling::Integer(cases.integer("bitwidth").and_then(|width| width.try_into().ok()).unwrap_or(32))
}

fn dialect_spelling(attribute: Record) -> Spelling {
    Spelling::Dialect {
        dialect: attribute.dialect("dialect").to_owned(),
        mnemonic: attribute.text("mnemonic").to_owned(),
        is_bracketed: attribute.text("assemblyFormat").starts_with("`<`"),
    }
}
