//! SSA values and their uses.

use std::iter::successors;

use super::{Block, Op, Type};

handle!(Value, MlirValue);

/// An operand of an op.
#[derive(Clone, Copy)]
pub(crate) struct Use {
    pub(crate) op: Op,
    pub(crate) index: usize,
}

impl Use {
    pub(crate) fn set(self, value: Value) {
        self.op.set_operand(self.index, value);
    }
}

impl Value {
    pub(crate) fn ty(self) -> Type {
        Type(mlir!(mlirValueGetType(self.0)))
    }

    pub(crate) fn set_type(self, ty: Type) {
        mlir!(mlirValueSetType(self.0, ty.0));
    }

    /// The op whose result this is.
    pub(crate) fn producer(self) -> Option<Op> {
        mlir!(mlirValueIsAOpResult(self.0)).then(|| Op(mlir!(mlirOpResultGetOwner(self.0))))
    }

    pub(crate) fn produced_by(self, name: &str) -> Option<Op> {
        self.producer().filter(|op| op.name() == name)
    }

    pub(crate) fn block(self) -> Block {
        self.producer().map_or_else(|| Block(mlir!(mlirBlockArgumentGetOwner(self.0))), Op::block)
    }

    pub(crate) fn uses(self) -> Vec<Use> {
        let non_null = |operand: mlir_sys::MlirOpOperand| (!operand.ptr.is_null()).then_some(operand);
        let first = non_null(mlir!(mlirValueGetFirstUse(self.0)));
        successors(first, |operand| non_null(mlir!(mlirOpOperandGetNextUse(*operand))))
            .map(|operand| Use {
                op: Op(mlir!(mlirOpOperandGetOwner(operand))),
                index: mlir!(mlirOpOperandGetOperandNumber(operand)) as usize,
            })
            .collect()
    }

    pub(crate) fn replace_with(self, other: Value) {
        mlir!(mlirValueReplaceAllUsesOfWith(self.0, other.0));
    }
}
