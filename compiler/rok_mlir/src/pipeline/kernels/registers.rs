//! The target's vector registers, as a microkernel for one element type sees them.

use crate::ir::Type;
use crate::pipeline::Settings;

#[derive(Clone, Copy)]
pub(super) struct Registers {
    pub(super) lanes: i64,
    /// Those that may hold a tile of C. The rest hold a row of B and an element of A.
    pub(super) accumulators: i64,
}

impl Registers {
    pub(super) fn of(element: Type, settings: &Settings) -> Registers {
        let mut vectors = settings.target.vector_registers();
        if let Some((_, level)) = settings.target.wider_levels().next().filter(|_| settings.is_portable) {
            // One shape of tile serves all the versions.
            vectors.bits = level.vector_bits;
        }
        let lanes = (vectors.bits / element.bits().unwrap_or(32)).into();
        Registers { lanes, accumulators: (vectors.count * 3 / 4).into() }
    }

    /// The columns of the widest tile, which has six rows.
    pub(super) fn widest_tile(self) -> i64 {
        self.lanes * (self.accumulators / 6)
    }
}
