//! Copies a part of a factor to the layout that a microkernel reads, converting its elements on the way.

use std::ops::Range;

use super::Factor;
use crate::axes::even_offsets;
use crate::routines::moves::{Lines, Transposition};
use crate::routines::{Reader, Routines};
use crate::scratch::{Buffer, PackingScratch};

/// Some lines of one matrix of a factor, and some steps of each.
pub struct Part<'p> {
    pub factor: &'p Factor,
    pub reader: &'p Reader,
    pub routines: &'p Routines,
    pub matrix: *mut u8,
    pub lines: Range<usize>,
    pub steps: Range<usize>,
}

/// Panels of some lines each. In a panel, the lanes of one step lie side by side, and then those of the next.
pub struct Panels {
    pub base: *mut u8,
    /// The bytes from one panel to the next.
    pub stride: usize,
}

impl Factor {
    /// Whether whole vectors are read more cheaply along the sum than across it.
    pub fn runs_along_steps(&self) -> bool {
        let size = self.size() as isize;
        let (along, across) = (self.steps.stride() == size, self.lines.stride() == size);
        let is_long = self.steps.run() >= 8 || self.steps.run() >= self.lines.run();
        along && if across { self.steps.run() > self.lines.run() } else { is_long }
    }
}

impl Part<'_> {
    /// The lanes that the steps of one line take.
    pub fn depth(&self) -> usize {
        self.steps.len().div_ceil(self.reader.steps)
    }

    /// Each line becomes a row of whole vectors. Gives the first, and the bytes from one to the next.
    pub unsafe fn pack_rows(&self, buffer: &mut Buffer, scratch: &mut PackingScratch) -> (*mut u8, usize) {
        let Routines { lane, lanes, .. } = *self.routines;
        // An odd number of vectors keeps the rows from crowding into a few sets of the cache.
        let packed_stride = (self.depth().div_ceil(lanes) | 1) * lanes * lane;
        let (packed, per_lane) = (buffer.reserve(self.lines.len() * packed_stride), self.reader.steps);
        let (steps, bytes) = (&self.factor.steps, lane / per_lane);
        (self.reader.pack_along)(&Lines {
            operand: self.matrix,
            offsets: self.factor.lines.offsets(self.lines.clone(), &mut scratch.offsets),
            pieces: steps
                .pieces(self.steps.clone(), lanes * per_lane, &mut scratch.pieces, |step| step * bytes),
            stride: steps.stride(),
            packed,
            packed_stride,
        });
        (packed, packed_stride)
    }

    /// `width` lines make a panel, and are a whole number of vectors.
    pub unsafe fn pack_panels(
        &self,
        width: usize,
        buffer: &mut Buffer,
        scratch: &mut PackingScratch,
    ) -> Panels {
        let Routines { lane, lanes, transpose, .. } = *self.routines;
        let (factor, packed_stride) = (self.factor, width * lane);
        // The spare vector takes what the last store of a panel spills.
        let padded_depth = self.depth().next_multiple_of(self.routines.depth_unit);
        let stride = padded_depth * packed_stride + lanes * lane;
        let base = buffer.reserve(self.lines.len().div_ceil(width) * stride);
        for panel in (0..self.lines.len().div_ceil(width)).filter(|_| padded_depth > self.depth()) {
            base.add(panel * stride + self.depth() * packed_stride)
                .write_bytes(0, (padded_depth - self.depth()) * packed_stride);
        }
        let place = |line: usize| line / width * stride + line % width * lane;
        if !factor.runs_along_steps() {
            (self.reader.pack_across)(&Lines {
                operand: self.matrix,
                offsets: factor.steps.offsets(self.steps.clone(), &mut scratch.offsets),
                pieces: factor.lines.pieces(self.lines.clone(), lanes, &mut scratch.pieces, place),
                stride: factor.lines.stride(),
                packed: base,
                packed_stride,
            });
            return Panels { base, stride };
        }
        let mut rows = std::mem::take(&mut scratch.rows);
        for first in self.lines.clone().step_by(lanes) {
            let lines = first..self.lines.end.min(first + lanes);
            let (from, offsets) = if self.reader.is_plain && factor.steps.is_even() {
                (self.matrix.add(self.steps.start * lane), factor.lines.offsets(lines, &mut scratch.offsets))
            } else {
                let count = lines.len();
                let (from, stride) =
                    Part { lines, steps: self.steps.clone(), ..*self }.pack_rows(&mut rows, scratch);
                (from, even_offsets(count, stride, &mut scratch.offsets))
            };
            let (to, to_stride) = (base.add(place(first - self.lines.start)), packed_stride as isize);
            transpose(&Transposition { from, offsets, length: self.depth(), to, to_stride, pads: true });
        }
        scratch.rows = rows;
        Panels { base, stride }
    }
}
