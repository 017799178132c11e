//! Rewrites the ops that have no rule of their own as ops that do, and removes the markers at the end.

mod control;
mod markers;
mod memory;
mod structured;
mod vectors;

use rok_ir::{
    Address, AutodiffOp, Block, BlockId, Body, Comparison, Edge, FunctionId, HatchOp, Instruction, Op,
    Terminator, Type, Value, Values,
};
use rustc_hash::FxHashSet;

use crate::copier::{Copier, Place};
use crate::emit::Emitter;
use crate::hatch;
use crate::request::Context;
use crate::types::Types;
pub use markers::erase_markers;

/// Whether this op, which is not of the `linalg` dialect, can be expanded.
pub fn knows(types: &Types, body: &Body, instruction: &Instruction) -> bool {
    let Op::Hatch(op) = &instruction.op else { return false };
    if op.regions.iter().flatten().next().is_some() {
        return control::knows(op);
    }
    let mut scratch = Emitter::new(types, instruction.span);
    let type_of = |value: &Value| body.value_types[value.index()];
    let operands: Vec<_> =
        hatch::operands(&instruction.op).iter().map(|it| scratch.fresh_value(type_of(it))).collect();
    without_regions(&mut scratch, op, &operands, instruction.results.first().map(type_of)).is_some()
}

fn without_regions(
    out: &mut Emitter,
    op: &HatchOp,
    operands: &[Value],
    result: Option<Type>,
) -> Option<Values> {
    memory::expand(out, op, operands, result)
        .or_else(|| Some([vectors::expand(out, op, operands, result?)?][..].into()))
}

pub fn expand(context: &Context, body: &Body, places: &FxHashSet<Place>) -> Body {
    Copier::new(body, context.types).rewrite(|copier, place, instruction| {
        if !places.contains(&place) {
            return None;
        }
        let (operands, results) = (copier.operands(instruction), copier.values.types(&instruction.results));
        let out = &mut copier.out;
        let expanded = match &instruction.op {
            Op::CallIndirect { .. } => Some(dispatch(context, out, &operands, &results)),
            Op::Load { access, .. } => {
                Some([memory::load_lanes(out, operands[0], access, results[0])][..].into())
            }
            Op::Store { access, .. } => Some(memory::store_lanes(out, operands[0], access, operands[1])),
            Op::Autodiff { op: AutodiffOp::Splat, .. } => {
                Some([out.splat(operands[0], operands[1])][..].into())
            }
            Op::Hatch(op) if op.name.starts_with("linalg.") => structured::expand(copier, instruction),
            Op::Hatch(op) if control::knows(op) => control::expand(copier, op, &operands, &results),
            Op::Hatch(op) => without_regions(out, op, &operands, results.first().copied()),
            _ => None,
        };
        Some(expanded.expect("the analysis asks only for expansions that exist"))
    })
}

/// Compares the code of a function value with each function that it may be, and calls that.
fn dispatch(context: &Context, out: &mut Emitter, operands: &[Value], results: &[Type]) -> Values {
    let (code, arguments) = (operands[0], &operands[1..]);
    let params: Vec<_> = arguments.iter().map(|argument| out.type_of(*argument)).collect();
    let fits = |id: &&FunctionId| {
        let function = &context.program.functions[id.index()];
        function.params == params && function.results == results
    };
    let join = out.new_block();
    let joined = results.iter().map(|ty| out.add_param(join, *ty)).collect();
    for &candidate in context.escaping.iter().filter(fits) {
        let address = out.address_of(Address::Function(candidate));
        let (is_it, [found, next]) =
            (out.compare(Comparison::Equal, code, address), [out.new_block(), out.new_block()]);
        out.branch(is_it, found, next);
        out.enter(found);
        let values = out.call(candidate, arguments, results);
        out.jump_with(join, &values);
        out.enter(next);
    }
    out.panic("this function value was made where no derivative can follow it", &[]);
    out.enter(join);
    joined
}

/// Gives each edge with arguments a block of its own, unless it is the only one that leaves its block.
pub fn split_edges(mut body: Body) -> Body {
    let (count, mut added) = (body.blocks.len(), vec![]);
    for block in body.blocks.iter_mut().filter(|block| !matches!(block.terminator, Terminator::Jump(_))) {
        for edge in block.terminator.edges_mut().into_iter().filter(|edge| !edge.arguments.is_empty()) {
            let detour = Edge { target: BlockId((count + added.len()) as u32), arguments: Values::new() };
            let (terminator, terminator_span) =
                (Terminator::Jump(std::mem::replace(edge, detour)), block.terminator_span);
            added.push(Block { params: Values::new(), instructions: vec![], terminator, terminator_span });
        }
    }
    body.blocks.extend(added);
    rok_ssa::sort_blocks(&mut body.blocks);
    body
}
