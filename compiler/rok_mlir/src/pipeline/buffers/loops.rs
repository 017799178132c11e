//! Turns structured ops into loops that LLVM can vectorize.
//!
//! Unlike MLIR's own lowering, this puts the most contiguous loop innermost and keeps a running total out of
//! memory. Without optimization, or where the body has effects, the written order stays: such an op is left to
//! MLIR, unless it is a [long sum](super::long_sums).

use super::extremes::Extreme;
use super::long_sums::LongSum;
use super::{lookups, searches};
use crate::ir::{AffineMap, Attribute, Builder, Op, Result, Type, Value, affine, linalg, memref};
use crate::marks::PURE;
use crate::pipeline::Settings;
use crate::pipeline::math::is_approximated;
use crate::pipeline::structured::{Structured, has_effects};

/// LLVM fully unrolls a vectorized loop with a smaller trip count.
const MIN_ROLLED: i64 = 256;

/// The most terms of a window that is unrolled, and the most ops that they may come to.
const MAX_TAPS: i64 = 27;
const MAX_UNROLLED_OPS: i64 = 256;
const UNROLLED: &str = "#llvm.loop_annotation<unroll = <full = true>>";

pub(super) fn lower(function: Op, settings: &Settings, may_allocate: bool) -> Result {
    let is_innermost =
        |op: &Structured| op.op.descendants().into_iter().all(|op| Structured::new(op).is_none());
    let ops: Vec<_> = function.descendants().into_iter().filter_map(Structured::new).collect();
    for op in ops.into_iter().filter(is_innermost).collect::<Vec<_>>() {
        let Some(axes) = op.loop_axes() else { continue };
        let is_optimized = settings.optimize && !has_effects(op.op);
        let order = if is_optimized { loop_order(&accesses(op), &axes) } else { (0..axes.len()).collect() };
        if let Some(order) = with_window_innermost(op, &axes, &order).filter(|_| is_optimized) {
            emit(op, &axes, &order, Style::Window, None)?;
            continue;
        }
        let style =
            if is_optimized { Style::Vectors(settings.target.vector_registers().bits) } else { Style::Plain };
        let mut plain = Some(op);
        if let Some(sum) = LongSum::recognize(op, &axes, &order, is_optimized) {
            let long;
            [plain, long] = sum.separate(op, &axes);
            let order = if may_allocate { order.clone() } else { sum.with_summing_innermost(&order) };
            long.map_or(Ok(()), |long| emit(long, &axes, &order, style, Some(&sum)))?;
        }
        plain.filter(|_| is_optimized).map_or(Ok(()), |plain| emit(plain, &axes, &order, style, None))?;
    }
    Ok(())
}

/// One operand, and the map that indexes it.
pub(super) type Access = (Value, AffineMap);

/// An operand and one of its axes.
pub(super) type Axis = (Value, usize);

pub(super) fn accesses(op: Structured) -> Vec<Access> {
    op.op.operands().into_iter().zip(op.maps()).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Plain,
    /// The innermost loop is to be vectorized, with so many bits.
    Vectors(u32),
    /// The summing loops are to be unrolled, and the loop around them vectorized.
    Window,
}

fn emit(op: Structured, axes: &[Axis], order: &[usize], style: Style, long_sum: Option<&LongSum>) -> Result {
    let vector_bits = if let Style::Vectors(bits) = style { Some(bits) } else { None };
    let accesses = accesses(op);
    let (inputs, destinations) = accesses.split_at(op.inputs().len());
    let depth_of =
        |(_, map): &Access| order.iter().rposition(|index| moves(*map, *index)).map_or(0, |last| last + 1);
    let (outer, summing) = order.split_at(destinations.iter().map(depth_of).max().unwrap_or(0));
    let innermost = order.last().map(|index| (*index, known_trips(axes[*index])));
    let may_be_unrolled = innermost.is_some_and(|(_, trips)| trips.is_some_and(|trips| trips < MIN_ROLLED));
    if vector_bits.is_some() && !summing.is_empty() {
        op.allow_reassociation(may_be_unrolled);
    }
    let arguments = op.body.arguments().zip(inputs).filter(|(argument, _)| !argument.uses().is_empty());
    let reads = arguments.map(|(argument, access)| (depth_of(access), argument, *access)).collect();

    let mut nest = Nest::new(Builder::before(op.op), axes, reads);
    outer.iter().for_each(|index| nest.enter(*index));
    let around_sum = nest.builder;
    let place = |access: &Access| Place::of(around_sum, *access, &nest.indices);
    let mut places: Vec<_> = destinations.iter().map(place).collect();
    let is_faster = style != Style::Plain && op.is_reduction();
    let extremes: Vec<_> =
        (0..places.len()).map(|place| Extreme::of(op, place).filter(|_| is_faster)).collect();
    let mut originals = Vec::new();
    if summing.is_empty() {
        extremes.iter().flatten().for_each(|extreme| extreme.choose_both_ways());
    } else {
        extremes.iter().flatten().for_each(|extreme| extreme.compare_keys());
        originals = hold_in_registers(around_sum, &mut places, &extremes);
    }
    summing.iter().for_each(|index| nest.enter(*index));
    for depth in (outer.len()..order.len()).filter(|_| style == Style::Window) {
        nest.loop_at(depth).set_attribute("loop_annotation", Attribute::fixed(op.op.context(), UNROLLED));
    }
    if let (Some((index, trips)), Some(vector_bits), false) = (innermost, vector_bits, may_be_unrolled)
        && let Some(hint) = interleaving(op, trips, vector_bits < 512 && !summing.is_empty())
    {
        let hint = Attribute::fixed(op.op.context(), hint);
        nest.indices[index].block().parent().set_attribute("loop_annotation", hint);
    }
    let is_long = innermost.is_some_and(|(_, trips)| trips.is_none_or(|trips| trips >= 4 * searches::RUN));
    let search = searches::condition(op)
        .filter(|_| vector_bits.is_some() && is_long && !summing.is_empty() && long_sum.is_none());
    let written: Vec<Op> =
        op.body.ops().filter(|inner| *inner != op.end && !inner.is(linalg::INDEX)).collect();
    inline_body(op, &nest, &places);
    if op.op.attribute(PURE).is_some() && !op.is_reduction() && !order.is_empty() {
        lookups::hoist(&written, nest.loop_at(order.len() - 1));
    }
    if let Some(condition) = search {
        searches::skip_idle_runs(nest.loop_at(order.len() - 1), condition)?;
    }
    for ((original, register), extreme) in originals.iter().zip(&places).zip(extremes) {
        let held = around_sum.number(register.load(around_sum));
        original.store(around_sum, extreme.map_or(held, |extreme| extreme.number(held)).value);
    }
    if let Some(sum) = long_sum {
        sum.carry(&nest, destinations, (outer.len(), &places))?;
    }
    op.op.erase();
    Ok(())
}

pub(super) fn known_trips((operand, axis): Axis) -> Option<i64> {
    operand.ty().extents()[axis]
}

/// The hint for an innermost loop that LLVM would leave as one long chain of dependent ops.
fn interleaving(op: Structured, trips: Option<i64>, is_narrow_sum: bool) -> Option<&'static str> {
    if op.body.ops().any(is_approximated) {
        // LLVM overlaps too few iterations of a loop as large as a polynomial.
        Some("#llvm.loop_annotation<interleave = <count = 4 : i32>>")
    } else {
        // If the loop is fully unrolled, LLVM merges its partial sums into one long chain of additions.
        (is_narrow_sum && trips.is_some())
            .then_some("#llvm.loop_annotation<interleave = <count = 4 : i32>, unroll = <disable = true>>")
    }
}

/// The loops emitted so far. Each load is hoisted to the outermost loop that defines all its indices.
pub(super) struct Nest {
    builder: Builder,
    /// The loops entered, from the outermost. `axes`, `trips` and `indices` are indexed by the numbers in it.
    pub(super) order: Vec<usize>,
    pub(super) axes: Vec<Axis>,
    pub(super) trips: Vec<Value>,
    pub(super) indices: Vec<Value>,
    /// The depth at which to read each input, and the argument of the body that it becomes.
    reads: Vec<(usize, Value, Access)>,
}

impl Nest {
    fn new(builder: Builder, axes: &[Axis], reads: Vec<(usize, Value, Access)>) -> Nest {
        let trips = axes.iter().map(|(operand, axis)| builder.extent(*operand, *axis)).collect();
        let indices = vec![builder.index(0); axes.len()];
        let nest = Nest { builder, order: Vec::new(), axes: axes.to_vec(), trips, indices, reads };
        nest.read_inputs();
        nest
    }

    fn enter(&mut self, index: usize) {
        let (counter, body) = self.builder.repeat(self.trips[index]);
        (self.indices[index], self.builder) = (counter.value, body);
        self.order.push(index);
        self.read_inputs();
    }

    pub(super) fn loop_at(&self, depth: usize) -> Op {
        self.indices[self.order[depth]].block().parent()
    }

    fn read_inputs(&self) {
        for (_, argument, access) in self.reads.iter().filter(|(depth, ..)| *depth == self.order.len()) {
            argument.replace_with(Place::of(self.builder, *access, &self.indices).load(self.builder));
        }
    }
}

/// Loop interchange: the most contiguous loop goes innermost. Only a parallel loop is moved, so each sum still
/// adds its terms in the written order.
fn loop_order(accesses: &[Access], axes: &[Axis]) -> Vec<usize> {
    let last = axes.len().saturating_sub(1);
    let is_parallel = |index: usize| accesses.last().is_some_and(|(_, map)| moves(*map, index));
    let cost = |index: usize| {
        let jumps = accesses.iter().filter(|access| jumps(**access, index)).count();
        (known_trips(axes[index]) == Some(1), jumps)
    };
    let candidates = (0..axes.len()).rev().filter(|index| *index == last || is_parallel(*index));
    let innermost = candidates.min_by_key(|index| cost(*index));
    (0..axes.len()).filter(|index| Some(*index) != innermost).chain(innermost).collect()
}

/// Where vectors run along the destination and each element has a few terms, as in pooling, these are taken in a
/// register. They keep their order.
fn with_window_innermost(op: Structured, axes: &[Axis], order: &[usize]) -> Option<Vec<usize>> {
    let [(destination, map)] = accesses(op)[op.inputs().len()..] else { return None };
    let (parallel, summing): (Vec<usize>, Vec<usize>) = order.iter().partition(|index| moves(map, **index));
    let taps = summing.iter().try_fold(1i64, |taps, index| taps.checked_mul(known_trips(axes[*index])?))?;
    let is_few =
        (2..=MAX_TAPS).contains(&taps) && taps * op.op.descendants().len() as i64 <= MAX_UNROLLED_OPS;
    // Any sum in 16 bits is a long one.
    let is_wide = destination.ty().element().bits() != Some(16);
    (is_few && is_wide && parallel.last() == order.last()).then(|| [parallel, summing].concat())
}

fn moves_along(map: AffineMap, axis: usize, index: usize) -> bool {
    map.linear_form(axis).is_none_or(|(coefficients, _)| coefficients[index] != 0)
}

pub(super) fn moves(map: AffineMap, index: usize) -> bool {
    (0..map.rank()).any(|axis| moves_along(map, axis, index))
}

/// Whether the loop's stride in the operand is other than zero or one element.
pub(super) fn jumps((operand, map): Access, index: usize) -> bool {
    let strides = operand.ty().strides().unwrap_or_default();
    strides.iter().enumerate().any(|(axis, stride)| *stride != Some(1) && moves_along(map, axis, index))
}

/// An element of a buffer, or an input that is a scalar.
pub(super) struct Place {
    operand: Value,
    indices: Vec<Value>,
}

impl Place {
    pub(super) fn at(operand: Value, indices: Vec<Value>) -> Place {
        Place { operand, indices }
    }

    pub(super) fn element(&self) -> Type {
        self.operand.ty().element()
    }

    pub(super) fn of(builder: Builder, (operand, map): Access, loop_indices: &[Value]) -> Place {
        let index = |axis| match map.plain_loop(axis) {
            Some(index) => loop_indices[index],
            None => affine::apply(builder, loop_indices, map.for_axis(axis)),
        };
        Place { operand, indices: (0..map.rank()).map(index).collect() }
    }

    pub(super) fn load(&self, builder: Builder) -> Value {
        if self.operand.ty().is_memref() {
            memref::load(builder, self.operand, &self.indices)
        } else {
            self.operand
        }
    }

    pub(super) fn store(&self, builder: Builder, value: Value) {
        memref::store(builder, value, self.operand, &self.indices);
    }
}

/// Swaps each place for a stack slot with its value, which LLVM turns into a register, and gives the old places.
/// An extreme is held as its key.
fn hold_in_registers(builder: Builder, places: &mut [Place], extremes: &[Option<Extreme>]) -> Vec<Place> {
    let swap = |(place, extreme): (&mut Place, &Option<Extreme>)| {
        let first = builder.number(place.load(builder));
        let held = extreme.map_or(first, |extreme| extreme.key(first)).value;
        let slot = Place::at(builder.allocate_on_stack(Type::memref(&[], held.ty())), Vec::new());
        slot.store(builder, held);
        std::mem::replace(place, slot)
    };
    places.iter_mut().zip(extremes).map(swap).collect()
}

fn inline_body(op: Structured, nest: &Nest, destinations: &[Place]) {
    let Nest { builder, indices, .. } = nest;
    for (argument, place) in op.body.arguments().skip(op.inputs().len()).zip(destinations) {
        if !argument.uses().is_empty() {
            argument.replace_with(place.load(*builder));
        }
    }
    for query in op.op.find_all::<linalg::Index>() {
        query.replace_with(&[indices[query.dim() as usize]]);
    }
    builder.take_body(op.body);
    for (place, value) in destinations.iter().zip(op.end.operands()) {
        place.store(*builder, value);
    }
}
