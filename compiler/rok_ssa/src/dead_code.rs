//! Removes the instructions, block parameters and allocations that nothing observes.

use rok_ir::{Body, Instruction, Op, Terminator, Value, Values};

pub fn remove_dead_code(body: &mut Body) {
    let liveness = Liveness::of(body);
    let kept_params: Vec<_> = body.blocks.iter().map(|block| liveness.marks(&block.params)).collect();
    for (block, kept) in body.blocks.iter_mut().zip(&kept_params) {
        liveness.sweep(&mut block.instructions);
        retain_marked(&mut block.params, kept);
        for edge in block.terminator.edges_mut() {
            retain_marked(&mut edge.arguments, &kept_params[edge.target.index()]);
        }
    }
}

pub fn retain_marked(values: &mut Values, marks: &[bool]) {
    let mut marks = marks.iter();
    values.retain(|_| marks.next() == Some(&true));
}

struct Liveness {
    /// By value, whether it is the start of a new allocation or of a slot.
    is_fresh_memory: Vec<bool>,
    /// By value, the values that are live if it is.
    needs: Vec<Values>,
    is_live: Vec<bool>,
    waiting: Vec<Value>,
}

impl Liveness {
    fn of(body: &Body) -> Liveness {
        let count = body.value_types.len();
        let mut liveness = Liveness {
            is_fresh_memory: vec![false; count],
            needs: vec![Values::new(); count],
            is_live: vec![false; count],
            waiting: body.blocks[0].params.to_vec(),
        };
        body.walk(|instruction| liveness.note_instruction(instruction));
        body.blocks.iter().for_each(|block| liveness.note_terminator(&block.terminator, body));
        while let Some(value) = liveness.waiting.pop() {
            if !std::mem::replace(&mut liveness.is_live[value.index()], true) {
                liveness.waiting.extend(&liveness.needs[value.index()]);
            }
        }
        liveness
    }

    /// The value whose liveness keeps the instruction, or `None` if it has a side effect. For a store into a
    /// new allocation or a slot, that is the address.
    fn purpose(&self, instruction: &Instruction) -> Option<Value> {
        match instruction.op {
            Op::Store { address: to, .. } | Op::Copy { to, .. } | Op::Fill { to, .. } => {
                self.is_fresh_memory[to.index()].then_some(to)
            }
            Op::Load { access, .. } if access.is_volatile => None,
            Op::KeepAlive(_)
            | Op::Opaque(_)
            | Op::Atomic { .. }
            | Op::Call { .. }
            | Op::CallIndirect { .. }
            | Op::Assert { .. }
            | Op::If { .. }
            | Op::Autodiff { .. }
            | Op::Hatch(_) => None,
            _ => instruction.results.first().copied(),
        }
    }

    fn note_instruction(&mut self, instruction: &Instruction) {
        if let Op::Allocate { .. } | Op::SlotAddress(_) = instruction.op {
            self.is_fresh_memory[instruction.results[0].index()] = true;
        }
        match (self.purpose(instruction), &instruction.op) {
            (Some(purpose), op) => {
                op.for_each_operand(|operand| self.needs[purpose.index()].push(*operand));
                instruction.results.iter().skip(1).for_each(|other| self.needs[other.index()].push(purpose));
            }
            (None, Op::If { condition, then, otherwise }) => {
                self.waiting.push(*condition);
                for yields in then.yields.iter().chain(&otherwise.yields) {
                    self.note_arguments(&instruction.results, yields);
                }
            }
            (None, op) => op.for_each_operand(|operand| self.waiting.push(*operand)),
        }
    }

    fn note_terminator(&mut self, terminator: &Terminator, body: &Body) {
        match terminator {
            Terminator::Branch { condition: value, .. } | Terminator::Switch { value, .. } => {
                self.waiting.push(*value)
            }
            Terminator::Return(values) => self.waiting.extend(values),
            Terminator::Jump(_) | Terminator::Unreachable => {}
        }
        for edge in terminator.edges() {
            self.note_arguments(&body.blocks[edge.target.index()].params, &edge.arguments);
        }
    }

    fn note_arguments(&mut self, params: &[Value], arguments: &[Value]) {
        params.iter().zip(arguments).for_each(|(param, argument)| self.needs[param.index()].push(*argument));
    }

    fn marks(&self, values: &[Value]) -> Vec<bool> {
        values.iter().map(|value| self.is_live[value.index()]).collect()
    }

    fn sweep(&self, instructions: &mut Vec<Instruction>) {
        instructions.retain_mut(|instruction| {
            instruction.op.nested_mut().into_iter().for_each(|nested| self.sweep(nested));
            let Op::If { then, otherwise, .. } = &mut instruction.op else {
                return self.purpose(instruction).is_none_or(|purpose| self.is_live[purpose.index()]);
            };
            let marks = self.marks(&instruction.results);
            let yields = then.yields.iter_mut().chain(&mut otherwise.yields);
            yields.chain([&mut instruction.results]).for_each(|values| retain_marked(values, &marks));
            [then, otherwise].iter().any(|arm| {
                !arm.instructions.is_empty() || arm.yields.as_ref().is_some_and(|yields| !yields.is_empty())
            })
        });
    }
}
