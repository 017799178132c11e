//! The ops of `scf` that MLIR lowers with too few bits.

use rustc_hash::FxHashSet;

use crate::ir::arith::CmpIPredicate;
use crate::ir::{Attribute, Builder, Op, OrBug, Result, Value, arith, scf};

pub fn is_switch(op: Op) -> bool {
    op.is(scf::INDEX_SWITCH)
}

/// MLIR cuts the index and the cases to 32 bits: llvm#111589. So each wide case is renumbered to an unused
/// small number, and a wide index that matches no case is mapped to another unused one.
pub fn narrow_selector(switch: Op) -> Result {
    let written = Builder::before(switch).number(switch.operand(0));
    let mut cases = switch.attribute("cases").and_then(Attribute::as_integers).or_bug()?;
    let taken: FxHashSet<i64> = cases.iter().copied().collect();
    let mut free = (0..).filter(|number| !taken.contains(number));
    let no_case = written.like(free.next().or_bug()?);

    let fits = (written - i64::from(i32::MIN)).compare(CmpIPredicate::Ult, 1 << 32);
    let mut selector = no_case.unless(fits, written);
    for (case, stand_in) in cases.iter_mut().filter(|case| i32::try_from(**case).is_err()).zip(free) {
        let [is_stand_in, is_case] =
            [stand_in, *case].map(|number| written.compare(CmpIPredicate::Eq, number));
        selector = selector.unless(is_stand_in, no_case).unless(is_case, stand_in);
        *case = stand_in;
    }
    switch.set_operand(0, selector.value);
    switch.set_attribute("cases", Attribute::integers(switch.context(), &cases));
    Ok(())
}

/// The operands of an `scf.for` start with its two bounds and its step.
const STEP: usize = 2;

/// MLIR assumes that an `index` never overflows, so only a loop over integers counts.
pub fn may_wrap(op: Op) -> bool {
    let is_one = |step: Value| {
        step.producer()
            .and_then(|op| op.attribute("value"))
            .is_some_and(|value| value == Attribute::integer(step.ty(), 1))
    };
    op.is(scf::FOR) && op.operand(STEP).ty().bits().is_some() && !is_one(op.operand(STEP))
}

/// MLIR steps the counter before it compares it, so one that passes the largest value of its type starts over. This
/// loop counts its iterations instead.
pub fn count_trips(op: Op) -> Result {
    let (for_loop, body) = (op.view::<scf::For>().or_bug()?, op.body().or_bug()?);
    let [begin, end, step] = [0, 1, STEP].map(|bound| Builder::before(op).number(op.operand(bound)));
    let runs =
        begin.compare(if for_loop.unsigned_cmp() { CmpIPredicate::Ult } else { CmpIPredicate::Slt }, end);
    let steps = (end - begin).apply(arith::CEILDIVUI, step.apply(arith::MAXUI, 1));
    let zero = begin.like(0);
    for (number, bound) in [zero, zero.unless(runs, steps), zero.like(1)].into_iter().enumerate() {
        op.set_operand(number, bound.value);
    }
    for_loop.with_unsigned_cmp(true);

    let (trip, inside) = (body.arguments().next().or_bug()?, Builder::at_start(body));
    let uses = trip.uses();
    let counter = inside.number(begin) + inside.number(trip) * step;
    uses.into_iter().for_each(|operand| operand.set(counter.value));
    Ok(())
}
