//! Shares the written operands and results out among those that ODS declares, and computes segment sizes.

use rok_diagnostics::{Code, Diagnostic, Span};
use rok_ir::HatchArgument;
use rok_ods::{Arity, Trait, ValueDefinition};

use super::words::{counted, marked_name, signature};
use super::{Call, Checked, attributes, structured};
use crate::{Attribute, Operand, codes, list_entries};

pub const OPERAND_SEGMENTS: &str = "operandSegmentSizes";
pub const RESULT_SEGMENTS: &str = "resultSegmentSizes";

/// The operands of an op, or its results.
struct Side<'k> {
    declared: &'k [ValueDefinition],
    noun: &'static str,
    verb: &'static str,
    code: Code,
    has_equal_groups: bool,
}

impl<'k> Side<'k> {
    fn operands(call: &Call<'_, 'k>) -> Self {
        let has_equal_groups = call.definition.has(Trait::EqualOperandGroups);
        let declared = &call.definition.operands;
        Side { declared, noun: "operand", verb: "takes", code: codes::OPERAND_COUNT, has_equal_groups }
    }

    fn results(call: &Call<'_, 'k>) -> Self {
        let has_equal_groups = call.definition.has(Trait::EqualResultGroups);
        let declared = &call.definition.results;
        Side { declared, noun: "result", verb: "gives", code: codes::RESULT_COUNT, has_equal_groups }
    }

    fn count(&self, arity: Arity) -> usize {
        self.declared.iter().filter(|value| value.arity == arity).count()
    }

    fn listing(&self) -> String {
        format!("its {}s are {}", self.noun, signature(self.declared))
    }

    /// Single values take one each, and the first variadic or optional one takes the rest.
    fn flat_sizes(&self, total: usize) -> Option<Vec<usize>> {
        let singles = self.count(Arity::Single);
        let mut rest = total.checked_sub(singles)?;
        let share = if self.has_equal_groups { rest / (self.declared.len() - singles).max(1) } else { rest };
        let mut size = |value: &ValueDefinition| {
            let taken = match value.arity {
                Arity::Single => return 1,
                Arity::Optional => share.min(rest).min(1),
                Arity::Variadic => share.min(rest),
            };
            rest -= taken;
            taken
        };
        let sizes = self.declared.iter().map(&mut size).collect();
        (rest == 0).then_some(sizes)
    }

    fn wrong_count(&self, call: &Call, spans: &[Span]) -> Diagnostic {
        let (least, optional) = (self.count(Arity::Single), self.count(Arity::Optional));
        let (wanted, extra) = match (self.count(Arity::Variadic), optional) {
            (0, 0) => (counted(least, self.noun), spans.get(least)),
            (0, _) => {
                (format!("{least} to {} {}s", least + optional, self.noun), spans.get(least + optional))
            }
            _ if spans.len() < least => (format!("at least {}", counted(least, self.noun)), None),
            _ => (format!("groups of {}s that are equally long", self.noun), None),
        };
        let message = format!("`{}` {} {wanted}, but the call has {}", call.name(), self.verb, spans.len());
        let error = Diagnostic::error(self.code, extra.copied().unwrap_or(call.span()), message);
        let error =
            if extra.is_some() { error.label(format!("this {} is too many", self.noun)) } else { error };
        if self.declared.is_empty() { error } else { error.note(self.listing()) }
    }
}

pub fn group(call: &mut Call) -> Checked {
    group_results(call)?;
    let side = Side::operands(call);
    let flat = call.site.flat_operands(call.site.op);
    call.operands = if let Some(sizes) = written_sizes(call, &side, OPERAND_SEGMENTS, flat.len())? {
        split(&flat, &sizes)
    } else if call.site.has_groups() {
        by_position(call, &side)?
    } else if call.definition.has(Trait::Structured) {
        structured::split_flat(call, flat)?
    } else {
        by_count(call, &side, flat)?
    };
    structured::supply_destinations(call)?;
    check_groups(call, &side)?;
    record_sizes(call)
}

fn group_results(call: &mut Call) -> Checked {
    let side = Side::results(call);
    let results = call.site.results();
    let sizes = written_sizes(call, &side, RESULT_SEGMENTS, results.len())?;
    let sizes = sizes.or_else(|| side.flat_sizes(results.len())).ok_or_else(|| {
        let spans: Vec<_> = results.iter().map(|result| result.written.span).collect();
        side.wrong_count(call, &spans).help("the result type is `()` for no result, and a tuple for several")
    })?;
    call.results = split(&results, &sizes);
    Ok(())
}

fn split<T: Clone>(mut values: &[T], sizes: &[usize]) -> Vec<Vec<T>> {
    sizes.iter().map(|size| values.split_off(..*size).unwrap_or_default().to_vec()).collect()
}

fn by_count<'a>(call: &Call<'a, '_>, side: &Side, flat: Vec<Operand<'a>>) -> Checked<Vec<Vec<Operand<'a>>>> {
    let lacking = structured::destination_position(call).filter(|_| flat.len() < side.count(Arity::Single));
    let Some(mut sizes) = side.flat_sizes(flat.len() + usize::from(lacking.is_some())) else {
        let spans: Vec<_> = flat.iter().map(|operand| operand.typed.written.span).collect();
        return Err(side.wrong_count(call, &spans).into());
    };
    if let Some(destination) = lacking {
        sizes[destination] = 0;
    }
    Ok(split(&flat, &sizes))
}

fn by_position<'a>(call: &Call<'a, '_>, side: &Side) -> Checked<Vec<Vec<Operand<'a>>>> {
    let arguments = &call.site.op.arguments;
    let mismatch = |argument: &HatchArgument, message: String| {
        let span = match argument {
            HatchArgument::Single(value) => value.written.span,
            HatchArgument::Group(_, span) => *span,
        };
        Diagnostic::error(codes::OPERAND_GROUPS, span, message)
            .note(format!(
                "with a tuple among them, arguments match operands one for one; {}",
                side.listing()
            ))
            .help("to pass the elements of a tuple as separate operands, spread it: `..tuple`")
    };
    if let Some(extra) = arguments.get(side.declared.len()) {
        let wanted = counted(side.declared.len(), "operand");
        let message = format!("`{}` takes {wanted}, but the call has {}", call.name(), arguments.len());
        return Err(mismatch(extra, message).into());
    }
    let mut groups: Vec<_> = arguments.iter().map(|argument| call.site.operands_of(argument)).collect();
    for ((argument, group), declared) in arguments.iter().zip(&groups).zip(side.declared) {
        if group.len() > 1 && declared.arity != Arity::Variadic {
            let (name, operand) = (call.name(), &declared.name);
            let message = format!(
                "the operand `{operand}` of `{name}` is one value, but this tuple has {}",
                group.len()
            );
            return Err(mismatch(argument, message).into());
        }
    }
    groups.resize(side.declared.len(), Vec::new());
    Ok(groups)
}

fn written_sizes(call: &Call, side: &Side, name: &str, total: usize) -> Checked<Option<Vec<usize>>> {
    let Some(attribute) = call.attribute(name).filter(|_| has_segments(call, name)) else { return Ok(None) };
    let sizes: Option<Vec<usize>> = list_entries(&attribute.text)
        .and_then(|entries| entries.iter().map(|entry| Some(entry.parse::<u32>().ok()? as usize)).collect());
    let fits = |(size, value): (&usize, &ValueDefinition)| match value.arity {
        Arity::Single => *size == 1,
        Arity::Optional => *size <= 1,
        Arity::Variadic => true,
    };
    let fault = match &sizes {
        None => "must be a list of sizes, such as `array<i32: 2, 1>`".into(),
        Some(sizes) if sizes.len() != side.declared.len() => {
            format!("needs {}, but has {}", counted(side.declared.len(), "size"), sizes.len())
        }
        Some(sizes) if !sizes.iter().zip(side.declared).all(fits) => {
            format!("gives a single or optional {} a size that it cannot have", side.noun)
        }
        Some(sizes) if sizes.iter().sum::<usize>() != total => {
            format!(
                "adds up to {}, but the call has {}",
                sizes.iter().sum::<usize>(),
                counted(total, side.noun)
            )
        }
        Some(_) => return Ok(sizes),
    };
    let error = Diagnostic::error(
        codes::OPERAND_GROUPS,
        attribute.span,
        format!("`{name}` of `{}` {fault}", call.name()),
    );
    Err(error.note(side.listing()).help("leave it out: it is computed").into())
}

fn has_segments(call: &Call, name: &str) -> bool {
    call.definition.has(if name == OPERAND_SEGMENTS { Trait::OperandSegments } else { Trait::ResultSegments })
}

fn check_groups(call: &Call, side: &Side) -> Checked {
    let groups = || side.declared.iter().zip(&call.operands);
    if let Some((missing, _)) =
        groups().find(|(value, group)| value.arity == Arity::Single && group.is_empty())
    {
        let message = format!("`{}` needs its operand `{}`", call.name(), marked_name(missing));
        return Err(Diagnostic::error(codes::OPERAND_COUNT, call.span(), message)
            .note(side.listing())
            .into());
    }
    let mut lengths =
        groups().filter(|(value, _)| value.arity != Arity::Single).map(|(_, group)| group.len());
    let first = lengths.next();
    if side.has_equal_groups && lengths.any(|length| Some(length) != first) {
        let spans: Vec<_> = call.operand_types().map(|operand| operand.written.span).collect();
        return Err(side.wrong_count(call, &spans).into());
    }
    Ok(())
}

fn record_sizes(call: &mut Call) -> Checked {
    let operand_sizes: Vec<_> = call.operands.iter().map(Vec::len).collect();
    let result_sizes = call.results.iter().map(Vec::len).collect();
    for (declared, size) in call.definition.operands.iter().zip(&operand_sizes) {
        if let Some(name) = &declared.lengths_attribute {
            attributes::supply(call, name, if *size == 0 { "[]".into() } else { format!("[{size}]") })?;
        }
    }
    for (name, sizes) in [(OPERAND_SEGMENTS, operand_sizes), (RESULT_SEGMENTS, result_sizes)] {
        if has_segments(call, name) {
            call.attributes.retain(|attribute| attribute.name != name);
            call.attributes.push(sizes_attribute(name, sizes, call.span()));
        }
    }
    Ok(())
}

pub fn sizes_attribute(name: &str, sizes: impl IntoIterator<Item = usize>, span: Span) -> Attribute {
    let sizes: Vec<_> = sizes.into_iter().map(|size| size.to_string()).collect();
    let text = format!("array<i32: {}>", sizes.join(", "));
    Attribute { name: name.into(), text, span, expected: Some("a list of sizes".into()), is_property: false }
}
