//! Matches written attributes to those that the op declares, and supplies defaults.

use rok_diagnostics::{Diagnostic, nearest_name};
use rok_ir::HatchAttribute;
use rok_ods::{AttributeDefinition, AttributeKind, OpDefinition, Trait};

use super::operands::{OPERAND_SEGMENTS, RESULT_SEGMENTS};
use super::{Call, Checked, spelling, words};
use crate::facts::{Fact, facts_of, named_op_for};
use crate::{Attribute, check_text, codes};

pub fn complete(call: &mut Call) -> Checked {
    for written in &call.site.op.attributes {
        let attribute = verbatim(written)?;
        match call.definition.attribute(&written.name) {
            Some(definition) if definition.kind == AttributeKind::Unit && written.text.trim() == "false" => {}
            Some(definition) => call.attributes.push(declared(call, definition, attribute)?),
            None => {
                check_undeclared(call, written)?;
                call.attributes.push(attribute);
            }
        }
    }
    for fact in call.facts.clone() {
        match fact {
            Fact::Default(name, text) => supply(call, name, text.to_owned())?,
            Fact::LikeNamedOp(name) => inherit_facts(call, name),
            _ => {}
        }
    }
    check_required(call)
}

pub fn verbatim(written: &HatchAttribute) -> Checked<Attribute> {
    let HatchAttribute { name, name_span, text, text_span } = written;
    if name.is_empty() || name.contains('\0') {
        let message = "the name of an attribute cannot be empty or hold a NUL character";
        return Err(Diagnostic::error(codes::MALFORMED_ATTRIBUTE, *name_span, message).into());
    }
    check_text(text).map_err(|reason| {
        let message = format!("the text of `{name}` is not a usable MLIR attribute: {reason}");
        Diagnostic::error(codes::MALFORMED_ATTRIBUTE, *text_span, message)
    })?;
    Ok(Attribute {
        name: name.clone(),
        text: text.clone(),
        span: *text_span,
        expected: None,
        is_property: false,
    })
}

/// Gives a declared attribute this text, unless it was written.
pub fn supply(call: &mut Call, name: &str, text: String) -> Checked {
    if let (Some(definition), None) = (call.definition.attribute(name), call.attribute(name)) {
        let attribute =
            Attribute { name: name.into(), text, span: call.span(), expected: None, is_property: false };
        call.attributes.push(declared(call, definition, attribute)?);
    }
    Ok(())
}

fn declared(call: &Call, definition: &AttributeDefinition, attribute: Attribute) -> Checked<Attribute> {
    let expected = words::attribute(definition);
    let text = spelling::complete(&definition.kind, &attribute.text).map_err(|unknown| {
        let message =
            format!("`{}` is not a case of `{}` in `{}`", unknown.case, attribute.name, call.name());
        Diagnostic::error(codes::UNKNOWN_CASE, attribute.span, message)
            .maybe_help(unknown.nearest.map(|nearest| format!("did you mean `{nearest}`?")))
            .note(format!("`{}` is {expected}", attribute.name))
    })?;
    Ok(Attribute { text, expected: Some(expected), is_property: definition.is_property, ..attribute })
}

/// Allows an undeclared attribute that the op is known to read, or that is meant for some pass. A plugin's op
/// may carry any name. An upstream op may not: lowering would copy it, unchecked, onto ops that declare it.
fn check_undeclared(call: &Call, written: &HatchAttribute) -> Checked {
    let segments = [(Trait::OperandSegments, OPERAND_SEGMENTS), (Trait::ResultSegments, RESULT_SEGMENTS)];
    let mut known: Vec<_> =
        call.definition.attributes.iter().map(|attribute| attribute.name.as_str()).collect();
    known.extend(
        segments.into_iter().filter(|(needed, _)| call.definition.has(*needed)).map(|(_, name)| name),
    );
    known.extend(call.fact(|fact| if let Fact::Reads(name) = fact { Some(name) } else { None }));
    if written.name.contains('.') || known.contains(&written.name.as_str()) {
        return Ok(());
    }
    let help = match nearest_name(&written.name, known.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if call.catalogue.is_from_plugin(call.name()) => return Ok(()),
        None if known.is_empty() => "it has no attributes; give one of your own a name with a `.`".into(),
        None => {
            format!("its attributes are `{}`; give one of your own a name with a `.`", known.join("`, `"))
        }
    };
    let message = format!("`{}` has no attribute `{}`", call.name(), written.name);
    Err(Diagnostic::error(codes::UNDECLARED_ATTRIBUTE, written.name_span, message).help(help).into())
}

fn inherit_facts(call: &mut Call, attribute: &str) {
    let case = call.attribute(attribute).and_then(|attribute| spelling::case_of(&attribute.text));
    if let Some(named) = case.and_then(|case| call.catalogue.get(&named_op_for(case))) {
        call.facts.extend(facts_of(&named.name).chain(named.input_count.map(Fact::Inputs)));
    }
}

/// Whether a call must give this attribute. Segment sizes are computed from the operands instead.
pub fn must_be_written(op: &OpDefinition, facts: &[Fact], attribute: &AttributeDefinition) -> bool {
    let is_lengths =
        op.operands.iter().any(|operand| operand.lengths_attribute.as_ref() == Some(&attribute.name));
    let has_default =
        facts.iter().any(|fact| matches!(fact, Fact::Default(name, _) if *name == attribute.name));
    attribute.is_required && !is_lengths && !has_default
}

fn check_required(call: &Call) -> Checked {
    let is_missing = |declared: &&AttributeDefinition| {
        must_be_written(call.definition, &call.facts, declared) && call.attribute(&declared.name).is_none()
    };
    let Some(missing) = call.definition.attributes.iter().find(is_missing) else {
        return Ok(());
    };
    let name = &missing.name;
    let example = words::example(&missing.kind);
    let error = Diagnostic::error(
        codes::MISSING_ATTRIBUTE,
        call.span(),
        format!("`{}` needs the attribute `{name}`", call.name()),
    )
    .note(format!("`{name}` is {}", words::attribute(missing)))
    .help(format!("write `attributes = {{ \"{name}\": __mlir_attr::<{example:?}> }}`"));
    Err(error.into())
}
