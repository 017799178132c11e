//! Splits a reduction to a single element: each chunk makes a total of its own, and these are combined in order.

use super::{MOST_CHUNKS, Plan};
use crate::ir::{Attribute, Builder, Result, Type, Value};
use crate::pipeline::parallel::index::Index;
use crate::pipeline::parallel::record::Record;
use crate::pipeline::structured::Structured;

/// What a chunk's total starts from.
#[derive(Clone, Copy)]
enum Start {
    Integer(i64),
    Float(f64),
    /// For an op to which a repeated term makes no difference.
    Destination,
}

pub(super) struct Total<'c> {
    destination: Value,
    combiner: &'c str,
    start: Start,
}

impl Total<'_> {
    pub(super) fn recognize(op: Structured) -> Option<Self> {
        let [destination] = op.destinations()[..] else { return None };
        let (step, accumulator) = (op.end.operand(0).producer()?, op.body.arguments().last()?);
        let start = match step.name().strip_prefix("arith.")? {
            "addi" | "xori" => Start::Integer(0),
            "muli" => Start::Integer(1),
            "addf" => Start::Float(-0.0),
            "mulf" => Start::Float(1.0),
            name if ["max", "min", "andi", "ori"].iter().any(|kind| name.starts_with(kind)) => {
                Start::Destination
            }
            _ => return None,
        };
        let is_only_use = matches!(accumulator.uses()[..], [only] if only.op == step);
        let is_scalar = destination.ty().extents().is_empty() && accumulator.ty().bits().is_some();
        // Adding up the chunks in 16 bits would lose most of the digits.
        let is_too_narrow = step.name() == "arith.addf" && accumulator.ty().bits() < Some(32);
        (is_only_use && is_scalar && !is_too_narrow).then(|| Total {
            destination,
            combiner: step.name(),
            start,
        })
    }

    /// Gives the first trip of the chunk.
    pub(super) fn split(&self, plan: &Plan, cuts: &[Vec<usize>]) -> Result<Index> {
        let (before, after) = (Builder::before(plan.op), Builder::after(plan.op));
        let element = self.destination.ty().element();
        let (record, start) = (Record::new(plan.op, [element])?, self.start(before, element));
        let partials = record.on_stack(before, MOST_CHUNKS);

        let (chunk, begin) = plan.apply(cuts)?;
        let (opening, closing) = (Builder::before(plan.op), Builder::after(plan.op));

        let ty = Type::parse(opening.context(), &format!("memref<{element}>"))?;
        let own = opening.allocate_on_stack(ty);
        opening.op("memref.store", &[start, own], &[], &[]);
        plan.op.set_operand(cuts.len() - 1, own);
        record.store(closing, record.nth(closing, partials, chunk)?, &[load(closing, own)]);

        let (chunk, body) = after.count_through(0, plan.count)?;
        let terms = [load(body, self.destination), record.load(body, record.nth(body, partials, chunk)?)[0]];
        body.op("memref.store", &[body.value(self.combiner, &terms, element), self.destination], &[], &[]);
        Ok(begin)
    }

    fn start(&self, builder: Builder, element: Type) -> Value {
        match self.start {
            Start::Integer(value) => builder.integer(element, value),
            Start::Float(value) => builder.constant(element, Attribute::float(element, value)),
            Start::Destination => load(builder, self.destination),
        }
    }
}

fn load(builder: Builder, scalar: Value) -> Value {
    builder.value("memref.load", &[scalar], scalar.ty().element())
}
