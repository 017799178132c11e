//! The buffers of tensors.
//!
//! Each is an object of its own, so that one that is kept holds no other in memory. Small ones come from free
//! lists, because bdwgc takes longer to allocate a kilobyte than a kernel takes to fill it.

use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
use core::ffi::c_void;
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::Relaxed;

use crate::collector::{self, CACHE_LINE, Kind, rok_alloc_atomic};
use crate::free_lists::FreeList;
use crate::threads;

const MAX_SMALL_SIZE: usize = 8 << 10;
pub const SIZE_CLASSES: usize = MAX_SMALL_SIZE / CACHE_LINE + 1;

type Observer = extern "C" fn(buffer: *mut c_void);

/// An [`Observer`], or null.
static BEFORE_FREE: AtomicPtr<()> = AtomicPtr::new(core::ptr::null_mut());

/// Has `observer` called with each buffer that is about to be freed, so that its copy on a GPU can go too.
#[unsafe(no_mangle)]
pub extern "C" fn rok_tensor_observe_frees(observer: Observer) {
    BEFORE_FREE.store(observer as *mut (), Relaxed);
}

/// The list for a small buffer, and the size of those in it.
fn list_for(size: usize) -> Option<(&'static FreeList, usize)> {
    let lines = size.max(1).div_ceil(CACHE_LINE);
    let list = threads::current().free_lists.tensors.get(lines).filter(|_| !collector::is_under_stress())?;
    Some((list, lines * CACHE_LINE))
}

/// Memory that holds no pointers, is not zeroed, and is aligned to a cache line. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn rok_tensor_allocate(size: usize) -> *mut c_void {
    let Some((list, size)) = list_for(size) else {
        let object = rok_alloc_atomic(size.saturating_add(CACHE_LINE));
        return object.map_addr(|address| address.next_multiple_of(CACHE_LINE));
    };
    let buffer = list.pop().unwrap_or_else(|| refill(list, size));
    if !list.first().is_null() {
        // Fresh memory has left the cache since it was last used, and the next buffer is likely of this size.
        for offset in (0..size).step_by(CACHE_LINE) {
            // SAFETY: a prefetch accepts any address.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(list.first().wrapping_byte_add(offset).cast()) };
        }
    }
    buffer
}

/// Objects of one size are laid end to end from the start of a block, which aligns these. Only the lone object
/// that bdwgc gives when it has had to collect may be of a larger size.
#[inline(never)]
fn refill(list: &FreeList, size: usize) -> *mut c_void {
    loop {
        let buffer = collector::refill(list, size, Kind::Atomic);
        if buffer.addr().is_multiple_of(CACHE_LINE) {
            return buffer;
        }
    }
}

/// Makes a buffer available again before the next collection, while it is still in the cache.
///
/// # Safety
/// The buffer is from [`rok_tensor_allocate`] with this size, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_tensor_free(buffer: *mut c_void, size: usize) {
    // SAFETY: the caller's promise, and the static holds an observer or null.
    unsafe {
        if let Some(observer) = core::mem::transmute::<*mut (), Option<Observer>>(BEFORE_FREE.load(Relaxed)) {
            observer(buffer);
        }
        match list_for(size) {
            Some((list, _)) => list.push(buffer),
            None => collector::rok_free(buffer),
        }
    }
}
