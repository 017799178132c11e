//! `loop`, `while` and `for`, which all become `Loop` (3.13).

use rok_hir::{self as hir, BinaryOp, LangItem};

use super::frame::{FrameKind, Variable};
use super::pending::Reason;
use super::{Checker, Expected};
use crate::typed::*;
use crate::{Ty, TyKind, Tys, codes, sum};

/// Whether an expression makes its value, instead of reading it from a place where it can be used again.
fn is_made_here(body: &hir::Body, expr: hir::ExprId) -> bool {
    use hir::ExprKind::*;
    match &body.exprs[expr].kind {
        Call { .. } | MethodCall { .. } | Generator(_) => true,
        Try(_, inner) => is_made_here(body, *inner),
        Block(block) => block.label.is_none() && block.tail.is_some_and(|tail| is_made_here(body, tail)),
        If { then, otherwise: Some(otherwise), .. } => {
            is_made_here(body, *then) && is_made_here(body, *otherwise)
        }
        Match { arms, .. } => arms.iter().all(|arm| is_made_here(body, arm.body)),
        _ => false,
    }
}

impl Checker<'_> {
    pub(super) fn endless_loop(&mut self, label: LabelId, body: hir::ExprId, expected: Expected) -> ExprId {
        let join = self.join(if expected == Expected::Unused { Expected::Nothing } else { expected });
        self.frame().targets.push((label, Some(join)));
        let body = self.repeated(label, |checker| checker.statement(body));
        let ty = self.frame().targets.pop().and_then(|(_, join)| join).unwrap_or(join).ty();
        self.build.expr(ExprKind::Loop { label, body }, ty)
    }

    fn for_body(&mut self, label: LabelId, body: hir::ExprId) -> ExprId {
        self.repeated(label, |checker| checker.while_body(label, body))
    }

    fn while_body(&mut self, label: LabelId, body: hir::ExprId) -> ExprId {
        self.frame().targets.push((label, None));
        let body = self.statement(body);
        self.frame().targets.pop();
        body
    }

    /// `loop { if condition { body } else { break } }`
    fn loop_while(&mut self, label: LabelId, condition: ExprId, body: ExprId) -> ExprId {
        let leave = self.build.break_to(label, None);
        let body = self.build.if_else(condition, body, Some(leave), Ty::unit());
        self.build.expr(ExprKind::Loop { label, body }, Ty::unit())
    }

    pub(super) fn while_loop(&mut self, label: LabelId, condition: hir::ExprId, body: hir::ExprId) -> ExprId {
        self.repeated(label, |checker| {
            let (condition, body) =
                checker.narrowing(|it| (it.condition(condition), it.while_body(label, body)));
            checker.loop_while(label, condition, body)
        })
    }

    pub(super) fn for_loop(
        &mut self,
        label: LabelId,
        pattern: hir::PatternId,
        is_ref: bool,
        iterable: hir::ExprId,
        body: hir::ExprId,
    ) -> ExprId {
        let values = self.value(iterable);
        if is_ref {
            return self.for_ref(label, pattern, values, body);
        }
        let run_body = |checker: &mut Self, item: ExprId| {
            let pattern = checker.pattern(pattern, checker.build.ty(item));
            let bind = checker
                .at(checker.build.patterns[pattern].site, |checker| checker.build.let_pattern(pattern, item));
            vec![bind, checker.for_body(label, body)]
        };
        if let hir::ExprKind::Range { is_inclusive, start: Some(_), end: Some(_) } =
            self.source.exprs[iterable].kind
            && let ExprKind::Construct { fields, .. } = &self.build.exprs[values].kind
            && let [(_, start), (_, end), ..] = fields[..]
            && self.is_integer(self.build.ty(start))
        {
            return self.counting_loop(label, start, end, is_inclusive, run_body);
        }
        self.iterator_loop(label, values, is_made_here(self.source, iterable), run_body)
    }

    /// A range of integers needs no iterator, which keeps such loops quick to compile.
    fn counting_loop(
        &mut self,
        label: LabelId,
        start: ExprId,
        end: ExprId,
        is_inclusive: bool,
        run_body: impl FnOnce(&mut Self, ExprId) -> Vec<ExprId>,
    ) -> ExprId {
        let (ty, mut setup, mut round) = (self.build.ty(start), Vec::new(), Vec::new());
        let counter = self.build.store(start, &mut setup);
        let (counter, end) = (self.build.read(counter), self.keep(end, &mut setup));
        let item = self.keep(counter, &mut round);
        let next = self.build.expr(ExprKind::Successor(counter), ty);
        let advance = self.build.assign(counter, next);
        let is_below = self.build.binary(BinaryOp::Less, counter, end);
        let condition = if is_inclusive {
            let is_within = self.build.binary(BinaryOp::LessOrEqual, counter, end);
            let has_more = self.keep(is_within, &mut setup);
            round.push(self.build.assign(has_more, is_below));
            round.push(self.build.if_else(has_more, advance, None, Ty::unit()));
            has_more
        } else {
            round.push(advance);
            is_below
        };
        round.extend(run_body(self, item));
        let round = self.build.statements(round);
        let repeated = self.loop_while(label, condition, round);
        self.build.sequence(setup, repeated)
    }

    fn iterator_loop(
        &mut self,
        label: LabelId,
        mut values: ExprId,
        is_owner: bool,
        run_body: impl FnOnce(&mut Self, ExprId) -> Vec<ExprId>,
    ) -> ExprId {
        let ty = self.known_type(values);
        let mut setup = Vec::new();
        let closer = self.generator_closer(ty).filter(|_| is_owner);
        if closer.is_some() {
            values = self.keep(values, &mut setup);
        }
        let next = self.at(self.site(values), |checker| {
            let is_fallible = !checker.solver.implements(ty, LangItem::IntoIterator)
                && checker.solver.implements(ty, LangItem::TryIterator);
            let (of_trait, iterator) = match is_fallible {
                _ if ty.has_error() => return checker.build.error(),
                true => (LangItem::TryIterator, values),
                false => (
                    LangItem::Iterator,
                    checker.call_lang_method(
                        LangItem::IntoIterator,
                        "into_iter",
                        vec![checker.given(values)],
                        Reason::Iteration,
                    ),
                ),
            };
            let iterator = checker.build.store(iterator, &mut setup);
            let iterator = checker.build.read(iterator);
            checker.call_lang_method(of_trait, "next", vec![checker.given(iterator)], Reason::Iteration)
        });
        let step = self.settle_type(next);
        let item_type = sum::without_none(step).unwrap_or_else(Ty::error);
        let item_type = self.force(item_type);
        let item = self.build.temporary(item_type);
        let inner = self.build.binding(item);
        let pattern = self.build.pattern(
            PatternKind::TypeTest { inner, layers: Tys::new(&[Ty::new(TyKind::Layer(item_type))]) },
            step,
        );
        let condition = self.build.expr(ExprKind::Matches { value: next, pattern }, Ty::bool());
        let item = self.build.read(item);
        let round = run_body(self, item);
        let round = self.build.statements(round);
        let repeated = match closer {
            Some((item, generics)) => {
                let close = self.trusted_instance_call(item, generics, vec![values], Ty::unit());
                self.closing_loop(label, condition, round, close)
            }
            None => self.loop_while(label, condition, round),
        };
        self.build.sequence(setup, repeated)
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

    /// A loop that runs `close` if it is left from within `round` (4.11.10).
    fn closing_loop(&mut self, label: LabelId, condition: ExprId, round: ExprId, close: ExprId) -> ExprId {
        let (no, yes, mut setup) = (self.build.bool(false), self.build.bool(true), Vec::new());
        let is_in_round = self.build.store(no, &mut setup);
        let is_in_round = self.build.read(is_in_round);
        let (leave, enter) = (self.build.assign(is_in_round, no), self.build.assign(is_in_round, yes));
        let (round, end) = (self.build.statements(vec![enter, round]), self.build.break_to(label, None));
        let step = self.build.if_else(condition, round, Some(end), Ty::unit());
        let body = self.build.statements(vec![leave, step]);
        let body = self.build.expr(ExprKind::Loop { label, body }, Ty::unit());
        let cleanup = self.build.if_else(is_in_round, close, None, Ty::unit());
        let guarded = self.build.expr(ExprKind::Finally { body, cleanup }, Ty::unit());
        self.build.sequence(setup, guarded)
    }

    /// `for ref x in xs`, where `x` stands for `xs[i]` (3.13.3).
    fn for_ref(
        &mut self,
        label: LabelId,
        pattern: hir::PatternId,
        values: ExprId,
        body: hir::ExprId,
    ) -> ExprId {
        let ty = self.known_type(values);
        let is_array = matches!(ty.kind(), TyKind::Array { .. });
        let is_list = self.as_lang_type(ty, LangItem::List).is_some();
        let (hir::PatternKind::Binding { local, inner: None }
        | hir::PatternKind::TypeOrBinding { local, .. }) = self.source.patterns[pattern].kind
        else {
            return self.fail(hir::Diagnostic::error(
                codes::REF,
                self.source.patterns[pattern].site,
                "`for ref` takes a single name",
            ));
        };
        if !is_array && !is_list {
            let error = hir::Diagnostic::error(
                codes::REF,
                self.site(values),
                format!("`for ref` needs a `List` or an array, not `{}`", self.show(ty)),
            );
            self.diagnostics.extend((!ty.has_error()).then_some(error));
            return self.for_body(label, body);
        }
        let mut setup = Vec::new();
        let container =
            if is_array { self.pin_array(values, &mut setup) } else { self.keep(values, &mut setup) };
        let version = is_list.then(|| {
            let version = self.call_lang(LangItem::ListVersion, vec![container]);
            self.keep(version, &mut setup)
        });
        let length = self.call_named_method(container, "len", vec![]);
        let start = self.build.integer(0, Ty::usize());
        let repeated = self.counting_loop(label, start, length, false, |checker, position| {
            let mut statements = Vec::new();
            let index = checker.build.store(position, &mut statements);
            checker.depths.insert(index, checker.frames.len());
            checker.variables.insert(local, Variable::Element { container, index, version });
            statements.push(checker.for_body(label, body));
            statements
        });
        self.build.sequence(setup, repeated)
    }

    /// The array of a `for ref`, which is read and written where it lies at each use of the loop's variable.
    fn pin_array(&mut self, array: ExprId, setup: &mut Vec<ExprId>) -> ExprId {
        let place = self.place(array);
        let is_writable = place.fault.is_none();
        self.checked_for_ref(place, array, false);
        let pinned = if is_writable { self.pin(array, setup) } else { None };
        pinned.unwrap_or_else(|| self.keep(array, setup))
    }

    pub(super) fn loop_element(
        &mut self,
        source: hir::LocalId,
        mut container: ExprId,
        index: LocalId,
        version: Option<ExprId>,
    ) -> ExprId {
        if self.frames_since(index).iter().any(|frame| frame.kind != FrameKind::Region) {
            return self.loop_element_captured(source);
        }
        if let Some(version) = version {
            container = self.call_lang(LangItem::ListAtVersion, vec![container, version]);
        }
        let index = self.build.read(index);
        self.element(container, index)
    }

    pub(super) fn loop_element_captured(&mut self, source: hir::LocalId) -> ExprId {
        let name = self.source.locals[source].name;
        let error =
            self.error(codes::REF, format!("a closure cannot capture `{name}`, which stands for an element"));
        self.fail(error.help(format!("copy it first: `let value = {name};`")))
    }
}
