//! Turns an `scf.parallel` into a shared loop over chunks of its iterations.
//!
//! Each chunk reduces its own iterations in order. The caller then reduces the initial values with each chunk's
//! result, in order too, so a reduction has to be associative but not commutative.

use super::chunks::{bounds, shared_loop};
use super::outline::privatize_slots;
use super::record::Record;
use crate::ir::arith::CmpIPredicate;
use crate::ir::{Builder, Number, Op, OrBug, Result, Value};

const MAX_CHUNKS: i64 = 256;

struct Axis {
    variable: Value,
    lower: Value,
    step: Value,
    trips: Number,
}

pub(super) fn cut_into_chunks(parallel: Op) -> Result {
    let (builder, body) = (Builder::before(parallel), parallel.body().or_bug()?);
    let (axes, reduce) = (axes(builder, parallel)?, body.terminator().or_bug()?);
    reduce.blocks().for_each(privatize_slots);
    let trips = axes.iter().fold(builder.number(1), |trips, axis| trips * axis.trips);
    let count = trips.min(MAX_CHUNKS);
    let initial = parallel.operands().split_off(3 * axes.len());
    let totals = Totals { record: Record::of(parallel, &initial)?, reduce };
    let partials = totals.record.on_stack(builder, MAX_CHUNKS);

    let (chunk, in_chunk) = shared_loop(builder, count);
    let running = totals.record.on_stack(in_chunk, 1);
    let (begin, end) = bounds(in_chunk, trips, count, chunk);
    let (trip, in_trip) = sweep(in_chunk, &axes, begin, end)?;
    in_trip.take_body(body);
    let [if_first, if_later] = in_trip.branch(trip.compare(CmpIPredicate::Eq, begin));
    totals.record.store(if_first, running, &reduce.operands());
    totals.accumulate(if_later, running, &reduce.operands())?;
    let partial = totals.record.nth(in_chunk, partials, chunk);
    totals.record.store(in_chunk, partial, &totals.record.load(in_chunk, running));

    parallel.replace_with(&totals.gather(builder, &initial, partials, count)?);
    Ok(())
}

fn axes(builder: Builder, parallel: Op) -> Result<Vec<Axis>> {
    let variables: Vec<Value> = parallel.body().or_bug()?.arguments().collect();
    let axis = |(number, variable): (usize, &Value)| {
        let [lower, upper, step] = [0, 1, 2].map(|group| parallel.operand(group * variables.len() + number));
        let trips = (builder.number(upper).max(lower) - lower).div_ceil(step);
        Axis { variable: *variable, lower, step, trips }
    };
    Ok(variables.iter().enumerate().map(axis).collect())
}

/// Loops over the iterations with these numbers, a row at a time so that the inner loop needs no division. Gives the
/// number of the iteration, and a builder for the inner loop's body.
fn sweep(builder: Builder, axes: &[Axis], begin: Number, end: Number) -> Result<(Number, Builder)> {
    let (last, outer) = axes.split_last().or_bug()?;
    if outer.is_empty() {
        let (trip, body) = builder.count_through(begin, end);
        last.bind(trip);
        return Ok((trip, body));
    }
    let (row, in_row) = builder.count_through(begin / last.trips, end.div_ceil(last.trips));
    let mut rest = row;
    for axis in outer.iter().rev() {
        axis.bind(rest % axis.trips);
        rest = rest / axis.trips;
    }
    let start = row * last.trips;
    let (column, body) =
        in_row.count_through(start.max(begin) - start, (start + last.trips).min(end) - start);
    last.bind(column);
    Ok((column + start, body))
}

impl Axis {
    fn bind(&self, position: Number) {
        self.variable.replace_with((position * self.step + self.lower).value);
    }
}

/// The values being reduced, of which there may be none.
struct Totals {
    record: Record,
    reduce: Op,
}

impl Totals {
    fn accumulate(&self, builder: Builder, address: Value, terms: &[Value]) -> Result {
        let sums = builder.apply_regions(self.reduce, &self.record.load(builder, address), terms)?;
        self.record.store(builder, address, &sums);
        Ok(())
    }

    fn gather(
        &self,
        builder: Builder,
        initial: &[Value],
        partials: Value,
        count: Number,
    ) -> Result<Vec<Value>> {
        let total = self.record.on_stack(builder, 1);
        self.record.store(builder, total, initial);
        let (chunk, body) = builder.repeat(count);
        self.accumulate(body, total, &self.record.load(body, self.record.nth(body, partials, chunk)))?;
        Ok(self.record.load(builder, total))
    }
}
