//! Activity analysis: which values vary with what is differentiated by, and which do so through a step that has no
//! derivative.
//!
//! A function is analyzed once for each way in which its arguments vary. That *variant* has a body of its own, in
//! which the ops that vary and have no rule are expanded. For memory the answer is only "it may vary": the sweeps
//! find out at run time which addresses do.

mod calls;
mod instructions;
mod memory;
mod transfer;

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rok_diagnostics::{Diagnostic, Span};
use rok_ir::{AutodiffOp, Body, FunctionId, Op, Terminator};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::closures::{Known, KnownValues};
use crate::copier::Place;
use crate::request::Context;
use crate::{codes, expand};
use memory::{Contents, Outline, Taint};
use transfer::Transfer;

/// How a function is called.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub function: FunctionId,
    /// For each parameter and then for the statics: its taint, and what is at each distance behind it.
    params: Vec<(Taint, Vec<Contents>)>,
    known: Vec<Option<Known>>,
    /// Whether nothing that it can reach varies. Such a call stays as it is.
    is_constant: bool,
    is_root: bool,
}

impl Key {
    pub fn varies(&self, param: usize) -> bool {
        self.params[param].0.is_varied
    }
}

/// What a caller needs to know.
#[derive(Clone, Default, PartialEq)]
pub struct Summary {
    results: Vec<Taint>,
    /// Its ports are the parameters, the statics and the results.
    outline: Outline,
    /// Whether it must be differentiated even if no result is used.
    pub has_effects: bool,
}

impl Summary {
    pub fn varies(&self, result: usize) -> bool {
        self.results.get(result).is_some_and(|taint| taint.is_varied)
    }
}

#[derive(Default)]
pub struct Facts {
    /// By value.
    taints: Vec<Taint>,
    /// The variant that each call of a rok function runs.
    pub calls: FxHashMap<Place, usize>,
    /// The markers, the writes to memory that may vary, and the calls that have any of those.
    pub effects: FxHashSet<Place>,
    /// The markers that the reverse sweep must act on.
    pub signalled: FxHashSet<Place>,
    pub known: KnownValues,
    to_expand: FxHashSet<Place>,
    /// Those that reach a result.
    faults: u64,
}

impl Facts {
    /// Ask only of a leaf.
    pub fn varies(&self, value: rok_ir::Value) -> bool {
        self.taints[value.index()].is_varied
    }
}

pub struct Variant {
    pub body: Rc<Body>,
    pub facts: Facts,
    pub summary: Rc<Summary>,
    /// The user's call that first led here.
    blamed: Span,
    round: usize,
    is_open: bool,
}

/// The first is the closure that is differentiated.
pub type Variants = IndexMap<Key, Variant>;

struct Analysis<'c, 'a> {
    context: &'c mut Context<'a>,
    variants: Variants,
    /// The steps that have no derivative, in the order of their bits.
    faults: IndexSet<(Span, String)>,
    round: usize,
    /// The variants whose summaries a recursive call has read before they were ready.
    read_early: FxHashSet<usize>,
    is_stale: bool,
}

/// Reports each step with no derivative that the result depends through.
pub fn analyze(context: &mut Context, closure: FunctionId, captures: Option<Known>, span: Span) -> Variants {
    let (params, known) = (vec![Default::default(); 2], vec![captures]);
    let key = Key { function: closure, params, known, is_constant: false, is_root: true };
    let (variants, faults, read_early) = Default::default();
    let mut analysis = Analysis { context, variants, faults, round: 0, read_early, is_stale: true };
    while std::mem::take(&mut analysis.is_stale) {
        analysis.round += 1;
        analysis.read_early.clear();
        analysis.variant(key.clone(), span);
    }
    analysis.report(span);
    analysis.variants
}

/// By block, whether the function can still return from there. What happens on the way to a panic does not matter.
pub fn returning_blocks(body: &Body) -> Vec<bool> {
    let mut returns = vec![false; body.blocks.len()];
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (index, block) in body.blocks.iter().enumerate().rev() {
            let leads_on = block.terminator.edges().iter().any(|edge| returns[edge.target.index()]);
            if !returns[index] && (leads_on || matches!(block.terminator, Terminator::Return(_))) {
                (returns[index], has_changed) = (true, true);
            }
        }
    }
    returns
}

impl Analysis<'_, '_> {
    /// The number of the variant, which is analyzed unless it has been in this round.
    fn variant(&mut self, key: Key, blamed: Span) -> usize {
        let id = self.variants.get_index_of(&key).unwrap_or_else(|| {
            let (body, facts, summary) = (Rc::new(self.prepared(&key)), Facts::default(), Rc::default());
            let variant = Variant { body, facts, summary, blamed, round: 0, is_open: false };
            self.variants.insert_full(key.clone(), variant).0
        });
        let variant = &mut self.variants[id];
        if variant.is_open {
            self.read_early.insert(id);
        } else if variant.round < self.round {
            (variant.round, variant.is_open) = (self.round, true);
            stacker::maybe_grow(1 << 18, 1 << 22, || self.settle(id, &key));
        }
        id
    }

    fn prepared(&mut self, key: &Key) -> Body {
        let mut body = self.context.program.functions[key.function.index()].body.clone().unwrap_or_default();
        body.walk_mut(|instruction| {
            if let Op::Autodiff { op: AutodiffOp::IsDifferentiated, .. } = instruction.op {
                instruction.op = Op::Constant((!key.is_constant).into());
            }
        });
        let body = self.context.folded(&body);
        if key.is_constant {
            body
        } else {
            expand::split_edges(self.context.without_requests(body, &key.known))
        }
    }

    fn settle(&mut self, id: usize, key: &Key) {
        let (facts, summary) = loop {
            let (body, blamed) = (self.variants[id].body.clone(), self.variants[id].blamed);
            let known = KnownValues::of(&body, &key.known, self.context.host.immutable_class);
            let (facts, summary) = Transfer::run(self, &body, key, &known, blamed);
            if facts.to_expand.is_empty() {
                break (Facts { known, ..facts }, summary);
            }
            let expanded = expand::expand(self.context, &body, &facts.to_expand);
            self.variants[id].body = Rc::new(expand::split_edges(self.context.folded(&expanded)));
        };
        let variant = &mut self.variants[id];
        self.is_stale |= self.read_early.contains(&id) && *variant.summary != summary;
        (variant.facts, variant.summary, variant.is_open) = (facts, Rc::new(summary), false);
    }

    /// The bit of a fault. Past the 64th they share the last.
    fn fault(&mut self, place: Span, step: String) -> u64 {
        1 << self.faults.insert_full((place, step)).0.min(u64::BITS as usize - 1)
    }

    fn report(&mut self, request: Span) {
        let (mut reached, mut faults) = (IndexSet::from([0]), 0);
        for next in 0.. {
            let Some(&id) = reached.get_index(next) else { break };
            faults |= self.variants[id].facts.faults;
            reached.extend(self.variants[id].facts.calls.values().copied());
        }
        let is_local = self.context.host.local_files.contains(&request.file);
        for (_, (place, step)) in
            self.faults.iter().enumerate().take(64).filter(|(bit, _)| faults >> bit & 1 == 1)
        {
            let error = Diagnostic::error(codes::NO_DERIVATIVE, *place, format!("{step} has no derivative"))
                .label("the result depends on the argument through this")
                .help("give it one with `autodiff::with_pullback`, or pass it a `stop_gradient(..)` to make it 0");
            let is_elsewhere = is_local
                && (request.file != place.file || !(request.start..request.end).contains(&place.start));
            let error =
                if is_elsewhere { error.also(request, "the derivative is taken here") } else { error };
            if !self.context.diagnostics.iter().any(|earlier| earlier.primary == error.primary) {
                self.context.diagnostics.insert(error);
            }
        }
    }
}
