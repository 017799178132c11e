//! Turns signals into bytes in a pipe, so that a program's handlers run on an ordinary thread.

use core::ffi::c_int;
use core::ptr::null_mut;
use core::sync::atomic::AtomicI32;
use core::sync::atomic::Ordering::SeqCst;

use crate::files::rok_errno;
use crate::syscalls::syscall;

static PIPE: AtomicI32 = AtomicI32::new(-1);

extern "C" fn forward(signal: c_int) {
    let byte = signal as u8;
    // SAFETY: the byte is readable. A full pipe loses the signal, as the kernel loses one that is pending already.
    unsafe { syscall(libc::SYS_write, [PIPE.load(SeqCst) as usize, &raw const byte as usize, 1, 0]) };
}

/// From now on, the number of this signal is written to `pipe` whenever it comes.
#[unsafe(no_mangle)]
pub extern "C" fn rok_forward_signal(signal: c_int, pipe: c_int) -> c_int {
    PIPE.store(pipe, SeqCst);
    // SAFETY: a zeroed `sigaction` blocks nothing, and the handler makes one system call.
    unsafe {
        libc::fcntl(pipe, libc::F_SETFL, libc::O_NONBLOCK);
        let mut action: libc::sigaction = core::mem::zeroed();
        action.sa_sigaction = forward as *const () as usize;
        action.sa_flags = libc::SA_RESTART | libc::SA_ONSTACK;
        if libc::sigaction(signal, &raw const action, null_mut()) == 0 { 0 } else { -rok_errno() }
    }
}
