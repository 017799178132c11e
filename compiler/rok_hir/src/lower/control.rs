//! Control flow: branches, loops and their labels, errors, closures and coroutines.

use rok_diagnostics::{Span, nearest_name};
use rok_syntax::ast::{self, ExprKind as Written};

use super::Lowerer;
use super::patterns::Refutability::{Irrefutable, Refutable};
use crate::resolve::NameError;
use crate::{Arm, Closure, Coroutine, ExprId, ExprKind, LabelId, LocalId, Name, Site, TryKind, codes};

/// Where control may go from the current point. A closure starts afresh.
#[derive(Default)]
pub(super) struct Jumps {
    targets: Vec<JumpTarget>,
    label_count: u32,
    pub may_return: bool,
    pub may_yield: bool,
    pub may_await: bool,
}

pub(super) fn may_yield(kind: Option<Coroutine>) -> bool {
    matches!(kind, Some(Coroutine::Generator | Coroutine::Stream))
}

pub(super) fn may_await(kind: Option<Coroutine>) -> bool {
    matches!(kind, Some(Coroutine::Future | Coroutine::Stream))
}

struct JumpTarget {
    id: LabelId,
    name: Option<Name>,
    is_loop: bool,
}

impl Lowerer<'_> {
    pub fn control(&mut self, expr: &ast::Expr) -> ExprKind {
        match &expr.kind {
            Written::Block { label: None, block } => self.block(block, None, false),
            Written::Block { label, block } => {
                self.labelled(label.as_ref(), false, |this, id| this.block(block, Some(id), false))
            }
            Written::Unsafe(block) => self.block(block, None, true),
            Written::If(it) => self.if_expr(it),
            Written::Match { scrutinee, arms } => ExprKind::Match {
                scrutinee: self.expr(scrutinee),
                arms: arms.iter().map(|arm| self.in_new_scope(|this| this.arm(arm))).collect(),
            },
            Written::Loop(it) => self.in_new_scope(|this| this.loop_expr(it, expr.span)),
            Written::Using { bindings, body } => {
                self.in_new_scope(|this| this.using(bindings, body, expr.span))
            }
            Written::Try { kind, operand } => ExprKind::Try(try_kind(*kind), self.expr(operand)),
            Written::Catch { operand, clauses, finally } => ExprKind::Catch {
                body: self.expr(operand),
                arms: clauses
                    .iter()
                    .map(|clause| self.in_new_scope(|this| this.catch_clause(clause)))
                    .collect(),
                finally: finally.as_ref().map(|block| self.block_expr(block)),
            },
            Written::Closure(closure) => self.in_new_scope(|this| this.closure(closure)),
            Written::Coroutine { kind, block } => {
                ExprKind::Coroutine(*kind, self.in_own_function(Some(*kind), |this| this.block_expr(block)))
            }
            _ => self.jump(expr).unwrap_or_else(|| {
                self.has_errors = true;
                ExprKind::Error
            }),
        }
    }

    /// Gives `None` after an error.
    fn jump(&mut self, expr: &ast::Expr) -> Option<ExprKind> {
        let span = expr.span;
        Some(match &expr.kind {
            Written::Break { label, value } => {
                let value = self.optional_expr(value.as_deref());
                ExprKind::Break { target: self.jump_target("break", label.as_ref(), span)?, value }
            }
            Written::Continue { label } => {
                ExprKind::Continue { target: self.jump_target("continue", label.as_ref(), span)? }
            }
            Written::Return(value) => self
                .may_return("`return`", span)
                .then_some(ExprKind::Return(self.optional_expr(value.as_deref())))?,
            Written::Propagate(value) => {
                self.may_return("`?`", span).then_some(ExprKind::ReturnNone(self.expr(value)))?
            }
            Written::Throw(value) => ExprKind::Throw(self.expr(value)),
            Written::Yield(value) if self.jumps.may_yield => {
                ExprKind::Yield(self.optional_expr(value.as_deref()))
            }
            Written::Yield(_) => {
                let help = "declare the function as `yield fn`, or put this in a `yield { .. }` block";
                self.error(codes::INVALID_JUMP, span, "`yield` outside a generator", help);
                return None;
            }
            Written::Await(value) => self.may_await(span).then_some(ExprKind::Await(self.expr(value)))?,
            _ => return None,
        })
    }

    fn may_return(&mut self, what: &str, span: Span) -> bool {
        if !self.jumps.may_return {
            let help = "put the code in a function such as `fn main`; `rok::std::env::exit` ends a program";
            self.error(codes::INVALID_JUMP, span, format!("{what} outside a function"), help);
        }
        self.jumps.may_return
    }

    fn may_await(&mut self, span: Span) -> bool {
        if !self.jumps.may_await {
            let help = "mark the function or the closure `async`, or wait with `task::block_on(..)`";
            self.error(codes::INVALID_JUMP, span, "`await` outside an `async` function or block", help);
        }
        self.jumps.may_await
    }

    fn jump_target(&mut self, keyword: &str, label: Option<&ast::Name>, span: Span) -> Option<LabelId> {
        let name = label.map(Name::from);
        let mut targets = self.jumps.targets.iter().rev();
        let target = targets.find(|target| if name.is_some() { target.name == name } else { target.is_loop });
        let names = self.jumps.targets.iter().filter_map(|target| target.name).map(Name::as_str);
        let (message, help) = match (target, name) {
            (Some(target), _) if target.is_loop || keyword == "break" => return Some(target.id),
            (Some(_), _) => ("`continue` cannot go to a labelled block".to_owned(), "only a loop can be continued".to_owned()),
            (None, None) => (format!("`{keyword}` outside a loop"), "it cannot leave a closure or a function".to_owned()),
            (None, Some(name)) => (
                format!("cannot find the label `'{name}`"),
                nearest_name(name.as_str(), names).map_or_else(
                    || format!("label a loop around it, in the same function or closure: `'{name}: loop {{ .. }}`"),
                    |nearest| format!("did you mean `'{nearest}`?"),
                ),
            ),
        };
        self.error(codes::INVALID_JUMP, span, message, help);
        None
    }

    fn labelled<T>(
        &mut self,
        name: Option<&ast::Name>,
        is_loop: bool,
        lower: impl FnOnce(&mut Self, LabelId) -> T,
    ) -> T {
        let id = LabelId(self.jumps.label_count);
        self.jumps.label_count += 1;
        self.jumps.targets.push(JumpTarget { id, name: name.map(Name::from), is_loop });
        let result = lower(self, id);
        self.jumps.targets.pop();
        result
    }

    fn if_expr(&mut self, it: &ast::If) -> ExprKind {
        let (condition, then) =
            self.in_new_scope(|this| (this.condition(&it.condition), this.block_expr(&it.then)));
        ExprKind::If { condition, then, otherwise: self.optional_expr(it.otherwise.as_ref()) }
    }

    fn condition(&mut self, condition: &ast::Condition) -> ExprId {
        match condition {
            ast::Condition::Test(test) => self.expr(test),
            ast::Condition::Let { pattern, value } => {
                let span = pattern.span.to(value.span);
                let value = self.expr(value);
                let pattern = self.pattern(pattern, Refutable);
                self.add(ExprKind::Let { pattern, value }, span)
            }
        }
    }

    fn arm(&mut self, arm: &ast::Arm) -> Arm {
        let pattern = self.pattern(&arm.pattern, Refutable);
        Arm { pattern, guard: self.optional_expr(arm.guard.as_ref()), body: self.expr(&arm.body) }
    }

    fn catch_clause(&mut self, clause: &ast::CatchClause) -> Arm {
        Arm {
            pattern: self.pattern(&clause.pattern, Refutable),
            guard: None,
            body: self.block_expr(&clause.body),
        }
    }

    fn loop_expr(&mut self, it: &ast::Loop, span: Span) -> ExprKind {
        let labelled_body = |this: &mut Self| {
            this.labelled(it.label.as_ref(), true, |this, id| (id, this.block_expr(&it.body)))
        };
        match &it.kind {
            ast::LoopKind::Forever => {
                let (label, body) = labelled_body(self);
                ExprKind::Loop { label, body }
            }
            ast::LoopKind::While(condition) => {
                let condition = self.condition(condition);
                let (label, body) = labelled_body(self);
                ExprKind::While { label, condition, body }
            }
            ast::LoopKind::For { mode: ast::ForMode::Await, pattern, .. }
                if !self.may_await(Span { end: pattern.span.start, ..span }) =>
            {
                ExprKind::Error
            }
            ast::LoopKind::For { mode, pattern, iterable } => {
                let iterable = self.expr(iterable);
                let pattern = self.pattern(pattern, Irrefutable);
                let (label, body) = labelled_body(self);
                let (is_ref, is_await) = (*mode == ast::ForMode::Ref, *mode == ast::ForMode::Await);
                ExprKind::For { label, pattern, is_ref, is_await, iterable, body }
            }
        }
    }

    fn using(&mut self, bindings: &[ast::UsingBinding], body: &ast::Block, span: Span) -> ExprKind {
        let acquire = |binding: &ast::UsingBinding| {
            (self.expr(&binding.value), self.pattern(&binding.pattern, Irrefutable))
        };
        let resources: Vec<_> = bindings.iter().map(acquire).collect();
        let (mut inner, mut inner_span) = (self.block(body, None, false), body.span);
        for (resource, pattern) in resources.into_iter().rev() {
            inner = ExprKind::Using { pattern, resource, body: self.add(inner, inner_span) };
            inner_span = span;
        }
        inner
    }

    fn closure(&mut self, closure: &ast::Closure) -> ExprKind {
        let ref_captures = closure.captures.iter().filter_map(|capture| self.capture(capture)).collect();
        let param = |it: &ast::ClosureParameter| {
            (self.pattern(&it.pattern, Irrefutable), self.optional_type(it.ty.as_ref()))
        };
        let params = closure.parameters.iter().map(param).collect();
        let mut body = self.in_own_function(closure.coroutine, |this| this.expr(&closure.body));
        if let Some(kind) = closure.coroutine {
            body = self.add(ExprKind::Coroutine(kind, body), closure.body.span);
        }
        let (result, throws) =
            (self.optional_type(closure.result.as_ref()), self.throws(closure.throws.as_ref()));
        ExprKind::Closure(Closure { ref_captures, params, result, throws, body })
    }

    /// Gives the variable of a `ref` capture.
    fn capture(&mut self, capture: &ast::Capture) -> Option<(LocalId, Site)> {
        let local = self.local(&capture.name);
        if local.is_none() {
            self.report_name(NameError::Missing, &capture.name, None, "variable");
        }
        Some((local.filter(|_| capture.by_ref)?, self.site(capture.name.span)))
    }

    fn in_own_function(&mut self, kind: Option<Coroutine>, body: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let inner = Jumps {
            targets: vec![],
            label_count: self.jumps.label_count,
            may_return: true,
            may_yield: may_yield(kind),
            may_await: may_await(kind),
        };
        let outer = std::mem::replace(&mut self.jumps, inner);
        let body = body(self);
        self.jumps = Jumps { label_count: self.jumps.label_count, ..outer };
        body
    }
}

fn try_kind(kind: ast::TryKind) -> TryKind {
    match kind {
        ast::TryKind::Propagate => TryKind::Propagate,
        ast::TryKind::Optional => TryKind::OrNone,
        ast::TryKind::Panic => TryKind::OrPanic,
    }
}
