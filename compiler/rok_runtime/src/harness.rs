//! Runs the one test or benchmark that `rokc` names in `ROK_HARNESS`.
//!
//! The variable holds an index. For a benchmark, the number of samples and the calls in each follow, where
//! zero calls means as many as fill [`SAMPLE_NANOSECONDS`].

use core::ffi::{CStr, c_char, c_int};

use crate::fatal::fail;
use crate::process::{rok_clock, rok_exit};

const SAMPLE_NANOSECONDS: u64 = 10_000_000;

unsafe extern "C" {
    fn dprintf(file: c_int, format: *const c_char, ...) -> c_int;
}

type Entry = extern "C" fn() -> c_int;

/// # Safety
/// `entries` ends with a null pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_run_entry(entries: *const Option<Entry>) -> c_int {
    // SAFETY: `getenv` takes a C string, and gives one or null.
    let request =
        unsafe { libc::getenv(c"ROK_HARNESS".as_ptr()).as_ref().map(|start| CStr::from_ptr(start)) };
    let request = request.and_then(|request| request.to_str().ok()).unwrap_or("");
    let mut numbers = request.split(' ').map_while(|number| number.parse::<u64>().ok());
    // SAFETY: reading stops at the null pointer.
    let mut entries = (0..).map_while(|index| unsafe { entries.add(index).read() });
    let Some(entry) = numbers.next().and_then(|index| entries.nth(index as usize)) else {
        fail(&[b"fatal error: only `rokc test` and `rokc bench` can run this program"])
    };
    let (Some(samples), Some(calls)) = (numbers.next(), numbers.next()) else { return entry() };
    measure(entry, samples, if calls == 0 { calibrate(entry) } else { calls });
    0
}

fn calibrate(entry: Entry) -> u64 {
    let mut calls = 1;
    loop {
        let elapsed = time(entry, calls);
        if elapsed >= SAMPLE_NANOSECONDS / 10 {
            return (calls * SAMPLE_NANOSECONDS / elapsed).max(1);
        }
        calls *= 4;
    }
}

fn measure(entry: Entry, samples: u64, calls: u64) {
    // A first sample warms the caches, and is dropped.
    time(entry, calls);
    for _ in 0..samples {
        let each = time(entry, calls) as f64 / calls as f64;
        // SAFETY: the format takes one `double`.
        unsafe { dprintf(libc::STDERR_FILENO, c"\nrok-harness-sample %f\n".as_ptr(), each) };
    }
}

fn time(entry: Entry, calls: u64) -> u64 {
    let start = rok_clock(libc::CLOCK_MONOTONIC);
    if let Some(failure) = (0..calls).map(|_| entry()).find(|code| *code != 0) {
        rok_exit(failure);
    }
    rok_clock(libc::CLOCK_MONOTONIC).abs_diff(start)
}
