//! The adjoints of elementwise ops, and of the straight-line body of a structured op.

use indexmap::IndexMap;
use rok_ir::{Arm, Instruction, Op, Type, Value};
use rok_ops::derivatives::ZERO;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::emit::Emitter;
use crate::hatch;
use crate::rule::{Rule, Scope};

/// What `seed` adds to the adjoint of the operand at this position, whose type is `ty`.
pub fn contribution(
    out: &mut Emitter,
    rule: Rule,
    position: usize,
    ty: Type,
    seed: Value,
    primal: &mut dyn FnMut(&mut Emitter, Option<usize>) -> Value,
) -> Option<Value> {
    match rule {
        Rule::Identity => Some(seed),
        Rule::Select if position > 0 => {
            let condition = primal(out, Some(0));
            Some(out.masked(condition, position == 1, seed))
        }
        Rule::Elementwise(formulas) => {
            let value = out.formula(
                formulas.get(position).filter(|formula| **formula != ZERO)?,
                seed,
                &mut |out, at| primal(out, at),
            );
            Some(out.converted(value, ty))
        }
        _ => None,
    }
}

/// What an adjoint belongs to, in a body.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    Value(Value),
    /// The element that the `tensor.extract` with this result reads.
    Element(Value),
    /// One index of that element. This is no adjoint, but it leaves an arm in the same way.
    Index(Value, usize),
}

/// Reverses instructions that have just been written, so that their values are at hand.
pub struct Sweep<'s> {
    pub scope: Scope<'s>,
    pub adjoints: IndexMap<Owner, Value>,
    /// For each `Element`, the tensor that it is of.
    pub tensors: IndexMap<Value, Value>,
    /// Values that are cheaper to read than to compute again.
    pub stand_ins: FxHashMap<Value, Value>,
}

impl Sweep<'_> {
    pub fn add(&mut self, out: &mut Emitter, owner: Owner, contribution: Value) {
        let sum = self.adjoints.get(&owner).map_or(contribution, |so_far| out.add(*so_far, contribution));
        self.adjoints.insert(owner, sum);
    }

    pub fn run(&mut self, out: &mut Emitter, instructions: &[Instruction]) {
        for instruction in instructions.iter().rev() {
            let seeds: Vec<_> =
                instruction.results.iter().map(|it| self.adjoints.shift_remove(&Owner::Value(*it))).collect();
            match (&instruction.op, &seeds[..]) {
                (Op::If { condition, then, otherwise }, _) if seeds.iter().any(Option::is_some) => {
                    self.branch(out, *condition, [then, otherwise], &seeds);
                }
                (op, &[Some(seed)]) => self.instruction(out, op, instruction.results[0], seed),
                _ => {}
            }
        }
    }

    fn instruction(&mut self, out: &mut Emitter, op: &Op, result: Value, seed: Value) {
        let operands = hatch::operands(op);
        if hatch::name(op) == Some("tensor.extract") {
            self.tensors.insert(result, operands[0]);
            self.adjoints.insert(Owner::Element(result), seed);
            let indices = out.as_integers(&operands[1..]).into_iter().enumerate();
            return self.adjoints.extend(indices.map(|(axis, index)| (Owner::Index(result, axis), index)));
        }
        let is_same_bits =
            hatch::name(op) == Some("arith.bitcast") && out.type_of(operands[0]) == out.type_of(result);
        let rule = if is_same_bits { Rule::Identity } else { self.scope.scalar_rule(op) };
        for (position, &operand) in operands.iter().enumerate() {
            let ty = out.type_of(operand);
            let mut primal = |_: &mut Emitter, at: Option<usize>| {
                let value = at.map_or(result, |at| operands[at]);
                self.stand_ins.get(&value).copied().unwrap_or(value)
            };
            if let Some(Some(more)) =
                out.types.is_leaf(ty).then(|| contribution(out, rule, position, ty, seed, &mut primal))
            {
                self.add(out, Owner::Value(operand), more);
            }
        }
    }

    /// Each arm is computed again, and gives what it adds to every adjoint that either arm adds to.
    fn branch(&mut self, out: &mut Emitter, condition: Value, arms: [&Arm; 2], seeds: &[Option<Value>]) {
        let outer = std::mem::take(&mut self.adjoints);
        let swept = arms.map(|arm| {
            let (mut arm, mut names) = (arm.clone(), FxHashMap::default());
            renew(out, &mut arm.instructions, &mut names);
            let (instructions, ()) = out.detached(|out| {
                out.append(arm.instructions.iter().cloned());
                for (yielded, seed) in arm.yields.iter().flatten().zip(seeds) {
                    seed.iter().for_each(|seed| {
                        self.add(out, Owner::Value(*names.get(yielded).unwrap_or(yielded)), *seed)
                    });
                }
                self.run(out, &arm.instructions);
            });
            (instructions, std::mem::take(&mut self.adjoints))
        });
        self.adjoints = outer;
        let owners: IndexMap<Owner, Type> =
            swept.iter().flat_map(|(_, added)| added).map(|(owner, it)| (*owner, out.type_of(*it))).collect();
        let mut zero = |ty| if ty == Type::I64 { out.integer(0) } else { out.float(ty, 0.0) };
        let [then, otherwise] = swept.map(|(instructions, added)| {
            let yields =
                owners.iter().map(|(owner, ty)| added.get(owner).copied().unwrap_or_else(|| zero(*ty)));
            Box::new(Arm { instructions, yields: Some(yields.collect()) })
        });
        let results = out.values(Op::If { condition, then, otherwise }, owners.values().copied());
        owners.into_keys().zip(results).for_each(|(owner, more)| self.add(out, owner, more));
    }
}

/// Gives the instructions new results, which it adds to `names`, and has them read what `names` maps to.
pub fn renew(out: &mut Emitter, instructions: &mut [Instruction], names: &mut FxHashMap<Value, Value>) {
    for instruction in instructions.iter_mut() {
        instruction.walk_mut(&mut |each| {
            for result in &mut each.results {
                let new = out.code.fresh_value(out.code.type_of(*result));
                names.insert(std::mem::replace(result, new), new);
            }
        });
    }
    let rename = |value: &mut Value| *value = names.get(value).copied().unwrap_or(*value);
    instructions
        .iter_mut()
        .for_each(|outer| outer.walk_mut(&mut |each| each.op.for_each_operand_mut(rename)));
}

/// Drops what the `live` values do not need, and adds to them what they do. Nothing here has an effect.
pub fn prune(instructions: &mut Vec<Instruction>, live: &mut FxHashSet<Value>) {
    for mut instruction in std::mem::take(instructions).into_iter().rev() {
        let marks: Vec<_> = instruction.results.iter().map(|result| live.contains(result)).collect();
        if !marks.contains(&true) {
            continue;
        }
        if let Op::If { then, otherwise, .. } = &mut instruction.op {
            rok_ssa::retain_marked(&mut instruction.results, &marks);
            for arm in [then, otherwise] {
                arm.yields.iter_mut().for_each(|yields| rok_ssa::retain_marked(yields, &marks));
                live.extend(arm.yields.iter().flatten());
                prune(&mut arm.instructions, live);
            }
        }
        live.extend(hatch::operands(&instruction.op));
        instructions.push(instruction);
    }
    instructions.reverse();
}
