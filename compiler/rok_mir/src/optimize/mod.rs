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

use rok_diagnostics::{Diagnostic, FileId};
use rok_ir::{Address, Body, FunctionId, Op, Program};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::verify::{verify, verify_all};
pub use dead_code::remove_dead_code;
use policy::Summary;
pub use reach::only_hatch_functions;
pub use slots::share_slots;

/// Inlining a function that calls a closure can show which closure that is, so it is worth another round.
const MOST_ROUNDS: usize = 4;

pub struct Goal {
    pub is_speed: bool,
    pub verify_each: bool,
    /// The user's code. It keeps its calls for a debugger, and is blamed for the library code inlined in it.
    pub local_files: FxHashSet<FileId>,
}

pub fn has_hatch(body: &Body) -> bool {
    let mut instructions = body.blocks.iter().flat_map(|block| &block.instructions);
    instructions.any(|instruction| matches!(instruction.op, Op::Hatch(_)))
}

/// Simplifies each function that the exports reach, callees first, and drops the rest.
/// The error is what the verifier found, if it was asked to run.
pub fn optimize(program: &mut Program, goal: &Goal) -> Result<(), Box<Diagnostic>> {
    let verify_after =
        |pass, program: &Program| if goal.verify_each { verify_all(program, pass) } else { Ok(()) };
    verify_after("lowering", program)?;
    let (order, summaries) = (reach::callees_first(program), vec![None; program.functions.len()]);
    let specializations = FxHashMap::default();
    let mut optimizer = Optimizer {
        program,
        goal,
        summaries,
        specializations,
        budget: specialize::BUDGET,
        depth: 0,
        fault: None,
    };
    order.into_iter().for_each(|function| optimizer.simplify(function));
    let Optimizer { summaries, fault, .. } = optimizer;
    fault.map_or(Ok(()), Err)?;
    for (function, summary) in program.functions.iter_mut().zip(summaries) {
        if goal.is_speed && summary.is_some_and(|summary| summary.may_be_straightened()) {
            straighten::straighten(function, &program.mlir_types);
        }
    }
    verify_after("if-conversion", program)?;
    reach::remove_unreached(program);
    verify_after("the removal of unused functions", program)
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
    /// The first that the verifier found.
    fault: Option<Box<Diagnostic>>,
}

impl Optimizer<'_> {
    fn simplify(&mut self, function: FunctionId) {
        let Some(mut body) = self.program.functions[function.index()].body.take() else { return };
        for _ in 0..MOST_ROUNDS {
            let has_inlined;
            (body, has_inlined) = inline::rewrite(self.program, &self.summaries, &body, self.goal);
            self.verify_after("inlining", function, &body);
            clean_up(&mut body);
            self.verify_after("clean-up", function, &body);
            if !(self.goal.is_speed && has_inlined && names_a_function(&body)) {
                break;
            }
        }
        if self.goal.is_speed {
            copies::forward_copies(&mut body);
            self.verify_after("copy forwarding", function, &body);
            self.specialize_calls(&mut body);
            self.verify_after("specialization", function, &body);
        }
        self.summaries[function.index()] = Some(Summary::of(&body, &self.summaries, self.program));
        self.program.functions[function.index()].body = Some(body);
    }

    fn verify_after(&mut self, pass: &str, function: FunctionId, body: &Body) {
        if self.goal.verify_each && self.fault.is_none() {
            self.fault = verify(self.program, &self.program.functions[function.index()], body, pass).err();
        }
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
