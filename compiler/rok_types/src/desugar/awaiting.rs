//! `await`, which polls until it has a value (4.12.8), and leaves the body if its task is cancelled (stdlib 2.18.4).
//!
//! ```text
//! if context.is_cancel_requested() { return }
//! loop {
//!     let ctx = context;
//!     if let Ready(value) = future.poll(ref ctx) { break value }
//!     if ctx.must_leave() { return }
//!     yield if ctx.is_in_cleanup() { CleaningUp } else { Pending }
//! }
//! ```
//!
//! An `await` in a cleanup never leaves. One in `main` or a test has its thread wait, instead of yielding.

use rok_hir::{self as hir, LangItem};

use super::Desugarer;
use super::closure::FrameKind;
use super::coroutine::Step;
use crate::Ty;
use crate::inference::CallKind;
use crate::lang::lang_type;
use crate::typed::*;

impl Desugarer<'_> {
    pub(super) fn await_value(&mut self, id: hir::ExprId, source: hir::ExprId) -> ExprId {
        let (value, mut setup) = (self.expr(source), Vec::new());
        let future = self.stepped_value(id, value, &mut setup);
        let output = self.poll_until_ready(id, future);
        self.build.sequence(setup, output)
    }

    /// Repeats the poll that inference has recorded for `id`.
    pub(super) fn poll_until_ready(&mut self, id: hir::ExprId, polled: ExprId) -> ExprId {
        let is_cleanup = self.frames.is_in_cleanup();
        self.polling(is_cleanup, |this, context| this.implicit_call((id, CallKind::Next), &[polled, context]))
    }

    /// However `body` is left, the stream then runs its pending cleanups and ends.
    pub(super) fn then_close_stream(&mut self, body: ExprId, stream: ExprId) -> ExprId {
        let cleanup =
            self.polling(true, |this, context| this.call_collection_method("poll_close", &[stream, context]));
        self.build.expr(ExprKind::Finally { body, cleanup }, Ty::unit())
    }

    fn polling(&mut self, is_cleanup: bool, poll: impl FnOnce(&mut Self, ExprId) -> ExprId) -> ExprId {
        let item = if let FrameKind::Async { item, .. } = self.frames.kind() { Some(item) } else { None };
        let (label, mut setup, mut turn) = (self.build.label(), Vec::new(), Vec::new());
        let mut context = self.context();
        if item.is_some() && is_cleanup {
            context = self.call_collection_method("shielded", &[context]);
        } else if item.is_some() {
            let on_entry = self.context();
            setup.push(self.leave_if("is_cancel_requested", on_entry));
        }
        let context = self.keep(context, &mut turn);
        let polled = poll(self, context);
        let Some(output) = self.as_lang_type(self.ty(polled), LangItem::Poll).map(|args| args[0]) else {
            return self.build.error();
        };
        turn.push(self.break_if_ready(label, polled, output));
        match item {
            None => turn.push(self.call_collection_method("wait", &[context])),
            Some(item) => {
                turn.extend((!is_cleanup).then(|| self.leave_if("must_leave", context)));
                turn.push(self.suspend(item, context));
            }
        }
        let body = self.build.statements(turn);
        let repeated = self.build.expr(ExprKind::Loop { label, body }, output);
        self.build.sequence(setup, repeated)
    }

    pub(super) fn context(&mut self) -> ExprId {
        if let FrameKind::Async { .. } = self.frames.kind() {
            return self.build.expr(ExprKind::Context, lang_type(self.db, LangItem::Context, &[]));
        }
        self.is_root_task = true;
        self.call_lang(LangItem::RootContext, &[], &[])
    }

    /// Ends the future or the stream without a value, if that method of the context says so.
    pub(super) fn leave_if(&mut self, method: &str, context: ExprId) -> ExprId {
        let condition = self.call_collection_method(method, &[context]);
        let leave = self.build.expr(ExprKind::Return(None), Ty::never());
        self.build.if_else(condition, leave, None, Ty::unit())
    }

    fn break_if_ready(&mut self, label: LabelId, polled: ExprId, output: Ty) -> ExprId {
        let local = self.build.temporary(output);
        let fields = vec![(0, self.build.binding(local))];
        let pattern = self.build.pattern(PatternKind::Variant { variant: 0, fields }, self.ty(polled));
        let is_ready = self.build.expr(ExprKind::Matches { value: polled, pattern }, Ty::bool());
        let value = self.build.read(local);
        let leave = self.build.break_to(label, Some(value));
        self.build.if_else(is_ready, leave, None, Ty::unit())
    }

    fn suspend(&mut self, item: Ty, context: ExprId) -> ExprId {
        let is_cleaning_up = self.call_collection_method("is_in_cleanup", &[context]);
        let [cleaning_up, pending] =
            [Step::CleaningUp, Step::Pending].map(|step| self.step(item, step, None));
        let step = self.build.if_else(is_cleaning_up, cleaning_up, Some(pending), self.ty(pending));
        self.build.expr(ExprKind::Yield(step), Ty::unit())
    }
}
