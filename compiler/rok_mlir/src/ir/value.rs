//! SSA values and their uses.

use std::iter::successors;

use super::{Block, Op, OpName, Type};

checked!(Value, MlirValue);

/// An operand of an op.
#[derive(Clone, Copy)]
pub struct Use {
    pub op: Op,
    pub index: usize,
}

impl Use {
    pub fn set(self, value: Value) {
        self.op.set_operand(self.index, value);
    }
}

impl Value {
    pub fn ty(self) -> Type {
        Type(mlir!(mlirValueGetType(self.raw())))
    }

    pub fn set_type(self, ty: Type) {
        mlir!(mlirValueSetType(self.raw(), ty.0));
    }

    /// The op whose result this is.
    pub fn producer(self) -> Option<Op> {
        mlir!(mlirValueIsAOpResult(self.raw())).then(|| Op::new(mlir!(mlirOpResultGetOwner(self.raw()))))
    }

    pub fn produced_by(self, name: OpName) -> Option<Op> {
        self.producer().filter(|op| op.is(name))
    }

    pub fn block(self) -> Block {
        self.producer().map_or_else(|| Block::new(mlir!(mlirBlockArgumentGetOwner(self.raw()))), Op::block)
    }

    pub fn uses(self) -> Vec<Use> {
        let non_null = |operand: mlir_sys::MlirOpOperand| (!operand.ptr.is_null()).then_some(operand);
        let first = non_null(mlir!(mlirValueGetFirstUse(self.raw())));
        successors(first, |operand| non_null(mlir!(mlirOpOperandGetNextUse(*operand))))
            .map(|operand| Use {
                op: Op::new(mlir!(mlirOpOperandGetOwner(operand))),
                index: mlir!(mlirOpOperandGetOperandNumber(operand)) as usize,
            })
            .collect()
    }

    pub fn replace_with(self, other: Value) {
        mlir!(mlirValueReplaceAllUsesOfWith(self.raw(), other.raw()));
    }
}
