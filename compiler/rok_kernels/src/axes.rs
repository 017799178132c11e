//! Several loops seen as one index into an operand. This is what makes a matrix of an image's windows.

use std::ops::Range;

use crate::request::{Loop, MAX_LOOPS};

#[derive(Clone, Copy)]
pub struct Axes {
    /// The trips and the stride of each, from the innermost. Neighbours that continue each other are merged.
    axes: [(usize, isize); MAX_LOOPS],
    rank: usize,
    pub count: usize,
}

/// Elements at equal distances, which fit in one vector.
#[derive(Clone, Copy)]
pub struct Piece {
    /// Bytes from the start of a line of the operand, and from the start of a packed one.
    pub offset: isize,
    pub packed: usize,
    pub count: usize,
}

impl Axes {
    /// `loops` begins with the outermost. With none there is one element, which counts as contiguous.
    pub fn new(loops: &[Loop], operand: usize, size: usize) -> Axes {
        let mut axes = Axes { axes: [(1, size as isize); MAX_LOOPS], rank: 0, count: 1 };
        for &Loop { trips, strides } in loops.iter().rev() {
            match axes.axes[..axes.rank].last_mut() {
                Some(inner) if inner.0 as isize * inner.1 == strides[operand] => inner.0 *= trips,
                _ => {
                    axes.axes[axes.rank] = (trips, strides[operand]);
                    axes.rank += 1;
                }
            }
            axes.count *= trips;
        }
        axes
    }

    /// Of the innermost axis.
    pub fn stride(&self) -> isize {
        self.axes[0].1
    }

    /// The trips of the innermost axis.
    pub fn run(&self) -> usize {
        self.axes[0].0
    }

    /// Whether all the elements are at equal distances.
    pub fn is_even(&self) -> bool {
        self.rank <= 1
    }

    pub fn is_contiguous(&self, size: usize) -> bool {
        self.is_even() && self.stride() == size as isize
    }

    pub fn offset(&self, mut index: usize) -> isize {
        let (mut offset, last) = (0, self.rank.saturating_sub(1));
        for &(trips, stride) in &self.axes[..last] {
            offset += (index % trips) as isize * stride;
            index /= trips;
        }
        offset + index as isize * self.axes[last].1
    }

    /// Visits the parts of the range that lie along the innermost axis, with the offset at which each starts.
    fn for_each_run(&self, range: Range<usize>, mut visit: impl FnMut(Range<usize>, isize)) {
        if self.is_even() {
            return visit(0..range.len(), self.offset(range.start));
        }
        let (mut start, mut end) = (range.start, (range.start + 1).next_multiple_of(self.run()));
        while start < range.end {
            visit(start - range.start..end.min(range.end) - range.start, self.offset(start));
            (start, end) = (end, end + self.run());
        }
    }

    pub fn offsets<'t>(&self, range: Range<usize>, table: &'t mut Vec<isize>) -> &'t [isize] {
        table.clear();
        self.for_each_run(range, |run, first| extend_evenly(table, run.len(), first, self.stride()));
        table
    }

    /// Cuts the range where a run or a vector ends. `lanes` is a power of two, and `place` says where the element
    /// with a number is packed.
    pub fn pieces<'t>(
        &self,
        range: Range<usize>,
        lanes: usize,
        table: &'t mut Vec<Piece>,
        place: impl Fn(usize) -> usize,
    ) -> &'t [Piece] {
        table.clear();
        self.for_each_run(range, |mut run, mut offset| {
            while !run.is_empty() {
                let count = run.len().min(lanes - (run.start & (lanes - 1)));
                table.push(Piece { offset, packed: place(run.start), count });
                run.start += count;
                offset += count as isize * self.stride();
            }
        });
        table
    }
}

/// The offsets of lines that lie `stride` bytes apart.
pub fn even_offsets(count: usize, stride: usize, table: &mut Vec<isize>) -> &[isize] {
    table.clear();
    extend_evenly(table, count, 0, stride as isize);
    table
}

fn extend_evenly(table: &mut Vec<isize>, count: usize, first: isize, stride: isize) {
    table.extend((0..count as isize).map(|index| first + index * stride));
}
