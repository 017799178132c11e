//! The loops that move elements: into the layouts that the microkernels read, and out to the destination.

use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};

use super::arithmetic::Arithmetic;
use super::formats::{Format, read};
use crate::axes::Piece;
use crate::cpu::CACHE_LINE;
use crate::registers::Registers;

/// Lines of an operand, and as many packed ones.
pub struct Lines<'t> {
    pub operand: *mut u8,
    pub offsets: &'t [isize],
    /// The parts of each line, in the order of their packed places.
    pub pieces: &'t [Piece],
    /// Between the elements of a piece.
    pub stride: isize,
    pub packed: *mut u8,
    pub packed_stride: usize,
}

/// Packs lines that run along the sum. Zeros follow each, up to the end of its last vector and perhaps one more.
pub unsafe fn pack_along<R: Registers, F: Format<R>>(lines: &Lines) {
    R::enter(
        #[inline(always)]
        || {
            let &Lines { operand, offsets, pieces, stride, mut packed, packed_stride } = lines;
            for &offset in offsets {
                for piece in pieces {
                    let vector =
                        read::<R, F>(operand.offset(offset + piece.offset), stride, piece.count, true);
                    R::store(packed.add(piece.packed), vector);
                }
                packed = packed.add(packed_stride);
            }
        },
    );
}

/// The same for lines that are each one step of the sum. As many of them as a lane holds make one packed line.
pub unsafe fn pack_across<R: Registers, F: Format<R>>(lines: &Lines) {
    if F::STEPS == 1 {
        return pack_along::<R, F>(lines);
    }
    R::enter(
        #[inline(always)]
        || {
            let &Lines { operand, offsets, pieces, stride, mut packed, packed_stride } = lines;
            for group in offsets.chunks(F::STEPS) {
                for piece in pieces {
                    let mut steps = [R::zero(); 4];
                    for step in 0..F::STEPS {
                        if let Some(offset) = group.get(step) {
                            steps[step] = read::<R, F>(
                                operand.offset(offset + piece.offset),
                                stride,
                                piece.count,
                                false,
                            );
                        }
                    }
                    R::store(packed.add(piece.packed), F::join(steps));
                }
                packed = packed.add(packed_stride);
            }
        },
    );
}

/// Stores packed lines in the operand, or adds them to it.
pub unsafe fn unpack<R: Registers, A: Arithmetic<R>>(lines: &Lines, overwrites: bool) {
    R::enter(
        #[inline(always)]
        || {
            let &Lines { operand, offsets, pieces, stride, mut packed, packed_stride } = lines;
            for &offset in offsets {
                for piece in pieces {
                    let (to, from) = (operand.offset(offset + piece.offset), packed.add(piece.packed));
                    if stride == A::LANE as isize {
                        update::<R, A>(to, piece.count, R::load(from), overwrites);
                        continue;
                    }
                    for index in 0..piece.count {
                        let element = R::splat(from.add(index * A::LANE), A::LANE);
                        update::<R, A>(to.offset(index as isize * stride), 1, element, overwrites);
                    }
                }
                packed = packed.add(packed_stride);
            }
        },
    );
}

/// Stores the first lanes of `sums`, or adds them to what is there.
#[inline(always)]
pub unsafe fn update<R: Registers, A: Arithmetic<R>>(
    to: *mut u8,
    count: usize,
    sums: R::Vector,
    overwrites: bool,
) {
    if count == R::BYTES / A::LANE {
        R::store(to, if overwrites { sums } else { A::add(R::load(to), sums) });
    } else {
        let sums = if overwrites { sums } else { A::add(R::load_first(to, A::LANE, count), sums) };
        R::store_first(to, A::LANE, count, sums);
    }
}

/// Contiguous lines, each of which becomes a column.
pub struct Transposition<'t> {
    pub from: *const u8,
    pub offsets: &'t [isize],
    pub length: usize,
    pub to: *mut u8,
    pub to_stride: isize,
    /// Whether zeros fill the last vector of each new line, as they do in scratch memory.
    pub pads: bool,
}

pub unsafe fn transpose<R: Registers, const SIZE: usize>(transposition: &Transposition) {
    R::enter(
        #[inline(always)]
        || {
            let &Transposition { from, offsets, length, to, to_stride, pads } = transposition;
            let lanes = R::BYTES / SIZE;
            for (number, group) in offsets.chunks(lanes).enumerate() {
                for start in (0..length).step_by(lanes) {
                    let (from, width) = (from.add(start * SIZE), lanes.min(length - start));
                    let to = to.offset(start as isize * to_stride).add(number * R::BYTES);
                    let mut square = [R::zero(); 16];
                    if group.len() == lanes && width == lanes {
                        for line in 0..lanes {
                            square[line] = R::load(from.offset(group[line]));
                        }
                        let square = transposed::<R>(square, SIZE);
                        for line in 0..lanes {
                            let to = to.offset(line as isize * to_stride);
                            R::store(to, square[line]);
                            if !pads {
                                // The CPU itself follows too few lines at once.
                                _mm_prefetch::<_MM_HINT_T1>(to.wrapping_add(2 * CACHE_LINE).cast());
                            }
                        }
                        continue;
                    }
                    for (line, offset) in square.iter_mut().zip(group) {
                        *line = R::load_first(from.offset(*offset), SIZE, width);
                    }
                    let count = if pads { lanes } else { group.len() };
                    for (line, vector) in transposed::<R>(square, SIZE)[..width].iter().enumerate() {
                        R::store_first(to.offset(line as isize * to_stride), SIZE, count, *vector);
                    }
                }
            }
        },
    );
}

/// Each round rotates the bits of every element's position by one, so some rounds swap its line and its lane.
#[inline(always)]
unsafe fn transposed<R: Registers>(mut square: [R::Vector; 16], size: usize) -> [R::Vector; 16] {
    let half = R::BYTES / size / 2;
    for _ in 0..=half.ilog2() {
        let before = square;
        for pair in 0..half {
            [square[pair], square[half + pair]] =
                R::deinterleave(before[2 * pair], before[2 * pair + 1], size);
        }
    }
    square
}
