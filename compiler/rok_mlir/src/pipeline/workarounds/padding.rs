//! Keeps the body of a `tensor.pad` to the padding.

use crate::ir::arith::CmpIPredicate;
use crate::ir::{Builder, OrBug, Result, Type, tensor, ub};

/// MLIR runs the body for every element, then copies the source over the middle. That would show in a body that
/// has effects, so this one is skipped there.
pub fn guard_padding(pad: tensor::Pad) -> Result {
    let body = pad.body().or_bug()?;
    let (end, written) = (body.terminator().or_bug()?, body.ops().collect::<Vec<_>>());
    let (outside, inside) = (Builder::before(*pad), Builder::before(end));
    let mut is_copied = inside.number(inside.integer(Type::integer(pad.context(), 1), 1));
    for (axis, (index, low)) in
        body.arguments().zip(outside.mixed_indices(&pad.static_low(), &pad.low())).enumerate()
    {
        is_copied = is_copied
            & (inside.number(index) - low).compare(CmpIPredicate::Ult, outside.extent(pad.source(), axis));
    }
    let padding = end.operand(0);
    let unused = ub::poison(inside, padding.ty());
    let run_body = |otherwise: Builder| {
        written.into_iter().filter(|op| *op != end).for_each(|op| otherwise.take(op));
        vec![padding]
    };
    end.set_operands(&inside.choose(is_copied.value, &[padding.ty()], |_| vec![unused], run_body));
    Ok(())
}
