//! The queries that run the checker.

use rok_hir::{self as hir, DefId, DefKind, Site};

use super::nesting::Nesting;
use super::{Checker, Hints};
use crate::generics::{has_untyped_params, identity_args};
use crate::instantiate::failed_body;
use crate::items::declared_type;
use crate::typed::Body;
use crate::{Db, Instance, Ty, TyKind, Tys, codes};

/// A body is checked again when a later use settles a type that an earlier one needed (2.10.2).
const MOST_ROUNDS: usize = 6;

/// How often functions that call one another are gone over, in search of answers that no longer change.
pub(super) const MOST_PASSES: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    Body,
    ResultType,
}

pub(super) fn run(db: &dyn Db, subject: Instance, environment: Option<DefId>, goal: Goal) -> (Body, Hints) {
    let _nesting = match Nesting::enter(has_untyped_params(db, subject.def)) {
        Ok(nesting) => nesting,
        Err(limit) => {
            let (site, name) = (site_of(db, subject.def), subject.def.name(db));
            let message =
                format!("checking `{name}` needs more than {limit} other bodies to be checked first");
            let error = hir::Diagnostic::error(rok_diagnostics::Code::LIMIT, site, message);
            let error = error.help("write the types of its parameters and its result");
            return (failed_body(site, vec![error]), Hints::default());
        }
    };
    let source = hir::body(db, subject.def);
    let mut hints = Hints::default();
    for round in 1.. {
        let known = hints.count();
        let checker = Checker::new(db, source, subject, environment.unwrap_or(subject.def), hints);
        match checker.check_root(goal) {
            (_, learnt) if learnt.count() > known && round < MOST_ROUNDS => hints = learnt,
            checked => return checked,
        }
    }
    (failed_body(site_of(db, subject.def), vec![]), Hints::default())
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
    run(db, Instance { def, args: identity_args(db, def) }, None, Goal::Body).0
}

/// A function with untyped parameters, for one call. `environment` is the item whose parameters `args` mention.
/// Those that call one another are checked in turn, until each has the errors of the others.
#[salsa::tracked(
    cycle_initial = |db, _, _, def, _, _| failed_body(site_of(db, def), vec![]),
    cycle_fn = |_, cycle: &salsa::Cycle, last: &Body, next, _, _, _| {
        if cycle.iteration() < MOST_PASSES { next } else { last.clone() }
    },
)]
pub(crate) fn check_instance(db: &dyn Db, def: DefId, args: Tys, environment: Option<DefId>) -> Body {
    if !has_body(db, def) {
        return failed_body(site_of(db, def), vec![]);
    }
    let mut body = run(db, Instance { def, args }, environment, Goal::Body).0;
    if !body.has_errors {
        let faults = crate::exhaustiveness::check(db, def, &body);
        body.has_errors = faults.iter().any(hir::Diagnostic::is_error);
        body.diagnostics.extend(faults);
    }
    body
}

/// The type that a constant is checked against. The default of a parameter `x: T` has a type of its own.
pub(super) fn written_const_type(db: &dyn Db, def: DefId) -> Option<Ty> {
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
