//! A structured op seen as a nest of loops, each of which moves through each operand by a fixed step.

use crate::ir::{AffineMap, Builder, Op, Type, Value, arith};
use crate::pipeline::structured::Structured;

#[derive(Clone)]
pub(super) struct Nest {
    pub(super) op: Op,
    /// The op's own, or others with the same extents.
    pub(super) operands: Vec<Value>,
    pub(super) loops: Vec<Loop>,
}

#[derive(Clone)]
pub(super) struct Loop {
    /// The axes whose extents multiply to the number of iterations: an operand's position, the axis and its extent.
    axes: Vec<(usize, usize, Option<i64>)>,
    /// For each operand, how far one iteration moves along each of its axes.
    moves: Vec<Vec<i64>>,
}

impl Loop {
    /// A loop of one iteration over the same operands.
    pub(super) fn once(&self) -> Loop {
        Loop { axes: vec![], moves: self.moves.iter().map(|moves| vec![0; moves.len()]).collect() }
    }

    pub(super) fn trips(&self) -> Option<i64> {
        self.axes.iter().try_fold(1i64, |trips, (.., extent)| trips.checked_mul((*extent)?))
    }

    pub(super) fn indexes(&self, operand: usize) -> bool {
        self.moves[operand].iter().any(|distance| *distance != 0)
    }
}

impl Nest {
    /// Absent unless every operand is a strided buffer in ordinary memory, indexed linearly.
    pub(super) fn new(structured: Structured) -> Option<Nest> {
        Nest::over(structured, structured.op.operands())
    }

    pub(super) fn over(structured: Structured, operands: Vec<Value>) -> Option<Nest> {
        let (written, maps) = (structured.op.operands(), structured.maps());
        if !operands
            .iter()
            .all(|operand| operand.ty().strides().is_some() && operand.ty().is_in_default_space())
        {
            return None;
        }
        let moves = |index: usize, map: &AffineMap| -> Option<Vec<i64>> {
            (0..map.rank()).map(|axis| Some(map.coefficients(axis)?[index])).collect()
        };
        let loops = structured.loop_axes()?.into_iter().enumerate().map(|(index, (operand, axis))| {
            let position = written.iter().position(|each| *each == operand)?;
            Some(Loop {
                axes: vec![(position, axis, operand.ty().extents()[axis])],
                moves: maps.iter().map(|map| moves(index, map)).collect::<Option<_>>()?,
            })
        });
        Some(Nest { op: structured.op, operands, loops: loops.collect::<Option<_>>()? })
    }

    /// The iterations of all the loops together, if they are known before run time.
    pub(super) fn volume(&self) -> Option<i64> {
        self.loops.iter().try_fold(1i64, |volume, each| Some(volume.saturating_mul(each.trips()?)))
    }

    /// Whether no two loops move along one axis of the operand.
    pub(super) fn has_distinct_elements(&self, operand: usize) -> bool {
        let movers = |axis: usize| self.loops.iter().filter(|each| each.moves[operand][axis] != 0).count();
        (0..self.operands[operand].ty().rank()).all(|axis| movers(axis) <= 1)
    }

    pub(super) fn emit_trips(&self, builder: Builder, of: &Loop) -> Value {
        let extents = of.axes.iter().map(|(operand, axis, _)| builder.extent(self.operands[*operand], *axis));
        extents
            .reduce(|trips, extent| arith::muli(builder, trips, extent))
            .unwrap_or_else(|| builder.index(1))
    }

    /// The elements that one iteration of a loop skips in an operand, if that is known before run time.
    pub(super) fn step(&self, of: &Loop, operand: usize) -> Option<i64> {
        let strides = self.operands[operand].ty().strides()?;
        let mut terms = of.moves[operand].iter().zip(strides).filter(|(distance, _)| **distance != 0);
        terms.try_fold(0i64, |step, (distance, stride)| step.checked_add(distance.checked_mul(stride?)?))
    }

    /// Removes the innermost loop that is wanted, coalesced with each outer loop that is contiguous with it.
    pub(super) fn take(&mut self, is_wanted: impl Fn(&Nest, &Loop) -> bool) -> Option<Loop> {
        let found = self
            .loops
            .iter()
            .rposition(|candidate| is_wanted(self, candidate) && candidate.trips() != Some(1))?;
        let mut inner = self.loops.remove(found);
        while let Some(next) = self.loops.iter().position(|outer| self.continues(outer, &inner)) {
            inner.axes.extend(self.loops.remove(next).axes);
        }
        Some(inner)
    }

    fn continues(&self, outer: &Loop, inner: &Loop) -> bool {
        (0..inner.moves.len()).all(|operand| {
            let span = self
                .step(inner, operand)
                .zip(inner.trips())
                .and_then(|(step, trips)| step.checked_mul(trips));
            span.is_some() && span == self.step(outer, operand)
        })
    }

    /// Emits the remaining loops. Gives a builder for the innermost body, and the position in each operand there.
    pub(super) fn open(&self, mut builder: Builder) -> (Builder, Vec<Cursor>) {
        let mut cursors = self.cursors(builder);
        for outer in self.loops.iter().filter(|outer| outer.trips() != Some(1)) {
            let (index, inside) = builder.repeat(self.emit_trips(builder, outer));
            builder = inside;
            for cursor in &mut cursors {
                cursor.offset = (builder.number(cursor.offset) + index * cursor.step(builder, outer)).value;
            }
        }
        (builder, cursors)
    }

    /// The matrix that two loops sweep from a position.
    pub(super) fn matrix(&self, builder: Builder, at: &Cursor, rows: &Loop, columns: &Loop) -> Value {
        let loops = [rows, columns];
        let known_steps = loops.map(|each| self.step(each, at.operand));
        let ty = Type::strided_memref(&loops.map(Loop::trips), &known_steps, at.base.ty().element());
        let (extents, steps) =
            (loops.map(|each| self.emit_trips(builder, each)), loops.map(|each| at.step(builder, each)));
        builder.strided_view(ty, at.base, at.offset, &extents, &steps)
    }

    /// The first element of each operand.
    pub(super) fn cursors(&self, builder: Builder) -> Vec<Cursor> {
        let operands = self.operands.iter().copied().enumerate();
        operands.map(|(operand, buffer)| Cursor::new(builder, operand, buffer)).collect()
    }
}

/// A position in an operand.
pub(super) struct Cursor {
    operand: usize,
    base: Value,
    offset: Value,
    strides: Vec<Value>,
}

impl Cursor {
    fn new(builder: Builder, operand: usize, buffer: Value) -> Cursor {
        let layout = builder.strided_metadata(buffer);
        let strides = buffer.ty().strides().into_iter().flatten().zip(layout.strides);
        let strides =
            strides.map(|(known, stride)| known.map_or(stride, |known| builder.index(known))).collect();
        Cursor { operand, base: layout.base, offset: layout.offset, strides }
    }

    pub(super) fn step(&self, builder: Builder, of: &Loop) -> Value {
        let moves = of.moves[self.operand].iter().zip(&self.strides).filter(|(distance, _)| **distance != 0);
        let term = |(&distance, &stride): (&i64, &Value)| match distance {
            1 => stride,
            _ => (builder.number(stride) * distance).value,
        };
        moves
            .map(term)
            .reduce(|step, term| arith::addi(builder, step, term))
            .unwrap_or_else(|| builder.index(0))
    }

    pub(super) fn address(&self, builder: Builder) -> Value {
        let (start, offset) = (builder.base_pointer(self.base), builder.index_to_i64(self.offset));
        builder.element_address(start, self.base.ty().element(), offset).result()
    }
}
