//! The queries that check a body: inference, then desugaring, then validation.

use rok_hir::{self as hir, DefId, DefKind, Site};

use crate::desugar::desugar;
use crate::generics::{has_untyped_params, identity_args};
use crate::infer::{Goal, MAX_CYCLE_ITERATIONS, infer};
use crate::inference::Inference;
use crate::instantiate::failed_body;
use crate::items::declared_type;
use crate::typed::Body;
use crate::validate::validate;
use crate::{Db, Instance, Ty, TyKind, Tys, codes, thread_safety};

fn checked(db: &dyn Db, subject: Instance, environment: DefId) -> Body {
    let inference = infer(db, subject, environment, Goal::Body);
    let mut body = desugar(db, subject.def, environment, &inference);
    body.presumptions = inference.presumptions;
    thread_safety::bound_captured_closures(db, subject.def, environment, &mut body);
    let errors = validate(db, subject.def, environment, &body);
    body.has_errors |= errors.iter().any(hir::Diagnostic::is_error);
    body.diagnostics.extend(errors);
    // What is wrong in a body with a syntax error may well follow from that.
    if body.has_errors && hir::has_syntax_errors(db, subject.def) {
        body.diagnostics.clear();
    }
    body
}

/// What inference finds in a body, for an editor. [`check_body`] does not call this, so that a compilation keeps
/// only the typed bodies. A function with untyped parameters has no types until it is called.
#[salsa::tracked]
pub fn infer_body(db: &dyn Db, def: DefId) -> Inference {
    if !has_body(db, def) || has_untyped_params(db, def) {
        return Inference::empty();
    }
    infer(db, Instance { def, args: identity_args(db, def) }, def, Goal::Body)
}

pub(crate) fn site_of(db: &dyn Db, def: DefId) -> Site {
    match def.kind(db) {
        DefKind::Function => hir::function_data(db, def).site,
        _ => hir::const_data(db, def).site,
    }
}

fn has_body(db: &dyn Db, def: DefId) -> bool {
    match def.kind(db) {
        DefKind::Function => hir::function_data(db, def).has_body,
        _ => hir::const_data(db, def).has_body,
    }
}

fn cyclic_body(db: &dyn Db, _: salsa::Id, def: DefId) -> Body {
    let site = site_of(db, def);
    failed_body(
        site,
        vec![hir::Diagnostic::error(
            codes::TYPE_CONSTANT,
            site,
            "this is in a cycle: a type within it needs its own value",
        )],
    )
}

/// The generic body of a function, a constant or a static. A function with untyped parameters has none, as it
/// is checked per instance.
#[salsa::tracked(cycle_result = cyclic_body)]
pub fn check_body(db: &dyn Db, def: DefId) -> Body {
    if !has_body(db, def) || has_untyped_params(db, def) {
        return failed_body(site_of(db, def), vec![]);
    }
    checked(db, Instance { def, args: identity_args(db, def) }, def)
}

/// A function with untyped parameters, for one call. `environment` is the item whose parameters `args` mention.
/// Those that call one another are checked in turn, until each has the errors of the others.
#[salsa::tracked(
    cycle_initial = |db, _, _, def, _, _| failed_body(site_of(db, def), vec![]),
    cycle_fn = |_, cycle: &salsa::Cycle, last: &Body, next, _, _, _| {
        if cycle.iteration() < MAX_CYCLE_ITERATIONS { next } else { last.clone() }
    },
)]
pub(crate) fn check_instance(db: &dyn Db, def: DefId, args: Tys, environment: Option<DefId>) -> Body {
    if !has_body(db, def) {
        return failed_body(site_of(db, def), vec![]);
    }
    let mut body = checked(db, Instance { def, args }, environment.unwrap_or(def));
    if !body.has_errors {
        let mut errors = crate::exhaustiveness::check(db, def, &body);
        errors.extend(thread_safety::check_alone(db, def, environment.unwrap_or(def), &body));
        body.has_errors = errors.iter().any(hir::Diagnostic::is_error);
        body.diagnostics.extend(errors);
    }
    body
}

/// The type that a constant is checked against. The default of a parameter `x: T` has a type of its own.
pub(crate) fn written_const_type(db: &dyn Db, def: DefId) -> Option<Ty> {
    let is_param_default = hir::const_data(db, def).is_anonymous
        && def.parent(db).is_some_and(|it| it.kind(db) == DefKind::Function);
    declared_type(db, def).value.filter(|ty| !(is_param_default && matches!(ty.kind(), TyKind::Param { .. })))
}

pub(crate) fn const_type(db: &dyn Db, def: DefId) -> Ty {
    written_const_type(db, def).unwrap_or_else(|| check_body(db, def).result)
}

/// Whether the value of a constant may differ with the generic arguments around it.
#[salsa::tracked(returns(copy), cycle_result = |_, _, _| true)]
pub fn uses_generics(db: &dyn Db, def: DefId) -> bool {
    let mut is_used = false;
    for (_, expr) in check_body(db, def).exprs.iter() {
        expr.clone().map_types(|ty| {
            is_used |= ty.has_params();
            ty
        });
    }
    is_used
}
