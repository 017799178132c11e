//! The adjoints of a `linalg` op, each of which is a `linalg.generic` over the same loops.
//!
//! Its body computes the original one again and reverses that. It writes through the indexing map of the operand, so
//! the loops that the map lacks become sums, and the adjoint of a product is a product.

mod extremes;
mod nest;
mod operands;
mod softmax;

use indexmap::IndexMap;
use rok_ir::{Instruction, Value};

use super::reverse::Reverse;
use super::scalars::{Owner, Sweep};
use crate::affine::Map;
use crate::copier::Renaming;
use crate::emit::Extent;
use crate::hatch;
use crate::structured::{Combiner, Payload, Structured};
use nest::{Nest, Source};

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
}
