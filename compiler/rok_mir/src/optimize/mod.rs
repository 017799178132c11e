//! The passes over MIR. LLVM does nearly all optimization, so these only do what it is too late for,
//! and what saves it time.

mod blocks;
mod copies;
mod dead_code;
mod inline;
mod policy;
mod reach;
mod slots;
mod specialize;
mod straighten;

use rok_diagnostics::FileId;
use rok_ir::{Address, Body, FunctionId, Op, Program};
use rustc_hash::{FxHashMap, FxHashSet};

pub use dead_code::remove_dead_code;
use policy::Summary;
pub use reach::only_hatch_functions;
pub use slots::share_slots;

/// Inlining a function that calls a closure can show which closure that is, so it is worth another round.
const MOST_ROUNDS: usize = 4;

pub struct Goal {
    pub is_speed: bool,
    /// The user's code. It keeps its calls for a debugger, and is blamed for the library code inlined in it.
    pub local_files: FxHashSet<FileId>,
}

pub fn has_hatch(body: &Body) -> bool {
    let mut instructions = body.blocks.iter().flat_map(|block| &block.instructions);
    instructions.any(|instruction| matches!(instruction.op, Op::Hatch(_)))
}

/// Simplifies each function that the exports reach, callees first, and drops the rest.
pub fn optimize(program: &mut Program, goal: &Goal) {
    let (order, summaries) = (reach::callees_first(program), vec![None; program.functions.len()]);
    let specializations = FxHashMap::default();
    let mut optimizer =
        Optimizer { program, goal, summaries, specializations, budget: specialize::BUDGET, depth: 0 };
    order.into_iter().for_each(|function| optimizer.simplify(function));
    let summaries = optimizer.summaries;
    for (function, summary) in program.functions.iter_mut().zip(summaries) {
        if goal.is_speed && summary.is_some_and(|summary| summary.may_be_straightened()) {
            straighten::straighten(function, &program.mlir_types);
        }
    }
    reach::remove_unreached(program);
}

struct Optimizer<'p> {
    program: &'p mut Program,
    goal: &'p Goal,
    /// By function, once it has been simplified.
    summaries: Vec<Option<Summary>>,
    specializations: FxHashMap<specialize::Specialization, FunctionId>,
    /// What is left for specializations, and how many are in the making.
    budget: usize,
    depth: usize,
}

impl Optimizer<'_> {
    fn simplify(&mut self, function: FunctionId) {
        let Some(mut body) = self.program.functions[function.index()].body.take() else { return };
        for _ in 0..MOST_ROUNDS {
            let has_inlined;
            (body, has_inlined) = inline::rewrite(self.program, &self.summaries, &body, self.goal);
            clean_up(&mut body);
            if !(self.goal.is_speed && has_inlined && names_a_function(&body)) {
                break;
            }
        }
        if self.goal.is_speed {
            copies::forward_copies(&mut body);
            self.specialize_calls(&mut body);
        }
        self.summaries[function.index()] = Some(Summary::of(&body, &self.summaries, self.program));
        self.program.functions[function.index()].body = Some(body);
    }
}

pub fn clean_up(body: &mut Body) {
    blocks::remove_needless_params(body);
    remove_dead_code(body);
    blocks::merge_blocks(body);
}

fn names_a_function(body: &Body) -> bool {
    let mut found = false;
    body.walk(|instruction| found |= matches!(instruction.op, Op::AddressOf(Address::Function(_))));
    found
}
