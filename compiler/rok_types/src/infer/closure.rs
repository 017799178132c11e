//! Closures and generators.

use rok_hir::{self as hir, ExprId};

use super::report::counted;
use super::scopes::{Exits, FrameKind};
use super::{Expected, InferenceContext};
use crate::items::{generator_parts, generator_type};
use crate::{FunctionType, Ty, TyKind, Tys, codes, sum};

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
        let (result, throws) = (self.closure_result(closure, wanted), self.closure_throws(closure, wanted));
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
        self.returned(closure.body);
        self.obligations.add_fallback(result, Ty::never());
        let exits = self.scopes.leave_frame(&self.solver.table);
        self.hint_result(closure, &exits);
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
        }))
    }

    fn closure_result(&mut self, closure: &hir::Closure, wanted: Option<FunctionType>) -> Ty {
        let offered = wanted.map(|it| it.result);
        let is_open = offered.is_none_or(|offered| self.solver.table.is_unknown(offered));
        let hint = self.hints.closure_result(closure.body).filter(|_| is_open);
        let Some(own) = closure.result.as_ref().map(|written| self.lower(written)).or(hint) else {
            return offered.unwrap_or_else(|| self.fresh());
        };
        // The expected parameter types may mention the expected result, so it is bound before they are read.
        if let Some(offered) = offered.filter(|_| is_open && !own.is_never()) {
            self.unify(offered, own);
        }
        own
    }

    /// A closure that returns values of several types has their sum for its result (4.3.4), from the next run on.
    fn hint_result(&mut self, closure: &hir::Closure, exits: &Exits) {
        if !exits.other_results.is_empty()
            && let result = self.sum_of_results(exits)
            && !(result.has_variables() || result.has_error())
        {
            self.hints.add_closure_result(closure.body, result);
        }
    }

    /// Lets the types written on a closure settle what is open in `param`, before its turn to be checked.
    pub(super) fn anticipate_closure(&mut self, closure: &hir::Closure, param: Ty) {
        let Some(wanted) = self.expected_function(Expected::Type(param)) else { return };
        let params = closure.params.iter().map(|(_, written)| written).zip(wanted.params.iter());
        for (written, offered) in params.chain([(&closure.result, wanted.result)]) {
            if let Some(written) = written.as_ref().filter(|_| self.solver.table.is_unknown(offered)) {
                let ty = self.silently(|this| this.lower(written));
                self.unify(offered, ty);
            }
        }
    }

    /// The errors that a closure may throw, unless they are left to its body.
    fn closure_throws(&mut self, closure: &hir::Closure, wanted: Option<FunctionType>) -> Option<Ty> {
        if closure.throws == hir::Throws::Nothing {
            return wanted.map(|it| self.progress_on(it.throws)).filter(|throws| !throws.is_variable());
        }
        let written = self.with_lowerer(|lowerer| lowerer.throws(&closure.throws));
        Some(self.own(written))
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

    pub(super) fn generator(&mut self, body: ExprId, expected: Expected) -> Ty {
        let declared = self.expected_member(expected, |this, ty| generator_parts(this.db, ty));
        let item = declared.map(|(item, _)| item).unwrap_or_else(|| self.fresh());
        let result = sum::optional(self.resolve(item));
        self.scopes.enter_frame(FrameKind::Generator { item }, result, declared.map(|(_, throws)| throws));
        self.statement(body);
        generator_type(self.db, item, self.scopes.leave_frame(&self.solver.table).throws)
    }

    pub(super) fn yield_value(&mut self, source: Option<ExprId>) -> Ty {
        let FrameKind::Generator { item } = self.scopes.kind() else {
            return self.fail(
                self.error(codes::CONTROL_FLOW, "`yield` stands outside a generator")
                    .help("declare the function as `yield fn`, or write a `yield { .. }` block"),
            );
        };
        let value = self.value_or_unit(source, Expected::Type(item));
        self.coerce_operand(value, item, self.site);
        Ty::unit()
    }
}
