//! What the pipeline needs to know about a structured `linalg` op, whatever its name.

use super::lowering::Lowering;
use crate::ir::{AffineMap, Attribute, Block, Builder, Op, Result, Value};

/// Marks a call that has no effects, so that ops may fuse around it.
pub(crate) const PURE: &str = "rok.pure";
/// `schedules.mlir` looks for it.
const TO_GENERALIZE: &str = "rok.generalize";
/// The `fastmath` flag that allows fused multiply-add.
const CONTRACT: &str = "contract";

#[derive(Clone, Copy)]
pub(super) struct Structured {
    pub(super) op: Op,
    pub(super) body: Block,
    /// The `linalg.yield`, which has one operand per destination.
    pub(super) end: Op,
}

impl Structured {
    pub(super) fn new(op: Op) -> Option<Structured> {
        let body = (op.dialect() == "linalg").then(|| op.body()).flatten()?;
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
        self.destinations()
            .first()
            .is_some_and(|destination| destination.ty().extents().len() < self.loop_count())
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
        let is_special = is_contraction || matches!(self.op.name(), "linalg.fill" | "linalg.transpose");
        !is_special && self.op.results().next().is_some()
    }

    /// The float additions and multiplications that each take one more term into a destination.
    fn steps(self) -> Vec<Op> {
        let accumulators = self.body.arguments().skip(self.inputs().len());
        let step = |(accumulator, yielded): (Value, Value)| {
            let step = yielded.produced_by("arith.addf").or(yielded.produced_by("arith.mulf"))?;
            matches!(accumulator.uses()[..], [only] if only.op == step).then_some(step)
        };
        accumulators.zip(self.end.operands()).filter(|_| self.is_reduction()).filter_map(step).collect()
    }

    /// Lets a sum of products use fused multiply-add. This comes before other ops fuse in, so that theirs stay strict.
    pub(super) fn allow_fused_multiply_add(self) -> Result {
        for sum in self.steps().into_iter().filter(|step| step.name() == "arith.addf") {
            for product in products_in(sum).filter(|product| product.block() == self.body) {
                [sum, product]
                    .into_iter()
                    .filter(|op| is_strict(*op))
                    .try_for_each(|op| relax(op, CONTRACT))?;
            }
        }
        Ok(())
    }

    /// Lets LLVM vectorize a sum or a product of floats. The rest of the body stays strict.
    ///
    /// LLVM also regroups `x * a * b` inside a fused multiply-add that may be reassociated. So a sum keeps both
    /// freedoms only where its factors are read from memory, which LLVM sees through once a loop is unrolled.
    pub(super) fn allow_reassociation(self, may_be_unrolled: bool) -> Result {
        let is_read = |factor: Value| {
            factor
                .produced_by("arith.extf")
                .map_or(factor, |widening| widening.operand(0))
                .producer()
                .is_none()
        };
        for step in self.steps().into_iter().filter(|step| is_strict(*step) || has_flags(*step, CONTRACT)) {
            let keeps_fusing = has_flags(step, CONTRACT)
                && !may_be_unrolled
                && products_in(step).flat_map(Op::operands).all(is_read);
            relax(step, if keeps_fusing { "reassoc,contract" } else { "reassoc" })?;
        }
        Ok(())
    }
}

/// Builders for where the extents multiply to at most `limit`, and to more. Static extents need only one.
pub(super) fn branch_on_length(
    builder: Builder,
    axes: &[(Value, usize)],
    limit: i64,
) -> Result<[Option<Builder>; 2]> {
    let extents: Vec<_> = axes.iter().map(|(operand, axis)| operand.ty().extents()[*axis]).collect();
    let known = extents.iter().flatten().copied().fold(1, i64::saturating_mul);
    if known == 0 || !extents.contains(&None) {
        return Ok([known <= limit, known > limit].map(|is_taken| is_taken.then_some(builder)));
    }
    let length =
        axes.iter().fold(builder.number(1), |length, (of, axis)| length * builder.extent(*of, *axis));
    Ok(builder.branch(length.compare("ule", limit)?)?.map(Some))
}

pub(super) fn mark_to_generalize(op: Op) {
    if op.name() != "linalg.generic" {
        op.set_attribute(TO_GENERALIZE, Attribute::unit(op.context()));
    }
}

/// Makes a `linalg.generic` of each named op that is marked.
pub(super) fn generalize_marked(lowering: &mut Lowering, function: Op) -> Result {
    let is_any_marked = function.descendants().iter().any(|op| op.attribute(TO_GENERALIZE).is_some());
    if is_any_marked { lowering.transform(function, "generalize_marked") } else { Ok(()) }
}

fn products_in(sum: Op) -> impl Iterator<Item = Op> {
    sum.operands().into_iter().filter_map(|term| term.produced_by("arith.mulf"))
}

pub(super) fn is_strict(op: Op) -> bool {
    op.attribute("fastmath").is_none() || has_flags(op, "none")
}

fn has_flags(op: Op, flags: &str) -> bool {
    op.attribute("fastmath").is_some_and(|written| written.enum_case() == flags)
}

fn relax(op: Op, flags: &str) -> Result {
    op.set_attribute("fastmath", Attribute::parse(op.context(), &format!("#arith.fastmath<{flags}>"))?);
    Ok(())
}

/// Whether anything inside the op may touch memory, panic or never end. An op that is not listed may.
pub(super) fn has_effects(op: Op) -> bool {
    !op.descendants().into_iter().all(|inner| match inner.dialect() {
        "arith" | "math" | "index" | "ub" | "tensor" => true,
        "linalg" => inner.body().is_none(),
        _ if inner.attribute(PURE).is_some() => true,
        _ => PURE_PREFIXES.iter().any(|prefix| inner.name().starts_with(prefix)),
    })
}

const PURE_PREFIXES: &[&str] = &[
    "affine.apply",
    "affine.max",
    "affine.min",
    "llvm.intr.abs",
    "llvm.intr.copysign",
    "llvm.intr.fabs",
    "llvm.intr.fma",
    "llvm.intr.fmuladd",
    "llvm.intr.maxnum",
    "llvm.intr.minnum",
    "llvm.intr.sqrt",
    "llvm.mlir.",
    "scf.for",
    "scf.if",
    "scf.yield",
];
