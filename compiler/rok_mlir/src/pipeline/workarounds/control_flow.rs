//! The ops of `scf` that MLIR lowers with too few bits.

use rustc_hash::FxHashSet;

use crate::ir::{Attribute, Builder, Failed, Op, Result, Value};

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

/// MLIR takes it that an `index` never overflows, so only a loop over integers counts.
pub fn may_wrap(op: Op) -> bool {
    let is_one = |step: Value| {
        step.producer()
            .and_then(|op| op.attribute("value"))
            .is_some_and(|value| value == Attribute::integer(step.ty(), 1))
    };
    op.name() == "scf.for" && op.operand(STEP).ty().bits().is_some() && !is_one(op.operand(STEP))
}

/// MLIR steps the counter before it compares it, so one that passes the largest value of its type starts over. This
/// loop counts its trips instead.
pub fn count_trips(for_loop: Op) -> Result {
    let (body, bounds) = (for_loop.body().ok_or(Failed)?, for_loop.operands()[..=STEP].to_vec());
    let (ty, less) =
        (bounds[STEP].ty(), if for_loop.attribute("unsignedCmp").is_some() { "ult" } else { "slt" });
    let text = format!(
        "%zero = arith.constant 0 : {ty}
         %one = arith.constant 1 : {ty}
         %runs = arith.cmpi {less}, %0, %1 : {ty}
         %distance = arith.subi %1, %0 : {ty}
         %divisor = arith.maxui %2, %one : {ty}
         %steps = arith.ceildivui %distance, %divisor : {ty}
         %trips = arith.select %runs, %steps, %zero : {ty}
         return %zero, %trips, %one : {ty}, {ty}, {ty}"
    );
    let counted = Builder::before(for_loop).splice(&bounds, &[ty; 3], &text)?;
    counted.into_iter().enumerate().for_each(|(number, bound)| for_loop.set_operand(number, bound));
    for_loop.set_attribute("unsignedCmp", Attribute::unit(for_loop.context()));

    let (trip, inside) = (body.arguments().next().ok_or(Failed)?, Builder::at_start(body)?);
    let uses = trip.uses();
    let counter = inside.combine("add", bounds[0], inside.combine("mul", trip, bounds[STEP]));
    uses.into_iter().for_each(|operand| operand.set(counter));
    Ok(())
}
