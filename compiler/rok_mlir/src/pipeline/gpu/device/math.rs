//! Sends a device's math to the functions in `math.mlir`.

use super::adapt::referenced;
use crate::ir::{Attribute, Builder, Context, Op, Pipeline, Result, Type, Value};

const PROVIDED: &[&str] = &["cos", "exp", "exp2", "log", "log10", "log2", "pow", "sin", "tan", "tanh"];

/// LLVM would leave each of these to NVIDIA's math library too, or compute it roughly.
const MISSING: &[&str] = &[
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cosh", "erf", "erfc", "exp10",
    "expm1", "frem", "hypot", "log1p", "powi", "sincos", "sinh",
];

/// A module in the LLVM dialect, which the caller must erase.
pub(super) fn library(context: Context) -> Result<Op> {
    let module = Op::parse_module(context, include_str!("math.mlir"))?;
    Pipeline::parse(module, "convert-scf-to-cf,convert-to-llvm")?.run(module)?;
    Ok(module)
}

/// The function that the op computes, as an intrinsic or by calling the C library.
pub(super) fn function_of(op: Op) -> Option<&'static str> {
    let name = match referenced(op) {
        Some(symbol) => symbol,
        None => {
            let name = op.attribute("intrin").and_then(Attribute::as_string).unwrap_or(op.name());
            name.strip_prefix("llvm.")?.trim_start_matches("intr.").split('.').next()?
        }
    };
    PROVIDED.iter().chain(MISSING).copied().find(|known| matches!(name.strip_prefix(known), Some("" | "f")))
}

pub(super) fn call_library(op: Op) -> Result {
    let (Some(function), Some(ty)) = (function_of(op), op.results().next().map(Value::ty)) else {
        return Ok(());
    };
    let widest = if function == "pow" { 32 } else { 64 };
    if !PROVIDED.contains(&function) || !ty.is_float() || ty.bits() > Some(widest) {
        return Ok(());
    }
    let (builder, context) = (Builder::before(op), op.context());
    let double = Type::parse(context, "f64")?;
    let convert =
        |name, value: Value, to| if ty == double { value } else { builder.value(name, &[value], to) };
    let arguments: Vec<Value> =
        op.operands().into_iter().map(|value| convert("llvm.fpext", value, double)).collect();
    let attributes = [
        ("callee", Attribute::symbol(context, &format!("rok.device.{function}"))),
        ("operandSegmentSizes", Attribute::segments(context, &[arguments.len() as i32, 0])),
        ("op_bundle_sizes", Attribute::segments(context, &[])),
    ];
    let result = builder.op("llvm.call", &arguments, &[double], &attributes).result();
    op.replace_with(&[convert("llvm.fptrunc", result, ty)]);
    Ok(())
}
