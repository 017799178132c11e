//! Generic arguments, and the traits named in bounds.

use rok_hir::{
    DefId, Diagnostic, GenericArgs, LangItem, Name, Path, PathRoot, Primitive, Site, TemplatePart, TypeRef,
    TypeRefKind,
};

use super::{Lowerer, Wanted};
use crate::generics::{generic_params, written_generics};
use crate::lang::member_named;
use crate::predicate::{Predicate, TraitRef, elaborate, named_trait, with_supertraits};
use crate::{Db, Ty, TyKind, Tys, codes};

/// What stands in for an argument that is not written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Omitted {
    /// Its default, as in a type.
    Defaulted,
    /// An inference variable, as in an expression.
    Inferred,
}

impl Wanted {
    pub(crate) fn for_param(db: &dyn Db, param: &rok_hir::GenericParam) -> Wanted {
        param.const_type.as_ref().map_or(Wanted::Type, |ty| Wanted::for_constant(db, ty))
    }

    pub(super) fn for_constant(db: &dyn Db, ty: &TypeRef) -> Wanted {
        if names(db, ty, LangItem::Shape) { Wanted::Shape } else { Wanted::Constant }
    }
}

pub(super) fn names(db: &dyn Db, ty: &TypeRef, item: LangItem) -> bool {
    matches!(
        &ty.kind,
        TypeRefKind::Path(Path { root: PathRoot::Def(def), .. }) if rok_hir::lang_item_of(db, *def) == Some(item)
    )
}

/// Whether the parameter is a `const N: Extent`, which may be `Dyn` as well as a number.
pub(crate) fn is_extent(db: &dyn Db, param: &rok_hir::GenericParam) -> bool {
    param.const_type.as_ref().is_some_and(|ty| names(db, ty, LangItem::Extent))
}

impl Lowerer<'_> {
    /// All the arguments of `def`, given those that stand before its written parameters.
    pub fn arguments(
        &mut self,
        def: DefId,
        leading: &[Ty],
        written: &[TypeRef],
        omitted: Omitted,
        site: Site,
    ) -> Tys {
        let params = written_generics(self.db, def).map_or(&[][..], |generics| &generics.params);
        let required = params.iter().filter(|param| param.default.is_none()).count();
        if written.len() > params.len() || (omitted == Omitted::Defaulted && written.len() < required) {
            self.report(wrong_count(def.name(self.db), params, written.len(), site));
        }
        let mut args = leading.to_vec();
        for (position, param) in params.iter().enumerate() {
            args.push(match (written.get(position), &param.default, omitted) {
                (Some(argument), ..) => self.argument(argument, param),
                (None, _, Omitted::Inferred) => self.placeholder(site),
                (None, Some(default), _) => self
                    .nested(def, |it| it.argument(default, param))
                    .map_or_else(Ty::error, |ty| ty.substitute(&args)),
                (None, None, _) => Ty::error(),
            });
        }
        while args.len() < generic_params(self.db, def).identity.len() {
            args.push(self.placeholder(site));
        }
        Tys::new(&args)
    }

    pub fn argument(&mut self, written: &TypeRef, param: &rok_hir::GenericParam) -> Ty {
        match &param.const_type {
            Some(ty) => self.constant_argument(written, ty),
            None => self.ty(written),
        }
    }

    /// The argument of a parameter that is declared with the type `ty`.
    pub(super) fn constant_argument(&mut self, written: &TypeRef, ty: &TypeRef) -> Ty {
        match (&ty.kind, &written.kind) {
            (TypeRefKind::Path(Path { root: PathRoot::Primitive(ty), .. }), kind) => {
                let argument = match kind {
                    TypeRefKind::Template(parts) if parts.is_empty() => Ty::text(""),
                    TypeRefKind::Template(parts) if let [TemplatePart::Text(text)] = parts[..] => {
                        Ty::new(TyKind::Text(text))
                    }
                    TypeRefKind::Template(_) => {
                        let error = Diagnostic::error(codes::WRONG_KIND, written.site, "this text has holes");
                        self.report(
                            error.help("put it in braces, to compute it as a constant: `{ f\"..\" }`"),
                        )
                    }
                    _ => self.term(written, Wanted::Constant),
                };
                self.fitting(argument, *ty, written.site)
            }
            _ if names(self.db, ty, LangItem::Extent) => self.extent(written),
            _ => self.term(written, Wanted::for_constant(self.db, ty)),
        }
    }

    /// The constant, unless it is a literal that is no value of `ty`.
    pub(super) fn fitting(&mut self, constant: Ty, ty: Primitive, site: Site) -> Ty {
        let fits = match constant.kind() {
            TyKind::Integer(value) => ty.integer_range().is_some_and(|range| range.contains(&value)),
            TyKind::Bool(_) => ty == Primitive::Bool,
            TyKind::Char(_) => ty == Primitive::Char,
            TyKind::Text(_) => ty == Primitive::Str,
            _ => true,
        };
        if fits {
            return constant;
        }
        let message =
            format!("expected a constant of type `{}`, found `{}`", ty.name(), constant.display(self.db));
        self.report(Diagnostic::error(codes::MISMATCH, site, message))
    }

    /// Lowers a part of another declaration, whose errors are reported there. Gives up on a cycle.
    pub(super) fn nested<T>(&mut self, owner: DefId, lower: impl FnOnce(&mut Lowerer) -> T) -> Option<T> {
        const MAX_DEPTH: u32 = 6;
        let member_depth = self.member_depth + 1;
        (member_depth <= MAX_DEPTH)
            .then(|| lower(&mut Lowerer { member_depth, ..Lowerer::new(self.db, owner) }))
    }

    fn trait_def(&mut self, path: &Path) -> Option<DefId> {
        let def = named_trait(self.db, path);
        if def.is_none() && path.root != PathRoot::Error {
            self.report(Diagnostic::error(codes::WRONG_KIND, path.site, "expected a trait, found a type"));
        }
        def
    }

    pub fn trait_ref(&mut self, self_type: Ty, path: &Path) -> Option<TraitRef> {
        let def = self.trait_def(path)?;
        Some(TraitRef {
            def,
            args: self.arguments(def, &[self_type], &path.args.positional, Omitted::Defaulted, path.site),
        })
    }

    /// `subject: Trait<.., Name = T>`
    pub fn bound(&mut self, subject: Ty, path: &Path) -> Vec<Predicate> {
        let Some(trait_ref) = self.trait_ref(subject, path) else { return vec![] };
        let mut predicates = vec![Predicate::Implements(trait_ref)];
        for (member, value) in self.bindings(trait_ref.def, &path.args) {
            let projection = projection_through(self.db, trait_ref, member);
            predicates.extend(
                projection.map(|args| Predicate::Equals(Ty::new(TyKind::Projection(member, args)), value)),
            );
        }
        predicates
    }

    fn bindings(&mut self, of_trait: DefId, args: &GenericArgs) -> Vec<(DefId, Ty)> {
        let mut bindings = Vec::new();
        for (name, value) in &args.bindings {
            match inherited_member(self.db, of_trait, *name) {
                Some(member) if member.kind(self.db) == rok_hir::DefKind::Alias => {
                    bindings.push((member, self.ty(value)))
                }
                _ => {
                    let message =
                        format!("the trait `{}` has no associated type `{name}`", of_trait.name(self.db));
                    self.report(Diagnostic::error(codes::NO_MEMBER, value.site, message));
                }
            }
        }
        bindings
    }

    /// One trait of an `any`, whose arguments may be left out.
    pub(super) fn any_bound(&mut self, path: &Path) -> Ty {
        let Some(of_trait) = self.trait_def(path) else { return Ty::error() };
        let params = &rok_hir::trait_data(self.db, of_trait).generics.params;
        if path.args.positional.len() > params.len() {
            return self.report(wrong_count(
                of_trait.name(self.db),
                params,
                path.args.positional.len(),
                path.site,
            ));
        }
        let args =
            path.args.positional.iter().zip(params).map(|(it, param)| self.argument(it, param)).collect();
        let mut bindings = self.bindings(of_trait, &path.args);
        bindings.sort_by_key(|(member, _)| *member);
        let bindings =
            bindings.into_iter().map(|(member, ty)| Ty::new(TyKind::Binding(member, ty))).collect();
        Ty::new(TyKind::Bound { of_trait, args, bindings })
    }
}

/// The member of that name in a trait or in one above it.
pub(crate) fn inherited_member(db: &dyn Db, of_trait: DefId, name: Name) -> Option<DefId> {
    member_named(db, of_trait, name)
        .or_else(|| with_supertraits(db, of_trait).iter().find_map(|&it| member_named(db, it, name)))
}

/// The arguments of the trait that declares `member`, which is `trait_ref` or one above it.
pub(crate) fn projection_through(db: &dyn Db, trait_ref: TraitRef, member: DefId) -> Option<Tys> {
    let declaring = member.parent(db)?;
    if declaring == trait_ref.def {
        return Some(trait_ref.args);
    }
    let above =
        elaborate(db, [Predicate::Implements(trait_ref)]).into_iter().filter_map(Predicate::as_trait_ref);
    above.into_iter().find(|it| it.def == declaring).map(|it| it.args)
}

fn wrong_count(name: Name, params: &[rok_hir::GenericParam], given: usize, site: Site) -> Diagnostic {
    let required = params.iter().filter(|param| param.default.is_none()).count();
    let taken = match params.len() {
        _ if given == 0 => "generic arguments".to_owned(),
        0 => "no generic arguments".to_owned(),
        1 => "1 generic argument".to_owned(),
        most if most == required => format!("{most} generic arguments"),
        most => format!("{required} to {most} generic arguments"),
    };
    let message = match given {
        0 => format!("`{name}` needs {taken}"),
        1 => format!("`{name}` takes {taken}, but 1 was given"),
        _ => format!("`{name}` takes {taken}, but {given} were given"),
    };
    let names: Vec<_> = params.iter().map(|param| param.name.as_str()).collect();
    let help = (!names.is_empty()).then(|| format!("it is declared `{name}<{}>`", names.join(", ")));
    Diagnostic::error(codes::GENERIC_ARGUMENTS, site, message).maybe_help(help)
}
