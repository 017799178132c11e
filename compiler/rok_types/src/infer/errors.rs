//! `throw`, `try`, `catch` and `finally` (3.14, 4.14).

use rok_hir::{self as hir, Diagnostic, ExprId, TryKind};

use super::obligations::Obligation;
use super::scopes::FrameKind;
use super::{Expected, InferenceContext};
use crate::inference::Resolution;
use crate::typed::PatternId;
use crate::{Ty, TyKind, Tys, codes, sum};

impl InferenceContext<'_> {
    /// Sends errors of type `error` to the nearest handler.
    fn raise(&mut self, error: Ty) {
        self.scopes.raise(error);
        let Some(declared) = self.scopes.declared_errors() else { return };
        if self.solver.table.is_unknown(error) && !self.has_error(declared) {
            return self.register(Obligation::Raise { error, declared });
        }
        if self.has_error(error) || self.has_error(declared) || self.admits(declared, error) {
            return;
        }
        let (shown, allowed) = (self.show(error), self.show(declared));
        let is_rethrowing = self.scopes.kind() == FrameKind::Function
            && hir::function_data(self.db, self.subject.def).throws == hir::Throws::Rethrows;
        let (cause, fix) = match self.scopes.kind() {
            _ if is_rethrowing => (
                "a `rethrows` function passes on only its arguments' errors".to_owned(),
                "declare it with `throws`".to_owned(),
            ),
            FrameKind::Closure => (
                format!(
                    "the closure's type has {}",
                    if declared.is_never() {
                        "no `throws`".to_owned()
                    } else {
                        format!("`throws ({allowed})`")
                    }
                ),
                "use `try?` or `try!`".to_owned(),
            ),
            _ if declared.is_never() => (
                "this function has no `throws`".to_owned(),
                format!("add `throws ({shown})` to its signature"),
            ),
            _ => (
                format!("this function `throws ({allowed})` only"),
                format!("write `throws ({allowed} | {shown})`"),
            ),
        };
        let error =
            self.error(codes::UNHANDLED_ERROR, format!("the error `{shown}` is not handled, and {cause}"));
        self.report(error.help(format!("handle it with `catch`, or {fix}")));
    }

    pub(super) fn throwing_call(&mut self, throws: Ty, callee: &str) {
        let throws = self.progress_on(throws);
        if throws.is_never() {
            return;
        }
        if !self.scopes.is_in_try() && !throws.has_error() {
            let error =
                self.error(codes::MISSING_TRY, format!("{callee} can throw, so its call needs `try`"));
            return self.report(error.help(
                "write `try` before it to pass the error on, `try?` to get `none`, or `try!` to panic",
            ));
        }
        self.scopes.mark_tries_needed();
        self.raise(throws);
    }

    pub(super) fn throw(&mut self, source: ExprId) -> Ty {
        let declared = self.scopes.declared_errors().filter(|it| !it.is_never());
        let error = self.infer(source, declared.map_or(Expected::Nothing, Expected::Type));
        self.scopes.mark_tries_needed();
        let error = self.force(error);
        self.raise(error);
        self.default_direct_literals(error);
        Ty::never()
    }

    fn covered(&mut self, source: ExprId, expected: Expected) -> Ty {
        self.scopes.enter_try();
        let reported = self.out.diagnostics.len();
        let ty = self.infer(source, expected);
        let is_needless =
            !self.scopes.leave_try() && self.out.diagnostics.len() == reported && !self.has_error(ty);
        if is_needless
            && !matches!(self.source.exprs[source].kind, hir::ExprKind::Block(_))
            && !crate::generics::has_untyped_params(self.db, self.subject.def)
        {
            self.report(
                Diagnostic::warning(
                    codes::NEEDLESS_TRY,
                    self.site,
                    "this `try` covers no call that can throw",
                )
                .help("remove it"),
            );
        }
        ty
    }

    pub(super) fn try_expr(&mut self, id: ExprId, kind: TryKind, source: ExprId, expected: Expected) -> Ty {
        if kind == TryKind::Propagate {
            return self.covered(source, expected);
        }
        let inner = match self.expected_type(expected) {
            Some(ty) if kind == TryKind::OrNone => {
                sum::without_none(ty).map_or(Expected::Nothing, Expected::Type)
            }
            _ => expected,
        };
        self.scopes.enter_handler();
        let ty = self.covered(source, inner);
        let error = self.scopes.leave_handler(&self.solver.table);
        let ty = self.progress_on(ty);
        self.resolved(
            id,
            Resolution::Catch(error),
            if kind == TryKind::OrPanic { ty } else { sum::sum_of([ty, Ty::none()]) },
        )
    }

    pub(super) fn catch(
        &mut self,
        id: ExprId,
        body: ExprId,
        arms: &[hir::Arm],
        finally: Option<ExprId>,
        expected: Expected,
    ) -> Ty {
        let ty = if arms.is_empty() {
            self.infer(body, expected)
        } else {
            self.catch_arms(id, body, arms, expected)
        };
        finally.map(|finally| self.statement(finally)).filter(|cleanup| cleanup.is_never()).unwrap_or(ty)
    }

    fn catch_arms(&mut self, id: ExprId, body: ExprId, arms: &[hir::Arm], expected: Expected) -> Ty {
        let mut join = self.join(expected);
        let reported = self.out.diagnostics.len();
        self.scopes.enter_handler();
        self.branch(&mut join, body);
        let mut error = self.scopes.leave_handler(&self.solver.table);
        let is_sound = self.out.diagnostics[reported..].iter().all(|it| !it.is_error())
            && !self.has_error(self.ty(body));
        if !is_sound && error.is_never() {
            error = Ty::error();
        }
        let mut checked = Vec::new();
        for arm in arms {
            let (pattern, is_reachable) = self.catch_pattern(arm.pattern, error, &checked);
            self.branch(&mut join, arm.body);
            if is_reachable {
                checked.push(pattern);
                continue;
            }
            self.out.unreachable_clauses.insert(arm.pattern);
            if is_sound {
                self.report(
                    Diagnostic::warning(
                        codes::NEEDLESS_TRY,
                        self.source.patterns[arm.pattern].site,
                        "no error can reach this `catch`",
                    )
                    .help("remove it"),
                );
            }
        }
        let unhandled = sum::unlayered(self.uncovered(error, &checked));
        if !unhandled.is_never() {
            self.raise(unhandled);
        }
        self.resolved(id, Resolution::Catch(error), join.ty())
    }

    /// A clause that no error reaches is still checked, as if anything could be thrown.
    fn catch_pattern(
        &mut self,
        source: hir::PatternId,
        error: Ty,
        earlier: &[PatternId],
    ) -> (PatternId, bool) {
        let tested = match &self.source.patterns[source].kind {
            hir::PatternKind::Typed { ty, .. } => Some(self.silently(|this| this.lower(ty))),
            _ => None,
        };
        let is_reachable = !self.uncovered(error, earlier).is_never()
            && tested.is_none_or(|tested| self.may_be(error, tested));
        let assumed = if is_reachable {
            error
        } else {
            tested.unwrap_or(if error.is_never() { crate::lang::any_error(self.db) } else { error })
        };
        let assumed =
            if assumed.has_error() && tested.is_some() { Ty::new(TyKind::Any(Tys::EMPTY)) } else { assumed };
        (self.pattern(source, assumed), is_reachable)
    }
}
