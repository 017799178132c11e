//! Ops.

use std::ffi::c_void;
use std::iter::successors;

use rustc_hash::{FxHashMap, FxHashSet};

use super::sys::{self, MlirOperation, printed, string_ref, with_array};
use super::{Attribute, Block, Context, Dialect, Location, OpName, Rejection, Value, View, liveness};

const SEGMENTS: &str = "operandSegmentSizes";

checked!(Op, MlirOperation);

impl Op {
    pub(super) fn non_null(raw: MlirOperation) -> Option<Op> {
        (!raw.ptr.is_null()).then(|| Op::new(raw))
    }

    pub fn context(self) -> Context {
        Context(mlir!(mlirOperationGetContext(self.raw())))
    }

    pub fn name(self) -> OpName {
        OpName::of(mlir!(mlirOperationGetName(self.raw())))
    }

    pub fn is(self, name: OpName) -> bool {
        self.name() == name
    }

    /// The typed view of this op, if it has that view's name.
    pub fn view<V: View>(self) -> Option<V> {
        V::of(self)
    }

    pub fn dialect(self) -> Dialect {
        self.name().dialect()
    }

    pub fn location(self) -> Location {
        Location(mlir!(mlirOperationGetLocation(self.raw())))
    }

    pub fn set_location(self, location: Location) {
        mlir!(mlirOperationSetLocation(self.raw(), location.0));
    }

    pub fn operands(self) -> Vec<Value> {
        let count = mlir!(mlirOperationGetNumOperands(self.raw()));
        (0..count).map(|index| Value::new(mlir!(mlirOperationGetOperand(self.raw(), index)))).collect()
    }

    pub fn operand(self, index: usize) -> Value {
        assert!((index as isize) < mlir!(mlirOperationGetNumOperands(self.raw())));
        Value::new(mlir!(mlirOperationGetOperand(self.raw(), index as isize)))
    }

    pub fn set_operand(self, index: usize, value: Value) {
        assert!((index as isize) < mlir!(mlirOperationGetNumOperands(self.raw())));
        mlir!(mlirOperationSetOperand(self.raw(), index as isize, value.raw()));
    }

    pub fn set_operands(self, values: &[Value]) {
        let values = values.iter().map(|value| value.raw());
        with_array(values, |count, values| mlir!(mlirOperationSetOperands(self.raw(), count, values)));
    }

    /// One of `count` groups of operands. Each has a single operand but the one numbered `variable`.
    pub(super) fn operand_group(self, group: usize, variable: usize, count: usize) -> Vec<Value> {
        let end_of = |group: usize| {
            if group < variable { group + 1 } else { self.operands().len() + group + 1 - count }
        };
        self.operands()[group.checked_sub(1).map_or(0, end_of)..end_of(group)].to_vec()
    }

    /// One group of operands, of an op that records their lengths.
    pub(super) fn operand_segment(self, group: usize) -> Vec<Value> {
        let lengths = self.attribute(SEGMENTS).and_then(Attribute::as_i32s).expect(SEGMENTS);
        let start: i32 = lengths[..group].iter().sum();
        self.operands()[start as usize..][..lengths[group] as usize].to_vec()
    }

    pub fn set_segments(self, lengths: impl IntoIterator<Item = usize>) {
        let lengths: Vec<i32> = lengths.into_iter().map(|length| length as i32).collect();
        self.set_attribute(SEGMENTS, Attribute::i32s(self.context(), &lengths));
    }

    pub fn results(self) -> impl Iterator<Item = Value> {
        let count = mlir!(mlirOperationGetNumResults(self.raw()));
        (0..count).map(move |index| Value::new(mlir!(mlirOperationGetResult(self.raw(), index))))
    }

    /// The first result, of an op that has one.
    pub fn result(self) -> Value {
        assert!(mlir!(mlirOperationGetNumResults(self.raw())) > 0);
        Value::new(mlir!(mlirOperationGetResult(self.raw(), 0)))
    }

    pub fn attribute(self, name: &str) -> Option<Attribute> {
        Attribute::non_null(mlir!(mlirOperationGetAttributeByName(self.raw(), string_ref(name))))
    }

    /// MLIR drops a declared attribute of the wrong kind without a word.
    pub fn set_attribute(self, name: &str, value: Attribute) {
        mlir!(mlirOperationSetAttributeByName(self.raw(), string_ref(name), value.0));
    }

    /// Adds a unit attribute, or removes it.
    pub fn set_flag(self, name: &str, is_set: bool) {
        if is_set {
            self.set_attribute(name, Attribute::unit(self.context()));
        } else if self.attribute(name).is_some() {
            self.remove_attribute(name);
        }
    }

    /// Sets native properties, which the op does not store as attributes.
    pub fn set_properties(self, properties: &[(&str, Attribute)]) -> Result<(), Rejection> {
        let dictionary = Attribute::dictionary(self.context(), properties);
        self.context().succeed(|| mlir!(rokOperationSetProperties(self.raw(), dictionary.0)))
    }

    pub(super) fn set_property(self, name: &str, value: Attribute) {
        self.set_properties(&[(name, value)]).expect(name);
    }

    pub fn remove_attribute(self, name: &str) {
        mlir!(mlirOperationRemoveAttributeByName(self.raw(), string_ref(name)));
    }

    pub fn symbol(self) -> Option<&'static str> {
        self.attribute("sym_name")?.as_string()
    }

    /// The op directly inside this one that defines `symbol`.
    pub fn lookup(self, symbol: &str) -> Option<Op> {
        self.children().find(|op| op.symbol() == Some(symbol))
    }

    /// For a named `linalg` op that has one empty region, and the operands that its body expects.
    pub fn fill_named_body(self) {
        mlir!(mlirLinalgFillBuiltinNamedOpRegion(self.raw()));
    }

    /// A structured `linalg` op's maps, one per operand.
    pub fn indexing_maps(self) -> Option<Attribute> {
        Attribute::non_null(mlir!(mlirLinalgGetIndexingMapsAttribute(self.raw())))
    }

    pub fn parent(self) -> Option<Op> {
        Op::non_null(mlir!(mlirOperationGetParentOperation(self.raw())))
    }

    /// This op, then each op around it.
    pub fn ancestors(self) -> impl Iterator<Item = Op> {
        successors(Some(self), |op| op.parent())
    }

    pub fn block(self) -> Block {
        Block::non_null(mlir!(mlirOperationGetBlock(self.raw()))).expect("only a module is in no block")
    }

    /// This op, or the one around it that is directly in `block`.
    pub fn ancestor_in(self, block: Block) -> Option<Op> {
        self.ancestors().take_while(|op| op.parent().is_some()).find(|op| op.block() == block)
    }

    pub fn next(self) -> Option<Op> {
        Op::non_null(mlir!(mlirOperationGetNextInBlock(self.raw())))
    }

    pub fn is_before(self, other: Op) -> bool {
        assert!(self.block() == other.block());
        mlir!(mlirOperationIsBeforeInBlock(self.raw(), other.raw()))
    }

    /// The blocks of all its regions.
    pub fn blocks(self) -> impl Iterator<Item = Block> {
        (0..mlir!(mlirOperationGetNumRegions(self.raw()))).flat_map(move |index| {
            let region = mlir!(mlirOperationGetRegion(self.raw(), index));
            let first = Block::non_null(mlir!(mlirRegionGetFirstBlock(region)));
            successors(first, |block| Block::non_null(mlir!(mlirBlockGetNextInRegion(block.raw()))))
        })
    }

    pub fn successors(self) -> impl Iterator<Item = Block> {
        let count = mlir!(mlirOperationGetNumSuccessors(self.raw()));
        (0..count).map(move |index| Block::new(mlir!(mlirOperationGetSuccessor(self.raw(), index))))
    }

    pub fn body(self) -> Option<Block> {
        self.blocks().next()
    }

    pub fn children(self) -> impl Iterator<Item = Op> {
        self.blocks().flat_map(Block::ops)
    }

    /// Every op inside this one, each before those inside it.
    pub fn descendants(self) -> Vec<Op> {
        unsafe extern "C" fn push(op: MlirOperation, found: *mut c_void) -> sys::MlirWalkResult {
            // SAFETY: `found` is the vector below.
            unsafe { &mut *found.cast::<Vec<Op>>() }.push(Op::new(op));
            sys::MlirWalkResult_MlirWalkResultAdvance
        }
        let mut found = Vec::<Op>::new();
        mlir!(mlirOperationWalk(
            self.raw(),
            Some(push),
            (&raw mut found).cast(),
            sys::MlirWalkOrder_MlirWalkPreOrder
        ));
        found.remove(0);
        found
    }

    pub fn descendants_named(self, name: OpName) -> Vec<Op> {
        let mut found = self.descendants();
        found.retain(|op| op.is(name));
        found
    }

    /// The values that are defined inside it.
    pub fn inner_values(self) -> Vec<Value> {
        let mut values: Vec<Value> = self.blocks().flat_map(Block::arguments).collect();
        for op in self.descendants() {
            values.extend(op.results().chain(op.blocks().flat_map(Block::arguments)));
        }
        values
    }

    /// The values from outside that it and the ops inside it read, in the order of their first uses.
    pub fn outer_values(self) -> Vec<Value> {
        let mut seen: FxHashSet<Value> = self.inner_values().into_iter().collect();
        let operands = [self].into_iter().chain(self.descendants()).flat_map(Op::operands);
        operands.filter(|value| seen.insert(*value)).collect()
    }

    /// Replaces each operand that has a replacement, here and in the ops inside.
    pub fn substitute(self, replacements: &FxHashMap<Value, Value>) {
        for user in self.descendants().into_iter().chain([self]) {
            for (index, operand) in user.operands().iter().enumerate() {
                replacements.get(operand).inspect(|replacement| user.set_operand(index, **replacement));
            }
        }
    }

    /// Each op of one kind inside this one.
    pub fn find_all<V: View>(self) -> Vec<V> {
        self.descendants().into_iter().filter_map(V::of).collect()
    }

    /// Verifies the ops inside it too, and stops at the first fault.
    pub fn verify(self) -> Result<(), Rejection> {
        self.context().attempt(|| mlir!(mlirOperationVerify(self.raw())).then_some(()))
    }

    /// In MLIR's generic form.
    pub fn generic_text(self) -> String {
        let flags = mlir!(mlirOpPrintingFlagsCreate());
        mlir!(mlirOpPrintingFlagsPrintGenericOpForm(flags));
        let text =
            printed(|callback, data| mlir!(mlirOperationPrintWithFlags(self.raw(), flags, callback, data)));
        mlir!(mlirOpPrintingFlagsDestroy(flags));
        text
    }

    /// Frees the op, so that every handle to it or into it is stale. Nothing outside it may still use its values.
    pub fn erase(self) {
        let ops = || self.descendants().into_iter().chain([self]);
        let values = ops().flat_map(|op| op.results().chain(op.blocks().flat_map(Block::arguments)));
        let is_inside = |user: Op| user.ancestors().any(|outer| outer == self);
        assert!(
            values.flat_map(Value::uses).all(|used| is_inside(used.op)),
            "an erased `{}` is in use",
            self.name()
        );
        assert!(self.parent().is_some(), "a module is freed by dropping it");
        let raw = self.raw();
        liveness::invalidate(self);
        mlir!(mlirOperationDestroy(raw));
    }

    pub fn replace_with(self, values: &[Value]) {
        for (result, value) in self.results().zip(values) {
            result.replace_with(*value);
        }
        self.erase();
    }
}

impl std::fmt::Display for Op {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&printed(|callback, data| mlir!(mlirOperationPrint(self.raw(), callback, data))))
    }
}
