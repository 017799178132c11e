//! Moves a slice from the result of an elementwise op to its operands.
//!
//! The op then computes only what is read, and can fuse with what follows the slice. A library that stretches a
//! dynamic extent does so by a slice of stride 0, which would otherwise stand between every two ops of a chain.

use crate::ir::{AffineMap, Builder, DYNAMIC, Op, Result, Type, Value, arith, linalg, tensor};
use crate::pipeline::structured::{Structured, has_effects};

/// What a slice takes along one axis.
#[derive(Clone, Copy)]
struct Axis {
    offset: Value,
    size: Value,
    static_size: Option<i64>,
    stride: Value,
}

pub(super) fn slice_operands(function: Op) -> Result {
    // From the last to the first, so that each op of a chain is visited once.
    let mut waiting = function.descendants_named(tensor::EXTRACT_SLICE);
    while let Some(slice) = waiting.pop() {
        let source = slice.operand(0);
        let is_only_use = source.uses().len() == 1 && !slice.result().uses().is_empty();
        let producer = source.producer().filter(|it| is_only_use && it.block() == slice.block());
        let Some(producer) = producer.filter(|_| keeps_rank(slice)) else { continue };
        if producer.is(tensor::EXTRACT_SLICE) && keeps_rank(producer) {
            if let Some(at) = waiting.iter().rposition(|other| *other == producer) {
                waiting.remove(at);
            }
            waiting.push(merge(producer, slice)?);
        } else if let Some(op) = Structured::new(producer).filter(|op| is_elementwise(*op)) {
            waiting.extend(shrink(op, slice)?);
        }
    }
    Ok(())
}

fn keeps_rank(slice: Op) -> bool {
    slice.result().ty().rank() == slice.operand(0).ty().rank()
}

/// Whether each element of its one result depends only on the elements that the maps pair with it.
fn is_elementwise(op: Structured) -> bool {
    let maps = op.maps();
    let Some((result, inputs)) = maps.split_last() else { return false };
    let is_plain = |map: &AffineMap, axis| {
        map.plain_loop(axis).is_some()
            || map.coefficients(axis).is_some_and(|all| all.iter().all(|it| *it == 0))
    };
    op.op.is(linalg::GENERIC)
        && op.destinations().len() == 1
        && result.is_identity()
        && inputs.iter().all(|map| (0..map.rank()).all(|axis| is_plain(map, axis)))
        && op.inputs().iter().all(|input| input.ty().is_tensor() || input.ty().is_scalar())
        && op.body.arguments().last().is_some_and(|old| old.uses().is_empty())
        && op.op.descendants_named(linalg::INDEX).is_empty()
        && !has_effects(op.op)
}

fn axes(builder: Builder, slice: Op) -> Result<Vec<Axis>> {
    let [offsets, sizes, strides] = builder.slice_lists(slice)?;
    let axis =
        |(at, static_size)| Axis { offset: offsets[at], size: sizes[at], static_size, stride: strides[at] };
    Ok(slice.result().ty().extents().into_iter().enumerate().map(axis).collect())
}

/// The type of a tensor with these axes, and its dynamic extents.
fn shape(axes: &[Axis], element: Type) -> (Type, Vec<Value>) {
    let ty = Type::tensor(&axes.iter().map(|axis| axis.static_size).collect::<Vec<_>>(), element);
    (ty, axes.iter().filter(|axis| axis.static_size.is_none()).map(|axis| axis.size).collect())
}

fn extract(builder: Builder, source: Value, axes: &[Axis]) -> Op {
    let (ty, sizes) = shape(axes, source.ty().element());
    let (offsets, strides): (Vec<_>, Vec<_>) = axes.iter().map(|axis| (axis.offset, axis.stride)).unzip();
    let static_sizes: Vec<_> = axes.iter().map(|axis| axis.static_size.unwrap_or(DYNAMIC)).collect();
    let open = vec![DYNAMIC; axes.len()];
    *tensor::ExtractSlice::create(
        builder,
        ty,
        source,
        &offsets,
        &sizes,
        &strides,
        &open,
        &static_sizes,
        &open,
    )
}

/// Replaces a slice of a slice with one.
fn merge(inner: Op, outer: Op) -> Result<Op> {
    let builder = Builder::before(outer);
    let compose = |(first, second): (Axis, Axis)| Axis {
        offset: arith::addi(builder, first.offset, arith::muli(builder, second.offset, first.stride)),
        stride: arith::muli(builder, first.stride, second.stride),
        ..second
    };
    let axes: Vec<Axis> = axes(builder, inner)?.into_iter().zip(axes(builder, outer)?).map(compose).collect();
    let both = extract(builder, inner.operand(0), &axes);
    outer.replace_with(&[both.result()]);
    inner.erase();
    Ok(both)
}

/// Makes the op compute only the slice, and gives the slices of its inputs.
fn shrink(op: Structured, slice: Op) -> Result<Vec<Op>> {
    let builder = Builder::before(slice);
    let (loops, mut slices) = (axes(builder, slice)?, Vec::new());
    for (number, (input, map)) in op.inputs().into_iter().zip(op.maps()).enumerate() {
        let whole = |axis: usize| Axis {
            offset: builder.index(0),
            size: builder.extent(input, axis),
            static_size: input.ty().extents()[axis],
            stride: builder.index(1),
        };
        if (0..map.rank()).any(|axis| map.plain_loop(axis).is_some()) {
            let axis = |axis| map.plain_loop(axis).map_or_else(|| whole(axis), |index| loops[index]);
            let part = extract(builder, input, &(0..map.rank()).map(axis).collect::<Vec<_>>());
            op.op.set_operand(number, part.result());
            slices.push(part);
        }
    }
    let (ty, sizes) = shape(&loops, slice.result().ty().element());
    op.op.set_operand(op.inputs().len(), tensor::empty(builder, ty, &sizes));
    op.op.result().set_type(ty);
    builder.take(op.op);
    slice.replace_with(&[op.op.result()]);
    Ok(slices)
}
