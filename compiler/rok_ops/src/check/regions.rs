//! Checks how many regions a call has and how each one ends, and supplies those that may be left out.

use rok_diagnostics::Diagnostic;
use rok_ir::{HatchOp, HatchRegion, Instruction, Op};
use rok_ods::Trait;

use super::words::counted;
use super::{Call, Checked, signatures, structured};
use crate::facts::Fact;
use crate::{Region, codes};

/// Comes before the operands are read, because a body's parameters tell how many there should be.
pub fn check_body_is_written(call: &Call) -> Checked {
    if call.facts.contains(&Fact::NeedsBody) && written(call).is_empty() {
        return Err(wrong_count(call, &counted(call.definition.regions.len(), "region")).into());
    }
    Ok(())
}

fn written<'a>(call: &Call<'a, '_>) -> &'a [HatchRegion] {
    call.site.op.regions.as_deref().unwrap_or_default()
}

pub fn complete<'a>(call: &Call<'a, '_>) -> Checked<Vec<Region<'a>>> {
    if let Some(body) = structured::named_body(call) {
        return Ok(vec![body]);
    }
    let declared = &call.definition.regions;
    if written(call).is_empty() && declared.iter().all(|region| region.may_be_empty) {
        return Ok(vec![Region::Empty; declared.len()]);
    }
    check_count(call)?;
    let is_empty = |region: &HatchRegion| {
        call.facts.contains(&Fact::EmptyRegions) && region.params.is_empty() && region.instructions.is_empty()
    };
    for (number, region) in written(call).iter().enumerate().filter(|(_, region)| !is_empty(region)) {
        signatures::check_arguments(call, number, region)?;
        check_ending(call, number, region)?;
    }
    let planned = |region| if is_empty(region) { Region::Empty } else { Region::Written(region) };
    Ok(written(call).iter().map(planned).collect())
}

fn check_count(call: &Call) -> Checked {
    let declared = &call.definition.regions;
    let fixed = declared.iter().filter(|region| !region.is_variadic).count();
    let per = call.fact(|fact| if let Fact::RegionPer(count) = fact { Some(count) } else { None });
    let more =
        if fixed == declared.len() { Some(0) } else { per.and_then(|count| signatures::count(call, count)) };
    match more {
        Some(more) if written(call).len() != fixed + more => {
            Err(wrong_count(call, &counted(fixed + more, "region")).into())
        }
        None if written(call).len() < fixed => {
            Err(wrong_count(call, &format!("at least {}", counted(fixed, "region"))).into())
        }
        _ => Ok(()),
    }
}

fn wrong_count(call: &Call, wanted: &str) -> Diagnostic {
    let message = format!("`{}` has {wanted}, but the call gives {}", call.name(), written(call).len());
    let error = Diagnostic::error(codes::REGION_COUNT, call.span(), message);
    let names: Vec<_> = call.definition.regions.iter().map(|region| region.name.as_str()).collect();
    if names.is_empty() {
        return error.help("leave out `regions = [..]`");
    }
    error.help(format!("write one closure per region: `regions = [{}]`", names.join(", ")))
}

/// The op that must end region `number`, where only one can.
pub fn terminator_of<'k>(
    facts: &[Fact],
    definition: &'k rok_ods::OpDefinition,
    number: usize,
) -> Option<&'k str> {
    let told = facts.iter().find_map(|fact| match fact {
        Fact::Terminator(which, name) if which.includes(number) => Some(*name),
        _ => None,
    });
    told.or(definition.terminator.as_deref())
}

fn check_ending<'a>(call: &Call<'a, '_>, number: usize, region: &'a HatchRegion) -> Checked {
    let wanted = terminator_of(&call.facts, call.definition, number);
    let mut instructions = region.instructions.iter();
    let found = instructions.find_map(|instruction| Some((instruction, as_terminator(call, instruction)?)));
    let name = call.name();
    let Some((instruction, terminator)) = found else {
        return check_missing_terminator(call, region, wanted);
    };
    let error = |span, message| Diagnostic::error(codes::TERMINATOR, span, message);
    if let Some(after) = instructions.next() {
        let message = format!("nothing can follow the terminator `{}` in a region", terminator.name);
        return Err(error(after.span, message).also(instruction.span, "the region ends here").into());
    }
    if call.definition.has(Trait::NoTerminator) {
        return Err(error(instruction.span, format!("a region of `{name}` has no terminator")).into());
    }
    if let Some(wanted) = wanted.filter(|wanted| *wanted != terminator.name) {
        let message = format!(
            "this region of `{name}` must end with the terminator `{wanted}`, not `{}`",
            terminator.name
        );
        return Err(error(terminator.name_span, message).into());
    }
    signatures::check_yields(call, number, terminator, instruction.span)
}

fn as_terminator<'a>(call: &Call, instruction: &'a Instruction) -> Option<&'a HatchOp> {
    let Op::Hatch(op) = &instruction.op else { return None };
    call.catalogue.get(&op.name)?.has(Trait::Terminator).then_some(op)
}

fn check_missing_terminator(call: &Call, region: &HatchRegion, wanted: Option<&str>) -> Checked {
    // A last op that is not catalogued is either a plugin's terminator or a misspelling that gets its own error.
    let ends_unknown = matches!(region.instructions.last(),
        Some(Instruction { op: Op::Hatch(op), .. }) if call.catalogue.get(&op.name).is_none());
    if call.definition.has(Trait::NoTerminator) || ends_unknown {
        return Ok(());
    }
    let terminator = wanted.map_or("a terminator".into(), |wanted| format!("the terminator `{wanted}`"));
    let message = format!("this region of `{}` must end with {terminator}", call.name());
    let error = Diagnostic::error(codes::TERMINATOR, region.span, message)
        .note("a region's results are the operands of its terminator; the value of the closure means nothing")
        .maybe_help(wanted.map(|wanted| format!("end it with `__mlir_op::<\"{wanted}\", ()>(..);`")));
    Err(error.into())
}
