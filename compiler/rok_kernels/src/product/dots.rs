//! Few rows times columns that run along the sum, as a model applies a weight to a few tokens. The right factor is
//! read once, where it lies.

use super::Product;
use super::blocks::{Block, Method, Output};
use super::packing::Part;
use crate::pool::cut;
use crate::routines::Routines;
use crate::routines::microkernels::{DOT_COLUMNS, Dots};
use crate::scratch::FactorScratch;

/// From this many rows, tiles fill their vectors well enough to be faster.
const MANY_ROWS: usize = 14;
const MAX_DEPTH: usize = 4096;

/// The least bytes between what is read and what is prefetched.
const PREFETCH_DISTANCE: usize = 4096;

pub struct DotMethod<'p> {
    product: Product<'p>,
    routines: &'p Routines,
}

impl<'p> DotMethod<'p> {
    /// Adding up the lanes of each dot product costs as much as a few vectors of steps.
    pub fn suits(product: Product, routines: &Routines) -> bool {
        let (rows, right) = (product.rows.count, product.right);
        rows < MANY_ROWS
            && right.steps.is_contiguous(right.size())
            && right.lines.stride().unsigned_abs() >= right.size() * usize::from(right.lines.count > 1) * 2
            && product.depth() >= routines.lanes * rows.div_ceil(2)
    }

    pub fn new(product: Product<'p>, routines: &'p Routines) -> Self {
        DotMethod { product, routines }
    }
}

impl Method for DotMethod<'_> {
    const NEEDS_SCRATCH: bool = true;

    fn limits(&self) -> [usize; 2] {
        [MANY_ROWS.next_multiple_of(6), 1024]
    }

    unsafe fn multiply(&self, block: &Block, output: &Output, scratch: &mut FactorScratch) {
        let (Product { left, right, .. }, routines) = (self.product, self.routines);
        let result_stride = output.stride;
        let columns = right.lines.offsets(block.columns.clone(), &mut scratch.lines);
        let group_stride = right.lines.stride() * DOT_COLUMNS as isize;
        let ahead = group_stride * PREFETCH_DISTANCE.div_ceil(group_stride.unsigned_abs().max(1)) as isize;
        for steps in cut(block.steps.clone(), 64, MAX_DEPTH) {
            let (matrix, lines) = (left.matrix(block.matrix), block.rows.clone());
            let part = Part {
                factor: left,
                reader: &routines.readers[0],
                routines,
                matrix,
                lines,
                steps: steps.clone(),
            };
            let (packed, left_stride) = part.pack_rows(&mut scratch.packed[0], &mut scratch.packing);
            let first_step = right.matrix(block.matrix).add(steps.start * right.size());
            for (number, group) in columns.chunks(DOT_COLUMNS).enumerate() {
                let mut row = 0;
                while row < block.rows.len() {
                    let (microkernel, height) = (routines.readers[1].dots)(block.rows.len() - row);
                    microkernel(&Dots {
                        left: packed.add(row * left_stride),
                        left_stride,
                        right: std::array::from_fn(|column| {
                            first_step.offset(group[column.min(group.len() - 1)]).cast_const()
                        }),
                        ahead,
                        steps: steps.len(),
                        result: output.base.add(row * result_stride + number * DOT_COLUMNS * routines.lane),
                        result_stride,
                        overwrites: steps.start == block.steps.start,
                    });
                    row += height;
                }
            }
        }
    }
}
