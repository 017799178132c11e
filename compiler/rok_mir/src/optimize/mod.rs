//! The passes over MIR. LLVM does nearly all optimization, so these only do what it is too late for,
//! and what saves it time.

mod blocks;
mod dead_code;
mod inline;
mod policy;
mod reach;
mod straighten;

use rok_ir::{Address, Body, FunctionId, Op, Program};

pub use dead_code::remove_dead_code;
pub use reach::only_hatch_functions;

use policy::Summary;

/// Inlining a function that calls a closure can show which closure that is, so it is worth another round.
const MOST_ROUNDS: usize = 4;

pub fn has_hatch(body: &Body) -> bool {
    body.blocks
        .iter()
        .flat_map(|block| &block.instructions)
        .any(|instruction| matches!(instruction.op, Op::Hatch(_)))
}

/// Simplifies each function that the exports reach, callees first, and drops the rest.
pub fn optimize(program: &mut Program, is_for_speed: bool) {
    let mut summaries = vec![None; program.functions.len()];
    let order = reach::callees_first(program);
    for &function in &order {
        simplify(program, &mut summaries, function, is_for_speed);
    }
    for &function in order.iter().filter(|_| is_for_speed) {
        if summaries[function.index()].as_ref().is_some_and(Summary::may_be_straightened) {
            straighten::straighten(&mut program.functions[function.index()], &program.mlir_types);
        }
    }
    reach::remove_unreached(program);
}

fn simplify(
    program: &mut Program,
    summaries: &mut [Option<Summary>],
    function: FunctionId,
    is_for_speed: bool,
) {
    let Some(mut body) = program.functions[function.index()].body.take() else { return };
    for _ in 0..MOST_ROUNDS {
        let has_inlined;
        (body, has_inlined) = inline::rewrite(program, summaries, &body, is_for_speed);
        clean_up(&mut body);
        if !(is_for_speed && has_inlined && names_a_function(&body)) {
            break;
        }
    }
    summaries[function.index()] = Some(Summary::of(&body, &program.mlir_types));
    program.functions[function.index()].body = Some(body);
}

fn clean_up(body: &mut Body) {
    blocks::remove_needless_params(body);
    remove_dead_code(body);
    blocks::merge_blocks(body);
}

fn names_a_function(body: &Body) -> bool {
    let mut found = false;
    body.walk(|instruction| found |= matches!(instruction.op, Op::AddressOf(Address::Function(_))));
    found
}
