//! Deciding obligations, and giving defaults to the variables that nothing decides.

use rok_hir::{DefKind, Diagnostic, ExprId, LangItem, Primitive, Site};

use super::obligations::{Obligation, ObligationId, Reason};
use super::{Expected, InferenceContext};
use crate::lang::{lang_member, owning_trait};
use crate::predicate::{Predicate, own_predicates, required_predicates};
use crate::solve::Outcome;
use crate::{Instance, Ty, TyKind, codes};

impl InferenceContext<'_> {
    pub(super) fn register(&mut self, obligation: Obligation) {
        let id = self.obligations.new_id();
        self.attempt(id, obligation, self.site);
    }

    pub(super) fn require(&mut self, predicate: Predicate, reason: Reason) {
        self.register(Obligation::Prove(predicate, reason));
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
            self.report(Diagnostic::error(code, self.site, message));
        }
        for predicate in std::mem::take(&mut self.solver.undecided) {
            self.require(predicate, reason);
        }
    }

    fn attempt(&mut self, id: ObligationId, obligation: Obligation, site: Site) {
        if let Some(undecided) = self.at(site, |this| this.decide(obligation)) {
            self.obligations.suspend(id, undecided, site, &self.solver.table);
        }
    }

    /// Gives the obligation back if it cannot be decided yet.
    fn decide(&mut self, obligation: Obligation) -> Option<Obligation> {
        match obligation {
            Obligation::Prove(predicate, reason) => {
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
                (outcome == Outcome::Undecided).then_some(Obligation::Prove(predicate, reason))
            }
            Obligation::Coerce { from, .. } if self.solver.table.is_unknown(from) => Some(obligation),
            Obligation::Coerce { from, to } => {
                self.coerce_type(from, to, self.site);
                None
            }
            Obligation::Raise { error, .. } if self.solver.table.is_unknown(error) => Some(obligation),
            Obligation::Raise { error, declared } => {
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
            Obligation::Instance(instance, result) => {
                (!self.check_call_instance(instance, result)).then_some(obligation)
            }
        }
    }

    /// The `T` of a bound `IntoIterator<Item = T>` that waits for the expected type.
    pub(super) fn required_item(&self, expected: Expected) -> Option<Ty> {
        let Expected::Type(ty) = expected else { return None };
        self.obligations.waiting_for(ty, &self.solver.table).find_map(|(obligation, _)| {
            let Obligation::Prove(Predicate::Equals(computed, item), _) = obligation else { return None };
            let TyKind::Projection(associated, args) = computed.kind() else { return None };
            let is_item = Some(associated) == lang_member(self.db, LangItem::IntoIterator, "Item");
            (is_item && self.shallow(*args.first()?) == self.shallow(ty)).then_some(item)
        })
    }

    /// Decides all the obligations that newly bound variables allow.
    pub(super) fn solve_pending(&mut self) {
        while self.obligations.may_wake(&self.solver.table) {
            for id in self.obligations.wake(&self.solver.table) {
                if let Some((obligation, site)) = self.obligations.take(id) {
                    self.attempt(id, obligation, site);
                }
            }
        }
    }

    /// The type, after any work that may tell more about it.
    pub(super) fn progress_on(&mut self, ty: Ty) -> Ty {
        if ty.has_variables() {
            self.solve_pending();
        }
        self.shallow(ty)
    }

    /// Like `progress_on`, but the literals that hold up the answer get their default types now.
    pub(super) fn force(&mut self, ty: Ty) -> Ty {
        loop {
            let ty = self.progress_on(ty);
            let table = &self.solver.table;
            let literals =
                if table.is_unknown(ty) { self.obligations.blocking_literals(ty, table) } else { vec![] };
            if literals.is_empty() {
                return ty;
            }
            literals.into_iter().for_each(|literal| self.default_literal(literal));
        }
    }

    /// The type of an expression whose members are about to be looked up.
    pub(super) fn known_type(&mut self, expr: ExprId) -> Ty {
        self.require_known(self.ty(expr), self.site_of(expr))
    }

    pub(super) fn require_known(&mut self, ty: Ty, site: Site) -> Ty {
        let ty = self.force(ty);
        self.default_literal(ty);
        if self.solver.table.is_unknown(ty)
            && let Some(default) = self.declared_default(ty)
        {
            self.unify(ty, default);
        }
        if !self.solver.table.is_unknown(ty) {
            return self.progress_on(ty);
        }
        self.hints.note_stall();
        let error = Diagnostic::error(
            codes::ANNOTATION_NEEDED,
            site,
            "type annotations needed: the type of this value must be known here",
        );
        self.report(error.help("write the type of the variable or the parameter that it comes from"));
        Ty::error()
    }

    /// What a generic parameter's declaration gives an open type, as in `collect<C = List<Item>>`.
    fn declared_default(&self, open: Ty) -> Option<Ty> {
        let mut fallbacks = self.obligations.fallbacks().iter();
        fallbacks.find(|(variable, ty)| *ty != Ty::never() && self.shallow(*variable) == open).map(|it| it.1)
    }

    /// The bounds that wait for an open type, each with its place.
    pub(super) fn waiting_bounds(&self, ty: Ty) -> Vec<(Predicate, Site)> {
        let bound = |(obligation, site)| match obligation {
            Obligation::Prove(bound @ Predicate::Implements(_), _) => Some((bound, site)),
            _ => None,
        };
        self.obligations.waiting_for(ty, &self.solver.table).filter_map(bound).collect()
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
        for (obligation, _) in self.obligations.undecided().collect::<Vec<_>>() {
            if let Obligation::Coerce { from, to } = obligation {
                self.default_coercion(from, to);
                self.solve_pending();
            }
        }
        for literal in self.solver.table.open_literals() {
            self.default_literal(literal);
        }
        for (variable, fallback) in self.obligations.take_fallbacks() {
            if self.progress_on(variable).is_variable() {
                self.unify(variable, fallback);
            }
        }
        self.solve_pending();
    }
}
