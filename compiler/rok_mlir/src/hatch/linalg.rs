//! Supplies what a `linalg` call may leave out: its destinations and its body.

use rok_ops::{Plan, TypeText};

use crate::ir::{Attribute, Block, Builder, Failed, GenericOp, Location, Op, Result, Type, Value};

/// Appends a tensor of zeros to `block`. Its shape is static.
pub fn zeros(block: Block, location: Location, tensor: Type) -> Result<Value> {
    let (context, element) = (tensor.context(), tensor.element());
    for dialect in ["arith", "tensor"] {
        context.load_dialect(dialect);
    }
    let zero = Attribute::zero(element);
    let append = |name, operands: &[Value], result, attributes: &[(&str, Attribute)], region_count| {
        GenericOp { name, location, operands, results: &[result], attributes, region_count }.append_to(block)
    };
    let zero = append("arith.constant", &[], element, &[("value", zero)], 0).result();
    let empty = append("tensor.empty", &[], tensor, &[], 0).result();
    let segments = ("operandSegmentSizes", Attribute::segments(context, &[1, 1]));
    let fill = append("linalg.fill", &[zero, empty], tensor, &[segments], 1);
    fill.fill_named_body();
    fill.results().next().ok_or(Failed)
}

/// MLIR's body converts every operand alike, and as signed if the op has no `cast`. Where it is to follow
/// signedness, each conversion becomes the one that the operand's rok type calls for.
pub fn fill_body(op: Op, plan: &Plan, follows_signedness: bool) {
    op.fill_named_body();
    let Some(body) = op.body().filter(|_| follows_signedness) else { return };
    let is_unsigned = |operand: &rok_ops::Operand| {
        operand.typed.written.is_unsigned || operand.typed.mlir.element_or_self() == TypeText::BOOL
    };
    let gives_unsigned = plan.operands.last().is_some_and(is_unsigned);
    for (argument, operand) in body.arguments().zip(&plan.operands) {
        for conversion in argument.uses().into_iter().map(|operand| operand.op) {
            let name = match conversion.name() {
                "arith.extsi" if is_unsigned(operand) => "arith.extui",
                "arith.sitofp" if is_unsigned(operand) => "arith.uitofp",
                "arith.fptosi" if gives_unsigned => "arith.fptoui",
                _ => continue,
            };
            conversion.replace_with(&[Builder::before(conversion).value(
                name,
                &[argument],
                conversion.result().ty(),
            )]);
        }
    }
}
