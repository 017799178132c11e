//! The runtime's ties to what is around it: the thread pool of `rok_parallel`, and the host of a shared library.

use core::ffi::c_void;
use core::mem::zeroed;
use core::ptr::{from_ref, null_mut};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};

use crate::{collector, process};

/// `rok_parallel` has the same definition.
#[repr(C)]
pub struct Tasks {
    wait_for_all: extern "C" fn(),
    are_any_unfinished: extern "C" fn() -> bool,
    wait_for_zero: extern "C" fn(&AtomicUsize),
}

static TASKS: AtomicPtr<Tasks> = AtomicPtr::new(null_mut());
static STAYS_LOADED: AtomicBool = AtomicBool::new(false);

/// Called before the pool starts its threads. Gives whether the process belongs to a host.
#[unsafe(no_mangle)]
pub extern "C" fn rok_expect_pool(tasks: &'static Tasks) -> bool {
    TASKS.store(from_ref(tasks).cast_mut(), Release);
    stay_loaded();
    !process::is_executable()
}

fn tasks() -> Option<&'static Tasks> {
    // SAFETY: it is null, or was a `&'static`.
    unsafe { TASKS.load(Acquire).as_ref() }
}

/// Waits for the work that `main` left behind.
pub fn wait_for_tasks() {
    if let Some(tasks) = tasks() {
        (tasks.wait_for_all)();
    }
}

/// Waits for some tasks, each of which lowers `count` as it ends.
pub(crate) fn wait_for_zero(count: &AtomicUsize) {
    if let Some(tasks) = tasks() {
        (tasks.wait_for_zero)(count);
    }
}

pub(crate) fn has_unfinished_tasks() -> bool {
    tasks().is_some_and(|tasks| (tasks.are_any_unfinished)())
}

/// Makes `dlclose` leave this library in memory, since a thread or a signal handler is about to need its code.
pub(crate) fn stay_loaded() {
    if process::is_executable() || STAYS_LOADED.swap(true, Relaxed) {
        return;
    }
    // SAFETY: the structure is valid when zeroed, and `dladdr` gives it the name of a loaded object.
    unsafe {
        let mut library: libc::Dl_info = zeroed();
        if libc::dladdr((&raw const STAYS_LOADED).cast(), &raw mut library) != 0 {
            libc::dlopen(library.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
        }
    }
}

/// The start of the collector's object that `inside` points into, or null.
#[unsafe(no_mangle)]
pub extern "C" fn rok_object_around(inside: *mut c_void) -> *mut c_void {
    unsafe extern "C" {
        safe fn GC_base(inside: *mut c_void) -> *mut c_void;
    }
    collector::LOCK.hold(|| GC_base(inside))
}
