//! The threads of a block that share one output. Each is a *lane*, and their number is a power of two.

use super::{Schedule, THREADS, UNROLL, spread};
use crate::ir::arith::CmpIPredicate;
use crate::ir::{Builder, Number, Op, Result, Value};
use crate::pipeline::gpu::Coordinate;
use crate::pipeline::lowering::Lowering;
use crate::pipeline::parallel::Record;

#[derive(Clone, Copy)]
pub(super) struct Team {
    /// The last one, for a team that has none of its own. Such a team does nothing but reach the barriers.
    pub(super) output: Number,
    is_live: Number,
    thread: Number,
    lane: Number,
    lane_bits: Number,
    /// How many threads it is from a lane to the next.
    spacing: Number,
    /// Where this lane starts in what it shares, and how far it steps.
    first: Number,
    step: Number,
}

impl Team {
    /// Neighbouring threads are to read neighbouring elements: terms if those are adjacent, and otherwise outputs.
    pub(super) fn new(
        lowering: &mut Lowering,
        builder: Builder,
        schedule: &Schedule,
        outputs: Number,
        are_terms_adjacent: bool,
    ) -> Team {
        let [block, thread] = [Coordinate::BlockId, Coordinate::ThreadId]
            .map(|coordinate| builder.number(coordinate.along(lowering, builder, 0)));
        let (one, lane_bits) = (builder.number(1), schedule.lane_bits);
        let team_bits = builder.number(i64::from(THREADS.ilog2())) - lane_bits;
        let (lanes, teams) = (one << lane_bits, one << team_bits);
        let (lane, team, spacing) = if are_terms_adjacent {
            (thread & (lanes - 1), thread >> lane_bits, one)
        } else {
            (thread >> team_bits, thread & (teams - 1), teams)
        };
        let output = block * teams + team;
        let is_live = output.compare(CmpIPredicate::Ult, outputs);
        Team {
            output: output.min(outputs - 1),
            is_live,
            thread,
            lane,
            lane_bits,
            spacing,
            first: lane,
            step: lanes,
        }
    }

    /// The same team, where it is one of several that share the output.
    pub(super) fn as_part(self, part: Number, parts: Number) -> Team {
        Team { first: part * self.step + self.lane, step: parts * self.step, ..self }
    }

    /// A builder for what only the first lane does.
    pub(super) fn leader(&self, builder: Builder) -> Builder {
        builder.branch(builder.number(self.lane).compare(CmpIPredicate::Eq, 0) & self.is_live)[0]
    }

    /// Goes through this lane's share of the positions below `count`, [a few](spread) at a time.
    pub(super) fn share(
        &self,
        builder: Builder,
        count: Number,
        initial: &[Value],
        body: impl FnOnce(Builder, &[(Number, Number)], &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let end = builder.number(0).unless(self.is_live, count);
        let bounds = [self.first.value, end.value, (builder.number(self.step) * UNROLL).value];
        let trip =
            |inside, first, so_far: &[Value]| body(inside, &spread(first, self.step, end, UNROLL), so_far);
        builder.for_loop(bounds, initial, trip).results().collect()
    }

    /// Combines the values of all lanes in a tree, and gives each lane the result.
    pub(super) fn reduce(
        &self,
        lowering: &mut Lowering,
        builder: Builder,
        user: Op,
        values: &[Value],
        combine: impl Fn(Builder, &[Value], &[Value]) -> Vec<Value>,
    ) -> Result<Vec<Value>> {
        let (record, memory) =
            (Record::of(user, values)?, lowering.runtime_pointer(builder, "workgroup_memory", &[]));
        let own = record.nth(builder, memory, self.thread);
        record.store(builder, own, values);
        lowering.call_runtime(builder, "barrier", &[]);

        let (round, in_round) = builder.repeat(self.lane_bits);
        let distance = (in_round.number(1) << self.lane_bits) >> (round + 1);
        let [merge, _] = in_round.branch(distance.compare(CmpIPredicate::Ugt, self.lane));
        let partner = record.nth(merge, memory, merge.number(distance) * self.spacing + self.thread);
        record.store(merge, own, &combine(merge, &record.load(merge, own), &record.load(merge, partner)));
        lowering.call_runtime(in_round, "barrier", &[]);

        let leader = builder.number(self.thread) - builder.number(self.lane) * self.spacing;
        let totals = record.load(builder, record.nth(builder, memory, leader));
        // No thread may start the next tree before all have read this one.
        lowering.call_runtime(builder, "barrier", &[]);
        Ok(totals)
    }
}
