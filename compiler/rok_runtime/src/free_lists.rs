//! Objects that one thread has set aside, to allocate them without a lock.

use core::cell::Cell;
use core::ffi::c_void;
use core::ptr::null_mut;
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::compiler_fence;

use crate::{collector, tensors};

unsafe extern "C" {
    fn GC_set_mark_bit(object: *const c_void);
}

/// Valid when zeroed.
#[repr(C)]
pub struct FreeLists {
    /// By kind, then by size in granules.
    pub objects: [[FreeList; collector::SIZE_CLASSES]; 2],
    /// By size in cache lines.
    pub tensors: [FreeList; tensors::SIZE_CLASSES],
}

impl FreeLists {
    fn all(&self) -> impl Iterator<Item = &FreeList> {
        self.objects.iter().flatten().chain(&self.tensors)
    }

    /// Leaves the objects to the collection that is under way.
    pub fn forget(&self) {
        self.all().for_each(|list| list.0.set(null_mut()));
    }

    /// Marks the listed objects as live. The collector does not scan atomic objects, so it cannot follow their links.
    pub fn mark(&self) {
        for mut object in self.all().map(FreeList::first) {
            while !object.is_null() {
                // SAFETY: a list holds whole objects, and each starts with its link.
                unsafe {
                    GC_set_mark_bit(object);
                    object = object.cast::<*mut c_void>().read();
                }
            }
        }
    }
}

/// Each object starts with the address of the next. A collection may stop the owner at any instruction, so the
/// list is whole after each.
#[repr(transparent)]
pub struct FreeList(Cell<*mut c_void>);

impl FreeList {
    pub fn first(&self) -> *mut c_void {
        self.0.get()
    }

    /// Where the collector may put a new list.
    pub fn as_ptr(&self) -> *mut *mut c_void {
        self.0.as_ptr()
    }

    #[inline(always)]
    pub fn pop(&self) -> Option<*mut c_void> {
        let object = self.first();
        // SAFETY: a free object has space for its link, and belongs to the list.
        let link = unsafe { object.cast::<*mut c_void>().as_mut() }?;
        self.0.set(*link);
        compiler_fence(SeqCst);
        // In a scanned object, it is the only word that is not already zero.
        *link = null_mut();
        Some(object)
    }

    /// # Safety
    /// It is a whole atomic object of this list's size, which is not used again.
    pub unsafe fn push(&self, object: *mut c_void) {
        // SAFETY: the caller's promise.
        unsafe { object.cast::<*mut c_void>().write(self.first()) };
        compiler_fence(SeqCst);
        self.0.set(object);
    }
}
