//! Reads an op's operands, results and regions.

use crate::record::Record;
use crate::{Arity, Constraint, OpDefinition, RegionDefinition, ValueDefinition};
use crate::{attribute, predicate, traits};

pub fn read(op: Record) -> Option<OpDefinition> {
    op.record("opDialect")?;
    let (operands, attributes): (Vec<_>, Vec<_>) =
        op.arguments("arguments").partition(|(_, argument)| argument.is_a("TypeConstraint"));
    let mut definition = OpDefinition {
        name: full_name(op),
        class: class_name(op).to_owned(),
        summary: op.summary(),
        operands: operands.into_iter().map(value).collect(),
        attributes: attributes.into_iter().map(attribute::read).collect(),
        results: op.arguments("results").map(value).collect(),
        regions: op.arguments("regions").map(region).collect(),
        has_successors: op.arguments("successors").next().is_some(),
        ..OpDefinition::default()
    };
    traits::read(op, &mut definition);
    Some(definition)
}

pub fn full_name(op: Record) -> String {
    format!("{}.{}", op.dialect("opDialect"), op.text("opName"))
}

/// ODS drops a record name's prefix, up to the first underscore.
pub fn class_name(op: Record<'_>) -> &str {
    op.name().split_once('_').map_or(op.name(), |(_, class)| class)
}

fn value((name, constraint): (&str, Record)) -> ValueDefinition {
    let arity = if constraint.is_a("Variadic") {
        Arity::Variadic
    } else if constraint.is_a("Optional") {
        Arity::Optional
    } else {
        Arity::Single
    };
    let base = constraint.record("baseType").filter(|_| arity != Arity::Single).unwrap_or(constraint);
    let lengths = constraint.text("segmentAttrName");
    ValueDefinition {
        name: name.to_owned(),
        arity,
        summary: base.summary(),
        constraint: constraint.record("predicate").map_or(Constraint::Opaque, predicate::read),
        lengths_attribute: (!lengths.is_empty()).then(|| lengths.to_owned()),
    }
}

fn region((name, constraint): (&str, Record)) -> RegionDefinition {
    let is_variadic = constraint.is_a("VariadicRegion");
    let needs_block = constraint.is_a("SizedRegion") || constraint.is_a("MinSizedRegion");
    RegionDefinition { name: name.to_owned(), is_variadic, may_be_empty: !is_variadic && !needs_block }
}
