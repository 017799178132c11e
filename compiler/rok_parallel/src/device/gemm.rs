//! Finds the calls of a BLAS that compute a sum of products, given how its loops walk its operands.

use std::cmp::Reverse;

use super::Address;

/// Beyond this, one kernel of ours is quicker than the calls.
const MAX_CALLS: isize = 64;
const RESULT: usize = 2;

/// Compiled code fills it in. Its [`Loop`]s follow it.
#[repr(C)]
pub(super) struct Product {
    /// Of the tiled kernel's matrices.
    pub(super) rows: usize,
    pub(super) columns: usize,
    /// 4 for `f32`, 8 for `f64`, and 0 for what a BLAS cannot multiply.
    element_bytes: isize,
    /// Whether the result starts from zero, and not from what it holds.
    overwrites: usize,
    /// Of both factors and of the result, in elements.
    offsets: [isize; 3],
    pub(super) loop_count: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Loop {
    trips: isize,
    strides: [isize; 3],
}

const ONCE: Loop = Loop { trips: 1, strides: [0; 3] };

/// A batch of products of column-major matrices.
#[derive(Clone, Copy)]
pub struct Gemm {
    pub is_double: bool,
    pub overwrites: bool,
    /// Rows, columns and depth.
    pub sides: [i32; 3],
    pub batches: i32,
    pub matrices: [Matrix; 3],
}

#[derive(Clone, Copy)]
pub struct Matrix {
    pub start: Address,
    pub is_transposed: bool,
    /// The stride of the axis that is not contiguous.
    pub leading: i32,
    pub batch_stride: i64,
}

impl Product {
    pub(super) fn as_gemms(&self, loops: &[Loop], bases: [Address; 3]) -> Option<Vec<Gemm>> {
        if self.element_bytes == 0 || loops.iter().flat_map(|each| each.strides).any(|stride| stride < 0) {
            return None;
        }
        let mut loops = merged(loops);
        let depth = take(&mut loops, |each| each.strides[RESULT] == 0);
        // The factor that a loop of the result does not move is the one that it multiplies by.
        let [of_first, of_second] = [1, 0].map(|other| take(&mut loops, |each| each.strides[other] == 0));
        let batch = take(&mut loops, |_| true);
        let calls = loops.iter().fold(1, |calls: isize, each| calls.saturating_mul(each.trips));
        if calls > MAX_CALLS
            || loops.iter().chain([&batch]).any(|each| each.trips > 1 && each.strides[RESULT] == 0)
        {
            return None;
        }
        let call = |offsets: [isize; 3], [left, right]: [usize; 2], rows: Loop, columns: Loop| {
            let matrix = |operand: usize, down: Loop, across: Loop| {
                let plain = leading(operand, down, across).map(|leading| (false, leading));
                let (is_transposed, leading) =
                    plain.or(leading(operand, across, down).map(|it| (true, it)))?;
                let start = bases[operand].wrapping_byte_offset(offsets[operand] * self.element_bytes);
                Some(Matrix { start, is_transposed, leading, batch_stride: batch.strides[operand] as i64 })
            };
            let result = matrix(RESULT, rows, columns).filter(|result| !result.is_transposed)?;
            let [m, n, k, batches] = [rows, columns, depth, batch].map(|each| i32::try_from(each.trips).ok());
            Some(Gemm {
                is_double: self.element_bytes == 8,
                overwrites: self.overwrites != 0,
                sides: [m?, n?, k?],
                batches: batches?,
                matrices: [matrix(left, rows, depth)?, matrix(right, depth, columns)?, result],
            })
        };
        let either_way = |number: isize| {
            let (mut offsets, mut rest) = (self.offsets, number);
            for each in &loops {
                offsets =
                    [0, 1, 2].map(|operand| offsets[operand] + rest % each.trips * each.strides[operand]);
                rest /= each.trips;
            }
            call(offsets, [1, 0], of_second, of_first).or_else(|| call(offsets, [0, 1], of_first, of_second))
        };
        (0..calls).map(either_way).collect()
    }
}

/// Leaves out the loops of one trip, and joins each two that walk every operand as one would.
fn merged(loops: &[Loop]) -> Vec<Loop> {
    let mut loops: Vec<Loop> = loops.iter().copied().filter(|each| each.trips != 1).collect();
    loops.sort_by_key(|each| each.strides);
    let mut merged = Vec::<Loop>::new();
    for outer in loops {
        let is_around = |inner: &&mut Loop| inner.strides.map(|stride| stride * inner.trips) == outer.strides;
        match merged.iter_mut().find(is_around) {
            Some(inner) => inner.trips *= outer.trips,
            None => merged.push(outer),
        }
    }
    merged
}

/// Removes the loop that fits and is contiguous in an operand, or else the longest that fits.
fn take(loops: &mut Vec<Loop>, fits: impl Fn(&Loop) -> bool) -> Loop {
    let fitting = (0..loops.len()).filter(|index| fits(&loops[*index]));
    let best = fitting.min_by_key(|index| Reverse((loops[*index].strides.contains(&1), loops[*index].trips)));
    best.map_or(ONCE, |index| loops.remove(index))
}

/// Absent unless the operand is a column-major matrix along these loops, whose columns do not overlap.
fn leading(operand: usize, down: Loop, across: Loop) -> Option<i32> {
    let leading = if across.trips == 1 { down.trips } else { across.strides[operand] };
    let is_contiguous = down.trips == 1 || down.strides[operand] == 1;
    i32::try_from(leading).ok().filter(|_| is_contiguous && leading >= down.trips)
}
