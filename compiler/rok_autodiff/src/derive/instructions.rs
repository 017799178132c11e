//! The reverse of one instruction: a call, an access to memory, a marker, or an op with a rule.

use rok_ir::{AutodiffOp, Comparison, Instruction, Op, Type, Value};

use super::reverse::Reverse;
use super::tape::Saved;
use crate::copier::Place;
use crate::emit::Emitter;
use crate::hatch;
use crate::rule::Rule;

impl Reverse<'_> {
    pub fn instruction(&mut self, place: Place, instruction: &Instruction) {
        let (operands, results) = (hatch::operands(&instruction.op), &instruction.results[..]);
        if let Some(callee) = self.primals.plan.calls.get(&place) {
            let skipped = usize::from(matches!(instruction.op, Op::CallIndirect { .. }));
            return self.call(*callee, &operands[skipped..], results);
        }
        match &instruction.op {
            Op::Load { .. } => {
                let Some(adjoint) = self.take(results[0]) else { return };
                let cell = self.cell(place);
                self.adjoints.add_to_cell(&mut self.out, cell, &adjoint);
            }
            Op::Store { value, .. } => {
                let (cell, ty) = (self.cell(place), self.primals.type_of(*value));
                let (adjoint, zero) =
                    (self.adjoints.read(&mut self.out, cell, ty), self.adjoints.zero(&mut self.out, ty));
                // The sweep may run again.
                self.adjoints.write(&mut self.out, cell, &zero);
                self.add(*value, adjoint);
            }
            Op::Autodiff { op, .. } => self.marker(*op, &operands, results),
            _ => self.by_rule(place, instruction, &operands),
        }
    }

    fn cell(&mut self, (_, position): Place) -> Value {
        self.primals.saved(&mut self.out, Saved::Cell(position), Type::Ptr)
    }

    fn call(&mut self, callee: usize, arguments: &[Value], results: &[Value]) {
        let (key, variant) =
            self.derivation.variants.get_index(callee).expect("the analysis made this variant");
        let mut passed = vec![self.tape];
        for (_, result) in
            results.iter().enumerate().filter(|(position, _)| variant.summary.varies(*position))
        {
            passed.extend(self.take_or_zero(*result));
        }
        let reverse = self.derivation.sweeps[&callee].reverse;
        let mut parts = self
            .out
            .call(reverse, &passed, &self.scope.program.functions[reverse.index()].results)
            .into_iter();
        for (_, argument) in arguments.iter().enumerate().filter(|(position, _)| key.varies(*position)) {
            let count = self.adjoints.part_types(self.scope.types, self.primals.type_of(*argument)).len();
            self.add(*argument, parts.by_ref().take(count).collect());
        }
    }

    fn marker(&mut self, op: AutodiffOp, operands: &[Value], results: &[Value]) {
        let cell = self.primals.value(&mut self.out, operands[1]);
        match op {
            AutodiffOp::Input => {
                let adjoint = self.take_or_zero(results[0]);
                let mut value = self.dense(results[0], &adjoint);
                if adjoint.len() == 1 {
                    // A derivative that nothing was added to is 0, and not -0.
                    let zero = self.out.float(Type::F64, 0.0);
                    let zero = self.out.splat(value, zero);
                    value = self.out.add(value, zero);
                }
                self.out.store(cell, 0, value);
            }
            AutodiffOp::Output => {
                let seed = self.out.load(cell, 0, self.primals.type_of(operands[2]));
                let (wanted, given) =
                    (self.primals.extents(&mut self.out, operands[2]), self.out.extents(seed));
                for (wanted, given) in self.out.counts(&wanted).into_iter().zip(self.out.counts(&given)) {
                    let agrees = self.out.compare(Comparison::Equal, wanted, given);
                    self.out.assert(agrees, "a tensor and its derivative have different shapes");
                }
                self.add_value(operands[2], seed);
            }
            _ => {
                let arguments =
                    operands[2..].iter().map(|it| self.primals.value(&mut self.out, *it)).collect();
                self.out.effect(Op::CallIndirect { callee: cell, arguments, c_signature: None });
            }
        }
    }

    fn by_rule(&mut self, place: Place, instruction: &Instruction, operands: &[Value]) {
        let result = instruction.results[0];
        match self.scope.rule(self.primals.plan.body, instruction) {
            Rule::Identity => {
                self.take(result).into_iter().for_each(|adjoint| self.add(operands[0], adjoint))
            }
            Rule::Select if self.primals.type_of(operands[0]) == Type::Bool => {
                let Some(adjoint) = self.take(result) else { return };
                let condition = self.primals.value(&mut self.out, operands[0]);
                for (operand, wanted) in [(operands[1], true), (operands[2], false)] {
                    let gated = self.adjoints.gated(&mut self.out, &adjoint, condition, wanted);
                    self.add(operand, gated);
                }
            }
            rule @ (Rule::Select | Rule::Elementwise(_)) => {
                let Some(seed) = self.seed(result) else { return };
                for (position, &operand) in operands.iter().enumerate() {
                    let Reverse { out, primals, .. } = self;
                    let (is_active, ty) = (primals.plan.is_active(operand), primals.type_of(operand));
                    let mut primal = |out: &mut Emitter, at: Option<usize>| {
                        primals.value(out, at.map_or(result, |at| operands[at]))
                    };
                    let contribution = is_active
                        .then(|| super::scalars::contribution(out, rule, position, ty, seed, &mut primal));
                    contribution
                        .flatten()
                        .into_iter()
                        .for_each(|contribution| self.add_value(operand, contribution));
                }
            }
            Rule::FromMemory => {
                let Some(seed) = self.seed(result) else { return };
                let (cells, extents, adjoints) = (self.cell(place), self.out.extents(seed), self.adjoints);
                let counts = self.out.counts(&extents);
                self.out.for_each(&extents, |out, indices| {
                    let position = out.position(indices, &counts);
                    let address = out.advanced(cells, position, 8);
                    let (cell, element) = (out.load(address, 0, Type::Ptr), out.extract(seed, indices));
                    adjoints.add_to_cell(out, cell, &[element]);
                });
            }
            Rule::Move => self.reverse_move(instruction, operands),
            Rule::Softmax => self.reverse_softmax(instruction, operands[0]),
            Rule::Structured => self.reverse_structured(instruction),
            Rule::Zero | Rule::Expand | Rule::Unknown => {
                unreachable!("the analysis gave an adjoint to an op with no rule")
            }
        }
    }
}
