//! Writes `C += A * B` for one small shape. Everything is in the first-level cache, so nothing is packed.
//!
//! The kernel is written in vector ops at once: running a schedule for every shape would be slow to compile.

use std::ops::Range;

use super::nest::Layout;
use super::registers::Registers;
use crate::ir::{Result, Type};

/// Each row of a tile also takes a general register, for its address in A.
const TALLEST_TILE: i64 = 8;

#[derive(Clone, Copy)]
pub(super) struct SmallProduct {
    pub(super) rows: i64,
    pub(super) columns: i64,
    pub(super) steps: i64,
    /// Whether to ignore what C held.
    pub(super) overwrites: bool,
}

impl SmallProduct {
    pub(super) fn name(self) -> String {
        let SmallProduct { rows, columns, steps, overwrites } = self;
        format!("matmul_{rows}x{columns}x{steps}{}", if overwrites { "_afresh" } else { "" })
    }

    pub(super) fn function(self, symbol: &str, element: Type, registers: Registers) -> Result<String> {
        let (strided, matrix) =
            (Layout::Strided.matrix_of(element)?, Layout::ContiguousRows.matrix_of(element)?);
        let widest = registers.widest_tile();
        let rest = self.columns % widest;
        let whole = self.columns - rest;
        let panels: String = [(0..whole, widest), (whole..self.columns, rest)]
            .into_iter()
            .filter(|(span, _)| !span.is_empty())
            .map(|(span, columns)| {
                Panels { product: self, span, columns, element, strided, matrix }.text(registers)
            })
            .collect();
        Ok(format!(
            "func.func private @{symbol}(%a: {strided}, %b: {matrix}, %c: {matrix})
                 attributes {{llvm.linkage = #llvm.linkage<internal>}} {{
               %zero = arith.constant 0 : index
               %one = arith.constant 1 : index
               %rows = arith.constant {} : index
               %last_row = arith.subi %rows, %one : index
               %steps = arith.constant {} : index
               {panels}
               return
             }}",
            self.rows, self.steps
        ))
    }
}

/// Panels of one width, which together cover `span` of C's columns.
struct Panels {
    product: SmallProduct,
    span: Range<i64>,
    columns: i64,
    element: Type,
    strided: Type,
    matrix: Type,
}

impl Panels {
    /// LLVM takes a vector of any other width than a power of two apart on every trip of a loop.
    fn width(&self) -> i64 {
        self.columns.unsigned_abs().next_power_of_two().cast_signed()
    }

    fn vector(&self) -> String {
        format!("vector<{}x{}>", self.width(), self.element)
    }

    /// The least height that needs no more tiles than the tallest would.
    fn tile_height(&self, registers: Registers) -> i64 {
        let div_ceil = |count: i64, size: i64| (count + size - 1) / size;
        let tallest = (registers.accumulators / div_ceil(self.width(), registers.lanes)).min(TALLEST_TILE);
        div_ceil(self.product.rows, div_ceil(self.product.rows, tallest))
    }

    fn text(&self, registers: Registers) -> String {
        let (Range { start, end }, columns, width) = (&self.span, self.columns, self.width());
        let (vector, height) = (self.vector(), self.tile_height(registers));
        let zero = if self.element.is_float() { "0.0" } else { "0" };
        format!(
            "%start{start} = arith.constant {start} : index
             %end{start} = arith.constant {end} : index
             %columns{start} = arith.constant {columns} : index
             scf.for %column = %start{start} to %end{start} step %columns{start} {{
               %mask = vector.constant_mask [{columns}] : vector<{width}xi1>
               %zeros = arith.constant dense<{zero}> : {vector}
               %height = arith.constant {height} : index
               scf.for %top = %zero to %rows step %height {{ {} }}
             }}\n",
            self.tile(height)
        )
    }

    /// Rows past the end repeat the last one. All loads come before any store, so each stores the same sums.
    fn tile(&self, height: i64) -> String {
        let Panels { element, strided, matrix, .. } = self;
        let (vector, mask) = (self.vector(), format!("vector<{}xi1>", self.width()));
        let each = |separator, line: &dyn Fn(i64) -> String| {
            (0..height).map(line).collect::<Vec<_>>().join(separator)
        };
        let load = |from: &str, row: &str| {
            format!(
                "vector.maskedload {from}[{row}, %column], %mask, %zeros : {matrix}, {mask}, {vector} into {vector}"
            )
        };
        let always_inside = (self.product.rows - 1) % height;
        let rows = each("\n", &|row| {
            let down = format!("%down{row} = arith.constant {row} : index");
            let sum = format!("arith.addi %top, %down{row} : index");
            if row <= always_inside {
                format!("{down}\n%row{row} = {sum}")
            } else {
                format!("{down}\n%past{row} = {sum}\n%row{row} = arith.minui %past{row}, %last_row : index")
            }
        });
        let (loads, starts) = if self.product.overwrites {
            (String::new(), each(", ", &|row| format!("%sum{row} = %zeros")))
        } else {
            (
                each("\n", &|row| format!("%old{row} = {}", load("%c", &format!("%row{row}")))),
                each(", ", &|row| format!("%sum{row} = %old{row}")),
            )
        };
        let products = each("\n", &|row| {
            format!(
                "%factor{row} = memref.load %a[%row{row}, %step] : {strided}
                 %splat{row} = vector.broadcast %factor{row} : {element} to {vector}
                 {}",
                self.multiply_add(row)
            )
        });
        let stores = each("\n", &|row| {
            format!(
                "vector.maskedstore %c[%row{row}, %column], %mask, %sums#{row} : {matrix}, {mask}, {vector}"
            )
        });
        let (types, nexts) = (each(", ", &|_| vector.clone()), each(", ", &|row| format!("%next{row}")));
        format!(
            "{rows}
             {loads}
             %sums:{height} = scf.for %step = %zero to %steps step %one iter_args({starts}) -> ({types}) {{
               %line = {}
               {products}
               scf.yield {nexts} : {types}
             }}
             {stores}",
            load("%b", "%step")
        )
    }

    fn multiply_add(&self, row: i64) -> String {
        let vector = self.vector();
        if self.element.is_float() {
            return format!("%next{row} = vector.fma %splat{row}, %line, %sum{row} : {vector}");
        }
        format!(
            "%product{row} = arith.muli %splat{row}, %line : {vector}
             %next{row} = arith.addi %product{row}, %sum{row} : {vector}"
        )
    }
}
