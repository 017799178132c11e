//! How long a variable stays narrowed, through branches and loops (2.2.6).

use super::Checker;
use crate::Ty;
use crate::typed::*;

impl Checker<'_> {
    /// Runs `work`, and ends the narrowings that it began.
    pub(super) fn narrowing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.narrowed.len();
        let result = work(self);
        self.narrowed.truncate(outer);
        result
    }

    pub(super) fn end_narrowing(&mut self, local: LocalId) {
        let declared = self.build.locals[local].ty;
        self.narrowed.iter_mut().filter(|(each, _)| *each == local).for_each(|(_, ty)| *ty = declared);
    }

    /// Checks a branch whose writes the other branches never see. The caller ends the `widened` after them all.
    pub(super) fn exclusive_branch(
        &mut self,
        widened: &mut Vec<LocalId>,
        check: impl FnOnce(&mut Self) -> ExprId,
    ) -> ExprId {
        let before = self.narrowed.clone();
        let branch = check(self);
        let changed = self.narrowed.iter().zip(&before).filter(|(now, then)| now != then);
        widened.extend(changed.map(|((local, _), _)| *local));
        self.narrowed = before;
        branch
    }

    /// Checks what a loop repeats. If that ends a narrowing, the next round ends it where the loop starts.
    pub(super) fn repeated(&mut self, label: LabelId, check: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        for (local, _) in self.narrowed.clone() {
            if self.hints.widening_loops.contains(&(label, self.build.locals[local].site)) {
                self.end_narrowing(local);
            }
        }
        let before = self.narrowed.clone();
        let body = check(self);
        for (position, (local, narrow)) in before.into_iter().enumerate() {
            if self.narrowed[position].1 != narrow && self.widens_and_goes_on(body, label, local, narrow) {
                self.hints.widening_loops.insert((label, self.build.locals[local].site));
            }
        }
        body
    }

    fn widens_and_goes_on(&self, expr: ExprId, label: LabelId, local: LocalId, narrow: Ty) -> bool {
        let exprs = &self.build.exprs;
        if let ExprKind::Assign { place, value } = exprs[expr].kind
            && exprs[place].kind == ExprKind::Local(local)
        {
            return !matches!(exprs[value].kind, ExprKind::Convert { value, .. }
                if self.resolve(exprs[value].ty) == self.resolve(narrow));
        }
        self.any_child(expr, |child| self.widens_and_goes_on(child, label, local, narrow))
            && !self.leaves_loop(expr, label)
    }

    /// Whether it is a block that ends by jumping out of the loop, with no `continue` on the way.
    fn leaves_loop(&self, expr: ExprId, label: LabelId) -> bool {
        let ExprKind::Block { statements, tail, .. } = &self.build.exprs[expr].kind else { return false };
        let mut outer = self.frames.last().into_iter().flat_map(|frame| &frame.targets);
        let jumps_out = match tail.as_ref().or(statements.last()).map(|last| &self.build.exprs[*last].kind) {
            Some(ExprKind::Break { target, .. }) => *target == label || outer.any(|(each, _)| each == target),
            Some(ExprKind::Return(_) | ExprKind::Throw(_)) => true,
            _ => false,
        };
        jumps_out && !self.has_continue(expr)
    }

    fn has_continue(&self, expr: ExprId) -> bool {
        matches!(self.build.exprs[expr].kind, ExprKind::Continue { .. })
            || self.any_child(expr, |child| self.has_continue(child))
    }

    fn any_child(&self, expr: ExprId, test: impl Fn(ExprId) -> bool) -> bool {
        let mut is_found = false;
        self.build.exprs[expr].kind.for_each_child(|child| is_found = is_found || test(child));
        is_found
    }
}
