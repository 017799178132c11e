//! A `linalg` op as its loops, the indexing map of each operand, and a body.

mod named;

use rok_ir::{Body, HatchOp, HatchRegion, Instruction, Op, Type, Value};
use rok_ops::list_entries;

use crate::affine::{self, Map};
use crate::copier::Renaming;
use crate::emit::Emitter;
use crate::hatch;
use crate::rule::{Rule, Scope};
use crate::types::{Form, Types};
pub use named::Named;

pub struct Structured<'b> {
    pub op: &'b HatchOp,
    /// The inputs, and then the destinations if those are written.
    pub operands: Vec<Value>,
    pub inputs: usize,
    pub loop_count: usize,
    /// One for each input and each destination.
    pub maps: Vec<Map>,
    pub payload: Payload<'b>,
}

pub enum Payload<'b> {
    Region(&'b HatchRegion),
    Named(Named),
}

/// How the term of one iteration goes into its element of the destination.
#[derive(Clone, Copy, PartialEq)]
pub enum Combiner {
    /// No other iteration has that element.
    Write,
    Sum,
    /// The largest or the smallest term, of which ties share the adjoint.
    Extreme,
    /// The same, but the first of the ties gets all of it.
    FirstExtreme,
}

impl<'b> Structured<'b> {
    pub fn of(types: &Types, body: &Body, instruction: &'b Instruction) -> Option<Structured<'b>> {
        let Op::Hatch(op) = &instruction.op else { return None };
        let operands = hatch::operands(&instruction.op);
        let rank = |value: &Value| types.extents(body.value_types[value.index()]).len();
        let written = hatch::region(op, 0);
        let outputs = written.map_or(1, |region| hatch::yields(region).len());
        let output_rank = rank(instruction.results.first().or(operands.last())?);
        let identity = affine::of_loops(0..output_rank);
        let (maps, named) = match op.name.strip_prefix("linalg.")? {
            "generic" => (written_maps(op)?, None),
            "map" => (vec![identity; written?.params.len()], None),
            "reduce" => {
                let (rank, reduced) = (rank(operands.first()?), hatch::axes(op, "dimensions")?);
                let kept = affine::of_loops((0..rank).filter(|axis| !reduced.contains(axis)));
                ([vec![affine::of_loops(0..rank); outputs], vec![kept; outputs]].concat(), None)
            }
            name => named::describe(name, op, output_rank).map(|(maps, named)| (maps, Some(named)))?,
        };
        let payload = written.map(Payload::Region).or(named.map(Payload::Named))?;
        let inputs = maps.len().checked_sub(outputs)?;
        let loop_count = (0..)
            .take_while(|number| maps.iter().flatten().any(|axis| axis.as_loop() == Some(*number)))
            .count();
        let has_operands = operands.len() == maps.len()
            || (operands.len() == inputs && outputs == instruction.results.len());
        let has_ranks = operands.iter().zip(&maps).all(|(operand, map)| rank(operand) == map.len());
        (has_operands && has_ranks).then_some(Structured { op, operands, inputs, loop_count, maps, payload })
    }

    pub fn has_destinations(&self) -> bool {
        self.operands.len() == self.maps.len()
    }

    /// An operand and its axis whose extent is the number of trips of the loop. A static one comes first.
    pub fn bound(&self, types: &Types, body: &Body, number: usize) -> (Value, usize) {
        let axes = self.operands.iter().zip(&self.maps).flat_map(|(operand, map)| {
            (0..map.len())
                .filter(move |axis| map[*axis].as_loop() == Some(number))
                .map(move |axis| (*operand, axis))
        });
        let is_dynamic = |(operand, axis): &(Value, usize)| {
            types.extents(body.value_types[operand.index()])[*axis].is_none()
        };
        axes.min_by_key(is_dynamic).expect("each loop that was counted has an axis")
    }

    /// For each destination, its combiner and, in a written body, the term that it takes.
    pub fn combiners(&self) -> Option<Vec<(Combiner, Option<Value>)>> {
        let output_loops = affine::distinct_loops(&self.maps[self.inputs])?;
        let is_reduction = output_loops.len() < self.loop_count;
        let region = match self.payload {
            _ if self.maps[self.inputs..].iter().any(|map| *map != self.maps[self.inputs]) => return None,
            Payload::Named(named) => {
                return (!is_reduction || named.combiner() != Combiner::Write)
                    .then(|| vec![(named.combiner(), None)]);
            }
            Payload::Region(region) => region,
        };
        let mut uses = vec![];
        region
            .instructions
            .iter()
            .for_each(|outer| outer.walk(&mut |each| uses.extend(hatch::operands(&each.op))));
        let is_used_once = |value: Value| uses.iter().filter(|used| **used == value).count() == 1;
        let combiner = |(accumulator, yielded): (&Value, Value)| {
            if !is_reduction {
                return Some((Combiner::Write, Some(yielded)));
            }
            let last = &region.instructions.iter().find(|each| each.results[..] == [yielded])?.op;
            let term = match hatch::operands(last)[..] {
                [first, term] | [term, first] if first == *accumulator => term,
                _ => return None,
            };
            (is_used_once(*accumulator) && is_used_once(yielded)).then_some((combiner_of(last)?, Some(term)))
        };
        hatch::params(region)[self.inputs..].iter().zip(hatch::yields(region)).map(combiner).collect()
    }

    /// Whether its adjoints are structured ops too. Any other is expanded into loops.
    pub fn is_direct(&self, scope: Scope, body: &Body) -> bool {
        let is_tensor = |value: &Value| scope.types.is_tensor(body.value_types[value.index()]);
        let is_number = |value: &Value| scope.types.form(body.value_types[value.index()]) == Form::Number;
        let is_pure = match self.payload {
            Payload::Region(region) => is_repeatable(scope, body, hatch::split_terminator(region).0),
            Payload::Named(_) => true,
        };
        let is_simple = |combiners: Vec<(Combiner, _)>| {
            combiners.len() == 1
                || combiners.iter().all(|(it, _)| matches!(it, Combiner::Write | Combiner::Sum))
        };
        self.has_destinations()
            && self.operands.iter().all(|operand| is_tensor(operand) || is_number(operand))
            && is_pure
            && self.combiners().is_some_and(is_simple)
    }

    /// Writes the body for one iteration, with no checks, and gives the term for each destination.
    pub fn terms(&self, out: &mut Emitter, values: &mut Renaming, elements: &[Value]) -> Vec<Value> {
        match self.payload {
            Payload::Named(named) => vec![named.term(out, self.op, elements)],
            Payload::Region(region) => {
                values.define(&hatch::params(region), elements);
                repeat(out, values, hatch::split_terminator(region).0);
                self.combiners()
                    .into_iter()
                    .flatten()
                    .filter_map(|(_, term)| Some(values.get(term?)))
                    .collect()
            }
        }
    }
}

fn written_maps(op: &HatchOp) -> Option<Vec<Map>> {
    let maps = list_entries(hatch::attribute(op, "indexing_maps")?)?;
    maps.into_iter().map(|text| Some(affine::parse(text)?.1)).collect()
}

fn combiner_of(op: &Op) -> Option<Combiner> {
    let name = match op {
        Op::Binary(rok_ir::BinaryOp::FloatAdd, ..) => "addf",
        Op::LlvmIntrinsic { name, .. } => name,
        other => hatch::name(other)?,
    };
    match name.rsplit('.').next()?.trim_end_matches('f') {
        "add" | "fadd" => Some(Combiner::Sum),
        "maximum" | "minimum" | "maxnum" | "minnum" => Some(Combiner::Extreme),
        _ => None,
    }
}

/// Whether running them again, later, gives the same scalars and does nothing else.
fn is_repeatable(scope: Scope, body: &Body, instructions: &[Instruction]) -> bool {
    instructions.iter().all(|instruction| {
        let is_scalar = |ty: Type| matches!(scope.types.form(ty), Form::Number | Form::Pointer);
        let is_pure = match &instruction.op {
            Op::If { then, otherwise, .. } => [then, otherwise]
                .iter()
                .all(|arm| arm.yields.is_none() || is_repeatable(scope, body, &arm.instructions)),
            Op::Load { access, .. } => access.alias_class == Some(scope.host.immutable_class),
            Op::Call { .. } | Op::Autodiff { .. } => scope.scalar_rule(&instruction.op) != Rule::Unknown,
            Op::Hatch(op) => {
                let pure = [
                    "arith.",
                    "math.",
                    "index.",
                    "linalg.index",
                    "tensor.extract",
                    "tensor.dim",
                    "affine.apply",
                ];
                pure.iter().any(|start| op.name.starts_with(start))
            }
            Op::Store { .. } | Op::Copy { .. } | Op::Fill { .. } | Op::CallIndirect { .. } => false,
            Op::Allocate { .. } | Op::SlotAddress(_) | Op::Atomic { .. } => false,
            _ => true,
        };
        is_pure && instruction.results.iter().all(|result| is_scalar(body.value_types[result.index()]))
    })
}

/// Copies instructions that have run once already, and so leaves out their checks.
fn repeat(out: &mut Emitter, values: &mut Renaming, instructions: &[Instruction]) {
    for instruction in instructions {
        match &instruction.op {
            Op::Assert { .. } => {}
            Op::If { condition, then, otherwise } => match (&then.yields, &otherwise.yields) {
                (Some(_), Some(_)) => {
                    let [then, otherwise] = [then, otherwise].map(|arm| {
                        let (instructions, ()) = out.detached(|out| repeat(out, values, &arm.instructions));
                        let yields = arm.yields.as_ref().map(|yields| values.all(yields).into());
                        Box::new(rok_ir::Arm { instructions, yields })
                    });
                    let op = Op::If { condition: values.get(*condition), then, otherwise };
                    let results = out.values(op, values.types(&instruction.results));
                    values.define(&instruction.results, &results);
                }
                _ => {
                    for arm in [then, otherwise] {
                        let Some(yields) = &arm.yields else { continue };
                        repeat(out, values, &arm.instructions);
                        values.define(&instruction.results, &values.all(yields));
                    }
                }
            },
            _ => values.copy(out, instruction),
        }
    }
}
