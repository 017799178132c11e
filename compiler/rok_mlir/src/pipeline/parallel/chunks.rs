//! Cuts the trips of a loop into runs for the pool.
//!
//! The cuts depend only on the amount of work, never on the number of threads, and so neither does a result.

use super::index::{Index, Term};
use crate::ir::{Attribute, Builder, Op, Result};

/// Marks an `scf.for` from zero whose trips may run at once.
const SHARED: &str = "rok.shared";

pub(super) fn is_shared(op: Op) -> bool {
    op.name() == "scf.for" && op.attribute(SHARED).is_some()
}

/// A loop whose trips go to the pool. Gives its index, and a builder for its body.
pub(super) fn shared_loop(builder: Builder, count: Index) -> Result<(Index, Builder)> {
    let (index, body) = builder.count_through(0, count)?;
    index.value.block().parent().set_attribute(SHARED, Attribute::unit(builder.context()));
    Ok((index, body))
}

/// Where one of `count` runs begins and ends. Their lengths differ by one at most.
pub(super) fn bounds(builder: Builder, trips: impl Term, count: Index, chunk: Index) -> (Index, Index) {
    let (length, longer) = (builder.number(trips) / count, builder.number(trips) % count);
    let start = |chunk: Index| length * chunk + longer.min(chunk);
    (start(chunk), start(builder.number(chunk) + 1))
}
