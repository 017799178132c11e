//! Parses each attribute's text on its own, and checks that the op kept it.

use rok_diagnostics::Diagnostic;
use rok_ops::{Plan, codes};

use super::Checked;
use crate::collect_errors;
use crate::ir::{Attribute, Context, Op, Result};
use crate::pipeline::flatten_affine_sums;

/// In the order of the plan's attributes.
pub fn parse<'a>(context: &melior::Context, plan: &'a Plan) -> Checked<Vec<(&'a str, Attribute)>> {
    let parse_one = |attribute: &'a rok_ops::Attribute| {
        let (parsed, messages) = collect_errors(context, || read(Context(context.to_raw()), &attribute.text));
        let reason = messages.first().map_or("it cannot be read", |message| message.text.trim());
        parsed.map(|parsed| (attribute.name.as_str(), parsed)).map_err(|_| malformed(plan, attribute, reason))
    };
    plan.attributes.iter().map(parse_one).collect()
}

fn read(context: Context, text: &str) -> Result<Attribute> {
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

/// An op stores a declared attribute only if it is of the declared kind.
pub fn check_kept(op: Op, plan: &Plan, parsed: &[(&str, Attribute)]) -> Checked {
    let mut pairs = plan.attributes.iter().zip(parsed);
    match pairs
        .find(|(attribute, (name, value))| !attribute.is_property && op.attribute(name) != Some(*value))
    {
        Some((attribute, _)) => Err(ill_typed(plan, attribute).into()),
        None => Ok(()),
    }
}

pub fn ill_typed(plan: &Plan, attribute: &rok_ops::Attribute) -> Diagnostic {
    let expected = attribute.expected.as_deref().unwrap_or("of another kind");
    let message = format!("the attribute `{}` of `{}` must be {expected}", attribute.name, plan.name);
    Diagnostic::error(codes::ATTRIBUTE_TYPE, attribute.span, message)
}
