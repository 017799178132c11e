//! The microkernel for a product of one small shape. It computes `C += A * B` or `C = A * B`, in registers.

use super::registers::Registers;
use crate::ir::arith::CmpIPredicate;
use crate::ir::{Attribute, Builder, Number, Op, Type, Value, arith, memref, vector};

/// Each row of a tile also takes a general register, for its address in A.
const MAX_TILE_ROWS: i64 = 8;

/// Unrolling gains nothing here, and takes long to compile.
const ROLLED: &str = "#llvm.loop_annotation<unroll = <disable = true>>";

/// The rows, the columns and the steps of the sum.
pub(super) type Shape = [i64; 3];

/// The rows of B and C are contiguous.
pub(super) fn build(
    builder: Builder,
    [a, b, c]: [Value; 3],
    shape: Shape,
    overwrites: bool,
    registers: Registers,
) {
    let [rows, columns, steps] = shape.map(|side| builder.index(side));
    let (lanes, element) = (registers.lanes, c.ty().element());
    let zeros = builder.constant(Type::vector(&[lanes], element), Attribute::zero(element));
    let last_row = (builder.number(rows) - 1).value;
    let product = Product { a, b, c, overwrites, rows, last_row, columns, steps, lanes, zeros };
    let mut start = builder.index(0);
    for panel in Panel::for_shape(shape, registers) {
        let width = panel.vectors * lanes;
        let needed = if panel.is_masked { width - lanes + 1 } else { width };
        start = sweep(builder, [start, columns], needed, width, |column| product.panel(&panel, column));
    }
}

/// Columns of C, some registers wide.
struct Panel {
    vectors: i64,
    /// Whether the last register may reach past the last column.
    is_masked: bool,
    /// Of its tiles.
    height: i64,
}

impl Panel {
    fn for_shape([rows, columns, _]: Shape, registers: Registers) -> Vec<Panel> {
        let div_ceil = |count: i64, size: i64| (count + size - 1) / size;
        let widest = registers.widest_tile();
        let widths = [columns.min(widest) / widest * widest, columns % widest];
        let panel = |width: i64| {
            let vectors = div_ceil(width, registers.lanes);
            let tiles = div_ceil(rows, max_tile_rows(vectors, registers));
            Panel { vectors, is_masked: width % registers.lanes != 0, height: div_ceil(rows, tiles) }
        };
        widths.into_iter().filter(|width| *width > 0).map(panel).collect()
    }
}

fn max_tile_rows(vectors: i64, registers: Registers) -> i64 {
    (registers.accumulators / vectors).min(MAX_TILE_ROWS)
}

/// A loop from `start` that goes on while `needed` positions remain before `end`. Gives where it stopped.
fn sweep(
    builder: Builder,
    [start, end]: [Value; 2],
    needed: i64,
    stride: i64,
    body: impl FnOnce(Number),
) -> Value {
    let bounds = [start, (builder.number(end) - (needed - 1)).value, builder.index(stride)];
    let sweep = builder.for_loop(bounds, &[start], |_, position, _| {
        body(position);
        vec![(position + stride).value]
    });
    rolled(sweep).result()
}

fn rolled(op: Op) -> Op {
    op.set_attribute("loop_annotation", Attribute::fixed(op.context(), ROLLED));
    op
}

struct Product {
    a: Value,
    b: Value,
    c: Value,
    overwrites: bool,
    rows: Value,
    last_row: Value,
    columns: Value,
    steps: Value,
    lanes: i64,
    /// One register of them.
    zeros: Value,
}

/// The columns that one register holds.
#[derive(Clone, Copy)]
struct Strip {
    first: Value,
    mask: Option<Value>,
}

impl Product {
    fn panel(&self, panel: &Panel, column: Number) {
        let strip = |part| {
            let first = (column + part * self.lanes).value;
            let is_masked = panel.is_masked && part + 1 == panel.vectors;
            Strip { first, mask: is_masked.then(|| self.mask(column.like(self.columns) - first)) }
        };
        let strips: Vec<Strip> = (0..panel.vectors).map(strip).collect();
        // Rows past the end repeat the last one.
        let row = |top: Number, down| if down > 0 { (top + down).min(self.last_row) } else { top };
        sweep(column.builder, [column.builder.index(0), self.rows], 1, panel.height, |top| {
            let rows: Vec<Value> = (0..panel.height).map(|down| row(top, down).value).collect();
            self.microkernel(top.builder, &rows, &strips);
        });
    }

    /// Compares numbers as wide as the elements. Without AVX-512, LLVM would narrow the 64-bit comparison of
    /// `vector.create_mask` again at every step.
    fn mask(&self, columns_left: Number) -> Value {
        let (builder, bits) = (columns_left.builder, self.zeros.ty().element().bits().unwrap_or(32));
        let numbers = self.zeros.ty().with_integers(bits);
        let limit = columns_left.min(self.lanes).cast(arith::INDEX_CAST, numbers.element());
        let limits = vector::broadcast(builder, numbers, limit.value);
        let positions = Attribute::integer_vector(numbers.element(), &Vec::from_iter(0..self.lanes as u64));
        arith::cmpi(builder, arith::constant(builder, numbers, positions), limits, CmpIPredicate::Slt)
    }

    /// Keeps one tile of C in registers. All loads come before any store, so a repeated row stores the same sums.
    fn microkernel(&self, builder: Builder, rows: &[Value], strips: &[Strip]) {
        let cells: Vec<(Value, Strip)> =
            rows.iter().flat_map(|row| strips.iter().map(|strip| (*row, *strip))).collect();
        let start = |cell: &(Value, Strip)| {
            if self.overwrites { self.zeros } else { self.load(builder, self.c, *cell) }
        };
        let starts: Vec<Value> = cells.iter().map(start).collect();
        let sums = builder.for_loop(
            [builder.index(0), self.steps, builder.index(1)],
            &starts,
            |body, step, sums| {
                let line: Vec<Value> =
                    strips.iter().map(|strip| self.load(body, self.b, (step.value, *strip))).collect();
                let mut next = Vec::new();
                for (row, sums) in rows.iter().zip(sums.chunks(strips.len())) {
                    let factor = vector::broadcast(
                        body,
                        self.zeros.ty(),
                        memref::load(body, self.a, &[*row, step.value]),
                    );
                    next.extend(
                        line.iter().zip(sums).map(|(part, sum)| multiply_add(body, factor, *part, *sum)),
                    );
                }
                next
            },
        );
        for (sum, (row, Strip { first, mask })) in rolled(sums).results().zip(cells) {
            match mask {
                Some(mask) => *vector::maskedstore(builder, self.c, &[row, first], mask, sum),
                None => *vector::store(builder, sum, self.c, &[row, first]),
            };
        }
    }

    fn load(&self, builder: Builder, matrix: Value, (row, Strip { first, mask }): (Value, Strip)) -> Value {
        match mask {
            Some(mask) => {
                vector::maskedload(builder, self.zeros.ty(), matrix, &[row, first], mask, self.zeros)
            }
            None => vector::load(builder, self.zeros.ty(), matrix, &[row, first]),
        }
    }
}

fn multiply_add(builder: Builder, left: Value, right: Value, sum: Value) -> Value {
    if sum.ty().element().is_float() {
        vector::fma(builder, left, right, sum)
    } else {
        (builder.number(left) * right + sum).value
    }
}
