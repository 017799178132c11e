//! `while` and `for`, which become `Loop` (3.13).

use rok_hir::{self as hir, BinaryOp, Coroutine, LangItem};

use super::Desugarer;
use crate::inference::{CallKind, Resolution};
use crate::items::coroutine_parts;
use crate::typed::*;
use crate::{Ty, Tys};

/// The variable of a `for ref`, which stands for `container[index]`.
#[derive(Clone, Copy)]
pub(super) struct LoopElement {
    /// The loop, for which inference has recorded how to index the container.
    for_loop: hir::ExprId,
    container: ExprId,
    pub index: LocalId,
    /// For a list, the version that it had when the loop began. Any change of its length gives it a new one.
    version: Option<ExprId>,
}

/// Whether an expression makes its value, instead of reading it from a place where it can be used again.
fn is_made_here(body: &hir::Body, expr: hir::ExprId) -> bool {
    use hir::ExprKind::*;
    match &body.exprs[expr].kind {
        Call { .. } | MethodCall { .. } | Coroutine(..) => true,
        Try(_, inner) => is_made_here(body, *inner),
        Block(block) => block.label.is_none() && block.tail.is_some_and(|tail| is_made_here(body, tail)),
        If { then, otherwise: Some(otherwise), .. } => {
            is_made_here(body, *then) && is_made_here(body, *otherwise)
        }
        Match { arms, .. } => arms.iter().all(|arm| is_made_here(body, arm.body)),
        _ => false,
    }
}

impl Desugarer<'_> {
    /// `loop { if condition { body } else { break } }`
    pub(super) fn loop_while(&mut self, label: LabelId, condition: ExprId, body: ExprId) -> ExprId {
        let leave = self.build.break_to(label, None);
        let body = self.build.if_else(condition, body, Some(leave), Ty::unit());
        self.build.expr(ExprKind::Loop { label, body }, Ty::unit())
    }

    pub(super) fn for_loop(
        &mut self,
        id: hir::ExprId,
        label: LabelId,
        pattern: hir::PatternId,
        iterable: hir::ExprId,
        body: hir::ExprId,
    ) -> ExprId {
        let pattern = self.pattern(pattern);
        let Pattern { ty: item_type, site, .. } = self.build.patterns[pattern];
        let run_body = |this: &mut Self, item: ExprId| {
            vec![this.at(site, |this| this.build.let_pattern(pattern, item)), this.expr(body)]
        };
        if let hir::ExprKind::Range { start: Some(start), end: Some(end), is_inclusive } =
            self.source.exprs[iterable].kind
            && self.inference.resolution(id) == Some(Resolution::Builtin)
        {
            let (start, end) = (self.expr(start), self.expr(end));
            return self.counting_loop(label, start, end, is_inclusive, run_body);
        }
        self.iterator_loop(id, label, iterable, item_type, run_body)
    }

    /// A range of integers needs no iterator, which keeps such loops quick to compile.
    pub(super) fn counting_loop(
        &mut self,
        label: LabelId,
        start: ExprId,
        end: ExprId,
        is_inclusive: bool,
        run_body: impl FnOnce(&mut Self, ExprId) -> Vec<ExprId>,
    ) -> ExprId {
        let (ty, mut setup, mut iteration) = (self.ty(start), Vec::new(), Vec::new());
        let counter = self.build.store(start, &mut setup);
        let (counter, end) = (self.build.read(counter), self.keep(end, &mut setup));
        let item = self.keep(counter, &mut iteration);
        let next = self.build.expr(ExprKind::Successor(counter), ty);
        let advance = self.build.assign(counter, next);
        let is_below = self.build.binary(BinaryOp::Less, counter, end);
        let condition = if is_inclusive {
            let is_within = self.build.binary(BinaryOp::LessOrEqual, counter, end);
            let has_more = self.keep(is_within, &mut setup);
            iteration.push(self.build.assign(has_more, is_below));
            iteration.push(self.build.if_else(has_more, advance, None, Ty::unit()));
            has_more
        } else {
            iteration.push(advance);
            is_below
        };
        iteration.extend(run_body(self, item));
        let iteration = self.build.statements(iteration);
        let repeated = self.loop_while(label, condition, iteration);
        self.build.sequence(setup, repeated)
    }

    fn iterator_loop(
        &mut self,
        id: hir::ExprId,
        label: LabelId,
        iterable: hir::ExprId,
        item_type: Ty,
        run_body: impl FnOnce(&mut Self, ExprId) -> Vec<ExprId>,
    ) -> ExprId {
        let (mut values, mut setup) = (self.expr(iterable), Vec::new());
        let is_own = is_made_here(self.source, iterable);
        let closer = self.generator_closer(self.ty(values)).filter(|_| is_own);
        let is_own_stream = is_own && coroutine_parts(self.db, Coroutine::Stream, self.ty(values)).is_some();
        if closer.is_some() || is_own_stream {
            values = self.keep(values, &mut setup);
        }
        let next = self.at(self.site(values), |this| {
            let iterator = this.stepped_value(id, values, &mut setup);
            match this.source.exprs[id].kind {
                hir::ExprKind::For { is_await: true, .. } => this.poll_until_ready(id, iterator),
                _ => this.implicit_call((id, CallKind::Next), &[iterator]),
            }
        });
        let item = self.build.temporary(item_type);
        let inner = self.build.binding(item);
        let pattern = self.build.present_test(self.ty(next), inner);
        let condition = self.build.expr(ExprKind::Matches { value: next, pattern }, Ty::bool());
        let item = self.build.read(item);
        let iteration = run_body(self, item);
        let iteration = self.build.statements(iteration);
        let repeated = match closer {
            Some((item, generics)) => {
                let close = self.call_lang(item, &generics, &[values]);
                self.closing_loop(label, condition, iteration, close)
            }
            None => self.loop_while(label, condition, iteration),
        };
        let repeated = if is_own_stream { self.then_close_stream(repeated, values) } else { repeated };
        self.build.sequence(setup, repeated)
    }

    /// The variable that the `for` or the `await` at `id` steps, which starts as what `value` converts to.
    pub(super) fn stepped_value(
        &mut self,
        id: hir::ExprId,
        value: ExprId,
        setup: &mut Vec<ExprId>,
    ) -> ExprId {
        let conversion = self.inference.calls.get(&(id, CallKind::IntoIter)).copied();
        let converted = if conversion.is_some() { self.call_with(conversion, &[value]) } else { value };
        let local = self.build.store(converted, setup);
        self.build.read(local)
    }

    /// The function that closes a value of this type, if it is a generator.
    fn generator_closer(&self, ty: Ty) -> Option<(LangItem, Tys)> {
        [
            (LangItem::Generator, LangItem::CloseGenerator),
            (LangItem::TryGenerator, LangItem::CloseTryGenerator),
        ]
        .into_iter()
        .find_map(|(kind, closer)| Some((closer, self.as_lang_type(ty, kind)?)))
    }

    /// A loop that runs `close` if it is left from within `iteration` (4.11.10).
    fn closing_loop(
        &mut self,
        label: LabelId,
        condition: ExprId,
        iteration: ExprId,
        close: ExprId,
    ) -> ExprId {
        let (no, yes, mut setup) = (self.build.bool(false), self.build.bool(true), Vec::new());
        let is_in_iteration = self.build.store(no, &mut setup);
        let is_in_iteration = self.build.read(is_in_iteration);
        let (leave, enter) =
            (self.build.assign(is_in_iteration, no), self.build.assign(is_in_iteration, yes));
        let (iteration, end) =
            (self.build.statements(vec![enter, iteration]), self.build.break_to(label, None));
        let step = self.build.if_else(condition, iteration, Some(end), Ty::unit());
        let body = self.build.statements(vec![leave, step]);
        let body = self.build.expr(ExprKind::Loop { label, body }, Ty::unit());
        let cleanup = self.build.if_else(is_in_iteration, close, None, Ty::unit());
        let guarded = self.build.expr(ExprKind::Finally { body, cleanup }, Ty::unit());
        self.build.sequence(setup, guarded)
    }

    /// `for ref x in xs`, where `x` stands for `xs[i]` (3.13.3).
    pub(super) fn for_ref(
        &mut self,
        id: hir::ExprId,
        label: LabelId,
        pattern: hir::PatternId,
        iterable: hir::ExprId,
        body: hir::ExprId,
    ) -> Option<ExprId> {
        let local = self.source.patterns[pattern]
            .kind
            .as_name()
            .filter(|it| self.inference.locals.contains_idx(*it))?;
        let (values, mut setup) = (self.expr(iterable), Vec::new());
        let list = self.as_lang_type(self.ty(values), LangItem::List);
        let container =
            if list.is_some() { self.keep(values, &mut setup) } else { self.pin_array(values, &mut setup) };
        let version = list.map(|args| {
            let version = self.call_lang(LangItem::ListVersion, &args, &[container]);
            self.keep(version, &mut setup)
        });
        let (length, start) =
            (self.call_collection_method("len", &[container]), self.build.integer(0, Ty::usize()));
        let repeated = self.counting_loop(label, start, length, false, |this, position| {
            let mut statements = Vec::new();
            let index = this.build.store(position, &mut statements);
            this.frames.declare(index);
            this.loop_elements.insert(local, LoopElement { for_loop: id, container, index, version });
            statements.push(this.expr(body));
            statements
        });
        Some(self.build.sequence(setup, repeated))
    }

    /// The array of a `for ref`, which is read and written where it lies at each use of the loop's variable.
    fn pin_array(&mut self, array: ExprId, setup: &mut Vec<ExprId>) -> ExprId {
        let place = self.place(array);
        let is_writable = place.error.is_none();
        self.checked_for_ref(place, array, false);
        let pinned = if is_writable { self.pin(array, setup) } else { None };
        pinned.unwrap_or_else(|| self.keep(array, setup))
    }

    pub(super) fn loop_element(&mut self, element: LoopElement) -> ExprId {
        let LoopElement { for_loop, mut container, index, version } = element;
        if let (Some(version), Some(args)) = (version, self.as_lang_type(self.ty(container), LangItem::List))
        {
            container = self.call_lang(LangItem::ListAtVersion, &args, &[container, version]);
        }
        let index = self.build.read(index);
        self.element(for_loop, container, index)
    }
}
