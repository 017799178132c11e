//! An op as the compiler describes it. `rok_mlir/src/pipeline/kernels/library.rs` writes these records.

pub use crate::agreed::{Element, MAX_LOOPS};
use crate::cpu::Level;
use crate::pool::Pool;

/// The position of the destination among the operands.
pub const RESULT: usize = 2;

/// Its maker promises that each operand holds every element that the loops reach, and that the destination overlaps
/// no other operand. Only loops that do not move in the destination reach one of its elements twice.
#[repr(C)]
pub struct Request {
    pub(crate) operands: [*mut u8; 3],
    pub(crate) elements: [Element; 3],
    /// Not zero if the destination counts as zeros, whatever it holds.
    pub(crate) overwrites: usize,
    /// The number of the highest level that may be used.
    max_level: usize,
    /// Absent for an op that is known to be small.
    pub(crate) pool: Option<&'static Pool>,
    loop_count: usize,
    loops: *const Loop,
}

impl Element {
    pub const fn size(self) -> usize {
        match self {
            Element::F64 | Element::I64 => 8,
            Element::F32 | Element::I32 => 4,
            Element::Bf16 | Element::F16 => 2,
            Element::I8 | Element::U8 => 1,
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Loop {
    pub trips: usize,
    /// For each operand. A request counts them in elements, and all else in bytes.
    pub strides: [isize; 3],
}

impl Request {
    pub(crate) fn level(&self) -> Level {
        Level::of_host().at_most(self.max_level)
    }

    /// Puts in `room` the loops that do not take exactly one trip, with their strides in bytes.
    pub(crate) unsafe fn loops<'r>(&self, room: &'r mut [Loop; MAX_LOOPS]) -> &'r mut [Loop] {
        let mut count = 0;
        for each in std::slice::from_raw_parts(self.loops, self.loop_count) {
            if each.trips != 1 {
                let in_bytes =
                    |operand: usize| each.strides[operand] * self.elements[operand].size() as isize;
                room[count] = Loop { trips: each.trips, strides: std::array::from_fn(in_bytes) };
                count += 1;
            }
        }
        &mut room[..count]
    }
}
