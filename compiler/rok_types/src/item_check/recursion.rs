//! Finds types that hold themselves by value, and so would have no size.

use std::rc::Rc;

use rok_hir::{DefId, DefKind, Diagnostic, Site};
use rustc_hash::{FxHashMap, FxHashSet};

use super::codes;
use crate::instance::normalized;
use crate::items::declared_fields;
use crate::{Db, Ty, TyKind};

pub(super) fn check(db: &dyn Db, defs: &[DefId]) -> Vec<Diagnostic> {
    let mut search =
        Search { db, states: FxHashMap::default(), reported: FxHashSet::default(), diagnostics: vec![] };
    for &def in defs.iter().filter(|def| def.kind(db) == DefKind::Adt) {
        search.held_params(def);
    }
    search.diagnostics
}

enum State {
    /// The search is within this field of the type.
    Entered(Site),
    /// The indices of the generic parameters that the type holds by value.
    Done(Rc<[u32]>),
}

struct Search<'db> {
    db: &'db dyn Db,
    states: FxHashMap<DefId, State>,
    reported: FxHashSet<DefId>,
    diagnostics: Vec<Diagnostic>,
}

impl Search<'_> {
    fn held_params(&mut self, def: DefId) -> Rc<[u32]> {
        match self.states.get(&def) {
            Some(State::Done(params)) => return params.clone(),
            Some(&State::Entered(field)) => {
                self.report(def, field);
                return Rc::default();
            }
            None => {}
        }
        let mut params = vec![];
        let fields = rok_hir::adt_data(self.db, def).variants.iter().flat_map(|variant| &variant.fields);
        for (field, ty) in
            fields.zip(declared_fields(self.db, def).value.iter().flat_map(|types| types.iter()))
        {
            self.states.insert(def, State::Entered(field.ty.site));
            self.visit(ty, &mut params);
        }
        params.sort_unstable();
        params.dedup();
        let params: Rc<[u32]> = params.into();
        self.states.insert(def, State::Done(params.clone()));
        params
    }

    fn visit(&mut self, ty: Ty, params: &mut Vec<u32>) {
        match ty.kind() {
            TyKind::Param { index, .. } => params.push(index),
            TyKind::Tuple(parts) | TyKind::Sum(parts) => {
                parts.iter().for_each(|part| self.visit(part, params))
            }
            TyKind::Array { element: inner, .. } | TyKind::Layer(inner) => self.visit(inner, params),
            TyKind::Adt(def, args) => {
                for arg in self.held_params(def).iter().filter_map(|index| args.get(*index as usize)) {
                    self.visit(*arg, params);
                }
            }
            TyKind::Projection(..) if !ty.has_params() => match normalized(self.db, ty) {
                value if value != ty => self.visit(value, params),
                _ => {}
            },
            _ => {}
        }
    }

    fn report(&mut self, def: DefId, field: Site) {
        if self.reported.insert(def) {
            let message = format!("`{}` holds itself by value, so it has no finite size", def.name(self.db));
            let error =
                Diagnostic::error(codes::CYCLE, field, message).also(def.name_site(self.db), "declared here");
            self.diagnostics.push(
                error.help(
                    "put the inner value behind a handle, such as a `List` or a `rok::bare::gc::GcPtr`",
                ),
            );
        }
    }
}
