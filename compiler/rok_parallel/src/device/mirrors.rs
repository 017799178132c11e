//! The copies of tensors on the device.
//!
//! Every tensor has a buffer on the host, and is known by that buffer's address. A kernel works on a *mirror* of it.
//! Once a kernel has written the mirror, the host's buffer is *stale* until host code asks to read it. The pages of
//! a buffer that the host never reads are never touched.
//!
//! A mirror goes when its buffer is freed or collected, or when the host writes there.

use std::cell::Cell;
use std::collections::HashMap;
use std::ptr::null_mut;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::{Address, Memory, State, if_open};
use crate::runtime::{Weak, fail, rok_count_collections, rok_tensor_observe_frees};

/// Counts the ops that have run on the device. Nothing else makes a mirror, or makes a buffer stale.
static EPOCH: AtomicUsize = AtomicUsize::new(0);

const RECENT: usize = 16;

thread_local! {
    /// Buffers that this thread has asked to read, then to write, each with the epoch at that time.
    static GRANTED: [[Cell<(Address, usize)>; RECENT]; 2] =
        const { [const { [const { Cell::new((null_mut(), 0)) }; RECENT] }; 2] };
}

pub(super) struct Mirrors {
    by_host: HashMap<Address, Mirror>,
    /// How many collections there had been when the dead were last removed.
    collections: usize,
}

struct Mirror {
    block: Address,
    size: usize,
    is_host_stale: bool,
    /// Absent for memory that is not the collector's: a constant, or a file's mapping.
    owner: Option<Weak>,
    last_epoch: usize,
    /// Whether the op that is being started uses it.
    is_pinned: bool,
}

/// What a kernel does with a buffer. The compiler has the same bits.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Access(usize);

impl Access {
    /// It reads the buffer, or writes only a part.
    fn needs_contents(self) -> bool {
        self.0 & 1 != 0
    }

    fn writes(self) -> bool {
        self.0 & 2 != 0
    }
}

/// Compiled code fills it in.
#[repr(C)]
pub(super) struct Buffer {
    /// On the host, until [`State::bind`] replaces it.
    pub(super) address: Address,
    size: usize,
    access: Access,
}

impl Mirrors {
    pub(super) fn new() -> Mirrors {
        rok_tensor_observe_frees(forget);
        Mirrors { by_host: HashMap::new(), collections: 0 }
    }
}

impl State {
    /// Comes before any look-up, because a new buffer may have the address of a collected one.
    pub(super) fn forget_collected(&mut self) {
        let collections = rok_count_collections();
        if std::mem::replace(&mut self.mirrors.collections, collections) != collections {
            let is_dead = |mirror: &Mirror| mirror.owner.as_ref().is_some_and(|owner| owner.get().is_none());
            for (_, mirror) in self.mirrors.by_host.extract_if(|_, mirror| is_dead(mirror)) {
                self.pool.give_back(mirror.block);
            }
        }
    }

    /// Whether the host would have to wait for one of the buffers.
    pub(super) fn has_stale(&mut self, buffers: &[Buffer]) -> bool {
        self.forget_collected();
        let is_stale = |host| self.mirrors.by_host.get(host).is_some_and(|mirror| mirror.is_host_stale);
        buffers.iter().any(|buffer| is_stale(&buffer.address))
    }

    /// Gives each buffer its mirror's address, and keeps those on the device while `start` runs.
    pub(super) fn bind(&mut self, buffers: &mut [Buffer], start: impl FnOnce(&mut State, &[Buffer])) {
        self.forget_collected();
        let epoch = EPOCH.fetch_add(1, Release) + 1;
        // Unlike the vector, the buffers are on the stack, and so keep their memory from being collected meanwhile.
        let hosts: Vec<Address> = buffers.iter().map(|buffer| buffer.address).collect();
        for host in &hosts {
            // Several may be views of one tensor.
            let views = || buffers.iter().filter(|buffer| buffer.address == *host);
            let size = views().map(|view| view.size).max().unwrap_or(0);
            let access = Access(views().fold(0, |bits, view| bits | view.access.0));
            self.pin(*host, size, access).last_epoch = epoch;
        }
        buffers.iter_mut().for_each(|buffer| buffer.address = self.mirrors.by_host[&buffer.address].block);
        start(self, buffers);
        for host in &hosts {
            self.mirrors.by_host.entry(*host).and_modify(|mirror| mirror.is_pinned = false);
        }
    }

    fn pin(&mut self, host: Address, size: usize, access: Access) -> &mut Mirror {
        // SAFETY: the link is dropped at once.
        let is_remapped = |mirror: &Mirror| mirror.owner.is_none() && unsafe { Weak::new(host) }.is_some();
        if self.mirrors.by_host.get(&host).is_some_and(|mirror| mirror.size < size || is_remapped(mirror)) {
            self.evict(host);
        }
        let mut mirror =
            self.mirrors.by_host.remove(&host).unwrap_or_else(|| self.mirror(host, size, access));
        if access.writes() && !mirror.is_host_stale {
            if mirror.owner.is_none() {
                fail(
                    "fatal error: a kernel writes a tensor that is not on the heap, which is a bug of the compiler",
                );
            }
            mirror.is_host_stale = true;
            if self.is_simulated {
                // SAFETY: the buffer has that many bytes. Spoiling them exposes a read that did not ask first.
                unsafe { host.write_bytes(0xFF, mirror.size) };
            }
        }
        mirror.is_pinned = true;
        self.mirrors.by_host.entry(host).or_insert(mirror)
    }

    fn mirror(&mut self, host: Address, size: usize, access: Access) -> Mirror {
        let block = self.allocate(size.max(1), Memory::Pooled);
        if access.needs_contents() && size != 0 {
            self.counts.uploaded += size;
            // SAFETY: both have that many bytes.
            unsafe { self.device.upload(block, host, size) };
        }
        // SAFETY: `forget` drops it before the buffer is freed.
        let owner = unsafe { Weak::new(host) };
        Mirror { block, size, is_host_stale: false, owner, last_epoch: 0, is_pinned: false }
    }

    fn refresh(&mut self, host: Address) {
        let Some(mirror) = self.mirrors.by_host.get_mut(&host) else { return };
        let alive = mirror.owner.as_ref().and_then(Weak::get);
        if let (true, Some(host)) = (std::mem::take(&mut mirror.is_host_stale), alive) {
            self.counts.downloaded += mirror.size;
            // SAFETY: both have that many bytes, and `host` keeps the buffer from being collected.
            unsafe { self.device.copy(host, mirror.block, mirror.size) };
            std::hint::black_box(host);
        }
    }

    fn discard(&mut self, host: Address) {
        if let Some(mirror) = self.mirrors.by_host.remove(&host) {
            self.pool.give_back(mirror.block);
        }
    }

    fn evict(&mut self, host: Address) {
        self.refresh(host);
        self.discard(host);
    }

    /// Moves to the host the tensor that has been unused for longest. Gives whether there was one.
    pub(super) fn evict_oldest(&mut self) -> bool {
        let movable = self.mirrors.by_host.iter().filter(|(_, mirror)| !mirror.is_pinned);
        let oldest = movable.min_by_key(|(_, mirror)| mirror.last_epoch).map(|(host, _)| *host);
        oldest.map(|host| self.evict(host)).is_some()
    }
}

extern "C" fn forget(host: Address) {
    if_open(|state| state.discard(host));
}

/// A loop may ask once for each element, so this takes the lock only the first time.
fn grant(host: Address, is_write: bool) {
    let epoch = EPOCH.load(Acquire);
    if epoch == 0 {
        return;
    }
    GRANTED.with(|granted| {
        let slot = &granted[usize::from(is_write)][(host.addr() / 64 + host.addr() / 4096) % RECENT];
        // Inverted, so that the collector does not take it for a reference.
        let request = (host.map_addr(|address| !address), epoch);
        if slot.get() != request {
            if_open(|state| {
                state.forget_collected();
                if is_write {
                    state.evict(host)
                } else {
                    state.refresh(host)
                }
                slot.set(request);
            });
        }
    });
}

/// Comes before host code reads the buffer that starts here.
#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_host_read(host: Address) {
    grant(host, false);
}

/// Comes before host code writes the buffer that starts here, or makes a tensor of memory that it has written.
#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_host_write(host: Address) {
    grant(host, true);
}
