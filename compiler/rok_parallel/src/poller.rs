//! Tells the library's scheduler which descriptors have become ready.

use std::ffi::c_int;
use std::io::ErrorKind;
use std::sync::Mutex;
use std::time::Duration;

use mio::event::Event;
use mio::unix::SourceFd;
use mio::{Events, Interest, Poll, Registry, Token, Waker};

use crate::per_process::PerProcess;
use crate::runtime::fail;

/// `stdlib/core/task/readiness.rok` has the same three constants.
const MAX_EVENTS: usize = 128;
const READABLE: u64 = 1;
const WRITABLE: u64 = 2;

const INTERRUPTION: Token = Token(usize::MAX);

static POLLER: PerProcess<Poller> = PerProcess::new();

struct Poller {
    poll: Mutex<(Poll, Events)>,
    registry: Registry,
    waker: Waker,
}

impl Default for Poller {
    fn default() -> Self {
        let poller = Poll::new().and_then(|poll| {
            let (registry, waker) =
                (poll.registry().try_clone()?, Waker::new(poll.registry(), INTERRUPTION)?);
            Ok(Poller { poll: Mutex::new((poll, Events::with_capacity(MAX_EVENTS))), registry, waker })
        });
        poller.unwrap_or_else(|error| fail(&format!("fatal error: cannot wait for sockets: {error}")))
    }
}

/// Has each change of the descriptor reported, and its present state too. Gives an `errno`, or zero.
#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_watch(descriptor: c_int) -> c_int {
    let (registry, token) = (&POLLER.get().registry, Token(descriptor as usize));
    let both = Interest::READABLE | Interest::WRITABLE;
    let outcome = match registry.register(&mut SourceFd(&descriptor), token, both) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            registry.reregister(&mut SourceFd(&descriptor), token, both)
        }
        outcome => outcome,
    };
    outcome.err().map_or(0, |error| error.raw_os_error().unwrap_or(libc::EINVAL))
}

/// Waits for at most `nanoseconds`, and gives how many events it has stored. Each is a descriptor above two flags.
/// With no time to wait, it gives up at once if another thread is polling.
#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_poll(found: &mut [u64; MAX_EVENTS], nanoseconds: u64) -> usize {
    let poll = &POLLER.get().poll;
    let Some(mut held) = (if nanoseconds == 0 { poll.try_lock().ok() } else { poll.lock().ok() }) else {
        return 0;
    };
    let (poll, events) = &mut *held;
    // It fails only when a signal interrupts it.
    if poll.poll(events, Some(Duration::from_nanos(nanoseconds))).is_err() {
        return 0;
    }
    let mut count = 0;
    for (slot, event) in found.iter_mut().zip(events.iter().filter(|event| event.token() != INTERRUPTION)) {
        *slot = encode(event);
        count += 1;
    }
    count
}

fn encode(event: &Event) -> u64 {
    let is_readable = event.is_readable() || event.is_read_closed() || event.is_error();
    let is_writable = event.is_writable() || event.is_write_closed() || event.is_error();
    ((event.token().0 as u64) << 2)
        | (u64::from(is_readable) * READABLE)
        | (u64::from(is_writable) * WRITABLE)
}

/// Ends the present or the next wait in [`rok_parallel_poll`].
#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_interrupt_poll() {
    _ = POLLER.get().waker.wake();
}
