//! Cuts the iterations of a loop into runs for the pool.
//!
//! The cuts depend only on the amount of work, never on the number of threads, and so neither does a result.

use crate::ir::{Builder, Number, Op, Operand, scf};

/// Marks an `scf.for` from zero whose iterations may run at once.
const SHARED: &str = "rok.shared";

pub(super) fn is_shared(op: Op) -> bool {
    op.is(scf::FOR) && op.attribute(SHARED).is_some()
}

/// A loop whose iterations go to the pool. Gives its index, and a builder for its body.
pub(super) fn shared_loop(builder: Builder, count: Number) -> (Number, Builder) {
    let (index, body) = builder.repeat(count);
    index.value.block().parent().set_flag(SHARED, true);
    (index, body)
}

/// Where one of `count` runs begins and ends. Their lengths differ by one at most.
pub(super) fn bounds(
    builder: Builder,
    trips: impl Operand,
    count: Number,
    chunk: Number,
) -> (Number, Number) {
    let (length, longer) = (builder.number(trips) / count, builder.number(trips) % count);
    let start = |chunk: Number| length * chunk + longer.min(chunk);
    (start(chunk), start(builder.number(chunk) + 1))
}
