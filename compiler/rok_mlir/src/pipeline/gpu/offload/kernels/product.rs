//! A sum of products, such as a matrix product or a convolution, in tiles.
//!
//! Its loops count the batches, the rows, the columns and the depth. A block computes one tile of the result. It
//! copies a slab of each factor to workgroup memory, from which each thread adds to a square that it has in registers.

use super::THREADS;
use super::nest::{Nest, Point};
use crate::ir::arith::{CmpIPredicate, FastMathFlags};
use crate::ir::{Attribute, Builder, Float, Number, Op, OrBug, Result, Type, Value, arith, memref};
use crate::pipeline::gpu::offload::candidate::Candidate;
use crate::pipeline::gpu::offload::loops::{Loops, moves};
use crate::pipeline::gpu::{Coordinate, memory};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::structured::{MultiplyAdd, Structured, relax};

/// The side of a tile, and the depth of a slab. The runtime has the same numbers.
const TILE: i64 = 64;
const SLAB: i64 = 16;
/// The side of a thread's square. Its elements are `TILE / SQUARE` apart.
const SQUARE: i64 = 4;
/// A run of this many terms is added up on its own, for accuracy.
const RUN: i64 = 512;

pub(in crate::pipeline::gpu::offload) struct Product {
    batches: Vec<usize>,
    /// The loops of the result that move only the first factor, then only the second.
    sides: [Vec<usize>; 2],
    /// For each factor, the op that converts it to the result's type.
    conversions: [Option<Op>; 2],
}

impl Product {
    pub(in crate::pipeline::gpu::offload) fn recognize(op: Structured, loops: &Loops) -> Option<Product> {
        let MultiplyAdd { product, conversions } = op.multiply_add()?;
        let (maps, mut found) =
            (op.maps(), Product { batches: Vec::new(), sides: Default::default(), conversions });
        for index in loops.parallel.iter().copied() {
            match [0, 1].map(|factor| moves(maps[factor], index)) {
                [true, true] => found.batches.push(index),
                [_, false] => found.sides[0].push(index),
                [false, true] => found.sides[1].push(index),
            }
        }
        // With one row or one column, a reduction reads each element just as seldom.
        let has_tiles = found.sides.iter().all(|side| !side.is_empty());
        let are_buffers = op.op.operands().iter().all(|operand| operand.ty().is_memref());
        (has_tiles && are_buffers && matches!(product.result().ty().bits(), Some(32 | 64))).then_some(found)
    }

    /// The fields of the runtime's `Product`, and of each of its loops.
    pub(in crate::pipeline::gpu::offload) fn describe(
        &self,
        builder: Builder,
        candidate: &Candidate,
    ) -> Vec<Value> {
        let (loops, operands) = (&candidate.loops, candidate.op.operands());
        let (element, maps) =
            (operands[2].ty().element(), Structured::new(candidate.op).map_or(Vec::new(), Structured::maps));
        let is_zero = |fill: Op| {
            let constant = fill.operand(0).produced_by(arith::CONSTANT);
            constant.and_then(|constant| constant.attribute("value")) == Some(Attribute::zero(element))
        };
        let coefficients: Option<Vec<Vec<Vec<i64>>>> =
            maps.iter().map(|map| (0..map.rank()).map(|axis| map.coefficients(axis)).collect()).collect();
        let suits_blas = element.is_one_of(&[Float::F32, Float::F64])
            && self.conversions.iter().all(Option::is_none)
            && candidate.fills().all(is_zero);
        let coefficients = coefficients.filter(|_| suits_blas);
        let bytes = coefficients.as_ref().and(element.bits()).map_or(0, |bits| bits / 8);

        let layouts: Vec<_> = operands.iter().map(|operand| builder.strided_metadata(*operand)).collect();
        let mut fields: Vec<Value> = self.sides.iter().map(|side| loops.count(builder, side).value).collect();
        fields.extend([bytes.into(), candidate.fills().count() as i64].map(|number| builder.index(number)));
        fields.extend(layouts.iter().map(|layout| layout.offset));
        fields.push(builder.index(loops.len() as i64));
        for index in 0..loops.len() {
            fields.push(loops.trips(builder, index).value);
            fields.extend(layouts.iter().enumerate().map(|(operand, layout)| {
                let axes = coefficients.iter().flat_map(|all| &all[operand]).zip(&layout.strides);
                let moving = axes.filter(|(axis, _)| axis[index] != 0);
                moving
                    .fold(builder.number(0), |sum, (axis, stride)| {
                        sum + builder.number(*stride) * axis[index]
                    })
                    .value
            }));
        }
        fields
    }
}

/// One factor, as a block sees it.
struct Factor<'a> {
    operand: usize,
    side: &'a [usize],
    conversion: Option<Op>,
    /// Along the side: where the tile starts, and where the matrix ends.
    start: Number,
    end: Number,
    /// In workgroup memory. Its rows are padded, so that a column is spread over all the banks.
    slab: Value,
}

impl Factor<'_> {
    /// Copies this thread's share of the slab that starts at `first` of `depth` terms. Zeros stand for what is missing.
    fn copy_slab(&self, nest: &Nest, batch: &Point, thread: Number, [first, depth]: [Number; 2]) {
        let (builder, element) = (first.builder, self.slab.ty().element());
        let is_deep = nest.loops.run_along_rows(&nest.loops.summed, nest.op.maps()[self.operand]);
        for round in 0..TILE * SLAB / THREADS {
            let cell = builder.number(thread) + round * THREADS;
            let (across, down) =
                if is_deep { (cell / SLAB, cell % SLAB) } else { (cell % TILE, cell / TILE) };
            let (position, term) = (across + self.start, down + first);
            let is_inside =
                position.compare(CmpIPredicate::Ult, self.end) & term.compare(CmpIPredicate::Ult, depth);
            let [position, term] = [position, term].map(|index| index.like(0).unless(is_inside, index));
            let mut value =
                nest.load(builder, &batch.at(self.side, position).at(&nest.loops.summed, term), self.operand);
            if let Some(conversion) = self.conversion {
                let copy = builder.copy(conversion);
                copy.set_operand(0, value);
                value = copy.result();
            }
            let value = arith::select(
                builder,
                is_inside.value,
                value,
                builder.constant(element, Attribute::zero(element)),
            );
            memref::store(builder, value, self.slab, &[down.value, across.value]);
        }
    }
}

pub(super) fn emit(lowering: &mut Lowering, builder: Builder, nest: &Nest) -> Result {
    let (product, element) =
        (Product::recognize(nest.op, &nest.loops).or_bug()?, nest.op.end.operand(0).ty());
    let [mut block, thread] = [Coordinate::BlockId, Coordinate::ThreadId]
        .map(|coordinate| builder.number(coordinate.along(lowering, builder, 0)));
    let workgroup = lowering.runtime_pointer(builder, "workgroup_memory", &[]);
    let slab_type = Type::memref(&[Some(SLAB), Some(TILE + 1)], element);
    let [columns, rows] = [1, 0].map(|operand| {
        let side = &product.sides[operand];
        let end = nest.loops.count(builder, side);
        let start = block % end.div_ceil(TILE) * TILE;
        block = block / end.div_ceil(TILE);
        let offset = builder.index(operand as i64 * slab_type.static_size() * 8);
        let slab = memory::view(builder, workgroup, offset, slab_type, &[]);
        Factor { operand, side, conversion: product.conversions[operand], start, end, slab }
    });
    let (batch, depth) =
        (nest.origin(builder).at(&product.batches, block), nest.loops.count(builder, &nest.loops.summed));
    let spacing = TILE / SQUARE;
    let [own_rows, own_columns] = [thread / spacing, thread % spacing]
        .map(|first| (0..SQUARE).map(|number| first + number * spacing).collect::<Vec<_>>());
    let zeros = vec![builder.constant(element, Attribute::zero(element)); (SQUARE * SQUARE) as usize];

    let multiply_slabs = |at: Builder, so_far: &[Value]| {
        let step = |inside: Builder, term: Number, so_far: &[Value]| {
            let [left, right] = [(&rows, &own_rows), (&columns, &own_columns)].map(|(factor, own)| {
                own.iter()
                    .map(|index| memref::load(inside, factor.slab, &[term.value, index.value]))
                    .collect::<Vec<_>>()
            });
            let pairs = left.iter().flat_map(|left| right.iter().map(move |right| (*left, *right)));
            pairs.zip(so_far).map(|((left, right), sum)| multiply_add(inside, left, right, *sum)).collect()
        };
        at.for_loop([at.index(0), at.index(SLAB), at.index(1)], so_far, step).results().collect()
    };
    let runs = builder.for_loop(
        [builder.index(0), depth.value, builder.index(RUN)],
        &zeros,
        |in_run, first, totals| {
            let bounds = [first.value, (first + RUN).min(depth).value, in_run.index(SLAB)];
            let run = in_run.for_loop(bounds, &zeros, |inside, first, so_far| {
                [&rows, &columns]
                    .into_iter()
                    .for_each(|factor| factor.copy_slab(nest, &batch, thread, [first, depth]));
                lowering.call_runtime(inside, "barrier", &[]);
                let sums = multiply_slabs(inside, so_far);
                lowering.call_runtime(inside, "barrier", &[]);
                sums
            });
            totals.iter().zip(run.results()).map(|(total, sum)| (in_run.number(*total) + sum).value).collect()
        },
    );

    let cells = own_rows.iter().flat_map(|row| own_columns.iter().map(move |column| (*row, *column)));
    for ((row, column), total) in cells.zip(runs.results()) {
        let (row, column) = (row + rows.start, column + columns.start);
        let [inside, _] = builder.branch(
            row.compare(CmpIPredicate::Ult, rows.end) & column.compare(CmpIPredicate::Ult, columns.end),
        );
        let point = batch.at(rows.side, inside.number(row)).at(columns.side, inside.number(column));
        nest.store(inside, &point, &[(inside.number(nest.initial(inside, &point)[0]) + total).value]);
    }
    Ok(())
}

fn multiply_add(builder: Builder, left: Value, right: Value, sum: Value) -> Value {
    let product = builder.number(left) * right;
    let result = (product + sum).value;
    if sum.ty().is_float() {
        [product.value, result]
            .into_iter()
            .filter_map(Value::producer)
            .for_each(|op| relax(op, FastMathFlags::Contract));
    }
    result
}
