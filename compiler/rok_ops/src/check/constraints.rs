//! Checks each operand and result against its own ODS constraint.

use rok_diagnostics::{Code, Diagnostic, nearest_name};
use rok_ods::{Arity, OpDefinition, ValueDefinition};

use super::words::{containers, one_of, scalars, signature};
use super::{Call, Checked};
use crate::catalogue::dialect_of;
use crate::{TypeText, Typed, codes, refusal};

pub fn check(call: &Call) -> Checked {
    for (declared, group) in call.definition.operands.iter().zip(&call.operands) {
        if let Some(operand) = group.iter().find(|operand| violates(operand.typed, declared)) {
            let error = mismatch(call, codes::OPERAND_TYPE, "operand", declared, operand.typed);
            return Err(with_help(error, call, declared, operand.typed).into());
        }
    }
    for (declared, group) in call.definition.results.iter().zip(&call.results) {
        if let Some(result) = group.iter().find(|result| violates(**result, declared)) {
            return Err(mismatch(call, codes::RESULT_TYPE, "result", declared, *result).into());
        }
    }
    Ok(())
}

fn violates(typed: Typed, declared: &ValueDefinition) -> bool {
    typed.mlir.satisfies(&declared.constraint) == Some(false)
}

fn mismatch(call: &Call, code: Code, role: &str, declared: &ValueDefinition, typed: Typed) -> Diagnostic {
    let (scalars, containers) = (scalars(&declared.constraint), containers(&declared.constraint));
    let prefers_containers = scalars.is_empty() || (typed.mlir.shape().is_some() && !containers.is_empty());
    let choices = if prefers_containers { containers } else { scalars };
    let wanted = if choices.is_empty() { declared.summary.clone() } else { one_of(choices) };
    let is_named = !declared.name.is_empty() && declared.name != role;
    let role = if is_named { format!("{role} `{}`", declared.name) } else { role.to_owned() };
    let rok_type = &typed.written.rok_type;
    let message = format!("`{}` needs {wanted} as its {role}, but this one is `{rok_type}`", call.name());
    let error = Diagnostic::error(code, typed.written.span, message).label(format!("`{rok_type}`"));
    if prefers_containers && wanted != declared.summary {
        return error
            .note(format!("in MLIR's words, it must be {}, and is `{}`", declared.summary, typed.mlir.0));
    }
    error
}

fn with_help(error: Diagnostic, call: &Call, declared: &ValueDefinition, typed: Typed) -> Diagnostic {
    let lists = call.definition.operands.iter().filter(|operand| operand.arity != Arity::Single).count();
    let grouping = (lists > 1 && !call.site.has_groups()).then(|| {
        let operands = signature(&call.definition.operands);
        format!("to say which values fill which operand, pass a tuple for each list in {operands}")
    });
    let conversion = if typed.mlir.is_signless_integer()
        && TypeText::INDEX.satisfies(&declared.constraint) == Some(true)
    {
        Some("convert it with `__mlir_op::<\"arith.index_cast\", __mlir_type<\"index\">>(..)`".into())
    } else {
        let kind = if typed.mlir.element_or_self().is_float() { "floating-point" } else { "integer" };
        sibling_that_fits(call).map(|sibling| format!("the {kind} op is `{sibling}`"))
    };
    error.maybe_help(conversion).maybe_help(grouping)
}

/// An op of nearly the same name that takes these operands, such as `arith.addf` for `arith.addi`.
fn sibling_that_fits<'k>(call: &Call<'_, 'k>) -> Option<&'k str> {
    let short = |name: &'k str| name.split_once('.').map_or(name, |(_, short)| short);
    let own = short(&call.definition.name);
    let fits = |op: &&OpDefinition| {
        let takes = |(declared, typed): (&ValueDefinition, Typed)| {
            typed.mlir.satisfies(&declared.constraint) == Some(true)
        };
        op.operands.len() == call.operand_types().count()
            && op.operands.iter().zip(call.operand_types()).all(takes)
            && refusal(op).is_none()
    };
    let shares_stem =
        |name: &&'k str| dialect_of(name) == dialect_of(call.name()) && short(name).get(..3) == own.get(..3);
    let siblings = call.catalogue.names().filter(shares_stem).filter_map(|name| call.catalogue.get(name));
    nearest_name(call.name(), siblings.filter(fits).map(|op| op.name.as_str()))
}
