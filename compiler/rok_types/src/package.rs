//! Checking every definition of a package.

use rok_diagnostics::{Code, Diagnostic};
use rok_hir::{DefId, SyntaxErrors};

use crate::generics::has_untyped_params;
use crate::item_check::{check_item, check_package, overgrown_trait};
use crate::{Db, check_body, codes, constant, exhaustiveness, lint, thread_safety};

/// The errors of the package and its dependencies, and the package's warnings, in source order.
pub fn package_diagnostics(db: &dyn Db) -> Vec<Diagnostic> {
    let mut all = rok_hir::diagnostics(db);
    let (dependencies, own) = (rok_hir::dependency_defs(db), rok_hir::local_defs(db));
    if let Some(error) = overgrown_trait(db, dependencies).or_else(|| overgrown_trait(db, own)) {
        all.push(placed(db, error));
    } else if let broken @ (SyntaxErrors::InBodies | SyntaxErrors::InItems) = rok_hir::syntax_errors(db) {
        all.extend(errors_beside_syntax_errors(db, &[dependencies, own].concat(), broken));
    } else {
        all.extend(check(db, dependencies).filter(Diagnostic::is_error));
        all.extend(check(db, own));
    }
    if !all.iter().any(Diagnostic::is_error) {
        let leftovers = own.iter().flat_map(|&def| lint::check_leftovers(db, def)).cloned();
        all.extend(leftovers.chain(rok_hir::dead_code(db)).map(|it| placed(db, it)));
        all.extend(rok_hir::unused_imports(db));
    }
    in_source_order(all)
}

/// The same for all of the standard library, which a program has checked only where it reaches.
pub fn stdlib_diagnostics(db: &dyn Db) -> Vec<Diagnostic> {
    let mut all = rok_hir::stdlib_diagnostics(db);
    all.extend(check(db, rok_hir::stdlib_defs(db)));
    in_source_order(all)
}

/// The errors that would still be there once the syntax errors are mended.
fn errors_beside_syntax_errors(db: &dyn Db, defs: &[DefId], broken: SyntaxErrors) -> Vec<Diagnostic> {
    /// The errors that a missing impl, member, attribute or import does not cause.
    const CERTAIN: [Code; 9] = {
        use codes::*;
        [
            MISMATCH,
            NOT_ASSIGNABLE,
            REF,
            EXCLUSIVITY,
            MISSING_TRY,
            NOT_OPTIONAL,
            NEEDS_UNSAFE,
            CONTROL_FLOW,
            CAPTURED,
        ]
    };
    let intact: Vec<DefId> =
        defs.iter().copied().filter(|def| !rok_hir::has_syntax_errors(db, *def)).collect();
    if broken == SyntaxErrors::InBodies {
        return check(db, &intact).filter(Diagnostic::is_error).collect();
    }
    let bodies = intact.into_iter().filter(|def| rok_hir::has_body(db, *def));
    let errors = bodies
        .flat_map(|def| body_diagnostics(db, def))
        .filter(|it| it.is_error() && CERTAIN.contains(&it.code));
    errors.map(|it| placed(db, it.clone())).collect()
}

fn check<'db>(db: &'db dyn Db, defs: &'db [DefId]) -> impl Iterator<Item = Diagnostic> + 'db {
    let of_body = move |def| if rok_hir::has_body(db, def) { body_diagnostics(db, def) } else { &[] };
    let of_defs = defs.iter().flat_map(move |&def| check_item(db, def).iter().chain(of_body(def)));
    of_defs.cloned().chain(check_package(db, defs)).map(|it| placed(db, it))
}

fn placed(db: &dyn Db, diagnostic: rok_hir::Diagnostic) -> Diagnostic {
    diagnostic.map_places(|site| site.span(db))
}

#[salsa::tracked(returns(deref))]
fn body_diagnostics(db: &dyn Db, def: DefId) -> Vec<rok_hir::Diagnostic> {
    let body = check_body(db, def);
    let mut all = body.diagnostics.clone();
    if !body.has_errors {
        all.extend(exhaustiveness::check(db, def, body));
        all.extend(thread_safety::check(db, def, body));
    }
    if !body.has_errors && !all.iter().any(Diagnostic::is_error) {
        all.extend(constant::check_constants(db, def));
    }
    if !body.has_errors && def.is_local(db) && !all.iter().any(Diagnostic::is_error) {
        all.extend(lint::check(db, def, body));
    } else if def.is_local(db) && has_untyped_params(db, def) {
        all.extend(lint::check_untyped(db, def));
    }
    all
}

fn in_source_order(mut all: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let place = |it: &Diagnostic| it.primary.as_ref().map(|label| (label.place.file, label.place.start));
    all.sort_by_key(place);
    all.dedup_by(|later, earlier| place(later) == place(earlier) && later.message == earlier.message);
    all
}
