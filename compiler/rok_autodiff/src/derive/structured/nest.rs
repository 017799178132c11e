//! Scalar code over the loops of a structured op, and the cutting of ops from it.

use indexmap::IndexMap;
use rok_ir::{Instruction, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::affine::{self, Affine, Map};
use crate::derive::reverse::Reverse;
use crate::derive::scalars::{prune, renew};
use crate::emit::{Call, Emitter, Extent};
use crate::hatch;

/// Where an operand of an adjoint op comes from.
#[derive(Clone, Copy)]
pub enum Source {
    /// It is saved only if some body reads it.
    Primal(Value),
    Ready(Value),
}

/// Scalar code over the loops of the op, from which several ops are cut.
#[derive(Clone)]
pub struct Nest {
    pub trips: Vec<Extent>,
    /// By the parameter that stands for its element.
    pub operands: IndexMap<Value, (Source, Map)>,
    /// By its stand-in, each value that the body reads from outside.
    pub captures: IndexMap<Value, Value>,
    pub instructions: Vec<Instruction>,
}

/// How the terms of the iterations make up an element of the result.
#[derive(Clone, Copy, PartialEq)]
pub enum Fold {
    Sum,
    /// Of `I64`s.
    Least,
}

impl Nest {
    pub fn element_of(&mut self, out: &mut Emitter, tensor: Value, map: &Map) -> Value {
        let param = out.fresh_element(tensor);
        self.operands.insert(param, (Source::Ready(tensor), map.clone()));
        param
    }

    pub fn write<T>(&mut self, out: &mut Emitter, fill: impl FnOnce(&mut Emitter) -> T) -> T {
        let (instructions, outcome) = out.detached(|out| fill(out));
        self.instructions.extend(instructions);
        outcome
    }

    /// The instructions that `term` needs, and all the values that those read.
    pub fn slice(&self, term: Value) -> (Vec<Instruction>, FxHashSet<Value>) {
        let (mut instructions, mut live) = (self.instructions.clone(), FxHashSet::from_iter([term]));
        prune(&mut instructions, &mut live);
        (instructions, live)
    }

    pub fn extents(&self, loops: &[usize]) -> Vec<Extent> {
        loops.iter().map(|number| self.trips[*number]).collect()
    }
}

impl Reverse<'_> {
    pub(super) fn fetch(&mut self, source: Source) -> Value {
        match source {
            Source::Primal(value) => self.primals.value(&mut self.out, value),
            Source::Ready(value) => value,
        }
    }

    /// An op whose result has an axis for each of `loops`. It folds `term` over the other loops.
    pub(super) fn cut(&mut self, nest: &Nest, term: Value, loops: &[usize], fold: Fold) -> Value {
        let (mut instructions, live) = nest.slice(term);
        let (mut params, mut operands, mut outer) = (vec![], vec![], FxHashMap::default());
        for (&stand_in, &value) in nest.captures.iter().filter(|(stand_in, _)| live.contains(*stand_in)) {
            outer.insert(stand_in, self.primals.value(&mut self.out, value));
        }
        for (&param, (source, map)) in nest.operands.iter().filter(|(param, _)| live.contains(*param)) {
            let value = self.fetch(*source);
            if self.out.types.is_tensor(self.out.type_of(value)) {
                let own = self.out.fresh_element(value);
                outer.insert(param, own);
                params.push(own);
                operands.push((value, map.clone()));
            } else {
                outer.insert(param, value);
            }
        }
        // Several ops are cut from the same instructions, so each needs values of its own.
        renew(&mut self.out, &mut instructions, &mut outer);
        let term = outer.get(&term).copied().unwrap_or(term);
        emit_op(&mut self.out, nest, Cut { params, operands, instructions, term }, loops, fold)
    }
}

/// The inputs and the body of one adjoint op.
struct Cut {
    params: Vec<Value>,
    operands: Vec<(Value, Map)>,
    instructions: Vec<Instruction>,
    term: Value,
}

fn emit_op(out: &mut Emitter, nest: &Nest, cut: Cut, loops: &[usize], fold: Fold) -> Value {
    let Cut { mut params, mut operands, mut instructions, term } = cut;
    let (extents, loop_count) = (nest.extents(loops), nest.trips.len());
    let (ty, is_reduction) = (out.tensor_type(&extents, out.type_of(term)), loops.len() < loop_count);
    if let ([(only, map)], false, true) = (&operands[..], is_reduction, params == [term])
        && let Some(given) = affine::distinct_loops(map).filter(|given| given.len() == loop_count)
    {
        if given == loops {
            return out.cast_tensor(*only, ty);
        }
        let order = loops.iter().filter_map(|number| given.iter().position(|it| it == number));
        let (attributes, empty) = (&[("permutation", hatch::list(order))], out.empty(ty, &extents));
        let call =
            Call { name: "linalg.transpose", groups: &[&[*only], &[empty]], attributes, ..Call::default() };
        return out.hatch(call, &[ty])[0];
    }
    // MLIR takes the trips of a loop from an axis that it alone indexes.
    for number in (0..loop_count).filter(|number| !loops.contains(number)) {
        if !operands.iter().any(|(_, map)| map.contains(&Affine::Loop(number))) {
            let extent = [nest.trips[number]];
            let bound = out.empty(out.tensor_type(&extent, Type::I8), &extent);
            params.push(out.fresh_element(bound));
            operands.push((bound, affine::of_loops([number])));
        }
    }
    let destination = match fold {
        _ if !is_reduction => out.empty(ty, &extents),
        Fold::Sum => out.zeros(ty, &extents),
        Fold::Least => {
            let greatest = out.integer(i64::MAX);
            out.filled(ty, &extents, greatest)
        }
    };
    let so_far = out.fresh_element(destination);
    let (ending, ()) = out.detached(|out| {
        let new = match fold {
            _ if !is_reduction => term,
            Fold::Sum => out.add(so_far, term),
            Fold::Least => out.op("arith.minsi", &[so_far, term], Type::I64),
        };
        out.yield_values(&[new]);
    });
    instructions.extend(ending);
    params.push(so_far);
    operands.push((destination, affine::of_loops(loops.iter().copied())));
    out.generic(loop_count, &operands, 1, (params, instructions))[0]
}
