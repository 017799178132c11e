//! Start-up and exit, and what a program learns from its surroundings: arguments, clocks and hash keys.

use core::ffi::{c_char, c_int};
use core::ptr::null;

use crate::global::Global;
use crate::{overflow, streams};

static ARGUMENTS: Global<*const *const c_char> = Global::new(null());

/// Secret keys that differ in each run, so that nobody can choose keys that collide in a `Dict`.
#[unsafe(export_name = "rok_hash_keys")]
static HASH_KEYS: Global<[u64; 2]> = Global::new([0; 2]);

/// A shared library leaves all this to its host.
pub fn start_executable(arguments: *const *const c_char) {
    ARGUMENTS.set(arguments);
    streams::start();
    overflow::guard_stack();
}

pub fn is_executable() -> bool {
    !ARGUMENTS.get().is_null()
}

pub fn choose_hash_keys() {
    // SAFETY: Linux gives every process sixteen random bytes, at the address in `AT_RANDOM`.
    let [low, high] = unsafe { (libc::getauxval(libc::AT_RANDOM) as *const [u64; 2]).read_unaligned() };
    // libc takes its stack canary from the same bytes, so a hash must not give them away.
    HASH_KEYS.set([fold_multiply(low, high | 1), fold_multiply(high.rotate_left(29), low | 1)]);
}

fn fold_multiply(left: u64, right: u64) -> u64 {
    let product = u128::from(left) * u128::from(right);
    (product >> 64) as u64 ^ product as u64
}

/// Flushes the output, and ends the program.
#[unsafe(no_mangle)]
pub extern "C" fn rok_exit(code: c_int) -> ! {
    streams::rok_stdout_flush();
    // SAFETY: `exit` has no preconditions.
    unsafe { libc::exit(code) }
}

/// C's `argv`, which ends with a null pointer.
#[unsafe(no_mangle)]
pub extern "C" fn rok_arguments() -> *const *const c_char {
    if is_executable() { ARGUMENTS.get() } else { const { &null() } }
}

/// The nanoseconds on the Linux clock with that number.
#[unsafe(no_mangle)]
pub extern "C" fn rok_clock(clock: libc::clockid_t) -> i64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(clock, &raw mut time) };
    time.tv_sec.saturating_mul(1_000_000_000).saturating_add(time.tv_nsec)
}
