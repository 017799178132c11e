//! The adjoints of a `linalg` op, each of which is a `linalg.generic` over the same loops.
//!
//! Its body computes the original one again and reverses that. It writes through the indexing map of the operand, so
//! the loops that the map lacks become sums, and the adjoint of a product is a product.

use indexmap::IndexMap;
use rok_ir::{Comparison, Instruction, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::reverse::Reverse;
use super::scalars::{Owner, Sweep, prune, renew};
use crate::affine::{self, Affine, Map};
use crate::copier::Renaming;
use crate::emit::{Call, Emitter, Extent};
use crate::hatch;
use crate::structured::{Combiner, Payload, Structured};

/// Where an operand of an adjoint op comes from.
#[derive(Clone, Copy)]
enum Source {
    /// It is saved only if some body reads it.
    Primal(Value),
    Ready(Value),
}

/// Scalar code over the loops of the op, from which several ops are cut.
#[derive(Clone)]
struct Nest {
    trips: Vec<Extent>,
    /// By the parameter that stands for its element.
    operands: IndexMap<Value, (Source, Map)>,
    /// By its stand-in, each value that the body reads from outside.
    captures: IndexMap<Value, Value>,
    instructions: Vec<Instruction>,
}

/// How the terms of the iterations make up an element of the result.
#[derive(Clone, Copy, PartialEq)]
enum Fold {
    Sum,
    /// Of `I64`s.
    Least,
}

impl Nest {
    fn element_of(&mut self, out: &mut Emitter, tensor: Value, map: &Map) -> Value {
        let param = out.fresh_element(tensor);
        self.operands.insert(param, (Source::Ready(tensor), map.clone()));
        param
    }

    fn write<T>(&mut self, out: &mut Emitter, fill: impl FnOnce(&mut Emitter) -> T) -> T {
        let (instructions, outcome) = out.detached(|out| fill(out));
        self.instructions.extend(instructions);
        outcome
    }

    fn extents(&self, loops: &[usize]) -> Vec<Extent> {
        loops.iter().map(|number| self.trips[*number]).collect()
    }
}

impl Reverse<'_> {
    pub fn reverse_structured(&mut self, instruction: &Instruction) {
        let (types, body) = (self.scope.types, self.primals.plan.body);
        let op = Structured::of(types, body, instruction).expect("the analysis has read this op");
        let combiners = op.combiners().expect("the analysis has read this op");
        let seeds: Vec<_> = instruction.results.iter().map(|result| self.seed(*result)).collect();
        if seeds.iter().all(Option::is_none) {
            return;
        }
        let (mut nest, elements, terms) = self.repeat_body(&op, instruction);
        let (primal_count, result_map) = (nest.instructions.len(), &op.maps[op.inputs]);
        let (adjoints, tensors, stand_ins) = Default::default();
        let mut sweep = Sweep { scope: self.scope, adjoints, tensors, stand_ins };
        for (number, seed) in seeds.into_iter().enumerate().filter_map(|(number, seed)| Some((number, seed?)))
        {
            let (term, destination) = (terms[number], op.operands[op.inputs + number]);
            let result = self.out.fresh_element(seed);
            nest.operands.insert(result, (Source::Primal(instruction.results[number]), result_map.clone()));
            let seed_element = nest.element_of(&mut self.out, seed, result_map);
            let share = match combiners[number].0 {
                Combiner::Write => {
                    sweep.stand_ins.extend((!elements.contains(&term)).then_some((term, result)));
                    seed_element
                }
                Combiner::Sum => {
                    self.add_value(destination, seed);
                    seed_element
                }
                kind => self.share_of_extreme(&mut nest, &op, kind, [term, result, seed_element], seed),
            };
            nest.write(&mut self.out, |out| sweep.add(out, Owner::Value(term), share));
        }
        let primal = nest.instructions[..primal_count].to_vec();
        nest.write(&mut self.out, |out| sweep.run(out, &primal));
        if nest.trips.contains(&Extent::Static(0)) {
            return;
        }
        let operands = elements.iter().zip(op.operands.iter().zip(&op.maps));
        let no_axes = Map::new();
        let captures = nest.captures.iter().map(|(stand_in, value)| (stand_in, (value, &no_axes)));
        for (element, (&value, map)) in operands.chain(captures) {
            if let Some(&term) = sweep.adjoints.get(&Owner::Value(*element)).filter(|_| self.is_active(value))
            {
                let contribution = self.through_map(&nest, term, value, map);
                self.add_value(value, contribution);
            }
        }
        for (&read, stand_in) in &sweep.tensors {
            if let Some(&tensor) = nest.captures.get(stand_in).filter(|tensor| self.is_active(**tensor)) {
                let contribution = self.through_extract(&nest, &sweep.adjoints, read, tensor);
                self.add_value(tensor, contribution);
            }
        }
    }

    /// Gives the body, the parameter of each operand, and the term of each destination.
    fn repeat_body(&mut self, op: &Structured, instruction: &Instruction) -> (Nest, Vec<Value>, Vec<Value>) {
        let (types, body) = (self.scope.types, self.primals.plan.body);
        let trips = (0..op.loop_count).map(|number| op.bound(types, body, number));
        let trips = trips.map(|(operand, axis)| self.primals.extent(&mut self.out, operand, axis)).collect();
        let mut nest =
            Nest { trips, operands: IndexMap::new(), captures: IndexMap::new(), instructions: vec![] };
        for (&operand, map) in op.operands.iter().zip(&op.maps) {
            let param = self.out.fresh_value(types.element(self.primals.type_of(operand)));
            nest.operands.insert(param, (Source::Primal(operand), map.clone()));
        }
        let (elements, mut values): (Vec<_>, _) =
            (nest.operands.keys().copied().collect(), Renaming::new(body));
        if let Payload::Region(_) = op.payload {
            for value in hatch::inputs(instruction) {
                let stand_in = self.out.fresh_value(self.primals.type_of(value));
                values.define(&[value], &[stand_in]);
                nest.captures.insert(stand_in, value);
            }
        }
        let terms = nest.write(&mut self.out, |out| op.terms(out, &mut values, &elements));
        (nest, elements, terms)
    }

    /// The part of the seed that goes to one term of a maximum or a minimum. A destination that wins gets the rest.
    fn share_of_extreme(
        &mut self,
        nest: &mut Nest,
        op: &Structured,
        kind: Combiner,
        scalars: [Value; 3],
        seed: Value,
    ) -> Value {
        let ([term, result, seed_element], map) = (scalars, &op.maps[op.inputs]);
        let loops = affine::distinct_loops(map).unwrap_or_default();
        let (ty, window): (_, Vec<_>) =
            (self.out.type_of(term), (0..op.loop_count).filter(|it| !loops.contains(it)).collect());
        let counts = self.out.counts(&nest.extents(&window));
        let (wins, vote, place) = nest.write(&mut self.out, |out| {
            let (is_result, is_number) =
                (out.compare_floats("oeq", term, result), out.compare_floats("oeq", term, term));
            let (result_is_number, is_nan) = (out.compare_floats("oeq", result, result), out.not(is_number));
            let wins = out.select(result_is_number, is_result, is_nan);
            let indices: Vec<_> = window.iter().map(|number| out.loop_index(*number)).collect();
            let indices = out.as_integers(&indices);
            let place = out.position(&indices, &counts);
            let (winner, loser) = match kind {
                Combiner::FirstExtreme => (place, out.integer(i64::MAX)),
                _ => (out.float(Type::F32, 1.0), out.float(Type::F32, 0.0)),
            };
            (wins, out.select(wins, winner, loser), place)
        });
        let fold = if kind == Combiner::FirstExtreme { Fold::Least } else { Fold::Sum };
        let votes = self.cut(nest, vote, &loops, fold);
        let destination = op.operands[op.inputs];
        if self.is_active(destination) {
            let all = affine::of_loops(0..loops.len());
            let operands = [seed, votes, seed].map(|tensor| (tensor, all.clone()));
            let unclaimed = self.out.combine(loops.len(), &operands, |out, elements| {
                let nobody =
                    if fold == Fold::Least { out.integer(i64::MAX) } else { out.float(Type::F32, 0.0) };
                let equal = if fold == Fold::Least { Comparison::Equal } else { Comparison::FloatEqual };
                let is_unclaimed = out.compare(equal, elements[1], nobody);
                out.masked(is_unclaimed, true, elements[0])
            });
            self.add_value(destination, unclaimed);
        }
        let tally = nest.element_of(&mut self.out, votes, map);
        nest.write(&mut self.out, |out| {
            if fold == Fold::Least {
                let is_first = out.compare(Comparison::Equal, place, tally);
                return out.masked(is_first, true, seed_element);
            }
            let ties = out.converted(tally, ty);
            let share = out.arithmetic("arith.divf", &[seed_element, ties]);
            out.masked(wins, true, share)
        })
    }

    /// An op whose result has an axis for each of `loops`. It folds `term` over the other loops.
    fn cut(&mut self, nest: &Nest, term: Value, loops: &[usize], fold: Fold) -> Value {
        let (mut instructions, mut live) = (nest.instructions.clone(), FxHashSet::from_iter([term]));
        prune(&mut instructions, &mut live);
        let (mut params, mut operands, mut outer) = (vec![], vec![], FxHashMap::default());
        for (&stand_in, &value) in nest.captures.iter().filter(|(stand_in, _)| live.contains(*stand_in)) {
            outer.insert(stand_in, self.primals.value(&mut self.out, value));
        }
        for (&param, (source, map)) in nest.operands.iter().filter(|(param, _)| live.contains(*param)) {
            let value = match *source {
                Source::Primal(value) => self.primals.value(&mut self.out, value),
                Source::Ready(value) => value,
            };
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

    /// The contribution to an operand, or to a scalar from outside, whose element `term` is the adjoint of.
    fn through_map(&mut self, nest: &Nest, term: Value, operand: Value, map: &Map) -> Value {
        let ty = self.primals.type_of(operand);
        let extents = self.primals.extents(&mut self.out, operand);
        let is_unit = |(index, extent): &(&Affine, &Extent)| {
            **index == Affine::Constant(0) && **extent == Extent::Static(1)
        };
        let long_axes: Map =
            map.iter().zip(&extents).filter(|axis| !is_unit(axis)).map(|(index, _)| index.clone()).collect();
        if let Some(loops) = affine::distinct_loops(&long_axes) {
            let sums = self.cut(nest, term, &loops, Fold::Sum);
            return match self.out.types.is_tensor(ty) {
                false => self.out.extract(sums, &[]),
                true if long_axes.len() == map.len() => self.out.cast_tensor(sums, ty),
                true => self.out.reshape(sums, ty, &extents),
            };
        }
        // Several iterations reach one element, as the windows of a convolution do. The other loops are summed first.
        let last_axis = |number: &usize| map.iter().rposition(|index| index.uses(*number));
        let mut loops: Vec<_> = (0..nest.trips.len()).filter(|number| last_axis(number).is_some()).collect();
        loops.sort_by_key(|number| last_axis(number) == map.len().checked_sub(1));
        let (terms, out) = (self.cut(nest, term, &loops, Fold::Sum), &mut self.out);
        let buffer = out.buffer(&extents, out.types.element(ty), true);
        out.for_each(&nest.extents(&loops), |out, indices| {
            let mut all = vec![out.integer(0); nest.trips.len()];
            loops.iter().zip(indices).for_each(|(number, index)| all[*number] = *index);
            let place: Vec<_> = map.iter().map(|index| out.affine(index, &all)).collect();
            let (address, term) = (out.address(&buffer, &place), out.extract(terms, indices));
            out.add_at(address, term);
        });
        out.tensor_of(&buffer, ty, &extents)
    }

    /// The contribution to a tensor from outside, of which the body reads one element as `read`.
    fn through_extract(
        &mut self,
        nest: &Nest,
        adjoints: &IndexMap<Owner, Value>,
        read: Value,
        tensor: Value,
    ) -> Value {
        let (ty, extents) = (self.primals.type_of(tensor), self.primals.extents(&mut self.out, tensor));
        let (counts, loops): (_, Vec<_>) = (self.out.counts(&extents), (0..nest.trips.len()).collect());
        let indices: Vec<_> = (0..extents.len()).map(|axis| adjoints[&Owner::Index(read, axis)]).collect();
        let mut nest = nest.clone();
        let position = nest.write(&mut self.out, |out| out.position(&indices, &counts));
        let [terms, positions] =
            [adjoints[&Owner::Element(read)], position].map(|it| self.cut(&nest, it, &loops, Fold::Sum));
        let out = &mut self.out;
        let buffer = out.buffer(&extents, out.types.element(ty), true);
        out.for_each(&nest.trips, |out, indices| {
            let (term, position) = (out.extract(terms, indices), out.extract(positions, indices));
            let address = out.advanced(buffer.base, position, out.types.size(buffer.element));
            out.add_at(address, term);
        });
        out.tensor_of(&buffer, ty, &extents)
    }

    pub fn reverse_softmax(&mut self, instruction: &Instruction, input: Value) {
        let (Op::Hatch(op), Some(seed)) = (&instruction.op, self.seed(instruction.results[0])) else {
            return;
        };
        let (result, out) = (self.primals.value(&mut self.out, instruction.results[0]), &mut self.out);
        let (axis, extents, ty) =
            (hatch::axes(op, "dimension").map_or(0, |axes| axes[0]), out.extents(seed), out.type_of(seed));
        let others: Vec<_> = (0..extents.len()).filter(|other| *other != axis).collect();
        let (all, lines) = (affine::of_loops(0..extents.len()), affine::of_loops(others.iter().copied()));
        let line_extents: Vec<_> = others.iter().map(|other| extents[*other]).collect();
        let zeros = out.zeros(out.tensor_type(&line_extents, out.types.element(ty)), &line_extents);
        let operands = [(seed, all.clone()), (result, all.clone()), (zeros, lines.clone())];
        let means = out.combine(extents.len(), &operands, |out, elements| {
            let product = out.arithmetic("arith.mulf", &elements[..2]);
            out.add(elements[2], product)
        });
        let operands =
            [(seed, all.clone()), (result, all.clone()), (means, lines), (out.empty(ty, &extents), all)];
        let contribution = out.combine(extents.len(), &operands, |out, elements| {
            let centered = out.arithmetic("arith.subf", &[elements[0], elements[2]]);
            out.arithmetic("arith.mulf", &[centered, elements[1]])
        });
        let contribution = out.cast_tensor(contribution, self.primals.type_of(input));
        self.add_value(input, contribution);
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
