//! Stops the other threads that run rok code for a collection, and shows the collector what they hold.
//!
//! A library cannot take an ordinary signal for this: its host may handle, block or wait for any of them, at any
//! time, and so may a second rok library. So it shares the signal that glibc keeps for `setuid`. glibc lets no
//! program block that one or replace its handler (see nptl(7)). Our handler passes on whatever this copy of the
//! runtime did not send, to glibc or to the rok library that was loaded before.

use core::cell::Cell;
use core::ffi::{c_int, c_long, c_void};
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::SeqCst;

use crate::embedding;
use crate::global::Global;
use crate::lock::Once;
use crate::syscalls::{self, syscall};
use crate::threads::{self, Thread};

unsafe extern "C" {
    fn GC_push_all_eager(start: usize, end: usize);
}

const SIGNAL: usize = 33;
/// A function may keep values this far below its stack pointer.
const RED_ZONE: usize = 128;
/// How many nanoseconds a thread has to answer, at first and at most.
const MIN_TIMEOUT: i64 = 4_000_000;
const MAX_TIMEOUT: i64 = 500_000_000;

/// Not in rok code.
const OUTSIDE: u32 = 0;
/// Outside, and to stay so until the collection ends.
const BARRED: u32 = 1;
const RUNNING: u32 = 2;
/// Running, with the signal on its way.
const ASKED: u32 = 3;
/// Asleep in the handler until the collection ends.
const STOPPED: u32 = 4;

/// What a thread and the collector tell each other.
pub struct Activity {
    state: AtomicU32,
    /// While it is stopped, where its registers and its frames start and end.
    roots: Cell<[(usize, usize); 2]>,
}

impl Activity {
    fn change(&self, from: u32, to: u32) -> bool {
        self.state.compare_exchange(from, to, SeqCst, SeqCst).is_ok()
    }

    pub fn enter(&self) {
        while !self.change(OUTSIDE, RUNNING) {
            syscalls::wait(&self.state, BARRED, None);
        }
    }

    /// A signal that is on its way arrives first, so that it interrupts nothing of the host's.
    pub fn leave(&self) {
        while !self.change(RUNNING, OUTSIDE) {
            syscalls::pause();
        }
    }
}

/// The signals that the collecting thread had blocked.
static MASK_BEFORE_STOP: Global<u64> = Global::new(0);

/// Returns when no other thread can run rok code. The caller holds the collector's lock.
pub fn stop() {
    let mut timeout = MIN_TIMEOUT;
    // Two copies of the runtime may each wait for a thread that the other holds. One of them must let go.
    while !try_to_stop(timeout) {
        resume();
        syscalls::pause();
        timeout = MAX_TIMEOUT.min(2 * timeout);
    }
}

fn try_to_stop(timeout: i64) -> bool {
    if threads::others().next().is_none() {
        return true;
    }
    // Stopped by another collector's signal, this thread could not let go. An overflow must still be reported.
    MASK_BEFORE_STOP.set(change_mask(libc::SIG_BLOCK, !set_of(libc::SIGSEGV as usize)));
    threads::others().for_each(ask_to_stop);
    threads::others().map(|thread| &thread.activity.state).all(|state| {
        while state.load(SeqCst) == ASKED && !syscalls::wait(state, ASKED, Some(timeout)) {}
        matches!(state.load(SeqCst), BARRED | STOPPED)
    })
}

fn ask_to_stop(thread: &Thread) {
    while !thread.activity.change(OUTSIDE, BARRED) {
        if thread.activity.change(RUNNING, ASKED) {
            if send_signal(thread) == -c_long::from(libc::ESRCH) {
                // It ended without telling libc.
                thread.activity.change(ASKED, BARRED);
            }
            return;
        }
    }
}

pub fn resume() {
    if threads::others().next().is_none() {
        return;
    }
    for Activity { state, .. } in threads::others().map(|thread| &thread.activity) {
        let released = |state| match state {
            BARRED => Some(OUTSIDE),
            ASKED | STOPPED => Some(RUNNING),
            _ => None,
        };
        if state.fetch_update(SeqCst, SeqCst, released).is_ok() {
            syscalls::wake_all(state);
        }
    }
    change_mask(libc::SIG_SETMASK, MASK_BEFORE_STOP.get());
}

/// The collector calls this while the world is stopped. It scans the caller's stack itself.
pub extern "C" fn push_roots() {
    threads::current().free_lists.forget();
    for slot in threads::others().chain([threads::current()]).map(|thread| thread.library.as_ptr().addr()) {
        // SAFETY: the slot is one word of a thread's record.
        unsafe { GC_push_all_eager(slot, slot + size_of::<usize>()) };
    }
    for thread in threads::others() {
        if thread.activity.state.load(SeqCst) != STOPPED {
            thread.free_lists.forget();
            continue;
        }
        // It may have been stopped in the middle of taking an object.
        thread.free_lists.mark();
        for (start, end) in thread.activity.roots.get() {
            // SAFETY: the thread sleeps below these parts of its stacks.
            unsafe { GC_push_all_eager(start, end) };
        }
    }
}

/// Where the registers and the frames of the stopped threads start and end.
pub fn stopped_roots() -> impl Iterator<Item = (usize, usize)> {
    let stopped = threads::others().filter(|thread| thread.activity.state.load(SeqCst) == STOPPED);
    stopped.flat_map(|thread| thread.activity.roots.get())
}

/// The kernel's `siginfo_t`, as `sigqueue` fills it in.
#[repr(C)]
struct Request {
    signal: c_int,
    error: c_int,
    code: c_int,
    sender: u64,
    runtime: usize,
    rest: [u64; 12],
}

/// The kernel's `struct sigaction`, which differs from glibc's.
#[derive(Clone, Copy)]
#[repr(C)]
struct Action {
    handler: usize,
    flags: u64,
    restorer: usize,
    mask: u64,
}

type Handler = unsafe extern "C" fn(c_int, *const Request, *mut c_void);

static PREVIOUS_HANDLER: Global<usize> = Global::new(libc::SIG_DFL);

/// Differs for each copy of the runtime in the process.
fn this_runtime() -> usize {
    (&raw const PREVIOUS_HANDLER).addr()
}

fn send_signal(thread: &Thread) -> c_long {
    let (signal, runtime) = (SIGNAL as c_int, this_runtime());
    let request = Request { signal, error: 0, code: libc::SI_QUEUE, sender: 0, runtime, rest: [0; 12] };
    // SAFETY: the request has the size and the layout of a `siginfo_t`.
    unsafe {
        let (process, request) = (libc::getpid() as usize, &raw const request as usize);
        syscall(libc::SYS_rt_tgsigqueueinfo, [process, thread.id.get() as usize, SIGNAL, request])
    }
}

/// For a thread whose signals were blocked without glibc's help.
pub fn accept_stop_signal() {
    change_mask(libc::SIG_UNBLOCK, set_of(SIGNAL));
}

fn set_of(signal: usize) -> u64 {
    1 << (signal - 1)
}

/// Gives the mask from before.
fn change_mask(how: c_int, set: u64) -> u64 {
    let mut before = 0u64;
    let arguments = [how as usize, &raw const set as usize, &raw mut before as usize, size_of_val(&set)];
    // SAFETY: both sets have the size that is given.
    unsafe { syscall(libc::SYS_rt_sigprocmask, arguments) };
    before
}

/// Called before two threads are first inside together. By then glibc, having started a thread, has installed
/// its own handler.
pub fn prepare_to_stop_threads() {
    static INSTALLED: Once = Once::new();
    embedding::stay_loaded();
    INSTALLED.call(install_handler);
}

extern "C" fn install_handler() {
    let swap = |new: Option<&Action>| {
        let mut old = Action { handler: libc::SIG_DFL, flags: 0, restorer: 0, mask: 0 };
        let new = new.map_or(0, |action| &raw const *action as usize);
        // SAFETY: both actions have the kernel's layout, and the first may be null.
        unsafe { syscall(libc::SYS_rt_sigaction, [SIGNAL, new, &raw mut old as usize, size_of::<u64>()]) };
        PREVIOUS_HANDLER.set(old.handler);
        old
    };
    let previous = swap(None);
    let flags = previous.flags | (libc::SA_SIGINFO | libc::SA_RESTART | libc::SA_ONSTACK) as u64;
    swap(Some(&Action { handler: on_signal as Handler as usize, flags, mask: u64::MAX, ..previous }));
}

/// # Safety
/// The arguments are those that the kernel gives a handler.
unsafe extern "C" fn on_signal(signal: c_int, request: *const Request, context: *mut c_void) {
    // SAFETY: the caller's promise. Both glibc's handler and another runtime's have this type.
    unsafe {
        if (*request).code == libc::SI_QUEUE && (*request).runtime == this_runtime() {
            if let Some(thread) = threads::current_if_known() {
                stop_here(thread, &*context.cast());
            }
        } else if !matches!(PREVIOUS_HANDLER.get(), libc::SIG_DFL | libc::SIG_IGN) {
            core::mem::transmute::<usize, Handler>(PREVIOUS_HANDLER.get())(signal, request, context);
        }
    }
}

/// The kernel has saved every register, from `context` up to the end of the signal's frame.
fn stop_here(thread: &Thread, context: &libc::ucontext_t) {
    let activity = &thread.activity;
    let (registers, top) = ((&raw const *context).addr(), thread.stack_top.get().addr());
    let bottom = context.uc_mcontext.gregs[libc::REG_RSP as usize] as usize;
    let spare = context.uc_stack.ss_sp.addr()..context.uc_stack.ss_sp.addr() + context.uc_stack.ss_size;
    let has_changed_stack = spare.contains(&registers) && !spare.contains(&bottom);
    let frame_end = if has_changed_stack { spare.end } else { bottom };
    activity.roots.set([(registers, frame_end), (bottom - RED_ZONE, top)]);
    // In another handler on the spare stack, nothing tells where the rok frames end. The collector asks again.
    let is_lost = spare.contains(&bottom) && !spare.contains(&top);
    if activity.change(ASKED, if is_lost { RUNNING } else { STOPPED }) {
        syscalls::wake_all(&activity.state);
        while activity.state.load(SeqCst) == STOPPED {
            syscalls::wait(&activity.state, STOPPED, None);
        }
    }
}
