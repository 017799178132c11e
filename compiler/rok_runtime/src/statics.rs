//! Statics: where the collector finds them, and the lock of those that are computed on their first use.

use crate::lock::Lock;
use crate::threads;

unsafe extern "C" {
    /// The linker puts this at the start of the executable or shared library.
    static __ehdr_start: libc::Elf64_Ehdr;

    fn GC_add_roots(start: *const u8, end: *const u8);
}

/// Left to itself, the collector would search for them by provoking faults, which stops a debugger.
pub fn add_as_roots() {
    let image = (&raw const __ehdr_start).cast::<u8>();
    // SAFETY: the program headers are mapped with the ELF header, and each names memory of this image.
    unsafe {
        let first = image.wrapping_add(__ehdr_start.e_phoff as usize).cast::<libc::Elf64_Phdr>();
        for segment in core::slice::from_raw_parts(first, __ehdr_start.e_phnum.into()) {
            if segment.p_type == libc::PT_LOAD && segment.p_flags & libc::PF_W != 0 {
                let start = image.wrapping_add(segment.p_vaddr as usize);
                GC_add_roots(start, start.wrapping_add(segment.p_memsz as usize));
            }
        }
    }
}

/// Guards the first store to every computed static.
pub static LOCK: Lock = Lock::new();

/// Takes the lock. The caller holds it for one store, and starts no thread meanwhile.
#[unsafe(no_mangle)]
pub extern "C" fn rok_lock_statics() {
    if threads::are_several() {
        LOCK.acquire();
    }
}

/// # Safety
/// It matches a call of [`rok_lock_statics`] on this thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_unlock_statics() {
    if threads::are_several() {
        // SAFETY: the caller's promise.
        unsafe { LOCK.release() };
    }
}
