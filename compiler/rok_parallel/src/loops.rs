//! Loops whose iterations (trips) are divided between the calling thread and the pool.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::thread;

use crate::per_process::PerProcess;
use crate::{Environment, gpu, pool, waits};

/// The last trips usually end sooner than a thread that slept would wake.
const YIELDS_BEFORE_SLEEP: usize = 200;

static COUNTS: PerProcess<Counts> = PerProcess::new();

#[derive(Default)]
struct Counts {
    /// Helpers that no thread has taken up yet. While the pool is busy, more of them would only pile up.
    queued_helpers: AtomicUsize,
    running_loops: AtomicUsize,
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
    let shared = Arc::new(Loop {
        // SAFETY: only the lifetime changes. This call outlasts every trip, and a late helper finds none left.
        body: unsafe { std::mem::transmute::<&dyn Fn(usize), *const dyn Fn(usize)>(body) },
        count,
        next: AtomicUsize::new(0),
        ended: AtomicUsize::new(0),
    });
    let counts = COUNTS.get();
    counts.running_loops.fetch_add(1, Relaxed);
    let idle = (pool::size() - 1).saturating_sub(counts.queued_helpers.load(Relaxed));
    (0..idle.min(count - 1)).for_each(|_| call_helper(Arc::clone(&shared), counts));
    shared.take_trips();
    shared.wait();
    counts.running_loops.fetch_sub(1, Relaxed);
}

fn call_helper(shared: Arc<Loop>, counts: &'static Counts) {
    counts.queued_helpers.fetch_add(1, Relaxed);
    pool::spawn(move || {
        counts.queued_helpers.fetch_sub(1, Relaxed);
        if shared.take_trips() {
            waits::announce(|| ());
        }
    });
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
    /// Gives whether this thread was the last to end a trip.
    fn take_trips(&self) -> bool {
        let mut taken = 0;
        while let Ok(trip) =
            self.next.fetch_update(Relaxed, Relaxed, |next| (next < self.count).then_some(next + 1))
        {
            // SAFETY: the owner waits in `share` until this trip is counted as ended.
            unsafe { (*self.body)(trip) };
            taken += 1;
        }
        taken != 0 && self.ended.fetch_add(taken, Release) + taken == self.count
    }

    fn wait(&self) {
        let has_ended = || self.ended.load(Acquire) == self.count;
        (0..YIELDS_BEFORE_SLEEP).take_while(|_| !has_ended()).for_each(|_| thread::yield_now());
        waits::for_work(has_ended);
    }
}
