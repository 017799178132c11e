//! Paths in expressions and patterns.

use rok_hir::{self as hir, DefId, DefKind, ExprId, LangItem, PathRoot, VariantShape};

use super::obligations::Reason;
use super::results::infers_result;
use super::{Expected, InferenceContext};
use crate::check::const_type;
use crate::generics::{declared_param, generic_params, identity_args};
use crate::inference::Resolution;
use crate::items::declared_signature;
use crate::lower::{Lowerer, Omitted, Wanted, inherited_member, projection_through};
use crate::predicate::{TraitRef, own_predicates};
use crate::{Db, Instance, ShapeProperty, Ty, TyKind, Tys, codes};

pub(super) enum Resolved {
    Function(Instance),
    /// A struct or an enum, and which variant.
    Constructor(Ty, u32),
    /// A constant or a static, and its type.
    Value(Resolution, Ty),
    /// Already reported.
    Error,
}

impl<'a> InferenceContext<'a> {
    pub(super) fn path_value(&mut self, id: ExprId, path: &hir::Path, expected: Expected) -> Ty {
        let resolved = self.resolve_path(path);
        self.resolved_value(id, resolved, expected)
    }

    pub(super) fn resolved_value(&mut self, id: ExprId, resolved: Resolved, expected: Expected) -> Ty {
        match resolved {
            Resolved::Function(function) => self.function_value(id, function, expected),
            Resolved::Constructor(ty, variant) => self.constructor_value(id, ty, variant, expected),
            Resolved::Value(resolution, ty) => self.resolved(id, resolution, ty),
            Resolved::Error => Ty::error(),
        }
    }

    fn unresolved(&mut self, error: hir::Diagnostic) -> Resolved {
        self.report(error);
        Resolved::Error
    }

    pub(super) fn resolve_path(&mut self, path: &hir::Path) -> Resolved {
        if let Some((ty, variant)) = self.resolve_variant(path) {
            return Resolved::Constructor(ty, variant);
        }
        match (&path.root, &path.members[..]) {
            (PathRoot::Error, _) => Resolved::Error,
            (PathRoot::Def(def), [])
                if !matches!(def.kind(self.db), DefKind::Adt | DefKind::Alias | DefKind::Trait) =>
            {
                self.item(*def, Tys::EMPTY, &path.args, path.site)
            }
            (_, []) => self.type_as_value(path),
            (PathRoot::Def(def), [member]) if def.kind(self.db) == DefKind::Trait => {
                let self_type = self.fresh();
                self.trait_member(*def, self_type, path, member)
            }
            (PathRoot::Qualified { self_type, as_trait: Some(written) }, [member]) => {
                let self_type = self.lower(self_type);
                match crate::predicate::named_trait(self.db, written) {
                    Some(def) => self.trait_member(def, self_type, written, member),
                    None if written.root == PathRoot::Error => Resolved::Error,
                    None => self.unresolved(hir::Diagnostic::error(
                        codes::WRONG_KIND,
                        written.site,
                        "expected a trait, found a type",
                    )),
                }
            }
            (PathRoot::ImpliedSelf(_), [member]) => self
                .unresolved(self.error(codes::NO_MEMBER, format!("cannot find the value `{}`", member.name))),
            (_, [.., member]) => self.type_member(path, member),
        }
    }

    /// What a path names before its last `dropped` members, in terms of this item's own parameters.
    fn path_prefix(&mut self, path: &hir::Path, dropped: usize) -> (Ty, Wanted) {
        self.with_lowerer(|lowerer| {
            let root = lowerer.root(path, Omitted::Inferred);
            let ty = (0..path.members.len() - dropped)
                .fold(root, |ty, position| lowerer.member(ty, path, position));
            (ty, lowerer.classify(ty))
        })
    }

    fn type_member(&mut self, path: &hir::Path, member: &hir::Member) -> Resolved {
        let (base, kind) = self.path_prefix(path, 1);
        if kind == Wanted::Shape && member.name.as_str() == "EXTENTS" {
            let length = self.own(Ty::new(TyKind::OfShape(ShapeProperty::Rank, base)));
            let array = Ty::new(TyKind::Array { element: Ty::primitive(hir::Primitive::I64), length });
            return self.type_constant(base, array);
        }
        if kind == Wanted::Shape {
            let property = self.with_lowerer(|lowerer| lowerer.member(base, path, path.members.len() - 1));
            return self.type_constant(property, Ty::usize());
        }
        let base = self.own(base);
        if let TyKind::Adt(def, args) = base.kind() {
            self.note_defaults(Instance { def, args });
        }
        match self.find_associated(base, member, false) {
            Some((def, owner_args)) => self.item(def, owner_args, &member.args, member.site),
            None => Resolved::Error,
        }
    }

    fn trait_member(
        &mut self,
        def: DefId,
        self_type: Ty,
        written: &hir::Path,
        member: &hir::Member,
    ) -> Resolved {
        let args = self.written_arguments(def, Tys::new(&[self_type]), &written.args, written.site);
        let found = inherited_member(self.db, def, member.name);
        match found
            .and_then(|found| Some((found, projection_through(self.db, TraitRef { def, args }, found)?)))
        {
            Some((found, owner_args)) => self.item(found, owner_args, &member.args, member.site),
            None => {
                let message = format!("the trait `{}` has no member `{}`", def.name(self.db), member.name);
                self.unresolved(hir::Diagnostic::error(codes::NO_MEMBER, member.site, message))
            }
        }
    }

    /// The arguments of `def`: those of its trait or impl, then the written ones, then variables.
    pub(super) fn written_arguments(
        &mut self,
        def: DefId,
        leading: Tys,
        written: &hir::GenericArgs,
        site: hir::Site,
    ) -> Tys {
        let all = self.with_lowerer(|lowerer| {
            lowerer.arguments(def, &leading, &written.positional, Omitted::Inferred, site)
        });
        leading.iter().chain(all.iter().skip(leading.len()).map(|arg| self.own(arg))).collect()
    }

    fn item(&mut self, def: DefId, owner_args: Tys, written: &hir::GenericArgs, site: hir::Site) -> Resolved {
        if matches!(
            hir::lang_item_of(self.db, def),
            Some(LangItem::MlirOp | LangItem::MlirAttr | LangItem::MemRefFromRaw)
        ) {
            return self.unresolved(self.misplaced_hatch_name(def));
        }
        let instance = Instance { def, args: self.written_arguments(def, owner_args, written, site) };
        let kind = match def.kind(self.db) {
            DefKind::Function => return Resolved::Function(instance),
            DefKind::Const => Resolution::Const(instance),
            DefKind::Static => Resolution::Static(def),
            _ => {
                return self.unresolved(self.error(
                    codes::WRONG_KIND,
                    format!("expected a value, found the type `{}`", def.name(self.db)),
                ));
            }
        };
        if matches!(kind, Resolution::Static(_)) && hir::const_data(self.db, def).symbol.is_some() {
            self.require_unsafe("the use of an `extern` static");
        }
        self.require_bounds(instance, Reason::BoundOf(def));
        let ty = self.instantiate(const_type(self.db, def), instance.args);
        Resolved::Value(kind, ty)
    }

    /// A const parameter, or a struct by one of its names.
    fn type_as_value(&mut self, path: &hir::Path) -> Resolved {
        let (ty, _) = self.path_prefix(path, 0);
        if let TyKind::Param { index, .. } = ty.kind()
            && let Some((owner, hir::GenericParam { const_type: Some(written), .. })) =
                declared_param(self.db, self.subject.def, index as usize)
        {
            let value_type = Lowerer::new(self.db, owner).ty(written);
            return self.type_constant(ty, value_type);
        }
        let ty = self.own(ty);
        match self.adt_kind(ty) {
            Some(hir::AdtKind::Struct | hir::AdtKind::Union) => self.constructor(ty, 0),
            _ if ty.has_error() => Resolved::Error,
            _ => {
                self.unresolved(self.error(
                    codes::WRONG_KIND,
                    format!("expected a value, found the type `{}`", self.show(ty)),
                ))
            }
        }
    }

    fn type_constant(&mut self, constant: Ty, ty: Ty) -> Resolved {
        Resolved::Value(Resolution::TypeConstant(self.own(constant)), ty)
    }

    /// The shape parameter that an expression names, if it does.
    pub(super) fn named_shape(&mut self, source: ExprId) -> Option<Ty> {
        let body = self.source;
        let hir::ExprKind::Path(path @ hir::Path { root: PathRoot::Param { .. }, .. }) =
            &body.exprs[source].kind
        else {
            return None;
        };
        path.members
            .is_empty()
            .then(|| self.path_prefix(path, 0))
            .filter(|(_, kind)| *kind == Wanted::Shape)
            .map(|(shape, _)| shape)
    }

    fn constructor(&mut self, ty: Ty, variant: u32) -> Resolved {
        if let TyKind::Adt(def, args) = ty.kind() {
            self.require_bounds(Instance { def, args }, Reason::BoundOf(def));
        }
        Resolved::Constructor(ty, variant)
    }

    /// `Enum::Variant`, by the enum's own name, an alias or `Self`.
    pub(super) fn resolve_variant(&mut self, path: &hir::Path) -> Option<(Ty, u32)> {
        let (ty, variant) = match (&path.root, &path.members[..]) {
            (PathRoot::Variant { adt, index }, []) => (
                Ty::new(TyKind::Adt(*adt, self.written_arguments(*adt, Tys::EMPTY, &path.args, path.site))),
                *index,
            ),
            (PathRoot::Def(def), [_]) if !matches!(def.kind(self.db), DefKind::Adt | DefKind::Alias) => {
                return None;
            }
            (PathRoot::Def(_) | PathRoot::SelfType(_), [member]) => {
                let (ty, _) = self.silently(|this| this.path_prefix(path, 1));
                let TyKind::Adt(def, _) = ty.kind() else { return None };
                let data = hir::adt_data(self.db, def);
                let index = data
                    .variants
                    .iter()
                    .position(|variant| variant.name == member.name)
                    .filter(|_| data.kind == hir::AdtKind::Enum)?;
                (self.own(ty), index as u32)
            }
            _ => return None,
        };
        self.constructor(ty, variant);
        Some((ty, variant))
    }

    /// The struct or variant of a literal or a pattern, which must be of the given shape.
    pub(super) fn resolve_constructor(&mut self, path: &hir::Path, shape: VariantShape) -> Option<(Ty, u32)> {
        let (ty, index) = match self.at(path.site, |this| this.resolve_path(path)) {
            Resolved::Constructor(ty, index) => (ty, index),
            Resolved::Error => return None,
            Resolved::Value(_, ty) if ty.has_error() => return None,
            _ => {
                self.report(hir::Diagnostic::error(
                    codes::WRONG_KIND,
                    path.site,
                    "expected a struct or an enum variant",
                ));
                return None;
            }
        };
        let variant = self.variant(ty, index);
        if variant.shape != shape && !(variant.shape == VariantShape::Unit && shape == VariantShape::Named) {
            self.report(wrong_shape(variant, path.site));
            return None;
        }
        Some((ty, index))
    }

    /// Whether a path in a pattern can only be a type: a primitive, a parameter, an enum or an alias.
    pub(super) fn names_type_only(&self, path: &hir::Path) -> bool {
        path.members.is_empty()
            && match path.root {
                PathRoot::Primitive(_) | PathRoot::Param { .. } => true,
                PathRoot::Def(def) if def.kind(self.db) == DefKind::Adt => {
                    hir::adt_data(self.db, def).kind == hir::AdtKind::Enum
                }
                PathRoot::Def(def) => def.kind(self.db) == DefKind::Alias,
                _ => false,
            }
    }

    /// Lets the arguments that nothing settles take their declared defaults.
    pub(super) fn note_defaults(&mut self, Instance { def, args }: Instance) {
        for index in (0..identity_args(self.db, def).len())
            .filter(|index| args.get(*index).is_some_and(|arg| arg.is_variable()))
        {
            let fallback = match declared_param(self.db, def, index) {
                Some((owner, param @ hir::GenericParam { default: Some(default), .. })) => {
                    let default = Lowerer::new(self.db, owner).argument(default, param);
                    self.instantiate(default, args)
                }
                None if index >= generic_params(self.db, def).first_hidden => Ty::never(),
                _ => continue,
            };
            if can_be_inferred(self.db, def, index) {
                self.obligations.add_fallback(args[index], fallback);
            } else {
                self.unify(args[index], fallback);
            }
        }
    }

    pub(super) fn adt_kind(&self, ty: Ty) -> Option<hir::AdtKind> {
        self.shallow(ty).adt_kind(self.db)
    }

    /// The declaration behind a [`Resolved::Constructor`].
    pub(super) fn variant(&self, ty: Ty, index: u32) -> &'a hir::Variant {
        match ty.kind() {
            TyKind::Adt(def, _) => &hir::adt_data(self.db, def).variants[index as usize],
            _ => unreachable!("only structs, enums and unions resolve to constructors"),
        }
    }
}

/// False for a function's own const parameter that its signature only computes with, as in `[T; N + 1]`.
fn can_be_inferred(db: &dyn Db, def: DefId, index: usize) -> bool {
    fn shows(ty: Ty, param: Ty) -> bool {
        let mut found = ty == param;
        if !matches!(ty.kind(), TyKind::Arithmetic(..) | TyKind::Apply(..)) {
            ty.kind().for_each_child(|child| found |= shows(child, param));
        }
        found
    }
    let is_own_constant =
        |(owner, param): (DefId, &hir::GenericParam)| owner == def && param.const_type.is_some();
    if def.kind(db) != DefKind::Function || !declared_param(db, def, index).is_some_and(is_own_constant) {
        return true;
    }
    let (param, mut found) = (identity_args(db, def)[index], infers_result(db, def));
    let mut note = |ty: Ty| {
        found |= shows(ty, param);
        ty
    };
    declared_signature(db, def).value.map(&mut note);
    own_predicates(db, def).value.iter().for_each(|bound| _ = bound.map(&mut note));
    found
}

pub(super) fn wrong_shape(variant: &hir::Variant, site: hir::Site) -> hir::Diagnostic {
    let name = variant.name;
    let (has, form) = match variant.shape {
        VariantShape::Unit => ("no fields", name.to_string()),
        VariantShape::Tuple => ("positional fields", format!("{name}(..)")),
        VariantShape::Named => ("named fields", format!("{name} {{ .. }}")),
    };
    hir::Diagnostic::error(codes::WRONG_KIND, site, format!("`{name}` has {has}"))
        .help(format!("write it as `{form}`"))
}
