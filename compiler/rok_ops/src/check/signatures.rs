//! Checks block arguments, yielded values and results against the types that the op's operands call for.

use rok_diagnostics::{Code, Diagnostic, Span};
use rok_ir::{HatchOp, HatchRegion};
use rok_ods::Trait;

use super::words::counted;
use super::{Call, Checked, structured};
use crate::facts::{Count, Fact, Types};
use crate::{Container, TypeText, Typed, codes, list_entries};

/// The type that one value must have.
#[derive(Clone, Copy)]
struct Expected<'a> {
    mlir: TypeText<'a>,
    /// The operand or result that it follows from.
    source: Option<Typed<'a>>,
}

impl<'a> Expected<'a> {
    fn like(typed: Typed<'a>) -> Self {
        Expected { mlir: typed.mlir, source: Some(typed) }
    }

    fn element_of(typed: Typed<'a>) -> Self {
        Expected { mlir: typed.mlir.element_or_self(), source: Some(typed) }
    }

    fn rok_type(&self) -> String {
        match self.source {
            Some(source) if source.mlir == self.mlir => source.written.rok_type.clone(),
            Some(source) if source.written.is_unsigned => self.mlir.to_string().replacen('i', "u", 1),
            _ => self.mlir.to_string(),
        }
    }
}

#[derive(Default)]
struct Signature<'a> {
    types: Vec<Expected<'a>>,
    allows_more: bool,
}

impl<'a> FromIterator<Expected<'a>> for Signature<'a> {
    fn from_iter<I: IntoIterator<Item = Expected<'a>>>(types: I) -> Self {
        Signature { types: types.into_iter().collect(), allows_more: false }
    }
}

/// A list of values to compare with a signature, and how a diagnostic names it.
struct Listed<'a> {
    values: Vec<Typed<'a>>,
    span: Span,
    code: Code,
    /// Starts a sentence that goes on with a count.
    subject: String,
    noun: &'static str,
}

pub fn check_operands(call: &Call) -> Checked {
    let signature =
        call.fact(|fact| if let Fact::Operands(types) = fact { resolve(call, types, 0) } else { None });
    let (values, subject) = (call.operand_types().collect(), format!("`{}` takes", call.name()));
    compare(
        signature,
        Listed { values, span: call.span(), code: codes::OPERAND_TYPE, subject, noun: "operand" },
    )
}

pub fn check_results(call: &Call) -> Checked {
    let signature = if call.definition.has(Trait::Structured) {
        let is_tensor = |typed: &Typed| typed.mlir.container() == Some(Container::Tensor);
        Some(structured::destinations(call).into_iter().filter(is_tensor).map(Expected::like).collect())
    } else {
        call.fact(|fact| if let Fact::Results(types) = fact { resolve(call, types, 0) } else { None })
    };
    let subject = format!("with these operands, `{}` gives", call.name());
    let values = call.site.results();
    compare(
        signature,
        Listed { values, span: call.span(), code: codes::RESULT_TYPE, subject, noun: "result" },
    )
}

pub fn check_arguments<'a>(call: &Call<'a, '_>, number: usize, region: &'a HatchRegion) -> Checked {
    let signature = if call.definition.has(Trait::Structured) {
        Some(call.operand_types().map(Expected::element_of).collect())
    } else if call.definition.has(Trait::NoRegionArguments) {
        Some(Signature::default())
    } else {
        call.fact(|fact| match fact {
            Fact::Arguments(which, types) if which.includes(number) => resolve(call, types, number),
            _ => None,
        })
    };
    let values = region.params.iter().map(|parameter| call.site.typed(parameter)).collect();
    let subject = format!("this region of `{}` takes", call.name());
    compare(
        signature,
        Listed { values, span: region.span, code: codes::BLOCK_ARGUMENTS, subject, noun: "block argument" },
    )
}

pub fn check_yields<'a>(call: &Call<'a, '_>, number: usize, terminator: &'a HatchOp, span: Span) -> Checked {
    let signature = if call.definition.has(Trait::Structured) {
        Some(structured::destinations(call).into_iter().map(Expected::element_of).collect())
    } else {
        call.fact(|fact| match fact {
            Fact::Yields(which, types) if which.includes(number) => resolve(call, types, number),
            _ => None,
        })
    };
    let values = call.site.flat_operands(terminator).iter().map(|operand| operand.typed).collect();
    let subject = format!("in this `{}`, `{}` takes", call.name(), terminator.name);
    compare(signature, Listed { values, span, code: codes::YIELDED_VALUES, subject, noun: "operand" })
}

pub fn count(call: &Call, count: Count) -> Option<usize> {
    match count {
        Count::Exactly(count) => Some(count),
        Count::ValuesOf(name) => Some(call.named(name).len()),
        Count::EntriesOf(name) => Some(list_entries(&call.attribute(name)?.text)?.len()),
        Count::RankOf(name) => call.named(name).first()?.mlir.rank(),
    }
}

/// `None` where an attribute that it depends on is malformed, which is reported when that is parsed.
fn resolve<'a>(call: &Call<'a, '_>, runs: &[Types], region: usize) -> Option<Signature<'a>> {
    let mut signature = Signature::default();
    let plain = |mlir| Expected { mlir, source: None };
    for run in runs {
        let types = &mut signature.types;
        match *run {
            Types::Of(name) => types.extend(call.named(name).into_iter().map(Expected::like)),
            Types::ElementsOf(name) => types.extend(call.named(name).into_iter().map(Expected::element_of)),
            Types::OwnOf(name) => types.push(Expected::like(*call.named(name).get(region)?)),
            Types::OfResults => types.extend(call.site.results().into_iter().map(Expected::like)),
            Types::Plain(text) => types.push(plain(TypeText(text))),
            Types::Indices(how_many) => types.extend(vec![plain(TypeText::INDEX); count(call, how_many)?]),
            Types::Rest => signature.allows_more = true,
        }
    }
    Some(signature)
}

fn compare(signature: Option<Signature>, listed: Listed) -> Checked {
    let Some(Signature { types, allows_more }) = signature else { return Ok(()) };
    let Listed { values, span, code, subject, noun } = listed;
    let all =
        || format!("{subject} ({})", types.iter().map(Expected::rok_type).collect::<Vec<_>>().join(", "));
    if values.len() < types.len() || (values.len() > types.len() && !allows_more) {
        let least = if allows_more { "at least " } else { "" };
        let message = format!("{subject} {least}{}, not {}", counted(types.len(), noun), values.len());
        let error = Diagnostic::error(code, span, message);
        return Err(if types.is_empty() { error } else { error.note(all()) }.into());
    }
    let Some((expected, found)) =
        types.iter().zip(&values).find(|(expected, found)| expected.mlir != found.mlir)
    else {
        return Ok(());
    };
    let rok_type = &found.written.rok_type;
    let message = format!("this {noun} must be `{}`, but its type is `{rok_type}`", expected.rok_type());
    let mut error =
        Diagnostic::error(code, found.written.span, message).label(format!("`{rok_type}`")).note(all());
    if let Some(source) = expected.source {
        error = error.also(source.written.span, format!("this is `{}`", source.written.rok_type));
    }
    Err(error.into())
}
