//! A structured op seen as a nest of loops, each of which moves through each operand by a fixed step.

use crate::ir::{AffineMap, Attribute, Builder, DYNAMIC, Failed, Op, Result, Type, Value};
use crate::pipeline::structured::Structured;

pub(super) struct Nest {
    pub(super) op: Op,
    pub(super) loops: Vec<Loop>,
}

#[derive(Clone)]
pub(super) struct Loop {
    /// The axes whose extents multiply to the number of trips.
    pub(super) axes: Vec<(Value, usize)>,
    /// For each operand, how far one trip moves along each of its axes.
    moves: Vec<Vec<i64>>,
}

impl Loop {
    /// A loop of one trip over the same operands.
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
        extents.fold(builder.index(1), |trips, extent| builder.multiply(trips, extent))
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

    /// The elements that one trip of a loop skips in an operand, if that is known before run time.
    pub(super) fn step(&self, of: &Loop, operand: usize) -> Option<i64> {
        let strides = self.op.operand(operand).ty().strides()?;
        let mut terms = of.moves[operand].iter().zip(strides).filter(|(distance, _)| **distance != 0);
        terms.try_fold(0i64, |step, (distance, stride)| step.checked_add(distance.checked_mul(stride?)?))
    }

    /// Takes out the innermost loop that is wanted, merged with each loop that continues where it stops.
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

    /// Emits the loops that were not taken out, and gives the operands as the innermost sees them.
    pub(super) fn open(&self, builder: Builder) -> Result<(Builder, Vec<Cursor>)> {
        enter(builder, self.cursors(builder)?, &self.loops)
    }

    /// The first element of each operand.
    pub(super) fn cursors(&self, builder: Builder) -> Result<Vec<Cursor>> {
        let operands = self.op.operands().into_iter().enumerate();
        operands.map(|(operand, buffer)| Cursor::new(builder, operand, buffer)).collect()
    }
}

/// Emits the loops, one inside another, and gives the cursors as the innermost sees them.
pub(super) fn enter(
    mut builder: Builder,
    mut cursors: Vec<Cursor>,
    loops: &[Loop],
) -> Result<(Builder, Vec<Cursor>)> {
    for outer in loops {
        let (index, inside) = builder.repeat(outer.emit_trips(builder))?;
        builder = inside;
        for cursor in &mut cursors {
            cursor.offset = builder.add(cursor.offset, builder.multiply(index, cursor.step(builder, outer)));
        }
    }
    Ok((builder, cursors))
}

/// A position in an operand.
pub(super) struct Cursor {
    operand: usize,
    base: Value,
    offset: Value,
    strides: Vec<Value>,
}

impl Cursor {
    fn new(builder: Builder, operand: usize, buffer: Value) -> Result<Cursor> {
        let (context, rank) = (builder.context(), buffer.ty().extents().len());
        let mut types = vec![Type::index(context); 2 + 2 * rank];
        types[0] = Type::parse(context, &format!("memref<{}>", buffer.ty().element()))?;
        let parts: Vec<Value> =
            builder.op("memref.extract_strided_metadata", &[buffer], &types, &[]).results().collect();
        let known = buffer.ty().strides().ok_or(Failed)?;
        let strides = known
            .into_iter()
            .zip(&parts[2 + rank..])
            .map(|(known, stride)| known.map_or(*stride, |known| builder.index(known)));
        Ok(Cursor { operand, base: parts[0], offset: parts[1], strides: strides.collect() })
    }

    fn step(&self, builder: Builder, of: &Loop) -> Value {
        of.moves[self.operand].iter().zip(&self.strides).fold(builder.index(0), |step, (distance, stride)| {
            builder.add(step, builder.multiply(builder.index(*distance), *stride))
        })
    }

    /// The matrix that two loops sweep from here. The caller knows whether `columns` steps by one element.
    pub(super) fn matrix(
        &self,
        builder: Builder,
        rows: &Loop,
        columns: &Loop,
        layout: Layout,
    ) -> Result<Value> {
        let context = builder.context();
        let mut operands =
            vec![self.base, self.offset, rows.emit_trips(builder), columns.emit_trips(builder)];
        operands.push(self.step(builder, rows));
        let column_stride = match layout {
            Layout::ContiguousRows => 1,
            Layout::Strided => {
                operands.push(self.step(builder, columns));
                DYNAMIC
            }
        };
        let attributes = [
            ("operandSegmentSizes", Attribute::segments(context, &[1, 1, 2, operands.len() as i32 - 4])),
            ("static_offsets", Attribute::integers(context, &[DYNAMIC])),
            ("static_sizes", Attribute::integers(context, &[DYNAMIC; 2])),
            ("static_strides", Attribute::integers(context, &[DYNAMIC, column_stride])),
        ];
        let ty = layout.matrix_of(self.base.ty().element())?;
        Ok(builder.op("memref.reinterpret_cast", &operands, &[ty], &attributes).result())
    }
}

/// The layouts that kernels take.
#[derive(Clone, Copy)]
pub(super) enum Layout {
    ContiguousRows,
    Strided,
}

impl Layout {
    pub(super) fn matrix_of(self, element: Type) -> Result<Type> {
        let stride = if matches!(self, Layout::Strided) { "?" } else { "1" };
        Type::parse(element.context(), &format!("memref<?x?x{element}, strided<[?, {stride}], offset: ?>>"))
    }
}

impl Builder {
    fn add(self, left: Value, right: Value) -> Value {
        self.value("arith.addi", &[left, right], left.ty())
    }

    fn multiply(self, left: Value, right: Value) -> Value {
        self.value("arith.muli", &[left, right], left.ty())
    }
}
