//! Starts the threads of `rok::std::thread`, and keeps what the library knows of each thread.

use core::ffi::{c_int, c_void};
use core::mem::MaybeUninit;
use core::ptr::{from_ref, null_mut};

use crate::buffer::bytes;
use crate::collector::{rok_alloc_root, rok_free};
use crate::{embedding, threads};

type Body = unsafe extern "C" fn(*mut c_void);

/// The collector and the runtime need some stack of their own.
const MIN_STACK_SIZE: usize = 256 << 10;

/// Keeps the environment alive while no stack that the collector scans has it.
#[derive(Clone, Copy)]
struct Start {
    body: Body,
    environment: *mut c_void,
}

/// Runs `body` on a new thread, which nobody need join. Gives an `errno`, or zero.
///
/// # Safety
/// `body` may be called once with `environment`, on any thread, and enters by itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_thread_start(body: Body, environment: *mut c_void, stack_size: usize) -> c_int {
    embedding::stay_loaded();
    let start = rok_alloc_root(size_of::<Start>());
    let (mut attributes, mut thread) = (MaybeUninit::uninit(), 0);
    // SAFETY: the memory is fresh and large enough, and the attributes are initialized before they are used.
    unsafe {
        start.cast::<Start>().write(Start { body, environment });
        libc::pthread_attr_init(attributes.as_mut_ptr());
        libc::pthread_attr_setdetachstate(attributes.as_mut_ptr(), libc::PTHREAD_CREATE_DETACHED);
        libc::pthread_attr_setstacksize(attributes.as_mut_ptr(), stack_size.max(MIN_STACK_SIZE));
        let error = libc::pthread_create(&raw mut thread, attributes.as_ptr(), run, start);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        if error != 0 {
            rok_free(start);
        }
        error
    }
}

extern "C" fn run(start: *mut c_void) -> *mut c_void {
    // SAFETY: it is the root from `rok_thread_start`, and this thread is its only owner.
    unsafe {
        let Start { body, environment } = start.cast::<Start>().read();
        body(environment);
        rok_free(start);
    }
    null_mut()
}

/// A word of the calling thread's own, which starts as null and which the collector scans.
#[unsafe(no_mangle)]
pub extern "C" fn rok_thread_slot() -> *mut *mut c_void {
    threads::current().library.as_ptr()
}

/// Names the calling thread, for the system and for a panic.
///
/// # Safety
/// `name` points to `length` bytes, which last as long as the thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_thread_set_name(name: *const u8, length: usize) {
    threads::current().name.set((name, length));
    // Linux keeps fifteen bytes.
    let mut short = [0u8; 16];
    // SAFETY: the caller's promise, and the last byte of the copy stays zero.
    unsafe {
        short.iter_mut().take(15).zip(bytes(name, length)).for_each(|(to, from)| *to = *from);
        libc::prctl(libc::PR_SET_NAME, from_ref(&short));
    }
}

pub(crate) fn name_of_this_thread() -> &'static [u8] {
    let named =
        threads::current_if_known().map(|thread| thread.name.get()).filter(|(name, _)| !name.is_null());
    // SAFETY: the promise made to `rok_thread_set_name`. The other calls have no preconditions.
    unsafe {
        match named {
            Some((name, length)) => bytes(name, length),
            None if libc::gettid() == libc::getpid() => b"main",
            None => b"<unnamed>",
        }
    }
}
