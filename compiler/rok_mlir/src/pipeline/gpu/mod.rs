//! The `gpu` dialect.
//!
//! A kernel is the same function for the CPU and for a device. It learns its ids, finds its workgroup memory and
//! waits at barriers by calling a few functions, which `rok_parallel` defines for the CPU and `device.mlir` for a
//! device. So what is tested on one is what runs on the other.

mod device;
mod launch;
mod memory;
mod offload;
mod printf;
mod reduce;
mod subgroup;

pub(super) use self::device::is_device_kernel;
pub(crate) use self::device::{copy_kernels, embed_ptx};
pub(super) use self::offload::{mark_tensor_buffers, mark_user_buffers, offload, take_marks};
use super::lowering::Lowering;
use crate::ir::{Builder, Case, Dialect, Number, Op, OrBug, Result, Type, Value, gpu, llvm};

/// The ids and sizes that a thread has along each axis, in the order of a launch's arguments.
#[derive(Clone, Copy)]
enum Coordinate {
    BlockId,
    ThreadId,
    GridSize,
    BlockSize,
}

impl Coordinate {
    fn along(self, lowering: &mut Lowering, builder: Builder, axis: i64) -> Value {
        lowering.runtime_index(builder, "coordinate", &[builder.index(3 * self as i64 + axis)])
    }
}

/// The number of this thread in its block, and how many the block has.
fn thread_and_count(lowering: &mut Lowering, builder: Builder) -> (Number, Number) {
    let (mut thread, mut count) = (builder.number(0), builder.number(1));
    for axis in 0..3 {
        thread = thread + count * Coordinate::ThreadId.along(lowering, builder, axis);
        count = count * Coordinate::BlockSize.along(lowering, builder, axis);
    }
    (thread, count)
}

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    let mut ops = lowering.ops_where(|op| op.dialect() == Dialect::GPU);
    // Terminators are erased with their parent, and a launch replaces the queries for its dynamic memory.
    ops.retain(|op| !matches!(op.name(), gpu::TERMINATOR | gpu::YIELD) && !launch::is_own_memory(*op));
    let reserved = if ops.iter().any(|op| op.is(gpu::ALL_REDUCE)) { reduce::SCRATCH_BYTES } else { 0 };
    for (number, op) in ops.into_iter().enumerate().rev() {
        let mut results = match op.name() {
            gpu::LAUNCH => launch::lower(lowering, op, number, reserved).map(|()| Vec::new())?,
            gpu::SHUFFLE => subgroup::shuffle(lowering, op.view().or_bug()?)?,
            gpu::ROTATE => subgroup::rotate(lowering, op.view().or_bug()?)?,
            _ => lower_other(lowering, op)?.into_iter().collect(),
        };
        // Every op runs synchronously, so its async token is a null pointer.
        let builder = Builder::before(op);
        if op.results().count() > results.len() {
            results.push(llvm::mlir_zero(builder, Type::pointer(builder.context())));
        }
        op.replace_with(&results);
    }
    Ok(())
}

fn lower_other(lowering: &mut Lowering, op: Op) -> Result<Option<Value>> {
    let builder = Builder::before(op);
    let mut ask = |coordinate: Coordinate| coordinate.along(lowering, builder, axis(op));
    Ok(match op.name() {
        gpu::BLOCK_ID => Some(ask(Coordinate::BlockId)),
        gpu::THREAD_ID => Some(ask(Coordinate::ThreadId)),
        gpu::GRID_DIM => Some(ask(Coordinate::GridSize)),
        gpu::BLOCK_DIM => Some(ask(Coordinate::BlockSize)),
        gpu::GLOBAL_ID => {
            let (block, size) = (ask(Coordinate::BlockId), ask(Coordinate::BlockSize));
            Some((builder.number(block) * size + ask(Coordinate::ThreadId)).value)
        }
        gpu::BARRIER => {
            lowering.call_runtime(builder, "barrier", &[]);
            None
        }
        gpu::ALL_REDUCE => Some(reduce::lower(lowering, op)?),
        gpu::ALLOC => Some(memory::allocate(lowering, op.view().or_bug()?)?),
        gpu::DEALLOC => memory::free(lowering, op.view().or_bug()?).map(|()| None)?,
        gpu::MEMCPY => memory::copy(lowering, op.view().or_bug()?).map(|()| None)?,
        gpu::MEMSET => memory::fill(lowering, op.view().or_bug()?).map(|()| None)?,
        gpu::LANE_ID | gpu::SUBGROUP_ID | gpu::NUM_SUBGROUPS | gpu::SUBGROUP_SIZE => {
            Some(subgroup::query(lowering, op))
        }
        gpu::SUBGROUP_BROADCAST => Some(subgroup::broadcast(lowering, op.view().or_bug()?)?),
        gpu::SUBGROUP_REDUCE => Some(subgroup::reduce(lowering, op.view().or_bug()?)?),
        gpu::PRINTF => printf::lower(lowering, op.view().or_bug()?).map(|()| None)?,
        gpu::WAIT if lowering.settings.has_gpu => {
            lowering.call_runtime(builder, "device_wait", &[]);
            None
        }
        gpu::WAIT => None,
        gpu::DYNAMIC_SHARED_MEMORY => return Err(op.unsupported("outside the region of its `gpu.launch` it")),
        _ => return Err(op.unsupported("it")),
    })
}

fn axis(op: Op) -> i64 {
    match op.attribute("dimension").and_then(gpu::Dimension::of) {
        Some(gpu::Dimension::Y) => 1,
        Some(gpu::Dimension::Z) => 2,
        _ => 0,
    }
}
