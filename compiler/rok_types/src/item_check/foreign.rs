//! What may cross to and from C, and that each C symbol has one meaning.

use std::collections::hash_map::Entry;

use rok_hir::{AdtKind, DefId, DefKind, Diagnostic, FunctionData, Primitive, Site, Throws};
use rustc_hash::FxHashMap;

use super::{Checker, codes};
use crate::items::{declared_fields, declared_signature};
use crate::{Db, Ty, TyKind, is_generic, is_raw_pointer, sum};

/// A type that nests deeper than this holds itself, which is reported on its own.
const DEEPEST: u32 = 16;

impl Checker<'_> {
    pub(super) fn foreign_function(&mut self, data: &FunctionData) {
        let db = self.db;
        let refusal = match data {
            _ if self.def.is_in_stdlib(db) => return,
            _ if is_generic(db, self.def) => Some(("be generic", "give each parameter a concrete type")),
            _ if data.throws != Throws::Nothing => Some(("throw", "return an error code")),
            FunctionData { is_generator: true, .. } => Some(("be a generator", "remove `yield`")),
            FunctionData { tracks_caller: true, .. } => Some(("have `#[track_caller]`", "remove it")),
            _ => None,
        };
        if let Some((what, help)) = refusal {
            return self.error(
                codes::FOREIGN,
                data.site,
                format!("a function shared with C cannot {what}"),
                help,
            );
        }
        let signature = &declared_signature(db, self.def).value;
        for (param, ty) in data.params.iter().zip(&signature.params) {
            if param.is_ref || param.is_variadic {
                let message = "a function shared with C cannot have a `ref` or variadic parameter";
                self.error(codes::FOREIGN, param.site, message, "pass a `Ptr<T>`");
            } else {
                self.foreign_type(ty.ty, param.ty.as_ref().map_or(param.site, |it| it.site), !data.has_body);
            }
        }
        if let Some(result) = data.result.as_ref().filter(|_| !is_nothing(signature.result)) {
            self.foreign_type(signature.result, result.site, !data.has_body);
        }
    }

    /// The type of a variable that C defines.
    pub(super) fn foreign_variable(&mut self, ty: Ty, site: Site) {
        self.foreign_type(ty, site, false);
    }

    /// A `str` is converted only where rok calls C.
    pub(super) fn foreign_type(&mut self, ty: Ty, site: Site, takes_str: bool) {
        let ty = self.normalize(ty);
        if !(self.def.is_in_stdlib(self.db) || (takes_str && ty == Ty::str()) || is_c_type(self.db, ty, 0)) {
            let message = format!("`{}` cannot cross to C", ty.display(self.db));
            let help = match ty.kind() {
                TyKind::Primitive(Primitive::Str) => "use a `ConstPtr<c_char>`",
                _ => "C takes numbers, pointers, `extern \"C\" fn` types, and structs and unions of those",
            };
            self.error(codes::FOREIGN, site, message, help);
        }
    }
}

fn is_nothing(ty: Ty) -> bool {
    ty == Ty::unit() || ty.is_never()
}

fn is_c_type(db: &dyn Db, ty: Ty, depth: u32) -> bool {
    let is_pointer = |ty: Ty| is_raw_pointer(db, ty) || matches!(ty.kind(), TyKind::Function(it) if it.is_c);
    match ty.kind() {
        _ if ty.has_error() || is_pointer(ty) || depth > DEEPEST => true,
        TyKind::Primitive(primitive) => primitive != Primitive::Str,
        TyKind::Sum(_) => {
            sum::without_none(ty).is_some_and(|it| is_pointer(it) || is_library_wrapper(db, it))
        }
        TyKind::Array { element, .. } => depth > 0 && is_c_type(db, element, depth + 1),
        TyKind::Adt(def, args) => {
            let data = rok_hir::adt_data(db, def);
            let is_opaque = def.is_in_stdlib(db) && !data.repr.is_c && !is_library_wrapper(db, ty);
            let mut fields = declared_fields(db, def).value.iter().flat_map(|fields| fields.iter());
            match data.kind {
                AdtKind::Enum => fields.next().is_none(),
                _ => !is_opaque && fields.all(|field| is_c_type(db, field.substitute(&args), depth + 1)),
            }
        }
        _ => false,
    }
}

/// A type of `rok::bare`, such as its other pointers, or a transparent one.
fn is_library_wrapper(db: &dyn Db, ty: Ty) -> bool {
    let TyKind::Adt(def, _) = ty.kind() else { return false };
    let is_bare = def.is_in_stdlib(db) && def.ancestors(db).any(|module| module.name(db).as_str() == "bare");
    is_bare || rok_hir::adt_data(db, def).repr.is_transparent
}

pub(super) fn check_symbols(db: &dyn Db, defs: &[DefId]) -> Vec<Diagnostic> {
    let mut first_uses = FxHashMap::default();
    let mut diagnostics = vec![];
    for &def in defs.iter().filter(|def| def.kind(db) == DefKind::Function && !def.is_in_stdlib(db)) {
        let data = rok_hir::function_data(db, def);
        let Some(symbol) = data.symbol else { continue };
        let first = match first_uses.entry(symbol) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => *entry.insert(def),
        };
        let (first_data, signature) =
            (rok_hir::function_data(db, first), |def| &declared_signature(db, def).value);
        let message = match first == def {
            false if data.has_body && first_data.has_body => {
                format!("the symbol `{symbol}` is exported twice")
            }
            false if signature(first) != signature(def) => {
                format!("the C function `{symbol}` has two signatures")
            }
            _ => continue,
        };
        diagnostics
            .push(Diagnostic::error(codes::FOREIGN, data.site, message).also(first_data.site, "first here"));
    }
    diagnostics
}
