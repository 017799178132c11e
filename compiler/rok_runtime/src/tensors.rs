//! The buffers of tensors.
//!
//! bdwgc takes longer to allocate a kilobyte than a kernel takes to fill it. So small buffers are cut one after
//! another from a slab, which lives while any of them does.

use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
use core::ffi::c_void;
use core::ptr::null_mut;

use crate::collector::{self, CACHE_LINE, rok_alloc_atomic};
use crate::global::Global;

const LARGEST_IN_SLAB: usize = 8 << 10;

/// Enough to make allocation cheap, and few enough that one survivor does not hold much memory.
const BUFFERS_PER_SLAB: usize = 16;

/// The part of the latest slab that is still free. It stays empty unless `may_cache`.
static NEXT: Global<*mut c_void> = Global::new(null_mut());
static ROOM: Global<usize> = Global::new(0);

/// The collector may be about to reclaim the slab.
pub fn forget_slab() {
    if ROOM.get() != 0 {
        ROOM.set(0);
    }
}

/// Memory that holds no pointers, is not zeroed, and is aligned to a cache line. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn rok_tensor_allocate(size: usize) -> *mut c_void {
    if size > LARGEST_IN_SLAB || !collector::may_cache() {
        return allocate_aligned(size);
    }
    let size = size.max(1).next_multiple_of(CACHE_LINE);
    if ROOM.get() < size {
        NEXT.set(allocate_aligned(size * BUFFERS_PER_SLAB));
        ROOM.set(size * BUFFERS_PER_SLAB);
    }
    let buffer = NEXT.get();
    NEXT.set(buffer.wrapping_byte_add(size));
    ROOM.set(ROOM.get() - size);
    // Fresh memory has left the cache since it was last used, and the next buffer is likely of this size.
    for offset in (0..size.min(ROOM.get())).step_by(CACHE_LINE) {
        // SAFETY: a prefetch accepts any address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(NEXT.get().wrapping_byte_add(offset).cast()) };
    }
    buffer
}

fn allocate_aligned(size: usize) -> *mut c_void {
    rok_alloc_atomic(size.saturating_add(CACHE_LINE)).map_addr(|address| address.next_multiple_of(CACHE_LINE))
}

/// Makes a buffer available again before the next collection, while it is still in the cache.
///
/// # Safety
/// The buffer is from [`rok_tensor_allocate`] with this size, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_tensor_free(buffer: *mut c_void, size: usize) {
    if size > LARGEST_IN_SLAB {
        // SAFETY: the caller's promise, and a buffer this large has an object to itself.
        return unsafe { collector::free(buffer) };
    }
    let size = size.max(1).next_multiple_of(CACHE_LINE);
    if ROOM.get() != 0 && buffer.wrapping_byte_add(size) == NEXT.get() {
        NEXT.set(buffer);
        ROOM.set(ROOM.get() + size);
    }
}
