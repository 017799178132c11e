//! Blocks.

use std::iter::successors;

use super::sys::MlirBlock;
use super::{Location, Op, Type, Value};

checked!(Block, MlirBlock);

impl Block {
    pub(super) fn non_null(raw: MlirBlock) -> Option<Block> {
        (!raw.ptr.is_null()).then(|| Block::new(raw))
    }

    pub fn ops(self) -> impl Iterator<Item = Op> {
        successors(Op::non_null(mlir!(mlirBlockGetFirstOperation(self.raw()))), |op| op.next())
    }

    pub fn terminator(self) -> Option<Op> {
        Op::non_null(mlir!(mlirBlockGetTerminator(self.raw())))
    }

    pub fn arguments(self) -> impl Iterator<Item = Value> {
        let count = mlir!(mlirBlockGetNumArguments(self.raw()));
        (0..count).map(move |index| Value::new(mlir!(mlirBlockGetArgument(self.raw(), index))))
    }

    pub fn add_argument(self, ty: Type, location: Location) -> Value {
        Value::new(mlir!(mlirBlockAddArgument(self.raw(), ty.0, location.0)))
    }

    pub fn parent(self) -> Op {
        Op::new(mlir!(mlirBlockGetParentOperation(self.raw())))
    }

    /// Adds an empty block just after this one.
    pub fn add_next(self) -> Block {
        let (region, next) = (mlir!(mlirBlockGetParentRegion(self.raw())), empty());
        mlir!(mlirRegionInsertOwnedBlockAfter(region, self.raw(), next));
        Block::new(next)
    }
}

impl Op {
    /// Adds a block at the end of the op's region of this number.
    pub fn add_block(self, region: usize, arguments: &[Type]) -> Block {
        assert!((region as isize) < mlir!(mlirOperationGetNumRegions(self.raw())));
        let (region, block) =
            (mlir!(mlirOperationGetRegion(self.raw(), region as isize)), Block::new(empty()));
        mlir!(mlirRegionAppendOwnedBlock(region, block.raw()));
        arguments.iter().for_each(|ty| _ = block.add_argument(*ty, self.location()));
        block
    }
}

fn empty() -> MlirBlock {
    mlir!(mlirBlockCreate(0, [].as_ptr(), [].as_ptr()))
}
