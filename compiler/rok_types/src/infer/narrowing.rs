//! How long a variable stays narrowed, through branches and loops (2.2.6).

use rok_hir::{ExprId, ExprKind, LabelId, LocalId, Statement, TryKind};

use super::InferenceContext;
use crate::Ty;

/// A loop, and a variable that was narrowed to `ty` when it began.
#[derive(Clone, Copy)]
struct NarrowedInLoop {
    label: LabelId,
    local: LocalId,
    ty: Ty,
}

impl InferenceContext<'_> {
    /// Runs `work`, and ends the narrowings that it began.
    pub(super) fn narrowing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scopes.narrowings();
        let result = work(self);
        self.scopes.drop_narrowings_since(&outer);
        result
    }

    /// Infers a branch whose writes the other branches never see. The caller ends the `widened` after them all.
    pub(super) fn exclusive_branch(&mut self, widened: &mut Vec<LocalId>, infer: impl FnOnce(&mut Self)) {
        let before = self.scopes.narrowings();
        infer(self);
        widened.extend(self.scopes.ended_since(&before).into_iter().map(|(local, _)| local));
        self.scopes.restore_narrowings(before);
    }

    /// Infers the `parts` that a loop repeats. A narrowing that they end cannot hold at the start of the loop either.
    pub(super) fn repeated<T>(
        &mut self,
        label: LabelId,
        parts: &[ExprId],
        infer: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.hints.widened_by(label).for_each(|local| self.scopes.end_narrowing(local));
        let before = self.scopes.narrowings();
        let result = infer(self);
        for (local, ty) in self.scopes.ended_since(&before) {
            if parts
                .iter()
                .any(|part| self.widens_and_repeats(*part, NarrowedInLoop { label, local, ty }, false))
            {
                self.hints.add_widened(label, local);
            }
        }
        result
    }

    /// Whether `expr` assigns a value of another type to the variable, and may then start another iteration.
    /// `is_caught` tells whether a handler within the loop encloses it.
    fn widens_and_repeats(&self, expr: ExprId, narrowed: NarrowedInLoop, is_caught: bool) -> bool {
        let kind = &self.source.exprs[expr].kind;
        if let ExprKind::Assign { place, op, value } = *kind
            && self.source.exprs[place].kind == ExprKind::Local(narrowed.local)
        {
            let assigned = self.out.ty(if op.is_some() { place } else { value });
            return self.resolve(assigned) != self.resolve(narrowed.ty);
        }
        let catches = matches!(kind, ExprKind::Catch { arms, .. } if !arms.is_empty())
            || matches!(kind, ExprKind::Try(TryKind::OrNone, _));
        kind.children()
            .into_iter()
            .any(|child| self.widens_and_repeats(child, narrowed, is_caught || catches))
            && !self.leaves_loop(expr, narrowed.label, is_caught)
    }

    /// Whether it is a block that ends by jumping out of the loop, with no `continue` on the way.
    fn leaves_loop(&self, expr: ExprId, label: LabelId, is_caught: bool) -> bool {
        let ExprKind::Block(block) = &self.source.exprs[expr].kind else { return false };
        let last = block.tail.or(match block.statements.last() {
            Some(Statement::Expr(last)) => Some(*last),
            _ => None,
        });
        let jumps_out = match last.map(|last| &self.source.exprs[last].kind) {
            Some(ExprKind::Break { target, .. }) => *target == label || self.scopes.is_within(*target),
            Some(ExprKind::Return(_)) => true,
            Some(ExprKind::Throw(_)) => !is_caught,
            _ => false,
        };
        jumps_out && !self.has_continue(expr)
    }

    fn has_continue(&self, expr: ExprId) -> bool {
        let kind = &self.source.exprs[expr].kind;
        matches!(kind, ExprKind::Continue { .. })
            || kind.children().into_iter().any(|child| self.has_continue(child))
    }
}
