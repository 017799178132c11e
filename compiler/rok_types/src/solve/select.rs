//! Choosing why a type implements a trait.

use rok_hir::{DefId, Primitive};
use smallvec::SmallVec;

use super::{MAX_STEPS, Outcome, Solver};
use crate::impls::{Head, candidate_impls};
use crate::items::impl_trait_ref;
use crate::predicate::{Predicate, TraitRef, elaborate, implied_predicates, own_predicates};
use crate::{Ty, TyKind, Tys};

/// How many fields deep the reason for a missing `Send` or `Sync` is looked for.
const MAX_EXPLANATION_DEPTH: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Impl(DefId, Tys),
    /// A bound in scope.
    Assumption,
    /// The compiler writes the impl from the parts of the type.
    Structural,
    /// The type is an `any` of this trait.
    Dynamic,
    /// The type is already in error.
    Error,
}

impl Solver<'_> {
    pub fn select(&mut self, trait_ref: TraitRef) -> Outcome<Source> {
        let trait_ref = TraitRef { args: trait_ref.args.map(|arg| self.table.resolve(arg)), ..trait_ref };
        if trait_ref.args.iter().any(Ty::has_error) {
            trait_ref.args.iter().for_each(|arg| _ = self.table.unify(arg, Ty::error()));
            return Outcome::Holds(Source::Error);
        }
        if self.depth > 0 && trait_ref.args.iter().any(Ty::is_oversized) {
            (self.steps, self.has_overflowed) = (MAX_STEPS, true);
            return Outcome::Fails;
        }
        if self.table.is_unknown(trait_ref.self_type()) {
            return Outcome::Undecided;
        }
        if let Some(settled) = self.settled.get(&trait_ref) {
            return *settled;
        }
        let loose_ends = self.loose_ends();
        let search = |solver: &mut Self| {
            solver.attempt(|it| it.descend(|it| it.search(trait_ref)), |it| matches!(it, Outcome::Holds(_)))
        };
        let outcome = if self.is_thread_safety(trait_ref.def) {
            self.coinductively(trait_ref, search)
        } else {
            search(self)
        };
        let outcome = outcome.map(|source| match source {
            Source::Impl(def, args) => Source::Impl(def, args.map(|arg| self.table.resolve(arg))),
            other => other,
        });
        let is_open =
            matches!(outcome, Outcome::Holds(Source::Impl(_, args)) if args.iter().any(Ty::has_variables));
        if !is_open
            && !trait_ref.args.iter().any(Ty::has_variables)
            && self.loose_ends() == loose_ends
            && !self.has_overflowed
        {
            self.settled.insert(trait_ref, outcome);
        }
        outcome
    }

    fn search(&mut self, trait_ref: TraitRef) -> Outcome<Source> {
        match self.search_assumptions(trait_ref) {
            Outcome::Fails => {}
            found => return found,
        }
        let mut impls = self.matching_impls(trait_ref);
        let is_builtin = self.probe(|it| it.prove_builtin(trait_ref)).is_some();
        if impls.len() + usize::from(is_builtin) > 1 {
            impls.retain(|def| self.probe(|it| it.confirm(*def, trait_ref)).is_some());
        }
        let source = match impls[..] {
            [] => self.prove_builtin(trait_ref),
            [only] if !is_builtin => self.confirm(only, trait_ref),
            _ if trait_ref.args.iter().any(Ty::has_variables) => return Outcome::Undecided,
            // Impls that overlap are reported where they are declared.
            [first, ..] => self.confirm(first, trait_ref),
        };
        match source {
            Some(Source::Impl(def, _)) if rok_hir::impl_data(self.db, def).is_negative => Outcome::Fails,
            Some(source) => Outcome::Holds(source),
            None => Outcome::Fails,
        }
    }

    /// The bounds in scope, and those that the declaration of an associated type promises.
    pub(super) fn assumptions_about(&mut self, ty: Ty) -> Vec<Predicate> {
        let mut all = if ty.is_variable() { Vec::new() } else { self.assumptions.to_vec() };
        if let TyKind::Projection(associated, args) = ty.kind() {
            let promised =
                implied_predicates(self.db, associated).value.iter().map(|it| it.substitute(&args));
            all.extend(elaborate(self.db, promised));
        }
        all
    }

    fn search_assumptions(&mut self, trait_ref: TraitRef) -> Outcome<Source> {
        let mut fitting: SmallVec<[Tys; 2]> = SmallVec::new();
        let assumed =
            self.assumptions_about(trait_ref.self_type()).into_iter().filter_map(Predicate::as_trait_ref);
        for assumed in assumed.filter(|assumed| assumed.def == trait_ref.def) {
            if !fitting.contains(&assumed.args)
                && self.probe(|it| it.table.unify_all(assumed.args, trait_ref.args))
            {
                fitting.push(assumed.args);
            }
        }
        match fitting[..] {
            [] => Outcome::Fails,
            [only] if self.table.unify_all(only, trait_ref.args) => Outcome::Holds(Source::Assumption),
            _ => Outcome::Undecided,
        }
    }

    pub(super) fn matching_impls(&mut self, trait_ref: TraitRef) -> SmallVec<[DefId; 4]> {
        let self_type = trait_ref.self_type();
        let mut impls: SmallVec<[DefId; 4]> =
            candidate_impls(self.db, Some(trait_ref.def), Head::of(self_type)).collect();
        if self_type.is_variable() {
            for number in Primitive::ALL.iter().filter(|it| it.is_integer() || it.is_float()) {
                impls.extend(candidate_impls(self.db, Some(trait_ref.def), Head::Primitive(*number)));
            }
            impls.sort();
            impls.dedup();
        }
        impls.retain(|def| self.probe(|it| it.match_header(*def, trait_ref)).is_some());
        // A literal may yet become a big number. But a bound that could tell other types prefers the primitives.
        if self_type.is_variable() && (impls.is_empty() || trait_ref.args.len() == 1) {
            let heads = [self.table.big_int, self.table.big_float].into_iter().flatten().map(Head::Adt);
            impls.extend(heads.flat_map(|head| candidate_impls(self.db, Some(trait_ref.def), head)));
            impls.sort();
            impls.dedup();
            impls.retain(|def| self.probe(|it| it.match_header(*def, trait_ref)).is_some());
        }
        impls
    }

    pub(super) fn match_header(&mut self, def: DefId, trait_ref: TraitRef) -> Option<Tys> {
        let header =
            impl_trait_ref(self.db, def).value.filter(|header| !header.args.iter().any(Ty::has_error))?;
        let args = self.fresh_args(def);
        let header = header.args.map(|ty| self.normalize(ty.substitute(&args)));
        self.table.unify_all(header, trait_ref.args).then_some(args)
    }

    pub(super) fn confirm(&mut self, def: DefId, trait_ref: TraitRef) -> Option<Source> {
        let args = self.match_header(def, trait_ref)?;
        self.prove_impl_bounds(def, args).then_some(Source::Impl(def, args))
    }

    pub(super) fn prove_impl_bounds(&mut self, def: DefId, args: Tys) -> bool {
        self.prove_all(own_predicates(self.db, def).value.iter().map(|predicate| predicate.substitute(&args)))
    }

    /// The innermost requirement that keeps a type from implementing a trait.
    pub fn root_cause(&mut self, trait_ref: TraitRef) -> TraitRef {
        self.cause_below(trait_ref, &mut vec![])
    }

    /// `above` holds the requirements that led here, which a recursive type would lead back to.
    fn cause_below(&mut self, trait_ref: TraitRef, above: &mut Vec<TraitRef>) -> TraitRef {
        let trait_ref = TraitRef { args: trait_ref.args.map(|arg| self.table.resolve(arg)), ..trait_ref };
        above.push(trait_ref);
        let specific = self
            .matching_impls(trait_ref)
            .into_iter()
            .find(|def| Head::of(crate::items::impl_self_type(self.db, *def)) != Head::Other);
        let needed = match specific.and_then(|def| Some((def, self.match_header(def, trait_ref)?))) {
            Some((def, args)) => {
                own_predicates(self.db, def).value.iter().map(|it| it.substitute(&args)).collect()
            }
            None => self.structural_needs(trait_ref).unwrap_or_default(),
        };
        let failing: Vec<Predicate> =
            needed.into_iter().filter(|predicate| !self.may_hold(*predicate)).collect();
        let mut resolved =
            failing.into_iter().filter_map(|it| it.map(|ty| self.table.resolve(ty)).as_trait_ref());
        let follows_fields = self.is_thread_safety(trait_ref.def) && above.len() < MAX_EXPLANATION_DEPTH;
        let is_nearer = |it: &TraitRef| {
            !above.contains(it) && (follows_fields || it.self_type().size() < trait_ref.self_type().size())
        };
        match resolved.find(is_nearer) {
            Some(failing) => self.cause_below(failing, above),
            None => trait_ref,
        }
    }
}
