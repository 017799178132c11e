//! Allocation from bdwgc, which runs on one thread at a time. Small objects come from each thread's free lists.

use core::ffi::{CStr, c_char, c_int, c_ulong, c_void};
use core::ptr::null_mut;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicUsize};

use crate::fatal::rok_out_of_memory;
use crate::free_lists::FreeList;
use crate::global::Global;
use crate::lock::Lock;
use crate::{process, statics, syscalls, threads, world};

type WarningHandler = unsafe extern "C" fn(*const c_char, c_ulong);
/// Takes the start and the end of some memory.
pub(crate) type Visitor = unsafe extern "C" fn(usize, usize);

unsafe extern "C" {
    safe fn GC_init();
    safe fn GC_gcollect();
    safe fn GC_set_no_dls(is_on: c_int);
    safe fn GC_set_free_space_divisor(divisor: c_ulong);
    safe fn GC_set_min_bytes_allocd(bytes: usize);
    safe fn GC_set_on_collection_event(handler: extern "C" fn(c_int));
    safe fn GC_set_push_other_roots(push: extern "C" fn());
    fn GC_set_stackbottom(thread: *mut c_void, top: *const *mut usize);
    safe fn GC_set_warn_proc(handler: WarningHandler);
    safe fn GC_expand_hp(bytes: usize) -> c_int;
    safe fn GC_malloc_kind(size: usize, kind: c_int) -> *mut c_void;
    safe fn GC_malloc_uncollectable(size: usize) -> *mut c_void;
    safe fn GC_base(inside: *mut c_void) -> *mut c_void;
    fn GC_general_register_disappearing_link(link: *mut *mut c_void, object: *const c_void) -> c_int;
    fn GC_unregister_disappearing_link(link: *mut *mut c_void) -> c_int;
    safe fn GC_get_gc_no() -> c_ulong;
    fn GC_free(object: *mut c_void);
    safe fn GC_get_heap_size() -> usize;
    /// From `bdwgc.c`.
    safe fn GC_get_scanned_bytes() -> usize;
    safe fn GC_get_bytes_since_gc() -> usize;
    fn GC_generic_malloc_many(size: usize, kind: c_int, first: *mut *mut c_void);
    fn GC_visit_scanned_memory(visit: Visitor);
}

const GC_NO_MEMORY: c_int = 2;
const GC_EVENT_START: c_int = 0;
const GC_EVENT_MARK_START: c_int = 1;
const GC_EVENT_MARK_END: c_int = 2;
const GC_EVENT_RECLAIM_END: c_int = 4;

/// Sizes are multiples of this, which is also the alignment of every object.
const GRANULE: usize = 16;
const MAX_SMALL_SIZE: usize = 512;
pub(crate) const SIZE_CLASSES: usize = MAX_SMALL_SIZE / GRANULE + 1;
pub const CACHE_LINE: usize = 64;
const PAGE: usize = 4096;
const MIN_STAGGER: usize = 16 * CACHE_LINE;
/// Each collection has a fixed cost, so a program with little live data waits for this much garbage.
const MIN_BYTES_BETWEEN_COLLECTIONS: usize = 4 << 20;
/// Each further thread adds to that cost, and has its own blocks to fill.
const BYTES_PER_THREAD: usize = 512 << 10;
const MAX_FUTILE_COLLECTIONS: usize = 8;

/// The values are bdwgc's own kinds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Atomic = 0,
    Scanned = 1,
}

/// Held for every call of bdwgc.
pub(crate) static LOCK: Lock = Lock::new();
static HAS_STARTED: Global<bool> = Global::new(false);

static IS_HEAP_AT_LIMIT: AtomicBool = AtomicBool::new(false);
/// How many collections in a row have each freed less than a hundredth of the heap.
static FUTILE_COLLECTIONS: AtomicUsize = AtomicUsize::new(0);

static STAGGERED_COUNT: AtomicUsize = AtomicUsize::new(0);

/// From `ROK_GC_STRESS`: how many allocations there are to each collection, or zero.
static STRESS_PERIOD: Global<usize> = Global::new(0);
static STRESSED_COUNT: AtomicUsize = AtomicUsize::new(0);

/// Runs `action`, which may call bdwgc and so collect.
pub(crate) fn with_heap<T>(action: impl FnOnce() -> T) -> T {
    LOCK.hold(|| {
        // SAFETY: the calling thread's rok frames are below that address.
        unsafe { GC_set_stackbottom(null_mut(), threads::current().stack_top.as_ptr()) };
        let size_before = GC_get_heap_size();
        let result = action();
        grow_in_proportion(size_before);
        result
    })
}

/// bdwgc grows its heap by 16 MiB at most, and collects after each step, so filling a large one would take quadratic
/// time. This makes a step as large as the work of a collection. If the memory is not there, the small one stands.
fn grow_in_proportion(size_before: usize) {
    let (step, wanted) =
        (GC_get_heap_size().saturating_sub(size_before), GC_get_scanned_bytes() + size_before / 16);
    if 0 < step && step < wanted {
        GC_expand_hp(wanted - step);
    }
}

/// The caller holds the lock.
pub(crate) fn start_once(stack_top: *mut usize) {
    if HAS_STARTED.get() {
        return;
    }
    HAS_STARTED.set(true);
    process::choose_hash_keys();
    // SAFETY: the address is in the calling thread's stack.
    unsafe { GC_set_stackbottom(null_mut(), &raw const stack_top) };
    GC_set_warn_proc(note_warning);
    // Let the heap grow to about three times the live data: marking is most of the collector's cost.
    GC_set_free_space_divisor(1);
    GC_set_no_dls(1);
    GC_init();
    statics::add_as_roots();
    GC_set_push_other_roots(world::push_roots);
    GC_set_on_collection_event(on_event);
    STRESS_PERIOD.set(stress_period().unwrap_or(0));
    if STRESS_PERIOD.get() == 0 {
        GC_set_min_bytes_allocd(MIN_BYTES_BETWEEN_COLLECTIONS);
        GC_expand_hp(MIN_BYTES_BETWEEN_COLLECTIONS);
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

extern "C" fn on_event(event: c_int) {
    match event {
        GC_EVENT_START => {
            give_up_if_futile();
            GC_set_min_bytes_allocd(
                MIN_BYTES_BETWEEN_COLLECTIONS + threads::others().count() * BYTES_PER_THREAD,
            );
        }
        GC_EVENT_MARK_START => world::stop(),
        // Not as soon as marking ends: until weak references are cleared, a thread could read a dead one.
        GC_EVENT_RECLAIM_END => world::resume(),
        _ => {}
    }
}

/// At its limit, bdwgc would go on collecting the whole heap for each few objects, for minutes.
fn give_up_if_futile() {
    if !IS_HEAP_AT_LIMIT.load(Relaxed) || GC_get_bytes_since_gc() > GC_get_heap_size() / 100 {
        FUTILE_COLLECTIONS.store(0, Relaxed);
    } else if FUTILE_COLLECTIONS.fetch_add(1, Relaxed) == MAX_FUTILE_COLLECTIONS {
        rok_out_of_memory();
    }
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

/// Zeroed memory that the collector scans, and keeps until [`rok_free`]. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn rok_alloc_root(size: usize) -> *mut c_void {
    or_out_of_memory(with_heap(|| GC_malloc_uncollectable(size)))
}

/// # Safety
/// `inside` points into an object of the collector's, which is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_free(inside: *mut c_void) {
    // SAFETY: the caller's promise.
    LOCK.hold(|| unsafe { GC_free(GC_base(inside)) });
}

pub(crate) fn is_under_stress() -> bool {
    STRESS_PERIOD.get() != 0
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_collect() {
    collect();
    // A loop of collections would otherwise leave the other threads no time to run.
    if threads::rok_count_threads() > 1 {
        syscalls::pause();
    }
}

fn collect() {
    FUTILE_COLLECTIONS.store(0, Relaxed);
    with_heap(|| GC_gcollect());
}

/// Collects, and while the other threads are stopped shows `visit` all the memory in which a live pointer can be.
/// The caller is under [`with_heap`].
pub(crate) fn collect_and_visit(visit: Visitor) {
    static VISITOR: Global<Option<Visitor>> = Global::new(None);
    extern "C" fn visit_after_marking(event: c_int) {
        on_event(event);
        if let (GC_EVENT_MARK_END, Some(visit)) = (event, VISITOR.get()) {
            // SAFETY: the marks are complete, and no other thread runs rok code.
            unsafe {
                GC_visit_scanned_memory(visit);
                world::stopped_roots().for_each(|(start, end)| visit(start, end));
            }
        }
    }
    VISITOR.set(Some(visit));
    FUTILE_COLLECTIONS.store(0, Relaxed);
    GC_set_on_collection_event(visit_after_marking);
    GC_gcollect();
    GC_set_on_collection_event(on_event);
}

pub(crate) fn heap_size() -> usize {
    GC_get_heap_size()
}

/// A cell that holds `target` without keeping it alive, and holds null once it has been collected.
///
/// # Safety
/// `target` is from [`rok_alloc`] or [`rok_alloc_atomic`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_weak_new(target: *mut c_void) -> *mut *mut c_void {
    let cell = rok_alloc_atomic(size_of::<*mut c_void>()).cast::<*mut c_void>();
    // SAFETY: the caller's promise, and the cell has space for a pointer.
    let status = with_heap(|| unsafe {
        cell.write(target);
        GC_general_register_disappearing_link(cell, GC_base(target))
    });
    if status == GC_NO_MEMORY { rok_out_of_memory() } else { cell }
}

/// Has `link` set to null once the object that it points into has been collected. Gives whether there is such an
/// object: the memory may not be the collector's.
///
/// # Safety
/// The collector does not scan `link`, and [`rok_unlink`] is called before it or its object is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_link(link: *mut *mut c_void) -> bool {
    with_heap(|| {
        // SAFETY: the caller's promise.
        unsafe {
            let object = GC_base(*link);
            if !object.is_null() && GC_general_register_disappearing_link(link, object) == GC_NO_MEMORY {
                rok_out_of_memory();
            }
            !object.is_null()
        }
    })
}

/// # Safety
/// `link` is aligned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_unlink(link: *mut *mut c_void) {
    // SAFETY: the caller's promise.
    LOCK.hold(|| unsafe { GC_unregister_disappearing_link(link) });
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_count_collections() -> usize {
    LOCK.hold(|| GC_get_gc_no()) as usize
}

#[inline(always)]
fn allocate(size: usize, kind: Kind) -> *mut c_void {
    list_for(size, kind).and_then(FreeList::pop).unwrap_or_else(|| allocate_slowly(size, kind))
}

#[inline(always)]
fn list_for(size: usize, kind: Kind) -> Option<&'static FreeList> {
    (size <= MAX_SMALL_SIZE)
        .then(|| &threads::current().free_lists.objects[kind as usize][size.div_ceil(GRANULE)])
}

#[inline(never)]
fn allocate_slowly(size: usize, kind: Kind) -> *mut c_void {
    if is_under_stress() {
        return allocate_under_stress(size, kind);
    }
    match list_for(size, kind) {
        Some(list) => refill(list, size.max(1).next_multiple_of(GRANULE), kind),
        None if size > PAGE / 3 => allocate_staggered(size, kind),
        None => allocate_one(size, kind),
    }
}

/// Fills an empty list with objects of a size that is a positive multiple of the granule, and takes the first.
pub(crate) fn refill(list: &FreeList, size: usize, kind: Kind) -> *mut c_void {
    // SAFETY: the size is as bdwgc needs it, and the list is the calling thread's.
    with_heap(|| unsafe { GC_generic_malloc_many(size, kind as c_int, list.as_ptr()) });
    list.pop().unwrap_or_else(|| rok_out_of_memory())
}

fn allocate_one(size: usize, kind: Kind) -> *mut c_void {
    or_out_of_memory(with_heap(|| GC_malloc_kind(size, kind as c_int)))
}

/// Large objects tend to start on a page, where the rows of a matrix would all compete for the same few
/// sets of the cache. So each starts a little further into the space that is left on its last page.
fn allocate_staggered(size: usize, kind: Kind) -> *mut c_void {
    let Some(padded) = size.saturating_add(MIN_STAGGER).checked_next_multiple_of(PAGE) else {
        rok_out_of_memory()
    };
    let offset = STAGGERED_COUNT.fetch_add(1, Relaxed) % ((padded - size) / CACHE_LINE) * CACHE_LINE;
    allocate_one(padded, kind).wrapping_byte_add(offset)
}

/// Leaves the free lists empty, so that every allocation comes here and is counted.
fn allocate_under_stress(size: usize, kind: Kind) -> *mut c_void {
    if (STRESSED_COUNT.fetch_add(1, Relaxed) + 1).is_multiple_of(STRESS_PERIOD.get()) {
        collect();
    }
    let object = allocate_one(size, kind);
    if kind == Kind::Atomic {
        // SAFETY: the object has `size` bytes. Spoiling them exposes any reader of their last owner.
        unsafe { object.write_bytes(0xA5, size) };
    }
    object
}

pub(crate) fn or_out_of_memory(object: *mut c_void) -> *mut c_void {
    if object.is_null() { rok_out_of_memory() } else { object }
}
