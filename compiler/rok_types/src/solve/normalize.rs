//! Replacing associated types with what they stand for.

use rok_hir::DefId;

use super::{Outcome, Solver, Source};
use crate::generics::generic_params;
use crate::items::{declared_fields, declared_type};
use crate::lang::member_named;
use crate::predicate::{Predicate, TraitRef};
use crate::{Ty, TyKind, Tys};

impl Solver<'_> {
    /// Computes all that can be computed. What waits for a variable becomes a variable itself.
    pub fn normalize(&mut self, ty: Ty) -> Ty {
        if !ty.needs_normalizing() && !ty.is_oversized() {
            return ty;
        }
        let ty = ty.map_children(&mut |child| self.normalize(child));
        if ty.is_oversized() {
            let problem = (rok_diagnostics::Code::LIMIT, Ty::oversized_message());
            if !self.problems.contains(&problem) {
                self.problems.push(problem);
            }
            return ty;
        }
        if let TyKind::Array { length, .. } = ty.kind()
            && let TyKind::Integer(length @ ..0) = length.kind()
        {
            self.problems
                .push((crate::codes::TYPE_CONSTANT, format!("an array cannot have the length {length}")));
            return Ty::error();
        }
        if !is_computed(ty) {
            return ty;
        }
        match self.reduce(ty) {
            Outcome::Holds(value) => value,
            Outcome::Undecided => {
                let value = self.table.fresh();
                self.undecided.push(Predicate::Equals(ty, value));
                value
            }
            Outcome::Fails if self.has_overflowed => {
                let message =
                    format!("the associated type `{}` is defined in terms of itself", ty.display(self.db));
                self.problems.push((rok_diagnostics::Code::LIMIT, message));
                Ty::error()
            }
            Outcome::Fails => {
                // The missing impl is then reported with its place.
                self.undecided.extend(self.trait_behind(ty).map(Predicate::Implements));
                Ty::error()
            }
        }
    }

    /// Of a tuple, a struct or a union, or of one variant of an enum.
    pub fn field_types(&mut self, ty: Ty, variant: u32) -> Tys {
        match self.table.shallow(ty).kind() {
            TyKind::Tuple(elements) => elements,
            TyKind::Adt(def, args) => declared_fields(self.db, def).value[variant as usize]
                .map(|field| self.normalize(field.substitute(&args))),
            _ => Tys::EMPTY,
        }
    }

    pub fn trait_behind(&self, ty: Ty) -> Option<TraitRef> {
        let TyKind::Projection(associated, args) = ty.kind() else { return None };
        let inherited = generic_params(self.db, associated).inherited;
        Some(TraitRef { def: associated.parent(self.db)?, args: args.iter().take(inherited).collect() })
    }

    /// The value of one computed type whose parts are normalized. A generic one is its own value.
    pub(super) fn reduce(&mut self, computed: Ty) -> Outcome<Ty> {
        let computed = self.table.resolve(computed);
        match computed.kind() {
            _ if computed.has_error() => Outcome::Holds(Ty::error()),
            TyKind::Projection(..) if let Some(value) = self.projected.get(&computed) => {
                Outcome::Holds(*value)
            }
            TyKind::Projection(associated, args) => {
                let loose_ends = self.loose_ends();
                let outcome = self.descend(|solver| solver.project(computed, associated, args));
                if let Outcome::Holds(value) = outcome
                    && !(computed.has_variables()
                        || value.has_variables()
                        || value.has_error()
                        || value.is_oversized())
                    && loose_ends == self.loose_ends()
                {
                    self.projected.insert(computed, value);
                }
                outcome
            }
            _ => self.reduce_constant(computed),
        }
    }

    fn project(&mut self, projection: Ty, associated: DefId, args: Tys) -> Outcome<Ty> {
        let Some(trait_ref) = self.trait_behind(projection) else { return Outcome::Fails };
        self.select(trait_ref).and_then(|source| {
            let projection = self.table.resolve(projection);
            let self_type = self.table.resolve(trait_ref.self_type());
            let known = match source {
                Source::Impl(def, impl_args) => {
                    let own_args = args.iter().skip(trait_ref.args.len());
                    let value = match member_named(self.db, def, associated.name(self.db)) {
                        Some(member) => (member, impl_args.iter().chain(own_args).collect()),
                        None => (associated, args),
                    };
                    let declared = declared_type(self.db, value.0).value;
                    return Outcome::Holds(
                        declared.map_or_else(Ty::error, |ty| self.normalize(ty.substitute(&value.1))),
                    );
                }
                Source::Assumption => self.assumptions_about(self_type),
                Source::Dynamic => self.offered_by(self_type),
                Source::Structural | Source::Error => return Outcome::Holds(Ty::error()),
            };
            let value = known.into_iter().find_map(|predicate| match predicate {
                Predicate::Equals(computed, value)
                    if value != projection && self.table.unify(computed, projection) =>
                {
                    Some(value)
                }
                _ => None,
            });
            Outcome::Holds(value.map_or(projection, |value| self.normalize(value)))
        })
    }
}

fn is_computed(ty: Ty) -> bool {
    match ty.kind() {
        TyKind::Projection(..)
        | TyKind::Unevaluated(..)
        | TyKind::Arithmetic(..)
        | TyKind::Apply(..)
        | TyKind::Packed(..)
        | TyKind::OfShape(..) => true,
        TyKind::Mlir(parts) => parts.len() > 1,
        _ => false,
    }
}
