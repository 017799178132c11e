//! Sends a device's math to the functions in `math.mlir`.

use super::adapt::referenced;
use crate::ir::{Attribute, Builder, Context, Dialect, Float, Module, Op, Result, Type, Value, llvm};

const PROVIDED: &[&str] = &["cos", "exp", "exp2", "log", "log10", "log2", "pow", "sin", "tan", "tanh"];

/// The functions that `math.mlir` lacks. LLVM would call NVIDIA's math library for them, or compute them roughly.
const MISSING: &[&str] = &[
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cosh", "erf", "erfc", "exp10",
    "expm1", "frem", "hypot", "log1p", "powi", "sincos", "sinh",
];

/// A module in the LLVM dialect. Every handle is stale afterwards.
pub(super) fn library(context: Context) -> Result<Module> {
    let mut module = Module::parse(context, include_str!("math.mlir"))?;
    module.run_passes("convert-scf-to-cf,convert-to-llvm")?;
    Ok(module)
}

/// The function that the op computes, as an intrinsic or by calling the C library.
pub(super) fn function_of(op: Op) -> Option<&'static str> {
    let name = match referenced(op) {
        Some(symbol) => symbol,
        None => {
            let name = op.attribute("intrin").and_then(Attribute::as_string).unwrap_or(op.name().as_str());
            name.strip_prefix("llvm.")?.trim_start_matches("intr.").split('.').next()?
        }
    };
    PROVIDED.iter().chain(MISSING).copied().find(|known| matches!(name.strip_prefix(known), Some("" | "f")))
}

/// For a call or an intrinsic, whether it is a function of `math.mlir` that takes any argument of its type.
pub(in crate::pipeline::gpu) fn is_defined_everywhere(op: Op) -> bool {
    let name = if op.dialect() == Dialect::MATH { Some(op.name().mnemonic()) } else { function_of(op) };
    let bits = op.results().next().map(Value::ty).filter(|ty| ty.is_float()).and_then(Type::bits);
    match (name, bits) {
        (Some("pow" | "powf"), Some(bits)) => bits <= 32,
        (Some(name), Some(bits)) => {
            bits <= 64 && PROVIDED.contains(&name) && !["cos", "sin", "tan"].contains(&name)
        }
        _ => false,
    }
}

pub(super) fn call_library(op: Op) {
    let (Some(function), Some(ty)) = (function_of(op), op.results().next().map(Value::ty)) else { return };
    let widest = if function == "pow" { 32 } else { 64 };
    if !PROVIDED.contains(&function) || !ty.is_float() || ty.bits() > Some(widest) {
        return;
    }
    let (builder, double) = (Builder::before(op), Type::float(op.context(), Float::F64));
    let convert =
        |name, value: Value, to| if ty == double { value } else { builder.value(name, &[value], to) };
    let arguments: Vec<Value> =
        op.operands().into_iter().map(|value| convert(llvm::FPEXT, value, double)).collect();
    let result = builder.llvm_call(&format!("rok.device.{function}"), &arguments, Some(double)).result();
    op.replace_with(&[convert(llvm::FPTRUNC, result, ty)]);
}
