//! Convolutions of 3 by 3 taps with their channels last, by Winograd's method: 16 multiplications in place of 36.
//!
//! Larger patches would save more. These need no factor but a half, so whole numbers stay exact, and no pixel's
//! rounding depends on one outside its window.

use std::ops::Range;
use std::ptr::null_mut;

use super::Product;
use super::blocks::MAX_RUN;
use crate::axes::Axes;
use crate::cpu::{CACHE_LINE, l2_size};
use crate::pool::{cut, part_of, share};
use crate::request::{Loop, MAX_LOOPS, RESULT};
use crate::routines::Routines;
use crate::routines::winograd::{
    Filter, POINTS, Patch, Planes, Products, Results, SIZE, Winograd, padded_height,
};
use crate::scratch::{Buffer, Scratch};

/// With fewer channels on either side, the transforms cost more than they save.
const MIN_CHANNELS: usize = 16;

/// Transforming the filter takes as long as multiplying it by this many patches.
const FILTER_COST: usize = 7;

/// The input channels of the filter that are transformed at once, unless all of it is kept.
const DEPTH: usize = 32;

/// The patches of a band if the filter is kept, and the fewest if it is transformed again for each band.
const LOW_BAND: usize = 24;
const MIN_HIGH_BAND: usize = 72;

/// The height or the width.
#[derive(Clone, Copy)]
struct Side {
    pixels: Loop,
    taps: Loop,
    /// The pixels from one tap to the next, which is also how far apart those of a patch are.
    dilation: usize,
}

impl Side {
    /// Takes out of `rows` the loop over pixels that moves as the taps do.
    fn take(taps: Loop, rows: &mut &mut [Loop], image: usize) -> Option<Side> {
        let side = |pixels: &Loop| {
            let (tap, pixel) = (taps.strides[image], pixels.strides[image]);
            let dilation = usize::try_from(tap.checked_div(pixel)?).ok()?;
            (tap % pixel == 0 && (1..pixels.trips).contains(&dilation)).then_some(Side {
                pixels: *pixels,
                taps,
                dilation,
            })
        };
        let sides = rows.iter().enumerate().filter_map(|(place, pixels)| Some((place, side(pixels)?)));
        let (place, side) = sides.min_by_key(|(_, side)| side.dilation)?;
        rows[place..].rotate_left(1);
        rows.split_off_last_mut();
        Some(side)
    }

    fn patches(&self) -> usize {
        let period = 2 * self.dilation;
        self.pixels.trips / period * self.dilation + (self.pixels.trips % period).min(self.dilation)
    }

    /// The offsets of a patch's lines in the image, and in the result.
    fn patch(&self, number: usize, image: usize) -> ([isize; 4], [Option<isize>; 2]) {
        let first = number + number / self.dilation * self.dilation;
        let second = Some(first + self.dilation).filter(|second| *second < self.pixels.trips);
        let taps = [0, 1, 2, if second.is_some() { 3 } else { 2 }];
        (
            taps.map(|tap| first as isize * self.pixels.strides[image] + tap * self.taps.strides[image]),
            [Some(first), second].map(|pixel| Some(pixel? as isize * self.pixels.strides[RESULT])),
        )
    }
}

pub struct PatchMethod<'p> {
    /// Its left factor is the image.
    product: Product<'p>,
    routines: &'p Routines,
    winograd: Winograd,
    /// The image's position among the operands.
    image: usize,
    sides: [Side; 2],
    /// The loops over whole images, in the image and in the result.
    images: [Axes; 2],
    channels: Loop,
}

impl<'p> PatchMethod<'p> {
    /// Absent where another method suits better.
    pub fn new(
        product: Product<'p>,
        routines: &'p Routines,
        [rows, columns, steps]: [&[Loop]; 3],
    ) -> Option<Self> {
        let (winograd, &[a, b, c]) = (routines.winograd?, steps) else { return None };
        let mut steps = [a, b, c];
        steps.sort_by_key(|each| each.trips);
        let [down @ Loop { trips: 3, .. }, across @ Loop { trips: 3, .. }, channels] = steps else {
            return None;
        };
        let (product, image, lines) =
            if rows.len() >= 2 { (product, 0, rows) } else { (product.transposed(), 1, columns) };
        let is_channels_last = channels.strides[image] == SIZE as isize
            && product.right.lines.is_contiguous(SIZE)
            && product.columns.is_contiguous(SIZE);
        if !is_channels_last
            || !(MIN_CHANNELS..=MAX_RUN).contains(&channels.trips)
            || product.columns.count < MIN_CHANNELS
        {
            return None;
        }
        let mut room = [Loop::default(); MAX_LOOPS];
        let mut others = &mut room[..lines.len()];
        others.copy_from_slice(lines);
        let sides = [Side::take(down, &mut others, image)?, Side::take(across, &mut others, image)?];
        let images = [image, RESULT].map(|operand| Axes::new(others, operand, SIZE));
        let method = PatchMethod { product, routines, winograd, image, sides, images, channels };
        (POINTS * (method.patch_count() + FILTER_COST) < 8 * product.rows.count).then_some(method)
    }

    fn patch_count(&self) -> usize {
        self.images[0].count * self.sides[0].patches() * self.sides[1].patches()
    }

    /// The output channels of a panel.
    fn width(&self) -> usize {
        self.routines.lanes * self.routines.tile_width
    }

    pub unsafe fn run(&self) {
        let (matrices, outputs) = (self.product.batch.count, self.product.columns.count);
        let (threads, patches) = (self.product.threads(self.routines), self.patch_count());
        let groups = threads.min(matrices);
        let rest = threads.div_ceil(groups);
        // Each panel transforms the patches again, and each band the filter.
        let shares = |panels: &usize| outputs / panels + patches / (rest / panels);
        let divisors =
            (1..=rest.min(outputs.div_ceil(self.width()))).filter(|panels| rest.is_multiple_of(*panels));
        let panels = divisors.min_by_key(shares).unwrap_or(1);
        let bands = rest / panels;
        share(self.product.pool, groups * bands * panels, &|part| {
            let patches = part_of(&(0..patches), 2, bands, part / panels % bands);
            let outputs = part_of(&(0..outputs), self.width(), panels, part % panels);
            if patches.is_empty() {
                return;
            }
            Scratch::with(|scratch| {
                for matrix in part_of(&(0..matrices), 1, groups, part / panels / bands) {
                    self.convolve(matrix, patches.clone(), outputs.clone(), scratch);
                }
            });
        });
    }

    unsafe fn patch(&self, matrix: usize, number: usize) -> Patch {
        let (Product { left, result, batch, .. }, [down, across]) = (self.product, &self.sides);
        let (line, column) = (number / across.patches(), number % across.patches());
        let (image, row) = (line / down.patches(), line % down.patches());
        let ((rows, result_rows), (columns, result_columns)) =
            (down.patch(row, self.image), across.patch(column, self.image));
        let from = left.matrix(matrix).offset(self.images[0].offset(image)).cast_const();
        let to = result.offset(batch.offset(matrix) + self.images[1].offset(image));
        let result = |pixel: usize| Some(to.offset(result_rows[pixel / 2]? + result_columns[pixel % 2]?));
        Patch {
            rows: rows.map(|row| from.offset(row)),
            columns,
            results: std::array::from_fn(|pixel| result(pixel).unwrap_or_default()),
        }
    }

    unsafe fn filter(&self, matrix: usize, inputs: Range<usize>, outputs: Range<usize>) -> Filter {
        let strides =
            [self.sides[0].taps, self.sides[1].taps, self.channels].map(|each| each.strides[1 - self.image]);
        let base = self.product.right.matrix(matrix).offset(inputs.start as isize * strides[2]);
        Filter { base: base.add(outputs.start * SIZE), strides, inputs: inputs.len(), outputs: outputs.len() }
    }

    unsafe fn convolve(
        &self,
        matrix: usize,
        all: Range<usize>,
        outputs: Range<usize>,
        scratch: &mut Scratch,
    ) {
        let Scratch { factors, block, patches, tables: [hints, ..], .. } = scratch;
        let (winograd, channels, width) = (self.winograd, self.channels.trips, self.width());
        let (panels, budget) = (outputs.len().div_ceil(width), l2_size() / 2 / (POINTS * SIZE));
        let is_kept = channels * panels * width <= budget && all.len() > LOW_BAND;
        let (depth, most) = match is_kept {
            true => (channels, LOW_BAND),
            false => (DEPTH.min(channels), (budget / channels).max(MIN_HIGH_BAND).next_multiple_of(2)),
        };
        let (height, [patch_buffer, filter_buffer]) =
            (padded_height(most.min(all.len())), &mut factors.packed);
        let (points, sums) = (planes(patch_buffer, height, channels), planes(block, height, width));
        let taps = planes(filter_buffer, if is_kept { panels * channels } else { depth }, width);
        let filter = |panel: usize, inputs: Range<usize>| {
            let start = outputs.start + panel * width;
            self.filter(matrix, inputs, start..outputs.end.min(start + width))
        };
        // What is transformed next is prefetched during the products.
        lines_of(&filter(0, 0..if is_kept { 0 } else { depth }), hints);

        for band in cut(all.clone(), 2, most) {
            patches.clear();
            patches.extend(band.clone().map(|number| self.patch(matrix, number)));
            // Rows of stale numbers might be subnormal, which is slow.
            let spare = Patch { results: [null_mut(); 4], ..patches[0] };
            patches.resize(padded_height(band.len()), spare);
            (winograd.transform_patches)(patches, channels, &points);
            for panel in 0..panels {
                let (whole, taps) =
                    (filter(panel, 0..channels), taps.below(if is_kept { panel * channels } else { 0 }));
                for first in (0..channels).step_by(depth) {
                    let end = channels.min(first + depth);
                    if !is_kept || band.start == all.start {
                        (winograd.transform_filter)(&filter(panel, first..end), &taps);
                    }
                    let next = if end < channels {
                        filter(panel, end..end)
                    } else {
                        filter((panel + 1) % panels, 0..0)
                    };
                    (winograd.multiply)(&Products {
                        patches: Planes { base: points.base.add(first * SIZE), ..points },
                        filter: taps,
                        sums,
                        height: patches.len(),
                        depth: end - first,
                        vectors: whole.outputs.div_ceil(self.routines.lanes),
                        continues: first > 0,
                        hints,
                        ahead: next.base,
                    });
                }
                let (first, overwrites) = (outputs.start + panel * width, self.product.overwrites);
                (winograd.store)(&Results { patches, sums, filter: whole, first, overwrites });
            }
        }
    }
}

/// An odd number of cache lines keeps the planes from crowding into a few sets of the cache.
fn planes(buffer: &mut Buffer, rows: usize, columns: usize) -> Planes {
    let row = (columns * SIZE).next_multiple_of(CACHE_LINE);
    let row = if row >= 16 * CACHE_LINE { row | CACHE_LINE } else { row };
    let plane = (rows * row) | CACHE_LINE;
    Planes { base: buffer.reserve(POINTS * plane), row, plane }
}

/// The offset of each cache line in a part of the filter.
fn lines_of(filter: &Filter, offsets: &mut Vec<isize>) {
    let [down, across, channel] = filter.strides;
    offsets.clear();
    for tap in 0..9 {
        for input in 0..filter.inputs as isize {
            let start = tap / 3 * down + tap % 3 * across + input * channel;
            offsets.extend((0..filter.outputs * SIZE).step_by(CACHE_LINE).map(|line| start + line as isize));
        }
    }
}
