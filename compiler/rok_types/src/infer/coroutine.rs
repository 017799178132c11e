//! Generators, futures and streams, with `yield` and `await` (4.11 to 4.13).

use rok_hir::{self as hir, Coroutine, ExprId, LangItem};

use super::arguments::Operand;
use super::loops::FUTURE;
use super::scopes::FrameKind;
use super::{Expected, InferenceContext};
use crate::items::{coroutine_parts, coroutine_type};
use crate::{Ty, codes, sum};

impl InferenceContext<'_> {
    pub(super) fn coroutine(&mut self, kind: Coroutine, body: ExprId, expected: Expected) -> Ty {
        self.declared_coroutine(kind, body, None, None, expected)
    }

    /// `result` is still open if the signature, whose result is `declared`, leaves it to the body.
    pub(super) fn coroutine_function(&mut self, kind: Coroutine, body: ExprId, declared: Ty, result: Ty) {
        if self.solver.table.is_unknown(result)
            && let Some((_, throws)) = coroutine_parts(self.db, kind, declared)
        {
            let open = coroutine_type(self.db, kind, self.fresh(), throws);
            self.unify(result, open);
        }
        self.coroutine(kind, body, Expected::Type(result));
    }

    /// The kind and the body of the future or the stream, if the closure is `async`.
    pub(super) fn async_body(&self, closure: &hir::Closure) -> Option<(Coroutine, ExprId)> {
        match self.source.exprs[closure.body].kind {
            hir::ExprKind::Coroutine(kind, body) if kind != Coroutine::Generator => Some((kind, body)),
            _ => None,
        }
    }

    pub(super) fn async_closure_body(&mut self, closure: &hir::Closure, kind: Coroutine, body: ExprId) {
        let (throws, expected) = (self.written_throws(&closure.throws), Expected::Type(self.scopes.result()));
        self.record(closure.body, |this| {
            this.declared_coroutine(kind, body, closure.result.as_ref(), throws, expected)
        });
        self.exit_with(Operand::Checked(closure.body));
    }

    fn declared_coroutine(
        &mut self,
        kind: Coroutine,
        body: ExprId,
        written: Option<&hir::TypeRef>,
        throws: Option<Ty>,
        expected: Expected,
    ) -> Ty {
        let wanted = self.expected_member(expected, |this, ty| coroutine_parts(this.db, kind, ty));
        let item = self.frame_result(body, written, wanted.map(|(item, _)| item));
        let throws = throws.or(wanted.map(|(_, throws)| throws));
        if kind == Coroutine::Future {
            self.scopes.enter_frame(FrameKind::Future, item, throws);
            if self.solver.table.is_unknown(item) {
                self.scopes.infer_result();
            }
            self.returned(body);
            self.obligations.add_fallback(item, Ty::never());
        } else {
            self.scopes.enter_frame(FrameKind::Generator { item }, sum::optional(self.resolve(item)), throws);
            self.statement(body);
        }
        let exits = self.scopes.leave_frame(&self.solver.table);
        self.hint_result(body, &exits);
        coroutine_type(self.db, kind, item, exits.throws)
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

    pub(super) fn await_value(&mut self, id: ExprId, future: ExprId) -> Ty {
        self.value(future);
        let poll = self.step(id, future, &FUTURE);
        let output = self.ready_value(poll);
        self.force(output)
    }

    /// The `T` of a `Poll<T>`.
    pub(super) fn ready_value(&mut self, poll: Ty) -> Ty {
        let poll = self.progress_on(poll);
        self.as_lang_type(poll, LangItem::Poll).map_or_else(Ty::error, |args| args[0])
    }
}
