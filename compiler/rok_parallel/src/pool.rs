//! The threads, which start when there is first work for them.

use std::mem::zeroed;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::per_process::PerProcess;
use crate::runtime::{fail, inside_rok, rok_expect_pool};
use crate::tasks;

/// As much as the main thread has. Only the pages that are touched take memory.
const STACK_SIZE: usize = 64 << 20;
const MAX_THREADS: usize = 1024;
/// A thread raises these itself, and a profiler's must reach the thread that is at work.
const OWN_SIGNALS: [libc::c_int; 7] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGSYS, libc::SIGTRAP, libc::SIGPROF];

static POOL: PerProcess<Pool> = PerProcess::new();

struct Pool {
    size: usize,
    threads: OnceLock<ThreadPool>,
    /// Jobs that have yet to start.
    queued: AtomicUsize,
    starting_spares: AtomicUsize,
}

impl Default for Pool {
    fn default() -> Self {
        Self { size: choose_size(), threads: OnceLock::new(), queued: 0.into(), starting_spares: 0.into() }
    }
}

pub fn size() -> usize {
    POOL.get().size
}

pub fn spawn(job: impl FnOnce() + Send + 'static) {
    let pool = POOL.get();
    pool.threads.get_or_init(start).spawn_fifo(counted(&pool.queued, job));
}

/// Runs a job on a thread of its own, for when every worker is waiting.
pub fn spawn_spare(job: impl FnOnce() + Send + 'static) {
    let job = counted(&POOL.get().starting_spares, job);
    if let Err(error) = starting_threads(|| std::thread::Builder::new().stack_size(STACK_SIZE).spawn(job)) {
        fail(&format!("fatal error: cannot start a thread: {error}"));
    }
}

/// Counts a job in `waiting` until the runtime counts its thread.
fn counted(waiting: &'static AtomicUsize, job: impl FnOnce() + Send) -> impl FnOnce() + Send {
    waiting.fetch_add(1, SeqCst);
    move || {
        inside_rok(|| {
            waiting.fetch_sub(1, SeqCst);
            job();
        });
    }
}

/// Whether a job is about to start, given how many workers cannot take one.
pub fn will_start_job(busy_workers: usize) -> bool {
    let pool = POOL.get();
    pool.starting_spares.load(SeqCst) != 0 || (pool.queued.load(SeqCst) != 0 && busy_workers < pool.size)
}

pub fn has_queued_jobs() -> bool {
    POOL.get().queued.load(SeqCst) != 0
}

pub fn is_worker() -> bool {
    POOL.get().threads.get().is_some_and(|threads| threads.current_thread_index().is_some())
}

fn choose_size() -> usize {
    let Some(written) = std::env::var_os("ROK_NUM_THREADS").filter(|written| !written.is_empty()) else {
        return std::thread::available_parallelism().map_or(1, usize::from);
    };
    match written.to_str().and_then(|text| text.parse().ok()) {
        Some(size @ 1..=MAX_THREADS) => size,
        _ => fail(&format!(
            "fatal error: ROK_NUM_THREADS is `{}`, and must be a number from 1 to {MAX_THREADS}",
            written.display()
        )),
    }
}

fn start() -> ThreadPool {
    let builder = ThreadPoolBuilder::new().num_threads(size()).stack_size(STACK_SIZE);
    starting_threads(|| builder.build()).unwrap_or_else(|error| {
        fail(&format!("fatal error: cannot start {} threads: {error}; set ROK_NUM_THREADS lower", size()))
    })
}

/// A library's threads inherit a mask that blocks the host's signals, which then go to the host's own threads.
fn starting_threads<T>(start: impl FnOnce() -> T) -> T {
    if !rok_expect_pool(&tasks::FOR_RUNTIME) {
        return start();
    }
    // SAFETY: a set is valid when zeroed, and each call is given valid sets.
    unsafe {
        let (mut blocked, mut before): (libc::sigset_t, libc::sigset_t) = (zeroed(), zeroed());
        libc::sigfillset(&raw mut blocked);
        for signal in OWN_SIGNALS {
            libc::sigdelset(&raw mut blocked, signal);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const blocked, &raw mut before);
        let started = start();
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const before, null_mut());
        started
    }
}
