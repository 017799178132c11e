//! Writes `C += A * B` or `C = A * B` for operands that are too small, or too little reused, to repay packing.
//!
//! The kernel is written in vector ops at once, which is much quicker to compile than running a schedule.

use super::nest::Layout;
use super::registers::Registers;
use crate::ir::{Result, Type};

/// Each row of a tile also takes a general register, for its address in A.
const TALLEST_TILE: i64 = 8;

/// Enough sums to keep the multipliers busy while each waits for its last result.
const SUMS_IN_FLIGHT: i64 = 8;

/// Unrolling gains nothing here, and takes long to compile.
const ROLLED: &str = "{loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}";

/// The rows, the columns and the steps of the sum.
pub(super) type Shape = [i64; 3];

/// The kernel for one shape, or else for any. Its last parameter says whether to ignore what C held.
pub(super) fn function(
    symbol: &str,
    shape: Option<Shape>,
    element: Type,
    registers: Registers,
) -> Result<String> {
    let (strided, matrix) = (Layout::Strided.matrix_of(element)?, Layout::ContiguousRows.matrix_of(element)?);
    let writer = Writer { element, lanes: registers.lanes, strided, matrix };
    let (panels, passthrough, [rows, columns, steps]) = match shape {
        Some(shape) => (
            Panel::for_shape(shape, registers),
            "",
            shape.map(|side| format!("arith.constant {side} : index")),
        ),
        None => (
            Panel::for_any_shape(registers),
            "\"noinline\"",
            [("%c, %zero", matrix), ("%c, %one", matrix), ("%a, %one", strided)]
                .map(|(axis, ty)| format!("memref.dim {axis} : {ty}")),
        ),
    };
    let stages = panels.iter().map(|panel| {
        let width = panel.vectors * registers.lanes;
        let least = if panel.is_masked { width - registers.lanes + 1 } else { width };
        Stage { least, stride: width, body: writer.panel(panel) }
    });
    Ok(format!(
        "func.func private @{symbol}(%a: {strided}, %b: {matrix}, %c: {matrix}, %overwrites: i1)
             attributes {{llvm.linkage = #llvm.linkage<internal>, passthrough = [{passthrough}]}} {{
           %zero = arith.constant 0 : index
           %one = arith.constant 1 : index
           %lanes = arith.constant {} : index
           %zeros = arith.constant dense<{}> : {}
           %rows = {rows}
           %columns = {columns}
           %steps = {steps}
           %last_row = arith.subi %rows, %one : index
           {}
           return
         }}",
        registers.lanes,
        if element.is_float() { "0.0" } else { "0" },
        writer.vector(),
        sweep("%column", "%columns", stages)
    ))
}

/// Columns of C, some registers wide.
struct Panel {
    vectors: i64,
    /// Whether the last register may reach past the last column.
    is_masked: bool,
    /// The heights of its tiles, from the tallest down.
    heights: Vec<i64>,
}

impl Panel {
    fn for_shape([rows, columns, _]: Shape, registers: Registers) -> Vec<Panel> {
        let div_ceil = |count: i64, size: i64| (count + size - 1) / size;
        let widest = registers.widest_tile();
        let widths = [columns.min(widest) / widest * widest, columns % widest];
        let panel = |width: i64| {
            let vectors = div_ceil(width, registers.lanes);
            let tiles = div_ceil(rows, tallest_tile(vectors, registers));
            Panel { vectors, is_masked: width % registers.lanes != 0, heights: vec![div_ceil(rows, tiles)] }
        };
        widths.into_iter().filter(|width| *width > 0).map(panel).collect()
    }

    fn for_any_shape(registers: Registers) -> Vec<Panel> {
        let widest = registers.widest_tile() / registers.lanes;
        let panel = |(vectors, is_masked): (i64, bool)| {
            let tall = tallest_tile(vectors, registers);
            let short = (tall / 2).min((SUMS_IN_FLIGHT + vectors - 1) / vectors);
            Panel { vectors, is_masked, heights: vec![tall, short] }
        };
        // Two passes of one register each would load an element of A for every multiplication.
        let masked = (1..=(widest - 1).max(2)).rev().map(|vectors| (vectors, true));
        [(widest, false)].into_iter().chain(masked).map(panel).collect()
    }
}

fn tallest_tile(vectors: i64, registers: Registers) -> i64 {
    (registers.accumulators / vectors).min(TALLEST_TILE)
}

/// A loop that goes on while `least` positions remain.
struct Stage {
    least: i64,
    stride: i64,
    body: String,
}

/// Moves `index` from zero to `end`, each stage going on from where the one before stopped.
fn sweep(index: &str, end: &str, stages: impl Iterator<Item = Stage>) -> String {
    let mut start = "%zero".to_string();
    let stage = |(number, Stage { least, stride, body }): (usize, Stage)| {
        let from = std::mem::replace(&mut start, format!("{index}_after{number}"));
        format!(
            "{index}_stride{number} = arith.constant {stride} : index
             {index}_margin{number} = arith.constant {} : index
             {index}_end{number} = arith.subi {end}, {index}_margin{number} : index
             {start} = scf.for {index} = {from} to {index}_end{number} step {index}_stride{number}
                 iter_args({index}_here = {from}) -> index {{
               {body}
               {index}_next = arith.addi {index}, {index}_stride{number} : index
               scf.yield {index}_next : index
             }} {ROLLED}\n",
            least - 1
        )
    };
    stages.enumerate().map(stage).collect()
}

struct Writer {
    element: Type,
    lanes: i64,
    strided: Type,
    matrix: Type,
}

impl Writer {
    fn vector(&self) -> String {
        format!("vector<{}x{}>", self.lanes, self.element)
    }

    fn mask(&self) -> String {
        format!("vector<{}xi1>", self.lanes)
    }

    fn panel(&self, panel: &Panel) -> String {
        let columns = lines(0..panel.vectors, |part| {
            format!(
                "%across{part} = arith.constant {} : index
                 %column{part} = arith.addi %column, %across{part} : index",
                part * self.lanes
            )
        });
        let stages = panel.heights.iter().enumerate().map(|(number, &height)| {
            let is_last = number + 1 == panel.heights.len();
            Stage {
                least: if is_last { 1 } else { height },
                stride: height,
                body: self.tile(panel, height, is_last),
            }
        });
        format!(
            "{columns}
             %left = arith.subi %columns, %column{} : index
             {}
             {}",
            panel.vectors - 1,
            self.define_mask(),
            sweep("%top", "%rows", stages)
        )
    }

    /// Compares numbers as wide as the elements. Without AVX-512, LLVM would narrow the 64-bit comparison of
    /// `vector.create_mask` again at every step.
    fn define_mask(&self) -> String {
        let number = format!("i{}", self.element.bits().unwrap_or(32));
        let numbers = format!("vector<{}x{number}>", self.lanes);
        let positions: Vec<i64> = (0..self.lanes).collect();
        format!(
            "%used = arith.minsi %left, %lanes : index
             %limit = arith.index_cast %used : index to {number}
             %limits = vector.broadcast %limit : {number} to {numbers}
             %positions = arith.constant dense<{positions:?}> : {numbers}
             %mask = arith.cmpi slt, %positions, %limits : {numbers}"
        )
    }

    /// Rows past the end repeat the last one. All loads come before any store, so each stores the same sums.
    fn tile(&self, panel: &Panel, height: i64, may_overhang: bool) -> String {
        let (Writer { element, strided, .. }, vector) = (self, self.vector());
        let sums = 0..height * panel.vectors;
        let place = |sum: i64| (format!("%row{}", sum / panel.vectors), sum % panel.vectors);
        let list = |item: &dyn Fn(i64) -> String| sums.clone().map(item).collect::<Vec<_>>().join(", ");
        let (count, types) = (sums.end, list(&|_| vector.clone()));
        let rows = lines(0..height, |row| {
            let (down, sum) = (
                format!("%down{row} = arith.constant {row} : index"),
                format!("arith.addi %top, %down{row} : index"),
            );
            if may_overhang && row > 0 {
                format!("{down}\n%past{row} = {sum}\n%row{row} = arith.minsi %past{row}, %last_row : index")
            } else {
                format!("{down}\n%row{row} = {sum}")
            }
        });
        let loads = lines(sums.clone(), |sum| format!("%old{sum} = {}", self.load(panel, "%c", place(sum))));
        let line = lines(0..panel.vectors, |part| {
            format!("%line{part} = {}", self.load(panel, "%b", ("%step".into(), part)))
        });
        let products = lines(0..height, |row| {
            format!(
                "%factor{row} = memref.load %a[%row{row}, %step] : {strided}
                 %splat{row} = vector.broadcast %factor{row} : {element} to {vector}
                 {}",
                lines(0..panel.vectors, |part| self.multiply_add(row * panel.vectors + part, row, part))
            )
        });
        format!(
            "{rows}
             %starts:{count} = scf.if %overwrites -> ({types}) {{
               scf.yield {} : {types}
             }} else {{
               {loads}
               scf.yield {} : {types}
             }}
             %sums:{count} = scf.for %step = %zero to %steps step %one iter_args({}) -> ({types}) {{
               {line}
               {products}
               scf.yield {} : {types}
             }} {ROLLED}
             {}",
            list(&|_| "%zeros".into()),
            list(&|sum| format!("%old{sum}")),
            list(&|sum| format!("%sum{sum} = %starts#{sum}")),
            list(&|sum| format!("%next{sum}")),
            lines(sums.clone(), |sum| self.store(panel, sum, place(sum)))
        )
    }

    fn load(&self, panel: &Panel, from: &str, (row, part): (String, i64)) -> String {
        let (at, matrix, vector) = (format!("{from}[{row}, %column{part}]"), self.matrix, self.vector());
        if panel.is_masked && part == panel.vectors - 1 {
            format!(
                "vector.maskedload {at}, %mask, %zeros : {matrix}, {}, {vector} into {vector}",
                self.mask()
            )
        } else {
            format!("vector.load {at} : {matrix}, {vector}")
        }
    }

    fn store(&self, panel: &Panel, sum: i64, (row, part): (String, i64)) -> String {
        let (at, matrix, vector) = (format!("%c[{row}, %column{part}]"), self.matrix, self.vector());
        if panel.is_masked && part == panel.vectors - 1 {
            format!("vector.maskedstore {at}, %mask, %sums#{sum} : {matrix}, {}, {vector}", self.mask())
        } else {
            format!("vector.store %sums#{sum}, {at} : {matrix}, {vector}")
        }
    }

    fn multiply_add(&self, sum: i64, row: i64, part: i64) -> String {
        let vector = self.vector();
        if self.element.is_float() {
            return format!("%next{sum} = vector.fma %splat{row}, %line{part}, %sum{sum} : {vector}");
        }
        format!(
            "%product{sum} = arith.muli %splat{row}, %line{part} : {vector}
             %next{sum} = arith.addi %product{sum}, %sum{sum} : {vector}"
        )
    }
}

fn lines(numbers: impl Iterator<Item = i64>, line: impl Fn(i64) -> String) -> String {
    numbers.map(|number| line(number) + "\n").collect()
}
