//! Blocks, `let` and the arms of a `match`.

use rok_hir as hir;

use super::Desugarer;
use crate::Ty;
use crate::typed::*;

impl Desugarer<'_> {
    pub(super) fn block(&mut self, block: &hir::Block, ty: Ty) -> ExprId {
        // `{}` is an empty collection where one is expected.
        if block.is_empty_braces()
            && ty != Ty::unit()
            && let Some(collection) = self.dict(&[], ty)
        {
            return collection;
        }
        self.break_types.extend(block.label.map(|label| (label, ty)));
        let statements: Vec<ExprId> = block.statements.iter().map(|it| self.statement(it)).collect();
        let has_value = block.tail.is_some()
            || (block.label.is_some() && !statements.iter().any(|it| self.ty(*it).is_never()));
        let tail = has_value.then(|| self.expr_or_unit(block.tail, ty));
        self.build.expr(ExprKind::Block { label: block.label, statements, tail }, ty)
    }

    fn statement(&mut self, statement: &hir::Statement) -> ExprId {
        let (pattern, value, otherwise) = match *statement {
            hir::Statement::Expr(expr) | hir::Statement::Bare(expr) => return self.expr(expr),
            hir::Statement::Let { pattern, value, otherwise, .. } => (pattern, value, otherwise),
        };
        let site = self.source.patterns[pattern].site;
        let (value, otherwise) = (self.expr(value), otherwise.map(|otherwise| self.expr(otherwise)));
        let pattern = self.pattern(pattern);
        if otherwise.is_some() {
            return self.at(site, |this| {
                let condition = this.build.expr(ExprKind::Matches { value, pattern }, Ty::bool());
                let then = this.build.unit();
                this.build.if_else(condition, then, otherwise, Ty::unit())
            });
        }
        let ty = if self.ty(value).is_never() { Ty::never() } else { Ty::unit() };
        let site = hir::Site { end: self.site(value).end, ..site };
        self.at(site, |this| this.build.expr(ExprKind::Let { pattern, value }, ty))
    }

    /// Leaves out the clauses of a `catch` that no error reaches.
    pub(super) fn arms(&mut self, arms: &[hir::Arm]) -> Vec<Arm> {
        let arm = |arm: &hir::Arm| {
            let (pattern, guard) = (self.pattern(arm.pattern), arm.guard.map(|guard| self.expr(guard)));
            let body = self.expr(arm.body);
            (!self.inference.unreachable_clauses.contains(&arm.pattern)).then_some(Arm {
                pattern,
                guard,
                body,
            })
        };
        arms.iter().filter_map(arm).collect()
    }
}
