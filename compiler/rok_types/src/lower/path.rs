//! The root of a path in a type.

use rok_hir::{DefId, DefKind, Diagnostic, LangItem, Path, PathRoot, TypeRef, TypeRefKind};

use super::{Lowerer, Omitted, Wanted};
use crate::generics::{declared_param, generic_params, identity_args, written_generics};
use crate::items::{declared_type, impl_self_type};
use crate::lang::owning_trait;
use crate::{Ty, TyKind, Tys, codes};

impl Lowerer<'_> {
    pub fn path(&mut self, path: &Path, wanted: Wanted) -> Ty {
        let mut ty = self.root(path, Omitted::Defaulted);
        for position in 0..path.members.len() {
            ty = self.member(ty, path, position);
        }
        let found = self.classify(ty);
        match (wanted, found) {
            _ if wanted == Wanted::Anything || ty.has_error() || ty.is_variable() => ty,
            _ if matches!(ty.kind(), TyKind::Symbol(..)) => self.wrong_kind(path.site, wanted, "a function"),
            _ if wanted == found => ty,
            (_, Wanted::Shape) => self.wrong_kind(path.site, wanted, "a shape"),
            (_, Wanted::Constant) => self.wrong_kind(path.site, wanted, "a constant"),
            _ => self.wrong_kind(path.site, wanted, &format!("the type `{}`", ty.display(self.db))),
        }
    }

    pub fn classify(&self, ty: Ty) -> Wanted {
        match ty.kind() {
            TyKind::Param { index, .. } => declared_param(self.db, self.owner, index as usize)
                .map_or(Wanted::Type, |(_, param)| Wanted::for_param(self.db, param)),
            TyKind::Unevaluated(..) | TyKind::OfShape(..) => Wanted::Constant,
            _ => Wanted::Type,
        }
    }

    /// What the path names before its members.
    pub fn root(&mut self, path: &Path, omitted: Omitted) -> Ty {
        let takes_arguments =
            matches!(path.root, PathRoot::Def(_) | PathRoot::Variant { .. } | PathRoot::Error);
        if !takes_arguments && !path.args.positional.is_empty() {
            return self.report(Diagnostic::error(
                codes::GENERIC_ARGUMENTS,
                path.site,
                "this type takes no generic arguments",
            ));
        }
        match &path.root {
            PathRoot::Def(def) => self.definition(*def, path, omitted),
            PathRoot::Variant { adt, index } => {
                let variant = rok_hir::adt_data(self.db, *adt).variants[*index as usize].name;
                self.wrong_kind(path.site, Wanted::Type, &format!("the variant `{variant}`"))
            }
            PathRoot::Param { owner, index } => {
                let params = generic_params(self.db, *owner);
                params.identity.get(params.first_written + *index as usize).copied().unwrap_or_else(Ty::error)
            }
            PathRoot::SelfType(owner) | PathRoot::ImpliedSelf(owner) => self.self_type(*owner),
            PathRoot::Primitive(primitive) => Ty::primitive(*primitive),
            PathRoot::Qualified { self_type, .. } => self.ty(self_type),
            PathRoot::Error => Ty::error(),
        }
    }

    pub(super) fn self_type(&self, owner: DefId) -> Ty {
        match owner.kind(self.db) {
            DefKind::Trait => identity_args(self.db, owner)[0],
            DefKind::Impl => impl_self_type(self.db, owner),
            _ => Ty::new(TyKind::Adt(owner, identity_args(self.db, owner))),
        }
    }

    fn definition(&mut self, def: DefId, path: &Path, omitted: Omitted) -> Ty {
        let name = def.name(self.db);
        let kind = def.kind(self.db);
        if let Some((binding, value)) = path.args.bindings.first().filter(|_| kind != DefKind::Trait) {
            let message = format!("`{binding} = ..` names an associated type, and `{name}` is not a trait");
            return self.report(Diagnostic::error(codes::GENERIC_ARGUMENTS, value.site, message));
        }
        match kind {
            DefKind::Adt if rok_hir::lang_item_of(self.db, def) == Some(LangItem::MlirType) => {
                self.mlir_type(path)
            }
            DefKind::Adt => {
                let args = self.arguments(def, &[], &path.args.positional, omitted, path.site);
                if args.contains(&Ty::error()) { Ty::error() } else { Ty::new(TyKind::Adt(def, args)) }
            }
            DefKind::Alias if owning_trait(self.db, def).is_none() => {
                let args = self.arguments(def, &[], &path.args.positional, omitted, path.site);
                declared_type(self.db, def).value.map_or_else(Ty::error, |ty| ty.substitute(&args))
            }
            DefKind::Const => Ty::new(TyKind::Unevaluated(def, Tys::EMPTY)),
            DefKind::Function => {
                let written = written_generics(self.db, def).map_or(0, |generics| generics.params.len());
                if identity_args(self.db, def).len() > written {
                    return self.wrong_kind(path.site, Wanted::Type, "a function with untyped parameters");
                }
                Ty::new(TyKind::Symbol(
                    def,
                    self.arguments(def, &[], &path.args.positional, Omitted::Defaulted, path.site),
                ))
            }
            DefKind::Trait => self.report(
                Diagnostic::error(
                    codes::WRONG_KIND,
                    path.site,
                    format!("the trait `{name}` cannot be used as a type"),
                )
                .help(format!("write `any {name}`, or a generic parameter `T: {name}`")),
            ),
            _ => self.wrong_kind(
                path.site,
                Wanted::Constant,
                &format!("`{name}`, which has no value until the program runs"),
            ),
        }
    }

    fn mlir_type(&mut self, path: &Path) -> Ty {
        match &path.args.positional[..] {
            [TypeRef { kind: TypeRefKind::Template(parts), .. }] => {
                Ty::new(TyKind::Mlir(self.template(parts)))
            }
            [TypeRef { kind: TypeRefKind::Error, .. }] => Ty::error(),
            _ => self.report(
                Diagnostic::error(
                    codes::HATCH_TEXT,
                    path.site,
                    "`__mlir_type` takes the text of one MLIR type",
                )
                .help("write it as `__mlir_type<\"index\">`"),
            ),
        }
    }
}
