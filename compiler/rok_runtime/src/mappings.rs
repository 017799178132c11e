//! Files that stay mapped for as long as anything points into them.
//!
//! A mapping is outside bdwgc's heap, so it neither counts as live data nor can be freed or reused by mistake. Now
//! and then, mapping another file first collects, looks through all that the collector found alive, and unmaps the
//! files that no word points into.

use alloc::vec::Vec;
use core::cell::Cell;
use core::ffi::c_int;
use core::ptr::null_mut;

use crate::collector::{self, LOCK};
use crate::files::rok_errno;
use crate::global::Global;

/// Linux allows a process 65,530 mappings.
const MAX_FILES_BETWEEN_SWEEPS: usize = 256;

struct Mapping {
    start: usize,
    length: usize,
    is_used: Cell<bool>,
}

/// In order of address, in memory that is not scanned. The collector's lock guards all three.
static MAPPINGS: Global<*mut Vec<Mapping>> = Global::new(null_mut());
static FILES_SINCE_SWEEP: Global<usize> = Global::new(0);
static BYTES_SINCE_SWEEP: Global<usize> = Global::new(0);

/// The address of the first `length` bytes of a file, which can only be read.
#[unsafe(no_mangle)]
pub extern "C" fn rok_map_file(descriptor: c_int, length: usize) -> isize {
    collector::with_heap(|| {
        if MAPPINGS.get().is_null() {
            MAPPINGS.set(alloc::boxed::Box::into_raw(Default::default()));
        }
        // A sweep takes time in proportion to the heap.
        if FILES_SINCE_SWEEP.get() >= MAX_FILES_BETWEEN_SWEEPS
            || BYTES_SINCE_SWEEP.get() > collector::heap_size()
        {
            sweep();
        }
    });
    // SAFETY: the kernel picks an address that is not in use.
    let start = unsafe { libc::mmap(null_mut(), length, libc::PROT_READ, libc::MAP_PRIVATE, descriptor, 0) };
    if start == libc::MAP_FAILED {
        return -(rok_errno() as isize);
    }
    let start = start.expose_provenance();
    LOCK.hold(|| {
        // SAFETY: the list exists, and this thread holds the lock.
        let mappings = unsafe { &mut *MAPPINGS.get() };
        let position = mappings.partition_point(|mapping| mapping.start < start);
        mappings.insert(position, Mapping { start, length, is_used: Cell::new(false) });
        FILES_SINCE_SWEEP.set(FILES_SINCE_SWEEP.get() + 1);
        BYTES_SINCE_SWEEP.set(BYTES_SINCE_SWEEP.get().saturating_add(length));
    });
    start.cast_signed()
}

/// The caller holds the lock.
fn sweep() {
    collector::collect_and_visit(note_uses);
    // SAFETY: the list exists, and the collection has ended.
    unsafe { &mut *MAPPINGS.get() }.retain(|mapping| {
        // SAFETY: nothing points into a mapping that is not used.
        mapping.is_used.replace(false) || unsafe { libc::munmap(mapping.start as _, mapping.length) } != 0
    });
    FILES_SINCE_SWEEP.set(0);
    BYTES_SINCE_SWEEP.set(0);
}

/// # Safety
/// The memory from `start` to `end` is readable, and a sweep is under way.
unsafe extern "C" fn note_uses(start: usize, end: usize) {
    const WORD: usize = size_of::<usize>();
    // SAFETY: nothing changes the list during a collection.
    let mappings = unsafe { &*MAPPINGS.get() };
    for place in (start.next_multiple_of(WORD)..end / WORD * WORD).step_by(WORD) {
        // SAFETY: the caller's promise. The read is volatile because the word may be anything, even padding.
        let word = unsafe { (place as *const usize).read_volatile() };
        let before = &mappings[..mappings.partition_point(|mapping| mapping.start <= word)];
        if let Some(mapping) = before.last().filter(|mapping| word - mapping.start <= mapping.length) {
            mapping.is_used.set(true);
        }
    }
}
