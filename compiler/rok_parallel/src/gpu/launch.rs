//! The sizes of a launch, held to the same limits on the CPU as on a device.

use crate::runtime::fail;

const MAX_GRID: [isize; 3] = [i32::MAX as isize, 65535, 65535];
const MAX_BLOCK: [isize; 3] = [1024, 1024, 64];
const MAX_THREADS: usize = 1024;

/// Compiled code fills it in.
#[repr(C)]
pub struct Launch {
    grid: [isize; 3],
    block: [isize; 3],
    workgroup_bytes: isize,
}

impl Launch {
    /// Of blocks that have only an x axis.
    pub(crate) fn new([x, y]: [usize; 2], threads: usize, workgroup_bytes: usize) -> Launch {
        let [grid, block] = [[x, y, 1], [threads, 1, 1]].map(|sizes| sizes.map(usize::cast_signed));
        Launch { grid, block, workgroup_bytes: workgroup_bytes.cast_signed() }
    }

    pub(crate) fn check(&self) {
        let fits = |sizes: [isize; 3], limits: [isize; 3]| {
            sizes.into_iter().zip(limits).all(|(size, limit)| (0..=limit).contains(&size))
        };
        let fault = if !fits(self.grid, MAX_GRID) {
            format!("a grid of {:?} blocks; each size must be from 0 to {MAX_GRID:?}", self.grid)
        } else if !fits(self.block, MAX_BLOCK) || self.thread_count() > MAX_THREADS {
            format!(
                "a block of {:?} threads; each size must be from 0 to {MAX_BLOCK:?}, and a block has at \
                 most {MAX_THREADS} threads",
                self.block
            )
        } else if i32::try_from(self.workgroup_bytes).is_ok_and(|bytes| bytes >= 0) {
            return;
        } else {
            format!("{} bytes of workgroup memory", self.workgroup_bytes)
        };
        fail(&format!("panic: `gpu.launch` asks for {fault}"));
    }

    pub(crate) fn grid(&self) -> [usize; 3] {
        self.grid.map(isize::cast_unsigned)
    }

    pub(crate) fn block(&self) -> [usize; 3] {
        self.block.map(isize::cast_unsigned)
    }

    pub(crate) fn block_count(&self) -> usize {
        self.grid().iter().product()
    }

    pub(crate) fn thread_count(&self) -> usize {
        self.block().iter().product()
    }

    pub(crate) fn workgroup_bytes(&self) -> usize {
        self.workgroup_bytes.cast_unsigned()
    }
}
