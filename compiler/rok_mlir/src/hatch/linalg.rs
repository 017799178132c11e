//! Supplies what a `linalg` call may leave out: its destinations and its body.

use rok_ir::{HatchOp, Neutral};
use rok_ops::{Operand, Plan, TypeText};

use crate::ir::{Attribute, Block, Builder, Failed, GenericOp, Location, Op, Result, Type, Value};

/// What the destination with this number starts from, where it is left out.
pub fn neutral_of(op: &HatchOp, number: usize, destination: &Operand) -> Neutral {
    let Some(pooling) = op.name.strip_prefix("linalg.pooling_") else {
        return op.neutrals.get(number).copied().unwrap_or(Neutral::Zero);
    };
    let is_unsigned = pooling.ends_with("_unsigned") || is_unsigned(destination);
    match (pooling.contains("_max"), pooling.contains("_min")) {
        (true, _) if !is_unsigned => Neutral::Least,
        (_, true) if is_unsigned => Neutral::AllOnes,
        (_, true) => Neutral::Greatest,
        _ => Neutral::Zero,
    }
}

/// Appends to `block` a tensor with `neutral` in every element. Its shape is static.
pub fn filled(block: Block, location: Location, tensor: Type, neutral: Neutral) -> Result<Value> {
    let (context, element) = (tensor.context(), tensor.element());
    for dialect in ["arith", "tensor"] {
        context.load_dialect(dialect);
    }
    let append = |name, operands: &[Value], result, attributes: &[(&str, Attribute)], region_count| {
        GenericOp { name, location, operands, results: &[result], attributes, region_count }.append_to(block)
    };
    let value = append("arith.constant", &[], element, &[("value", constant(element, neutral)?)], 0).result();
    let empty = append("tensor.empty", &[], tensor, &[], 0).result();
    let segments = ("operandSegmentSizes", Attribute::segments(context, &[1, 1]));
    let fill = append("linalg.fill", &[value, empty], tensor, &[segments], 1);
    fill.fill_named_body();
    fill.results().next().ok_or(Failed)
}

fn constant(ty: Type, neutral: Neutral) -> Result<Attribute> {
    let (float, word, top_bit, other_bits) = match neutral {
        Neutral::Zero => return Ok(Attribute::zero(ty)),
        Neutral::One if ty.is_float() => return Ok(Attribute::float(ty, 1.0)),
        Neutral::One => return Ok(Attribute::integer(ty, 1)),
        Neutral::Least => (f64::NEG_INFINITY, i64::MIN, 1, 0),
        Neutral::Greatest => (f64::INFINITY, i64::MAX, 0, 1),
        Neutral::AllOnes => (f64::INFINITY, -1, 1, 1),
    };
    match ty.bits() {
        _ if ty.is_float() => Ok(Attribute::float(ty, float)),
        None => Ok(Attribute::integer(ty, word)),
        // In hexadecimal, because the type may be wider than any of Rust's.
        Some(bits) => {
            let top = 1 << ((bits - 1) % 4);
            let first = top_bit * top + other_bits * (top - 1);
            let rest = format!("{:x}", 15 * other_bits).repeat((bits as usize - 1) / 4);
            Attribute::parse(ty.context(), &format!("0x{first:x}{rest} : {ty}"))
        }
    }
}

fn is_unsigned(operand: &Operand) -> bool {
    operand.typed.written.is_unsigned || operand.typed.mlir.element_or_self() == TypeText::BOOL
}

/// MLIR's integers have no sign, so its body treats all operands alike. Where it is to follow signedness, each op
/// in it becomes the one that the rok types call for.
pub fn fill_body(op: Op, plan: &Plan, follows_signedness: bool) {
    op.fill_named_body();
    let Some(body) = op.body().filter(|_| follows_signedness) else { return };
    let gives_unsigned = plan.operands.last().is_some_and(is_unsigned);
    for inner in body.ops().collect::<Vec<_>>() {
        let source = || {
            let mut arguments = body.arguments().zip(&plan.operands);
            arguments
                .find(|(argument, _)| *argument == inner.operand(0))
                .map(|(_, operand)| is_unsigned(operand))
        };
        let (signed, unsigned, wants_unsigned) = match inner.name().strip_prefix("arith.") {
            Some("extsi" | "extui") => ("extsi", "extui", source()),
            Some("sitofp" | "uitofp") => ("sitofp", "uitofp", source()),
            Some("fptosi" | "fptoui") => ("fptosi", "fptoui", Some(gives_unsigned)),
            Some("divsi") => ("divsi", "divui", Some(gives_unsigned)),
            Some("maxsi") => ("maxsi", "maxui", Some(gives_unsigned)),
            Some("minsi") => ("minsi", "minui", Some(gives_unsigned)),
            _ => continue,
        };
        if let Some(wants_unsigned) = wants_unsigned {
            let name = format!("arith.{}", if wants_unsigned { unsigned } else { signed });
            inner.replace_with(&[Builder::before(inner).value(
                &name,
                &inner.operands(),
                inner.result().ty(),
            )]);
        }
    }
}
