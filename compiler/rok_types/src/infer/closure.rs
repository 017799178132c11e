//! Closures.

use rok_hir::{self as hir, ExprId};

use super::report::counted;
use super::scopes::{Exits, FrameKind};
use super::{Expected, InferenceContext};
use crate::{FunctionType, Sharing, Ty, TyKind, Tys, codes};

impl InferenceContext<'_> {
    pub(super) fn expected_function(&mut self, expected: Expected) -> Option<FunctionType> {
        self.expected_member(expected, |_, ty| match ty.kind() {
            TyKind::Function(function) => Some(function),
            _ => None,
        })
    }

    pub(super) fn closure(&mut self, id: ExprId, closure: &hir::Closure, expected: Expected) -> Ty {
        let mut wanted = self.expected_function(expected);
        let mut is_abandoned = self.expected_type(expected).is_some_and(|ty| ty.kind() == TyKind::Error);
        if let Some(error) = wanted.and_then(|wanted| self.closure_error(closure, wanted)) {
            self.report(error);
            (wanted, is_abandoned) = (None, true);
        }
        // What is written on an `async` closure describes its future.
        let future = self.async_body(closure);
        let (written_result, written_throws) = if future.is_some() {
            (None, &hir::Throws::Nothing)
        } else {
            (closure.result.as_ref(), &closure.throws)
        };
        let result = self.frame_result(closure.body, written_result, wanted.map(|it| it.result));
        let throws = self
            .written_throws(written_throws)
            .or_else(|| wanted.map(|it| self.progress_on(it.throws)).filter(|throws| !throws.is_variable()));
        self.scopes.enter_frame(FrameKind::Closure, result, throws);
        if self.solver.table.is_unknown(result) {
            self.scopes.infer_result();
        }
        let mut params = Vec::with_capacity(closure.params.len());
        for (position, (pattern, written)) in closure.params.iter().enumerate() {
            let offered = wanted
                .map(|it| it.params[position])
                .unwrap_or_else(|| if is_abandoned { Ty::error() } else { self.fresh() });
            let ty = written.as_ref().map_or(offered, |written| self.lower(written));
            self.unify(ty, offered);
            self.pattern(*pattern, ty);
            params.push(ty);
        }
        match future {
            Some((kind, body)) => self.async_closure_body(closure, kind, body),
            None => self.returned(closure.body),
        }
        self.obligations.add_fallback(result, Ty::never());
        let exits = self.scopes.leave_frame(&self.solver.table);
        self.hint_result(closure.body, &exits);
        if is_abandoned {
            return Ty::error();
        }
        if !exits.can_throw {
            self.scopes.add_quiet_closure(id);
        }
        let (params, is_unsafe) = (Tys::new(&params), wanted.is_some_and(|it| it.is_unsafe));
        Ty::new(TyKind::Function(FunctionType {
            params,
            result,
            throws: exits.throws,
            is_unsafe,
            is_c: false,
            sharing: wanted.map_or(Sharing::None, |it| it.sharing),
        }))
    }

    /// The result of a closure or a future with this body.
    pub(super) fn frame_result(
        &mut self,
        body: ExprId,
        written: Option<&hir::TypeRef>,
        offered: Option<Ty>,
    ) -> Ty {
        let is_open = offered.is_none_or(|offered| self.solver.table.is_unknown(offered));
        let hint = self.hints.closure_result(body).filter(|_| is_open);
        let Some(own) = written.map(|written| self.lower(written)).or(hint) else {
            return offered.unwrap_or_else(|| self.fresh());
        };
        // The expected parameter types may mention the expected result, so it is bound before they are read.
        if let Some(offered) = offered.filter(|_| is_open && !own.is_never()) {
            self.unify(offered, own);
        }
        own
    }

    /// A closure that returns values of several types has their sum for its result (4.3.4), from the next run on.
    pub(super) fn hint_result(&mut self, body: ExprId, exits: &Exits) {
        if !exits.other_results.is_empty()
            && let result = self.sum_of_results(exits)
            && !(result.has_variables() || result.has_error())
        {
            self.hints.add_closure_result(body, result);
        }
    }

    /// Lets the types written on a closure settle what is open in `param`, before its turn to be checked.
    pub(super) fn anticipate_closure(&mut self, closure: &hir::Closure, param: Ty) {
        let Some(wanted) = self.expected_function(Expected::Type(param)) else { return };
        let params = closure.params.iter().map(|(_, written)| written).zip(wanted.params.iter());
        let result = self.async_body(closure).is_none().then_some((&closure.result, wanted.result));
        for (written, offered) in params.chain(result) {
            if let Some(written) = written.as_ref().filter(|_| self.solver.table.is_unknown(offered)) {
                let ty = self.silently(|this| this.lower(written));
                self.unify(offered, ty);
            }
        }
    }

    /// The errors of a closure's `throws`, if it has one.
    pub(super) fn written_throws(&mut self, throws: &hir::Throws) -> Option<Ty> {
        (*throws != hir::Throws::Nothing).then(|| {
            let written = self.with_lowerer(|lowerer| lowerer.throws(throws));
            self.own(written)
        })
    }

    fn closure_error(&self, closure: &hir::Closure, wanted: FunctionType) -> Option<hir::Diagnostic> {
        if wanted.is_c {
            return Some(
                self.error(codes::MISMATCH, "a closure cannot be a C function pointer")
                    .help("pass a named function"),
            );
        }
        let (written, needed) = (closure.params.len(), wanted.params.len());
        let shown = self.show(Ty::new(TyKind::Function(wanted)));
        (written != needed).then(|| {
            self.error(
                codes::MISMATCH,
                format!("this closure takes {}, but `{shown}` takes {needed}", counted(written, "parameter")),
            )
        })
    }
}
