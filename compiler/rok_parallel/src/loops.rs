//! Loops whose iterations (trips) are divided between the calling thread and the pool.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{hint, thread};

use crate::per_process::PerProcess;
use crate::{Environment, gpu, panics, pool, waits};

/// How long a thread stays awake for the last trips of a loop, or for the next loop. Waking one that sleeps takes
/// longer than many of a model's ops do.
const PATIENCE: Duration = Duration::from_micros(500);

/// Looks between two offers of the core to another thread.
const SPINS: usize = 32;

static COUNTS: PerProcess<Counts> = PerProcess::new();

#[derive(Default)]
struct Counts {
    /// Helpers that have no trips to run: queued, or awake and waiting. More of them would only pile up.
    idle_helpers: AtomicUsize,
    /// The loops that may have trips left, from the oldest, and how many have ever begun.
    open: Mutex<Vec<Arc<Loop>>>,
    begun: AtomicUsize,
    running_loops: AtomicUsize,
}

impl Counts {
    fn open(&self) -> MutexGuard<'_, Vec<Arc<Loop>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn find_work(&self) -> Option<Arc<Loop>> {
        self.open().iter().find(|shared| shared.next.load(Relaxed) < shared.count).cloned()
    }
}

/// `rok_kernels` has the same definition.
#[repr(C)]
pub struct Pool {
    run: unsafe extern "C" fn(unsafe extern "C" fn(Environment, usize), Environment, usize),
    size: extern "C" fn() -> usize,
}

/// What the kernels need to share their work.
#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_pool() -> &'static Pool {
    extern "C" fn size() -> usize {
        pool::size()
    }
    &Pool { run: rok_parallel_for, size }
}

/// Runs `body` once for each number below `count`, and returns when all have ended.
///
/// # Safety
/// `body` may be called with `environment` from several threads at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_parallel_for(
    body: unsafe extern "C" fn(Environment, usize),
    environment: Environment,
    count: usize,
) {
    // SAFETY: the caller's promise.
    unsafe { share(count, &|trip| body(environment, trip)) };
}

pub(crate) fn are_any_running() -> bool {
    COUNTS.get().running_loops.load(Relaxed) != 0
}

/// # Safety
/// `body` may be called from several threads at once.
pub(crate) unsafe fn share(count: usize, body: &dyn Fn(usize)) {
    // A thread of a kernel has ids and barriers, which a helper would lack.
    if count < 2 || pool::size() == 1 || gpu::is_in_kernel() {
        return (0..count).for_each(body);
    }
    let boundary = panics::rok_boundary();
    if boundary.is_null() {
        // SAFETY: the caller's promise.
        return unsafe { share_with_helpers(count, body) };
    }
    // On the stack, where the collector sees it.
    let first_panic = AtomicPtr::<c_void>::default();
    let run_unless_failed = |trip| {
        if first_panic.load(Relaxed).is_null() {
            // SAFETY: the catch is above this call, which outlasts every trip.
            let panic = unsafe { panics::catch_for(boundary, || body(trip)) };
            if !panic.is_null() {
                _ = first_panic.compare_exchange(null_mut(), panic, Release, Relaxed);
            }
        }
    };
    // SAFETY: the caller's promise.
    unsafe {
        share_with_helpers(count, &run_unless_failed);
        panics::resume_if_any(first_panic.load(Acquire));
    }
}

/// # Safety
/// As for [`share`], and no panic jumps out of `body`.
unsafe fn share_with_helpers(count: usize, body: &dyn Fn(usize)) {
    let shared = Arc::new(Loop {
        // SAFETY: only the lifetime changes. This call outlasts every trip, and a late helper finds none left.
        body: unsafe { std::mem::transmute::<&dyn Fn(usize), *const dyn Fn(usize)>(body) },
        count,
        next: AtomicUsize::new(0),
        ended: AtomicUsize::new(0),
    });
    let counts = COUNTS.get();
    counts.running_loops.fetch_add(1, Relaxed);
    counts.open().push(Arc::clone(&shared));
    counts.begun.fetch_add(1, SeqCst);
    let missing = (pool::size().min(count) - 1).saturating_sub(counts.idle_helpers.load(SeqCst));
    (0..missing).for_each(|_| call_helper(counts));
    shared.end_trips(shared.run_trips());
    counts.open().retain(|open| !Arc::ptr_eq(open, &shared));
    shared.wait();
    counts.running_loops.fetch_sub(1, Relaxed);
}

/// A helper works on the open loops, and then on each that begins soon enough, unless the pool has other work.
fn call_helper(counts: &'static Counts) {
    counts.idle_helpers.fetch_add(1, Relaxed);
    pool::spawn(move || {
        loop {
            let seen = counts.begun.load(Acquire);
            while let Some(shared) = counts.find_work() {
                counts.idle_helpers.fetch_sub(1, Relaxed);
                let taken = shared.run_trips();
                // Before the loop can end, or the next one would call another helper.
                counts.idle_helpers.fetch_add(1, Relaxed);
                if shared.end_trips(taken) {
                    waits::announce(|| ());
                }
            }
            let has_begun = || counts.begun.load(SeqCst) != seen;
            spin_until(|| has_begun() || pool::has_queued_jobs());
            // A loop that begins from here on calls another helper.
            counts.idle_helpers.fetch_sub(1, SeqCst);
            if !has_begun() {
                return;
            }
            counts.idle_helpers.fetch_add(1, Relaxed);
        }
    });
}

fn spin_until(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        for _ in 0..SPINS {
            if holds() {
                return;
            }
            hint::spin_loop();
        }
        thread::yield_now();
    }
}

struct Loop {
    body: *const dyn Fn(usize),
    count: usize,
    next: AtomicUsize,
    ended: AtomicUsize,
}

// SAFETY: `share` asks for a body that any thread may call.
unsafe impl Send for Loop {}
// SAFETY: as above.
unsafe impl Sync for Loop {}

impl Loop {
    /// Gives how many this thread took.
    fn run_trips(&self) -> usize {
        let mut taken = 0;
        while let Ok(trip) =
            self.next.fetch_update(Relaxed, Relaxed, |next| (next < self.count).then_some(next + 1))
        {
            // SAFETY: the owner waits in `share` until this trip is counted as ended.
            unsafe { (*self.body)(trip) };
            taken += 1;
        }
        taken
    }

    /// Gives whether they were the last.
    fn end_trips(&self, taken: usize) -> bool {
        taken != 0 && self.ended.fetch_add(taken, Release) + taken == self.count
    }

    fn wait(&self) {
        let has_ended = || self.ended.load(Acquire) == self.count;
        spin_until(has_ended);
        waits::for_work(has_ended);
    }
}
