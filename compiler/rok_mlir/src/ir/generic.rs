//! Makes any op from its parts, as MLIR's generic form lists them, and verifies it.

use super::{Attribute, Block, Context, Location, Op, Type, Value, string_ref};

pub(crate) struct GenericOp<'a> {
    pub(crate) name: &'a str,
    pub(crate) location: Location,
    pub(crate) operands: &'a [Value],
    pub(crate) results: &'a [Type],
    pub(crate) attributes: &'a [(&'a str, Attribute)],
    pub(crate) region_count: usize,
}

impl GenericOp<'_> {
    pub(crate) fn append_to(&self, block: Block) -> Op {
        let op = self.create();
        mlir!(mlirBlockAppendOwnedOperation(block.0, op.0));
        op
    }

    /// In no block yet, and with empty regions. MLIR drops a declared attribute of the wrong kind without a word.
    pub(super) fn create(&self) -> Op {
        let operands: Vec<_> = self.operands.iter().map(|value| value.0).collect();
        let results: Vec<_> = self.results.iter().map(|ty| ty.0).collect();
        let regions: Vec<_> = (0..self.region_count).map(|_| mlir!(mlirRegionCreate())).collect();
        let mut state = mlir!(mlirOperationStateGet(string_ref(self.name), self.location.0));
        mlir!(mlirOperationStateAddOperands(&raw mut state, operands.len() as isize, operands.as_ptr()));
        mlir!(mlirOperationStateAddResults(&raw mut state, results.len() as isize, results.as_ptr()));
        mlir!(mlirOperationStateAddOwnedRegions(&raw mut state, regions.len() as isize, regions.as_ptr()));
        let op = Op(mlir!(mlirOperationCreate(&raw mut state)));
        for (name, value) in self.attributes {
            op.set_attribute(name, *value);
        }
        op
    }
}

impl Context {
    pub(crate) fn knows_op(self, name: &str) -> bool {
        mlir!(mlirContextIsRegisteredOperation(self.0, string_ref(name)))
    }
}

impl Op {
    /// Adds a block to the op's region of this number.
    pub(crate) fn add_block(self, region: usize, arguments: &[(Type, Location)]) -> Block {
        assert!((region as isize) < mlir!(mlirOperationGetNumRegions(self.0)));
        let (types, locations): (Vec<_>, Vec<_>) =
            arguments.iter().map(|(ty, place)| (ty.0, place.0)).unzip();
        let block = mlir!(mlirBlockCreate(types.len() as isize, types.as_ptr(), locations.as_ptr()));
        let region = mlir!(mlirOperationGetRegion(self.0, region as isize));
        mlir!(mlirRegionAppendOwnedBlock(region, block));
        Block(block)
    }

    /// For a named `linalg` op that has one empty region, and the operands that its body expects.
    pub(crate) fn fill_named_body(self) {
        mlir!(mlirLinalgFillBuiltinNamedOpRegion(self.0));
    }

    /// Verifies the ops inside it too. The context's diagnostic handler is told the first fault.
    pub(crate) fn verify(self) -> bool {
        mlir!(mlirOperationVerify(self.0))
    }
}
