//! The target's vector registers, as a GEMM microkernel for one element type sees them.

use rok_target::Target;

use crate::ir::Type;

#[derive(Clone, Copy)]
pub(super) struct Registers {
    pub(super) lanes: i64,
    /// Those that may hold a tile of C. The rest hold a row of B and an element of A.
    pub(super) accumulators: i64,
}

impl Registers {
    pub(super) fn of(element: Type, target: &Target) -> Registers {
        let vectors = target.vector_registers();
        let lanes = (vectors.bits / element.bits().unwrap_or(32)).into();
        Registers { lanes, accumulators: (vectors.count * 3 / 4).into() }
    }

    /// The columns of the widest tile, which has six rows.
    pub(super) fn widest_tile(self) -> i64 {
        self.lanes * (self.accumulators / 6)
    }
}
