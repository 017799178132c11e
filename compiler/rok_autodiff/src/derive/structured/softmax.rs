//! The adjoint of `linalg.softmax`, from its result.

use rok_ir::{Instruction, Op, Value};

use crate::derive::reverse::Reverse;
use crate::{affine, hatch};

impl Reverse<'_> {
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
