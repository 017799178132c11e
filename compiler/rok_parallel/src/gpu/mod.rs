//! Runs a `gpu.launch` on the CPU. The pool shares out the blocks, and the threads of one block take turns.

mod fiber;
mod launch;
pub mod printf;

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null;

use self::fiber::Fibers;
pub use self::launch::Launch;
use crate::panics::{rok_cancel_release, rok_release_on_panic};
use crate::runtime::{fail, rok_alloc};
use crate::{Environment, Region, loops};

/// The most chunks of blocks that a launch is cut into. The blocks of a chunk reuse one workgroup memory.
const MAX_CHUNKS: usize = 256;
const WORKGROUP_ALIGNMENT: usize = 64;

thread_local! {
    static CURRENT: Cell<*const Block<'static>> = const { Cell::new(null()) };
}

struct Block<'a> {
    launch: &'a Launch,
    number: Cell<usize>,
    workgroup_memory: *mut c_void,
    threads: Fibers,
}

pub(crate) fn is_in_kernel() -> bool {
    !CURRENT.get().is_null()
}

fn current<'a>() -> &'a Block<'a> {
    // SAFETY: `run_blocks` clears the pointer before its block ends, and only code under it gets here.
    unsafe { CURRENT.get().as_ref() }
        .unwrap_or_else(|| fail("panic: a `gpu` op that belongs in a kernel ran outside `gpu.launch`"))
}

/// # Safety
/// `kernel` may be called with `environment` from several threads at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_parallel_launch(kernel: Region, environment: Environment, launch: &Launch) {
    if is_in_kernel() {
        fail("panic: a kernel cannot launch another");
    }
    launch.check();
    let per_run = launch.block_count().div_ceil(MAX_CHUNKS).max(1);
    let run_one = |run: usize| {
        let numbers = run * per_run..launch.block_count().min((run + 1) * per_run);
        // SAFETY: the caller's promise.
        unsafe { run_blocks(kernel, environment, launch, numbers) }
    };
    // SAFETY: the caller's promise, and each run has a block of its own.
    unsafe { loops::share(launch.block_count().div_ceil(per_run), &run_one) };
}

/// # Safety
/// As for [`rok_parallel_launch`].
unsafe fn run_blocks(
    kernel: Region,
    environment: Environment,
    launch: &Launch,
    numbers: std::ops::Range<usize>,
) {
    let memory = rok_alloc(launch.workgroup_bytes() + WORKGROUP_ALIGNMENT);
    let block = Block {
        launch,
        number: Cell::new(0),
        workgroup_memory: memory.map_addr(|address| address.next_multiple_of(WORKGROUP_ALIGNMENT)),
        threads: Fibers::new(launch.thread_count()),
    };
    rok_release_on_panic(leave_kernel, memory);
    CURRENT.set((&raw const block).cast());
    for number in numbers {
        block.number.set(number);
        // SAFETY: the memory has that many bytes. A device leaves anything there, and these bits are a NaN.
        unsafe { block.workgroup_memory.write_bytes(0xFF, launch.workgroup_bytes()) };
        // SAFETY: the caller's promise.
        unsafe { block.threads.run(kernel, environment) };
    }
    rok_cancel_release(memory);
    leave_kernel(memory);
}

extern "C" fn leave_kernel(_: *mut c_void) {
    CURRENT.set(null());
}

/// One of the twelve arguments of a launch's region: block ids, thread ids, grid sizes, then block sizes.
#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_coordinate(which: usize) -> usize {
    let (block, axis) = (current(), which % 3);
    let along =
        |number: usize, sizes: [usize; 3]| number / sizes[..axis].iter().product::<usize>() % sizes[axis];
    match which / 3 {
        0 => along(block.number.get(), block.launch.grid()),
        1 => along(block.threads.running(), block.launch.block()),
        2 => block.launch.grid()[axis],
        _ => block.launch.block()[axis],
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_workgroup_memory() -> *mut c_void {
    current().workgroup_memory
}

/// Returns when each other thread of the block has reached a barrier too, or has ended.
#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_barrier() {
    // SAFETY: a current block is inside `Fibers::run`, and only its kernel calls this.
    unsafe { current().threads.pause() }
}

/// Gives the `word` of the lane `source`. The first `width` lanes of the subgroup all call this, and no others.
#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_shuffle(word: usize, source: usize, width: usize) -> usize {
    // SAFETY: as for a barrier.
    unsafe { current().threads.exchange(word, source, width) }
}
