//! Statics: where the collector finds them, and which thread computes one on its first use.

use core::ffi::c_void;
use core::ptr::from_ref;
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::{Acquire, Release};

use crate::catch::{rok_cancel_release, rok_release_on_panic};
use crate::fork::rok_fork_depth;
use crate::threads;

/// The states of a computed static. Any other holds the fork depth and the id of the thread that is computing it.
const UNCLAIMED: u64 = 0;
const FINISHED: u64 = u64::MAX;

const PAUSE_IN_MICROSECONDS: u32 = 50;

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

/// The compiler has the same numbers.
#[repr(usize)]
pub enum Claim {
    Finished = 0,
    /// The caller stores the value, and then calls [`rok_finish_static`].
    Granted = 1,
    /// The caller is within the static's own initializer.
    Circular = 2,
}

/// Waits while another thread computes the static.
#[unsafe(no_mangle)]
pub extern "C" fn rok_claim_static(state: &AtomicU64) -> Claim {
    let depth = rok_fork_depth() as u64;
    let own = (depth << 32) | u64::from(threads::current().id.get().cast_unsigned());
    loop {
        match state.load(Acquire) {
            FINISHED => return Claim::Finished,
            seen if seen == own => return Claim::Circular,
            // A claim from before a `fork` is that of a thread which has vanished.
            seen if seen == UNCLAIMED || seen >> 32 != depth => {
                if state.compare_exchange(seen, own, Acquire, Acquire).is_ok() {
                    rok_release_on_panic(give_up, from_ref(state).cast_mut().cast());
                    return Claim::Granted;
                }
            }
            // SAFETY: `usleep` has no preconditions.
            _ => _ = unsafe { libc::usleep(PAUSE_IN_MICROSECONDS) },
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_finish_static(state: &AtomicU64) {
    rok_cancel_release(from_ref(state).cast_mut().cast());
    state.store(FINISHED, Release);
}

/// After a panic that is caught, the next use tries again.
unsafe extern "C" fn give_up(state: *mut c_void) {
    // SAFETY: `rok_claim_static` passes its state, which is never freed.
    unsafe { AtomicU64::from_ptr(state.cast()) }.store(UNCLAIMED, Release);
}
