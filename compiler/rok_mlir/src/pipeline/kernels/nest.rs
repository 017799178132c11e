//! A structured op seen as a nest of loops, each of which moves through each operand by a fixed step.

use crate::ir::{AffineMap, Builder, Op, Type, Value, arith};
use crate::pipeline::structured::Structured;

pub(super) struct Nest {
    pub(super) op: Op,
    pub(super) loops: Vec<Loop>,
}

#[derive(Clone)]
pub(super) struct Loop {
    /// The axes whose extents multiply to the number of iterations.
    pub(super) axes: Vec<(Value, usize)>,
    /// For each operand, how far one iteration moves along each of its axes.
    moves: Vec<Vec<i64>>,
}

impl Loop {
    /// A loop of one iteration over the same operands.
    pub(super) fn once(&self) -> Loop {
        Loop { axes: vec![], moves: self.moves.iter().map(|moves| vec![0; moves.len()]).collect() }
    }

    pub(super) fn trips(&self) -> Option<i64> {
        self.axes
            .iter()
            .try_fold(1i64, |trips, (operand, axis)| trips.checked_mul(operand.ty().extents()[*axis]?))
    }

    pub(super) fn indexes(&self, operand: usize) -> bool {
        self.moves[operand].iter().any(|distance| *distance != 0)
    }

    fn emit_trips(&self, builder: Builder) -> Value {
        let extents = self.axes.iter().map(|(operand, axis)| builder.extent(*operand, *axis));
        extents.fold(builder.index(1), |trips, extent| arith::muli(builder, trips, extent))
    }
}

impl Nest {
    /// Absent unless every operand is a strided buffer in ordinary memory, indexed linearly.
    pub(super) fn new(structured: Structured) -> Option<Nest> {
        let (operands, maps) = (structured.op.operands(), structured.maps());
        if !operands
            .iter()
            .all(|operand| operand.ty().strides().is_some() && operand.ty().is_in_default_space())
        {
            return None;
        }
        let moves = |index: usize, map: &AffineMap| -> Option<Vec<i64>> {
            (0..map.rank()).map(|axis| Some(map.coefficients(axis)?[index])).collect()
        };
        let loops = structured.loop_axes()?.into_iter().enumerate().map(|(index, axis)| {
            Some(Loop {
                axes: vec![axis],
                moves: maps.iter().map(|map| moves(index, map)).collect::<Option<_>>()?,
            })
        });
        Some(Nest { op: structured.op, loops: loops.collect::<Option<_>>()? })
    }

    /// The elements that one iteration of a loop skips in an operand, if that is known before run time.
    pub(super) fn step(&self, of: &Loop, operand: usize) -> Option<i64> {
        let strides = self.op.operand(operand).ty().strides()?;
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
    pub(super) fn open(&self, builder: Builder) -> (Builder, Vec<Cursor>) {
        enter(builder, self.cursors(builder), &self.loops)
    }

    /// The first element of each operand.
    pub(super) fn cursors(&self, builder: Builder) -> Vec<Cursor> {
        let operands = self.op.operands().into_iter().enumerate();
        operands.map(|(operand, buffer)| Cursor::new(builder, operand, buffer)).collect()
    }
}

/// Emits the loops, one inside another. Gives a builder for the innermost body, and the cursors advanced to there.
pub(super) fn enter(
    mut builder: Builder,
    mut cursors: Vec<Cursor>,
    loops: &[Loop],
) -> (Builder, Vec<Cursor>) {
    for outer in loops {
        let (index, inside) = builder.repeat(outer.emit_trips(builder));
        builder = inside;
        for cursor in &mut cursors {
            cursor.offset = (builder.number(cursor.offset) + index * cursor.step(builder, outer)).value;
        }
    }
    (builder, cursors)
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

    fn step(&self, builder: Builder, of: &Loop) -> Value {
        let moves = of.moves[self.operand].iter().zip(&self.strides);
        moves
            .fold(builder.number(0), |step, (distance, stride)| step + builder.number(*distance) * *stride)
            .value
    }

    /// The matrix that two loops sweep from here. The caller knows whether `columns` steps by one element.
    pub(super) fn matrix(&self, builder: Builder, rows: &Loop, columns: &Loop, layout: Layout) -> Value {
        let extents = [rows, columns].map(|each| each.emit_trips(builder));
        let strides = [rows, columns].map(|each| self.step(builder, each));
        builder.strided_view(
            layout.matrix_of(self.base.ty().element()),
            self.base,
            self.offset,
            &extents,
            &strides,
        )
    }
}

/// The layouts that kernels take.
#[derive(Clone, Copy)]
pub(super) enum Layout {
    ContiguousRows,
    Strided,
}

impl Layout {
    pub(super) fn matrix_of(self, element: Type) -> Type {
        Type::strided_memref(
            &[None; 2],
            &[None, matches!(self, Layout::ContiguousRows).then_some(1)],
            element,
        )
    }
}
