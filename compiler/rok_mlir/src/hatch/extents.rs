//! Checks at run time the dynamic extents that an op needs to agree. The verifier checks static ones.

use rok_ops::{ExtentRule, Plan};

use super::Hatch;
use crate::ir::arith::CmpIPredicate;
use crate::ir::{AffineMap, Attribute, Builder, Location, Module, Number, Op, Type, Value, affine};
use crate::marks::{MISMATCH, require};

impl Hatch<'_> {
    pub(super) fn add_extent_checks(&self, module: &Module) {
        let (built, mut has_checks) = (self.built.borrow(), false);
        for op in module.op().descendants() {
            has_checks |= built.get(&op).is_some_and(|call| add_checks(op, &call.plan));
        }
        if has_checks {
            let top = module.builder(Location::support_code(self.context));
            top.declare_function(MISMATCH, &[Type::index(self.context); 2], &[]);
        }
    }
}

/// One axis of one operand.
struct Axis {
    operand: usize,
    shaped: Value,
    number: usize,
    /// From the op's loops to the index along this axis.
    map: AffineMap,
}

impl Axis {
    fn is_dynamic(&self) -> bool {
        self.shaped.ty().extents()[self.number].is_none()
    }

    fn extent(&self, builder: Builder) -> Number {
        builder.number(builder.extent(self.shaped, self.number))
    }

    fn describe(&self) -> String {
        format!("extent {} of operand {}", self.number, self.operand)
    }
}

fn axes_of(op: Op, rule: ExtentRule) -> Vec<Axis> {
    let maps = (rule == ExtentRule::IndexingMaps).then(|| op.indexing_maps()).flatten();
    let maps = maps.map(Attribute::elements).unwrap_or_default();
    let mut axes = Vec::new();
    for (operand, shaped) in
        op.operands().into_iter().enumerate().filter(|(_, value)| !value.ty().is_vector())
    {
        let rank = shaped.ty().rank();
        let map = maps.get(operand).and_then(|map| map.as_map()).filter(|map| map.rank() == rank);
        let map = map.unwrap_or_else(|| AffineMap::projection(op.context(), rank, 0..rank));
        axes.extend((0..rank).map(|number| Axis { operand, shaped, number, map: map.for_axis(number) }));
    }
    axes
}

/// Inserts a panic before the op for where its operands do not fit each other. Gives whether it needed one.
fn add_checks(op: Op, plan: &Plan) -> bool {
    let axes = if plan.extents == ExtentRule::None { Vec::new() } else { axes_of(op, plan.extents) };
    if !axes.iter().any(Axis::is_dynamic) {
        return false;
    }
    // A loop runs over the first axis that it alone indexes.
    let first_of = |number| axes.iter().find(|axis| axis.map.plain_loop(0) == Some(number));
    let loops: Vec<_> = (0..).map_while(first_of).collect();
    let (checks, mut has_checks) = (Checks { builder: Builder::before(op), name: plan.name }, false);
    for axis in &axes {
        match axis.map.plain_loop(0).and_then(first_of) {
            Some(first) if std::ptr::eq(first, axis) || !(first.is_dynamic() || axis.is_dynamic()) => {
                continue;
            }
            Some(first) => checks.require_equal(first, axis),
            None => checks.require_within(&loops, axis),
        }
        has_checks = true;
    }
    has_checks
}

struct Checks<'a> {
    builder: Builder,
    name: &'a str,
}

impl Checks<'_> {
    fn require_equal(&self, first: &Axis, other: &Axis) {
        let (expected, found) = (first.extent(self.builder), other.extent(self.builder));
        let words = [format!("{} is ", other.describe()), format!(", but {} is ", first.describe())];
        self.assert(expected.compare(CmpIPredicate::Eq, found), words, [found, expected]);
    }

    /// As MLIR does for static shapes, this tries the first iteration of the loops and the last.
    fn require_within(&self, loops: &[&Axis], axis: &Axis) {
        let (builder, extent) = (self.builder, axis.extent(self.builder));
        let counts: Vec<Number> = loops.iter().map(|bound| bound.extent(builder)).collect();
        let lasts = counts.iter().map(|count| (*count - 1).value).collect();
        let [start, end] = [vec![builder.index(0); loops.len()], lasts]
            .map(|indices| builder.number(affine::apply(builder, &indices, axis.map)));
        let [start_fits, end_fits] = [start, end].map(|index| index.compare(CmpIPredicate::Ult, extent));
        let holds = counts
            .iter()
            .fold(start_fits & end_fits, |holds, count| holds | count.compare(CmpIPredicate::Eq, 0));
        let words = [format!("{} is ", axis.describe()), ", but the op reaches index ".into()];
        self.assert(holds, words, [extent, start.unless(start_fits, end)]);
    }

    /// Unless the condition holds, panics with each number after its words.
    fn assert(&self, condition: Number, [head, middle]: [String; 2], numbers: [Number; 2]) {
        let head = format!("shape mismatch in `{}`: {head}", self.name);
        require(condition, [&head, &middle], numbers);
    }
}
