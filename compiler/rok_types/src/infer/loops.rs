//! `loop`, `while` and `for`, which all become `Loop` (3.13).

use rok_hir::{self as hir, BinaryOp, LangItem};

use super::frame::{FrameKind, Variable};
use super::pending::Reason;
use super::{Checker, Expected};
use crate::typed::*;
use crate::{Ty, TyKind, Tys, codes, sum};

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
        self.iterator_loop(label, values, run_body)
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
        values: ExprId,
        run_body: impl FnOnce(&mut Self, ExprId) -> Vec<ExprId>,
    ) -> ExprId {
        let ty = self.known_type(values);
        let mut setup = Vec::new();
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
        let repeated = self.loop_while(label, condition, round);
        self.build.sequence(setup, repeated)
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
        let is_handle = self.as_lang_type(ty, LangItem::List).is_some()
            || matches!(ty.kind(), TyKind::Adt(def, _) if def.is_in_stdlib(self.db) && def.name(self.db).as_str() == "SliceMut");
        let (hir::PatternKind::Binding { local, inner: None }
        | hir::PatternKind::TypeOrBinding { local, .. }) = self.source.patterns[pattern].kind
        else {
            return self.fail(hir::Diagnostic::error(
                codes::REF,
                self.source.patterns[pattern].site,
                "`for ref` takes a single name",
            ));
        };
        if !is_array && !is_handle {
            let error = hir::Diagnostic::error(
                codes::REF,
                self.site(values),
                format!("`for ref` needs a `List` or an array, not `{}`", self.show(ty)),
            );
            self.diagnostics.extend((!ty.has_error()).then_some(error));
            return self.for_body(label, body);
        }
        let place = if is_array { self.ref_place(values, false) } else { self.container_place(values) };
        let length = self.call_named_method(place.expr, "len", vec![]);
        let start = self.build.integer(0, Ty::usize());
        let repeated = self.counting_loop(label, start, length, false, |checker, position| {
            let mut statements = Vec::new();
            let index = checker.build.store(position, &mut statements);
            checker.depths.insert(index, checker.frames.len());
            checker.variables.insert(local, Variable::Element { container: place.expr, index });
            statements.push(checker.for_body(label, body));
            statements
        });
        let whole = self.with_write_backs(repeated, place.write_backs, Ty::error());
        self.build.sequence([place.setup, place.loads].concat(), whole)
    }

    pub(super) fn loop_element(&mut self, source: hir::LocalId, container: ExprId, index: LocalId) -> ExprId {
        if self.frames_since(index).iter().any(|frame| frame.kind != FrameKind::Region) {
            return self.loop_element_captured(source);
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
