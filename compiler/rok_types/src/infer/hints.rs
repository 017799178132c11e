//! Facts that inference found only after it had needed them, and that it is run again with.
//!
//! `let xs = []; for x in xs { x.abs(); } xs.push(1);` needs the type of `x` before `push` has told it (2.10.2).
//! A hint is never withdrawn, and each belongs to one node of the body, so the runs reach a fixed point.

use rok_hir::{ExprId, LabelId, LocalId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Ty;

#[derive(Default)]
pub(super) struct Hints {
    variables: FxHashMap<LocalId, Ty>,
    /// By its body, the result of each closure that returns values of several types.
    closure_results: FxHashMap<ExprId, Ty>,
    /// By loop, the narrowed variables that one iteration may widen for the next.
    widened: FxHashMap<LabelId, FxHashSet<LocalId>>,
    /// Whether this run needed a type that was still unknown.
    is_stalled: bool,
    /// Whether this run has added a hint.
    has_grown: bool,
}

impl Hints {
    /// Whether another run can get further than the one that has just ended.
    pub fn start_again(&mut self) -> bool {
        self.is_stalled = false;
        std::mem::take(&mut self.has_grown)
    }

    pub fn note_stall(&mut self) {
        self.is_stalled = true;
    }

    pub fn is_stalled(&self) -> bool {
        self.is_stalled
    }

    pub fn variable(&self, local: LocalId) -> Option<Ty> {
        self.variables.get(&local).copied()
    }

    /// Gives whether it is new.
    pub fn add_variable(&mut self, local: LocalId, ty: Ty) -> bool {
        let is_new = !self.variables.contains_key(&local);
        self.variables.entry(local).or_insert(ty);
        self.has_grown |= is_new;
        is_new
    }

    pub fn closure_result(&self, body: ExprId) -> Option<Ty> {
        self.closure_results.get(&body).copied()
    }

    pub fn add_closure_result(&mut self, body: ExprId, result: Ty) {
        self.has_grown |= self.closure_results.insert(body, result).is_none();
    }

    pub fn widened_by(&self, label: LabelId) -> impl Iterator<Item = LocalId> {
        self.widened.get(&label).into_iter().flatten().copied()
    }

    pub fn add_widened(&mut self, label: LabelId, local: LocalId) {
        self.has_grown |= self.widened.entry(label).or_default().insert(local);
    }
}
