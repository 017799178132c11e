//! The types and generic parameters written in a declaration: their bounds hold, and they can be computed.

use rok_hir::{
    DefKind, Diagnostic, GenericArgs, GenericParam, Path, PathRoot, Site, Throws, TypeRef, TypeRefKind,
};

use super::{Checker, codes};
use crate::generics::written_generics;
use crate::lower::{Lowerer, Omitted, Wanted, is_extent};
use crate::mlir::is_mlir_backed;
use crate::predicate::own_predicates;
use crate::{Ty, TyKind, is_raw_pointer, lint, mlir_type_of};

impl Checker<'_> {
    pub(super) fn generics(&mut self) {
        let Some(generics) = written_generics(self.db, self.def) else { return };
        generics.params.iter().for_each(|param| self.generic_param(param));
        let mut after_default = generics.params.iter().skip_while(|param| param.default.is_none());
        if let Some(param) = after_default.find(|param| param.default.is_none()) {
            let message = format!("`{}` has no default, but follows a parameter that has one", param.name);
            self.error(
                codes::GENERIC_PARAMETER,
                param.site,
                message,
                "put the parameters with defaults last",
            );
        }
        for predicate in &generics.predicates {
            self.written_type(&predicate.subject);
            self.written_path(&predicate.bound);
        }
    }

    fn generic_param(&mut self, param: &GenericParam) {
        let wanted = Wanted::for_param(self.db, param);
        let mut lowerer = Lowerer::new(self.db, self.def);
        param.default.iter().for_each(|default| _ = lowerer.argument(default, param));
        let written = param.const_type.as_ref().filter(|_| wanted == Wanted::Constant);
        let const_type = written.map(|written| (lowerer.ty(written), written.site));
        self.diagnostics.append(&mut lowerer.diagnostics);
        if let Some((ty, site)) = const_type
            && !ty.has_error()
            && !is_extent(self.db, param)
            && ty.as_primitive().is_none_or(|it| it.is_float())
        {
            let message = format!("a const parameter cannot have the type `{}`", ty.display(self.db));
            self.error(
                codes::GENERIC_PARAMETER,
                site,
                message,
                "use an integer type, `bool`, `char`, `str`, `Shape` or `Extent`",
            );
        }
    }

    pub(super) fn written_type(&mut self, written: &TypeRef) {
        let errors_before = self.diagnostics.len();
        self.parts(written);
        let is_plain = matches!(&written.kind, TypeRefKind::Path(Path { root: PathRoot::Primitive(_), members, .. }) if members.is_empty());
        if !is_plain && self.diagnostics.len() == errors_before {
            let ty = Lowerer::new(self.db, self.def).term(written, Wanted::Anything);
            let ty = self.computed(ty, written.site);
            self.containers(ty, written.site);
        }
    }

    pub(super) fn written_throws(&mut self, throws: &Throws) {
        if let Throws::Typed(ty) = throws {
            self.written_type(ty);
        }
    }

    /// Normalizes a type, and reports what keeps a part of it from having a value.
    pub(super) fn computed(&mut self, ty: Ty, site: Site) -> Ty {
        self.solver.problems.clear();
        self.solver.undecided.clear();
        let ty = self.normalize(ty);
        let problems = self.solver.problems.drain(..).take(1);
        self.diagnostics.extend(problems.map(|(code, message)| Diagnostic::error(code, site, message)));
        let needed = std::mem::take(&mut self.solver.undecided);
        self.require(needed, site, || "an associated type is named through it".to_owned());
        ty
    }

    fn parts(&mut self, written: &TypeRef) {
        match &written.kind {
            TypeRefKind::Path(path) => self.written_path(path),
            TypeRefKind::Tuple(parts) | TypeRefKind::Sum(parts) => parts.iter().for_each(|it| self.parts(it)),
            TypeRefKind::Array { element: inner, .. } | TypeRefKind::Optional(inner) => self.parts(inner),
            TypeRefKind::Any(bounds) => bounds.iter().for_each(|bound| self.written_path(bound)),
            TypeRefKind::Function(function) => {
                function.params.iter().chain(&function.result).for_each(|part| self.parts(part));
                self.written_throws(&function.throws);
            }
            _ => {}
        }
    }

    pub(super) fn written_path(&mut self, path: &Path) {
        let db = self.db;
        let errors_before = self.diagnostics.len();
        self.arguments(&path.args);
        match &path.root {
            PathRoot::Def(def) => {
                self.diagnostics.extend(lint::deprecated_use(db, *def, self.def, path.site))
            }
            PathRoot::Qualified { self_type, .. } => self.parts(self_type),
            _ => {}
        }
        if let PathRoot::Def(def) = path.root
            && matches!(def.kind(db), DefKind::Adt | DefKind::Alias)
            && let bounds @ [_, ..] = &own_predicates(db, def).value[..]
            && self.diagnostics.len() == errors_before
        {
            let args = Lowerer::new(db, self.def).arguments(
                def,
                &[],
                &path.args.positional,
                Omitted::Defaulted,
                path.site,
            );
            let bounds = bounds.iter().map(|bound| bound.substitute(&args));
            self.require(bounds, path.site, || format!("`{}` requires it", def.name(db)));
        }
    }

    fn arguments(&mut self, args: &GenericArgs) {
        args.positional.iter().chain(args.bindings.iter().map(|(_, ty)| ty)).for_each(|ty| self.parts(ty));
    }

    /// Checks what the arrays, sums and generic types within `ty` hold, and the library's MLIR types in it.
    fn containers(&mut self, ty: Ty, site: Site) {
        let db = self.db;
        self.diagnostics.extend(crate::packed::instance_error(db, ty, site));
        match ty.kind() {
            TyKind::Array { element, .. } => _ = self.stored(element, site, "an array"),
            TyKind::Sum(terms) => _ = terms.iter().all(|term| self.stored(term, site, "a sum")),
            TyKind::Adt(..) if is_mlir_backed(db, ty) && is_concrete(ty) => {
                let error = mlir_type_of(db, ty).and_then(Result::err);
                self.diagnostics
                    .extend(error.map(|message| Diagnostic::error(crate::codes::HATCH_TEXT, site, message)));
            }
            TyKind::Adt(def, args)
                if !is_mlir_backed(db, ty) && !is_raw_pointer(db, ty) && !args.is_empty() =>
            {
                let place = format!("`{}`", def.name(db));
                _ = args.iter().all(|arg| self.stored(arg, site, &place));
            }
            _ => {}
        }
        ty.kind().for_each_child(|child| self.containers(child, site));
    }

    /// Says whether a value of the type can be kept in memory, and reports it if not.
    pub(super) fn stored(&mut self, ty: Ty, site: Site, place: &str) -> bool {
        let db = self.db;
        let has_storage = match ty.kind() {
            TyKind::Tuple(elements) => {
                return elements.iter().all(|element| self.stored(element, site, place));
            }
            TyKind::Mlir(_) => false,
            TyKind::Adt(..) if is_concrete(ty) => {
                !matches!(mlir_type_of(db, ty), Some(Ok(it)) if it.storage.is_none())
            }
            _ => true,
        };
        if !has_storage {
            let message = format!("a value of the type `{}` cannot be stored in {place}", ty.display(db));
            let help = "a unit struct with `#[mlir_type(..)]` can be, if MLIR's type is a number, a fixed vector, \
                        a pointer, a ranked memref or tensor, or a plugin's type that a `--mlir-pass` lowers";
            self.error(crate::codes::HATCH_STORED, site, message, help);
        }
        has_storage
    }
}

fn is_concrete(ty: Ty) -> bool {
    !(ty.has_params() || ty.has_error() || ty.has_variables() || ty.needs_normalizing())
}
