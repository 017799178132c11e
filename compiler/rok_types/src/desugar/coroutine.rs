//! Generators, futures and streams. Each is a struct around a function that runs its body for one step.

use rok_hir::{self as hir, Coroutine, LangItem};

use super::Desugarer;
use super::closure::FrameKind;
use crate::items::coroutine_parts;
use crate::lang::lang_type;
use crate::typed::*;
use crate::{Ty, TyKind, Tys, sum};

/// The variants of the library's `Step`.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Ready,
    Pending,
    CleaningUp,
    Finished,
}

impl Desugarer<'_> {
    /// `params` are those of a `yield fn`, which its body may assign.
    pub(super) fn coroutine(
        &mut self,
        kind: Coroutine,
        body: hir::ExprId,
        ty: Ty,
        params: &[LocalId],
    ) -> ExprId {
        let (item, throws) = coroutine_parts(self.db, kind, ty).unwrap_or((Ty::error(), Ty::error()));
        let step = match kind {
            Coroutine::Generator => self.generator(body, item, throws, params),
            _ => self.async_coroutine(kind, body, item, throws),
        };
        self.build.construct(ty, 0, [step])
    }

    fn generator(&mut self, body: hir::ExprId, item: Ty, throws: Ty, params: &[LocalId]) -> ExprId {
        let assignable = [params, self.frames.assignable()].concat();
        self.frames.enter(FrameKind::Generator { item }, assignable);
        let (body, captures, result) = (self.expr(body), self.frames.leave(), sum::optional(item));
        let (shared, finished) = (self.cells_among(&captures), self.build.none_as(result));
        let kind = ExprKind::Generator { captures, shared, body, finished };
        self.build.expr(kind, Ty::function(Tys::EMPTY, result, throws))
    }

    fn async_coroutine(&mut self, kind: Coroutine, body: hir::ExprId, item: Ty, throws: Ty) -> ExprId {
        let exit = (kind == Coroutine::Future).then(|| self.build.label());
        self.frames.enter(FrameKind::Async { item, exit }, vec![]);
        let mut body = self.expr(body);
        if exit.is_some() {
            let result =
                self.build.expr(ExprKind::Block { label: exit, statements: vec![], tail: Some(body) }, item);
            body = self.yield_step(item, Step::Ready, Some(result));
        }
        let (captures, finished) = (self.frames.leave(), self.step(item, Step::Finished, None));
        let shared = self.cells_among(&captures);
        let cell = lang_type(self.db, LangItem::Ptr, &[Ty::unit()]);
        let stored =
            |local: &LocalId| if shared.contains(local) { cell } else { self.build.locals[*local].ty };
        let record = Ty::tuple(captures.iter().map(stored));
        let ty =
            Ty::function(Tys::new(&[lang_type(self.db, LangItem::Context, &[])]), self.ty(finished), throws);
        let step = self.build.expr(ExprKind::Generator { captures, shared, body, finished }, ty);
        self.call_lang(LangItem::NewFrame, &[record, ty], &[step])
    }

    /// A coroutine in a closure shares the variables that the closure does (4.12.5).
    fn cells_among(&self, captures: &[LocalId]) -> Vec<LocalId> {
        let is_in_closure = matches!(self.frames.kind(), FrameKind::Function { .. });
        let is_cell = |local: &LocalId| is_in_closure && self.frames.assignable().contains(local);
        captures.iter().copied().filter(is_cell).collect()
    }

    pub(super) fn step(&mut self, item: Ty, step: Step, value: Option<ExprId>) -> ExprId {
        self.build.construct(lang_type(self.db, LangItem::Step, &[item]), step as u32, value)
    }

    fn yield_step(&mut self, item: Ty, step: Step, value: Option<ExprId>) -> ExprId {
        let step = self.step(item, step, value);
        self.build.expr(ExprKind::Yield(step), Ty::unit())
    }

    pub(super) fn yield_value(&mut self, source: Option<hir::ExprId>) -> Option<ExprId> {
        match self.frames.kind() {
            FrameKind::Generator { item } => {
                let (value, layers) =
                    (self.expr_or_unit(source, item), Tys::new(&[Ty::new(TyKind::Layer(item))]));
                let present = self.build.expr(ExprKind::Convert { value, layers }, sum::optional(item));
                Some(self.build.expr(ExprKind::Yield(present), Ty::unit()))
            }
            FrameKind::Async { item, exit: None } => {
                let value = self.expr_or_unit(source, item);
                let mut statements = vec![self.yield_step(item, Step::Ready, Some(value))];
                // A stream that waits here is closed by a step that is cancelled.
                if !self.frames.is_in_cleanup() {
                    let context = self.context();
                    statements.push(self.leave_if("must_leave", context));
                }
                Some(self.build.statements(statements))
            }
            _ => None,
        }
    }

    /// A `return`.
    pub(super) fn leave_with(&mut self, value: Option<ExprId>) -> ExprId {
        match self.frames.kind() {
            FrameKind::Async { exit: Some(exit), .. } => self.build.break_to(exit, value),
            _ => self.build.expr(ExprKind::Return(value), Ty::never()),
        }
    }
}
