//! Decides whether a tensor op runs on the device, and with how many threads.
//!
//! The numbers depend only on the op's extents, so a sum of floats is the same on every device. The kernels are made
//! in `rok_mlir/src/pipeline/gpu/offload`, which has the same constants and records.

use std::ffi::c_char;
use std::ptr::null_mut;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use super::gemm::Product;
use super::mirrors::Buffer;
use super::{Address, Kernel, Memory, State, if_open, with_device};
use crate::gpu::Launch;

const THREADS: usize = 256;
/// How many elements each thread of an elementwise op takes.
const UNROLL: usize = 4;
/// The bytes of one thread's partial results.
const PARTIAL_BYTES: usize = 32;
/// The side of a product's tile, and the workgroup memory for a slab of each factor.
const TILE: usize = 64;
const SLAB_BYTES: usize = 2 * 16 * (TILE + 1) * 8;

/// A large device needs about this many blocks, or threads that each run a long loop, to be of use.
const ENOUGH: usize = 1024;
const MAX_SHORT_LOOP: usize = 64;
/// How many terms a thread of a reduction should take: enough to repay it, and too few to lose accuracy.
const TERMS_OF_A_THREAD: [usize; 2] = [16, 256];
const MAX_PARTS: usize = 65535;
const MAX_SCRATCH_BYTES: usize = 64 << 20;

#[allow(dead_code, reason = "compiled code makes them")]
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(usize)]
enum Kind {
    Elementwise,
    /// A reduction in its written order, with a thread for each output.
    Sequential,
    Reduction,
    /// Several passes over each line, by one team: a softmax, or a reduction with the ops that use it.
    Lines,
    Product,
}

/// Compiled code fills it in. A [`Product`] follows it, for that kind.
#[repr(C)]
pub struct Work {
    kind: Kind,
    /// An op with less work stays on the host, unless its data is on the device.
    threshold: usize,
    outputs: usize,
    /// For each output.
    terms: usize,
    /// Whether an output's terms are neighbours in memory.
    are_terms_adjacent: usize,
    buffer_count: usize,
}

/// The start of a kernel's environment. The [`Buffer`]s follow it, and then the op's own values.
#[repr(C)]
pub struct Schedule {
    /// A team of 2 to this power threads shares the terms of an output.
    lane_bits: usize,
    /// How many blocks share them, each leaving a partial result in `scratch`.
    parts: usize,
    /// Whether this launch is the second, which combines the partial results.
    is_combining: usize,
    scratch: Address,
}

impl Work {
    fn lanes(&self) -> usize {
        let most = (self.terms / 8).clamp(1, THREADS).next_power_of_two();
        if self.are_terms_adjacent != 0 {
            most.max(self.terms.min(8).next_power_of_two())
        } else {
            // Neighbouring threads take neighbouring outputs.
            most.min(THREADS / self.outputs.min(32).next_power_of_two())
        }
    }

    fn parts(&self, blocks: usize) -> usize {
        let [fewest, most] = TERMS_OF_A_THREAD.map(|terms| self.terms / self.lanes() / terms);
        let room = MAX_SCRATCH_BYTES / PARTIAL_BYTES / self.outputs;
        (ENOUGH / blocks).min(fewest).max(most).min(room).clamp(1, MAX_PARTS)
    }
}

/// Gives whether the op has been started on the device. Otherwise the caller runs it.
///
/// # Safety
/// As for [`with_device`]. The other arguments are those that the compiler made for one op.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_parallel_offload(
    ptx: *const c_char,
    kernel: Kernel,
    schedule: *mut Schedule,
    work: *const Work,
) -> usize {
    // SAFETY: the caller's promise.
    unsafe {
        let Work { kind, threshold, outputs, terms, buffer_count, .. } = *work;
        let buffers = from_raw_parts_mut(schedule.add(1).cast::<Buffer>(), buffer_count);
        let amount = outputs.saturating_mul(terms);
        let is_too_serial =
            kind == Kind::Sequential && outputs < ENOUGH && terms > MAX_SHORT_LOOP && threshold != 0;
        let is_wanted = amount != 0
            && !is_too_serial
            && (amount >= threshold || if_open(|state| state.has_stale(buffers)) == Some(true));
        if is_wanted {
            with_device(ptx, |state| {
                state.bind(buffers, |state, buffers| start(state, kernel, schedule, work, buffers));
            });
        }
        is_wanted.into()
    }
}

/// # Safety
/// As for [`rok_parallel_offload`], and the buffers are bound.
unsafe fn start(
    state: &mut State,
    kernel: Kernel,
    schedule: *mut Schedule,
    work: *const Work,
    buffers: &[Buffer],
) {
    // SAFETY: the caller's promise.
    unsafe {
        let launch = move |state: &mut State, grid, bytes| {
            state.launch(kernel, schedule.cast(), &Launch::new(grid, THREADS, bytes));
        };
        let (outputs, lanes) = ((*work).outputs, (*work).lanes());
        match (*work).kind {
            Kind::Elementwise => launch(state, [outputs.div_ceil(THREADS * UNROLL), 1], 0),
            Kind::Sequential => launch(state, [outputs.div_ceil(THREADS), 1], 0),
            kind @ (Kind::Reduction | Kind::Lines) => {
                let blocks = outputs.div_ceil(THREADS / lanes);
                let parts = if kind == Kind::Reduction { (*work).parts(blocks) } else { 1 };
                let scratch =
                    (parts > 1).then(|| state.allocate(outputs * parts * PARTIAL_BYTES, Memory::Pooled));
                let lane_bits = lanes.ilog2() as usize;
                *schedule =
                    Schedule { lane_bits, parts, is_combining: 0, scratch: scratch.unwrap_or(null_mut()) };
                launch(state, [blocks, parts], THREADS * PARTIAL_BYTES);
                if let Some(scratch) = scratch {
                    (*schedule).is_combining = 1;
                    launch(state, [blocks, 1], THREADS * PARTIAL_BYTES);
                    state.pool.give_back(scratch);
                }
            }
            Kind::Product => {
                let product = work.add(1).cast::<Product>();
                let loops = from_raw_parts(product.add(1).cast(), (*product).loop_count);
                let calls = (*product).as_gemms(loops, [0, 1, 2].map(|operand| buffers[operand].address));
                if let Some(calls) = calls.filter(|calls| state.device.multiply(calls)) {
                    state.counts.library_calls += calls.len();
                } else {
                    let Product { rows, columns, .. } = *product;
                    let tiles = rows.div_ceil(TILE) * columns.div_ceil(TILE) * (outputs / rows / columns);
                    launch(state, [tiles, 1], SLAB_BYTES);
                }
            }
        }
    }
}
