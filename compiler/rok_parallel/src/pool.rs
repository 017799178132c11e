//! The threads, which start when there is first work for them.

use std::sync::LazyLock;

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::runtime::{fail, rok_adopt_thread, rok_expect_threads};

/// As much as the main thread has. Only the pages that are touched take memory.
const STACK_SIZE: usize = 64 << 20;
const MOST_THREADS: usize = 1024;

static SIZE: LazyLock<usize> = LazyLock::new(choose_size);
static POOL: LazyLock<ThreadPool> = LazyLock::new(start);

pub fn size() -> usize {
    *SIZE
}

pub fn spawn(job: impl FnOnce() + Send + 'static) {
    POOL.spawn_fifo(job);
}

pub fn is_worker() -> bool {
    rayon_core::current_thread_index().is_some()
}

fn choose_size() -> usize {
    let Some(written) = std::env::var_os("ROK_NUM_THREADS").filter(|written| !written.is_empty()) else {
        return std::thread::available_parallelism().map_or(1, usize::from);
    };
    match written.to_str().and_then(|text| text.parse().ok()) {
        Some(size @ 1..=MOST_THREADS) => size,
        _ => fail(&format!(
            "fatal error: ROK_NUM_THREADS is `{}`, and must be a number from 1 to {MOST_THREADS}",
            written.display()
        )),
    }
}

fn start() -> ThreadPool {
    rok_expect_threads(crate::tasks::wait_for_all);
    let builder = ThreadPoolBuilder::new().num_threads(size()).stack_size(STACK_SIZE);
    builder.start_handler(|_| rok_adopt_thread()).build().unwrap_or_else(|error| {
        fail(&format!("fatal error: cannot start {} threads: {error}; set ROK_NUM_THREADS lower", size()))
    })
}
