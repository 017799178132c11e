//! Evaluates a structured op at one point of its loops.

use super::Copied;
use crate::ir::{AffineMap, Builder, Number, OrBug, Result, Type, Value, affine, linalg, memref};
use crate::pipeline::gpu::offload::loops::Loops;
use crate::pipeline::structured::Structured;

pub(super) struct Nest<'a> {
    pub(super) op: Structured,
    pub(super) loops: Loops,
    starts: &'a [Option<Value>],
}

/// An index for each loop.
#[derive(Clone)]
pub(super) struct Point<'a> {
    loops: &'a Loops,
    indices: Vec<Value>,
    /// The runs of loops that were counted through as one, each with its position.
    runs: Vec<(&'a [usize], Value)>,
}

impl<'a> Point<'a> {
    pub(super) fn origin(builder: Builder, loops: &'a Loops) -> Point<'a> {
        Point { loops, indices: vec![builder.index(0); loops.len()], runs: Vec::new() }
    }

    /// Moves to a position in a run of loops, of which the last varies fastest.
    pub(super) fn at(&self, run: &'a [usize], position: Number) -> Point<'a> {
        let (mut point, mut rest) = (self.clone(), position);
        let Some((outermost, inner)) = run.split_first() else { return point };
        for index in inner.iter().rev() {
            let trips = self.loops.trips(position.builder, *index);
            (point.indices[*index], rest) = ((rest % trips).value, rest / trips);
        }
        point.indices[*outermost] = rest.value;
        point.runs.push((run, position.value));
        point
    }

    /// The buffer and the indices of an operand's element. Where whole runs walk it, their positions are used, so
    /// that LLVM drops the divisions that find each loop's index.
    fn place(&self, builder: Builder, operand: Value, map: AffineMap) -> (Value, Vec<Value>) {
        let flat = self.loops.walked_in_order(operand, map).and_then(|order| {
            let (mut rest, mut flat) = (&order[..], builder.number(0));
            while !rest.is_empty() {
                let (run, position) = self.runs.iter().find(|(run, _)| rest.starts_with(run))?;
                (rest, flat) = (&rest[run.len()..], flat * self.loops.count(builder, run) + *position);
            }
            let (ty, length) =
                (Type::memref(&[None], operand.ty().element()), self.loops.count(builder, &order));
            let line =
                builder.strided_view(ty, operand, builder.index(0), &[length.value], &[builder.index(1)]);
            Some((line, vec![flat.value]))
        });
        let index = |axis| match map.plain_loop(axis) {
            Some(index) => self.indices[index],
            None => affine::apply(builder, &self.indices, map.for_axis(axis)),
        };
        flat.unwrap_or_else(|| (operand, (0..map.rank()).map(index).collect()))
    }

    pub(super) fn load(&self, builder: Builder, operand: Value, map: AffineMap) -> Value {
        if operand.ty().is_scalar() {
            return operand;
        }
        let (buffer, indices) = self.place(builder, operand, map);
        memref::load(builder, buffer, &indices)
    }

    pub(super) fn store(&self, builder: Builder, value: Value, operand: Value, map: AffineMap) {
        let (buffer, indices) = self.place(builder, operand, map);
        memref::store(builder, value, buffer, &indices);
    }
}

impl<'a> Nest<'a> {
    pub(super) fn new(copied: &'a Copied) -> Result<Nest<'a>> {
        let op = Structured::new(copied.op).or_bug()?;
        Ok(Nest { op, loops: Loops::of(op).or_bug()?, starts: &copied.starts })
    }

    pub(super) fn origin(&self, builder: Builder) -> Point<'_> {
        Point::origin(builder, &self.loops)
    }

    pub(super) fn load(&self, builder: Builder, point: &Point, operand: usize) -> Value {
        point.load(builder, self.op.op.operand(operand), self.op.maps()[operand])
    }

    /// What each destination holds before the op. LLVM drops a load that the body does not use.
    pub(super) fn initial(&self, builder: Builder, point: &Point) -> Vec<Value> {
        let destinations = (self.op.inputs().len()..).zip(self.starts);
        destinations
            .map(|(operand, start)| start.unwrap_or_else(|| self.load(builder, point, operand)))
            .collect()
    }

    pub(super) fn store(&self, builder: Builder, point: &Point, values: &[Value]) {
        for (operand, value) in (self.op.inputs().len()..).zip(values) {
            point.store(builder, *value, self.op.op.operand(operand), self.op.maps()[operand]);
        }
    }

    /// What the body yields, given what the destinations hold so far.
    pub(super) fn evaluate(&self, builder: Builder, point: &Point, so_far: &[Value]) -> Vec<Value> {
        let (copy, inputs) = (builder.copy(self.op.op), self.op.inputs().len());
        let Some(Structured { body, end, .. }) = Structured::new(copy) else { return Vec::new() };
        // An input that only lends its extents has no copy on the device.
        for (operand, argument) in
            body.arguments().enumerate().filter(|(_, argument)| !argument.uses().is_empty())
        {
            argument.replace_with(if operand < inputs {
                self.load(builder, point, operand)
            } else {
                so_far[operand - inputs]
            });
        }
        for query in copy.find_all::<linalg::Index>() {
            query.replace_with(&[point.indices[query.dim() as usize]]);
        }
        builder.take_body(body);
        let yielded = end.operands();
        copy.erase();
        yielded
    }

    /// Runs the op for these outputs. Every load comes before any store, since the op may work in place.
    pub(super) fn compute_and_store(&self, builder: Builder, points: Vec<Point>) {
        let compute = |point: &Point| {
            self.accumulate(builder, point, &self.loops.summed, &self.initial(builder, point))
        };
        let results: Vec<Vec<Value>> = points.iter().map(compute).collect();
        points.iter().zip(results).for_each(|(point, values)| self.store(builder, point, &values));
    }

    /// Goes through these loops in their written order.
    fn accumulate(&self, builder: Builder, point: &Point, loops: &[usize], so_far: &[Value]) -> Vec<Value> {
        let Some(outer) = loops.first() else { return self.evaluate(builder, point, so_far) };
        let bounds = [builder.index(0), self.loops.trips(builder, *outer).value, builder.index(1)];
        let step = |inside, index, so_far: &[Value]| {
            self.accumulate(inside, &point.at(&loops[..1], index), &loops[1..], so_far)
        };
        builder.for_loop(bounds, so_far, step).results().collect()
    }
}
