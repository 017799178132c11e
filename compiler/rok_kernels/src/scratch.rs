//! Memory that each thread keeps from one call to the next. Its size is bounded by that of the caches.

use std::cell::Cell;

use crate::axes::Piece;
use crate::cpu::CACHE_LINE;
use crate::routines::winograd::Patch;

#[derive(Default)]
pub struct Scratch {
    pub factors: FactorScratch,
    /// A block of the result, the same block transposed, and the totals of its long sums.
    pub block: Buffer,
    pub transposed: Buffer,
    pub totals: Vec<f64>,
    /// Offsets, and what else it takes to store a block.
    pub tables: [Vec<isize>; 3],
    pub pieces: Vec<Piece>,
    pub patches: Vec<Patch>,
}

/// What it takes to read the factors of a product.
#[derive(Default)]
pub struct FactorScratch {
    pub packed: [Buffer; 2],
    pub packing: PackingScratch,
    pub lines: Vec<isize>,
    pub steps: Vec<isize>,
    pub starts: Buffer,
    /// Addresses to prefetch, in each factor.
    pub hints: [Vec<*const u8>; 2],
}

#[derive(Default)]
pub struct PackingScratch {
    pub offsets: Vec<isize>,
    pub pieces: Vec<Piece>,
    pub rows: Buffer,
}

impl Scratch {
    pub fn with(work: impl FnOnce(&mut Scratch)) {
        thread_local!(static KEPT: Cell<Option<Box<Scratch>>> = const { Cell::new(None) });
        // A thread that is ending has lost its own.
        let mut scratch = KEPT.try_with(Cell::take).ok().flatten().unwrap_or_default();
        work(&mut scratch);
        _ = KEPT.try_with(|kept| kept.set(Some(scratch)));
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct CacheLine(#[allow(dead_code, reason = "it is read through pointers")] [u8; CACHE_LINE]);

#[derive(Default)]
pub struct Buffer(Vec<CacheLine>);

impl Buffer {
    /// Room for this many bytes and one more vector, since a packer stores only whole ones.
    pub fn reserve(&mut self, bytes: usize) -> *mut u8 {
        let lines = bytes.div_ceil(CACHE_LINE) + 1;
        if self.0.len() < lines {
            self.0 = vec![CacheLine([0; CACHE_LINE]); lines.next_power_of_two()];
        }
        self.0.as_mut_ptr().cast()
    }
}
