//! What the pipeline needs to know about a structured `linalg` op, whatever its name.

use super::lowering::Lowering;
use crate::ir::arith::{CmpIPredicate, FastMathFlags};
use crate::ir::{
    AffineMap, Attribute, Block, Builder, Case, Dialect, Op, OpName, Result, Value, affine, arith, func,
    index, linalg, llvm, scf,
};
use crate::marks::PURE;

/// Marks an op for `generalize_marked` in `schedules.mlir`.
const TO_GENERALIZE: &str = "rok.generalize";

#[derive(Clone, Copy)]
pub(super) struct Structured {
    pub(super) op: Op,
    pub(super) body: Block,
    /// The `linalg.yield`, which has one operand per destination.
    pub(super) end: Op,
}

/// The body of a sum of products.
pub(super) struct MultiplyAdd {
    pub(super) product: Op,
    /// For each factor, the op that converts it to the destination's type.
    pub(super) conversions: [Option<Op>; 2],
}

impl Structured {
    pub(super) fn new(op: Op) -> Option<Structured> {
        let body = (op.dialect() == Dialect::LINALG).then(|| op.body()).flatten()?;
        Some(Structured { op, body, end: body.terminator()? })
    }

    pub(super) fn inputs(self) -> Vec<Value> {
        let mut operands = self.op.operands();
        operands.truncate(operands.len().saturating_sub(self.end.operands().len()));
        operands
    }

    pub(super) fn destinations(self) -> Vec<Value> {
        self.op.operands().split_off(self.inputs().len())
    }

    /// One per operand.
    pub(super) fn maps(self) -> Vec<AffineMap> {
        let maps = self.op.indexing_maps().map(Attribute::elements).unwrap_or_default();
        maps.into_iter().filter_map(Attribute::as_map).collect()
    }

    pub(super) fn loop_count(self) -> usize {
        self.maps().first().map_or(0, |map| map.loop_count())
    }

    /// For each loop, an operand and an axis of it that the loop runs along, a static one if there is one.
    pub(super) fn loop_axes(self) -> Option<Vec<(Value, usize)>> {
        let mut found = vec![None; self.loop_count()];
        for (operand, map) in self.op.operands().into_iter().zip(self.maps()) {
            for (axis, extent) in operand.ty().extents().into_iter().enumerate() {
                let slot = map.plain_loop(axis).and_then(|index| found.get_mut(index));
                if let Some(slot) = slot.filter(|slot| slot.is_none() || extent.is_some()) {
                    *slot = Some((operand, axis));
                }
            }
        }
        found.into_iter().collect()
    }

    /// Whether some loop does not index the first destination.
    pub(super) fn is_reduction(self) -> bool {
        self.destinations().first().is_some_and(|destination| destination.ty().rank() < self.loop_count())
    }

    /// The tensors that it broadcasts, or otherwise reads more than once, as a contraction does.
    pub(super) fn reused_inputs(self) -> Vec<Value> {
        let is_reused = |map: &AffineMap| {
            (0..map.loop_count()).any(|index| (0..map.rank()).all(|axis| map.plain_loop(axis) != Some(index)))
        };
        let inputs = self.inputs().into_iter().zip(self.maps());
        inputs
            .filter(|(input, map)| input.ty().is_tensor() && is_reused(map))
            .map(|(input, _)| input)
            .collect()
    }

    /// Transpositions and contractions are left out: they have kernels of their own.
    pub(super) fn is_fusible_when_generic(self) -> bool {
        let is_contraction = self.is_reduction() && !self.reused_inputs().is_empty();
        let is_special = is_contraction || matches!(self.op.name(), linalg::FILL | linalg::TRANSPOSE);
        !is_special && self.op.results().next().is_some()
    }

    /// Absent unless the body does nothing but yield `destination + first * second`, where one op may convert each factor.
    pub(super) fn multiply_add(self) -> Option<MultiplyAdd> {
        let [first, second, accumulator] = self.body.arguments().collect::<Vec<_>>()[..] else { return None };
        let [yielded] = self.end.operands()[..] else { return None };
        let (add, multiply) =
            if yielded.ty().is_float() { (arith::ADDF, arith::MULF) } else { (arith::ADDI, arith::MULI) };
        let terms = yielded.produced_by(add)?.operands();
        let product = terms.iter().find_map(|term| term.produced_by(multiply))?;
        let conversion = |argument: Value| {
            product.operands().into_iter().find_map(|factor| match factor.producer() {
                _ if factor == argument => Some(None),
                conversion => conversion.filter(|op| op.operands() == [argument]).map(Some),
            })
        };
        let conversions = [conversion(first)?, conversion(second)?];
        let op_count = 3 + conversions.iter().flatten().count();
        let is_exact = terms.contains(&accumulator) && self.body.ops().count() == op_count;
        is_exact.then_some(MultiplyAdd { product, conversions })
    }

    /// The float additions and multiplications that each take one more term into a destination.
    fn steps(self) -> Vec<Op> {
        let accumulators = self.body.arguments().skip(self.inputs().len());
        let step = |(accumulator, yielded): (Value, Value)| {
            let step = yielded.produced_by(arith::ADDF).or(yielded.produced_by(arith::MULF))?;
            matches!(accumulator.uses()[..], [only] if only.op == step).then_some(step)
        };
        accumulators.zip(self.end.operands()).filter(|_| self.is_reduction()).filter_map(step).collect()
    }

    /// Lets a sum of products use fused multiply-add. This comes before other ops fuse in, so that theirs stay strict.
    pub(super) fn allow_fused_multiply_add(self) {
        for sum in self.steps().into_iter().filter(|step| step.is(arith::ADDF)) {
            for product in products_in(sum).filter(|product| product.block() == self.body) {
                [sum, product]
                    .into_iter()
                    .filter(|op| is_strict(*op))
                    .for_each(|op| relax(op, FastMathFlags::Contract));
            }
        }
    }

    /// Lets LLVM vectorize a sum or a product of floats. The rest of the body stays strict.
    ///
    /// With `reassoc` and `contract` together, LLVM also regroups `x * a * b` inside the fused multiply-add. So a sum
    /// keeps `contract` only if its factors are loads, and not in an unrolled loop, where LLVM may forward stores to
    /// them.
    pub(super) fn allow_reassociation(self, may_be_unrolled: bool) {
        let is_read = |factor: Value| {
            factor
                .produced_by(arith::EXTF)
                .map_or(factor, |widening| widening.operand(0))
                .producer()
                .is_none()
        };
        for step in self
            .steps()
            .into_iter()
            .filter(|step| is_strict(*step) || has_flags(*step, FastMathFlags::Contract))
        {
            let keeps_fusing = has_flags(step, FastMathFlags::Contract)
                && !may_be_unrolled
                && products_in(step).flat_map(Op::operands).all(is_read);
            if keeps_fusing {
                step.set_attribute(
                    "fastmath",
                    Attribute::fixed(step.context(), "#arith.fastmath<reassoc, contract>"),
                );
            } else {
                relax(step, FastMathFlags::Reassoc);
            }
        }
    }
}

/// Branches on whether the extents multiply to at most `limit`, and gives a builder for each arm. With static
/// extents there is no branch, and only the arm that is taken has a builder.
pub(super) fn branch_on_length(
    builder: Builder,
    axes: &[(Value, usize)],
    limit: i64,
) -> [Option<Builder>; 2] {
    let extents: Vec<_> = axes.iter().map(|(operand, axis)| operand.ty().extents()[*axis]).collect();
    let known = extents.iter().flatten().copied().fold(1, i64::saturating_mul);
    if known == 0 || !extents.contains(&None) {
        return [known <= limit, known > limit].map(|is_taken| is_taken.then_some(builder));
    }
    let length =
        axes.iter().fold(builder.number(1), |length, (of, axis)| length * builder.extent(*of, *axis));
    builder.branch(length.compare(CmpIPredicate::Ule, limit)).map(Some)
}

pub(super) fn mark_to_generalize(op: Op) {
    if !op.is(linalg::GENERIC) {
        op.set_flag(TO_GENERALIZE, true);
    }
}

/// Makes a `linalg.generic` of each named op that is marked.
pub(super) fn generalize_marked(lowering: &mut Lowering, function: Op) -> Result {
    let is_any_marked = function.descendants().iter().any(|op| op.attribute(TO_GENERALIZE).is_some());
    if is_any_marked { lowering.transform(function, "generalize_marked") } else { Ok(()) }
}

fn products_in(sum: Op) -> impl Iterator<Item = Op> {
    sum.operands().into_iter().filter_map(|term| term.produced_by(arith::MULF))
}

pub(super) fn is_strict(op: Op) -> bool {
    op.attribute("fastmath").is_none() || has_flags(op, FastMathFlags::None)
}

fn has_flags(op: Op, flags: FastMathFlags) -> bool {
    op.attribute("fastmath") == Some(flags.attribute(op.context()))
}

pub(super) fn relax(op: Op, flags: FastMathFlags) {
    op.set_attribute("fastmath", flags.attribute(op.context()));
}

/// Whether anything inside the op may touch memory, panic or never end. An op that is not listed may.
pub(super) fn has_effects(op: Op) -> bool {
    if op.attribute(PURE).is_some() {
        return false;
    }
    !op.descendants().into_iter().all(|inner| match inner.dialect() {
        Dialect::ARITH
        | Dialect::COMPLEX
        | Dialect::MATH
        | Dialect::INDEX
        | Dialect::UB
        | Dialect::TENSOR => true,
        Dialect::LINALG => inner.body().is_none(),
        _ => inner.attribute(PURE).is_some() || is_constant(inner) || OTHER_PURE_OPS.contains(&inner.name()),
    })
}

pub(super) fn is_constant(op: Op) -> bool {
    matches!(
        op.name(),
        arith::CONSTANT
            | index::CONSTANT
            | index::BOOL_CONSTANT
            | func::CONSTANT
            | llvm::MLIR_CONSTANT
            | llvm::MLIR_ADDRESSOF
            | llvm::MLIR_NONE
            | llvm::MLIR_POISON
            | llvm::MLIR_UNDEF
            | llvm::MLIR_ZERO
    )
}

const OTHER_PURE_OPS: &[OpName] = &[
    affine::APPLY,
    affine::MAX,
    affine::MIN,
    llvm::INTR_ABS,
    llvm::INTR_COPYSIGN,
    llvm::INTR_FABS,
    llvm::INTR_FMA,
    llvm::INTR_FMULADD,
    llvm::INTR_MAXNUM,
    llvm::INTR_MINNUM,
    llvm::INTR_SQRT,
    scf::FOR,
    scf::FORALL,
    scf::FORALL_IN_PARALLEL,
    scf::IF,
    scf::YIELD,
];
