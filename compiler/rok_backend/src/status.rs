//! Memory that the worker shares with the driver, and that outlives a crash.

use std::io;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32};

use rok_diagnostics::{FileId, Span};
use rok_ir::Progress;

const REASON_CAPACITY: usize = 2000;

/// How a worker ended.
pub struct Crash {
    /// Completes a sentence about the worker, such as "crashed with a segmentation fault".
    pub cause: String,
    /// What LLVM or a Rust panic said.
    pub reason: Option<String>,
    /// The function or op that it was working on.
    pub place: Option<Span>,
}

impl Crash {
    pub fn plain(cause: String) -> Self {
        Self { cause, reason: None, place: None }
    }
}

/// Valid when all zero.
pub struct Status {
    has_place: AtomicBool,
    place: [AtomicU32; 3],
    /// Ends at the first zero.
    reason: [AtomicU8; REASON_CAPACITY],
}

impl Status {
    pub fn record_reason(&self, reason: &str) {
        self.reason.iter().zip(reason.bytes()).for_each(|(slot, byte)| slot.store(byte, Relaxed));
    }

    pub fn crash(&self, cause: String) -> Crash {
        let reason: Vec<u8> =
            self.reason.iter().map(|byte| byte.load(Relaxed)).take_while(|byte| *byte != 0).collect();
        let [file, start, end] = self.place.each_ref().map(|part| part.load(Relaxed));
        Crash {
            cause,
            reason: (!reason.is_empty()).then(|| String::from_utf8_lossy(&reason).trim().into()),
            place: self.has_place.load(Relaxed).then_some(Span { file: FileId(file), start, end }),
        }
    }
}

impl Progress for Status {
    fn working_on(&self, place: Option<Span>) {
        let Span { file, start, end } = place.unwrap_or_default();
        self.place.iter().zip([file.0, start, end]).for_each(|(slot, part)| slot.store(part, Relaxed));
        self.has_place.store(place.is_some(), Relaxed);
    }
}

/// A [`Status`] that stays shared across `fork`.
pub struct SharedStatus(NonNull<Status>);

// SAFETY: it owns its mapping, which holds only atomics.
unsafe impl Send for SharedStatus {}

impl SharedStatus {
    pub fn new() -> io::Result<Self> {
        let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
        // SAFETY: asks for new zeroed memory, and touches no other.
        let memory = unsafe { libc::mmap(std::ptr::null_mut(), size_of::<Status>(), access, kind, -1, 0) };
        let memory = NonNull::new(memory).filter(|memory| memory.as_ptr() != libc::MAP_FAILED);
        memory.map(|memory| Self(memory.cast())).ok_or_else(io::Error::last_os_error)
    }

    pub fn get(&self) -> &Status {
        // SAFETY: the mapping lasts as long as `self`.
        unsafe { self.0.as_ref() }
    }

    pub fn leak(self) -> &'static Status {
        Box::leak(Box::new(self)).get()
    }
}

impl Drop for SharedStatus {
    fn drop(&mut self) {
        // SAFETY: no reference into the mapping outlives `self`.
        unsafe { libc::munmap(self.0.as_ptr().cast(), size_of::<Status>()) };
    }
}
