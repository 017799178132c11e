//! The result types that functions leave to their bodies (4.3.4).

use rok_hir::{self as hir, DefId, DefKind, Primitive};

use super::root::run_to_fixed_point;
use super::scopes::Exits;
use super::{Expected, Goal, InferenceContext};
use crate::generics::{has_untyped_params, identity_args};
use crate::inference::Inference;
use crate::items::declared_signature;
use crate::solve::VariableKind;
use crate::{Db, Instance, Ty, Tys, sum};

/// How often functions that need each other's results are inferred before those results count as growing without end.
pub(crate) const MAX_CYCLE_ITERATIONS: u32 = 32;

/// What inferring one function's result learns about a cycle of functions that need each other's.
#[derive(Default)]
pub(super) struct CycleState {
    /// The variables that stand for callees' results which have no estimate yet.
    unknown_results: Vec<Ty>,
    /// Another function of the cycle whose result is unknown, or is only the default of a literal.
    awaited: Option<Instance>,
    /// Whether this function's result is a literal that nothing but its default gives a type.
    is_result_defaulted: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Estimate {
    ty: Ty,
    /// Where the type is only the default of a literal: a function of the cycle that may yet choose another.
    awaited: Option<Instance>,
}

/// Functions that need each other's results are inferred in turn until nothing changes. Each starts as `None`.
#[salsa::tracked(returns(copy), cycle_initial = |_, _, _, _, _, _| None, cycle_fn = next_estimate)]
fn inferred_result(db: &dyn Db, def: DefId, args: Tys, environment: Option<DefId>) -> Option<Estimate> {
    let subject = Instance { def, args };
    let (Inference { result: ty, .. }, cycle) =
        run_to_fixed_point(db, subject, environment.unwrap_or(def), Goal::ResultType);
    let is_unknown = !cycle.unknown_results.is_empty() && (ty.is_never() || ty.has_error());
    let is_default =
        cycle.is_result_defaulted && matches!(ty.as_primitive(), Some(Primitive::I32 | Primitive::F64));
    (!is_unknown).then_some(Estimate { ty, awaited: cycle.awaited.filter(|_| is_default) })
}

/// Keeps the last good estimate. An error type would spread round the cycle and silence the error that caused it.
fn next_estimate(
    _: &dyn Db,
    cycle: &salsa::Cycle,
    last: &Option<Estimate>,
    next: Option<Estimate>,
    _: DefId,
    _: Tys,
    _: Option<DefId>,
) -> Option<Estimate> {
    next.filter(|next| !next.ty.has_error() && cycle.iteration() < MAX_CYCLE_ITERATIONS).or(*last)
}

/// A function whose last statement is a `throw` may never return, and then has the result `!` (4.3.7).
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
    let is_fixed = || {
        def.parent(db).is_some_and(|parent| match parent.kind(db) {
            DefKind::Trait => true,
            DefKind::Impl => hir::impl_data(db, parent).of_trait.is_some(),
            _ => false,
        })
    };
    (data.infers_result || (may_only_throw && ends_with_throw(db, def)))
        && !data.is_generator
        && !is_fixed()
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

impl InferenceContext<'_> {
    /// The result of a function or a closure that returns values of these types.
    pub(super) fn sum_of_results(&mut self, exits: &Exits) -> Ty {
        sum::sum_of(exits.other_results.iter().chain([&exits.result]).map(|ty| {
            self.default_direct_literals(*ty);
            self.resolve(*ty)
        }))
    }

    /// While this function's result is being inferred, a callee's that is not known yet is a fresh variable.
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

                self.cycle.unknown_results.push(open);
                (open, function)
            }
        };
        self.cycle.awaited = self.cycle.awaited.or((awaited != self.subject).then_some(awaited));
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

    /// Whether a value is in error because a callee's result is not known yet. It then adds nothing to the estimate.
    pub(super) fn awaits_result(&self, ty: Ty) -> bool {
        !self.cycle.unknown_results.is_empty() && self.shallow(ty).has_error()
    }

    /// In `if done { 0 } else { other(n - 1) + n }`, only `n` can give the literal its type. So a result that is
    /// still open is taken to be this function's own, as it is where a function calls itself.
    pub(super) fn assume_shared_result(&mut self, result: Ty) {
        for open in self.cycle.unknown_results.clone() {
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
        self.cycle.is_result_defaulted = self.solver.table.is_literal(result);
    }
}
