//! Checks what MLIR's verifier takes for granted, and crashes on where it does not hold.

use rok_diagnostics::Diagnostic;
use rok_ods::{AttributeKind, Trait};

use super::words::counted;
use super::{Call, Checked, assembly};
use crate::facts::{Content, Fact, Form};
use crate::text::split_outside_brackets;
use crate::{Attribute, Container, TypeText, Typed, codes, list_entries};

/// In a list of static values, this one stands for the next dynamic operand.
const DYNAMIC: &str = "-9223372036854775808";

pub fn check(call: &Call) -> Checked {
    if call.definition.has(Trait::Structured) {
        check_content(call, "indexing_maps", Content::OnePerOperand)?;
    }
    if call.definition.has(Trait::Elementwise) {
        check_ranked(call)?;
    }
    call.facts.iter().try_for_each(|fact| match *fact {
        Fact::Needs(names, form) => names.split(' ').try_for_each(|name| check_form(call, name, form)),
        Fact::Holds(names, content) => {
            names.split(' ').try_for_each(|name| check_content(call, name, content))
        }
        Fact::ResultFor(name, prefix) => check_result_count(call, name, prefix),
        Fact::AtLeastOne(name) if call.named(name).is_empty() => {
            let message = format!("`{}` needs at least one value for `{name}`", call.name());
            Err(Diagnostic::error(codes::OPERAND_COUNT, call.span(), message).into())
        }
        Fact::MasksAnOp => check_masked(call),
        _ => Ok(()),
    })
}

fn check_ranked(call: &Call) -> Checked {
    let is_unranked = |typed: &Typed| typed.mlir.shape().is_some_and(|shape| shape.extents.is_none());
    let Some(unranked) = call.operand_types().chain(call.site.results()).find(is_unranked) else {
        return Ok(());
    };
    let message = format!("`{}` cannot be compiled for a tensor of unknown rank", call.name());
    Err(Diagnostic::error(codes::CANNOT_LOWER, unranked.written.span, message)
        .help("`tensor.cast` gives it a rank")
        .into())
}

fn check_masked(call: &Call) -> Checked {
    let mut regions = call.site.op.regions.iter().flatten();
    let Some(empty) = regions.find(|region| region.instructions.len() < 2) else { return Ok(()) };
    let message = format!("the region of `{}` must hold the op to mask, then its terminator", call.name());
    Err(Diagnostic::error(codes::TERMINATOR, empty.span, message).into())
}

fn check_form(call: &Call, name: &str, form: Form) -> Checked {
    let Some(wrong) = call.named(name).into_iter().find(|typed| !has_form(call, typed.mlir, form)) else {
        return Ok(());
    };
    let wanted = match form {
        Form::Buffer => "a ranked tensor or memref".into(),
        Form::Pair => "a struct of two members, such as `__mlir_type<\"!llvm.struct<(i32, i1)>\">`".into(),
        Form::Lanes => "a scalar or a vector".into(),
        Form::NumberVector => "a vector of integers or floats".into(),
        Form::NumberOrPointer => "a number, a vector of numbers or a pointer".into(),
        Form::Quantized => "a `!quant.uniform` of integers, or a dense and ranked tensor of them".into(),
        Form::Complex => "a `complex` of floats".into(),
        Form::Dense => "a dense tensor".into(),
        Form::WithElements(element) => format!("`{element}`, or a vector of it"),
        Form::ScalarOrShapeOf(other) => format!("shaped like `{other}`"),
        Form::TypeOf(other) => format!("of the type of `{other}`"),
    };
    let code = if call.is_result(wrong) { codes::RESULT_TYPE } else { codes::OPERAND_TYPE };
    let rok_type = &wrong.written.rok_type;
    let message = format!("`{name}` of `{}` must be {wanted}, but this one is `{rok_type}`", call.name());
    Err(Diagnostic::error(code, wrong.written.span, message).label(format!("`{rok_type}`")).into())
}

fn has_form(call: &Call, ty: TypeText, form: Form) -> bool {
    let like = |name| call.named(name).first().map(|typed| typed.mlir);
    let is_number = |element: TypeText| element.is_signless_integer() || element.is_float();
    match form {
        Form::Buffer => ty.container() != Some(Container::Vector) && ty.rank().is_some(),
        Form::Pair => ty.struct_members().is_some_and(|members| members.len() == 2),
        Form::Lanes => matches!(ty.container(), None | Some(Container::Vector)),
        Form::NumberVector => ty.container() == Some(Container::Vector) && is_number(ty.element_or_self()),
        Form::NumberOrPointer => is_number(ty.element_or_self()) || ty.0 == "!llvm.ptr",
        Form::Quantized => {
            let is_ranked = ty.shape().is_none_or(|shape| shape.extents.is_some());
            ty.element_or_self().quantized_width().is_some() && is_ranked && !ty.is_sparse()
        }
        Form::Complex => ty.complex_part().is_some_and(TypeText::is_float),
        Form::Dense => !ty.is_sparse(),
        Form::WithElements(element) => ty.element_or_self().0 == element,
        Form::ScalarOrShapeOf(other) => {
            ty.shape().is_none() || like(other).is_some_and(|other| other.container() == ty.container())
        }
        Form::TypeOf(other) => like(other) == Some(ty),
    }
}

fn check_result_count(call: &Call, name: &str, prefix: &str) -> Checked {
    let Some(Typed { mlir, written }) = call.named(name).pop() else { return Ok(()) };
    let (wanted, given) = (usize::from(mlir.0.starts_with(prefix)), call.site.op.results.len());
    if wanted == given {
        return Ok(());
    }
    let message = format!(
        "on `{}`, `{}` gives {}, not {given}",
        written.rok_type,
        call.name(),
        counted(wanted, "result")
    );
    Err(Diagnostic::error(codes::RESULT_COUNT, call.span(), message).into())
}

fn check_content(call: &Call, name: &str, content: Content) -> Checked {
    let Some(attribute) = call.attribute(name) else { return Ok(()) };
    let fault = match content {
        Content::Axes => axes_fault(call, attribute),
        Content::OnePerOperand => length_fault(attribute, call.operand_types().count(), "one per operand"),
        Content::OnePer(other) => entries(call.attribute(other))
            .and_then(|entries| length_fault(attribute, entries.len(), &format!("as many as `{other}`"))),
        Content::StaticPartOf(operand) => dynamic_fault(attribute, call.named(operand).len(), operand),
        Content::Projection(operand) => {
            projection_fault(attribute, call.named(operand).first().and_then(|typed| typed.mlir.rank()))
        }
        Content::MapOver(operand) => inputs_fault(attribute, call.named(operand).len(), operand),
        Content::NotEmpty => entries(Some(attribute)).filter(Vec::is_empty).map(|_| "cannot be empty".into()),
        Content::Dictionaries => entries(Some(attribute))
            .filter(|entries| entries.iter().any(|entry| !entry.starts_with('{')))
            .map(|_| "must hold dictionaries, such as `{elementtype = i32}`".into()),
        Content::MapsOfLoops(count) => loops_fault(attribute, count),
        Content::LlvmType => llvm_type_fault(TypeText(&attribute.text)),
        Content::AssemblyConstraints => assembly::fault(&attribute.text, call),
    };
    let Some(fault) = fault else { return Ok(()) };
    let message = format!("the attribute `{name}` of `{}` {fault}", call.name());
    Err(Diagnostic::error(codes::ATTRIBUTE_TYPE, attribute.span, message).into())
}

fn entries(attribute: Option<&Attribute>) -> Option<Vec<&str>> {
    list_entries(&attribute?.text)
}

fn length_fault(attribute: &Attribute, wanted: usize, why: &str) -> Option<String> {
    let length = entries(Some(attribute))?.len();
    (length != wanted).then(|| format!("needs a length of {wanted}, {why}, but its length is {length}"))
}

fn dynamic_fault(attribute: &Attribute, given: usize, operand: &str) -> Option<String> {
    let marked = entries(Some(attribute))?.into_iter().filter(|entry| *entry == DYNAMIC).count();
    (marked != given).then(|| {
        format!(
            "must hold {DYNAMIC} once for each value of `{operand}`: {}, not {marked}",
            counted(given, "time")
        )
    })
}

/// The attribute is one axis, a list of them, or a list of such lists.
fn axes_fault(call: &Call, attribute: &Attribute) -> Option<String> {
    let is_nested = matches!(call.definition.attribute(&attribute.name)?.kind, AttributeKind::List(_));
    let outer = entries(Some(attribute)).unwrap_or_else(|| vec![&attribute.text]);
    let groups: Vec<_> =
        outer.into_iter().map(|entry| list_entries(entry).unwrap_or_else(|| vec![entry])).collect();
    if is_nested && groups.iter().any(Vec::is_empty) {
        return Some("cannot hold an empty group".into());
    }
    let rank = call.operand_types().chain(call.site.results()).filter_map(|typed| typed.mlir.rank()).max()?;
    let mut is_named = vec![false; rank];
    for axis in
        groups.concat().into_iter().filter_map(|entry| entry.split(':').next()?.trim().parse::<i128>().ok())
    {
        match usize::try_from(axis).ok().and_then(|axis| is_named.get_mut(axis)) {
            None => return Some(format!("names the axis {axis}, but the rank is {rank}; axes count from 0")),
            Some(true) => return Some(format!("names the axis {axis} twice")),
            Some(is_named) => *is_named = true,
        }
    }
    None
}

/// The dimensions, the number of symbols, and the results of `affine_map<(..)[..] -> (..)>`.
fn map_parts(text: &str) -> Option<(Vec<&str>, usize, Vec<&str>)> {
    let (from, to) = text.strip_prefix("affine_map<")?.strip_suffix('>')?.split_once("->")?;
    let (dimensions, symbols) = from.trim().strip_prefix('(')?.split_once(')')?;
    let results = to.trim().strip_prefix('(')?.strip_suffix(')')?;
    let symbols = list_entries(symbols).unwrap_or_default().len();
    Some((split_outside_brackets(dimensions), symbols, split_outside_brackets(results)))
}

fn projection_fault(attribute: &Attribute, rank: Option<usize>) -> Option<String> {
    let (dimensions, symbols, results) = map_parts(&attribute.text)?;
    let is_fresh = |(place, result): (usize, &&str)| {
        *result == "0" || (dimensions.contains(result) && !results[..place].contains(result))
    };
    if symbols > 0 || !results.iter().enumerate().all(is_fresh) {
        return Some("must give only its own dimensions, each at most once, and `0`".into());
    }
    rank.filter(|rank| *rank != dimensions.len())
        .map(|rank| format!("must take {}", counted(rank, "dimension")))
}

fn inputs_fault(attribute: &Attribute, given: usize, operand: &str) -> Option<String> {
    let (dimensions, symbols, _) = map_parts(&attribute.text)?;
    let taken = dimensions.len() + symbols;
    (taken != given).then(|| format!("takes {}, but `{operand}` has {given}", counted(taken, "value")))
}

fn loops_fault(attribute: &Attribute, count: usize) -> Option<String> {
    let mut maps = entries(Some(attribute))?.into_iter().filter_map(map_parts);
    maps.any(|(dimensions, symbols, _)| symbols > 0 || dimensions.len() != count)
        .then(|| format!("must hold maps that take {} and no symbols", counted(count, "dimension")))
}

fn llvm_type_fault(ty: TypeText) -> Option<String> {
    let is_scalar = |ty: TypeText| {
        ty.is_signless_integer()
            || ty.0.starts_with("!llvm.")
            || ["f16", "bf16", "f32", "f64", "f80", "f128"].contains(&ty.0)
    };
    let is_vector = ty.container() == Some(Container::Vector) && ty.rank() == Some(1);
    (!is_scalar(if is_vector { ty.element_or_self() } else { ty }))
        .then(|| "must be a type that LLVM has, such as `i64`".into())
}
