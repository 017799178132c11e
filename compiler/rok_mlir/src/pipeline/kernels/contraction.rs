//! Recognizes any sum of products: plain, batched and transposed products, and convolutions of every kind.

use super::library::{self, Element, Request};
use super::nest::{Loop, Nest};
use super::small_product::SmallProduct;
use crate::ir::{Attribute, Builder, Op, OpName, OrBug, Result, Type, Value, arith, linalg, memref};
use crate::marks::managed_buffer;
use crate::pipeline::lowering::Lowering;
use crate::pipeline::structured::{MultiplyAdd, Structured, is_strict};

pub(super) const DESTINATION: usize = 2;

/// Up to this many multiplications, unrolled loops are as fast as a microkernel and quicker to compile.
const MAX_UNROLLED: i64 = 32;

/// Up to this many, plain loops end before the library has chosen its method.
const MAX_PLAIN: i64 = 1024;

/// For each factor, the op that converts its elements to the destination's type.
pub(super) type Conversions = [Option<OpName>; 2];

pub(super) fn select(lowering: &mut Lowering, op: Structured) -> Result {
    let optimize = lowering.settings.optimize;
    let Some((conversions, nest)) = conversions(op, optimize).and_then(|found| Some((found, Nest::new(op)?)))
    else {
        return Ok(());
    };
    let exceeds = |limit| nest.volume().is_none_or(|volume| volume > limit);
    if !exceeds(MAX_UNROLLED) || !is_product(&nest) {
        return Ok(());
    }
    if let Some(small) = SmallProduct::recognize(&nest, conversions).filter(|_| optimize) {
        small.emit(lowering, erase_clearing_fill(op))?;
    } else if exceeds(MAX_PLAIN) && nest.loops.len() <= library::MAX_LOOPS {
        let overwrites = erase_clearing_fill(op);
        call_library(lowering, op, conversions, overwrites)?;
    } else {
        return Ok(());
    }
    op.op.erase();
    Ok(())
}

/// Whether it sums, and reads some element of a factor for several of the result. Other ops are as fast in plain loops.
fn is_product(nest: &Nest) -> bool {
    let loops = || nest.loops.iter().filter(|each| each.trips() != Some(1));
    let is_reusing = |each: &Loop| each.indexes(DESTINATION) && each.indexes(0) != each.indexes(1);
    loops().any(|each| !each.indexes(DESTINATION))
        && loops().any(is_reusing)
        && nest.has_distinct_elements(DESTINATION)
}

/// A factor whose type the library does not read is copied to a temporary first.
fn call_library(
    lowering: &mut Lowering,
    op: Structured,
    conversions: Conversions,
    overwrites: bool,
) -> Result {
    let (builder, mut operands) = (Builder::before(op.op), op.op.operands());
    let sum = operands[DESTINATION].ty().element();
    let read =
        [0, 1].map(|factor| Element::read_as(operands[factor].ty().element(), conversions[factor], sum));
    let mut elements = [Element::of_sum(sum).or_bug()?; 3];
    for factor in [0, 1] {
        // Bytes become integers only in pairs of factors.
        match read[factor].filter(|_| sum.is_float() || !read.contains(&None)) {
            Some(element) => elements[factor] = element,
            None if conversions[factor].is_none() => {}
            None => operands[factor] = converted(builder, operands[factor], sum, conversions[factor]),
        }
    }
    let mut nest = Nest::over(op, operands).or_bug()?;
    nest.loops.retain(|each| each.trips() != Some(1));
    Request { nest, elements, overwrites }.call(lowering, builder, &format!("multiply_{sum}"))
}

/// Erases a `linalg.fill` with zero that is the destination's only earlier use, so that a kernel can overwrite the
/// destination instead. Gives whether there was one.
fn erase_clearing_fill(product: Structured) -> bool {
    clearing_fill(product).map(Op::erase).is_some()
}

fn clearing_fill(product: Structured) -> Option<Op> {
    let destination = product.op.operand(DESTINATION);
    let block =
        destination.produced_by(memref::ALLOC).map(Op::block).filter(|block| *block == product.op.block())?;
    let users = destination.uses().into_iter().map(|operand| operand.op.ancestor_in(block));
    let earlier: Vec<Op> =
        users.collect::<Option<Vec<_>>>()?.into_iter().filter(|user| user.is_before(product.op)).collect();
    let [fill] = earlier[..] else { return None };
    let value = (fill.is(linalg::FILL)).then(|| fill.operand(0))?.produced_by(arith::CONSTANT)?;
    let is_zero = value.attribute("value") == Some(Attribute::zero(destination.ty().element()));
    let is_only_destination = !product.inputs().contains(&destination);
    (is_zero && is_only_destination && product.maps().last()?.is_projection()).then_some(fill)
}

/// Absent unless the body yields `destination + first * second`, in a type that has kernels.
fn conversions(op: Structured, has_fused: bool) -> Option<Conversions> {
    let MultiplyAdd { product, conversions } = op.multiply_add()?;
    let (sum, conversions) = (product.result().ty(), conversions.map(|conversion| conversion.map(Op::name)));
    // The kernels use fused multiply-add, which a multiplication that was fused in from an elementwise op forbids.
    let may_fuse = !has_fused || !sum.is_float() || !is_strict(product);
    let has_kernels = conversions.into_iter().flatten().all(is_conversion) && Element::of_sum(sum).is_some();
    (may_fuse && has_kernels).then_some(conversions)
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

/// A row-major copy, with elements of another type.
pub(super) fn converted(builder: Builder, source: Value, element: Type, conversion: Option<OpName>) -> Value {
    let ty = Type::memref(&source.ty().extents(), element);
    let copy = managed_buffer(builder, ty, &builder.dynamic_extents(source, ty));
    let block = linalg::map(builder, &[], &[source], copy).add_block(0, &[]);
    let [read, _] = [source.ty().element(), element].map(|ty| block.add_argument(ty, builder.location));
    let body = Builder::at_end(block);
    linalg::yield_(body, &[conversion.map_or(read, |name| body.value(name, &[read], element))]);
    copy
}
