//! Turns structured ops into loops that LLVM can vectorize.
//!
//! Unlike MLIR's own lowering, this puts the most contiguous loop innermost and keeps a running total out of
//! memory. An op whose body has effects is left to MLIR, which keeps the written order.

use crate::ir::{AffineMap, Attribute, Builder, Failed, Op, Result, Type, Value};
use crate::pipeline::math;
use crate::pipeline::structured::{Structured, has_effects};

pub(super) fn lower(function: Op, vector_bits: u32) -> Result {
    function.context().load_dialect("affine");
    // A body with a structured op in it touches memory, so it counts as having effects.
    for op in function.descendants().into_iter().filter_map(Structured::new).collect::<Vec<_>>() {
        if let Some(axes) = op.loop_axes().filter(|_| !has_effects(op.op)) {
            op.allow_reassociation()?;
            emit(op, &axes, vector_bits)?;
        }
    }
    Ok(())
}

/// One operand, and the map that indexes it.
type Access = (Value, AffineMap);

fn emit(op: Structured, axes: &[(Value, usize)], vector_bits: u32) -> Result {
    let accesses: Vec<Access> = op.op.operands().into_iter().zip(op.maps()).collect();
    let (inputs, destinations) = accesses.split_at(op.inputs().len());
    let order = loop_order(&accesses, axes);
    let depth_of =
        |(_, map): &Access| order.iter().rposition(|index| moves(*map, *index)).map_or(0, |last| last + 1);
    let (outer, summing) = order.split_at(destinations.iter().map(depth_of).max().unwrap_or(0));
    let arguments = op.body.arguments().zip(inputs).filter(|(argument, _)| !argument.uses().is_empty());
    let reads = arguments.map(|(argument, access)| (depth_of(access), argument, *access)).collect();

    let mut nest = Nest::new(Builder::before(op.op), axes, reads)?;
    outer.iter().try_for_each(|index| nest.enter(*index))?;
    let around_sum = nest.builder;
    let place = |access: &Access| Place::of(around_sum, *access, &nest.indices);
    let mut places = destinations.iter().map(place).collect::<Result<Vec<_>>>()?;
    let homes = if summing.is_empty() { Vec::new() } else { hold_in_registers(around_sum, &mut places)? };
    summing.iter().try_for_each(|index| nest.enter(*index))?;
    if let Some(&innermost) = order.last() {
        let (operand, axis) = axes[innermost];
        let is_narrow_sum = vector_bits < 512 && !summing.is_empty();
        if let Some(hint) = interleaving(op, operand.ty().extents()[axis], is_narrow_sum) {
            let hint = Attribute::parse(op.op.context(), &format!("#llvm.loop_annotation<{hint}>"))?;
            nest.indices[innermost].block().parent().set_attribute("loop_annotation", hint);
        }
    }
    inline_body(op, &nest, &places);
    for (home, register) in homes.iter().zip(&places) {
        home.store(around_sum, register.load(around_sum));
    }
    op.op.erase();
    Ok(())
}

/// The hint for an innermost loop that LLVM would leave as one long chain of dependent ops.
fn interleaving(op: Structured, trips: Option<i64>, is_narrow_sum: bool) -> Option<&'static str> {
    const FEWEST_TRIPS: i64 = 256;
    if trips.is_some_and(|trips| trips < FEWEST_TRIPS) {
        None
    } else if op.body.ops().any(math::is_approximated) {
        // LLVM overlaps too few trips of a loop as large as a polynomial.
        Some("interleave = <count = 4 : i32>")
    } else {
        // Unrolled whole, the partial sums are reassociated into one, which narrow registers make long.
        (is_narrow_sum && trips.is_some())
            .then_some("interleave = <count = 4 : i32>, unroll = <disable = true>")
    }
}

/// The loops emitted so far. Each input is read in the outermost loop that knows its indices.
struct Nest {
    builder: Builder,
    depth: usize,
    trips: Vec<Value>,
    indices: Vec<Value>,
    /// The depth at which to read each input, and the argument of the body that it becomes.
    reads: Vec<(usize, Value, Access)>,
}

impl Nest {
    fn new(builder: Builder, axes: &[(Value, usize)], reads: Vec<(usize, Value, Access)>) -> Result<Nest> {
        let trips = axes.iter().map(|(operand, axis)| builder.extent(*operand, *axis)).collect();
        let nest = Nest { builder, depth: 0, trips, indices: vec![builder.index(0); axes.len()], reads };
        nest.read_inputs()?;
        Ok(nest)
    }

    fn enter(&mut self, index: usize) -> Result {
        (self.indices[index], self.builder) = self.builder.repeat(self.trips[index])?;
        self.depth += 1;
        self.read_inputs()
    }

    fn read_inputs(&self) -> Result {
        for (_, argument, access) in self.reads.iter().filter(|(depth, ..)| *depth == self.depth) {
            argument.replace_with(Place::of(self.builder, *access, &self.indices)?.load(self.builder));
        }
        Ok(())
    }
}

/// The written order, but for the innermost loop. Only a parallel one is moved there, so each element of a
/// destination still meets its terms in order.
fn loop_order(accesses: &[Access], axes: &[(Value, usize)]) -> Vec<usize> {
    let last = axes.len().saturating_sub(1);
    let is_parallel = |index: usize| accesses.last().is_some_and(|(_, map)| moves(*map, index));
    let cost = |index: usize| {
        let (operand, axis) = axes[index];
        let jumps = accesses.iter().filter(|access| jumps(**access, index)).count();
        (operand.ty().extents()[axis] == Some(1), jumps)
    };
    let candidates = (0..axes.len()).rev().filter(|index| *index == last || is_parallel(*index));
    let innermost = candidates.min_by_key(|index| cost(*index));
    (0..axes.len()).filter(|index| Some(*index) != innermost).chain(innermost).collect()
}

fn moves_along(map: AffineMap, axis: usize, index: usize) -> bool {
    map.coefficients(axis).is_none_or(|coefficients| coefficients[index] != 0)
}

fn moves(map: AffineMap, index: usize) -> bool {
    (0..map.rank()).any(|axis| moves_along(map, axis, index))
}

/// Whether a trip of the loop goes further in the operand than to the next element.
fn jumps((operand, map): Access, index: usize) -> bool {
    let strides = operand.ty().strides().unwrap_or_default();
    strides.iter().enumerate().any(|(axis, stride)| *stride != Some(1) && moves_along(map, axis, index))
}

/// An element of a buffer, or an input that is a scalar.
struct Place {
    operand: Value,
    indices: Vec<Value>,
}

impl Place {
    fn of(builder: Builder, (operand, map): Access, loop_indices: &[Value]) -> Result<Place> {
        let index = |axis| match map.plain_loop(axis) {
            Some(index) => Ok(loop_indices[index]),
            None => {
                let attributes = [("map", map.for_axis(axis).ok_or(Failed)?)];
                Ok(builder
                    .op("affine.apply", loop_indices, &[Type::index(builder.context())], &attributes)
                    .result())
            }
        };
        Ok(Place { operand, indices: (0..map.rank()).map(index).collect::<Result<_>>()? })
    }

    fn load(&self, builder: Builder) -> Value {
        if !self.operand.ty().is_memref() {
            return self.operand;
        }
        builder.value(
            "memref.load",
            &[&[self.operand], &self.indices[..]].concat(),
            self.operand.ty().element(),
        )
    }

    fn store(&self, builder: Builder, value: Value) {
        builder.op("memref.store", &[&[value, self.operand], &self.indices[..]].concat(), &[], &[]);
    }
}

/// Swaps each place for a stack slot with its value, which LLVM turns into a register, and gives the old places.
fn hold_in_registers(builder: Builder, places: &mut [Place]) -> Result<Vec<Place>> {
    let context = builder.context();
    let swap = |place: &mut Place| {
        let ty = Type::parse(context, &format!("memref<{}>", place.operand.ty().element()))?;
        let slot = Place { operand: builder.allocate_on_stack(ty), indices: Vec::new() };
        slot.store(builder, place.load(builder));
        Ok(std::mem::replace(place, slot))
    };
    places.iter_mut().map(swap).collect()
}

fn inline_body(op: Structured, nest: &Nest, destinations: &[Place]) {
    let Nest { builder, indices, .. } = nest;
    for (argument, place) in op.body.arguments().skip(op.inputs().len()).zip(destinations) {
        if !argument.uses().is_empty() {
            argument.replace_with(place.load(*builder));
        }
    }
    for query in op.op.descendants_named("linalg.index") {
        let index = query.attribute("dim").and_then(Attribute::as_integer).unwrap_or(0);
        query.replace_with(&[indices[index as usize]]);
    }
    builder.take_body(op.body);
    for (place, value) in destinations.iter().zip(op.end.operands()) {
        place.store(*builder, value);
    }
}
