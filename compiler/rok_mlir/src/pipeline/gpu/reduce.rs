//! `gpu.all_reduce`, as a tree over workgroup memory. Neighbours are combined first, so the order is kept.

use super::thread_and_count;
use crate::ir::arith::CmpIPredicate;
use crate::ir::{Builder, Case, Op, OrBug, Result, Value, gpu, math};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::parallel::{Record, privatize_slots};

const MAX_BITS: u32 = 64;

/// At the start of workgroup memory: storage for one value of each thread of the largest block.
pub(super) const SCRATCH_BYTES: i64 = 1024 * MAX_BITS as i64 / 8;

pub(super) fn lower(lowering: &mut Lowering, op: Op) -> Result<Value> {
    let (builder, value) = (Builder::before(op), op.operand(0));
    if value.ty().bits().is_none_or(|bits| bits > MAX_BITS) {
        return Err(op.unsupported(format!("reducing a `{}`", value.ty())));
    }
    op.blocks().for_each(privatize_slots);
    let (record, scratch) =
        (Record::of(op, &[value])?, lowering.runtime_pointer(builder, "workgroup_memory", &[]));
    let (thread, count) = thread_and_count(lowering, builder);
    let own = record.nth(builder, scratch, thread);
    record.store(builder, own, &[value]);
    lowering.call_runtime(builder, "barrier", &[]);

    let leading_zeros = math::ctlz(builder, (count - 1).value);
    let (round, in_round) = builder.repeat(builder.number(64) - leading_zeros);
    let distance = in_round.number(1) << round;
    let partner = distance + thread;
    let [if_leads, _] =
        in_round.branch((in_round.number(thread) % (distance * 2)).compare(CmpIPredicate::Eq, 0));
    let [merge, _] = if_leads.branch(if_leads.number(partner).compare(CmpIPredicate::Ult, count));
    let (left, right) = (record.load(merge, own), record.load(merge, record.nth(merge, scratch, partner)));
    record.store(merge, own, &combine(merge, op, left[0], right[0])?);
    lowering.call_runtime(in_round, "barrier", &[]);

    let total = record.load(builder, scratch)[0];
    // No thread may start the next reduction before all have read this one.
    lowering.call_runtime(builder, "barrier", &[]);
    Ok(total)
}

fn combine(builder: Builder, op: Op, left: Value, right: Value) -> Result<Vec<Value>> {
    let Some(kind) = op.attribute("op").and_then(gpu::AllReduceOperation::of) else {
        return builder.apply_regions(op, &[left], &[right]);
    };
    Ok(vec![builder.combine(kind.convert().or_bug()?, left, right)])
}
