//! The innermost loops of a product. Each keeps its sums in registers.

use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};

use super::arithmetic::Arithmetic;
use super::formats::{Format, read};
use super::moves::update;
use crate::cpu::CACHE_LINE;
use crate::registers::Registers;

pub const TILE_HEIGHT: usize = 6;

/// Some rows of the result, a few vectors wide. Each step of the sum adds an outer product to them.
pub struct Tile<'t> {
    /// The rows of the left factor, and the offset of each step in one. Rows past `height` repeat another.
    pub left: [*const u8; TILE_HEIGHT],
    pub steps: &'t [isize],
    pub right: *const u8,
    pub right_stride: isize,
    /// What each row of sums starts from. Null for zeros.
    pub start: *const u8,
    pub result: [*mut u8; TILE_HEIGHT],
    pub height: usize,
    /// The lanes of the last vector that belong to the result.
    pub last_lanes: usize,
    pub overwrites: bool,
    /// What a later tile needs. One address is prefetched for every two steps.
    pub hints: &'t [*const u8],
    /// Unless it is zero, what lies this far after each vector of the right factor is prefetched.
    pub ahead: isize,
}

pub unsafe fn tile<R: Registers, A: Arithmetic<R>, const HEIGHT: usize, const WIDTH: usize>(tile: &Tile) {
    A::enter(
        #[inline(always)]
        || {
            let mut sums = [[R::zero(); WIDTH]; HEIGHT];
            for column in 0..WIDTH {
                for row in 0..HEIGHT {
                    _mm_prefetch::<_MM_HINT_T0>(tile.result[row].wrapping_add(column * R::BYTES).cast());
                    if !tile.start.is_null() {
                        sums[row][column] = R::load(tile.start.add(column * R::BYTES));
                    }
                }
            }
            let (left, mut right, stride) = (tile.left, tile.right, tile.right_stride);
            let hinted = tile.hints.len().min(tile.steps.len() / 2);
            for pair in 0..hinted {
                _mm_prefetch::<_MM_HINT_T1>(tile.hints[pair].cast());
                for step in 2 * pair..2 * pair + 2 {
                    add_outer_product::<R, A, HEIGHT, WIDTH>(
                        &mut sums,
                        &left,
                        *tile.steps.get_unchecked(step),
                        right,
                    );
                    right = right.wrapping_offset(stride);
                }
            }
            let (streamed, plain) = tile.steps[2 * hinted..].split_at(if tile.ahead == 0 {
                0
            } else {
                tile.steps.len() - 2 * hinted
            });
            for &offset in streamed {
                for line in 0..(WIDTH * R::BYTES).div_ceil(CACHE_LINE) {
                    _mm_prefetch::<_MM_HINT_T1>(
                        right.wrapping_offset(tile.ahead).wrapping_add(line * CACHE_LINE).cast(),
                    );
                }
                add_outer_product::<R, A, HEIGHT, WIDTH>(&mut sums, &left, offset, right);
                right = right.wrapping_offset(stride);
            }
            for &offset in plain {
                add_outer_product::<R, A, HEIGHT, WIDTH>(&mut sums, &left, offset, right);
                right = right.wrapping_offset(stride);
            }
            let (result, last_lanes, overwrites) = (tile.result, tile.last_lanes, tile.overwrites);
            for row in 0..HEIGHT {
                if row < tile.height {
                    for column in 0..WIDTH {
                        let count = if column + 1 == WIDTH { last_lanes } else { R::BYTES / A::LANE };
                        update::<R, A>(
                            result[row].add(column * R::BYTES),
                            count,
                            sums[row][column],
                            overwrites,
                        );
                    }
                }
            }
        },
    );
}

#[inline(always)]
pub unsafe fn add_outer_product<R: Registers, A: Arithmetic<R>, const HEIGHT: usize, const WIDTH: usize>(
    sums: &mut [[R::Vector; WIDTH]; HEIGHT],
    left: &[*const u8; TILE_HEIGHT],
    offset: isize,
    right: *const u8,
) {
    let mut line = [R::zero(); WIDTH];
    for column in 0..WIDTH {
        line[column] = R::load(right.add(column * R::BYTES));
    }
    for row in 0..HEIGHT {
        let factor = R::splat(left[row].offset(offset), A::LANE);
        for column in 0..WIDTH {
            sums[row][column] = A::multiply_add(factor, line[column], sums[row][column]);
        }
    }
}

pub const DOT_COLUMNS: usize = 4;

/// The dot products of some packed rows with some columns that are read where they lie.
pub struct Dots {
    pub left: *const u8,
    pub left_stride: usize,
    pub right: [*const u8; DOT_COLUMNS],
    /// From a column to one that is read soon.
    pub ahead: isize,
    pub steps: usize,
    /// Each row has room for all the columns.
    pub result: *mut u8,
    pub result_stride: usize,
    pub overwrites: bool,
}

pub unsafe fn dots<R: Registers, A: Arithmetic<R>, F: Format<R>, const HEIGHT: usize>(dots: &Dots) {
    A::enter(
        #[inline(always)]
        || {
            let &Dots { mut left, left_stride, right, ahead, steps, result, result_stride, overwrites } =
                dots;
            let (mut sums, mut line) = ([[R::zero(); DOT_COLUMNS]; HEIGHT], [R::zero(); DOT_COLUMNS]);
            let per_vector = R::BYTES / A::LANE * F::STEPS;
            let whole = steps / per_vector * per_vector;
            for step in (0..whole).step_by(per_vector) {
                for column in 0..DOT_COLUMNS {
                    let from = right[column].add(step * F::SIZE);
                    _mm_prefetch::<_MM_HINT_T1>(from.wrapping_offset(ahead).cast());
                    line[column] = F::along(from);
                }
                add_products::<R, A, HEIGHT>(&mut sums, left, left_stride, &line);
                left = left.add(R::BYTES);
            }
            if whole < steps {
                for column in 0..DOT_COLUMNS {
                    line[column] = read::<R, F>(
                        right[column].add(whole * F::SIZE),
                        F::SIZE as isize,
                        steps - whole,
                        true,
                    );
                }
                add_products::<R, A, HEIGHT>(&mut sums, left, left_stride, &line);
            }
            for row in 0..HEIGHT {
                let [a, b, c, d] = sums[row];
                let mut totals =
                    add_neighbours::<R, A>(add_neighbours::<R, A>(a, b), add_neighbours::<R, A>(c, d));
                for _ in 0..(R::BYTES / A::LANE / DOT_COLUMNS).ilog2() {
                    totals = add_neighbours::<R, A>(totals, totals);
                }
                update::<R, A>(result.add(row * result_stride), DOT_COLUMNS, totals, overwrites);
            }
        },
    );
}

#[inline(always)]
unsafe fn add_products<R: Registers, A: Arithmetic<R>, const HEIGHT: usize>(
    sums: &mut [[R::Vector; DOT_COLUMNS]; HEIGHT],
    left: *const u8,
    left_stride: usize,
    line: &[R::Vector; DOT_COLUMNS],
) {
    for row in 0..HEIGHT {
        let factor = R::load(left.add(row * left_stride));
        for column in 0..DOT_COLUMNS {
            sums[row][column] = A::multiply_add(factor, line[column], sums[row][column]);
        }
    }
}

#[inline(always)]
unsafe fn add_neighbours<R: Registers, A: Arithmetic<R>>(low: R::Vector, high: R::Vector) -> R::Vector {
    let [even, odd] = R::deinterleave(low, high, A::LANE);
    A::add(even, odd)
}

pub const WINDOW_LINES: usize = 4;

/// Contiguous lines of the result, each element of which sums a few products of its own.
pub struct Windows<'t> {
    /// The start of each line, in each operand. Lines past `height` repeat another.
    pub lines: [[*mut u8; WINDOW_LINES]; 3],
    pub height: usize,
    pub length: usize,
    /// For each factor: from one element of a line to the next, and to each tap of a window.
    pub strides: [isize; 2],
    pub taps: [&'t [isize]; 2],
    pub overwrites: bool,
}

pub unsafe fn windows<R: Registers, A: Arithmetic<R>, F: Format<R>>(windows: &Windows) {
    A::enter(
        #[inline(always)]
        || {
            let size = F::SIZE as isize;
            // With constant strides, the choice of how to read leaves the loop.
            match windows.strides {
                [0, right] if right == size => sum_windows::<R, A, F>(windows, [0, size]),
                [0, right] if right == 2 * size => sum_windows::<R, A, F>(windows, [0, 2 * size]),
                [left, right] if left == size && right == size => sum_windows::<R, A, F>(windows, [size; 2]),
                strides => sum_windows::<R, A, F>(windows, strides),
            }
        },
    );
}

#[inline(always)]
unsafe fn sum_windows<R: Registers, A: Arithmetic<R>, F: Format<R>>(windows: &Windows, strides: [isize; 2]) {
    let &Windows { lines: [left, right, result], height, length, taps, overwrites, .. } = windows;
    let lanes = R::BYTES / A::LANE;
    for start in (0..length).step_by(lanes) {
        let (count, mut sums) = (lanes.min(length - start), [R::zero(); WINDOW_LINES]);
        for (in_left, in_right) in taps[0].iter().zip(taps[1]) {
            for line in 0..WINDOW_LINES {
                let from = left[line].offset(in_left + start as isize * strides[0]);
                let weight = match strides[0] {
                    0 => R::splat(from, A::LANE),
                    stride => read::<R, F>(from, stride, count, false),
                };
                let from = right[line].offset(in_right + start as isize * strides[1]);
                sums[line] =
                    A::multiply_add(weight, read::<R, F>(from, strides[1], count, false), sums[line]);
            }
        }
        for line in 0..WINDOW_LINES {
            if line < height {
                update::<R, A>(result[line].add(start * A::LANE), count, sums[line], overwrites);
            }
        }
    }
}
