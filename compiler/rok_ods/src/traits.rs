//! Reads the traits of an op that matter before MLIR sees it.

use crate::op::{class_name, full_name};
use crate::record::{Record, unqualified};
use crate::{Aspect, Derivation, Members, OpDefinition, Relation, Trait};

pub fn read(op: Record, definition: &mut OpDefinition) {
    let mut pending: Vec<_> = op.records("traits").collect();
    while let Some(found) = pending.pop() {
        if found.is_a("TraitList") {
            pending.extend(found.records("traits"));
        }
        definition.traits.extend(flag(found));
        definition.relations.extend(relation(found));
        if let Some(class) = parameter(found, "SingleBlockImplicitTerminator") {
            definition.terminator = sibling(op, class);
        }
        if let Some(classes) = parameter(found, "HasParent") {
            let parents: Option<_> = classes.split(',').map(|class| sibling(op, class)).collect();
            definition.parents = parents.unwrap_or_default();
        }
    }
    definition.traits.sort();
    definition.traits.dedup();
    definition.relations.reverse();
}

fn flag(found: Record) -> Option<Trait> {
    Some(match found.name() {
        "Terminator" => Trait::Terminator,
        "NoTerminator" => Trait::NoTerminator,
        "NoRegionArguments" => Trait::NoRegionArguments,
        "IsolatedFromAbove" => Trait::IsolatedFromAbove,
        "Symbol" | "FunctionOpInterface" => Trait::Symbol,
        "Elementwise" => Trait::Elementwise,
        "LinalgStructuredInterface" => Trait::Structured,
        "AttrSizedOperandSegments" => Trait::OperandSegments,
        "AttrSizedResultSegments" => Trait::ResultSegments,
        "SameVariadicOperandSize" => Trait::EqualOperandGroups,
        "SameVariadicResultSize" => Trait::EqualResultGroups,
        _ => return None,
    })
}

fn relation(found: Record) -> Option<Relation> {
    let named = || Members::Named(found.texts("values"));
    let (aspect, members) = match found.name() {
        "SameOperandsAndResultType" => (Aspect::Type, Members::OperandsAndResults),
        "SameOperandsAndResultElementType" => (Aspect::Element, Members::OperandsAndResults),
        "SameOperandsAndResultShape" => (Aspect::Shape, Members::OperandsAndResults),
        "SameTypeOperands" => (Aspect::Type, Members::Operands),
        "SameOperandsElementType" => (Aspect::Element, Members::Operands),
        "SameOperandsShape" => (Aspect::Shape, Members::Operands),
        _ if found.is_a("AllTypesMatch") => (Aspect::Type, named()),
        _ if found.is_a("AllElementTypesMatch") => (Aspect::Element, named()),
        _ if found.is_a("TypesMatchWith") => return derived(found),
        _ => return None,
    };
    Some(Relation::Same(aspect, members))
}

fn derived(found: Record) -> Option<Relation> {
    let transformer = unqualified(found.text("transformer"));
    let derivation = match transformer {
        "$_self" => Derivation::Same,
        "getI1SameShape($_self)" => Derivation::Truths,
        "getElementTypeOrSelf($_self)" => Derivation::Element,
        _ if transformer.ends_with("Type>($_self).getElementType()") => Derivation::Element,
        _ => return None,
    };
    let compares_equal = found.record("predicate")?.text("predExpr").contains("std::equal_to<>()");
    let (from, to) = (found.text("lhs").to_owned(), found.text("rhs").to_owned());
    compares_equal.then_some(Relation::Derived { from, to, derivation })
}

/// The `X` of the native trait `name<X>::Impl`.
fn parameter<'a>(found: Record<'a>, name: &str) -> Option<&'a str> {
    found.text("trait").strip_prefix(name)?.strip_prefix('<')?.strip_suffix(">::Impl")
}

/// The name of the op of `op`'s dialect that has this C++ class.
fn sibling(op: Record, class: &str) -> Option<String> {
    let is_wanted = |candidate: &Record| {
        class_name(*candidate) == unqualified(class)
            && candidate.dialect("opDialect") == op.dialect("opDialect")
    };
    op.all.instances_of("Op").find(is_wanted).map(full_name)
}
