//! Proving predicates: which impl applies, and what an associated type or a constant comes to.

mod builtin;
mod constants;
mod dynamic;
mod lookup;
mod normalize;
mod scalars;
mod select;
mod table;
mod thread_safety;

use std::rc::Rc;

use indexmap::IndexMap;
use rok_hir::{DefId, LangItem};
use rustc_hash::{FxBuildHasher, FxHashMap};
pub(crate) use select::Source;
pub(crate) use table::{Snapshot, Table, VariableKind};

use crate::generics::identity_args;
use crate::predicate::{Predicate, TraitRef, elaborate, required_predicates};
use crate::{Db, Ty, Tys};

/// A proof that nests deeper than this counts as an overflow.
const MAX_DEPTH: u32 = 200;
/// Bounds the work on one predicate, which impls that branch can make exponential.
const MAX_STEPS: u32 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome<T> {
    Holds(T),
    /// It depends on variables that are still open.
    Undecided,
    Fails,
}

pub(crate) struct Solver<'a> {
    pub db: &'a dyn Db,
    pub table: Table,
    assumptions: Rc<[Predicate]>,
    /// Predicates that a proof rests on, and that could not be decided yet.
    pub undecided: Vec<Predicate>,
    /// Why a constant or an MLIR type came to nothing. Whoever knows the place reports them.
    pub problems: Vec<(rok_diagnostics::Code, String)>,
    /// The selections that no variable can change any more.
    settled: IndexMap<TraitRef, Outcome<Source>, FxBuildHasher>,
    /// The goals of `Send` and `Sync` that are being proved, which hold if they are met again.
    assumed_goals: Vec<TraitRef>,
    /// The associated types and packed calls whose values no variable can change any more.
    projected: FxHashMap<Ty, Ty>,
    depth: u32,
    steps: u32,
    pub has_overflowed: bool,
}

impl<'a> Solver<'a> {
    /// A solver for types with no generic parameters in them.
    pub fn closed(db: &'a dyn Db) -> Self {
        Solver {
            db,
            table: Table::new(db),
            assumptions: Rc::new([]),
            undecided: Vec::new(),
            problems: Vec::new(),
            settled: IndexMap::default(),
            assumed_goals: Vec::new(),
            projected: FxHashMap::default(),
            depth: 0,
            steps: 0,
            has_overflowed: false,
        }
    }

    /// A solver that assumes the bounds which `owner` sees.
    pub fn new(db: &'a dyn Db, owner: DefId) -> Self {
        let mut solver = Solver::closed(db);
        if !identity_args(db, owner).is_empty() {
            solver.assume(required_predicates(db, owner));
        }
        solver
    }

    pub fn assume(&mut self, predicates: Vec<Predicate>) {
        let written: Rc<[Predicate]> = elaborate(self.db, predicates).into();
        self.assumptions = written.clone();
        self.assumptions = written.iter().map(|predicate| predicate.map(|ty| self.normalize(ty))).collect();
        self.settled.clear();
        self.projected.clear();
        self.undecided.clear();
        self.problems.clear();
        for trait_ref in self.assumptions.iter().filter_map(|predicate| predicate.as_trait_ref()) {
            let kind = match rok_hir::lang_item_of(self.db, trait_ref.def) {
                Some(LangItem::Float) => VariableKind::Float,
                Some(LangItem::Number | LangItem::Integer | LangItem::Signed | LangItem::Unsigned) => {
                    VariableKind::Integer
                }
                _ => continue,
            };
            self.table.add_numeric_param(trait_ref.self_type(), kind);
        }
    }

    pub fn fresh_args(&mut self, def: DefId) -> Tys {
        identity_args(self.db, def).map(|_| self.table.fresh())
    }

    /// Runs `attempt`, and undoes what it inferred unless `keep` approves of the result.
    pub fn attempt<T>(&mut self, attempt: impl FnOnce(&mut Self) -> T, keep: impl FnOnce(&T) -> bool) -> T {
        let before = (self.table.snapshot(), self.undecided.len(), self.problems.len());
        let result = attempt(self);
        if !keep(&result) {
            self.table.roll_back(before.0);
            self.undecided.truncate(before.1);
            self.problems.truncate(before.2);
        }
        result
    }

    /// Runs `attempt` and undoes what it inferred.
    pub fn probe<T>(&mut self, attempt: impl FnOnce(&mut Self) -> T) -> T {
        self.attempt(attempt, |_| false)
    }

    /// An answer that adds to these cannot be remembered, as a second use would not add them again.
    fn loose_ends(&self) -> [usize; 3] {
        [self.undecided.len(), self.problems.len(), self.table.presumed().len()]
    }

    fn descend<T>(&mut self, step: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.steps = if self.depth == 0 { 0 } else { self.steps + 1 };
        self.has_overflowed &= self.depth > 0;
        if self.depth >= MAX_DEPTH || self.steps >= MAX_STEPS {
            self.has_overflowed = true;
            return Outcome::Fails;
        }
        self.depth += 1;
        let outcome = step(self);
        self.depth -= 1;
        outcome
    }

    pub fn prove(&mut self, predicate: Predicate) -> Outcome<()> {
        let holds = match predicate.map(|ty| self.normalize(ty)) {
            Predicate::Implements(trait_ref) => self
                .select(trait_ref)
                .map(|source| source != Source::Dynamic || self.obstacle_to_bound(trait_ref).is_none()),
            Predicate::Equals(computed, value) => {
                self.reduce(computed).map(|reduced| self.table.unify(reduced, value))
            }
        };
        match holds {
            Outcome::Holds(true) => Outcome::Holds(()),
            Outcome::Undecided => Outcome::Undecided,
            Outcome::Holds(false) | Outcome::Fails => Outcome::Fails,
        }
    }

    /// Proves as much as can be, and leaves the rest in `undecided`. False if any predicate fails.
    pub fn prove_all(&mut self, predicates: impl IntoIterator<Item = Predicate>) -> bool {
        let earlier = self.undecided.len();
        let mut waiting: Vec<Predicate> = predicates.into_iter().collect();
        loop {
            let before = self.table.snapshot();
            for predicate in waiting {
                // Normalizing binds new variables, so doing it anew in each round would look like progress.
                let predicate = predicate.map(|ty| self.normalize(ty));
                match self.prove(predicate) {
                    Outcome::Holds(()) => {}
                    Outcome::Undecided => self.undecided.push(predicate),
                    Outcome::Fails => return false,
                }
            }
            if self.undecided.len() == earlier || self.table.snapshot() == before {
                return true;
            }
            waiting = self.undecided.split_off(earlier);
        }
    }

    /// Whether nothing known so far rules the predicate out. It infers nothing.
    pub fn may_hold(&mut self, predicate: Predicate) -> bool {
        self.probe(|solver| solver.prove(predicate) != Outcome::Fails)
    }

    /// Whether `ty` may implement a library trait that has no parameters of its own, or only `Rhs = Self`.
    pub fn implements(&mut self, ty: Ty, item: LangItem) -> bool {
        let Some(def) = rok_hir::lang_item(self.db, item) else { return false };
        self.may_hold(Predicate::Implements(TraitRef { def, args: identity_args(self.db, def).map(|_| ty) }))
    }
}

impl<T> Outcome<T> {
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Outcome<U> {
        self.and_then(|value| Outcome::Holds(convert(value)))
    }

    pub fn and_then<U>(self, next: impl FnOnce(T) -> Outcome<U>) -> Outcome<U> {
        match self {
            Outcome::Holds(value) => next(value),
            Outcome::Undecided => Outcome::Undecided,
            Outcome::Fails => Outcome::Fails,
        }
    }
}
