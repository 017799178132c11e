//! Products of `bf16` or of bytes on a CPU with AMX. Both factors are packed, and the result is made in squares.

use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};

use super::Product;
use super::blocks::{Block, Method, Output};
use super::packing::Part;
use crate::axes::Piece;
use crate::cpu::{CACHE_LINE, l2_size, may_use_amx};
use crate::pool::cut;
use crate::routines::Routines;
use crate::routines::amx::{self, SIDE, SUMS_STRIDE, Square};
use crate::routines::moves::Lines;
use crate::scratch::FactorScratch;

/// In lanes. So many of each packed row of a square stay in the first-level cache.
const MAX_DEPTH: usize = 256;

/// Fewer multiplications do not repay the padding of every side.
const MIN_VOLUME: usize = 1 << 16;

pub struct SquareMethod<'p> {
    product: Product<'p>,
    routines: &'p Routines,
    microkernel: unsafe fn(&Square),
}

impl<'p> SquareMethod<'p> {
    pub unsafe fn new(product: Product<'p>, routines: &'p Routines) -> Option<Self> {
        let microkernel = amx::microkernel(product.elements())?;
        let volume = (product.rows.count * product.columns.count).saturating_mul(product.depth());
        let is_large = volume >= MIN_VOLUME && product.depth() >= SIDE;
        (is_large && may_use_amx()).then_some(SquareMethod { product, routines, microkernel })
    }

    /// The output is fetched while the square is multiplied. It has `columns` left.
    unsafe fn add_square(&self, square: &Square, output: &Output, columns: usize) {
        let pieces = [0, 1].map(|half| Piece {
            offset: (half * CACHE_LINE) as isize,
            packed: half * CACHE_LINE,
            count: SIDE.min(columns.saturating_sub(half * SIDE)),
        });
        for row in output.rows {
            for piece in &pieces {
                _mm_prefetch::<_MM_HINT_T0>(output.base.wrapping_offset(row + piece.offset).cast());
            }
        }
        (self.microkernel)(square);
        let lines = Lines {
            operand: output.base,
            offsets: output.rows,
            pieces: &pieces[..columns.div_ceil(SIDE).min(2)],
            stride: self.routines.lane as isize,
            packed: square.sums,
            packed_stride: SUMS_STRIDE,
        };
        (self.routines.unpack)(&lines, output.overwrites);
    }
}

impl Method for SquareMethod<'_> {
    const NEEDS_SCRATCH: bool = false;

    /// A packed block of the right factor takes a quarter of the cache.
    fn limits(&self) -> [usize; 2] {
        let columns = (l2_size() / 4 / (MAX_DEPTH * self.routines.lane)).next_multiple_of(4 * SIDE);
        [576, columns]
    }

    unsafe fn multiply(&self, block: &Block, output: &Output, scratch: &mut FactorScratch) {
        let (Product { left, right, .. }, routines) = (self.product, self.routines);
        let FactorScratch { packed: [left_buffer, right_buffer], packing, starts, .. } = scratch;
        let (per_lane, sums) = (routines.readers[0].steps, starts.reserve(2 * SIDE * SUMS_STRIDE));
        // The rows past the last are read, though nothing comes of them.
        left_buffer.reserve(2 * SIDE * (MAX_DEPTH + SIDE) * routines.lane);
        amx::with_registers(|| {
            for steps in cut(block.steps.clone(), SIDE * per_lane, MAX_DEPTH * per_lane) {
                let part = |side: usize, lines| {
                    let (factor, reader) = ([left, right][side], &routines.readers[side]);
                    Part {
                        factor,
                        reader,
                        routines,
                        matrix: factor.matrix(block.matrix),
                        lines,
                        steps: steps.clone(),
                    }
                };
                let columns = part(1, block.columns.clone());
                let (panels, count) =
                    (columns.pack_panels(SIDE, right_buffer, packing), block.columns.len().div_ceil(SIDE));
                for top in block.rows.clone().step_by(2 * SIDE) {
                    let rows = part(0, top..block.rows.end.min(top + 2 * SIDE));
                    let (packed, left_stride) = rows.pack_rows(left_buffer, packing);
                    let mut next_rows = rows.lines.end..block.rows.end.min(top + 4 * SIDE);
                    for panel in (0..count).step_by(2) {
                        for row in next_rows
                            .by_ref()
                            .take((4 * SIDE).div_ceil(count))
                            .filter(|_| left.steps.is_contiguous(left.size()))
                        {
                            let start =
                                rows.matrix.offset(left.lines.offset(row)).add(steps.start * left.size());
                            for offset in (0..steps.len() * left.size()).step_by(CACHE_LINE) {
                                _mm_prefetch::<_MM_HINT_T1>(start.add(offset).cast());
                            }
                        }
                        let square = Square {
                            left: packed,
                            left_stride,
                            right: [panel, (panel + 1).min(count - 1)]
                                .map(|panel| panels.base.add(panel * panels.stride).cast_const()),
                            depth: rows.depth().next_multiple_of(SIDE),
                            sums,
                        };
                        let part = Output {
                            base: output.base.add(panel * CACHE_LINE),
                            rows: &output.rows[top - block.rows.start..][..rows.lines.len()],
                            overwrites: output.overwrites && steps.start == block.steps.start,
                            ..*output
                        };
                        self.add_square(&square, &part, block.columns.len() - panel * SIDE);
                    }
                }
            }
        });
    }
}
