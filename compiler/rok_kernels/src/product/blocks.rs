//! Shares a product among threads, cuts each share into blocks of the result, and stores those.

use std::ops::Range;

use super::Product;
use crate::axes::{Axes, Piece, even_offsets};
use crate::cpu::CACHE_LINE;
use crate::pool::{cut, part_of, share};
use crate::request::Element;
use crate::routines::Routines;
use crate::routines::microkernels::TILE_HEIGHT;
use crate::routines::moves::{Lines, Transposition};
use crate::scratch::{FactorScratch, Scratch};

/// The most steps that a sum of `f32` takes before it is carried into an `f64`.
pub const MAX_RUN: usize = 4096;

/// A band of rows packs the right factor again, so it is not made lower than this while columns can be shared.
const MIN_BAND: usize = 48;

/// A part of one matrix of the result, and of its sums.
pub struct Block {
    pub matrix: usize,
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    pub steps: Range<usize>,
    /// Those of the block that this thread does next.
    pub next_columns: Range<usize>,
}

/// Where the sums of a block go. Each row is contiguous.
pub struct Output<'t> {
    pub base: *mut u8,
    pub rows: &'t [isize],
    /// From one row to the next, for a method that needs scratch.
    pub stride: usize,
    pub overwrites: bool,
}

pub trait Method {
    /// Whether it needs rows that lie at equal distances, and that it may write up to the end of a vector.
    const NEEDS_SCRATCH: bool;

    /// The most rows and columns of a block, which are multiples of a tile's height and of a vector's lanes.
    fn limits(&self) -> [usize; 2];

    unsafe fn multiply(&self, block: &Block, output: &Output, scratch: &mut FactorScratch);
}

pub unsafe fn run<M: Method>(product: Product, routines: &Routines, method: &M) {
    let [matrices, bands, panels] = shares(product, routines);
    let [most_rows, most_columns] = method.limits();
    share(product.pool, matrices * bands * panels, &|part| {
        let rows = part_of(&(0..product.rows.count), TILE_HEIGHT, bands, part / panels % bands);
        let columns = part_of(&(0..product.columns.count), routines.lanes, panels, part % panels);
        let unit = routines.lanes * routines.tile_width;
        Scratch::with(|scratch| {
            for matrix in part_of(&(0..product.batch.count), 1, matrices, part / panels / bands) {
                for rows in cut(rows.clone(), TILE_HEIGHT, most_rows) {
                    let mut all = cut(columns.clone(), unit, most_columns).peekable();
                    while let Some(columns) = all.next() {
                        let next_columns = all.peek().cloned().unwrap_or_default();
                        let block = Block {
                            matrix,
                            rows: rows.clone(),
                            columns,
                            steps: 0..product.depth(),
                            next_columns,
                        };
                        compute(product, routines, method, block, scratch);
                    }
                }
            }
        });
    });
}

/// Into how many parts the batch, the rows and the columns are cut.
fn shares(product: Product, routines: &Routines) -> [usize; 3] {
    let (batch, rows, columns) = (product.batch.count, product.rows.count, product.columns.count);
    let threads = product.threads(routines);
    if threads == 1 || batch >= 4 * threads || batch.is_multiple_of(threads) {
        return [batch.min(if threads == 1 { 1 } else { 4 * threads }), 1, 1];
    }
    let most_panels = (columns / (routines.lanes * routines.tile_width)).max(1);
    let wanted = if 4 * columns >= rows { threads } else { threads / (rows / MIN_BAND).max(1) };
    let panels = wanted.clamp(1, most_panels);
    [batch, (threads / panels).min(rows.div_ceil(TILE_HEIGHT)), panels]
}

unsafe fn compute<M: Method>(
    product: Product,
    routines: &Routines,
    method: &M,
    mut block: Block,
    scratch: &mut Scratch,
) {
    let Scratch { factors, tables: [rows, lines, columns], totals, pieces, .. } = scratch;
    let (matrix, lane) = (product.result.offset(product.batch.offset(block.matrix)), routines.lane);
    let is_long = product.element == Element::F32 && product.depth() > MAX_RUN;
    if !M::NEEDS_SCRATCH && !is_long && product.columns.is_contiguous(lane) {
        let rows = product.rows.offsets(block.rows.clone(), rows);
        let output = Output {
            base: matrix.add(block.columns.start * lane),
            rows,
            stride: 0,
            overwrites: product.overwrites,
        };
        return method.multiply(&block, &output, factors);
    }

    let (height, stride) = (block.rows.len(), block.columns.len().next_multiple_of(routines.lanes) * lane);
    // An odd number of cache lines keeps the rows from crowding into a few sets of the cache.
    let stride = if stride >= 4 * CACHE_LINE { stride | CACHE_LINE } else { stride };
    let base = scratch.block.reserve(height * stride);
    let output = Output { base, rows: even_offsets(height, stride, rows), stride, overwrites: true };
    let sums = std::ptr::slice_from_raw_parts_mut(base.cast::<f32>(), height * stride / size_of::<f32>());
    if is_long {
        totals.clear();
        totals.resize(sums.len(), 0.0);
        for steps in cut(0..product.depth(), 64, MAX_RUN) {
            block.steps = steps;
            method.multiply(&block, &output, factors);
            totals.iter_mut().zip(&*sums).for_each(|(total, sum)| *total += f64::from(*sum));
        }
        totals.iter().zip(&mut *sums).for_each(|(total, sum)| *sum = *total as f32);
    } else {
        method.multiply(&block, &output, factors);
    }

    let is_unit = |axes: &Axes| axes.count > 1 && axes.stride() == lane as isize;
    let store = |offsets, pieces: &[Piece], stride, packed, packed_stride| {
        (routines.unpack)(
            &Lines { operand: matrix, offsets, pieces, stride, packed, packed_stride },
            product.overwrites,
        );
    };
    if is_unit(product.columns) || !is_unit(product.rows) {
        let pieces = product.columns.pieces(block.columns, routines.lanes, pieces, |index| index * lane);
        return store(
            product.rows.offsets(block.rows, lines),
            pieces,
            product.columns.stride(),
            base,
            stride,
        );
    }
    let pieces = product.rows.pieces(block.rows, routines.lanes, pieces, |index| index * lane);
    let to_stride = (height.next_multiple_of(routines.lanes) + routines.lanes) * lane;
    let to = scratch.transposed.reserve(routines.lanes * to_stride);
    for (number, strip) in product.columns.offsets(block.columns, columns).chunks(routines.lanes).enumerate()
    {
        let (from, length) = (base.add(number * routines.lanes * lane), strip.len());
        (routines.transpose)(&Transposition {
            from,
            offsets: output.rows,
            length,
            to,
            to_stride: to_stride as isize,
            pads: true,
        });
        store(strip, pieces, lane as isize, to, to_stride);
    }
}
