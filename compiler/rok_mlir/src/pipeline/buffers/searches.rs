//! Speeds up a search, such as `argmax`: a reduction whose every destination changes only on one condition.
//!
//! LLVM cannot vectorize it, as each step depends on the last. But most runs of steps change nothing, and whether
//! any step of a run would is a question about independent elements. So that is asked first.

use super::long_sums::strip_mine;
use crate::ir::arith::CmpIPredicate;
use crate::ir::{Attribute, Builder, Op, OrBug, Result, Type, Value, arith, memref};
use crate::pipeline::structured::Structured;

pub(super) const RUN: i64 = 64;

/// LLVM would unroll the test before it could vectorize it.
const ROLLED: &str = "#llvm.loop_annotation<interleave = <count = 1 : i32>, unroll = <disable = true>>";

/// Marks the condition while its loop is copied.
const CONDITION: &str = "rok.condition";

/// The value in the body on which each destination takes a new value, and without which each keeps its own.
pub(super) fn condition(op: Structured) -> Option<Value> {
    let accumulators = op.body.arguments().skip(op.inputs().len());
    let mut conditions = accumulators.zip(op.end.operands()).map(|(accumulator, yielded)| {
        yielded
            .produced_by(arith::SELECT)
            .filter(|select| select.operand(2) == accumulator)
            .map(|select| select.operand(0))
    });
    let first = conditions.next()??;
    let is_computed =
        first.ty().is_scalar() && first.producer().is_some_and(|producer| producer.block() == op.body);
    (is_computed && conditions.all(|other| other == Some(first))).then_some(first)
}

/// `steps` is the innermost loop, whose only effect is to store the destinations.
pub(super) fn skip_idle_runs(steps: Op, condition: Value) -> Result {
    strip_mine(steps, RUN);
    let (builder, flag) = (Builder::before(steps), condition.ty());
    let found = builder.allocate_on_stack(Type::memref(&[], flag));
    let (start, end) = (builder.number(steps.operand(0)), steps.operand(1));
    let whole_end = start + RUN;
    let is_partial = whole_end.compare(CmpIPredicate::Ne, end);
    memref::store(builder, is_partial.value, found, &[]);

    let producer = condition.producer().or_bug()?;
    let position = producer.results().position(|result| result == condition).or_bug()?;
    producer.set_flag(CONDITION, true);
    let test = builder.branch(is_partial)[1].copy(steps);
    let copied = test.children().find(|op| op.attribute(CONDITION).is_some()).or_bug()?;
    [producer, copied].into_iter().for_each(|op| op.set_flag(CONDITION, false));
    test.set_operand(1, whole_end.value);
    test.set_attribute("loop_annotation", Attribute::fixed(test.context(), ROLLED));
    test.descendants_named(memref::STORE).into_iter().for_each(Op::erase);
    let inside = Builder::at_end(test.body().or_bug()?);
    let so_far = inside.number(memref::load(inside, found, &[]));
    memref::store(inside, (so_far | copied.results().nth(position).or_bug()?).value, found, &[]);

    let after = Builder::after(steps);
    after.branch(memref::load(after, found, &[]))[0].take(steps);
    Ok(())
}
