//! The copy between strided memrefs that MLIR's lowering calls.

use core::slice;

#[repr(C)]
pub struct UnrankedMemRef {
    rank: usize,
    descriptor: *const Descriptor,
}

/// Followed by one extent for each dimension, then one stride for each. Strides count elements.
#[repr(C)]
struct Descriptor {
    allocated: *mut u8,
    aligned: *mut u8,
    offset: isize,
}

#[derive(Clone, Copy)]
struct View<'a> {
    first: *mut u8,
    extents: &'a [isize],
    strides: &'a [isize],
}

impl UnrankedMemRef {
    /// # Safety
    /// The descriptor is valid, and has this rank.
    unsafe fn view(&self, element_size: isize) -> View<'_> {
        // SAFETY: the caller's promise.
        unsafe {
            let shape = slice::from_raw_parts(self.descriptor.add(1).cast::<isize>(), 2 * self.rank);
            let (extents, strides) = shape.split_at(self.rank);
            let first = (*self.descriptor).aligned.wrapping_offset((*self.descriptor).offset * element_size);
            View { first, extents, strides }
        }
    }
}

impl View<'_> {
    fn row(self, index: isize, element_size: isize) -> Self {
        let first = self.first.wrapping_offset(index * self.strides[0] * element_size);
        View { first, extents: &self.extents[1..], strides: &self.strides[1..] }
    }
}

/// # Safety
/// Both memrefs are valid and have one shape, with elements of `element_size` bytes.
#[unsafe(export_name = "memrefCopy")]
pub unsafe extern "C" fn memref_copy(element_size: isize, from: &UnrankedMemRef, to: &UnrankedMemRef) {
    // SAFETY: the caller's promise.
    unsafe { copy(from.view(element_size), to.view(element_size), element_size) }
}

/// # Safety
/// As for [`memref_copy`].
unsafe fn copy(from: View, to: View, element_size: isize) {
    // SAFETY: the caller's promise, which holds for each row too.
    unsafe {
        match (from.extents, from.strides, to.strides) {
            ([], ..) => to.first.copy_from(from.first, element_size.cast_unsigned()),
            ([length], [1], [1]) => to.first.copy_from(from.first, (length * element_size).cast_unsigned()),
            ([rows, ..], ..) => {
                for index in 0..*rows {
                    copy(from.row(index, element_size), to.row(index, element_size), element_size);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[repr(C)]
    struct Matrix(Descriptor, [isize; 2], [isize; 2]);

    fn matrix(elements: &mut [u16], offset: isize, strides: [isize; 2]) -> Matrix {
        let start = elements.as_mut_ptr().cast();
        Matrix(Descriptor { allocated: start, aligned: start, offset }, [2, 3], strides)
    }

    #[test]
    fn copies_between_offsets_and_strides() {
        let (mut source, mut target) = ([9, 1, 2, 3, 9, 4, 5, 6], [0; 6]);
        let (from, to) = (matrix(&mut source, 1, [4, 1]), matrix(&mut target, 0, [1, 2]));
        let unranked = |matrix: &Matrix| UnrankedMemRef { rank: 2, descriptor: (&raw const *matrix).cast() };
        // SAFETY: both descriptors stay within their arrays.
        unsafe { memref_copy(2, &unranked(&from), &unranked(&to)) };
        assert_eq!(target, [1, 4, 2, 5, 3, 6]);
    }
}
