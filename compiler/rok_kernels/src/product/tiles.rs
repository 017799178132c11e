//! The general method. A block of the right factor is packed to stay in the second-level cache, and the rows of the
//! left factor pass by it. Their elements are broadcast, which costs the same from any address, so they are seldom
//! packed.

use std::ops::Range;
use std::ptr::null;

use super::blocks::{Block, MAX_RUN, Method, Output};
use super::packing::{Panels, Part};
use super::{Factor, Product};
use crate::axes::even_offsets;
use crate::cpu::{CACHE_LINE, l2_size};
use crate::pool::cut;
use crate::routines::Routines;
use crate::routines::microkernels::{TILE_HEIGHT, Tile};
use crate::scratch::{Buffer, FactorScratch};

/// The most lanes of steps that are summed in registers.
const MAX_DEPTH: usize = 1024;

/// Where the left factor is packed, blocks are less deep and wider, since it is packed again for each.
const PACKED_DEPTH: usize = 256;

/// With no more rows, the right factor is not packed but streamed: read in place, a few of its rows at a time.
const FEW_ROWS: usize = 36;
const STREAMS: usize = 16;

/// A right factor of no more bytes stays in the first-level cache, and gains nothing from packing.
const SMALL: usize = 16 << 10;

/// The rows of the left factor that are packed at once: a whole number of tiles and of vectors.
const BAND: usize = 48;

/// Steps this many bytes apart each take a cache line, and crowd into a few sets of the cache.
const FAR: usize = 256;

/// About how many cycles one matrix takes, to choose which factor is on which side.
pub fn cost(product: Product, routines: &Routines) -> f64 {
    let Product { left, right, rows, columns, .. } = product;
    let vectors = columns.count.div_ceil(routines.lanes) as f64;
    let (height, depth) = (rows.count as f64, product.depth() as f64);
    let to_pack = |factor: &Factor| match factor.lines.stride().unsigned_abs() / factor.size() {
        _ if factor.runs_along_steps() => 12.0,
        stride @ (1 | 2) => 2.0 + (2 * stride * routines.lanes.div_ceil(factor.lines.run())) as f64,
        _ => 40.0,
    };
    let multiplying = height * depth * (vectors / 2.0).max(0.8);
    let left_packing =
        if is_scattered(left) { height * depth * to_pack(left) / routines.lanes as f64 } else { 0.0 };
    let storing = if columns.stride() == routines.lane as isize { 0.0 } else { 12.0 * height * vectors };
    multiplying + depth * vectors * to_pack(right) + left_packing + storing
}

fn is_scattered(left: &Factor) -> bool {
    left.steps.stride().unsigned_abs() >= FAR && left.steps.run() > 64
}

pub struct TileMethod<'p> {
    product: Product<'p>,
    routines: &'p Routines,
    /// The most steps, and the most rows and columns, of a block.
    depth: usize,
    limits: [usize; 2],
    packs: [bool; 2],
    is_streamed: bool,
    /// Whether each factor is likely to come from beyond the core's own caches.
    prefetches: [bool; 2],
}

impl<'p> TileMethod<'p> {
    pub fn new(product: Product<'p>, routines: &'p Routines) -> Self {
        let (Product { left, right, rows, columns, .. }, [left_reader, right_reader]) =
            (product, &routines.readers);
        let (width, cache) = (routines.lanes * routines.tile_width, l2_size());
        let is_matrix = right.lines.is_contiguous(right.size()) && right.steps.is_even();
        let is_read_once = rows.count <= TILE_HEIGHT && is_matrix;
        let has_few_rows = is_read_once
            || (rows.count <= FEW_ROWS && is_matrix && right_reader.is_plain && right.bytes() > 16 * SMALL);
        let is_streamed = has_few_rows && columns.count > width && right.bytes() > SMALL;
        let packs_left = !left_reader.is_plain || (is_scattered(left) && rows.count > TILE_HEIGHT);
        let depth = match (is_streamed, packs_left) {
            (true, _) => STREAMS * if is_read_once { 1 } else { 2 },
            (_, true) => PACKED_DEPTH,
            // A sum that is long enough to be carried into an `f64` should be as accurate as that suggests.
            _ if product.depth() > MAX_RUN => MAX_DEPTH / 2,
            _ => MAX_DEPTH,
        } * right_reader.steps;
        let packed_column = (product.depth().min(depth) * routines.lane).div_ceil(right_reader.steps);
        let most_columns = (cache / 4 / packed_column.max(128) / width).clamp(1, 4096 / width) * width;
        // A block of the result is visited again for each block of steps, so it too should stay in the cache.
        let most_rows = cache / 2 / (most_columns.min(columns.count).max(routines.lanes) * routines.lane);
        TileMethod {
            product,
            routines,
            depth,
            is_streamed,
            limits: [most_rows.clamp(8 * BAND, 4096).next_multiple_of(BAND), most_columns],
            packs: [
                packs_left,
                !(right_reader.is_plain
                    && is_matrix
                    && (is_read_once || is_streamed || right.bytes() <= SMALL)),
            ],
            prefetches: [
                left.bytes() > cache / 4 && left.steps.is_contiguous(left.size()) && !is_streamed,
                right.bytes() > cache / 4 && is_matrix && !is_streamed,
            ],
        }
    }

    unsafe fn part(&self, side: usize, matrix: usize, lines: Range<usize>, steps: Range<usize>) -> Part<'_> {
        let (factor, routines) = ([self.product.left, self.product.right][side], self.routines);
        Part {
            factor,
            reader: &routines.readers[side],
            routines,
            matrix: factor.matrix(matrix),
            lines,
            steps,
        }
    }

    /// The sums that cancel the bias of the left factor, for each column of the panels.
    unsafe fn unbias(
        &self,
        panels: &Panels,
        width: usize,
        columns: usize,
        depth: usize,
        starts: &mut Buffer,
    ) -> *const u8 {
        let Routines { lane, lanes, bias, .. } = *self.routines;
        let (count, biases) = (columns.next_multiple_of(lanes), [bias; 4]);
        let sums = starts.reserve(count * lane);
        for (number, first) in (0..count).step_by(width).enumerate() {
            (self.routines.tile)(1, width.min(count - first) / lanes)(&Tile {
                left: [biases.as_ptr(); TILE_HEIGHT],
                steps: &[0; MAX_DEPTH][..depth],
                right: panels.base.add(number * panels.stride),
                right_stride: (width * lane) as isize,
                start: null(),
                result: [sums.add(first * lane); TILE_HEIGHT],
                height: 1,
                last_lanes: lanes,
                overwrites: true,
                hints: &[],
                ahead: 0,
            });
        }
        std::slice::from_raw_parts_mut(sums.cast::<i32>(), count).iter_mut().for_each(|sum| *sum = -*sum);
        sums
    }

    /// Adds the products of some steps to a block.
    unsafe fn add_steps(
        &self,
        block: &Block,
        steps: Range<usize>,
        output: &Output,
        scratch: &mut FactorScratch,
    ) {
        let (Product { left, right, .. }, Routines { lane, lanes, tile_width, .. }) =
            (self.product, *self.routines);
        let FactorScratch {
            packed: [left_buffer, right_buffer],
            packing,
            hints: [near_hints, far_hints],
            ..
        } = scratch;
        let (columns, vectors) = (block.columns.len(), block.columns.len().div_ceil(lanes));
        let width = vectors.div_ceil(vectors.div_ceil(tile_width)) * lanes;
        // A last panel that ends within a vector is always packed, so that nothing past the factor is read.
        let in_place = match self.packs[1] {
            true => 0,
            false if columns.is_multiple_of(lanes) => columns,
            false => columns / width * width,
        };
        let part =
            self.part(1, block.matrix, block.columns.start + in_place..block.columns.end, steps.clone());
        let panels = match in_place < columns {
            true => part.pack_panels(width, right_buffer, packing),
            false => Panels { base: part.matrix, stride: 0 },
        };
        let unpacked =
            part.matrix.offset(right.steps.offset(steps.start)).wrapping_add(block.columns.start * lane);
        let depth = part.depth();
        let starts = (self.routines.bias != 0)
            .then(|| self.unbias(&panels, width, columns, depth, &mut scratch.starts));
        let tiles_down = block.rows.len().div_ceil(TILE_HEIGHT);
        let tiles = tiles_down * columns.div_ceil(width);
        let ahead = if self.is_streamed { steps.len() as isize * right.steps.stride() } else { 0 };
        let mut far_hints =
            far_hints.chunks((2 * far_hints.len()).div_ceil(tiles).clamp(1, depth.div_ceil(2)));

        let band_height = if self.packs[0] { BAND } else { block.rows.len() };
        for top in (0..block.rows.len()).step_by(band_height) {
            let first_row = block.rows.start + top;
            let band = self.part(
                0,
                block.matrix,
                first_row..block.rows.end.min(first_row + band_height),
                steps.clone(),
            );
            let (lines, offsets) = (&mut scratch.lines, &mut scratch.steps);
            let (base, rows, offsets) = if !self.packs[0] {
                (
                    band.matrix,
                    left.lines.offsets(band.lines.clone(), lines),
                    left.steps.offsets(steps.clone(), offsets),
                )
            } else if left.runs_along_steps() {
                let (base, stride) = band.pack_rows(left_buffer, packing);
                (base, even_offsets(band.lines.len(), stride, lines), even_offsets(depth, lane, offsets))
            } else {
                let base = band.pack_panels(BAND, left_buffer, packing).base;
                (base, even_offsets(band.lines.len(), lane, lines), even_offsets(depth, BAND * lane, offsets))
            };
            for (number, group) in rows.chunks(TILE_HEIGHT).enumerate() {
                let (down, height) = (top + number * TILE_HEIGHT, group.len());
                near_hints.clear();
                if self.prefetches[0] {
                    let next = first_row
                        + number * TILE_HEIGHT
                        + band_height.min(if self.packs[0] { BAND } else { TILE_HEIGHT });
                    let first_step = band.matrix.add(steps.start * left.size());
                    for row in next..block.rows.end.min(next + TILE_HEIGHT) {
                        add_hints(
                            near_hints,
                            first_step.offset(left.lines.offset(row)),
                            steps.len() * left.size(),
                        );
                    }
                }
                let mut near_hints =
                    near_hints.chunks(near_hints.len().div_ceil(columns.div_ceil(width).min(2)).max(1));
                let left = std::array::from_fn(|row| base.offset(group[row.min(height - 1)]).cast_const());
                let result: [_; TILE_HEIGHT] =
                    std::array::from_fn(|row| output.base.offset(output.rows[down + row.min(height - 1)]));
                let mut panel = panels.base.cast_const();
                // The tiles of a panel take turns to prefetch the next steps, which spreads that out evenly.
                let turns = (0..tiles_down).cycle().map(|turn| turn == down / TILE_HEIGHT);
                for (first, has_turn) in (0..columns).step_by(width).zip(turns) {
                    let count = width.min(columns - first);
                    let (right, right_stride) = if first < in_place {
                        (unpacked.add(first * lane).cast_const(), right.steps.stride())
                    } else {
                        let next = panel.add(panels.stride);
                        (std::mem::replace(&mut panel, next), (width * lane) as isize)
                    };
                    (self.routines.tile)(height, (count + lanes - 1) >> lanes.ilog2())(&Tile {
                        left,
                        steps: offsets,
                        right,
                        right_stride,
                        start: starts.map_or(null(), |starts| starts.add(first * lane)),
                        result: result.map(|row| row.add(first * lane)),
                        height,
                        last_lanes: ((count - 1) & (lanes - 1)) + 1,
                        overwrites: output.overwrites && steps.start == block.steps.start,
                        hints: near_hints.next().or_else(|| far_hints.next()).unwrap_or_default(),
                        ahead: if has_turn && first < in_place { ahead } else { 0 },
                    });
                }
            }
        }
    }
}

impl Method for TileMethod<'_> {
    const NEEDS_SCRATCH: bool = false;

    fn limits(&self) -> [usize; 2] {
        self.limits
    }

    unsafe fn multiply(&self, block: &Block, output: &Output, scratch: &mut FactorScratch) {
        let (right, unit) = (self.product.right, STREAMS * self.routines.readers[1].steps);
        let mut all = cut(block.steps.clone(), unit, self.depth).peekable();
        let first = all.peek().cloned().unwrap_or_default();
        while let Some(steps) = all.next() {
            // What is packed next is prefetched meanwhile.
            let (columns, later) =
                all.peek().map_or((&block.next_columns, &first), |next| (&block.columns, next));
            scratch.hints[1].clear();
            for step in later.clone().take_while(|_| self.prefetches[1]) {
                let start = right
                    .matrix(block.matrix)
                    .offset(right.steps.offset(step) + right.lines.offset(columns.start));
                add_hints(&mut scratch.hints[1], start, columns.len() * right.size());
            }
            self.add_steps(block, steps, output, scratch);
        }
    }
}

fn add_hints(hints: &mut Vec<*const u8>, start: *const u8, bytes: usize) {
    hints.extend((0..bytes.div_ceil(CACHE_LINE)).map(|line| start.wrapping_add(line * CACHE_LINE)));
}
