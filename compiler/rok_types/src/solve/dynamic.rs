//! What an `any Trait` offers, which values it can store, and which bounds it can meet itself (2.2.10).

use rok_hir::{DefId, DefKind, LangItem};

use super::{Outcome, Solver, Source};
use crate::generics::identity_args;
use crate::instance::{is_dispatchable, is_self};
use crate::items::{declared_signature, impl_self_type};
use crate::lang::{member_named, members};
use crate::lower::projection_through;
use crate::predicate::{Predicate, TraitRef, elaborate, named_trait, own_predicates};
use crate::{Db, Ty, TyKind, Tys};

/// Stands for a trait argument that an `any` leaves out, or that is the stored type itself, as the `Rhs` of a
/// supertrait `PartialEq` is. It equals no other type.
fn unfixed() -> Ty {
    Ty::text("?")
}

fn is_unfixed(ty: Ty) -> bool {
    let unfixed = unfixed();
    ty.contains(&mut |part| part == unfixed)
}

/// The arguments of a trait, with the `any` in place of the stored type as `Self`.
fn with_subject(args: Tys, any: Ty) -> Tys {
    let convert =
        |(position, arg)| if position == 0 && arg == unfixed() { any } else { projected_from(arg, any) };
    args.iter().enumerate().map(convert).collect()
}

fn projected_from(ty: Ty, any: Ty) -> Ty {
    match ty.kind() {
        TyKind::Projection(member, args) => Ty::new(TyKind::Projection(member, with_subject(args, any))),
        _ => ty.map_children(&mut |child| projected_from(child, any)),
    }
}

impl Solver<'_> {
    /// What the bounds of the `any` type say about `subject`.
    fn bounds_on(&mut self, any: Ty, subject: Ty, omitted: impl Fn(&mut Self) -> Ty) -> Vec<Predicate> {
        let TyKind::Any(bounds) = any.kind() else { return vec![] };
        let mut predicates = Vec::new();
        for bound in bounds.iter() {
            let TyKind::Bound { of_trait, args, bindings } = bound.kind() else { continue };
            let left_out = (args.len() + 1..identity_args(self.db, of_trait).len()).map(|_| omitted(self));
            let args = [subject].into_iter().chain(args.iter()).chain(left_out).collect();
            let trait_ref = TraitRef { def: of_trait, args };
            predicates.push(Predicate::Implements(trait_ref));
            predicates.extend(bindings.iter().filter_map(|binding| match binding.kind() {
                TyKind::Binding(member, value) => {
                    let args = projection_through(self.db, trait_ref, member)?;
                    Some(Predicate::Equals(Ty::new(TyKind::Projection(member, args)), value))
                }
                _ => None,
            }));
        }
        predicates
    }

    /// What is known of whichever value the `any` holds.
    pub(super) fn offered_by(&mut self, any: Ty) -> Vec<Predicate> {
        let about_stored = elaborate(self.db, self.bounds_on(any, unfixed(), |_| unfixed()));
        let about_any = |predicate| match predicate {
            Predicate::Implements(TraitRef { def, args }) => {
                Predicate::Implements(TraitRef { def, args: with_subject(args, any) })
            }
            Predicate::Equals(computed, value) => {
                Predicate::Equals(projected_from(computed, any), projected_from(value, any))
            }
        };
        about_stored.into_iter().map(about_any).collect()
    }

    pub(super) fn any_offers(&mut self, trait_ref: TraitRef) -> bool {
        let mut offered =
            self.offered_by(trait_ref.self_type()).into_iter().filter_map(Predicate::as_trait_ref);
        offered.any(|it| it.def == trait_ref.def && self.table.unify_all(it.args, trait_ref.args))
    }

    /// What is left to prove before a `subject` is stored in the `any` type, given that it fits.
    pub fn any_predicates(&mut self, any: Ty, subject: Ty) -> Vec<Predicate> {
        let subject = self.table.shallow(subject);
        let mut needed = self.bounds_on(any, subject, |solver| solver.table.fresh());
        if subject.is_any() {
            needed.retain(|predicate| !predicate.as_trait_ref().is_some_and(|it| self.holds_for_stored(it)));
        }
        needed
    }

    /// Whether a value of type `ty` may be stored in the `any` type.
    pub fn fits_any(&mut self, ty: Ty, any: Ty) -> bool {
        self.probe(|solver| {
            let needed = solver.any_predicates(any, ty);
            let lacks_trait =
                solver.table.shallow(ty).is_any() && needed.iter().any(|it| it.as_trait_ref().is_some());
            !lacks_trait && solver.prove_all(needed)
        })
    }

    /// Whether every value that an `any` can hold has the trait. An impl for the `any` itself says nothing of them.
    fn holds_for_stored(&mut self, trait_ref: TraitRef) -> bool {
        let any = trait_ref.self_type();
        let through_blanket_impl = |solver: &mut Self, def: DefId| {
            let args = solver.match_header(def, trait_ref)?;
            let mut bounds = own_predicates(solver.db, def).value.iter().map(|it| it.substitute(&args));
            let holds = matches!(impl_self_type(solver.db, def).kind(), TyKind::Param { .. })
                && bounds.all(|bound| match bound.map(|ty| solver.table.resolve(ty)) {
                    Predicate::Implements(bound) if bound.self_type() == any => {
                        solver.holds_for_stored(bound)
                    }
                    other => solver.prove_all([other]),
                });
            holds.then_some(())
        };
        let search = |solver: &mut Self| {
            let mut impls = solver.matching_impls(trait_ref).into_iter();
            match impls
                .any(|def| solver.attempt(|it| through_blanket_impl(it, def), Option::is_some).is_some())
            {
                true => Outcome::Holds(()),
                false => Outcome::Fails,
            }
        };
        self.any_offers(trait_ref) || self.descend(search) == Outcome::Holds(())
    }

    /// Whether a call of `method` can go to the stored value, with types that are known without it.
    pub fn can_dispatch(&mut self, method: DefId, trait_ref: TraitRef) -> bool {
        self.probe(|solver| {
            if solver.select(trait_ref) != Outcome::Holds(Source::Dynamic)
                || !is_dispatchable(solver.db, method)
            {
                return false;
            }
            let own_args = solver.fresh_args(method).iter().skip(trait_ref.args.len());
            let args: Vec<Ty> = trait_ref.args.iter().chain(own_args).collect();
            let bounds = own_predicates(solver.db, method).value.iter().filter_map(|it| it.as_trait_ref());
            let mut on_self = bounds.filter(|bound| is_self(bound.self_type()));
            if !on_self.all(|it| solver.holds_for_stored(TraitRef { args: it.args.substitute(&args), ..it }))
            {
                return false;
            }
            let signature = &declared_signature(solver.db, method).value;
            let params = signature.params.iter().map(|param| param.ty);
            params.chain([signature.result, signature.throws]).all(|ty| {
                let ty = solver.normalize(ty.substitute(&args));
                !solver.depends_on_stored_type(ty)
            })
        })
    }

    fn depends_on_stored_type(&self, ty: Ty) -> bool {
        let is_of_any = &mut |part: Ty| matches!(part.kind(), TyKind::Projection(_, args) if args.first().is_some_and(|it| it.is_any()));
        let ty = self.table.resolve(ty);
        is_unfixed(ty) || ty.contains(is_of_any)
    }

    /// Why an `any` that offers a trait cannot stand for a type that implements it, as generic code may use every
    /// member of the trait and of those above it.
    pub fn obstacle_to_bound(&mut self, trait_ref: TraitRef) -> Option<String> {
        let any = self.table.shallow(trait_ref.self_type());
        let mut offered = self.offered_by(any).into_iter().filter_map(Predicate::as_trait_ref);
        if !offered.any(|it| it.def == trait_ref.def) {
            return None;
        }
        let implied = elaborate(self.db, [Predicate::Implements(trait_ref)]);
        implied.into_iter().filter_map(Predicate::as_trait_ref).find_map(|bound| {
            self.probe(|solver| match solver.select(bound) {
                Outcome::Holds(Source::Dynamic) => solver.own_obstacle(bound),
                Outcome::Fails => Some(format!(
                    "the arguments of `{}` depend on the stored type",
                    bound.def.name(solver.db)
                )),
                _ => None,
            })
        })
    }

    fn own_obstacle(&mut self, TraitRef { def, args }: TraitRef) -> Option<String> {
        let (db, args) = (self.db, args.map(|arg| self.table.resolve(arg)));
        let (name, item) = (def.name(db), rok_hir::lang_item_of(db, def));
        if def.attributes(db).is_sealed || item == Some(LangItem::Pod) {
            return Some(format!("`{name}` holds for the stored value, and not for the `any` around it"));
        } else if item == Some(LangItem::Send) && !self.implements(args[0], LangItem::Sync) {
            return Some(
                "copies of an `any` share the value, so it is `Send` only if it is `Sync` too".to_owned(),
            );
        } else if args.iter().any(is_unfixed) {
            return Some(format!("the `any` leaves out an argument of `{name}`"));
        }
        let mut types = members(db, def).iter().filter(|(_, member)| member.kind(db) == DefKind::Alias);
        let open_type = types.find(|(_, member)| {
            identity_args(db, *member).len() > args.len() || {
                let value = self.normalize(Ty::new(TyKind::Projection(*member, args)));
                self.depends_on_stored_type(value)
            }
        });
        let member = open_type.map(|(_, member)| *member).or(undispatchable_member(db, def))?;
        Some(format!("`{name}::{}` depends on the stored type", member.name(db)))
    }

    /// The arguments with which a stored type has a trait, where the `any` left some out.
    pub fn with_fixed_arguments(&mut self, trait_ref: TraitRef) -> TraitRef {
        if !trait_ref.args.iter().any(is_unfixed) {
            return trait_ref;
        }
        let args = trait_ref.args.map(|arg| if is_unfixed(arg) { self.table.fresh() } else { arg });
        let open = TraitRef { args, ..trait_ref };
        if self.select(open) == Outcome::Undecided {
            let mut impls = self.matching_impls(open).into_iter();
            impls.any(|def| self.attempt(|it| it.confirm(def, open), Option::is_some).is_some());
        }
        let args = args.map(|arg| self.table.resolve(arg));
        if args.iter().any(Ty::has_variables) { trait_ref } else { TraitRef { args, ..trait_ref } }
    }
}

/// A function or a constant of the trait that an `any` can neither dispatch to its value nor take as a default body.
#[salsa::tracked(returns(copy), cycle_result = |_, _, _| None)]
fn undispatchable_member(db: &dyn Db, of_trait: DefId) -> Option<DefId> {
    let is_of_trait = |def: &DefId| {
        rok_hir::impl_data(db, *def).of_trait.as_ref().and_then(|path| named_trait(db, path))
            == Some(of_trait)
    };
    let impls: Vec<DefId> = rok_hir::all_impls(db).iter().copied().filter(is_of_trait).collect();
    let found = members(db, of_trait).iter().find(|&&(name, member)| match member.kind(db) {
        DefKind::Alias => false,
        DefKind::Function if is_dispatchable(db, member) => false,
        _ => !rok_hir::has_body(db, member) || impls.iter().any(|def| member_named(db, *def, name).is_some()),
    });
    found.map(|(_, member)| *member)
}
