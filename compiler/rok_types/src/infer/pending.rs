//! Work that waits for inference variables, and wakes only when one of its own is bound.

use rok_hir::{DefId, DefKind, Diagnostic, LangItem, Primitive, Site};
use rustc_hash::FxHashMap;

use super::{Checker, Expected};
use crate::lang::{lang_member, owning_trait};
use crate::predicate::{Predicate, own_predicates, required_predicates};
use crate::solve::{Outcome, Snapshot};
use crate::typed::{ExprId, Instance};
use crate::{Ty, TyKind, codes};

/// Why a predicate must hold, for the message if it does not.
#[derive(Clone, Copy)]
pub(super) enum Reason {
    Unstated,
    BoundOf(DefId),
    Operator(&'static str),
    Index,
    Iteration,
    Format,
}

#[derive(Clone, Copy)]
pub(super) enum Task {
    Prove(Predicate, Reason),
    /// A `Convert` node whose operand's type is still unknown.
    Coerce(ExprId),
    /// An error whose type is still unknown, and the errors that its function declares.
    Raise(Ty, Ty),
    /// A call of a function with untyped parameters, and the variable for its result.
    Instance(Instance, Ty),
}

#[derive(Default)]
pub(super) struct Queue {
    tasks: Vec<Option<(Task, Site)>>,
    waiting: FxHashMap<u32, Vec<usize>>,
    seen: Option<Snapshot>,
    /// Variables that become the second type if nothing else settles them.
    pub fallbacks: Vec<(Ty, Ty)>,
}

impl Queue {
    pub fn unfinished(&self) -> Vec<(Task, Site)> {
        self.tasks.iter().flatten().copied().collect()
    }
}

impl Checker<'_> {
    pub(super) fn schedule(&mut self, task: Task) {
        self.pending.tasks.push(Some((task, self.build.site)));
        self.attempt_task(self.pending.tasks.len() - 1);
    }

    pub(super) fn require(&mut self, predicate: Predicate, reason: Reason) {
        self.schedule(Task::Prove(predicate, reason));
    }

    /// Requires the bounds of a declaration, and notes its defaults.
    pub(super) fn require_bounds(&mut self, Instance { def, args }: Instance, reason: Reason) {
        if args.is_empty() {
            return;
        }
        for predicate in required_predicates(self.db, def) {
            self.require(predicate.substitute(&args), reason);
        }
        self.note_defaults(Instance { def, args });
    }

    pub(super) fn require_well_formed(&mut self, ty: Ty) {
        if let TyKind::Adt(def, args) = ty.kind() {
            for predicate in &own_predicates(self.db, def).value {
                self.require(predicate.substitute(&args), Reason::BoundOf(def));
            }
        }
        if ty.size() < 100 {
            ty.kind().for_each_child(|child| self.require_well_formed(child));
        }
    }

    /// Takes over what the solver could not decide, and reports what it found wrong.
    pub(super) fn take_undecided(&mut self) {
        self.take_undecided_for(Reason::Unstated);
    }

    fn take_undecided_for(&mut self, reason: Reason) {
        for (code, message) in std::mem::take(&mut self.solver.problems) {
            self.report(Diagnostic::error(code, self.build.site, message));
        }
        for predicate in std::mem::take(&mut self.solver.undecided) {
            self.require(predicate, reason);
        }
    }

    fn attempt_task(&mut self, index: usize) {
        let Some((task, site)) = self.pending.tasks[index].take() else { return };
        let Some(task) = self.at(site, |checker| checker.run_task(task)) else { return };
        self.pending.tasks[index] = Some((task, site));
        for variable in self.open_variables(task) {
            let waiting = self.pending.waiting.entry(variable).or_default();
            if waiting.last() != Some(&index) {
                waiting.push(index);
            }
        }
    }

    /// Gives back what is left to do.
    fn run_task(&mut self, task: Task) -> Option<Task> {
        match task {
            Task::Prove(predicate, reason) => {
                let predicate = predicate.map(|ty| self.solver.normalize(ty));
                let outcome = match (predicate, reason) {
                    // An `any` that cannot meet a bound may still have some of the trait's methods called.
                    (Predicate::Implements(trait_ref), Reason::BoundOf(method))
                        if self.shallow(trait_ref.self_type()).is_any()
                            && method.kind(self.db) == DefKind::Function
                            && owning_trait(self.db, method) == Some(trait_ref.def)
                            && self.solver.can_dispatch(method, trait_ref) =>
                    {
                        self.solver.select(trait_ref).map(|_| ())
                    }
                    _ => self.solver.prove(predicate),
                };
                if outcome == Outcome::Fails {
                    self.report_unproven(predicate, reason);
                }
                self.take_undecided_for(reason);
                (outcome == Outcome::Undecided).then_some(Task::Prove(predicate, reason))
            }
            Task::Coerce(node) => (!self.finish_coercion(node)).then_some(task),
            Task::Raise(error, _) if self.solver.table.is_unknown(error) => Some(task),
            Task::Raise(error, declared) => {
                if !self.has_error(error) && !self.admits(declared, error) {
                    let message = format!(
                        "the error `{}` is not handled, and is not one that may be thrown here",
                        self.show(error)
                    );
                    self.report(
                        self.error(codes::UNHANDLED_ERROR, message)
                            .help("handle it with `catch`, or add it to `throws`"),
                    );
                }
                None
            }
            Task::Instance(instance, result) => (!self.check_call_instance(instance, result)).then_some(task),
        }
    }

    fn open_variables(&self, task: Task) -> Vec<u32> {
        let mut types = Vec::new();
        match task {
            Task::Prove(Predicate::Implements(trait_ref), _) => types.extend(trait_ref.args.iter()),
            Task::Prove(Predicate::Equals(computed, _), _) => types.push(computed),
            Task::Coerce(node) => {
                self.build.exprs[node].kind.for_each_child(|value| types.push(self.build.ty(value)))
            }
            Task::Raise(error, _) => types.push(error),
            Task::Instance(instance, _) => types.extend(instance.args.iter()),
        }
        types.into_iter().flat_map(|ty| self.solver.table.variables_in(ty)).collect()
    }

    /// The `T` of a bound `IntoIterator<Item = T>` that waits for the expected type.
    pub(super) fn required_item(&self, expected: Expected) -> Option<Ty> {
        let Expected::Type(ty) = expected else { return None };
        let TyKind::Variable(variable) = self.shallow(ty).kind() else { return None };
        self.pending.waiting.get(&variable)?.iter().find_map(|index| {
            let (Task::Prove(Predicate::Equals(computed, item), _), _) = self.pending.tasks[*index]? else {
                return None;
            };
            let TyKind::Projection(associated, args) = computed.kind() else { return None };
            let is_item = Some(associated) == lang_member(self.db, LangItem::IntoIterator, "Item");
            (is_item && self.shallow(*args.first()?) == self.shallow(ty)).then_some(item)
        })
    }

    /// Does all the work that newly bound variables allow.
    pub(super) fn solve_pending(&mut self) {
        loop {
            let since = self.pending.seen.replace(self.solver.table.snapshot()).unwrap_or_default();
            let bound = self.solver.table.bound_since(since).iter();
            let mut woken: Vec<usize> =
                bound.filter_map(|variable| self.pending.waiting.remove(variable)).flatten().collect();
            if woken.is_empty() {
                return;
            }
            woken.sort_unstable();
            woken.dedup();
            woken.into_iter().for_each(|index| self.attempt_task(index));
        }
    }

    /// The type, after any work that may tell more about it.
    pub(super) fn progress_on(&mut self, ty: Ty) -> Ty {
        if ty.has_variables() {
            self.solve_pending();
        }
        self.shallow(ty)
    }

    /// Writes what is known so far into a node's type, and gives it.
    pub(super) fn settle_type(&mut self, expr: ExprId) -> Ty {
        let ty = self.progress_on(self.build.ty(expr));
        self.build.exprs[expr].ty = ty;
        ty
    }

    /// Like `progress_on`, but literals that hold up the answer get their types now.
    pub(super) fn force(&mut self, ty: Ty) -> Ty {
        let mut index = self.pending.tasks.len();
        // What a type waits for was scheduled shortly before it is needed.
        let earliest = index.saturating_sub(64);
        while self.progress_on(ty).is_variable() && self.solver.table.is_unknown(ty) && index > earliest {
            index -= 1;
            if let Some((task @ (Task::Prove(Predicate::Equals(..), _) | Task::Instance(..)), _)) =
                self.pending.tasks[index]
            {
                self.open_variables(task)
                    .into_iter()
                    .for_each(|variable| self.default_literal(Ty::new(TyKind::Variable(variable))));
            }
        }
        self.shallow(ty)
    }

    /// The type of an expression whose members are about to be looked up.
    pub(super) fn known_type(&mut self, expr: ExprId) -> Ty {
        let ty = self.force(self.build.ty(expr));
        self.default_literal(ty);
        if !self.solver.table.is_unknown(ty) {
            return self.settle_type(expr);
        }
        self.is_stuck = true;
        let error = Diagnostic::error(
            codes::ANNOTATION_NEEDED,
            self.site(expr),
            "type annotations needed: the type of this value must be known here",
        );
        self.report(error.help("write the type of the variable or the parameter that it comes from"));
        Ty::error()
    }

    /// The bounds that wait for an open type, each with its place.
    pub(super) fn waiting_bounds(&self, ty: Ty) -> Vec<(Predicate, Site)> {
        let TyKind::Variable(variable) = self.shallow(ty).kind() else { return vec![] };
        let waiting = self.pending.waiting.get(&variable).into_iter().flatten();
        waiting
            .filter_map(|index| match self.pending.tasks[*index]? {
                (Task::Prove(bound @ Predicate::Implements(_), _), site) => Some((bound, site)),
                _ => None,
            })
            .collect()
    }

    pub(super) fn bounds_allow(&mut self, bounds: &[(Predicate, Site)], open: Ty, candidate: Ty) -> bool {
        self.solver.probe(|it| {
            it.table.unify(open, candidate) && bounds.iter().all(|(bound, _)| it.may_hold(*bound))
        })
    }

    /// Gives an unsuffixed literal `i32` or `f64`, or else the one type that its bounds allow (3.1.3).
    pub(super) fn default_literal(&mut self, ty: Ty) {
        if !self.solver.table.is_literal(ty) {
            return;
        }
        self.solve_pending();
        if !self.shallow(ty).is_variable() {
            return;
        }
        let bounds = self.waiting_bounds(ty);
        let mut allowed = |is_candidate: fn(Primitive) -> bool| {
            let candidates =
                Primitive::ALL.iter().filter(|it| is_candidate(**it)).map(|it| Ty::primitive(*it));
            let is_allowed = |candidate: &Ty| self.bounds_allow(&bounds, ty, *candidate);
            Some(candidates.filter(is_allowed).collect::<Vec<Ty>>()).filter(|all| !all.is_empty())
        };
        let preferences = [
            |it| it == Primitive::I32,
            Primitive::is_integer,
            |it| it == Primitive::F64,
            Primitive::is_float,
        ];
        let candidates = preferences.into_iter().find_map(&mut allowed).unwrap_or_default();
        if let ([first, second, ..], Some((_, site))) = (&candidates[..], bounds.first()) {
            let (first, second) = (self.show(*first), self.show(*second));
            let error = Diagnostic::error(
                codes::ANNOTATION_NEEDED,
                *site,
                format!("a literal here could be `{first}` or `{second}`"),
            );
            self.report(error.help(format!("give it a suffix, as in `1{first}`")));
        }
        let mut choices = candidates.into_iter().chain([Primitive::I32, Primitive::F64].map(Ty::primitive));
        choices.any(|choice| self.unify(ty, choice));
    }

    /// Settles the literals that a `let` or an operand holds directly, and not in a generic argument.
    pub(super) fn default_direct_literals(&mut self, ty: Ty) {
        match self.shallow(ty).kind() {
            _ if !ty.has_variables() => {}
            TyKind::Tuple(elements) => {
                elements.iter().for_each(|element| self.default_direct_literals(element))
            }
            TyKind::Array { element, .. } => self.default_direct_literals(element),
            _ => self.default_literal(ty),
        }
    }

    /// Gives every variable that is still open the type that it falls back on.
    pub(super) fn apply_fallbacks(&mut self) {
        self.solve_pending();
        for (task, _) in self.pending.unfinished() {
            if let Task::Coerce(node) = task {
                self.give_up_coercion(node);
                self.solve_pending();
            }
        }
        for literal in self.solver.table.open_literals() {
            self.default_literal(literal);
        }
        for (variable, fallback) in std::mem::take(&mut self.pending.fallbacks) {
            if self.progress_on(variable).is_variable() {
                self.unify(variable, fallback);
            }
        }
        self.solve_pending();
    }
}
