//! Supplies what a `linalg` call may leave out: its destinations and its body.

use rok_ir::{HatchOp, Neutral};
use rok_ops::{Operand, Plan, TypeText};

use crate::ir::{Attribute, Builder, Op, Type, Value, arith, complex, tensor};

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

/// A tensor with `neutral` in every element. Its shape is static.
pub fn filled(at: Builder, ty: Type, neutral: Neutral) -> Value {
    if ty.is_sparse() && neutral == Neutral::Zero {
        return tensor::empty(at, ty, &[]);
    }
    let number = |ty: Type, neutral| at.constant(ty, constant(ty, neutral));
    let value = match ty.element().complex_part() {
        Some(part) => complex::create(at, ty.element(), number(part, neutral), number(part, Neutral::Zero)),
        None => number(ty.element(), neutral),
    };
    at.fill(value, tensor::empty(at, ty, &[])).result()
}

fn constant(ty: Type, neutral: Neutral) -> Attribute {
    match (neutral, ty.is_float()) {
        (Neutral::Zero, _) => Attribute::zero(ty),
        (Neutral::One, true) => Attribute::float(ty, 1.0),
        (Neutral::One, false) => Attribute::integer(ty, 1),
        (Neutral::Least, true) => Attribute::float(ty, f64::NEG_INFINITY),
        (Neutral::Greatest | Neutral::AllOnes, true) => Attribute::float(ty, f64::INFINITY),
        (Neutral::AllOnes, false) => Attribute::integer(ty, -1),
        (Neutral::Least | Neutral::Greatest, false) => {
            Attribute::signed_bound(ty, neutral == Neutral::Greatest)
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
        let (signed, unsigned, wants_unsigned) = match inner.name() {
            arith::EXTSI | arith::EXTUI => (arith::EXTSI, arith::EXTUI, source()),
            arith::SITOFP | arith::UITOFP => (arith::SITOFP, arith::UITOFP, source()),
            arith::FPTOSI | arith::FPTOUI => (arith::FPTOSI, arith::FPTOUI, Some(gives_unsigned)),
            arith::DIVSI => (arith::DIVSI, arith::DIVUI, Some(gives_unsigned)),
            arith::MAXSI => (arith::MAXSI, arith::MAXUI, Some(gives_unsigned)),
            arith::MINSI => (arith::MINSI, arith::MINUI, Some(gives_unsigned)),
            _ => continue,
        };
        if let Some(wants_unsigned) = wants_unsigned {
            let name = if wants_unsigned { unsigned } else { signed };
            inner.replace_with(&[Builder::before(inner).value(name, &inner.operands(), inner.result().ty())]);
        }
    }
}
