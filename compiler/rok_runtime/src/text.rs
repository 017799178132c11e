//! Appending to a long `str` in place.
//!
//! A `str` never changes, but the bytes after the longest one in a buffer belong to nobody yet. Such buffers are a
//! kind of the collector's own, so the address of any text tells whether it lies in one.

use core::ffi::{c_int, c_uint, c_void};
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicI32, AtomicUsize};

use crate::collector;

unsafe extern "C" {
    safe fn GC_new_free_list() -> *mut *mut c_void;
    safe fn GC_new_kind(
        free_lists: *mut *mut c_void,
        layout: usize,
        is_per_size: c_int,
        is_zeroed: c_int,
    ) -> c_uint;
    safe fn GC_malloc_kind(size: usize, kind: c_int) -> *mut c_void;
    safe fn GC_base(inside: *mut c_void) -> *mut c_void;
    fn GC_get_kind_and_size(object: *const Header, size: *mut usize) -> c_int;
}

/// bdwgc's description of an object without pointers.
const NO_POINTERS: usize = 0;

/// Negative until the first buffer is made.
static KIND: AtomicI32 = AtomicI32::new(-1);

/// The bytes follow it. Both counts include it.
#[repr(C)]
struct Header {
    used: AtomicUsize,
    capacity: usize,
}

/// The text, where it is or in a copy, with `more` bytes after it that only the caller may write.
///
/// # Safety
/// `data` and `len` are those of a text that is not empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_extend_text(data: *mut u8, len: usize, more: usize) -> *mut u8 {
    let (base, needed) = (GC_base(data.cast()).cast::<Header>(), size_of::<Header>() + len + more);
    let mut capacity = needed;
    // SAFETY: the text keeps its object alive, so what bdwgc knows of that cannot change, even without the lock.
    if !base.is_null() && unsafe { GC_get_kind_and_size(base, core::ptr::null_mut()) } == KIND.load(Relaxed) {
        // SAFETY: every object of this kind starts with a header.
        let (header, end) = (unsafe { &*base }, data.addr() + len - base.addr());
        if end + more <= header.capacity
            && header.used.compare_exchange(end, end + more, Relaxed, Relaxed).is_ok()
        {
            return data;
        }
        // Only a text that has been appended to before gets space to spare.
        if header.used.load(Relaxed) == end {
            capacity += needed / 2;
        }
    }
    let header = collector::or_out_of_memory(collector::with_heap(|| GC_malloc_kind(capacity, kind())))
        .cast::<Header>();
    // SAFETY: the new object has space for the header and the text.
    unsafe {
        header.write(Header { used: AtomicUsize::new(needed), capacity });
        let copy = header.add(1).cast::<u8>();
        copy.copy_from_nonoverlapping(data, len);
        copy
    }
}

/// The caller holds the collector's lock.
fn kind() -> c_int {
    if KIND.load(Relaxed) < 0 {
        KIND.store(GC_new_kind(GC_new_free_list(), NO_POINTERS, 0, 0).cast_signed(), Relaxed);
    }
    KIND.load(Relaxed)
}
