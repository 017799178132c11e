//! The `gpu` dialect.
//!
//! A kernel is the same function for the CPU and for a device. It learns its ids, finds its workgroup memory and
//! waits at barriers by calling three functions, which `rok_parallel` defines for the CPU and `device.mlir` for a
//! device. So what is tested on one is what runs on the other.

mod device;
mod launch;
mod memory;
mod reduce;

pub(super) use self::device::{copy_kernels, embed_ptx};
use super::lowering::Lowering;
use super::parallel::ops_of;
use crate::ir::{Attribute, Builder, Op, Result, Type, Value};

/// What a thread can ask along each axis, in the order of a launch's arguments.
#[derive(Clone, Copy)]
enum Coordinate {
    BlockId,
    ThreadId,
    GridSize,
    BlockSize,
}

impl Coordinate {
    fn along(self, lowering: &mut Lowering, builder: Builder, axis: i64) -> Result<Value> {
        lowering.ask_index(builder, "coordinate", &[builder.index(3 * self as i64 + axis)])
    }
}

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    let mut ops = ops_of(lowering, "gpu");
    // The first two go with the op around them, and a launch lays out the last.
    ops.retain(|op| !matches!(op.name(), "gpu.terminator" | "gpu.yield") && !launch::is_own_memory(*op));
    let reserved = if ops.iter().any(|op| op.name() == "gpu.all_reduce") { reduce::SCRATCH_BYTES } else { 0 };
    for (number, op) in ops.into_iter().enumerate().rev() {
        let mut results = match op.name() {
            "gpu.launch" => launch::lower(lowering, op, number, reserved).map(|()| Vec::new())?,
            _ => lower_other(lowering, op)?.into_iter().collect(),
        };
        // Each op has ended when the next starts, so its token stands for nothing.
        let builder = Builder::before(op);
        if op.results().count() > results.len() {
            results.push(builder.value("llvm.mlir.zero", &[], Type::pointer(builder.context())));
        }
        op.replace_with(&results);
    }
    Ok(())
}

fn lower_other(lowering: &mut Lowering, op: Op) -> Result<Option<Value>> {
    let builder = Builder::before(op);
    let mut ask = |coordinate: Coordinate| coordinate.along(lowering, builder, axis(op));
    match op.name().trim_start_matches("gpu.") {
        "block_id" => ask(Coordinate::BlockId).map(Some),
        "thread_id" => ask(Coordinate::ThreadId).map(Some),
        "grid_dim" => ask(Coordinate::GridSize).map(Some),
        "block_dim" => ask(Coordinate::BlockSize).map(Some),
        "global_id" => {
            let (block, size) = (ask(Coordinate::BlockId)?, ask(Coordinate::BlockSize)?);
            Ok(Some((builder.number(block) * size + ask(Coordinate::ThreadId)?).value))
        }
        "barrier" => lowering.perform(builder, "barrier", &[]).map(|()| None),
        "all_reduce" => reduce::lower(lowering, op).map(Some),
        "alloc" => memory::allocate(lowering, op).map(Some),
        "dealloc" => memory::free(lowering, op).map(|()| None),
        "memcpy" => memory::copy(lowering, op).map(|()| None),
        "memset" => memory::fill(lowering, op).map(|()| None),
        "wait" => Ok(None),
        "dynamic_shared_memory" => {
            Err(op.refuse("outside the region of its `gpu.launch` it is not supported yet"))
        }
        _ => Err(op.refuse("it is not supported yet")),
    }
}

fn axis(op: Op) -> i64 {
    match op.attribute("dimension").map(Attribute::enum_case).as_deref() {
        Some("y") => 1,
        Some("z") => 2,
        _ => 0,
    }
}
