//! The size of the stack, and the report when a program runs out of it.

use core::cell::UnsafeCell;
use core::ffi::{c_int, c_void};
use core::mem::zeroed;
use core::ptr::{null, null_mut};

use crate::fatal::fail;
use crate::global::Global;
use crate::streams::{flush_before_failing, write_to_stderr};
use crate::threads;

/// Arrays are values and live on the stack. Linux leaves at least twice this much for it to grow into.
const MIN_STACK_SIZE: libc::rlim_t = 64 << 20;
/// The most that a stack without a limit is taken to reach.
const MAX_STACK_SIZE: libc::rlim_t = 1 << 40;
/// A fault this far beyond the limit is still taken for an overflow, by a large frame.
const OVERSHOOT: usize = 16 << 20;
/// On any thread, a fault this near the stack pointer is an overflow.
const PROBE_REACH: usize = 4096;

/// Where a thread's signal handlers run, since the report of an overflow finds no space on its own stack.
#[repr(transparent)]
pub struct HandlerStack(UnsafeCell<[u8; 64 << 10]>);

impl HandlerStack {
    /// Gives it to the calling thread, unless that has one.
    pub fn install(&self) {
        if handler_stack().ss_flags & libc::SS_DISABLE != 0 {
            let stack = libc::stack_t { ss_sp: self.0.get().cast(), ss_flags: 0, ss_size: size_of::<Self>() };
            // SAFETY: the memory lasts until `uninstall`, and has no other use.
            unsafe { libc::sigaltstack(&raw const stack, null_mut()) };
        }
    }

    pub fn uninstall(&self) {
        let stack = handler_stack();
        if stack.ss_sp == self.0.get().cast() {
            // SAFETY: disabling the stack has no preconditions.
            unsafe { libc::sigaltstack(&libc::stack_t { ss_flags: libc::SS_DISABLE, ..stack }, null_mut()) };
        }
    }
}

fn handler_stack() -> libc::stack_t {
    let mut stack = libc::stack_t { ss_sp: null_mut(), ss_flags: 0, ss_size: 0 };
    // SAFETY: `stack` is writable.
    unsafe { libc::sigaltstack(null(), &raw mut stack) };
    stack
}

static STACK_TOP: Global<usize> = Global::new(0);
static STACK_SIZE: Global<usize> = Global::new(0);

pub fn guard_stack() {
    let marker = 0u8;
    STACK_TOP.set((&raw const marker).addr());
    STACK_SIZE.set(raise_stack_limit().min(MAX_STACK_SIZE) as usize);
    threads::current().handler_stack.install();
    // SAFETY: the structure is valid when zeroed.
    unsafe {
        let mut action: libc::sigaction = zeroed();
        action.sa_sigaction = on_fault as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGSEGV, &raw const action, null_mut());
    }
}

fn raise_stack_limit() -> libc::rlim_t {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both calls are given a valid `rlimit`.
    unsafe {
        libc::getrlimit(libc::RLIMIT_STACK, &raw mut limit);
        limit.rlim_cur = limit.rlim_cur.max(MIN_STACK_SIZE).min(limit.rlim_max);
        libc::setrlimit(libc::RLIMIT_STACK, &raw const limit);
    }
    limit.rlim_cur
}

/// Returning repeats the faulting access, which then kills the process.
extern "C" fn on_fault(_signal: c_int, information: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a valid `siginfo_t` to a handler that has `SA_SIGINFO`.
    let address = unsafe { (*information).si_addr() }.addr();
    // SAFETY: it passes the interrupted thread's registers too.
    let registers = unsafe { (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs };
    let is_at_stack_pointer = address.abs_diff(registers[libc::REG_RSP as usize] as usize) <= PROBE_REACH;
    if is_at_stack_pointer || STACK_TOP.get().wrapping_sub(address) <= STACK_SIZE.get() + OVERSHOOT {
        fail(&[b"fatal error: stack overflow"]);
    }
    flush_before_failing();
    write_to_stderr(b"fatal error: invalid memory access\n");
    // SAFETY: restoring the default action has no preconditions.
    unsafe { libc::signal(libc::SIGSEGV, libc::SIG_DFL) };
}
