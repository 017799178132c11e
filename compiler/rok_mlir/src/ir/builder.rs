//! Inserts ops. The constructors in [`super::dialects`] all come here.

use super::sys::{self, string_ref, with_array};
use super::vector::CombiningKind;
use super::{Attribute, Block, Context, Location, Op, OpName, Type, Value, arith, builtin};

/// Inserts ops in order at one point, all with one location.
#[derive(Clone, Copy)]
pub struct Builder {
    point: Point,
    pub location: Location,
}

#[derive(Clone, Copy)]
enum Point {
    Before(Op),
    End(Block),
}

/// An op as MLIR's generic form lists it, without its attributes. Operands and results come in ODS's groups.
#[derive(Default)]
pub struct Parts<'a> {
    pub operands: &'a [&'a [Value]],
    /// Whether the op records the length of each group of operands.
    pub has_segments: bool,
    pub results: &'a [&'a [Type]],
    pub successors: &'a [Block],
    /// How many. They start with no block.
    pub regions: usize,
}

impl Builder {
    pub fn before(op: Op) -> Builder {
        Builder { point: Point::Before(op), location: op.location() }
    }

    pub fn after(op: Op) -> Builder {
        Builder { point: op.next().map_or(Point::End(op.block()), Point::Before), location: op.location() }
    }

    /// For a block that has no terminator yet.
    pub fn append(block: Block, location: Location) -> Builder {
        Builder { point: Point::End(block), location }
    }

    pub fn at_start(block: Block) -> Builder {
        block.ops().next().map_or_else(|| Builder::at_end(block), Builder::before)
    }

    /// Just before the terminator, if there is one.
    pub fn at_end(block: Block) -> Builder {
        block.terminator().map_or_else(|| Builder::append(block, block.parent().location()), Builder::before)
    }

    pub fn after_definition(value: Value) -> Builder {
        value.producer().map_or_else(|| Builder::at_start(value.block()), Builder::after)
    }

    pub fn with_location(self, location: Location) -> Builder {
        Builder { location, ..self }
    }

    pub fn context(self) -> Context {
        self.location.context()
    }

    pub fn block(self) -> Block {
        match self.point {
            Point::Before(op) => op.block(),
            Point::End(block) => block,
        }
    }

    pub fn create(self, name: OpName, parts: Parts) -> Op {
        self.context().load(name.dialect());
        let mut state = mlir!(mlirOperationStateGet(string_ref(name.as_str()), self.location.0));
        let state = &raw mut state;
        with_array(parts.operands.iter().copied().flatten().map(|value| value.raw()), |count, operands| {
            mlir!(mlirOperationStateAddOperands(state, count, operands))
        });
        with_array(parts.results.iter().copied().flatten().map(|ty| ty.0), |count, results| {
            mlir!(mlirOperationStateAddResults(state, count, results))
        });
        if !parts.successors.is_empty() {
            with_array(parts.successors.iter().map(|block| block.raw()), |count, successors| {
                mlir!(mlirOperationStateAddSuccessors(state, count, successors))
            });
        }
        for _ in 0..parts.regions {
            mlir!(mlirOperationStateAddOwnedRegions(state, 1, &sys::mlirRegionCreate()));
        }
        let op = self.insert(Op::new(mlir!(mlirOperationCreate(state))));
        if parts.has_segments {
            op.set_segments(parts.operands.iter().map(|group| group.len()));
        }
        op
    }

    /// For an op whose name is chosen at run time. It has no attributes, regions or segments.
    pub fn op(self, name: OpName, operands: &[Value], results: &[Type]) -> Op {
        self.create(name, Parts { operands: &[operands], results: &[results], ..Parts::default() })
    }

    /// The same with one result.
    pub fn value(self, name: OpName, operands: &[Value], result: Type) -> Value {
        self.op(name, operands, &[result]).result()
    }

    /// Inserts a copy of `original`, with the same operands.
    pub fn copy(self, original: Op) -> Op {
        self.insert(Op::new(mlir!(mlirOperationClone(original.raw()))))
    }

    /// Moves `op` here.
    pub fn take(self, op: Op) {
        assert!(op.parent().is_some(), "a module cannot be moved");
        if !matches!(self.point, Point::Before(before) if before == op) {
            mlir!(mlirOperationRemoveFromParent(op.raw()));
            self.insert(op);
        }
    }

    /// Moves here each op of the block but its terminator.
    pub fn take_body(self, block: Block) {
        let end = block.terminator();
        let ops: Vec<Op> = block.ops().filter(|op| Some(*op) != end).collect();
        ops.into_iter().for_each(|op| self.take(op));
    }

    fn insert(self, detached: Op) -> Op {
        let block = self.block().raw();
        match self.point {
            Point::Before(op) => mlir!(mlirBlockInsertOwnedOperationBefore(block, op.raw(), detached.raw())),
            Point::End(_) => mlir!(mlirBlockAppendOwnedOperation(block, detached.raw())),
        }
        detached
    }

    /// `scalar` is the value of every lane, where `ty` is a vector or a tensor.
    pub fn constant(self, ty: Type, scalar: Attribute) -> Value {
        arith::constant(self, ty, if ty.is_scalar() { scalar } else { Attribute::splat(ty, scalar) })
    }

    pub fn integer(self, ty: Type, value: i64) -> Value {
        self.constant(ty, Attribute::integer(ty.element(), value))
    }

    pub fn float(self, ty: Type, value: f64) -> Value {
        self.constant(ty, Attribute::float(ty.element(), value))
    }

    pub fn index(self, value: i64) -> Value {
        self.integer(Type::index(self.context()), value)
    }

    /// Converts between a type and the one that it is lowered to. Lowering cancels the cast against its own.
    pub fn reinterpret(self, value: Value, ty: Type) -> Value {
        if value.ty() == ty { value } else { self.value(builtin::UNREALIZED_CONVERSION_CAST, &[value], ty) }
    }

    /// Extends or truncates floats.
    pub fn resize_float(self, value: Value, ty: Type) -> Value {
        match value.ty() {
            same if same == ty => value,
            from if from.element().bits() < ty.element().bits() => arith::extf(self, ty, value),
            _ => arith::truncf(self, ty, value),
        }
    }

    /// One step of a reduction.
    pub fn combine(self, kind: CombiningKind, left: Value, right: Value) -> Value {
        let name = match kind {
            CombiningKind::Add => return (self.number(left) + right).value,
            CombiningKind::Mul => return (self.number(left) * right).value,
            CombiningKind::And => arith::ANDI,
            CombiningKind::Or => arith::ORI,
            CombiningKind::Xor => arith::XORI,
            CombiningKind::Minsi => arith::MINSI,
            CombiningKind::Maxsi => arith::MAXSI,
            CombiningKind::Minui => arith::MINUI,
            CombiningKind::Maxui => arith::MAXUI,
            CombiningKind::Minnumf => arith::MINNUMF,
            CombiningKind::Maxnumf => arith::MAXNUMF,
            CombiningKind::Minimumf => arith::MINIMUMF,
            CombiningKind::Maximumf => arith::MAXIMUMF,
        };
        self.value(name, &[left, right], left.ty())
    }
}
