//! Elements in another library's memory, in any order.

use rok_python_interface::MAX_RANK;

/// The side of the squares in which a transposed matrix is copied, so that both ends stay in the cache.
const TILE: usize = 32;

/// Its memory can be read for as long as it exists.
pub struct Strided {
    first: *const u8,
    item_size: usize,
    rank: usize,
    axes: [Axis; MAX_RANK],
}

#[derive(Clone, Copy, Default)]
struct Axis {
    extent: usize,
    /// In bytes.
    stride: isize,
}

impl Strided {
    /// With no `strides`, the order is row-major. Each stride counts `unit` bytes.
    ///
    /// # Safety
    /// The rank is at most [`MAX_RANK`], and every element can be read for as long as the result exists.
    pub unsafe fn new(
        first: *const u8,
        item_size: usize,
        extents: &[isize],
        strides: Option<&[isize]>,
        unit: usize,
    ) -> Self {
        let (mut axes, mut row_major) = ([Axis::default(); MAX_RANK], item_size as isize);
        for (index, &extent) in extents.iter().enumerate().rev() {
            let stride = strides.map_or(row_major, |strides| strides[index].wrapping_mul(unit as isize));
            axes[index] = Axis { extent: extent as usize, stride };
            row_major = row_major.wrapping_mul(extent);
        }
        Self { first, item_size, rank: extents.len(), axes }
    }

    fn axes(&self) -> &[Axis] {
        &self.axes[..self.rank]
    }

    pub fn extents(&self) -> impl Iterator<Item = usize> {
        self.axes().iter().map(|axis| axis.extent)
    }

    /// Of a copy. A broadcast array may have more than any memory does.
    pub fn byte_count(&self) -> usize {
        self.extents().fold(self.item_size, usize::saturating_mul)
    }

    /// Where the elements are, if they lie as a tensor's do.
    pub fn as_row_major(&self) -> Option<*const u8> {
        let fits = |stride: usize, axis: &Axis| {
            (axis.extent == 1 || axis.stride == stride as isize).then(|| stride.saturating_mul(axis.extent))
        };
        let bytes = self.axes().iter().rev().try_fold(self.item_size, fits)?;
        (bytes != 0 && self.first.addr().is_multiple_of(self.item_size)).then_some(self.first)
    }

    /// # Safety
    /// `to` has room for [`Self::byte_count`] bytes.
    pub unsafe fn copy_to(&self, to: *mut u8) {
        // SAFETY: the caller's promise, and that made to `new`.
        unsafe {
            match self.item_size {
                _ if self.byte_count() == 0 => {}
                1 => gather::<1>(self.first, self.axes(), to.cast()),
                2 => gather::<2>(self.first, self.axes(), to.cast()),
                4 => gather::<4>(self.first, self.axes(), to.cast()),
                _ => gather::<8>(self.first, self.axes(), to.cast()),
            }
        }
    }

    /// Of signed integers.
    pub fn has_negative(&self) -> bool {
        unsafe fn search(high_byte: *const u8, axes: &[Axis]) -> bool {
            // SAFETY: the promise made to `new`.
            unsafe {
                let Some((axis, rest)) = axes.split_first() else { return high_byte.read() >= 0x80 };
                let distinct = if axis.stride == 0 { 1 } else { axis.extent };
                (0..distinct).any(|index| search(axis.step(high_byte, index), rest))
            }
        }
        // SAFETY: there is an element, and its last byte has its sign.
        self.byte_count() != 0 && unsafe { search(self.first.add(self.item_size - 1), self.axes()) }
    }
}

impl Axis {
    fn step(self, from: *const u8, count: usize) -> *const u8 {
        from.wrapping_offset(self.stride * count as isize)
    }
}

/// # Safety
/// Each element can be read, and `to` has room for all.
unsafe fn gather<const SIZE: usize>(from: *const u8, axes: &[Axis], to: *mut [u8; SIZE]) {
    // SAFETY: the caller's promise, which holds for each row too.
    unsafe {
        match *axes {
            [] => to.write(from.cast::<[u8; SIZE]>().read()),
            [row] if row.stride == SIZE as isize => to.copy_from_nonoverlapping(from.cast(), row.extent),
            [row] => {
                for index in 0..row.extent {
                    to.add(index).write(row.step(from, index).cast::<[u8; SIZE]>().read());
                }
            }
            [rows, columns]
                if rows.stride.abs() < columns.stride.abs() && columns.stride != SIZE as isize =>
            {
                for top in (0..rows.extent).step_by(TILE) {
                    for left in (0..columns.extent).step_by(TILE) {
                        let part = [Axis { extent: TILE.min(columns.extent - left), ..columns }];
                        for row in top..rows.extent.min(top + TILE) {
                            let start = columns.step(rows.step(from, row), left);
                            gather(start, &part, to.add(row * columns.extent + left));
                        }
                    }
                }
            }
            [outer, ref inner @ ..] => {
                let count: usize = inner.iter().map(|axis| axis.extent).product();
                for index in 0..outer.extent {
                    gather(outer.step(from, index), inner, to.add(index * count));
                }
            }
        }
    }
}
