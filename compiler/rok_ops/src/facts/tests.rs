//! Holds the table of facts to the catalogue, so that a new MLIR cannot leave it stale unnoticed.

use rok_ods::{AttributeKind, OpDefinition, Trait};

use super::Count::*;
use super::Fact::*;
use super::Types::*;
use super::*;
use crate::Catalogue;

fn has_value(op: &OpDefinition, name: &str) -> bool {
    op.operands.iter().chain(&op.results).any(|value| value.name == name)
}

fn count_fits(op: &OpDefinition, count: Count) -> bool {
    match count {
        ValuesOf(name) | RankOf(name) => has_value(op, name),
        EntriesOf(name) => op.attribute(name).is_some(),
        Exactly(_) => true,
    }
}

fn types_fit(op: &OpDefinition, types: &[Types]) -> bool {
    types.iter().all(|types| match *types {
        Of(name) | ElementsOf(name) | OwnOf(name) => has_value(op, name),
        Indices(count) => count_fits(op, count),
        OfResults | Plain(_) | Rest => true,
    })
}

fn form_fits(op: &OpDefinition, form: Form) -> bool {
    match form {
        Form::ScalarOrShapeOf(name) | Form::TypeOf(name) => has_value(op, name),
        _ => true,
    }
}

fn content_fits(op: &OpDefinition, content: Content) -> bool {
    match content {
        Content::StaticPartOf(name) | Content::Projection(name) | Content::MapOver(name) => {
            has_value(op, name)
        }
        Content::OnePer(name) => op.attribute(name).is_some(),
        _ => true,
    }
}

fn fits(catalogue: &Catalogue, op: &OpDefinition, fact: Fact) -> bool {
    match fact {
        Default(name, _) | IdentityMaps(name) | LikeNamedOp(name) => op.attribute(name).is_some(),
        OnlyWith(name, ..) | NamesIntrinsic(name) => op.attribute(name).is_some(),
        AccessesVectorsIn(name) | AtLeastOne(name) => has_value(op, name),
        Reads(name) => op.attribute(name).is_none(),
        Inputs(_) => op.has(Trait::Structured) && op.input_count.is_none(),
        Computes(_) | SameElementsFrom(_) => op.has(Trait::Structured),
        Destination(name) => has_value(op, name) && !op.has(Trait::Structured),
        HoldsOnly(names) => {
            names.split(' ').all(|pattern| catalogue.names().any(|name| matches(pattern, name)))
        }
        NeedsBody | MasksAnOp | EmptyRegions => !op.regions.is_empty(),
        RegionPer(count) => op.regions.iter().any(|region| region.is_variadic) && count_fits(op, count),
        Terminator(_, name) => {
            catalogue.get(name).is_some_and(|terminator| terminator.has(Trait::Terminator))
        }
        Arguments(_, types) | Yields(_, types) => !op.regions.is_empty() && types_fit(op, types),
        ResultFor(name, _) => has_value(op, name),
        Needs(names, form) => names.split(' ').all(|name| has_value(op, name)) && form_fits(op, form),
        Holds(names, content) => {
            names.split(' ').all(|name| op.attribute(name).is_some()) && content_fits(op, content)
        }
        Operands(types) | Results(types) => types_fit(op, types),
        SameShape | Requires(_) | Refused(_) => true,
    }
}

#[test]
fn every_pattern_names_an_op() {
    let catalogue = Catalogue::default();
    for pattern in TABLE.iter().flat_map(|(names, _)| names.split(' ')) {
        assert!(catalogue.names().any(|name| matches(pattern, name)), "{pattern}");
    }
}

#[test]
fn every_fact_fits_its_op() {
    let catalogue = Catalogue::default();
    for op in catalogue.ops() {
        for fact in facts_of(&op.name) {
            assert!(fits(&catalogue, op, fact), "{}: {fact:?}", op.name);
        }
    }
}

#[test]
fn every_structured_op_has_a_known_number_of_inputs_or_a_written_body() {
    for op in Catalogue::default().ops().filter(|op| op.has(Trait::Structured)) {
        let is_told = facts_of(&op.name).any(|fact| matches!(fact, Inputs(_) | NeedsBody | LikeNamedOp(_)));
        assert!(op.input_count.is_some() != is_told, "{}", op.name);
    }
}

#[test]
fn every_elementwise_kind_has_a_named_op() {
    let catalogue = Catalogue::default();
    let kind = &catalogue.get("linalg.elementwise").unwrap().attribute("kind").unwrap().kind;
    let AttributeKind::Enum(kinds) = kind else { panic!("{kind:?}") };
    for (case, _) in &kinds.cases {
        assert!(catalogue.get(&named_op_for(case)).is_some_and(|op| op.input_count.is_some()), "{case}");
    }
}
