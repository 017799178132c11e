//! Lowers the `math` dialect to LLVM's intrinsics, and to the C library where LLVM has none that is accurate.

use crate::ir::{Builder, Dialect, Float, Op, OpName, OrBug, Result, Type, Value, llvm, math, vector};
use crate::pipeline::lowering::Lowering;

/// MLIR would compute `expm1` and `log1p` from `exp` and `log`, losing every digit near zero.
const IN_LIBM: &[OpName] =
    &[math::ACOSH, math::ASINH, math::ATANH, math::CBRT, math::ERF, math::ERFC, math::EXPM1, math::LOG1P];

/// The ops that MLIR does not lower, each with the classes of float for which `llvm.is.fpclass` gives its answer.
const CLASS_TESTS: &[(OpName, i64)] = &[(math::ISINF, 0b10_0000_0100), (math::ISNORMAL, 0b01_0000_1000)];

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    if !lowering.holding(&[math::IPOWI, math::FPOWI]).is_empty() {
        lowering.run_on_module("convert-math-to-funcs")?;
    }
    lowering.rewrite_each("rok-test-classes", |op| tested_classes(op).is_some(), |_, op| test_classes(op))?;
    lowering.rewrite_each("rok-call-libm", |op| IN_LIBM.contains(&op.name()), call_libm)?;
    lowering.run("convert-math-to-llvm", &lowering.using(Dialect::MATH))
}

fn tested_classes(op: Op) -> Option<i64> {
    CLASS_TESTS.iter().find(|(name, _)| *name == op.name()).map(|(_, classes)| *classes)
}

fn test_classes(op: Op) -> Result {
    let classes = tested_classes(op).or_bug()?;
    op.replace_with(&[llvm::intr_is_fpclass(Builder::before(op), op.result().ty(), op.operand(0), classes)]);
    Ok(())
}

fn call_libm(lowering: &mut Lowering, op: Op) -> Result {
    let (builder, operand, name) = (Builder::before(op), op.operand(0), op.name().mnemonic());
    let (ty, element) = (operand.ty(), operand.ty().element());
    let (symbol, wide) = match element {
        _ if element.is_one_of(&[Float::F64]) => (name.to_owned(), element),
        _ if element.is_one_of(&[Float::F16, Float::BF16, Float::F32]) => {
            (format!("{name}f"), Type::float(op.context(), Float::F32))
        }
        _ => return Err(op.beyond_limit(format!("the C library has no `{name}` for `{element}`"))),
    };
    if let Some(top) = lowering.define(&symbol) {
        llvm::func(top, &symbol, Type::llvm_function(op.context(), &[wide], Some(wide), false));
    }
    let call = |lane: Value| {
        let result = builder.llvm_call(&symbol, &[builder.resize_float(lane, wide)], Some(wide)).result();
        builder.resize_float(result, element)
    };
    let result = if ty.is_scalar() {
        call(operand)
    } else {
        let lanes = vector::to_elements(builder, &vec![element; ty.static_size() as usize], operand);
        vector::from_elements(builder, ty, &lanes.results().map(call).collect::<Vec<_>>())
    };
    op.replace_with(&[result]);
    Ok(())
}
