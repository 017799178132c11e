//! `throw`, `try`, `catch` and `finally` (3.14, 4.14).

mod rethrows;

use rok_hir::{self as hir, Diagnostic, LangItem, TryKind};

use super::frame::{FrameKind, Handler};
use super::pending::Task;
use super::{Checker, Expected};
use crate::typed::*;
use crate::{Ty, TyKind, Tys, codes, sum};

impl Checker<'_> {
    fn enter_handler(&mut self) {
        self.frame().handlers.push(Handler::Collecting(vec![]));
    }

    /// Gives the errors that go to the handler which is left.
    pub(super) fn leave_handler(&mut self) -> Ty {
        match self.frame().handlers.pop() {
            Some(Handler::Declared(ty)) => ty,
            Some(Handler::Collecting(all)) => sum::sum_of(all.into_iter().map(|ty| self.resolve(ty))),
            None => Ty::never(),
        }
    }

    /// Sends errors of type `error` to the nearest handler.
    fn raise(&mut self, error: Ty) {
        let frame = self.frame();
        frame.has_thrown |= frame.handlers.len() == 1;
        let declared = match frame.handlers.last_mut() {
            Some(Handler::Collecting(all)) => return all.push(error),
            Some(Handler::Declared(declared)) => *declared,
            None => return,
        };
        if self.solver.table.is_unknown(error) && !self.has_error(declared) {
            return self.schedule(Task::Raise(error, declared));
        }
        if self.has_error(error) || self.has_error(declared) || self.admits(declared, error) {
            return;
        }
        let (shown, allowed) = (self.show(error), self.show(declared));
        let is_rethrowing = self.frames.len() == 1
            && self.frame().kind == FrameKind::Function
            && hir::function_data(self.db, self.subject.def).throws == hir::Throws::Rethrows;
        let (fault, fix) = match self.frame().kind {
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
            self.error(codes::UNHANDLED_ERROR, format!("the error `{shown}` is not handled, and {fault}"));
        self.report(error.help(format!("handle it with `catch`, or {fix}")));
    }

    pub(super) fn throwing_call(&mut self, throws: Ty, callee: &str) {
        let throws = self.progress_on(throws);
        if throws.is_never() {
            return;
        }
        if self.frame().tries.is_empty() && !throws.has_error() {
            let error =
                self.error(codes::MISSING_TRY, format!("{callee} can throw, so its call needs `try`"));
            return self.report(error.help(
                "write `try` before it to pass the error on, `try?` to get `none`, or `try!` to panic",
            ));
        }
        self.frame().tries.iter_mut().for_each(|covered| *covered += 1);
        self.raise(throws);
    }

    pub(super) fn throw(&mut self, source: hir::ExprId) -> ExprId {
        let declared = match self.frame().handlers.last() {
            Some(Handler::Declared(declared)) if !declared.is_never() => Expected::Type(*declared),
            _ => Expected::Nothing,
        };
        let value = self.infer(source, declared);
        self.frame().tries.iter_mut().for_each(|covered| *covered += 1);
        let error = self.force(self.build.ty(value));
        self.raise(error);
        self.default_direct_literals(error);
        let throw = self.build.expr(ExprKind::Throw(value), Ty::never());
        self.mark_error_exit(throw)
    }

    fn covered(&mut self, source: hir::ExprId, expected: Expected) -> ExprId {
        self.frame().tries.push(0);
        let reported = self.diagnostics.len();
        let value = self.infer(source, expected);
        let is_needless = self.frame().tries.pop() == Some(0)
            && self.diagnostics.len() == reported
            && !self.has_error(self.build.ty(value));
        if is_needless
            && !matches!(self.source.exprs[source].kind, hir::ExprKind::Block(_))
            && !crate::generics::has_untyped_params(self.db, self.subject.def)
        {
            self.report(
                Diagnostic::warning(
                    codes::NEEDLESS_TRY,
                    self.build.site,
                    "this `try` covers no call that can throw",
                )
                .help("remove it"),
            );
        }
        value
    }

    pub(super) fn try_expr(&mut self, kind: TryKind, source: hir::ExprId, expected: Expected) -> ExprId {
        if kind == TryKind::Propagate {
            let value = self.covered(source, expected);
            return self.mark_error_exit(value);
        }
        let inner = match self.expected_type(expected) {
            Some(ty) if kind == TryKind::OrNone => {
                sum::without_none(ty).map_or(Expected::Nothing, Expected::Type)
            }
            _ => expected,
        };
        self.enter_handler();
        let value = self.covered(source, inner);
        let error = self.leave_handler();
        let ty = self.settle_type(value);
        if kind == TryKind::OrPanic {
            let arms = self.describing_arms(error, |checker, description| {
                checker.call_lang(LangItem::ForcedError, vec![description])
            });
            return self.build.expr(ExprKind::Catch { body: value, error, arms }, ty);
        }
        let optional = sum::sum_of([ty, Ty::none()]);
        let body = self.widen(value, optional);
        let arms = vec![Arm {
            pattern: self.build.wildcard(error),
            guard: None,
            body: self.build.none_as(optional),
        }];
        self.build.expr(ExprKind::Catch { body, error, arms }, optional)
    }

    /// An arm per kind of error, which hands `then` the error's `Display`, its `Debug` or its type's name.
    pub(super) fn describing_arms(
        &mut self,
        error: Ty,
        then: impl Fn(&mut Self, ExprId) -> ExprId,
    ) -> Vec<Arm> {
        let arm = |term: Ty| {
            let ty = sum::unlayered(term);
            let local = self.build.temporary(ty);
            let binding = self.build.binding(local);
            let pattern = if error.is_sum() { self.build.type_test(error, binding) } else { binding };
            let value = self.build.read(local);
            let description = match [(LangItem::Display, None), (LangItem::Debug, Some('?'))]
                .into_iter()
                .find(|(item, _)| self.solver.implements(ty, *item))
            {
                Some((_, kind)) => self.format_value(value, kind),
                None => self.build.string(&self.show(ty)),
            };
            Arm { pattern, guard: None, body: then(self, description) }
        };
        sum::terms(error).into_iter().map(arm).collect()
    }

    pub(super) fn catch(
        &mut self,
        body: hir::ExprId,
        arms: &[hir::Arm],
        finally: Option<hir::ExprId>,
        expected: Expected,
    ) -> ExprId {
        let body =
            if arms.is_empty() { self.infer(body, expected) } else { self.catch_arms(body, arms, expected) };
        let Some(finally) = finally else { return body };
        let cleanup = self.statement(finally);
        let ty = if self.ty(cleanup).is_never() { Ty::never() } else { self.build.ty(body) };
        self.build.expr(ExprKind::Finally { body, cleanup }, ty)
    }

    fn catch_arms(&mut self, body: hir::ExprId, arms: &[hir::Arm], expected: Expected) -> ExprId {
        let mut join = self.join(expected);
        let reported = self.diagnostics.len();
        self.enter_handler();
        let body = self.branch(&mut join, body);
        let mut error = self.leave_handler();
        let is_sound = self.diagnostics[reported..].iter().all(|it| !it.is_error())
            && !self.has_error(self.build.ty(body));
        if !is_sound && error.is_never() {
            error = Ty::error();
        }
        let mut checked: Vec<Arm> = Vec::new();
        for arm in arms {
            let (pattern, is_reachable) = self.catch_pattern(arm.pattern, error, &checked);
            let body = self.branch(&mut join, arm.body);
            if is_reachable {
                checked.push(Arm { pattern, guard: None, body });
            } else if is_sound {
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
        self.build.expr(ExprKind::Catch { body, error, arms: checked }, join.ty())
    }

    /// A clause that no error reaches is still checked, as if anything could be thrown.
    fn catch_pattern(&mut self, source: hir::PatternId, error: Ty, earlier: &[Arm]) -> (PatternId, bool) {
        let tested = match &self.source.patterns[source].kind {
            hir::PatternKind::Typed { ty, .. } => {
                let reported = self.diagnostics.len();
                let tested = self.lower(ty);
                self.diagnostics.truncate(reported);
                Some(tested)
            }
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
