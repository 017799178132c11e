//! The device's memory. A tensor's block is kept for the next of its size, since the driver is slow to free one.
//!
//! A block can be reused while kernels that read it are still to run, because later work runs after them.

use std::collections::HashMap;

use super::{Address, Memory, State};
use crate::runtime::{fail, rok_collect};

const LIMIT: &str = "ROK_GPU_MEMORY";

pub(super) struct Pool {
    idle: HashMap<usize, Vec<Address>>,
    /// Of each block that the device has given, idle or not.
    sizes: HashMap<Address, usize>,
    held: usize,
    peak: usize,
    limit: usize,
}

impl Pool {
    pub(super) fn new() -> Pool {
        let limit = std::env::var_os(LIMIT).map_or(usize::MAX, |text| {
            let mebibytes = text.to_str().and_then(|text| text.parse::<usize>().ok());
            let complain = || fail(&format!("fatal error: {LIMIT} must be a number of MiB, and is {text:?}"));
            mebibytes.unwrap_or_else(complain).saturating_mul(1 << 20)
        });
        Pool { idle: HashMap::new(), sizes: HashMap::new(), held: 0, peak: 0, limit }
    }

    pub(super) fn peak(&self) -> usize {
        self.peak
    }

    pub(super) fn give_back(&mut self, block: Address) {
        self.idle.entry(self.sizes[&block]).or_default().push(block);
    }
}

impl State {
    /// Makes room in ever more costly ways: it frees idle blocks, then collects garbage, then moves tensors to the
    /// host.
    pub(super) fn allocate(&mut self, size: usize, memory: Memory) -> Address {
        let size = if memory == Memory::Pooled { self.device.pooled_size(size) } else { size };
        let mut has_collected = false;
        loop {
            if let Some(block) = self.try_to_allocate(size, memory) {
                return block;
            }
            if self.free_idle_blocks() {
                continue;
            }
            if !std::mem::replace(&mut has_collected, true) {
                rok_collect();
                self.forget_collected();
            } else if !self.evict_oldest() {
                let held = self.pool.held;
                fail(&format!(
                    "fatal error: cannot allocate {size} bytes on the GPU: out of memory, with {held} bytes in use"
                ));
            }
        }
    }

    fn try_to_allocate(&mut self, size: usize, memory: Memory) -> Option<Address> {
        let pool = &mut self.pool;
        let idle = pool.idle.get_mut(&size).filter(|_| memory == Memory::Pooled).and_then(Vec::pop);
        idle.or_else(|| {
            let held = pool.held.checked_add(size).filter(|held| *held <= pool.limit)?;
            let block = self.device.allocate(size, memory)?;
            pool.sizes.insert(block, size);
            (pool.held, pool.peak) = (held, pool.peak.max(held));
            Some(block)
        })
    }

    /// Gives whether there were any.
    fn free_idle_blocks(&mut self) -> bool {
        let idle: Vec<Address> = self.pool.idle.drain().flat_map(|(_, blocks)| blocks).collect();
        // SAFETY: nothing refers to an idle block.
        idle.iter().for_each(|block| unsafe { self.free(*block) });
        !idle.is_empty()
    }

    /// # Safety
    /// The block is not used again.
    pub(super) unsafe fn free(&mut self, block: Address) {
        let Some(size) = self.pool.sizes.remove(&block) else {
            fail("panic: `gpu.dealloc` of memory that is not from `gpu.alloc`, or that it has freed before")
        };
        self.pool.held -= size;
        // SAFETY: the caller's promise, and the device gave the block.
        unsafe { self.device.free(block) };
    }
}
