//! Closures and generators.

use rok_hir::{self as hir, LangItem};

use super::frame::{Frame, FrameKind, Handler};
use super::place::Origin;
use super::report::counted;
use super::{Checker, Expected};
use crate::items::generator_type;
use crate::typed::*;
use crate::{FunctionType, Ty, TyKind, Tys, codes, sum};

impl Checker<'_> {
    pub(super) fn expected_function(&mut self, expected: Expected) -> Option<FunctionType> {
        self.expected_member(expected, |_, ty| match ty.kind() {
            TyKind::Function(function) => Some(function),
            _ => None,
        })
    }

    pub(super) fn closure(&mut self, closure: &hir::Closure, expected: Expected) -> ExprId {
        let mut wanted = self.expected_function(expected);
        let mut is_abandoned = self.expected_type(expected).is_some_and(|ty| ty.kind() == TyKind::Error);
        if let Some(fault) = wanted.and_then(|wanted| self.closure_fault(closure, wanted)) {
            self.report(fault);
            (wanted, is_abandoned) = (None, true);
        }
        let assignable: Vec<LocalId> =
            closure.ref_captures.iter().filter_map(|(local, site)| self.share(*local, *site)).collect();
        let result = self.closure_result(closure, wanted);
        let throws = self.closure_throws(closure, wanted);
        let handler = throws.map_or(Handler::Collecting(vec![]), Handler::Declared);
        self.frames.push(Frame {
            captures: assignable.iter().copied().collect(),
            assignable,
            other_results: self.solver.table.is_unknown(result).then(Vec::new),
            ..Frame::new(FrameKind::Closure, result, handler)
        });
        let mut statements = Vec::new();
        let mut params = Vec::with_capacity(closure.params.len());
        for (position, (pattern, written)) in closure.params.iter().enumerate() {
            let offered = wanted
                .map(|it| it.params[position])
                .unwrap_or_else(|| if is_abandoned { Ty::error() } else { self.fresh() });
            let ty = written.as_ref().map_or(offered, |written| self.lower(written));
            self.unify(ty, offered);
            params.push(self.parameter(*pattern, ty, &mut statements));
        }
        let body = self.infer(closure.body, Expected::Type(result));
        let body = self.exit_with(body);
        let body = self.build.sequence(statements, body);
        self.pending.fallbacks.push((result, Ty::never()));
        let is_quiet = !self.frame().has_thrown;
        let frame = self.leave_frame();
        self.learn_result(closure, &frame);
        if is_abandoned {
            return self.build.error();
        }
        let types: Tys = params.iter().map(|param| self.build.locals[*param].ty).collect();
        let is_unsafe = wanted.is_some_and(|it| it.is_unsafe);
        let ty = FunctionType { params: types, result, throws: frame.throws, is_unsafe, is_c: false };
        let captures = frame.captures.into_iter().collect();
        let value = self.build.expr(
            ExprKind::Closure(Closure { captures, shared: frame.assignable, params, body }),
            Ty::new(TyKind::Function(ty)),
        );
        if is_quiet {
            self.origins.insert(value, Origin::QuietClosure);
        }
        value
    }

    fn closure_result(&mut self, closure: &hir::Closure, wanted: Option<FunctionType>) -> Ty {
        let offered = wanted.map(|it| it.result);
        let is_open = offered.is_none_or(|offered| self.solver.table.is_unknown(offered));
        let learnt = self.hints.closure_results.get(&closure.body).copied().filter(|_| is_open);
        let Some(own) = closure.result.as_ref().map(|written| self.lower(written)).or(learnt) else {
            return offered.unwrap_or_else(|| self.fresh());
        };
        // The types of the parameters may mention it.
        if let Some(offered) = offered.filter(|_| is_open && !own.is_never()) {
            self.unify(offered, own);
        }
        own
    }

    /// Ways out that differ in type make the result their sum (4.3.4), from the next round on.
    fn learn_result(&mut self, closure: &hir::Closure, frame: &Frame) {
        let Some(others) = frame.other_results.as_ref().filter(|others| !others.is_empty()) else { return };
        let result = sum::sum_of(others.iter().chain([&frame.result]).map(|ty| {
            self.default_direct_literals(*ty);
            self.resolve(*ty)
        }));
        if !result.has_variables() && !result.has_error() {
            self.hints.closure_results.insert(closure.body, result);
        }
    }

    /// Lets the types written on a closure settle what is open in `slot`, before its turn to be checked.
    pub(super) fn anticipate_closure(&mut self, closure: &hir::Closure, slot: Ty) {
        let Some(wanted) = self.expected_function(Expected::Type(slot)) else { return };
        let params = closure.params.iter().map(|(_, written)| written).zip(wanted.params.iter());
        for (written, offered) in params.chain([(&closure.result, wanted.result)]) {
            if let Some(written) = written.as_ref().filter(|_| self.solver.table.is_unknown(offered)) {
                let reported = self.diagnostics.len();
                let ty = self.lower(written);
                self.diagnostics.truncate(reported);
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

    fn closure_fault(&self, closure: &hir::Closure, wanted: FunctionType) -> Option<hir::Diagnostic> {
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

    /// A parameter that is a pattern is taken apart by a statement.
    pub(super) fn parameter(
        &mut self,
        source: hir::PatternId,
        ty: Ty,
        statements: &mut Vec<ExprId>,
    ) -> LocalId {
        let pattern = self.pattern(source, ty);
        if let PatternKind::Binding { local, inner: None } = self.build.patterns[pattern].kind {
            return local;
        }
        self.at(self.source.patterns[source].site, |checker| {
            let local = checker.build.temporary(ty);
            let value = checker.build.read(local);
            statements.push(checker.build.let_pattern(pattern, value));
            local
        })
    }

    /// `own` are the parameters of a `yield fn`, which its body may assign.
    pub(super) fn generator(&mut self, body: hir::ExprId, expected: Expected, own: Vec<LocalId>) -> ExprId {
        let declared = self.expected_member(expected, |checker, ty| {
            let plain = checker.as_lang_type(ty, LangItem::Generator).map(|args| (args[0], Ty::never()));
            plain.or_else(|| checker.as_lang_type(ty, LangItem::TryGenerator).map(|args| (args[0], args[1])))
        });
        let item = declared.map(|(item, _)| item).unwrap_or_else(|| self.fresh());
        let handler = declared.map_or(Handler::Collecting(vec![]), |(_, throws)| Handler::Declared(throws));
        let result = sum::optional(self.resolve(item));
        let assignable = own.into_iter().chain(self.frame().assignable.clone()).collect();
        self.frames.push(Frame { assignable, ..Frame::new(FrameKind::Generator { item }, result, handler) });
        let body = self.statement(body);
        let frame = self.leave_frame();
        let finished = self.build.none_as(result);
        let kind = ExprKind::Generator { captures: frame.captures.into_iter().collect(), body, finished };
        let step = self.build.expr(kind, Ty::function(Tys::EMPTY, result, frame.throws));
        self.build.construct(generator_type(self.db, item, frame.throws), 0, [step])
    }

    pub(super) fn yield_value(&mut self, source: Option<hir::ExprId>) -> ExprId {
        let (FrameKind::Generator { item }, result) = (self.frame().kind, self.frame().result) else {
            return self.fail(
                self.error(codes::CONTROL_FLOW, "`yield` stands outside a generator")
                    .help("declare the function as `yield fn`, or write a `yield { .. }` block"),
            );
        };
        let value = source
            .map(|source| self.infer(source, Expected::Type(item)))
            .unwrap_or_else(|| self.build.unit());
        let value = self.coerce(value, item);
        let value = self.present(value, item, result);
        self.build.expr(ExprKind::Yield(value), Ty::unit())
    }
}
