//! Checking every definition of a package.

use rok_hir::{DefId, DefKind, Diagnostic};

use crate::items::{declared_fields, declared_signature, declared_type, impl_trait_ref};
use crate::lang::owning_trait;
use crate::predicate::{implied_predicates, own_predicates};
use crate::{Db, check_body};

/// The syntax, name and type errors of the package, in source order.
pub fn package_diagnostics(db: &dyn Db) -> Vec<rok_diagnostics::Diagnostic> {
    in_source_order(db, rok_hir::diagnostics(db), rok_hir::local_defs(db))
}

/// The same for every body of the standard library, which a program has checked only where it reaches.
pub fn stdlib_diagnostics(db: &dyn Db) -> Vec<rok_diagnostics::Diagnostic> {
    in_source_order(db, Vec::new(), rok_hir::stdlib_defs(db))
}

fn in_source_order(
    db: &dyn Db,
    mut all: Vec<rok_diagnostics::Diagnostic>,
    defs: &[DefId],
) -> Vec<rok_diagnostics::Diagnostic> {
    for def in defs {
        all.extend(def_diagnostics(db, *def).iter().map(|it| it.clone().map_places(|site| site.span(db))));
    }
    let place = |it: &rok_diagnostics::Diagnostic| {
        it.primary.as_ref().map(|label| (label.place.file, label.place.start))
    };
    all.sort_by_key(place);
    all.dedup_by(|later, earlier| place(later) == place(earlier) && later.message == earlier.message);
    all
}

#[salsa::tracked]
fn def_diagnostics(db: &dyn Db, def: DefId) -> Vec<Diagnostic> {
    let mut all = lowering_diagnostics(db, def);
    if matches!(def.kind(db), DefKind::Function | DefKind::Const | DefKind::Static) {
        all.extend(check_body(db, def).diagnostics.iter().cloned());
    }
    all
}

/// What is wrong with the types that a declaration writes.
fn lowering_diagnostics(db: &dyn Db, def: DefId) -> Vec<Diagnostic> {
    let mut parts: Vec<&[Diagnostic]> = vec![&own_predicates(db, def).diagnostics];
    match def.kind(db) {
        DefKind::Module => {}
        DefKind::Function => parts.push(&declared_signature(db, def).diagnostics),
        DefKind::Adt => {
            parts.extend([&declared_fields(db, def).diagnostics[..], &declared_type(db, def).diagnostics])
        }
        DefKind::Trait => parts.push(&implied_predicates(db, def).diagnostics),
        DefKind::Impl => {
            parts.extend([&declared_type(db, def).diagnostics[..], &impl_trait_ref(db, def).diagnostics])
        }
        DefKind::Alias if owning_trait(db, def).is_some() => {
            parts.extend([&declared_type(db, def).diagnostics[..], &implied_predicates(db, def).diagnostics])
        }
        DefKind::Alias | DefKind::Const | DefKind::Static => parts.push(&declared_type(db, def).diagnostics),
    }
    parts.concat()
}
