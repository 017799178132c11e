//! Runs any sum of products through the GEMM kernel: plain, batched and transposed products, and convolutions.
//!
//! Three loops of the op become the GEMM's rows (M), columns (N) and depth (K). The others stay as loops around the
//! call.

use super::nest::{Cursor, Layout, Loop, Nest, enter};
use super::schedule::{self, Kernel, MAX_RUN};
use crate::ir::{Attribute, Builder, Float, Op, OpName, Result, Type, Value, arith, linalg, memref};
use crate::marks::managed_buffer;
use crate::pipeline::lowering::Lowering;
use crate::pipeline::parallel::split::is_worth_sharing;
use crate::pipeline::structured::{Structured, branch_on_length, is_strict};

const DESTINATION: usize = 2;

/// Up to this many multiplications, unrolled loops are as fast and quicker to compile.
const MAX_UNROLLED: i64 = 32;

/// A product with no longer side than this gets a microkernel for its own shape.
const MAX_SMALL_SIDE: i64 = 16;

/// Elements this far apart crowd into a few sets of the cache.
const LONG_STEP: i64 = 256;

/// With this many columns, each element of A is read often enough to repay a copy.
const MANY_COLUMNS: i64 = 256;

pub(super) fn select(lowering: &mut Lowering, op: Structured) -> Result {
    match Contraction::recognize(op) {
        Some(contraction) => contraction.emit(lowering),
        None => Ok(()),
    }
}

struct Contraction {
    nest: Nest,
    /// The factor that the rows index, then the one that the columns do.
    factors: [Factor; 2],
    rows: Loop,
    columns: Loop,
    depth: Loop,
}

#[derive(Clone, Copy)]
struct Factor {
    operand: usize,
    /// The op that converts its elements to the destination's type.
    conversion: Option<OpName>,
}

impl Contraction {
    fn recognize(op: Structured) -> Option<Self> {
        let [first, second] = factors(op)?;
        let mut nest = Nest::new(op)?;
        let volume = nest.loops.iter().try_fold(1i64, |volume, each| volume.checked_mul(each.trips()?));
        if volume.is_some_and(|volume| volume <= MAX_UNROLLED) {
            return None;
        }
        let columns = nest.take(|nest, each| {
            nest.step(each, DESTINATION) == Some(1) && each.indexes(0) != each.indexes(1)
        })?;
        let [left, right] = if columns.indexes(second.operand) { [first, second] } else { [second, first] };
        let rows = nest.take(|_, each| {
            each.indexes(DESTINATION) && each.indexes(left.operand) && !each.indexes(right.operand)
        });
        let is_summed = |each: &Loop| !each.indexes(DESTINATION) && each.indexes(0) && each.indexes(1);
        let length = |each: &Loop| each.trips().unwrap_or(i64::MAX);
        let deepest = nest.loops.iter().filter(|each| is_summed(each)).map(length).max();
        let depth = nest.take(|_, each| is_summed(each) && Some(length(each)) == deepest)?;
        // With one row, a copy of a factor would cost as much as the product.
        let needs_no_copy = nest.step(&columns, right.operand) == Some(1)
            && left.conversion.is_none()
            && right.conversion.is_none();
        let rows = rows.or_else(|| needs_no_copy.then(|| columns.once()))?;
        Some(Contraction { nest, factors: [left, right], rows, columns, depth })
    }

    fn kernel(&self) -> Kernel {
        let [Some(rows), Some(columns), Some(steps)] =
            [&self.rows, &self.columns, &self.depth].map(Loop::trips)
        else {
            return Kernel::ParallelGemm;
        };
        let shape = [rows, columns, steps];
        if shape.iter().all(|side| (1..=MAX_SMALL_SIDE).contains(side)) {
            Kernel::Microkernel(Some(shape))
        } else if is_worth_sharing(rows.saturating_mul(columns).saturating_mul(steps)) {
            Kernel::ParallelGemm
        } else {
            Kernel::Gemm
        }
    }

    /// Whether A is transposed, and so large that a row-major copy is quicker to multiply.
    fn transposes_left_factor(&self) -> bool {
        let step = |of: &Loop| self.nest.step(of, self.factors[0].operand);
        step(&self.rows) == Some(1)
            && step(&self.depth).is_some_and(|step| step >= LONG_STEP)
            && self.columns.trips().is_some_and(|columns| columns >= MANY_COLUMNS)
    }

    /// A `linalg.fill` with zero that the GEMM can replace by overwriting C. It must be the destination's only earlier
    /// use, and no two calls may write the same element.
    fn clearing_fill(&self) -> Option<Op> {
        let (product, destination) = (self.nest.op, self.nest.op.operand(DESTINATION));
        let block = destination
            .produced_by(memref::ALLOC)
            .map(Op::block)
            .filter(|block| *block == product.block())?;
        let users = destination.uses().into_iter().map(|operand| operand.op.ancestor_in(block));
        let earlier: Vec<Op> =
            users.collect::<Option<Vec<_>>>()?.into_iter().filter(|user| user.is_before(product)).collect();
        let [fill] = earlier[..] else { return None };
        let value = (fill.is(linalg::FILL)).then(|| fill.operand(0))?.produced_by(arith::CONSTANT)?;
        let is_zero = value.attribute("value") == Some(Attribute::zero(destination.ty().element()));
        let is_plain = Structured::new(product)?.maps().last().is_some_and(|map| map.is_projection());
        (is_zero && is_plain && self.nest.loops.iter().all(|outer| outer.indexes(DESTINATION)))
            .then_some(fill)
    }

    fn element(&self) -> Type {
        self.nest.op.operand(DESTINATION).ty().element()
    }

    fn emit(self, lowering: &mut Lowering) -> Result {
        let builder = Builder::before(self.nest.op);
        let overwrites = self.clearing_fill().map(Op::erase).is_some();
        let overwrites = builder.integer(Type::integer(builder.context(), 1), overwrites.into());
        let [short, long] = if self.element().is_one_of(&[Float::F32]) {
            let outer = self.nest.loops.iter().filter(|outer| !outer.indexes(DESTINATION));
            let summed: Vec<_> = outer.chain([&self.depth]).flat_map(|each| each.axes.clone()).collect();
            branch_on_length(builder, &summed, MAX_RUN)
        } else {
            [Some(builder), None]
        };
        if let Some(builder) = short {
            let (builder, cursors) = self.nest.open(builder);
            let ([a, b], c) = (self.factor_matrices(builder, &cursors), self.result(builder, &cursors));
            schedule::call(lowering, builder, self.kernel(), &[a, b, c, overwrites])?;
        }
        if let Some(builder) = long {
            self.emit_long(lowering, builder, overwrites)?;
        }
        self.nest.op.erase();
        Ok(())
    }

    /// The loops that sum go innermost, so that one matrix of totals serves them all.
    fn emit_long(&self, lowering: &mut Lowering, builder: Builder, overwrites: Value) -> Result {
        let (parallel, summing): (Vec<_>, Vec<_>) =
            self.nest.loops.iter().cloned().partition(|outer| outer.indexes(DESTINATION));
        let (outer, cursors) = enter(builder, self.nest.cursors(builder), &parallel);
        let (c, context) = (self.result(outer, &cursors), builder.context());
        let extents = [outer.extent(c, 0), outer.extent(c, 1)];
        let totals =
            managed_buffer(outer, Type::memref(&[None; 2], Type::float(context, Float::F64)), &extents);
        let pending = outer.allocate_on_stack(Type::memref(&[], Type::index(context)));
        schedule::call_stage(lowering, outer, Kernel::LongGemm, ".start", &[c, totals, pending, overwrites])?;
        let (inner, cursors) = enter(outer, cursors, &summing);
        let [a, b] = self.factor_matrices(inner, &cursors);
        schedule::call(lowering, inner, Kernel::LongGemm, &[a, b, c, totals, pending])?;
        schedule::call_stage(lowering, outer, Kernel::LongGemm, ".finish", &[c, totals])
    }

    fn result(&self, builder: Builder, cursors: &[Cursor]) -> Value {
        cursors[DESTINATION].matrix(builder, &self.rows, &self.columns, Layout::ContiguousRows)
    }

    /// A and B as the kernel takes them, each copied if it must be.
    fn factor_matrices(&self, builder: Builder, cursors: &[Cursor]) -> [Value; 2] {
        let ([left, right], element) = (self.factors, self.element());
        let view = |factor: Factor, rows, columns, layout| {
            let cursor: &Cursor = &cursors[factor.operand];
            let fits = match layout {
                Layout::Strided => !self.transposes_left_factor(),
                Layout::ContiguousRows => self.nest.step(columns, factor.operand) == Some(1),
            };
            if fits && factor.conversion.is_none() {
                return cursor.matrix(builder, rows, columns, layout);
            }
            let source = cursor.matrix(builder, rows, columns, Layout::Strided);
            let is_transposed = self.nest.step(rows, factor.operand) == Some(1);
            let copy = converted(builder, with_known_stride(builder, source, is_transposed), element, factor);
            memref::cast(builder, layout.matrix_of(element), copy)
        };
        [
            view(left, &self.rows, &self.depth, Layout::Strided),
            view(right, &self.depth, &self.columns, Layout::ContiguousRows),
        ]
    }
}

/// The two factors of a body that yields `destination + first * second`, in a type that has a kernel.
fn factors(op: Structured) -> Option<[Factor; 2]> {
    let [first, second, accumulator] = op.body.arguments().collect::<Vec<_>>()[..] else { return None };
    let [yielded] = op.end.operands()[..] else { return None };
    let (add, multiply) =
        if yielded.ty().is_float() { (arith::ADDF, arith::MULF) } else { (arith::ADDI, arith::MULI) };
    let terms = yielded.produced_by(add)?.operands();
    let product = terms.iter().find_map(|term| term.produced_by(multiply))?;
    let factor = |operand, argument: Value| {
        product.operands().into_iter().find_map(|value| {
            let conversion =
                value.producer().filter(|op| is_conversion(op.name()) && op.operand(0) == argument);
            (value == argument || conversion.is_some())
                .then(|| Factor { operand, conversion: conversion.map(|op| op.name()) })
        })
    };
    let factors = [factor(0, first)?, factor(1, second)?];
    let op_count = 3 + factors.iter().filter(|factor| factor.conversion.is_some()).count();
    let is_exact = terms.contains(&accumulator) && op.body.ops().count() == op_count;
    // The kernels use fused multiply-add, which a multiplication that was fused in from an elementwise op forbids.
    let may_fuse = !yielded.ty().is_float() || !is_strict(product);
    (is_exact && may_fuse && schedule::has_kernels(yielded.ty())).then_some(factors)
}

fn is_conversion(name: OpName) -> bool {
    matches!(
        name,
        arith::EXTF
            | arith::TRUNCF
            | arith::EXTSI
            | arith::EXTUI
            | arith::TRUNCI
            | arith::SITOFP
            | arith::UITOFP
    )
}

/// Records in the type that the columns are contiguous, so that the copy is recognized as a transposition.
fn with_known_stride(builder: Builder, matrix: Value, is_transposed: bool) -> Value {
    let column_major = Type::strided_memref(&[None; 2], &[Some(1), None], matrix.ty().element());
    if is_transposed { memref::cast(builder, column_major, matrix) } else { matrix }
}

/// A row-major copy with elements of another type.
fn converted(builder: Builder, source: Value, element: Type, factor: Factor) -> Value {
    let ty = Type::memref(&[None; 2], element);
    let copy = managed_buffer(builder, ty, &builder.dynamic_extents(source, ty));
    let block = linalg::map(builder, &[], &[source], copy).add_block(0, &[]);
    let [read, _] = [source.ty().element(), element].map(|ty| block.add_argument(ty, builder.location));
    let body = Builder::at_end(block);
    linalg::yield_(body, &[factor.conversion.map_or(read, |name| body.value(name, &[read], element))]);
    copy
}
