//! The queries that run the checker.

use rok_hir::{self as hir, DefId, DefKind, Site};

use super::nesting::Nesting;
use super::{Checker, Hints};
use crate::generics::{has_untyped_params, identity_args};
use crate::instantiate::failed_body;
use crate::items::{declared_signature, declared_type};
use crate::typed::Body;
use crate::{Db, Instance, Ty, TyKind, Tys, codes};

/// A body is checked again when a later use settles a type that an earlier one needed (2.10.2).
const MOST_ROUNDS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    Body,
    ResultType,
}

fn run(db: &dyn Db, subject: Instance, environment: Option<DefId>, goal: Goal) -> Body {
    let is_instance = goal == Goal::Body && has_untyped_params(db, subject.def);
    let _nesting = match Nesting::enter(is_instance) {
        Ok(nesting) => nesting,
        Err(limit) => {
            let (site, name) = (site_of(db, subject.def), subject.def.name(db));
            let message =
                format!("checking `{name}` needs more than {limit} other bodies to be checked first");
            let error = hir::Diagnostic::error(rok_diagnostics::Code::LIMIT, site, message);
            return failed_body(site, vec![error.help("write the types of its parameters and its result")]);
        }
    };
    let source = hir::body(db, subject.def);
    let mut hints = Hints::default();
    for round in 1.. {
        let known = hints.count();
        let checker = Checker::new(db, source, subject, environment.unwrap_or(subject.def), hints);
        match checker.check_root(goal) {
            (_, learnt) if learnt.count() > known && round < MOST_ROUNDS => hints = learnt,
            (body, _) => return body,
        }
    }
    failed_body(site_of(db, subject.def), vec![])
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
    run(db, Instance { def, args: identity_args(db, def) }, None, Goal::Body)
}

/// A function with untyped parameters, for one call. `environment` is the item whose parameters `args` mention.
#[salsa::tracked(cycle_result = |db, _, def, _, _| failed_body(site_of(db, def), vec![]))]
pub(crate) fn check_instance(db: &dyn Db, def: DefId, args: Tys, environment: Option<DefId>) -> Body {
    if !has_body(db, def) {
        return failed_body(site_of(db, def), vec![]);
    }
    let mut body = run(db, Instance { def, args }, environment, Goal::Body);
    if !body.has_errors {
        let faults = crate::exhaustiveness::check(db, def, &body);
        body.has_errors = faults.iter().any(hir::Diagnostic::is_error);
        body.diagnostics.extend(faults);
    }
    body
}

/// Functions that need each other's result types get `()`, and an error if that is wrong.
#[salsa::tracked(returns(copy), cycle_result = |_, _, _, _, _| Ty::unit())]
fn inferred_result(db: &dyn Db, def: DefId, args: Tys, environment: Option<DefId>) -> Ty {
    run(db, Instance { def, args }, environment, Goal::ResultType).result
}

/// Such a function may have no way out, and so the result `!` (4.3.7).
#[salsa::tracked(returns(copy))]
fn ends_with_throw(db: &dyn Db, def: DefId) -> bool {
    let body = hir::body(db, def);
    let hir::ExprKind::Block(block) = &body.exprs[body.value].kind else { return false };
    matches!(block.statements.last(), Some(hir::Statement::Expr(last)) if matches!(body.exprs[*last].kind, hir::ExprKind::Throw(_)))
}

pub(super) fn infers_result(db: &dyn Db, def: DefId) -> bool {
    let data = hir::function_data(db, def);
    let may_only_throw = data.result.is_none() && data.has_body && data.throws != hir::Throws::Nothing;
    // A trait fixes the signatures of its methods, and the runtime that of `main`.
    let is_fixed = def.parent(db).is_some_and(|parent| match parent.kind(db) {
        DefKind::Trait => true,
        DefKind::Impl => hir::impl_data(db, parent).of_trait.is_some(),
        _ => false,
    });
    (data.infers_result || (may_only_throw && ends_with_throw(db, def)))
        && !data.is_generator
        && !is_fixed
        && hir::entry_point(db) != Some(def)
}

/// The result type of a function, written or inferred, with the arguments put in.
pub(crate) fn result_type(db: &dyn Db, Instance { def, args }: Instance, environment: Option<DefId>) -> Ty {
    if !infers_result(db, def) {
        declared_signature(db, def).value.result.substitute(&args)
    } else if has_untyped_params(db, def) {
        inferred_result(db, def, args, environment)
    } else {
        inferred_result(db, def, identity_args(db, def), None).substitute(&args)
    }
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
pub(crate) fn uses_generics(db: &dyn Db, def: DefId) -> bool {
    let mut is_used = false;
    for (_, expr) in check_body(db, def).exprs.iter() {
        expr.clone().map_types(|ty| {
            is_used |= ty.has_params();
            ty
        });
    }
    is_used
}
