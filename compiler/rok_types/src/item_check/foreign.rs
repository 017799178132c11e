//! The declarations that are shared with C, and that each C symbol has one meaning.

use std::collections::hash_map::Entry;

use rok_hir::{DefId, DefKind, Diagnostic, FunctionData, Site, Throws};
use rustc_hash::FxHashMap;

use super::{Checker, codes};
use crate::c_types::{self, Role};
use crate::items::declared_signature;
use crate::{Db, Ty, is_generic};

impl Checker<'_> {
    pub(super) fn foreign_function(&mut self, data: &FunctionData) {
        let db = self.db;
        let refusal = match data {
            _ if self.def.is_in_stdlib(db) => return,
            _ if is_generic(db, self.def) => Some(("be generic", "give each parameter a concrete type")),
            _ if data.throws != Throws::Nothing => Some(("throw", "return an error code")),
            FunctionData { is_async: true, .. } => Some(("be `async`", "remove `async`")),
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
        let role = if data.has_body { Role::ArgumentOfExport } else { Role::Argument };
        for (param, ty) in data.params.iter().zip(&signature.params) {
            if param.is_ref {
                let message = "a function shared with C cannot have a `ref` parameter";
                self.error(codes::FOREIGN, param.site, message, "pass a `Ptr<T>`");
            } else if param.is_variadic {
                let message = "a function shared with C cannot have a variadic parameter of rok's kind";
                let help = "pass a `Ptr<T>` and a count, or declare a variadic C function with a bare `...`";
                self.error(codes::FOREIGN, param.site, message, help);
            } else {
                self.require_c_type(ty.ty, param.ty.as_ref().map_or(param.site, |it| it.site), role);
            }
        }
        if let Some(result) = data.result.as_ref().filter(|_| !c_types::is_void(signature.result)) {
            self.require_c_type(signature.result, result.site, role);
        }
    }

    /// The type of a variable that C defines.
    pub(super) fn foreign_variable(&mut self, ty: Ty, site: Site) {
        self.require_c_type(ty, site, Role::Stored);
    }

    fn require_c_type(&mut self, ty: Ty, site: Site, role: Role) {
        if !self.def.is_in_stdlib(self.db) {
            let ty = self.normalize(ty);
            self.diagnostics.extend(c_types::fault(self.db, ty, role).map(|fault| fault.at(site)));
        }
    }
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
