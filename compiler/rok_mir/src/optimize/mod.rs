//! The passes over MIR. LLVM does nearly all optimization, so these do only what must come before MLIR,
//! and what saves LLVM time.

mod copies;
mod if_conversion;
mod inline;
mod neutrals;
mod policy;
mod reachability;
mod slots;
mod specialize;

use rok_diagnostics::FileId;
use rok_ir::{Address, Body, FunctionId, Op, Program};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ssa::{clean_up, remove_dead_code};
use policy::Summary;
pub use reachability::{callees_first, exports, only_hatch_functions, reached_from, uncalled};

/// Inlining a function that calls a closure can show which closure that is, so it is worth another round.
const MAX_ROUNDS: usize = 4;

pub struct Goal {
    pub is_speed: bool,
    /// The user's code. It keeps its calls for a debugger, and is blamed for the library code inlined in it.
    pub local_files: FxHashSet<FileId>,
}

/// Is told the name of each pass that has run on a function, and shown the body that it left.
pub type Observer<'a> = &'a mut dyn FnMut(&'static str, &Program, FunctionId, &Body);

pub const LOWERING: &str = "lowering";

/// The passes that every function goes through, even one that is only verified.
pub fn prepare(program: &mut Program, observer: Observer) {
    show_all(LOWERING, program, observer);
    let passes =
        [("dead code elimination", remove_dead_code as fn(&mut Body)), ("slot sharing", slots::share_slots)];
    for (name, pass) in passes {
        program.functions.iter_mut().filter_map(|function| function.body.as_mut()).for_each(pass);
        show_all(name, program, observer);
    }
    neutrals::find(program);
    show_all("neutral elements", program, observer);
}

/// Simplifies each function that the exports reach, callees first, and drops the rest.
pub fn optimize(program: &mut Program, goal: &Goal, observer: Observer) {
    let summaries = simplify_from(program, &exports(program), goal, observer);
    for (function, summary) in program.functions.iter_mut().zip(summaries) {
        if goal.is_speed && summary.is_some_and(|summary| summary.wants_if_conversion()) {
            if_conversion::convert_branches(function, &program.mlir_types);
        }
    }
    show_all("if-conversion", program, observer);
    reachability::remove_unreached(program);
    show_all("dead function elimination", program, observer);
}

/// Simplifies each function that the roots reach, and gives the summaries by function.
pub fn simplify_from(
    program: &mut Program,
    roots: &[FunctionId],
    goal: &Goal,
    observer: Observer,
) -> Vec<Option<Summary>> {
    let (order, summaries) = (callees_first(program, roots), vec![None; program.functions.len()]);
    let (specializations, budget) = (FxHashMap::default(), specialize::BUDGET);
    let mut optimizer = Optimizer { program, goal, observer, summaries, specializations, budget, depth: 0 };
    order.into_iter().for_each(|function| optimizer.simplify(function));
    optimizer.summaries
}

/// Folds the constants of one body, and inlines nothing.
pub fn folded(program: &Program, body: &Body, goal: &Goal) -> Body {
    let (mut body, _) = inline::rewrite(program, &[], body, goal);
    clean_up(&mut body);
    body
}

fn show_all(pass: &'static str, program: &Program, observer: Observer) {
    for (id, function) in (0..).map(FunctionId).zip(&program.functions) {
        function.body.iter().for_each(|body| observer(pass, program, id, body));
    }
}

struct Optimizer<'p> {
    program: &'p mut Program,
    goal: &'p Goal,
    observer: Observer<'p>,
    /// By function, once it has been simplified.
    summaries: Vec<Option<Summary>>,
    specializations: FxHashMap<specialize::Specialization, FunctionId>,
    /// How much more code specializations may add, and how deeply they are nested now.
    budget: usize,
    depth: usize,
}

impl Optimizer<'_> {
    fn simplify(&mut self, function: FunctionId) {
        let Some(mut body) = self.program.functions[function.index()].body.take() else { return };
        for _ in 0..MAX_ROUNDS {
            let has_inlined;
            (body, has_inlined) = inline::rewrite(self.program, &self.summaries, &body, self.goal);
            (self.observer)("inlining", self.program, function, &body);
            clean_up(&mut body);
            (self.observer)("clean-up", self.program, function, &body);
            if !(self.goal.is_speed && has_inlined && names_a_function(&body)) {
                break;
            }
        }
        if self.goal.is_speed {
            copies::forward_copies(&mut body);
            (self.observer)("copy forwarding", self.program, function, &body);
            self.specialize_calls(&mut body);
            (self.observer)("specialization", self.program, function, &body);
        }
        self.summaries[function.index()] = Some(Summary::of(&body, &self.summaries, self.program));
        self.program.functions[function.index()].body = Some(body);
    }
}

fn names_a_function(body: &Body) -> bool {
    let mut found = false;
    body.walk(|instruction| found |= matches!(instruction.op, Op::AddressOf(Address::Function(_))));
    found
}
