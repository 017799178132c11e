//! Builds an op that has a native property, which only MLIR's parser can set.

use rok_diagnostics::Diagnostic;
use rok_ops::Plan;

use super::{Checked, attributes, verify};
use crate::collect_errors;
use crate::ir::{Block, Context, GenericOp, Op, quoted};

pub fn append(context: &melior::Context, plan: &Plan, parts: &GenericOp, block: Block) -> Checked<Op> {
    if parts.region_count > 0 {
        return Err(Diagnostic::unsupported(plan.span, "a native property on an op that has regions").into());
    }
    // The parser verifies, and MLIR's own words for a dropped attribute would be that it is missing.
    let trial = parts.append_to(block);
    let kept = attributes::check_kept(trial, plan, parts.attributes);
    let text = source(plan, parts);
    trial.erase();
    kept?;
    let (module, messages) = collect_errors(context, || Op::parse_module(Context(context.to_raw()), &text));
    let Some((module, op)) = module.ok().and_then(|module| Some((module, *module.descendants().get(1)?)))
    else {
        let reason = messages.first().map_or("", |message| message.text.as_str());
        let property = plan.attributes.iter().find(|attribute| attribute.is_property);
        return Err(match property.filter(|_| reason.contains("invalid properties")) {
            Some(property) => attributes::ill_typed(plan, property).into(),
            None => verify::rejection(plan, reason).into(),
        });
    };
    op.move_to_end(block);
    op.set_location(parts.location);
    for (index, operand) in parts.operands.iter().enumerate() {
        op.set_operand(index, *operand);
    }
    module.erase();
    Ok(op)
}

/// A function that holds the op alone. Every text in it was printed by MLIR, so none can add anything else.
fn source(plan: &Plan, parts: &GenericOp) -> String {
    let types: Vec<_> = parts.operands.iter().map(|operand| operand.ty().to_string()).collect();
    let names: Vec<_> = (0..types.len()).map(|number| format!("%{number}")).collect();
    let parameters: Vec<_> = names.iter().zip(&types).map(|(name, ty)| format!("{name}: {ty}")).collect();
    let results: Vec<_> = parts.results.iter().map(ToString::to_string).collect();
    let entries = |are_declared: bool| {
        let chosen = plan
            .attributes
            .iter()
            .zip(parts.attributes)
            .filter(|(attribute, _)| attribute.expected.is_some() == are_declared);
        chosen.map(|(_, (name, value))| format!("{} = {value}", quoted(name))).collect::<Vec<_>>().join(", ")
    };
    format!(
        "func.func @holder({}) {{ {}({}) <{{{}}}> {{{}}} : ({}) -> ({}) llvm.unreachable }}",
        parameters.join(", "),
        quoted(plan.name),
        names.join(", "),
        entries(true),
        entries(false),
        types.join(", "),
        results.join(", "),
    )
}
