//! `loop`, `while` and `for` (3.13).

use rok_hir::{self as hir, Diagnostic, ExprId, LabelId, LangItem};

use super::arguments::Argument;
use super::obligations::Reason;
use super::{Expected, InferenceContext};
use crate::inference::{CallKind, Resolution};
use crate::{Ty, TyKind, codes, sum};

/// The traits and the methods by which a `for` or an `await` steps a value.
pub(super) struct Protocol {
    conversion: (LangItem, &'static str),
    plain: LangItem,
    /// For a value whose steps throw, which is not converted first.
    fallible: LangItem,
    method: &'static str,
    reason: Reason,
}

const ITERATOR: Protocol = Protocol {
    conversion: (LangItem::IntoIterator, "into_iter"),
    plain: LangItem::Iterator,
    fallible: LangItem::TryIterator,
    method: "next",
    reason: Reason::Iteration,
};

const STREAM: Protocol = Protocol {
    conversion: (LangItem::IntoStream, "into_stream"),
    plain: LangItem::Stream,
    fallible: LangItem::TryStream,
    method: "poll_next",
    reason: Reason::Iteration,
};

pub(super) const FUTURE: Protocol = Protocol {
    conversion: (LangItem::IntoFuture, "into_future"),
    plain: LangItem::Future,
    fallible: LangItem::TryFuture,
    method: "poll",
    reason: Reason::Await,
};

impl InferenceContext<'_> {
    pub(super) fn endless_loop(&mut self, label: LabelId, body: ExprId, expected: Expected) -> Ty {
        let join = self.join(if expected == Expected::Unused { Expected::Nothing } else { expected });
        self.scopes.enter_target(label, Some(join));
        self.repeated(label, &[body], |this| this.statement(body));
        self.scopes.leave_target().unwrap_or(join).ty()
    }

    /// The body of a loop that has no value.
    fn loop_body(&mut self, label: LabelId, body: ExprId) -> Ty {
        self.scopes.enter_target(label, None);
        self.statement(body);
        self.scopes.leave_target();
        Ty::unit()
    }

    pub(super) fn while_loop(&mut self, label: LabelId, condition: ExprId, body: ExprId) -> Ty {
        self.repeated(label, &[condition, body], |this| {
            this.narrowing(|this| {
                this.condition(condition);
                this.loop_body(label, body)
            })
        })
    }

    pub(super) fn for_loop(
        &mut self,
        id: ExprId,
        label: LabelId,
        pattern: hir::PatternId,
        is_ref: bool,
        iterable: ExprId,
        body: ExprId,
    ) -> Ty {
        self.value(iterable);
        if is_ref {
            let Some(local) = self.source.patterns[pattern].kind.as_name() else {
                let site = self.source.patterns[pattern].site;
                return self.fail(Diagnostic::error(codes::REF, site, "`for ref` takes a single name"));
            };
            if let Some(element) = self.element_by_ref(id, iterable) {
                self.declare(local, element);
                self.scopes.declare_element(local);
            }
        } else {
            let item = self.item_type(id, iterable);
            self.pattern(pattern, item);
        }
        self.repeated(label, &[body], |this| this.loop_body(label, body))
    }

    fn item_type(&mut self, id: ExprId, iterable: ExprId) -> Ty {
        if let hir::ExprKind::Range { start: Some(start), end: Some(_), .. } =
            self.source.exprs[iterable].kind
            && self.solver.is_integer(self.ty(start))
        {
            return self.resolved(id, Resolution::Builtin, self.ty(start));
        }
        let step = self.step(id, iterable, &ITERATOR);
        self.present_item(step)
    }

    pub(super) fn for_await(
        &mut self,
        id: ExprId,
        label: LabelId,
        pattern: hir::PatternId,
        stream: ExprId,
        body: ExprId,
    ) -> Ty {
        self.value(stream);
        let poll = self.step(id, stream, &STREAM);
        let step = self.ready_value(poll);
        let item = self.present_item(step);
        self.pattern(pattern, item);
        self.repeated(label, &[body], |this| this.loop_body(label, body))
    }

    fn present_item(&mut self, step: Ty) -> Ty {
        let item = sum::without_none(self.progress_on(step)).unwrap_or_else(Ty::error);
        self.force(item)
    }

    /// Records the calls that step the value of `source`, and gives the result of a step.
    pub(super) fn step(&mut self, id: ExprId, source: ExprId, protocol: &Protocol) -> Ty {
        let ty = self.known_type(source);
        if ty.has_error() {
            return Ty::error();
        }
        let &Protocol { conversion: (into, convert), plain, fallible, method, reason } = protocol;
        let is_fallible = !self.solver.implements(ty, into) && self.solver.implements(ty, fallible);
        let reported = self.out.diagnostics.len();
        let step = self.at(self.site_of(source), |this| {
            let (of_trait, receiver) = match is_fallible {
                true => (fallible, ty),
                false => {
                    let args = vec![this.implicit(ty)];
                    (plain, this.call_lang_method((id, CallKind::IntoIter), into, convert, args, reason))
                }
            };
            let mut args = vec![this.implicit(receiver)];
            if plain != LangItem::Iterator {
                args.push(Argument { is_ref: true, ..this.implicit(this.lang_type(LangItem::Context, &[])) });
            }
            this.call_lang_method((id, CallKind::Next), of_trait, method, args, reason)
        });
        for error in &mut self.out.diagnostics[reported..] {
            if error.code == codes::MISSING_TRY && plain != LangItem::Iterator {
                error.message = "this can throw while it is awaited, so it needs `try`".to_owned();
            }
        }
        step
    }

    /// The type of the `x` in `for ref x in xs`, which stands for `xs[i]` (3.13.3).
    fn element_by_ref(&mut self, id: ExprId, iterable: ExprId) -> Option<Ty> {
        let ty = self.known_type(iterable);
        if let TyKind::Array { element, .. } = ty.kind() {
            self.require_writable(iterable);
            return Some(self.resolved(id, Resolution::Builtin, element));
        }
        if self.as_lang_type(ty, LangItem::List).is_none() {
            let message = format!("`for ref` needs a `List` or an array, not `{}`", self.show(ty));
            let error = Diagnostic::error(codes::REF, self.site_of(iterable), message);
            self.out.diagnostics.extend((!ty.has_error()).then_some(error));
            return None;
        }
        self.call_index(id, self.implicit(ty), self.implicit(Ty::usize()));
        let getter = *self.out.calls.get(&(id, CallKind::Index))?;
        self.write_back(id, self.implicit(ty), getter);
        Some(getter.result)
    }
}
