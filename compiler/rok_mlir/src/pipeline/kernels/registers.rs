//! The target's vector registers, as a kernel for one element type sees them.

use crate::ir::Type;

#[derive(Clone, Copy)]
pub(super) struct Registers {
    pub(super) lanes: i64,
    /// Those that may hold a tile of C. The rest hold a row of B and an element of A.
    pub(super) accumulators: i64,
}

impl Registers {
    pub(super) fn of(element: Type, vector_bits: u32) -> Registers {
        let lanes = (vector_bits / element.bits().unwrap_or(32)).into();
        Registers { lanes, accumulators: if vector_bits >= 512 { 24 } else { 12 } }
    }

    /// The columns of the widest tile, which has six rows.
    pub(super) fn widest_tile(self) -> i64 {
        self.lanes * (self.accumulators / 6)
    }
}
