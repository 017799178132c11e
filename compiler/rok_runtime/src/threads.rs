//! The threads that run rok code.
//!
//! Whoever started a thread, it calls [`rok_enter`] before rok code and [`rok_leave`] after: around `main`, each
//! function that C calls, and each job of the pool. In between it is *inside*, and the collector stops it and
//! scans that part of its stack. A thread that is outside is never disturbed.

use core::arch::{asm, global_asm};
use core::cell::Cell;
use core::ffi::c_void;
use core::iter::successors;
use core::ptr::{self, from_ref, null, null_mut};
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicU8, AtomicU64};

use crate::fatal::{fail, rok_out_of_memory};
use crate::free_lists::FreeLists;
use crate::global::Global;
use crate::lock::Once;
use crate::overflow::HandlerStack;
use crate::world::{self, Activity};
use crate::{collector, fork, process};

/// Valid when zeroed. It lasts from a thread's first entry to its end.
#[repr(C)]
pub struct Thread {
    pub(crate) free_lists: FreeLists,
    /// Above every rok frame, or null while the thread is outside.
    pub(crate) stack_top: Cell<*mut usize>,
    pub(crate) activity: Activity,
    pub(crate) id: Cell<libc::pid_t>,
    /// What the standard library keeps for this thread, on the collector's heap.
    pub(crate) library: Cell<*mut c_void>,
    pub(crate) name: Cell<(*const u8, usize)>,
    pub(crate) catcher: Cell<*const crate::catch::Catcher>,
    last_census: Cell<u64>,
    next: Cell<*const Thread>,
    pub(crate) handler_stack: HandlerStack,
}

/// The collector's lock guards the list.
static FIRST: Global<*const Thread> = Global::new(null());

/// The number of threads that are inside, plus [`ENTRY`] for each time that one entered.
static CENSUS: AtomicU64 = AtomicU64::new(0);
const ENTRY: u64 = 1 << 24;

/// Its destructor runs when a thread ends.
static KEY: Global<Option<libc::pthread_key_t>> = Global::new(None);

// The calling thread's `Thread`. Without `std`, stable Rust has no thread-local variables.
global_asm!(
    ".pushsection .tbss, \"awT\", @nobits",
    ".balign 8",
    ".globl rok_thread",
    ".hidden rok_thread",
    ".type rok_thread, @object",
    "rok_thread: .zero 8",
    ".popsection",
);

/// Where `rok_thread` is, from the thread pointer. In an executable, the linker makes this a constant.
#[inline(always)]
fn offset_of_current() -> isize {
    let offset;
    // SAFETY: this is the ABI's sequence for a TLS descriptor. Some versions of glibc fail to preserve vector
    // registers in it, and no caller has a value in one.
    unsafe {
        asm!(
            "leaq rok_thread@tlsdesc(%rip), %rax",
            "call *rok_thread@tlscall(%rax)",
            out("rax") offset,
            options(att_syntax, pure, nomem),
        );
    }
    offset
}

#[inline(always)]
pub(crate) fn current_if_known() -> Option<&'static Thread> {
    let thread: *const Thread;
    // SAFETY: the variable is null, or points to a record that lasts until this thread ends.
    unsafe {
        asm!("mov {}, fs:[{}]", lateout(reg) thread, in(reg) offset_of_current(), options(nostack, pure, readonly));
        thread.as_ref()
    }
}

/// The caller is under [`rok_enter`], as all rok code is.
#[inline(always)]
pub(crate) fn current() -> &'static Thread {
    // SAFETY: entering sets the variable.
    unsafe { current_if_known().unwrap_unchecked() }
}

fn set_current(thread: *const Thread) {
    // SAFETY: the offset is that of a pointer which belongs to this thread.
    unsafe { asm!("mov fs:[{}], {}", in(reg) offset_of_current(), in(reg) thread, options(nostack)) };
}

/// Every known thread but the caller, who holds the collector's lock.
pub(crate) fn others() -> impl Iterator<Item = &'static Thread> {
    // SAFETY: a record leaves the list before it is freed.
    let follow = |link: *const Thread| unsafe { link.as_ref() };
    let own = current_if_known().map_or(null(), from_ref);
    successors(follow(FIRST.get()), move |thread| follow(thread.next.get()))
        .filter(move |thread| !ptr::eq(*thread, own))
}

unsafe extern "C" {
    safe static __libc_single_threaded: AtomicU8;
}

/// Whether the process may have a second thread. It changes only when the one thread starts another.
pub fn are_several() -> bool {
    __libc_single_threaded.load(Relaxed) == 0
}

/// While the flag that this points to is 1, the only thread is under rok's `main`, and a callback need not enter.
#[unsafe(export_name = "rok_is_main_alone")]
static IS_MAIN_ALONE: Global<&AtomicU8> = Global::new(&NO);
static NO: AtomicU8 = AtomicU8::new(0);

/// The calling thread has entered, and will never leave.
#[cfg(panic = "abort")]
pub fn note_main() {
    IS_MAIN_ALONE.set(&__libc_single_threaded);
}

/// How many threads are inside.
#[unsafe(no_mangle)]
pub extern "C" fn rok_count_threads() -> usize {
    (CENSUS.load(SeqCst) % ENTRY) as usize
}

/// Calls may nest.
///
/// # Safety
/// `frame` is in the caller's stack frame, which holds no pointer from the collector. The caller passes it to
/// [`rok_leave`] before it returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_enter(frame: *mut usize) {
    if current_if_known().is_none_or(|thread| thread.stack_top.get().is_null()) {
        enter(frame);
    }
}

/// # Safety
/// It matches a call of [`rok_enter`] on this thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_leave(frame: *mut usize) {
    if current().stack_top.get() == frame {
        current().leave();
    }
}

#[inline(never)]
fn enter(frame: *mut usize) {
    let thread = current_if_known().unwrap_or_else(|| register(frame));
    thread.stack_top.set(frame);
    if !CENSUS.fetch_add(ENTRY + 1, SeqCst).is_multiple_of(ENTRY) {
        world::prepare_to_stop_threads();
    }
    thread.activity.enter();
}

impl Thread {
    #[inline(never)]
    fn leave(&self) {
        self.activity.leave();
        CENSUS.fetch_sub(1, SeqCst);
        self.stack_top.set(null_mut());
    }

    /// Whether no other thread has been inside since this one last asked.
    pub(crate) fn has_stayed_alone(&self) -> bool {
        let census = CENSUS.load(SeqCst);
        self.last_census.replace(census) == census && census % ENTRY == 1
    }
}

#[cold]
fn register(frame: *mut usize) -> &'static Thread {
    static WATCHING: Once = Once::new();
    WATCHING.call(watch_exits_and_forks);
    // Not from `malloc`, since the first entry may be that of a signal handler.
    let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: a fresh mapping disturbs no other.
    let memory = unsafe { libc::mmap(null_mut(), size_of::<Thread>(), access, flags, -1, 0) };
    if memory == libc::MAP_FAILED {
        rok_out_of_memory();
    }
    // SAFETY: the memory is zeroed, and only this thread's end frees it.
    let thread = unsafe { &*memory.cast::<Thread>() };
    // SAFETY: `gettid` has no preconditions, and the key has been created.
    unsafe {
        thread.id.set(libc::gettid());
        KEY.get().map(|key| libc::pthread_setspecific(key, memory));
    }
    if process::is_executable() {
        thread.handler_stack.install();
    }
    world::accept_stop_signal();
    set_current(thread);
    collector::LOCK.hold(|| {
        collector::start_once(frame);
        thread.next.set(FIRST.get());
        FIRST.set(thread);
    });
    thread
}

extern "C" fn watch_exits_and_forks() {
    let mut key = 0;
    // SAFETY: `key` is writable, and `stop_watching_exits` runs before the destructor's code can be unloaded.
    if unsafe { libc::pthread_key_create(&raw mut key, Some(unregister)) } != 0 {
        fail(&[b"fatal error: the process has no thread-specific key left"]);
    }
    KEY.set(Some(key));
    fork::add_handlers();
}

#[used]
#[unsafe(link_section = ".fini_array")]
static ON_UNLOAD: extern "C" fn() = stop_watching_exits;

extern "C" fn stop_watching_exits() {
    if let Some(key) = KEY.get() {
        KEY.set(None);
        // SAFETY: the key was created, and is not used again.
        unsafe { libc::pthread_key_delete(key) };
    }
}

/// # Safety
/// The calling thread is known, and is ending.
unsafe extern "C" fn unregister(_: *mut c_void) {
    let thread = current();
    // `pthread_exit` and cancellation end a thread where it is.
    if !thread.stack_top.get().is_null() {
        thread.leave();
    }
    collector::LOCK.hold(|| match others().find(|other| ptr::eq(other.next.get(), thread)) {
        Some(previous) => previous.next.set(thread.next.get()),
        None => FIRST.set(thread.next.get()),
    });
    set_current(null());
    thread.handler_stack.uninstall();
    // SAFETY: nothing refers to the record any more.
    unsafe { libc::munmap(from_ref(thread).cast_mut().cast(), size_of::<Thread>()) };
}

/// # Safety
/// The calling thread is the only one, after a `fork`.
pub(crate) unsafe fn forget_others() {
    // This may not be the thread of `main`.
    IS_MAIN_ALONE.set(&NO);
    let own = current_if_known();
    FIRST.set(own.map_or(null(), from_ref));
    CENSUS.store(own.is_some_and(|thread| !thread.stack_top.get().is_null()).into(), SeqCst);
    if let Some(thread) = own {
        thread.next.set(null());
        thread.last_census.set(0);
        // SAFETY: `gettid` has no preconditions.
        thread.id.set(unsafe { libc::gettid() });
    }
}
