//! Keeps long sums of floats accurate.
//!
//! A running total loses more of each term as it grows, and an `f32` stops growing at 2^24 times the term. So a
//! long sum is cut into runs. Each is added up in the element type, at full speed, and then carried into an `f64`.

use super::loops::{Access, Axis, Nest, Place, accesses, jumps, known_trips, moves};
use crate::ir::{Builder, Float, Op, OrBug, Result, Type, Value, arith, llvm, math};
use crate::marks::managed_buffer;
use crate::pipeline::structured::{Structured, branch_on_length};

/// With fewer iterations, a loop is not spread over several vector registers.
const MIN_VECTORIZED: i64 = 32;

pub(super) struct LongSum {
    /// The destinations that are sums.
    positions: Vec<usize>,
    /// For each loop, whether it goes through the terms of a sum.
    is_summing: Vec<bool>,
    /// A sum of no more terms is left as it is.
    max_plain_terms: i64,
    /// The terms of one run.
    run: i64,
}

impl LongSum {
    /// `order` has the loops of the op, from the outermost.
    pub(super) fn recognize(
        op: Structured,
        axes: &[Axis],
        order: &[usize],
        is_optimized: bool,
    ) -> Option<LongSum> {
        let accesses = accesses(op);
        let destinations = &accesses[op.inputs().len()..];
        let summing_loops = |position: usize| -> Vec<bool> {
            (0..axes.len()).map(|index| !moves(destinations[position].1, index)).collect()
        };
        let mut positions: Vec<usize> = (0..destinations.len())
            .filter(|position| is_float_sum(op, *position) && summing_loops(*position).contains(&true))
            .collect();
        let is_summing = summing_loops(*positions.first()?);
        positions.retain(|position| summing_loops(*position) == is_summing);

        let innermost = *order.last()?;
        let is_vectorized = is_summing[innermost]
            && known_trips(axes[innermost]).is_none_or(|trips| trips >= MIN_VECTORIZED)
            && !accesses.iter().any(|access| jumps(*access, innermost));
        let bits = positions.iter().filter_map(|position| destinations[*position].0.ty().element().bits());
        let (max_plain_terms, run) = match bits.min()? {
            16 => (1, 1),
            64 => (4096, 4096),
            _ if !is_optimized => (16, 16),
            // Each lane of several registers has a partial sum of its own.
            _ if is_vectorized => (4096, 4096),
            _ => (1024, 128),
        };
        Some(LongSum { positions, is_summing, max_plain_terms, run })
    }

    /// Gives the op for where the sum is short and for where it is long. Dynamic extents need a copy for each.
    pub(super) fn separate(&self, op: Structured, axes: &[Axis]) -> [Option<Structured>; 2] {
        let summed: Vec<Axis> =
            (0..axes.len()).filter(|index| self.is_summing[*index]).map(|index| axes[index]).collect();
        match branch_on_length(Builder::before(op.op), &summed, self.max_plain_terms) {
            [Some(short), Some(long)] => {
                let copy = Structured::new(long.copy(op.op));
                short.take(op.op);
                [Some(op), copy]
            }
            paths => paths.map(|path| path.map(|_| op)),
        }
    }

    /// Moves the reduction loops innermost, so that only one total is live at a time and it needs no buffer.
    pub(super) fn with_summing_innermost(&self, order: &[usize]) -> Vec<usize> {
        let mut order = order.to_vec();
        order.sort_by_key(|index| self.is_summing[*index]);
        order
    }

    /// Cuts the emitted loops of the op into runs. From `register_depth` in, they hold the destinations in `registers`.
    pub(super) fn carry(
        &self,
        nest: &Nest,
        destinations: &[Access],
        (register_depth, registers): (usize, &[Place]),
    ) -> Result {
        let first = nest.order.iter().position(|index| self.is_summing[*index]).or_bug()?;
        let (cut, trips_per_run) = self.cut(nest).or_bug()?;
        let (inner, before_all) = (nest.loop_at(cut), Builder::before(nest.loop_at(0)));
        let open = self.parallel_from(nest, first);
        let extents: Vec<Value> = open.iter().map(|index| nest.trips[*index]).collect();
        let buffers: Vec<_> = self.positions.iter().map(|_| totals_buffer(before_all, &extents)).collect();
        let runs = strip_mine(inner, trips_per_run);
        let whole = if first == cut { runs } else { nest.loop_at(first) };

        // Calls `visit` on the partial sum and the total of each element that the loops from `depth` in reach.
        let for_each = |mut builder: Builder, depth: usize, visit: fn(Builder, &Place, &Place)| {
            let mut indices = nest.indices.clone();
            nest.order[depth..].iter().for_each(|index| indices[*index] = builder.index(0));
            for index in self.parallel_from(nest, depth) {
                let (counter, body) = builder.repeat(nest.trips[index]);
                (indices[index], builder) = (counter.value, body);
            }
            for (position, buffer) in self.positions.iter().zip(&buffers) {
                let total = Place::at(*buffer, open.iter().map(|index| indices[*index]).collect());
                if depth >= register_depth {
                    visit(builder, &registers[*position], &total);
                } else {
                    visit(builder, &Place::of(builder, destinations[*position], &indices), &total);
                }
            }
        };
        for_each(Builder::before(whole), first, |builder, _, total| clear(builder, total));
        for_each(Builder::after(inner), cut, |builder, partial, total| {
            total.store(builder, combined(builder, partial, total));
            clear(builder, partial);
        });
        for_each(Builder::after(whole), first, |builder, partial, total| {
            partial
                .store(builder, builder.resize_float(combined(builder, partial, total), partial.element()));
        });
        Ok(())
    }

    fn parallel_from(&self, nest: &Nest, depth: usize) -> Vec<usize> {
        nest.order[depth..].iter().copied().filter(|index| !self.is_summing[*index]).collect()
    }

    /// The depth of the innermost summing loop that may not fit in a run, and how many of its iterations do.
    fn cut(&self, nest: &Nest) -> Option<(usize, i64)> {
        let mut terms_left = self.run;
        for (depth, index) in
            nest.order.iter().enumerate().rev().filter(|(_, index)| self.is_summing[**index])
        {
            match known_trips(nest.axes[*index]) {
                Some(trips) if trips <= terms_left => terms_left /= trips.max(1),
                _ => return Some((depth, terms_left)),
            }
        }
        None
    }
}

/// Whether the body only adds to this destination, and nothing else depends on what it holds so far.
fn is_float_sum(op: Structured, position: usize) -> bool {
    let destination = op.destinations()[position];
    let is_seen_elsewhere =
        destination.uses().iter().filter(|used| used.op.ancestors().any(|outer| outer == op.op)).count() > 1;
    if !destination.ty().element().is_one_of(&[Float::F16, Float::BF16, Float::F32, Float::F64])
        || is_seen_elsewhere
    {
        return false;
    }
    let mut sums: Vec<Value> = op.body.arguments().nth(op.inputs().len() + position).into_iter().collect();
    for inner in op.body.ops().filter(|inner| *inner != op.end) {
        let is_sum: Vec<bool> = inner.operands().iter().map(|operand| sums.contains(operand)).collect();
        match (inner.name(), &is_sum[..]) {
            (arith::ADDF | arith::SUBF, [true, false])
            | (arith::ADDF, [false, true])
            | (math::FMA | llvm::INTR_FMA | llvm::INTR_FMULADD, [false, false, true])
            | (arith::SELECT, [false, true, true]) => sums.push(inner.result()),
            _ if is_sum.contains(&true) => return false,
            _ => {}
        }
    }
    let is_yielded = |(index, value): (usize, Value)| sums.contains(&value) == (index == position);
    sums.iter().flat_map(|sum| sum.uses()).all(|used| used.op.block() == op.body)
        && op.end.operands().into_iter().enumerate().all(is_yielded)
}

fn totals_buffer(builder: Builder, extents: &[Value]) -> Value {
    let ty = Type::memref(&vec![None; extents.len()], Type::float(builder.context(), Float::F64));
    if extents.is_empty() { builder.allocate_on_stack(ty) } else { managed_buffer(builder, ty, extents) }
}

/// Makes a loop from zero take at most `length` iterations, inside a new one that covers them all. Gives the new one.
pub(super) fn strip_mine(inner: Op, length: i64) -> Op {
    let (around, trips) = (Builder::before(inner), inner.operand(1));
    around.for_loop([around.index(0), trips, around.index(length)], &[], |body, start, _| {
        inner.set_operand(0, start.value);
        inner.set_operand(1, (start + length).min(trips).value);
        body.take(inner);
        Vec::new()
    })
}

/// Negative zero is what leaves every term as it is, zeros of both signs included.
fn clear(builder: Builder, place: &Place) {
    place.store(builder, builder.float(place.element(), -0.0));
}

fn combined(builder: Builder, partial: &Place, total: &Place) -> Value {
    arith::addf(builder, total.load(builder), builder.resize_float(partial.load(builder), total.element()))
}
