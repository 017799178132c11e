//! Short sums in which a factor's element meets no whole row or column of the other, as in a depthwise convolution or
//! a blur. Packing would cost as much as the products, so vectors run along the result and read both factors in place.

use super::Product;
use crate::axes::Axes;
use crate::pool::{cut, part_of, share};
use crate::request::{Loop, MAX_LOOPS, RESULT};
use crate::routines::Routines;
use crate::routines::microkernels::{WINDOW_LINES, Windows};
use crate::scratch::Scratch;

const MAX_TAPS: usize = 1024;

/// With more taps than this, a single contiguous line is a row times a matrix, which tiles do well.
const FEW_TAPS: usize = 8;

pub struct WindowMethod<'p> {
    product: Product<'p>,
    microkernel: unsafe fn(&Windows),
    threads: usize,
    /// The loop that is contiguous in the result.
    inner: Loop,
    /// The other loops, in each operand.
    lines: [Axes; 3],
}

impl<'p> WindowMethod<'p> {
    /// Absent where another method suits better.
    pub fn new(mut product: Product<'p>, routines: &Routines, groups: [&[Loop]; 3]) -> Option<Self> {
        let microkernel = routines.windows.filter(|_| product.depth() <= MAX_TAPS)?;
        let is_inner = |each: &Loop| each.strides[RESULT] == routines.lane as isize;
        let (rows, columns) = (product.rows.count, product.columns.count);
        let wide = if rows > columns { product.left } else { product.right };
        let is_matrix = wide.steps.is_even() && wide.lines.is_even() && product.depth() > FEW_TAPS;
        let is_batch_innermost =
            groups[0].last().is_some_and(|last| is_inner(last) && 2 * last.trips > rows.min(columns));
        if !is_batch_innermost && (rows.min(columns) > 1 || is_matrix) {
            return None;
        }
        let (mut room, mut count) = ([Loop::default(); MAX_LOOPS], 0);
        for each in groups.into_iter().flatten() {
            (room[count], count) = (*each, count + 1);
        }
        let loops = &mut room[..count];
        loops.sort_by_key(|each| std::cmp::Reverse(each.strides[RESULT].unsigned_abs()));
        // The microkernel broadcasts only its left factor.
        if loops.last()?.strides[1] == 0 {
            loops.iter_mut().for_each(|each| each.strides.swap(0, 1));
            product = product.transposed();
        }
        let (&inner, outer) = loops.split_last().filter(|(last, _)| is_inner(last))?;
        let lines = [0, 1, RESULT].map(|operand| Axes::new(outer, operand, routines.lane));
        Some(WindowMethod { product, microkernel, threads: product.threads(routines), inner, lines })
    }

    pub unsafe fn run(&self) {
        let Product { left, right, result, overwrites, pool, .. } = self.product;
        share(pool, self.threads, &|part| {
            // Too few lines are each cut lengthwise.
            let (mut lines, mut span) = (0..self.lines[RESULT].count, 0..self.inner.trips);
            let shared = if lines.len() < WINDOW_LINES * self.threads { &mut span } else { &mut lines };
            *shared = part_of(shared, WINDOW_LINES, self.threads, part);
            let bases = [left.base, right.base, result];
            Scratch::with(|Scratch { tables, factors, .. }| {
                let steps = 0..self.product.depth();
                let taps = [
                    left.steps.offsets(steps.clone(), &mut factors.lines),
                    right.steps.offsets(steps, &mut factors.steps),
                ];
                for band in cut(lines, WINDOW_LINES, 1024) {
                    for (axes, table) in self.lines.iter().zip(&mut *tables) {
                        axes.offsets(band.clone(), table);
                    }
                    for first in (0..band.len()).step_by(WINDOW_LINES) {
                        let height = WINDOW_LINES.min(band.len() - first);
                        let start = |operand: usize, line: usize| {
                            let offset = tables[operand][first + line.min(height - 1)];
                            bases[operand].offset(offset + span.start as isize * self.inner.strides[operand])
                        };
                        (self.microkernel)(&Windows {
                            lines: std::array::from_fn(|operand| {
                                std::array::from_fn(|line| start(operand, line))
                            }),
                            height,
                            length: span.len(),
                            strides: [self.inner.strides[0], self.inner.strides[1]],
                            taps,
                            overwrites,
                        });
                    }
                }
            });
        });
    }
}
