//! Splits a reduction to a single element: each chunk makes a total of its own, and these are combined in order.

use super::{Cut, MAX_CHUNKS, Plan};
use crate::ir::{Builder, Number, OpName, Result, Type, Value, arith, memref};
use crate::pipeline::parallel::record::Record;
use crate::pipeline::structured::Structured;

/// What a chunk's total starts from.
#[derive(Clone, Copy)]
enum Start {
    Integer(i64),
    Float(f64),
    /// For an idempotent op, such as `max`.
    Destination,
}

pub(super) struct Total {
    destination: Value,
    combiner: OpName,
    start: Start,
}

impl Total {
    pub(super) fn recognize(op: Structured) -> Option<Self> {
        let [destination] = op.destinations()[..] else { return None };
        let (step, accumulator) = (op.end.operand(0).producer()?, op.body.arguments().last()?);
        let start = match step.name() {
            arith::ADDI | arith::XORI => Start::Integer(0),
            arith::MULI => Start::Integer(1),
            arith::ADDF => Start::Float(-0.0),
            arith::MULF => Start::Float(1.0),
            arith::MAXSI | arith::MAXUI | arith::MAXIMUMF | arith::MAXNUMF | arith::ANDI | arith::ORI => {
                Start::Destination
            }
            arith::MINSI | arith::MINUI | arith::MINIMUMF | arith::MINNUMF => Start::Destination,
            _ => return None,
        };
        let is_only_use = matches!(accumulator.uses()[..], [only] if only.op == step);
        let is_scalar = destination.ty().rank() == 0 && accumulator.ty().bits().is_some();
        // Adding up the chunks in 16 bits would lose most of the digits.
        let is_too_narrow = step.is(arith::ADDF) && accumulator.ty().bits() < Some(32);
        (is_only_use && is_scalar && !is_too_narrow).then(|| Total {
            destination,
            combiner: step.name(),
            start,
        })
    }

    /// Gives the first iteration of the chunk.
    pub(super) fn split(&self, plan: &Plan, cuts: &[Vec<Cut>]) -> Result<Number> {
        let (before, after) = (Builder::before(plan.op), Builder::after(plan.op));
        let element = self.destination.ty().element();
        let (record, start) = (Record::new(plan.op, [element])?, self.start(before, element));
        let partials = record.on_stack(before, MAX_CHUNKS);

        let (chunk, begin) = plan.apply(cuts);
        let (opening, closing) = (Builder::before(plan.op), Builder::after(plan.op));

        let own = opening.allocate_on_stack(Type::memref(&[], element));
        memref::store(opening, start, own, &[]);
        plan.op.set_operand(cuts.len() - 1, own);
        record.store(closing, record.nth(closing, partials, chunk), &[memref::load(closing, own, &[])]);

        let (chunk, body) = after.repeat(plan.count);
        let terms = [
            memref::load(body, self.destination, &[]),
            record.load(body, record.nth(body, partials, chunk))[0],
        ];
        memref::store(body, body.value(self.combiner, &terms, element), self.destination, &[]);
        Ok(begin)
    }

    fn start(&self, builder: Builder, element: Type) -> Value {
        match self.start {
            Start::Integer(value) => builder.integer(element, value),
            Start::Float(value) => builder.float(element, value),
            Start::Destination => memref::load(builder, self.destination, &[]),
        }
    }
}
