//! Finds the escape-hatch ops of a function.

use rok_diagnostics::Span;
use rok_ir::{Function, HatchOp, Instruction, Op};

/// Each op with the place of its call, outer ops first.
pub fn hatch_ops(function: &Function) -> Vec<(&HatchOp, Span)> {
    let mut found = Vec::new();
    for block in function.body.iter().flat_map(|body| &body.blocks) {
        collect(&block.instructions, &mut found);
    }
    found
}

fn collect<'p>(instructions: &'p [Instruction], found: &mut Vec<(&'p HatchOp, Span)>) {
    for instruction in instructions {
        if let Op::Hatch(op) = &instruction.op {
            found.push((op, instruction.span));
        }
        instruction.op.nested().into_iter().for_each(|nested| collect(nested, found));
    }
}
