//! Finds the escape-hatch ops of a function.

use rok_diagnostics::Span;
use rok_ir::{Function, HatchOp, Instruction, Op};

/// Visits each op with the place of its call, outer ops first.
pub fn for_each_hatch_op<'p>(function: &'p Function, visit: &mut impl FnMut(&'p HatchOp, Span)) {
    for block in function.body.iter().flat_map(|body| &body.blocks) {
        visit_all(&block.instructions, visit);
    }
}

fn visit_all<'p>(instructions: &'p [Instruction], visit: &mut impl FnMut(&'p HatchOp, Span)) {
    for instruction in instructions {
        match &instruction.op {
            Op::Hatch(op) => {
                visit(op, instruction.span);
                op.regions.iter().flatten().for_each(|region| visit_all(&region.instructions, visit));
            }
            Op::If { then, otherwise, .. } => {
                visit_all(&then.instructions, visit);
                visit_all(&otherwise.instructions, visit);
            }
            _ => {}
        }
    }
}
