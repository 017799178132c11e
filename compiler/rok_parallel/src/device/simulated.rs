//! The device of `--gpu=simulated`: the CPU, with a memory of its own.
//!
//! Each block ends at a page that nothing may touch, and starts out full of NaNs. One from `gpu.alloc` can be touched
//! only during a launch or a copy.

use std::collections::HashMap;
use std::ffi::c_int;
use std::ptr::null_mut;

use super::{Address, Device, Gemm, Kernel, Memory};
use crate::gpu::{Launch, rok_parallel_launch};
use crate::{Environment, Region};

const PAGE: usize = 4096;
const OPEN: c_int = libc::PROT_READ | libc::PROT_WRITE;

#[derive(Default)]
pub(super) struct Simulated {
    blocks: HashMap<Address, Block>,
}

struct Block {
    /// The pages between the two guards.
    pages: Address,
    length: usize,
    memory: Memory,
}

impl Block {
    fn protect(&self, access: c_int) -> bool {
        // SAFETY: the pages are this block's own.
        unsafe { libc::mprotect(self.pages, self.length, access) == 0 }
    }
}

impl Simulated {
    fn with_buffers_open(&self, action: impl FnOnce()) {
        let buffers = || self.blocks.values().filter(|block| block.memory == Memory::Buffer);
        buffers().for_each(|block| _ = block.protect(OPEN));
        action();
        buffers().for_each(|block| _ = block.protect(libc::PROT_NONE));
    }
}

impl Device for Simulated {
    fn allocate(&mut self, size: usize, memory: Memory) -> Option<Address> {
        let (length, flags) =
            (size.checked_add(3 * PAGE - 1)? / PAGE * PAGE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: a fresh mapping disturbs no other, and only its open pages are written.
        unsafe {
            let mapping = libc::mmap(null_mut(), length, libc::PROT_NONE, flags, -1, 0);
            if mapping == libc::MAP_FAILED {
                return None;
            }
            let block = Block { pages: mapping.byte_add(PAGE), length: length - 2 * PAGE, memory };
            if !block.protect(OPEN) {
                libc::munmap(mapping, length);
                return None;
            }
            block.pages.write_bytes(0xFF, block.length);
            if memory == Memory::Buffer {
                block.protect(libc::PROT_NONE);
            }
            // A size is a multiple of its element's, so the start is aligned for that.
            let address = block.pages.byte_add(block.length - size);
            self.blocks.insert(address, block);
            Some(address)
        }
    }

    fn pooled_size(&self, size: usize) -> usize {
        size
    }

    unsafe fn free(&mut self, address: Address) {
        if let Some(block) = self.blocks.remove(&address) {
            // SAFETY: the caller's promise.
            unsafe { libc::munmap(block.pages.byte_sub(PAGE), block.length + 2 * PAGE) };
        }
    }

    unsafe fn copy(&mut self, to: Address, from: Address, size: usize) {
        // SAFETY: the caller's promise.
        self.with_buffers_open(|| unsafe { to.copy_from(from, size) });
    }

    unsafe fn launch(&mut self, kernel: Kernel, environment: Environment, launch: &Launch) {
        // SAFETY: the caller's promise.
        self.with_buffers_open(|| unsafe {
            rok_parallel_launch(std::mem::transmute::<Kernel, Region>(kernel), environment, launch);
        });
    }

    unsafe fn multiply(&mut self, _: &[Gemm]) -> bool {
        false
    }

    fn wait(&mut self) {}
}
