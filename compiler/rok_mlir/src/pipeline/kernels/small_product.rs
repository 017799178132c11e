//! Gives a product with small static sides a microkernel for its own shape. Its batch loops stay around the call.

use super::contraction::{Conversions, DESTINATION, converted};
use super::microkernel::{self, Shape};
use super::nest::{Loop, Nest};
use super::registers::Registers;
use crate::ir::{Builder, Result, Value};
use crate::pipeline::lowering::{Lowering, Sharing};

/// The longest side, and the longest where a factor must be copied first.
const MAX_SIDE: i64 = 32;
const MAX_COPIED_SIDE: i64 = 16;

pub(super) struct SmallProduct {
    /// The batch loops.
    nest: Nest,
    conversions: Conversions,
    /// The operand that the rows index, then the one that the columns do.
    factors: [usize; 2],
    /// The rows, the columns and the steps.
    loops: [Loop; 3],
    shape: Shape,
}

impl SmallProduct {
    pub(super) fn recognize(nest: &Nest, conversions: Conversions) -> Option<Self> {
        let mut nest = nest.clone();
        let columns = nest.take(|nest, each| {
            nest.step(each, DESTINATION) == Some(1) && each.indexes(0) != each.indexes(1)
        })?;
        let [left, right] = if columns.indexes(1) { [0, 1] } else { [1, 0] };
        let rows =
            nest.take(|_, each| each.indexes(DESTINATION) && each.indexes(left) && !each.indexes(right));
        let steps = nest.take(|_, each| !each.indexes(DESTINATION) && each.indexes(0) && each.indexes(1))?;
        // With one row, a copy of a factor would cost as much as the product.
        let needs_no_copy = nest.step(&columns, right) == Some(1) && conversions == [None; 2];
        let loops = [rows.or_else(|| needs_no_copy.then(|| columns.once()))?, columns, steps];
        let longest = if needs_no_copy { MAX_SIDE } else { MAX_COPIED_SIDE };
        let side = |index: usize| loops[index].trips().filter(|trips| (1..=longest).contains(trips));
        let shape = [side(0)?, side(1)?, side(2)?];
        let is_batch = nest.loops.iter().all(|outer| outer.indexes(DESTINATION) || outer.trips() == Some(1));
        is_batch.then_some(SmallProduct { nest, conversions, factors: [left, right], loops, shape })
    }

    pub(super) fn emit(mut self, lowering: &mut Lowering, overwrites: bool) -> Result {
        let (builder, operands) = (Builder::before(self.nest.op), self.nest.operands.clone());
        let element = operands[DESTINATION].ty().element();
        let registers = Registers::of(element, lowering.settings);
        lowering.call_shared(builder, Sharing::SmallKernel, &operands, |_, body, parameters| {
            self.nest.operands = parameters.to_vec();
            let ((body, cursors), [rows, columns, steps]) = (self.nest.open(body), &self.loops);
            let matrix =
                |operand: usize, rows, columns| self.nest.matrix(body, &cursors[operand], rows, columns);
            let factor = |operand: usize, view: Value, fits: bool| match self.conversions[operand] {
                None if fits => view,
                conversion => converted(body, view, element, conversion),
            };
            let [left, right] = self.factors;
            let a = factor(left, matrix(left, rows, steps), true);
            let b = factor(right, matrix(right, steps, columns), self.nest.step(columns, right) == Some(1));
            microkernel::build(
                body,
                [a, b, matrix(DESTINATION, rows, columns)],
                self.shape,
                overwrites,
                registers,
            );
            Ok(())
        })
    }
}
