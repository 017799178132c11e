//! `gpu.all_reduce`, as a tree over workgroup memory. Neighbours are combined first, so the order is kept.

use super::Coordinate;
use crate::ir::{Attribute, Builder, Op, Result, Value};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::parallel::index::Index;
use crate::pipeline::parallel::{Record, privatize_slots};

const WIDEST_BITS: u32 = 64;

/// At the start of workgroup memory: room for one value of each thread of the largest block.
pub(super) const SCRATCH_BYTES: i64 = 1024 * WIDEST_BITS as i64 / 8;

pub(super) fn lower(lowering: &mut Lowering, op: Op) -> Result<Value> {
    let (builder, value) = (Builder::before(op), op.operand(0));
    if value.ty().bits().is_none_or(|bits| bits > WIDEST_BITS) {
        return Err(op.refuse(&format!("reducing a `{}` is not supported yet", value.ty())));
    }
    op.blocks().try_for_each(privatize_slots)?;
    let (record, scratch) =
        (Record::of(op, &[value])?, lowering.ask_pointer(builder, "workgroup_memory", &[])?);
    let (thread, count) = thread_and_count(lowering, builder)?;
    let own = record.nth(builder, scratch, thread)?;
    record.store(builder, own, &[value]);
    lowering.perform(builder, "barrier", &[])?;

    let leading_zeros = builder.value("math.ctlz", &[(count - 1).value], count.value.ty());
    let (round, in_round) = builder.count_through(0, builder.number(64) - leading_zeros)?;
    let distance =
        in_round.number(in_round.value("arith.shli", &[in_round.index(1), round.value], round.value.ty()));
    let partner = distance + thread;
    let [if_leads, _] = in_round.branch((in_round.number(thread) % (distance * 2)).compare("eq", 0)?)?;
    let [merge, _] = if_leads.branch(if_leads.number(partner).compare("ult", count)?)?;
    let (left, right) = (record.load(merge, own), record.load(merge, record.nth(merge, scratch, partner)?));
    record.store(merge, own, &combine(merge, op, left[0], right[0])?);
    lowering.perform(in_round, "barrier", &[])?;

    let total = record.load(builder, scratch)[0];
    // No thread may start the next reduction before all have read this one.
    lowering.perform(builder, "barrier", &[])?;
    Ok(total)
}

/// The number of this thread in its block, and how many the block has.
fn thread_and_count(lowering: &mut Lowering, builder: Builder) -> Result<(Index, Index)> {
    builder.context().load_dialect("math");
    let (mut thread, mut count) = (builder.number(0), builder.number(1));
    for axis in 0..3 {
        thread = thread + count * Coordinate::ThreadId.along(lowering, builder, axis)?;
        count = count * Coordinate::BlockSize.along(lowering, builder, axis)?;
    }
    Ok((thread, count))
}

fn combine(builder: Builder, op: Op, left: Value, right: Value) -> Result<Vec<Value>> {
    let Some(kind) = op.attribute("op").map(Attribute::enum_case) else {
        return builder.apply_regions(op, &[left], &[right]);
    };
    Ok(vec![builder.combine(&kind, left, right)])
}
