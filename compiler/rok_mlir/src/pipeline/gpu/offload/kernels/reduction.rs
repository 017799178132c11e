//! A reduction whose terms may be combined in any order.
//!
//! A team shares the terms of each output. Where there are few outputs, several blocks do, and a second launch of the
//! same kernel combines what they leave.

use super::nest::Nest;
use super::team::Team;
use super::{Copied, Schedule};
use crate::ir::arith::CmpIPredicate;
use crate::ir::{Attribute, Builder, Float, Number, Op, OpName, OrBug, Result, Type, Value, arith};
use crate::pipeline::gpu::Coordinate;
use crate::pipeline::lowering::Lowering;
use crate::pipeline::parallel::Record;
use crate::pipeline::structured::Structured;

/// The runtime has room for this many partial results of each thread.
const MAX_DESTINATIONS: usize = 4;

/// The op that takes one more term into a destination.
#[derive(Clone, Copy)]
pub(in crate::pipeline::gpu::offload) struct Combiner {
    name: OpName,
    term: Value,
}

/// One for each destination. Absent unless all are associative and commutative, but for rounding.
pub(in crate::pipeline::gpu::offload) fn combiners(op: Structured) -> Option<Vec<Combiner>> {
    let combiner = |(so_far, yielded): (Value, Value)| {
        let step = yielded.producer().filter(|step| identity(step.name(), yielded.ty()).is_some())?;
        let [only] = so_far.uses()[..] else { return None };
        (only.op == step && yielded.uses().len() == 1)
            .then(|| Combiner { name: step.name(), term: step.operand(1 - only.index) })
    };
    let steps = op.body.arguments().skip(op.inputs().len()).zip(op.end.operands());
    let found: Vec<Combiner> = steps.map(combiner).collect::<Option<_>>()?;
    Some(found).filter(|found| found.len() == op.destinations().len() && found.len() <= MAX_DESTINATIONS)
}

fn identity(name: OpName, ty: Type) -> Option<Attribute> {
    Some(match name {
        arith::ADDF => Attribute::float(ty, -0.0),
        arith::MULF => Attribute::float(ty, 1.0),
        arith::MAXIMUMF => Attribute::float(ty, f64::NEG_INFINITY),
        arith::MINIMUMF => Attribute::float(ty, f64::INFINITY),
        arith::MAXNUMF | arith::MINNUMF => Attribute::float(ty, f64::NAN),
        arith::ADDI | arith::ORI | arith::XORI | arith::MAXUI => Attribute::zero(ty),
        arith::MULI => Attribute::from_bits(ty, &[1])?,
        arith::ANDI | arith::MINUI => Attribute::integer(ty, -1),
        arith::MAXSI | arith::MINSI => Attribute::signed_bound(ty, name == arith::MINSI),
        _ => return None,
    })
}

/// A reduction in its kernel, whose body now yields its terms.
struct Reduction<'a> {
    nest: &'a Nest<'a>,
    names: Vec<OpName>,
    /// Of the types to compute in.
    identities: Vec<Value>,
}

impl<'a> Reduction<'a> {
    fn new(builder: Builder, nest: &'a Nest<'a>) -> Result<Reduction<'a>> {
        let combiners = combiners(nest.op).or_bug()?;
        let mut identities = Vec::new();
        for (index, Combiner { name, term }) in combiners.iter().enumerate() {
            let step = nest.op.end.operand(index).producer().or_bug()?;
            nest.op.end.set_operand(index, *term);
            step.erase();
            let is_narrow = term.ty().is_one_of(&[Float::F16, Float::BF16]);
            let ty = if is_narrow { Type::float(builder.context(), Float::F32) } else { term.ty() };
            identities.push(builder.constant(ty, identity(*name, ty).or_bug()?));
        }
        Ok(Reduction { nest, names: combiners.iter().map(|combiner| combiner.name).collect(), identities })
    }

    fn op(&self) -> Op {
        self.nest.op.op
    }

    /// Each result has the type of its left side.
    fn combine(&self, builder: Builder, left: &[Value], right: &[Value]) -> Vec<Value> {
        let one = |(name, (left, right)): (&OpName, (&Value, &Value))| {
            builder.value(*name, &[*left, builder.resize_float(*right, left.ty())], left.ty())
        };
        self.names.iter().zip(left.iter().zip(right)).map(one).collect()
    }

    /// Combines this lane's share of `count` terms.
    fn gather(
        &self,
        builder: Builder,
        team: &Team,
        count: Number,
        term: impl Fn(Number) -> Vec<Value>,
    ) -> Vec<Value> {
        team.share(builder, count, &self.identities, |inside, positions, so_far| {
            let masked = positions.iter().map(|(position, is_inside)| {
                let or_identity = |(term, identity): (Value, &Value)| {
                    arith::select(
                        inside,
                        is_inside.value,
                        inside.resize_float(term, identity.ty()),
                        *identity,
                    )
                };
                term(*position).into_iter().zip(&self.identities).map(or_identity).collect::<Vec<_>>()
            });
            let few = masked.reduce(|left, right| self.combine(inside, &left, &right)).unwrap_or_default();
            self.combine(inside, so_far, &few)
        })
    }

    fn gather_terms(&self, builder: Builder, team: &Team) -> Vec<Value> {
        let loops = &self.nest.loops;
        let output = self.nest.origin(builder).at(&loops.parallel, builder.number(team.output));
        self.gather(builder, team, loops.count(builder, &loops.summed), |position| {
            self.nest.evaluate(position.builder, &output.at(&loops.summed, position), &[])
        })
    }

    fn finish(&self, builder: Builder, team: &Team, totals: &[Value]) {
        let output = self.nest.origin(builder).at(&self.nest.loops.parallel, builder.number(team.output));
        let initial = self.nest.initial(builder, &output);
        let results = self.combine(builder, totals, &initial).into_iter().zip(initial);
        let results: Vec<Value> =
            results.map(|(result, like)| builder.resize_float(result, like.ty())).collect();
        self.nest.store(builder, &output, &results);
    }
}

/// Reduces the team's own line.
pub(super) fn emit_line(lowering: &mut Lowering, builder: Builder, team: &Team, nest: &Nest) -> Result {
    let reduction = Reduction::new(builder, nest)?;
    let partial = reduction.gather_terms(builder, team);
    let totals =
        team.reduce(lowering, builder, reduction.op(), &partial, |at, a, b| reduction.combine(at, a, b))?;
    reduction.finish(team.leader(builder), team, &totals);
    Ok(())
}

pub(super) fn emit(lowering: &mut Lowering, builder: Builder, schedule: &Schedule, op: &Copied) -> Result {
    let nest = Nest::new(op)?;
    let reduction = Reduction::new(builder, &nest)?;
    let outputs = nest.loops.count(builder, &nest.loops.parallel);
    let team = Team::new(lowering, builder, schedule, outputs, op.is_adjacent);
    let (record, part) =
        (Record::of(op.op, &reduction.identities)?, Coordinate::BlockId.along(lowering, builder, 1));
    let slot =
        |at: Builder, part: Value| record.nth(at, schedule.scratch, at.number(part) * outputs + team.output);

    let types: Vec<Type> = reduction.identities.iter().map(|identity| identity.ty()).collect();
    let sharing = team.as_part(builder.number(part), schedule.parts);
    let partial = builder.choose(
        schedule.is_combining.value,
        &types,
        |second| {
            reduction.gather(second, &team, schedule.parts, |it| {
                record.load(it.builder, slot(it.builder, it.value))
            })
        },
        |first| reduction.gather_terms(first, &sharing),
    );
    let totals = team.reduce(lowering, builder, op.op, &partial, |at, a, b| reduction.combine(at, a, b))?;
    let is_last = schedule.is_combining | schedule.parts.compare(CmpIPredicate::Eq, 1);
    let [last, earlier] = team.leader(builder).branch(is_last);
    reduction.finish(last, &team, &totals);
    record.store(earlier, slot(earlier, part), &totals);
    Ok(())
}
