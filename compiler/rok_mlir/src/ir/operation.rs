//! Ops and blocks.

use std::iter::successors;

use super::{
    Attribute, Context, Failed, Location, Result, Value, borrowed, printed, string_ref, with_terminated,
};

handle!(Op, MlirOperation, nullable);
handle!(Block, MlirBlock, nullable);

impl Op {
    /// Parses a module, which the caller must erase.
    pub(crate) fn parse_module(context: Context, text: &str) -> Result<Op> {
        let module = with_terminated(text, |text| mlir!(mlirModuleCreateParse(context.0, text)));
        (!module.ptr.is_null()).then(|| Op(mlir!(mlirModuleGetOperation(module)))).ok_or(Failed)
    }

    pub(crate) fn context(self) -> Context {
        Context(mlir!(mlirOperationGetContext(self.0)))
    }

    pub(crate) fn name<'context>(self) -> &'context str {
        let name = mlir!(mlirOperationGetName(self.0));
        borrowed(mlir!(mlirIdentifierStr(name)))
    }

    pub(crate) fn dialect<'context>(self) -> &'context str {
        self.name().split('.').next().unwrap_or_default()
    }

    pub(crate) fn location(self) -> Location {
        Location(mlir!(mlirOperationGetLocation(self.0)))
    }

    pub(crate) fn set_location(self, location: Location) {
        mlir!(mlirOperationSetLocation(self.0, location.0));
    }

    pub(crate) fn operands(self) -> Vec<Value> {
        let count = mlir!(mlirOperationGetNumOperands(self.0));
        (0..count).map(|index| Value(mlir!(mlirOperationGetOperand(self.0, index)))).collect()
    }

    pub(crate) fn operand(self, index: usize) -> Value {
        assert!((index as isize) < mlir!(mlirOperationGetNumOperands(self.0)));
        Value(mlir!(mlirOperationGetOperand(self.0, index as isize)))
    }

    pub(crate) fn set_operand(self, index: usize, value: Value) {
        assert!((index as isize) < mlir!(mlirOperationGetNumOperands(self.0)));
        mlir!(mlirOperationSetOperand(self.0, index as isize, value.0));
    }

    pub(crate) fn set_operands(self, values: &[Value]) {
        let raw: Vec<_> = values.iter().map(|value| value.0).collect();
        mlir!(mlirOperationSetOperands(self.0, raw.len() as isize, raw.as_ptr()));
    }

    pub(crate) fn results(self) -> impl Iterator<Item = Value> {
        let count = mlir!(mlirOperationGetNumResults(self.0));
        (0..count).map(move |index| Value(mlir!(mlirOperationGetResult(self.0, index))))
    }

    /// The first result, of an op that has one.
    pub(crate) fn result(self) -> Value {
        assert!(mlir!(mlirOperationGetNumResults(self.0)) > 0);
        Value(mlir!(mlirOperationGetResult(self.0, 0)))
    }

    pub(crate) fn attribute(self, name: &str) -> Option<Attribute> {
        Attribute::non_null(mlir!(mlirOperationGetAttributeByName(self.0, string_ref(name))))
    }

    pub(crate) fn set_attribute(self, name: &str, value: Attribute) {
        mlir!(mlirOperationSetAttributeByName(self.0, string_ref(name), value.0));
    }

    pub(crate) fn remove_attribute(self, name: &str) {
        mlir!(mlirOperationRemoveAttributeByName(self.0, string_ref(name)));
    }

    pub(crate) fn symbol<'context>(self) -> Option<&'context str> {
        self.attribute("sym_name")?.as_string()
    }

    /// A structured `linalg` op's maps, one per operand.
    pub(crate) fn indexing_maps(self) -> Option<Attribute> {
        Attribute::non_null(mlir!(mlirLinalgGetIndexingMapsAttribute(self.0)))
    }

    pub(crate) fn parent(self) -> Option<Op> {
        Op::non_null(mlir!(mlirOperationGetParentOperation(self.0)))
    }

    /// This op, then each op around it.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Op> {
        successors(Some(self), |op| op.parent())
    }

    pub(crate) fn block(self) -> Block {
        Block(mlir!(mlirOperationGetBlock(self.0)))
    }

    /// This op, or the one around it that is directly in `block`.
    pub(crate) fn ancestor_in(self, block: Block) -> Option<Op> {
        self.ancestors().find(|op| op.block() == block)
    }

    pub(crate) fn next(self) -> Option<Op> {
        Op::non_null(mlir!(mlirOperationGetNextInBlock(self.0)))
    }

    /// Both must be in one block.
    pub(crate) fn is_before(self, other: Op) -> bool {
        mlir!(mlirOperationIsBeforeInBlock(self.0, other.0))
    }

    /// The blocks of all its regions.
    pub(crate) fn blocks(self) -> impl Iterator<Item = Block> {
        (0..mlir!(mlirOperationGetNumRegions(self.0))).flat_map(move |index| {
            let region = mlir!(mlirOperationGetRegion(self.0, index));
            let first = Block::non_null(mlir!(mlirRegionGetFirstBlock(region)));
            successors(first, |block| Block::non_null(mlir!(mlirBlockGetNextInRegion(block.0))))
        })
    }

    pub(crate) fn successors(self) -> impl Iterator<Item = Block> {
        let count = mlir!(mlirOperationGetNumSuccessors(self.0));
        (0..count).map(move |index| Block(mlir!(mlirOperationGetSuccessor(self.0, index))))
    }

    pub(crate) fn body(self) -> Option<Block> {
        self.blocks().next()
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Op> {
        self.blocks().flat_map(Block::ops)
    }

    /// Every op inside this one, each before those inside it.
    pub(crate) fn descendants(self) -> Vec<Op> {
        fn gather(parent: Op, found: &mut Vec<Op>) {
            for op in parent.children() {
                found.push(op);
                gather(op, found);
            }
        }
        let mut found = Vec::new();
        gather(self, &mut found);
        found
    }

    pub(crate) fn descendants_named(self, name: &str) -> Vec<Op> {
        let mut found = self.descendants();
        found.retain(|op| op.name() == name);
        found
    }

    pub(crate) fn move_before(self, other: Op) {
        mlir!(mlirOperationMoveBefore(self.0, other.0));
    }

    pub(crate) fn move_to_end(self, block: Block) {
        mlir!(mlirOperationRemoveFromParent(self.0));
        mlir!(mlirBlockAppendOwnedOperation(block.0, self.0));
    }

    /// Its results must have no uses left.
    pub(crate) fn erase(self) {
        mlir!(mlirOperationDestroy(self.0));
    }

    pub(crate) fn replace_with(self, values: &[Value]) {
        for (result, value) in self.results().zip(values) {
            result.replace_with(*value);
        }
        self.erase();
    }
}

impl std::fmt::Display for Op {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&printed(|callback, data| mlir!(mlirOperationPrint(self.0, callback, data))))
    }
}

impl Block {
    pub(crate) fn ops(self) -> impl Iterator<Item = Op> {
        successors(Op::non_null(mlir!(mlirBlockGetFirstOperation(self.0))), |op| op.next())
    }

    pub(crate) fn terminator(self) -> Option<Op> {
        Op::non_null(mlir!(mlirBlockGetTerminator(self.0)))
    }

    pub(crate) fn arguments(self) -> impl Iterator<Item = Value> {
        let count = mlir!(mlirBlockGetNumArguments(self.0));
        (0..count).map(move |index| Value(mlir!(mlirBlockGetArgument(self.0, index))))
    }

    pub(crate) fn parent(self) -> Op {
        Op(mlir!(mlirBlockGetParentOperation(self.0)))
    }
}
