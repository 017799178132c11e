//! The rules of `linalg` ops that write into destinations: which operands those are, and what a body can compute.

use rok_diagnostics::Diagnostic;
use rok_ir::Op;
use rok_ods::Trait;

use super::words::counted;
use super::{Call, Checked, attributes};
use crate::facts::{Elements, Fact};
use crate::{Container, Operand, Region, TypeText, Typed, codes, list_entries};

const INDEXING_MAPS: &str = "indexing_maps";
const CAST: &str = "cast";

/// Which of the op's ODS operands holds its destinations.
pub fn destination_position(call: &Call) -> Option<usize> {
    let operands = &call.definition.operands;
    if call.definition.has(Trait::Structured) {
        return operands.len().checked_sub(1);
    }
    let name = call.fact(|fact| if let Fact::Destination(name) = fact { Some(name) } else { None })?;
    operands.iter().position(|operand| operand.name == name)
}

pub fn destinations<'a>(call: &Call<'a, '_>) -> Vec<Typed<'a>> {
    let group = destination_position(call).map_or(&[][..], |position| &call.operands[position]);
    group.iter().map(|operand| operand.typed).collect()
}

fn input_count(call: &Call) -> Option<usize> {
    call.definition
        .input_count
        .or(call.fact(|fact| if let Fact::Inputs(count) = fact { Some(count) } else { None }))
}

/// One per result; an op on memrefs has none, and then one per value that its body yields.
fn destination_count(call: &Call) -> usize {
    let body = call.site.op.regions.iter().flatten().next();
    let yielded = body.and_then(|body| match &body.instructions.last()?.op {
        Op::Hatch(terminator) => Some(call.site.flat_operands(terminator).len()),
        _ => None,
    });
    match (input_count(call), call.site.op.results.len()) {
        (Some(_), _) => 1,
        (None, 0) => yielded.unwrap_or(1),
        (None, results) => results,
    }
}

/// Splits operands that were written flat into inputs and destinations. The latter are empty if left out.
pub fn split_flat<'a>(call: &Call<'a, '_>, mut flat: Vec<Operand<'a>>) -> Checked<Vec<Vec<Operand<'a>>>> {
    let destinations = destination_count(call);
    let results = call.site.op.results.len();
    let maps = || Some(list_entries(&call.attribute(INDEXING_MAPS)?.text)?.len());
    let parameters = || Some(call.site.op.regions.as_ref()?.first()?.params.len());
    let total = input_count(call).map(|inputs| inputs + destinations).or_else(maps).or_else(parameters);
    let is_short = results > 0 && Some(flat.len() + results) == total;
    if let Some(inputs) = input_count(call).filter(|inputs| !is_short && flat.len() != inputs + 1) {
        return Err(wrong_operand_count(call, inputs, flat.len()).into());
    }
    let written = flat.split_off(if is_short { flat.len() } else { flat.len().saturating_sub(destinations) });
    Ok(vec![flat, written])
}

fn wrong_operand_count(call: &Call, inputs: usize, given: usize) -> Diagnostic {
    let (inputs, given) = (counted(inputs, "input"), counted(given, "operand"));
    let message = format!("`{}` takes {inputs} and a destination, but the call has {given}", call.name());
    Diagnostic::error(codes::OPERAND_COUNT, call.span(), message)
        .note("where the result is a tensor of a static shape, the destination may be left out")
}

/// Gives each result a destination, where none was written.
pub fn supply_destinations(call: &mut Call) -> Checked {
    let Some(position) = destination_position(call).filter(|position| call.operands[*position].is_empty())
    else {
        return Ok(());
    };
    for typed in call.site.results() {
        let shape = typed.mlir.shape().filter(|shape| shape.container == Container::Tensor);
        let Some(shape) = shape else { return Err(not_a_tensor(call, typed).into()) };
        let has_zero = shape.element.is_signless_integer()
            || has_floats(shape.element)
            || shape.element == TypeText::INDEX;
        if !shape.is_static() || !has_zero {
            let reason = if has_zero { "has a dynamic extent" } else { "has elements with no zero" };
            let message =
                format!("`{}` needs a written destination, because its result {reason}", call.name());
            let error = Diagnostic::error(codes::MISSING_DESTINATION, call.span(), message)
                .label(format!("gives `{}`", typed.written.rok_type))
                .help("make one with `tensor.splat` or `tensor.empty`, and pass it after the inputs");
            return Err(error.into());
        }
        call.operands[position].push(Operand { value: None, typed });
    }
    Ok(())
}

fn not_a_tensor(call: &Call, result: Typed) -> Diagnostic {
    let message =
        format!("the result of `{}` must be a tensor, but it is `{}`", call.name(), result.written.rok_type);
    Diagnostic::error(codes::RESULT_TYPE, result.written.span, message)
        .help("to write into a memref, pass it as the destination and give the result type `()`")
}

pub fn check_and_complete(call: &mut Call) -> Checked {
    if !call.definition.has(Trait::Structured) {
        return Ok(());
    }
    check_counts(call)?;
    check_ranked(call)?;
    if has_named_body(call) {
        check_elements(call)?;
    }
    if let Some(name) = call.fact(|fact| if let Fact::IdentityMaps(name) = fact { Some(name) } else { None })
    {
        attributes::supply(call, name, identity_maps(call))?;
    }
    if converts_as_unsigned(call) {
        attributes::supply(call, CAST, "cast_unsigned".into())?;
    }
    Ok(())
}

fn check_counts(call: &Call) -> Checked {
    let (inputs, destinations) = (call.operands[0].len(), destinations(call).len());
    let named = call.definition.input_count.is_some() || !call.facts.contains(&Fact::NeedsBody);
    match input_count(call) {
        Some(wanted) if (inputs, destinations) != (wanted, 1) => {
            let given = format!("{} and {}", counted(inputs, "input"), counted(destinations, "destination"));
            Err(wrong_operand_count(call, wanted, inputs + destinations).label(given).into())
        }
        None if named => {
            let message = format!("`{}` has an attribute that is not one of its cases", call.name());
            Err(Diagnostic::error(codes::UNKNOWN_CASE, call.span(), message).into())
        }
        None if destinations == 0 => {
            let message = format!("`{}` needs a destination, or a result to make one for", call.name());
            Err(Diagnostic::error(codes::MISSING_DESTINATION, call.span(), message).into())
        }
        _ => Ok(()),
    }
}

fn check_ranked(call: &Call) -> Checked {
    let is_buffer = |typed: &Typed| {
        matches!(typed.mlir.container(), Some(Container::Tensor | Container::MemRef))
            && typed.mlir.rank().is_some()
    };
    let unranked =
        call.operand_types().find(|typed| typed.mlir.shape().is_some() && typed.mlir.rank().is_none());
    match unranked.or_else(|| destinations(call).into_iter().find(|typed| !is_buffer(typed))) {
        Some(typed) => Err(wrong_operand(call, typed, "a ranked tensor or memref here".into())),
        None => Ok(()),
    }
}

fn has_named_body(call: &Call) -> bool {
    call.definition.has(Trait::Structured) && call.site.op.regions.as_ref().is_none_or(Vec::is_empty)
}

/// The body that MLIR supplies, if this is a named op whose body is not written.
pub fn named_body<'a>(call: &Call<'a, '_>) -> Option<Region<'a>> {
    let is_cast_written = call.site.op.attributes.iter().any(|attribute| attribute.name == CAST);
    let is_unsigned_by_name = call.facts.contains(&Fact::Computes(Elements::Integers));
    let is_signed_by_name = call.attribute("kind").is_some_and(|kind| kind.text.contains("_signed"));
    let follows_signedness = !is_cast_written && !is_unsigned_by_name && !is_signed_by_name;
    has_named_body(call).then_some(Region::Named { follows_signedness })
}

/// MLIR aborts when it builds a body for elements that the body cannot compute with.
fn check_elements(call: &Call) -> Checked {
    let Some(destination) = destinations(call).pop() else { return Ok(()) };
    let element = destination.mlir.element_or_self();
    let same_from =
        call.fact(|fact| if let Fact::SameElementsFrom(first) = fact { Some(first) } else { None });
    let differs = |typed: &Typed| typed.mlir.element_or_self() != element;
    if let Some(other) = same_from.and_then(|first| call.operand_types().skip(first).find(differs)) {
        return Err(wrong_operand(call, other, format!("`{element}` elements, like its destination")));
    }
    if let Some(condition) = call
        .operand_types()
        .take(same_from.unwrap_or(0))
        .find(|typed| typed.mlir.element_or_self() != TypeText::BOOL)
    {
        return Err(wrong_operand(call, condition, "`bool` elements here".into()));
    }
    let computes = call.fact(|fact| if let Fact::Computes(elements) = fact { Some(elements) } else { None });
    let is_integer = element.is_signless_integer() && element != TypeText::BOOL;
    let (is_fit, wanted) = match computes {
        Some(Elements::Floats) => (element.is_float(), "float"),
        Some(Elements::Integers) => (is_integer, "integer"),
        Some(Elements::Numbers) => (is_integer || has_floats(element), "integer or float"),
        Some(Elements::Ordered) => {
            (element.is_signless_integer() || element.is_float(), "integer, float or `bool`")
        }
        Some(Elements::Anything) => (true, ""),
        None => (element.is_signless_integer() || has_floats(element), "integer, float or `bool`"),
    };
    if !is_fit {
        let first = call.operand_types().find(|typed| !differs(typed)).unwrap_or(destination);
        return Err(wrong_operand(call, first, format!("{wanted} elements")));
    }
    let mut converted = call.operand_types().filter(|typed| same_from.is_none() && differs(typed));
    match converted.find(|typed| !is_convertible(typed.mlir.element_or_self(), element)) {
        Some(typed) => Err(wrong_operand(call, typed, format!("elements that convert to `{element}`"))),
        None => Ok(()),
    }
}

fn has_floats(element: TypeText) -> bool {
    element.complex_part().unwrap_or(element).is_float()
}

fn is_convertible(from: TypeText, to: TypeText) -> bool {
    match (from.float_width(), to.float_width()) {
        (Some(from), Some(to)) => from != to,
        _ => [from, to].iter().all(|element| element.is_float() || element.is_signless_integer()),
    }
}

fn wrong_operand(call: &Call, typed: Typed, wanted: String) -> Box<Diagnostic> {
    let rok_type = &typed.written.rok_type;
    let message = format!("`{}` needs {wanted}, but this is `{rok_type}`", call.name());
    Diagnostic::error(codes::OPERAND_TYPE, typed.written.span, message).label(format!("`{rok_type}`")).into()
}

fn identity_maps(call: &Call) -> String {
    let rank = destinations(call).first().and_then(|typed| typed.mlir.rank()).unwrap_or(0);
    let dimensions = (0..rank).map(|dimension| format!("d{dimension}")).collect::<Vec<_>>().join(", ");
    let map = format!("affine_map<({dimensions}) -> ({dimensions})>");
    format!("[{}]", vec![map; call.operand_types().count()].join(", "))
}

/// Whether every integer among the inputs is unsigned, or, where there is none, the destination is.
fn converts_as_unsigned(call: &Call) -> bool {
    let is_integer = |operand: &&Operand| operand.typed.mlir.element_or_self().integer_width().is_some();
    let deciding = call.operands.iter().find(|group| group.iter().any(|operand| is_integer(&operand)));
    deciding
        .is_some_and(|group| group.iter().filter(is_integer).all(|operand| operand.typed.written.is_unsigned))
}
