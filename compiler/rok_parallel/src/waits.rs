//! Waiting for another thread, and noticing when every thread is doing so.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::per_process::PerProcess;
use crate::runtime::{fail, rok_count_threads};
use crate::{pool, tasks};

/// A thread that leaves rok code announces nothing, so the sleepers look for a deadlock this often.
const CHECK_INTERVAL: Duration = Duration::from_millis(50);

static WAITS: PerProcess<Waits> = PerProcess::new();

#[derive(Default)]
struct Waits {
    /// Held to make a change that a thread may be waiting for.
    sleepers: Mutex<Sleepers>,
    changed: Condvar,
}

/// The threads that have seen the latest change, and still wait.
#[derive(Default)]
struct Sleepers {
    changes: u64,
    count: usize,
    workers: usize,
    /// Whether one waits for a group to fill. In a deadlock that is the cause, so it is the one to report.
    has_group: bool,
}

impl Waits {
    fn lock(&self) -> MutexGuard<'_, Sleepers> {
        self.sleepers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Sleepers {
    /// Starts a queued task instead, if one lacks only a thread.
    fn are_deadlocked(&self) -> bool {
        // In this order, since a job leaves the first count only once it is in the second.
        !pool::will_start_job(self.workers)
            && self.count == rok_count_threads()
            && !tasks::start_next_on_spare()
    }
}

pub fn announce<T>(change: impl FnOnce() -> T) -> T {
    let waits = WAITS.get();
    let mut sleepers = waits.lock();
    if sleepers.count != 0 {
        *sleepers = Sleepers { changes: sleepers.changes + 1, ..Sleepers::default() };
        waits.changed.notify_all();
    }
    change()
}

/// Waits for work that a thread has been given. Whoever makes `has_ended` hold must announce it.
pub fn for_work(has_ended: impl Fn() -> bool) {
    if !sleep_until(has_ended, false) {
        fail(
            "panic: deadlock: waiting for parallel work that no thread can end, such as one lost in a `fork`",
        );
    }
}

/// Gives whether `is_full` came to hold.
pub fn for_group(is_full: impl Fn() -> bool) -> bool {
    sleep_until(is_full, true)
}

fn sleep_until(holds: impl Fn() -> bool, is_group: bool) -> bool {
    if holds() {
        return true;
    }
    let waits = WAITS.get();
    let mut sleepers = waits.lock();
    while !holds() {
        sleepers.count += 1;
        sleepers.workers += usize::from(pool::is_worker());
        sleepers.has_group |= is_group;
        let changes = sleepers.changes;
        while sleepers.changes == changes {
            if sleepers.are_deadlocked() && (is_group || !sleepers.has_group) {
                return false;
            }
            let woken = waits.changed.wait_timeout(sleepers, CHECK_INTERVAL);
            sleepers = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
    }
    true
}
