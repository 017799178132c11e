//! Allocation from bdwgc, with a free list of our own for each small size.

use core::ffi::{CStr, c_char, c_int, c_ulong, c_void};
use core::ptr::null_mut;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicUsize};

use crate::fatal::rok_out_of_memory;
use crate::global::Global;
use crate::threads;

type WarningHandler = unsafe extern "C" fn(*const c_char, c_ulong);

unsafe extern "C" {
    safe fn GC_init();
    safe fn GC_gcollect();
    safe fn GC_set_no_dls(is_on: c_int);
    safe fn GC_set_free_space_divisor(divisor: c_ulong);
    safe fn GC_set_min_bytes_allocd(bytes: usize);
    safe fn GC_set_start_callback(callback: extern "C" fn());
    safe fn GC_set_warn_proc(handler: WarningHandler);
    safe fn GC_expand_hp(bytes: usize) -> c_int;
    safe fn GC_malloc_kind(size: usize, kind: c_int) -> *mut c_void;
    safe fn GC_base(inside: *mut c_void) -> *mut c_void;
    fn GC_general_register_disappearing_link(link: *mut *mut c_void, object: *const c_void) -> c_int;
    fn GC_free(object: *mut c_void);
    safe fn GC_get_heap_size() -> usize;
    safe fn GC_get_bytes_since_gc() -> usize;
    fn GC_generic_malloc_many(size: usize, kind: c_int, first: *mut *mut c_void);
}

const GC_NO_MEMORY: c_int = 2;

/// Sizes are multiples of this, which is also the alignment of every object.
const GRANULE: usize = 16;
const LARGEST_SMALL_SIZE: usize = 256;
const SIZE_CLASSES: usize = LARGEST_SMALL_SIZE / GRANULE + 1;
pub const CACHE_LINE: usize = 64;
const PAGE: usize = 4096;
const LEAST_STAGGER: usize = 16 * CACHE_LINE;
/// Each collection has a fixed cost, so a program with little live data waits for this much garbage.
const LEAST_BYTES_BETWEEN_COLLECTIONS: usize = 4 << 20;
const MOST_FUTILE_COLLECTIONS: usize = 8;

/// The values are bdwgc's own kinds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Atomic = 0,
    Scanned = 1,
}

/// By kind, then by size in granules. Each free object starts with the address of the next.
/// They stay empty once there are several threads, each of which then has lists of its own in bdwgc.
static FREE_LISTS: [[Global<*mut c_void>; SIZE_CLASSES]; 2] =
    [const { [const { Global::new(null_mut()) }; SIZE_CLASSES] }; 2];

static IS_HEAP_AT_LIMIT: AtomicBool = AtomicBool::new(false);
/// How many in a row have each made room for less than a hundredth of the heap.
static FUTILE_COLLECTIONS: AtomicUsize = AtomicUsize::new(0);

static STAGGERED_COUNT: AtomicUsize = AtomicUsize::new(0);

/// From `ROK_GC_STRESS`: how many allocations there are to each collection, or zero.
static STRESS_PERIOD: Global<usize> = Global::new(0);
static STRESSED_COUNT: AtomicUsize = AtomicUsize::new(0);

pub fn start() {
    GC_set_warn_proc(note_warning);
    // Let the heap grow to about three times the live data: marking is most of the collector's cost.
    GC_set_free_space_divisor(1);
    GC_set_no_dls(1);
    GC_init();
    crate::statics::add_as_roots();
    GC_set_start_callback(before_collection);
    STRESS_PERIOD.set(stress_period().unwrap_or(0));
    if STRESS_PERIOD.get() == 0 {
        GC_set_min_bytes_allocd(LEAST_BYTES_BETWEEN_COLLECTIONS);
        GC_expand_hp(LEAST_BYTES_BETWEEN_COLLECTIONS);
    }
}

fn stress_period() -> Option<usize> {
    // SAFETY: `getenv` takes a C string, and gives one or null.
    let value =
        unsafe { libc::getenv(c"ROK_GC_STRESS".as_ptr()).as_ref().map(|start| CStr::from_ptr(start)) };
    value?.to_str().ok()?.parse().ok()
}

/// # Safety
/// `message` is a C string.
unsafe extern "C" fn note_warning(message: *const c_char, _: c_ulong) {
    // SAFETY: the caller's promise.
    if unsafe { CStr::from_ptr(message) }.to_bytes().starts_with(b"GC Warning: Failed to expand heap") {
        IS_HEAP_AT_LIMIT.store(true, Relaxed);
    }
}

/// At its limit, bdwgc would go on collecting the whole heap for each few objects, for minutes.
extern "C" fn before_collection() {
    forget_free_lists();
    if !IS_HEAP_AT_LIMIT.load(Relaxed) || GC_get_bytes_since_gc() > GC_get_heap_size() / 100 {
        FUTILE_COLLECTIONS.store(0, Relaxed);
    } else if FUTILE_COLLECTIONS.fetch_add(1, Relaxed) == MOST_FUTILE_COLLECTIONS {
        rok_out_of_memory();
    }
}

/// The collector does not follow links through atomic objects, so it is about to reclaim these.
pub fn forget_free_lists() {
    for list in FREE_LISTS.iter().flatten().filter(|list| !list.get().is_null()) {
        list.set(null_mut());
    }
    crate::tensors::forget_slab();
}

/// Zeroed memory that the collector scans for pointers. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn rok_alloc(size: usize) -> *mut c_void {
    allocate(size, Kind::Scanned)
}

/// Memory that holds no pointers, and is not zeroed. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn rok_alloc_atomic(size: usize) -> *mut c_void {
    allocate(size, Kind::Atomic)
}

/// Whether memory may be set aside in a global, for later allocations that the collector does not see.
pub fn may_cache() -> bool {
    STRESS_PERIOD.get() == 0 && !threads::are_several()
}

/// # Safety
/// `inside` points into an object of the collector's, which is not used again.
pub unsafe fn free(inside: *mut c_void) {
    // SAFETY: the caller's promise.
    unsafe { GC_free(GC_base(inside)) }
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_collect() {
    FUTILE_COLLECTIONS.store(0, Relaxed);
    GC_gcollect();
}

/// A cell that holds `target` without keeping it alive, and holds null once it has been collected.
///
/// # Safety
/// `target` is from [`rok_alloc`] or [`rok_alloc_atomic`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_weak_new(target: *mut c_void) -> *mut *mut c_void {
    let cell = rok_alloc_atomic(size_of::<*mut c_void>()).cast::<*mut c_void>();
    // SAFETY: the caller's promise, and the cell has room for a pointer.
    let status = unsafe {
        cell.write(target);
        GC_general_register_disappearing_link(cell, GC_base(target))
    };
    if status == GC_NO_MEMORY { rok_out_of_memory() } else { cell }
}

#[inline(always)]
fn allocate(size: usize, kind: Kind) -> *mut c_void {
    if size <= LARGEST_SMALL_SIZE {
        let list = &FREE_LISTS[kind as usize][size.div_ceil(GRANULE)];
        let object = list.get();
        if !object.is_null() {
            return take_first(object, list);
        }
    }
    allocate_slowly(size, kind)
}

#[inline(always)]
fn take_first(object: *mut c_void, list: &Global<*mut c_void>) -> *mut c_void {
    // SAFETY: a free object has room for its link, which is the only word that is not already zero.
    list.set(unsafe { object.cast::<*mut c_void>().replace(null_mut()) });
    object
}

#[inline(never)]
fn allocate_slowly(size: usize, kind: Kind) -> *mut c_void {
    if STRESS_PERIOD.get() != 0 {
        return allocate_under_stress(size, kind);
    }
    if size > PAGE / 3 {
        return allocate_staggered(size, kind);
    }
    if size == 0 || size > LARGEST_SMALL_SIZE || threads::are_several() {
        return or_out_of_memory(GC_malloc_kind(size, kind as c_int));
    }
    let granules = size.div_ceil(GRANULE);
    let mut first = null_mut();
    // SAFETY: the size is a positive multiple of the granule, and `first` is writable.
    unsafe { GC_generic_malloc_many(granules * GRANULE, kind as c_int, &raw mut first) };
    take_first(or_out_of_memory(first), &FREE_LISTS[kind as usize][granules])
}

/// bdwgc starts each large object on a page, where the rows of a matrix would all compete for the same few
/// sets of the cache. So each starts a little further into the room that is left on its last page.
fn allocate_staggered(size: usize, kind: Kind) -> *mut c_void {
    let Some(padded) = size.saturating_add(LEAST_STAGGER).checked_next_multiple_of(PAGE) else {
        rok_out_of_memory()
    };
    let offset = STAGGERED_COUNT.fetch_add(1, Relaxed) % ((padded - size) / CACHE_LINE) * CACHE_LINE;
    or_out_of_memory(GC_malloc_kind(padded, kind as c_int)).wrapping_byte_add(offset)
}

/// Leaves the free lists empty, so that every allocation comes here and is counted.
fn allocate_under_stress(size: usize, kind: Kind) -> *mut c_void {
    if (STRESSED_COUNT.fetch_add(1, Relaxed) + 1).is_multiple_of(STRESS_PERIOD.get()) {
        rok_collect();
    }
    let object = or_out_of_memory(GC_malloc_kind(size, kind as c_int));
    if kind == Kind::Atomic {
        // SAFETY: the object has `size` bytes. Spoiling them exposes any reader of their last owner.
        unsafe { object.write_bytes(0xA5, size) };
    }
    object
}

fn or_out_of_memory(object: *mut c_void) -> *mut c_void {
    if object.is_null() { rok_out_of_memory() } else { object }
}
