//! Lowers the `math` dialect to LLVM's intrinsics, and to the C library where LLVM has none that is accurate.

use super::{holding, run_on};
use crate::ir::{Attribute, Builder, Failed, Op, Result, Type, Value};
use crate::pipeline::lowering::Lowering;

/// MLIR would compute `expm1` and `log1p` from `exp` and `log`, losing every digit near zero.
const IN_LIBM: &[&str] = &["acosh", "asinh", "atanh", "cbrt", "erf", "erfc", "expm1", "log1p"];

/// The ops that MLIR does not lower, each with the classes of float for which `llvm.is.fpclass` gives its answer.
const CLASS_TESTS: &[(&str, i64)] = &[("math.isinf", 0b10_0000_0100), ("math.isnormal", 0b01_0000_1000)];

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    if !holding(lowering, &["math.ipowi", "math.fpowi"]).is_empty() {
        lowering.run(&[lowering.module], &["convert-math-to-funcs"])?;
    }
    lowering.rewrite_each("rok-test-classes", |op| tested_classes(op).is_some(), |_, op| test_classes(op))?;
    lowering.rewrite_each("rok-call-libm", |op| libm_name(op).is_some(), call_libm)?;
    run_on(lowering, &["math."], &["convert-math-to-llvm"])
}

fn tested_classes(op: Op) -> Option<i64> {
    CLASS_TESTS.iter().find(|(name, _)| *name == op.name()).map(|(_, classes)| *classes)
}

fn test_classes(op: Op) -> Result {
    let classes = Attribute::integer(Type::integer(op.context(), 32), tested_classes(op).ok_or(Failed)?);
    let test = Builder::before(op).op(
        "llvm.intr.is.fpclass",
        &op.operands(),
        &[op.result().ty()],
        &[("bit", classes)],
    );
    op.replace_with(&[test.result()]);
    Ok(())
}

fn libm_name(op: Op) -> Option<&'static str> {
    op.name().strip_prefix("math.").filter(|name| IN_LIBM.contains(name))
}

fn call_libm(lowering: &mut Lowering, op: Op) -> Result {
    let (builder, operand) = (Builder::before(op), op.operand(0));
    let (ty, element) = (operand.ty(), operand.ty().element());
    let function = define_for(lowering, op, element)?;
    let call = |lane: Value| builder.call(&function, &[lane], &[element]).result();
    if ty == element {
        op.replace_with(&[call(operand)]);
        return Ok(());
    }
    builder.context().load_dialect("vector");
    let count = ty.extents().into_iter().flatten().product::<i64>() as usize;
    let lanes = builder.op("vector.to_elements", &[operand], &vec![element; count], &[]);
    let lanes: Vec<_> = lanes.results().map(call).collect();
    op.replace_with(&[builder.value("vector.from_elements", &lanes, ty)]);
    Ok(())
}

/// Adds a function that applies the op to one `element`, and gives its name. Narrow floats go through `f32`.
fn define_for(lowering: &mut Lowering, op: Op, element: Type) -> Result<String> {
    let name = libm_name(op).ok_or(Failed)?;
    let (symbol, wide) = match element.to_string().as_str() {
        "f16" | "bf16" | "f32" => (format!("{name}f"), "f32"),
        "f64" => (name.to_owned(), "f64"),
        _ => return Err(op.refuse(&format!("the C library has no `{name}` for `{element}`"))),
    };
    let call = |argument| format!("llvm.call @{symbol}({argument}) : ({wide}) -> {wide}");
    let body = if element.to_string() == wide {
        format!("%y = {}", call("%x"))
    } else {
        format!(
            "%wide = llvm.fpext %x : {element} to f32\n%z = {}\n%y = llvm.fptrunc %z : f32 to {element}",
            call("%wide")
        )
    };
    let function = format!("rok.math.{name}.{element}");
    let text = format!(
        "llvm.func @{symbol}({wide}) -> {wide}
         func.func private @{function}(%x: {element}) -> {element} attributes {{llvm.linkage = #llvm.linkage<internal>}} {{
           {body}
           return %y : {element}
         }}"
    );
    lowering.require(&function, &text)?;
    Ok(function)
}
