//! Parses each attribute's text on its own, and sets it on the op.

use rok_diagnostics::Diagnostic;
use rok_ops::{Plan, codes};

use super::Checked;
use crate::ir::{Attribute, Context, Op, Rejection};
use crate::pipeline::flatten_affine_sums;

/// In the order of the plan's attributes.
pub fn parse(context: Context, plan: &Plan) -> Checked<Vec<Attribute>> {
    let parse_one = |attribute: &rok_ops::Attribute| {
        read(context, &attribute.text)
            .map_err(|fault| malformed(plan, attribute, fault.reason().unwrap_or("it cannot be read")))
    };
    plan.attributes.iter().map(parse_one).collect()
}

fn read(context: Context, text: &str) -> Result<Attribute, Rejection> {
    let as_written = Attribute::parse(context, text)?;
    flatten_affine_sums(context, text).map_or(Ok(as_written), |text| Attribute::parse(context, &text))
}

fn malformed(plan: &Plan, attribute: &rok_ops::Attribute, reason: &str) -> Box<Diagnostic> {
    let name = &attribute.name;
    let reason =
        if reason.contains("trailing characters") { "more text follows the first attribute" } else { reason };
    let message = format!("the text of `{name}` is not one MLIR attribute: {reason}");
    let expected =
        attribute.expected.as_ref().map(|expected| format!("`{name}` of `{}` is {expected}", plan.name));
    Diagnostic::error(codes::MALFORMED_ATTRIBUTE, attribute.span, message).maybe_help(expected).into()
}

/// An op stores a declared attribute or property only if it is of the declared kind.
pub fn set(op: Op, plan: &Plan, values: &[Attribute]) -> Checked {
    let (properties, attributes): (Vec<_>, Vec<_>) =
        plan.attributes.iter().zip(values).partition(|(attribute, _)| attribute.is_property);
    if let Some((first, _)) = properties.first() {
        let entries: Vec<_> =
            properties.iter().map(|(property, value)| (&property.name[..], **value)).collect();
        op.set_properties(&entries).map_err(|_| ill_typed(plan, first))?;
    }
    for (attribute, value) in attributes {
        op.set_attribute(&attribute.name, *value);
        if op.attribute(&attribute.name) != Some(*value) {
            return Err(ill_typed(plan, attribute).into());
        }
    }
    Ok(())
}

fn ill_typed(plan: &Plan, attribute: &rok_ops::Attribute) -> Diagnostic {
    let expected = attribute.expected.as_deref().unwrap_or("of another kind");
    let message = format!("the attribute `{}` of `{}` must be {expected}", attribute.name, plan.name);
    Diagnostic::error(codes::ATTRIBUTE_TYPE, attribute.span, message)
}
