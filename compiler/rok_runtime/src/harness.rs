//! Runs the one test or benchmark that `rokc` names in `ROK_HARNESS`.
//!
//! The variable holds an index. For a benchmark, the number of samples and the calls in each follow, where
//! zero calls means as many as fill [`SAMPLE_NANOSECONDS`].

use core::ffi::{CStr, c_char, c_int};

use crate::fatal::fail;
use crate::global::Global;
use crate::process::rok_clock;

const SAMPLE_NANOSECONDS: u64 = 10_000_000;

unsafe extern "C" {
    fn dprintf(file: c_int, format: *const c_char, ...) -> c_int;
}

type Entry = extern "C" fn() -> c_int;

/// What the last batch of calls was for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Unstarted,
    Calibration,
    /// It warms the caches, and is dropped.
    WarmUp,
    Sample,
}

static PHASE: Global<Phase> = Global::new(Phase::Unstarted);
static SAMPLES_LEFT: Global<u64> = Global::new(0);
static CALLS: Global<u64> = Global::new(0);
static BATCH_START: Global<i64> = Global::new(0);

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
    SAMPLES_LEFT.set(numbers.next().unwrap_or(0));
    CALLS.set(numbers.next().unwrap_or(0));
    // A benchmark that takes a `Bench` uses up the samples in this call.
    let mut code = entry();
    while let (0, calls @ 1..) = (code, rok_next_batch()) {
        code = (0..calls).map(|_| entry()).find(|code| *code != 0).unwrap_or(0);
    }
    code
}

/// Ends a batch of calls and starts the next. Gives how many calls that has, or zero once all is measured.
#[unsafe(no_mangle)]
pub extern "C" fn rok_next_batch() -> u64 {
    let (elapsed, calls) = (rok_clock(libc::CLOCK_MONOTONIC).abs_diff(BATCH_START.get()), CALLS.get());
    let (phase, calls) = match PHASE.get() {
        _ if SAMPLES_LEFT.get() == 0 => return 0,
        Phase::Unstarted if calls == 0 => (Phase::Calibration, 1),
        Phase::Unstarted => (Phase::WarmUp, calls),
        Phase::Calibration if elapsed < SAMPLE_NANOSECONDS / 10 => (Phase::Calibration, calls * 4),
        Phase::Calibration => (Phase::WarmUp, (calls * SAMPLE_NANOSECONDS / elapsed).max(1)),
        Phase::WarmUp => (Phase::Sample, calls),
        Phase::Sample => {
            let each = elapsed as f64 / calls as f64;
            // SAFETY: the format takes one `double`.
            unsafe { dprintf(libc::STDERR_FILENO, c"\nrok-harness-sample %f\n".as_ptr(), each) };
            SAMPLES_LEFT.set(SAMPLES_LEFT.get() - 1);
            (Phase::Sample, if SAMPLES_LEFT.get() == 0 { 0 } else { calls })
        }
    };
    PHASE.set(phase);
    CALLS.set(calls);
    BATCH_START.set(rok_clock(libc::CLOCK_MONOTONIC));
    calls
}
