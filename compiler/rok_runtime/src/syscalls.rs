//! System calls that leave `errno` alone, because they run between a C call and rok's reading of its error.

use core::arch::asm;
use core::ffi::c_long;
use core::ptr::{from_ref, null};
use core::sync::atomic::AtomicU32;

/// Gives a negated `errno` on failure.
///
/// # Safety
/// The arguments are those that the call needs.
pub unsafe fn syscall(number: c_long, [first, second, third, fourth]: [usize; 4]) -> c_long {
    let result;
    // SAFETY: the caller's promise, and the kernel changes only these registers.
    unsafe {
        asm!(
            "syscall",
            inlateout("rax") number => result,
            in("rdi") first, in("rsi") second, in("rdx") third, in("r10") fourth,
            lateout("rcx") _, lateout("r11") _,
            options(nostack),
        );
    }
    result
}

/// Sleeps if `word` holds `value`, until it is woken or for at most `nanoseconds`, which is under a second.
/// Gives whether the time ran out.
pub fn wait(word: &AtomicU32, value: u32, nanoseconds: Option<i64>) -> bool {
    let limit = nanoseconds.map(|tv_nsec| libc::timespec { tv_sec: 0, tv_nsec });
    let limit = limit.as_ref().map_or(null(), from_ref);
    let operation = (libc::FUTEX_WAIT | libc::FUTEX_PRIVATE_FLAG) as usize;
    let arguments = [word.as_ptr() as usize, operation, value as usize, limit as usize];
    // SAFETY: the word is valid, and so is the limit unless it is null.
    unsafe { syscall(libc::SYS_futex, arguments) == -c_long::from(libc::ETIMEDOUT) }
}

pub fn wake_all(word: &AtomicU32) {
    let operation = (libc::FUTEX_WAKE | libc::FUTEX_PRIVATE_FLAG) as usize;
    // SAFETY: the word is valid.
    unsafe { syscall(libc::SYS_futex, [word.as_ptr() as usize, operation, i32::MAX as usize, 0]) };
}

/// Gives other threads a moment, even those of a lower priority or on another core.
pub fn pause() {
    wait(&AtomicU32::new(0), 0, Some(50_000));
}
