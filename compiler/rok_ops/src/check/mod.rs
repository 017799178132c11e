//! Checks a call against the catalogue and completes it, stopping at its first error.

mod assembly;
mod attributes;
mod constraints;
mod guards;
mod operands;
mod placement;
mod regions;
mod relations;
mod signatures;
mod spelling;
mod structured;
mod target;
pub(crate) mod words;

use rok_diagnostics::{Diagnostic, Span};
use rok_ir::{Body, HatchArgument, HatchOp, HatchValue, Instruction, Program};
use rok_ods::{OpDefinition, Trait};

pub(crate) use self::attributes::must_be_written;
pub use self::placement::refusal;
pub(crate) use self::regions::terminator_of;
use crate::facts::{Fact, facts_of};
use crate::{Attribute, Catalogue, ExtentRule, Operand, Plan, Region, TypeText, Typed};

type Checked<T = ()> = Result<T, Box<Diagnostic>>;

/// A call of `__mlir_op`, and where it is.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub program: &'a Program,
    pub body: &'a Body,
    pub instruction: &'a Instruction,
    pub op: &'a HatchOp,
    /// The name of the op whose region holds it.
    pub parent: Option<&'a str>,
}

impl<'a> Site<'a> {
    fn typed(&self, value: &'a HatchValue) -> Typed<'a> {
        Typed { mlir: self.type_of(value.value), written: &value.written }
    }

    pub fn type_of(&self, value: rok_ir::Value) -> TypeText<'a> {
        TypeText::of(self.program, self.body.value_types[value.index()])
    }

    fn operands_of(&self, argument: &'a HatchArgument) -> Vec<Operand<'a>> {
        let values = match argument {
            HatchArgument::Single(value) => std::slice::from_ref(value),
            HatchArgument::Group(values, _) => values,
        };
        values.iter().map(|value| Operand { value: Some(value.value), typed: self.typed(value) }).collect()
    }

    fn flat_operands(&self, op: &'a HatchOp) -> Vec<Operand<'a>> {
        op.arguments.iter().flat_map(|argument| self.operands_of(argument)).collect()
    }

    fn has_groups(&self) -> bool {
        self.op.arguments.iter().any(|argument| matches!(argument, HatchArgument::Group(..)))
    }

    fn results(&self) -> Vec<Typed<'a>> {
        let pairs = self.instruction.results.iter().zip(&self.op.results);
        pairs.map(|(value, written)| Typed { mlir: self.type_of(*value), written }).collect()
    }
}

/// A catalogued call on its way to a [`Plan`].
struct Call<'a, 'k> {
    site: Site<'a>,
    catalogue: &'k Catalogue,
    definition: &'k OpDefinition,
    facts: Vec<Fact>,
    attributes: Vec<Attribute>,
    /// One group per ODS operand.
    operands: Vec<Vec<Operand<'a>>>,
    /// One group per ODS result.
    results: Vec<Vec<Typed<'a>>>,
}

impl<'a> Call<'a, '_> {
    fn name(&self) -> &'a str {
        &self.site.op.name
    }

    fn span(&self) -> Span {
        self.site.instruction.span
    }

    fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    fn fact<T>(&self, pick: impl FnMut(Fact) -> Option<T>) -> Option<T> {
        self.facts.iter().copied().find_map(pick)
    }

    fn operand_types(&self) -> impl Iterator<Item = Typed<'a>> {
        self.operands.iter().flatten().map(|operand| operand.typed)
    }

    /// The values of the operand or result that ODS calls `name`.
    fn named(&self, name: &str) -> Vec<Typed<'a>> {
        let position =
            |values: &[rok_ods::ValueDefinition]| values.iter().position(|value| value.name == name);
        match (position(&self.definition.operands), position(&self.definition.results)) {
            (Some(operand), _) => self.operands[operand].iter().map(|operand| operand.typed).collect(),
            (None, Some(result)) => self.results[result].clone(),
            (None, None) => Vec::new(),
        }
    }

    fn is_result(&self, typed: Typed) -> bool {
        self.site.op.results.as_ptr_range().contains(&std::ptr::from_ref(typed.written))
    }

    fn extent_rule(&self) -> ExtentRule {
        if self.definition.has(Trait::Structured) {
            ExtentRule::IndexingMaps
        } else if self.definition.has(Trait::Elementwise) || self.facts.contains(&Fact::SameShape) {
            ExtentRule::SameShape
        } else {
            ExtentRule::None
        }
    }
}

/// Adds one error to `diagnostics` where it gives no plan.
pub fn plan<'a>(
    catalogue: &Catalogue,
    site: Site<'a>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Plan<'a>> {
    let planned = placement::find(catalogue, site).and_then(|definition| match definition {
        Some(definition) => plan_catalogued(catalogue, definition, site),
        None => plan_verbatim(site),
    });
    planned.map_err(|error| diagnostics.push(*error)).ok()
}

fn plan_catalogued<'a>(
    catalogue: &Catalogue,
    definition: &OpDefinition,
    site: Site<'a>,
) -> Checked<Plan<'a>> {
    let facts = facts_of(&definition.name).collect();
    let mut call =
        Call { site, catalogue, definition, facts, attributes: vec![], operands: vec![], results: vec![] };
    attributes::complete(&mut call)?;
    regions::check_body_is_written(&call)?;
    operands::group(&mut call)?;
    constraints::check(&call)?;
    relations::check(&call)?;
    structured::check_and_complete(&mut call)?;
    signatures::check_operands(&call)?;
    signatures::check_results(&call)?;
    guards::check(&call)?;
    let regions = regions::complete(&call)?;
    target::check(&call)?;
    Ok(Plan {
        name: call.name(),
        span: call.span(),
        extents: call.extent_rule(),
        holds_only: call.fact(|fact| if let Fact::HoldsOnly(names) = fact { Some(names) } else { None }),
        operands: call.operands.concat(),
        results: site.results(),
        attributes: call.attributes,
        regions,
    })
}

/// An op of a plugin that brought no catalogue goes to MLIR as it is written.
fn plan_verbatim(site: Site<'_>) -> Checked<Plan<'_>> {
    let span = site.instruction.span;
    let mut attributes = site.op.attributes.iter().map(attributes::verbatim).collect::<Checked<Vec<_>>>()?;
    if site.has_groups() && attributes.iter().all(|attribute| attribute.name != operands::OPERAND_SEGMENTS) {
        let sizes = site.op.arguments.iter().map(|argument| site.operands_of(argument).len());
        attributes.push(operands::sizes_attribute(operands::OPERAND_SEGMENTS, sizes, span));
    }
    Ok(Plan {
        name: &site.op.name,
        span,
        operands: site.flat_operands(site.op),
        results: site.results(),
        attributes,
        regions: site.op.regions.iter().flatten().map(Region::Written).collect(),
        extents: ExtentRule::None,
        holds_only: None,
    })
}
