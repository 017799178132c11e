//! The result types that functions leave to their bodies (4.3.4).

use rok_hir::{self as hir, DefId, DefKind, Primitive};

use super::queries::{Goal, MOST_PASSES, run};
use super::{Checker, Expected};
use crate::generics::{has_untyped_params, identity_args};
use crate::items::declared_signature;
use crate::solve::VariableKind;
use crate::typed::ExprId;
use crate::{Db, Instance, Ty, Tys};

#[derive(Clone, Copy, PartialEq, Eq)]
struct Estimate {
    ty: Ty,
    /// Where the type is only the default of a literal: a function of the cycle that may yet choose another.
    awaited: Option<Instance>,
}

/// Functions that need each other's results are inferred in turn until nothing changes. Each starts as `None`.
#[salsa::tracked(returns(copy), cycle_initial = |_, _, _, _, _, _| None, cycle_fn = next_estimate)]
fn inferred_result(db: &dyn Db, def: DefId, args: Tys, environment: Option<DefId>) -> Option<Estimate> {
    let (body, hints) = run(db, Instance { def, args }, environment, Goal::ResultType);
    let ty = Some(body.result)
        .filter(|result| !hints.lacked_result || !(result.is_never() || result.has_error()))?;
    let is_default =
        hints.is_result_defaulted && matches!(ty.as_primitive(), Some(Primitive::I32 | Primitive::F64));
    Some(Estimate { ty, awaited: hints.awaited.filter(|_| is_default) })
}

/// An error type would go round the cycle and hide its own cause, so the bodies are checked against the estimate.
fn next_estimate(
    _: &dyn Db,
    cycle: &salsa::Cycle,
    last: &Option<Estimate>,
    next: Option<Estimate>,
    _: DefId,
    _: Tys,
    _: Option<DefId>,
) -> Option<Estimate> {
    next.filter(|next| !next.ty.has_error() && cycle.iteration() < MOST_PASSES).or(*last)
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

fn known_result(
    db: &dyn Db,
    Instance { def, args }: Instance,
    environment: Option<DefId>,
) -> Option<Estimate> {
    if !infers_result(db, def) {
        Some(Estimate { ty: declared_signature(db, def).value.result.substitute(&args), awaited: None })
    } else if has_untyped_params(db, def) {
        inferred_result(db, def, args, environment)
    } else {
        let generic = inferred_result(db, def, identity_args(db, def), None)?;
        Some(Estimate { ty: generic.ty.substitute(&args), ..generic })
    }
}

/// The result type of a function, written or inferred, with the arguments put in.
/// Functions that give only each other's results have `()`.
pub(crate) fn result_type(db: &dyn Db, function: Instance, environment: Option<DefId>) -> Ty {
    known_result(db, function, environment).map_or_else(Ty::unit, |estimate| estimate.ty)
}

impl Checker<'_> {
    /// While a result is being inferred, one that is not known yet is left to the other ways out.
    pub(super) fn result_of_callee(&mut self, function: Instance, environment: Option<DefId>) -> Ty {
        if self.goal == Goal::Body {
            return result_type(self.db, function, environment);
        }
        let (open, awaited) = match known_result(self.db, function, environment) {
            Some(Estimate { ty, awaited: None }) => return ty,
            Some(Estimate { ty, awaited: Some(awaited) }) => {
                let is_float = ty.as_primitive().is_some_and(Primitive::is_float);
                let kind = if is_float { VariableKind::Float } else { VariableKind::Integer };
                (self.solver.table.fresh_of(kind), awaited)
            }
            None => {
                let open = self.fresh();
                self.hints.lacked_result = true;
                self.lacked_results.push(open);
                (open, function)
            }
        };
        self.hints.awaited = self.hints.awaited.or((awaited != self.subject).then_some(awaited));
        open
    }

    /// What is expected of a call tells nothing about a result that the callee's body decides.
    pub(super) fn expected_of_call(&self, callee: DefId, expected: Expected) -> Expected {
        if has_untyped_params(self.db, callee) && infers_result(self.db, callee) {
            Expected::Nothing
        } else {
            expected
        }
    }

    /// Whether a value could not be typed for want of such a result. It then adds nothing to the estimate.
    pub(super) fn awaits_result(&self, value: ExprId) -> bool {
        !self.lacked_results.is_empty() && self.ty(value).has_error()
    }

    /// In `if done { 0 } else { other(n - 1) + n }`, only `n` can give the literal its type. So a result that is
    /// still open is taken to be this function's own, as it is where a function calls itself.
    pub(super) fn assume_shared_result(&mut self, result: Ty) {
        for open in self.lacked_results.clone() {
            let open = self.progress_on(open);
            let bounds = self.waiting_bounds(open);
            if self.solver.table.is_unknown(open)
                && self.solver.table.is_literal(result)
                && !bounds.is_empty()
                && self.bounds_allow(&bounds, open, result)
            {
                self.unify(open, result);
            }
        }
        self.hints.is_result_defaulted = self.solver.table.is_literal(result);
    }
}
