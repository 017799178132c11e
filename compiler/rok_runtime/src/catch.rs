//! Stops a panic at a boundary, such as a call from Python.
//!
//! Nothing unwinds: a panic jumps to the thread's innermost catch, as `longjmp` does. The collector frees what the
//! abandoned frames held. Only a lock needs more, so it asks to be [released](rok_release_on_panic).

use core::arch::naked_asm;
use core::cell::Cell;
use core::ffi::c_void;
use core::ptr::{from_ref, null, null_mut};
use core::sync::atomic::Ordering::{AcqRel, Acquire};
use core::sync::atomic::{AtomicPtr, AtomicUsize};

use crate::collector::{self, rok_alloc, rok_alloc_atomic};
use crate::{embedding, threads};

type Body = unsafe extern "C" fn(*mut c_void);

/// On the collector's heap, with its texts.
#[repr(C)]
pub struct Panic {
    pub message: *const u8,
    pub message_length: usize,
    pub file: *const u8,
    pub file_length: usize,
    /// Zero if it has no place.
    pub line: u32,
    pub column: u32,
}

// SAFETY: nothing changes a panic or its texts.
unsafe impl Sync for Panic {}

const NO_MEMORY: &str = "out of memory";
pub(crate) static OUT_OF_MEMORY: Panic = Panic {
    message: NO_MEMORY.as_ptr(),
    message_length: NO_MEMORY.len(),
    file: null(),
    file_length: 0,
    line: 0,
    column: 0,
};

/// What the threads that work for one [`rok_catch`] share.
#[derive(Default)]
pub struct Boundary {
    unfinished_tasks: AtomicUsize,
    /// The first panic of a task.
    panic: AtomicPtr<Panic>,
}

/// It is in a frame that the collector scans.
pub(crate) struct Catcher {
    stack_pointer: Cell<usize>,
    boundary: *const Boundary,
    newest_release: Cell<*const Release>,
}

struct Release {
    action: Body,
    object: *mut c_void,
    older: Cell<*const Release>,
}

fn catcher() -> Option<&'static Catcher> {
    // SAFETY: a catcher is installed only while its frame lasts, and only code under that frame gets here.
    unsafe { threads::current_if_known()?.catcher.get().as_ref() }
}

/// Calls `body`, and waits for the tasks that it spawns. Gives the panic of either, or null.
///
/// # Safety
/// The thread is under `rok_enter`, and `body` may be called with `environment`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_catch(body: Body, environment: *mut c_void) -> *const Panic {
    let boundary = Boundary::default();
    // SAFETY: the caller's promise, and the boundary outlasts its tasks.
    let own = unsafe { rok_catch_for(&raw const boundary, body, environment) };
    if boundary.unfinished_tasks.load(Acquire) != 0 {
        // SAFETY: the function takes a count. The tasks still use the boundary, so nothing may jump past this frame.
        unsafe {
            rok_catch_for(null(), wait_for_tasks, from_ref(&boundary.unfinished_tasks).cast_mut().cast());
        }
    }
    if own.is_null() { boundary.panic.load(Acquire) } else { own }
}

unsafe extern "C" fn wait_for_tasks(count: *mut c_void) {
    // SAFETY: `rok_catch` passes its count.
    embedding::wait_for_zero(unsafe { &*count.cast() });
}

/// Calls `body` on behalf of another catch, and gives its panic or null. With no boundary, a panic ends the process.
///
/// # Safety
/// As for [`rok_catch`], and the boundary lasts until this returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_catch_for(
    boundary: *const Boundary,
    body: Body,
    environment: *mut c_void,
) -> *const Panic {
    let catcher = Catcher { stack_pointer: Cell::new(0), boundary, newest_release: Cell::new(null()) };
    let outer = threads::current().catcher.replace(if boundary.is_null() { null() } else { &catcher });
    // SAFETY: the caller's promise.
    let panic = unsafe { call_resumably(body, environment, catcher.stack_pointer.as_ptr()) };
    threads::current().catcher.set(outer);
    panic
}

/// Null if a panic on this thread would end the process.
#[unsafe(no_mangle)]
pub extern "C" fn rok_boundary() -> *const Boundary {
    catcher().map_or(null(), |catcher| catcher.boundary)
}

/// Has `action` called with `object` if a panic jumps to the innermost catch.
#[unsafe(no_mangle)]
pub extern "C" fn rok_release_on_panic(action: Body, object: *mut c_void) {
    if let Some(catcher) = catcher() {
        let release = rok_alloc(size_of::<Release>()).cast::<Release>();
        // SAFETY: the memory is fresh and large enough.
        unsafe { release.write(Release { action, object, older: catcher.newest_release.clone() }) };
        catcher.newest_release.set(release);
    }
}

/// Undoes the latest [`rok_release_on_panic`] for `object`.
#[unsafe(no_mangle)]
pub extern "C" fn rok_cancel_release(object: *mut c_void) {
    let Some(catcher) = catcher() else { return };
    let mut link = &catcher.newest_release;
    // SAFETY: the catcher keeps its list alive.
    while let Some(release) = unsafe { link.get().as_ref() } {
        if release.object == object {
            return link.set(release.older.get());
        }
        link = &release.older;
    }
}

/// Returns only if nothing catches it.
pub(crate) fn throw_new(message: &[u8], file: &[u8], line: u32, column: u32) {
    if catcher().is_none() {
        return;
    }
    let copy = |text: &[u8]| {
        let copy = rok_alloc_atomic(text.len()).cast::<u8>();
        // SAFETY: the memory is fresh and of that size.
        unsafe { copy.copy_from_nonoverlapping(text.as_ptr(), text.len()) };
        copy.cast_const()
    };
    let (message_length, file_length) = (message.len(), file.len());
    let panic = Panic { message: copy(message), message_length, file: copy(file), file_length, line, column };
    let place = rok_alloc(size_of::<Panic>()).cast::<Panic>();
    // SAFETY: the memory is fresh and large enough.
    throw(unsafe {
        place.write(panic);
        &*place
    });
}

/// Returns only if nothing catches it.
pub(crate) fn throw(panic: &Panic) {
    // The collector cannot be left in the middle of its work.
    let Some(catcher) = catcher().filter(|_| !collector::LOCK.is_held_here()) else { return };
    // SAFETY: the catcher keeps its list alive, and its frame is above this one.
    unsafe {
        while let Some(release) = catcher.newest_release.get().as_ref() {
            catcher.newest_release.set(release.older.get());
            (release.action)(release.object);
        }
        return_from(catcher.stack_pointer.get(), panic)
    }
}

/// Counts a task that [`rok_catch`] must wait for, and gives the boundary to run it for.
#[unsafe(no_mangle)]
pub extern "C" fn rok_task_begins() -> *const Boundary {
    // SAFETY: a boundary outlasts its catchers.
    if let Some(boundary) = unsafe { rok_boundary().as_ref() } {
        boundary.unfinished_tasks.fetch_add(1, AcqRel);
    }
    rok_boundary()
}

/// # Safety
/// It matches a call of [`rok_task_begins`], and the boundary is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_task_ends(boundary: *const Boundary, panic: *const Panic) {
    if !boundary.is_null() {
        // SAFETY: the boundary lasts until its count falls.
        unsafe {
            _ = (*boundary).panic.compare_exchange(null_mut(), panic.cast_mut(), AcqRel, Acquire);
            (*boundary).unfinished_tasks.fetch_sub(1, AcqRel);
        }
    }
}

/// Gives null if `body` returns. Until then, [`return_from`] can return from here with what is in `stack_pointer`.
#[unsafe(naked)]
unsafe extern "C" fn call_resumably(
    body: Body,
    environment: *mut c_void,
    stack_pointer: *mut usize,
) -> *const Panic {
    naked_asm!(
        ".cfi_startproc",
        ".irp register, rbp, rbx, r12, r13, r14, r15",
        "push \\register",
        ".cfi_adjust_cfa_offset 8",
        ".cfi_rel_offset \\register, 0",
        ".endr",
        "mov [rdx], rsp",
        "push rax",
        ".cfi_adjust_cfa_offset 8",
        "xchg rdi, rsi",
        "call rsi",
        "lea rdi, [rsp + 8]",
        "xor esi, esi",
        "jmp {}",
        ".cfi_endproc",
        sym return_from,
    )
}

#[unsafe(naked)]
unsafe extern "C" fn return_from(stack_pointer: usize, result: *const Panic) -> ! {
    naked_asm!(
        "mov rax, rsi",
        "mov rsp, rdi",
        ".irp register, r15, r14, r13, r12, rbx, rbp",
        "pop \\register",
        ".endr",
        "ret",
    )
}
