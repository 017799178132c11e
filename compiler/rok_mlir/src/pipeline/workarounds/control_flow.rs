//! The ops of `scf` that MLIR lowers with too few bits.

use rustc_hash::FxHashSet;

use crate::ir::{Attribute, Builder, Failed, Op, Result, Type, Value};

pub fn is_switch(op: Op) -> bool {
    op.name() == "scf.index_switch"
}

/// MLIR cuts the index and the cases to 32 bits: llvm#111589. So each wide case gets a small number that is
/// free, and so does every other wide index.
pub fn narrow_selector(switch: Op) -> Result {
    let (builder, written) = (Builder::before(switch), switch.operand(0));
    let mut cases = switch.attribute("cases").and_then(Attribute::as_integers).ok_or(Failed)?;
    let taken: FxHashSet<i64> = cases.iter().copied().collect();
    let mut free = (0..).filter(|number| !taken.contains(number));
    let no_case = builder.index(free.next().ok_or(Failed)?);

    let text = "%low = arith.constant -2147483648 : index\n%count = arith.constant 4294967296 : index\n\
                %above = arith.subi %0, %low : index\n%fits = arith.cmpi ult, %above, %count : index\n\
                %r = arith.select %fits, %0, %1 : index\nreturn %r : index";
    let mut selector = builder.splice_one(&[written, no_case], written.ty(), text)?;
    for (case, stand_in) in cases.iter_mut().filter(|case| i32::try_from(**case).is_err()).zip(free) {
        let text = "%is_stand_in = arith.cmpi eq, %0, %3 : index\n%is_case = arith.cmpi eq, %0, %2 : index\n\
                    %other = arith.select %is_stand_in, %4, %1 : index\n\
                    %r = arith.select %is_case, %3, %other : index\nreturn %r : index";
        let inputs = [written, selector, builder.index(*case), builder.index(stand_in), no_case];
        selector = builder.splice_one(&inputs, written.ty(), text)?;
        *case = stand_in;
    }
    switch.set_operand(0, selector);
    switch.set_attribute("cases", Attribute::integers(switch.context(), &cases));
    Ok(())
}

/// The operands of an `scf.for` start with its two bounds and its step.
const STEP: usize = 2;

pub fn may_wrap(op: Op) -> bool {
    let is_one = |step: Value| step.producer().and_then(|op| op.attribute("value")?.as_integer()) == Some(1);
    op.name() == "scf.for"
        && op.operand(STEP).ty().bits().is_some_and(|bits| bits < 64)
        && !is_one(op.operand(STEP))
}

/// MLIR steps the counter before it compares it, so one that passes the largest value of its type starts over.
pub fn widen_counter(for_loop: Op) -> Result {
    let (body, wide) = (for_loop.body().ok_or(Failed)?, Type::integer(for_loop.context(), 64));
    let extend = if for_loop.attribute("unsignedCmp").is_some() { "arith.extui" } else { "arith.extsi" };
    for number in 0..=STEP {
        let widened = Builder::before(for_loop).value(extend, &[for_loop.operand(number)], wide);
        for_loop.set_operand(number, widened);
    }
    let counter = body.arguments().next().ok_or(Failed)?;
    let (uses, narrow) = (counter.uses(), counter.ty());
    counter.set_type(wide);
    let as_written = Builder::at_start(body)?.value("arith.trunci", &[counter], narrow);
    uses.into_iter().for_each(|operand| operand.set(as_written));
    Ok(())
}
