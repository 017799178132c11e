//! What the markers of the `autodiff` package are in code that runs as it was written.

use rok_ir::{AutodiffOp, Body, Instruction, Op};
use rok_ssa::ValueTable;

use crate::copier::Copier;
use crate::types::Types;

pub fn erase_markers(body: &mut Body, types: &Types) {
    let is_splat =
        |instruction: &Instruction| matches!(instruction.op, Op::Autodiff { op: AutodiffOp::Splat, .. });
    if body.blocks.iter().flat_map(|block| &block.instructions).any(is_splat) {
        *body = Copier::new(body, types).rewrite(|copier, _, instruction| {
            let operands = is_splat(instruction).then(|| copier.operands(instruction))?;
            Some([copier.out.splat(operands[0], operands[1])][..].into())
        });
    }
    let mut values = ValueTable::take_from(body);
    body.blocks.iter_mut().for_each(|block| erase_among(&mut block.instructions, &mut values));
    values.apply_to(body);
}

fn erase_among(instructions: &mut Vec<Instruction>, values: &mut ValueTable) {
    instructions.retain_mut(|instruction| {
        instruction.op.nested_mut().into_iter().for_each(|nested| erase_among(nested, values));
        let Op::Autodiff { op, arguments } = &instruction.op else { return true };
        instruction.op = match op {
            AutodiffOp::RootChannel | AutodiffOp::Channel | AutodiffOp::IsDifferentiated => Op::Constant(0),
            AutodiffOp::Undifferentiated => {
                Op::CallIndirect { callee: arguments[0], arguments: arguments[1..].into(), c_signature: None }
            }
            AutodiffOp::Input | AutodiffOp::Output | AutodiffOp::Stop => {
                values.replace(instruction.results[0], arguments[arguments.len() - 1]);
                return false;
            }
            AutodiffOp::OnReverse | AutodiffOp::RequireConstant | AutodiffOp::Transmute => return false,
            // These are gone already, and the back end would report one.
            AutodiffOp::Record | AutodiffOp::Splat => return true,
        };
        true
    });
}
