//! `if`, `match`, `is`, and the narrowing of variables.

use rok_hir::{self as hir, BinaryOp, ExprKind as Source};

use super::frame::Variable;
use super::{Checker, Expected};
use crate::typed::*;
use crate::{Ty, sum};

impl Checker<'_> {
    /// Checks a `bool`, and leaves narrowed what it proves when it is true (2.2.6).
    pub(super) fn condition(&mut self, source: hir::ExprId) -> ExprId {
        let value = self.condition_term(source);
        self.coerce(value, Ty::bool())
    }

    fn condition_term(&mut self, source: hir::ExprId) -> ExprId {
        let body = self.source;
        let hir::Expr { kind, site } = &body.exprs[source];
        match kind {
            Source::Binary(BinaryOp::And, left, right) => {
                let left = self.condition_term(*left);
                self.at(*site, |checker| checker.logical(BinaryOp::And, left, *right))
            }
            Source::Is(value, ty) => {
                let (test, narrowed) = self.at(*site, |checker| checker.is(*value, ty));
                if let (Source::Local(local), Some(ty)) = (&body.exprs[*value].kind, narrowed)
                    && let Some(Variable::Local(local)) = self.variables.get(*local)
                {
                    self.narrowed.push((*local, ty));
                }
                test
            }
            _ => self.infer(source, Expected::Type(Ty::bool())),
        }
    }

    pub(super) fn conjunction(&mut self, source: hir::ExprId) -> ExprId {
        self.narrowing(|checker| checker.condition(source))
    }

    /// The test, and the type that it narrows its operand to.
    pub(super) fn is(&mut self, value: hir::ExprId, written: &hir::TypeRef) -> (ExprId, Option<Ty>) {
        let (value, ty) = self.scrutinee(value);
        let (pattern, narrowed) = match self.variant_test(written, ty) {
            Some(pattern) => (pattern, None),
            None => {
                let target = self.lower(written);
                let is_possible =
                    self.at(written.site, |checker| checker.may_be(ty, target)) || self.varies_by_call(ty);
                let (ty, inner) = (self.resolve(ty), self.build.wildcard(target));
                let is_widening = sum::terms(ty).iter().all(|term| sum::has_term(target, *term));
                (self.build.written_type_test(ty, inner), (is_possible && !is_widening).then_some(target))
            }
        };
        (self.build.expr(ExprKind::Matches { value, pattern }, Ty::bool()), narrowed)
    }

    pub(super) fn scrutinee(&mut self, source: hir::ExprId) -> (ExprId, Ty) {
        let value = self.value(source);
        self.force(self.build.ty(value));
        (value, self.settle_type(value))
    }

    pub(super) fn let_condition(&mut self, pattern: hir::PatternId, value: hir::ExprId) -> ExprId {
        let (value, ty) = self.scrutinee(value);
        let pattern = self.pattern(pattern, ty);
        self.build.expr(ExprKind::Matches { value, pattern }, Ty::bool())
    }

    pub(super) fn if_else(
        &mut self,
        condition: hir::ExprId,
        then: hir::ExprId,
        otherwise: Option<hir::ExprId>,
        expected: Expected,
    ) -> ExprId {
        let mut join = self.join(if otherwise.is_some() { expected } else { Expected::Unused });
        let mut widened = Vec::new();
        let (condition, then) = self.narrowing(|checker| {
            let condition = checker.condition(condition);
            (condition, checker.exclusive_branch(&mut widened, |checker| checker.branch(&mut join, then)))
        });
        let otherwise = otherwise.map(|otherwise| self.branch(&mut join, otherwise));
        widened.into_iter().for_each(|local| self.end_narrowing(local));
        self.build.if_else(
            condition,
            then,
            otherwise,
            if otherwise.is_some() { join.ty() } else { Ty::unit() },
        )
    }

    pub(super) fn match_on(
        &mut self,
        scrutinee: hir::ExprId,
        arms: &[hir::Arm],
        expected: Expected,
    ) -> ExprId {
        let (scrutinee, ty) = self.scrutinee(scrutinee);
        let mut join = self.join(expected);
        let mut checked: Vec<Arm> = Vec::with_capacity(arms.len());
        let mut widened = Vec::new();
        for arm in arms {
            let pattern = self.arm_pattern(arm.pattern, ty, &checked);
            checked.push(self.narrowing(|checker| {
                checker.narrow_scrutinee(scrutinee, pattern);
                let guard = arm.guard.map(|guard| checker.condition(guard));
                let body = checker.exclusive_branch(&mut widened, |it| it.branch(&mut join, arm.body));
                Arm { pattern, guard, body }
            }));
        }
        widened.into_iter().for_each(|local| self.end_narrowing(local));
        self.build.expr(ExprKind::Match { scrutinee, arms: checked }, join.ty())
    }

    /// A variable has the tested type in an arm that gives it no other name (3.12.9).
    fn narrow_scrutinee(&mut self, scrutinee: ExprId, pattern: PatternId) {
        if let ExprKind::Local(local) = self.build.exprs[scrutinee].kind
            && let PatternKind::TypeTest { inner, .. } = self.build.patterns[pattern].kind
            && let Pattern { kind: PatternKind::Wildcard, ty, .. } = self.build.patterns[inner]
            && !ty.is_none()
        {
            self.narrowed.push((local, ty));
        }
    }

    /// A plain name after arms that took every term of the outer layer binds what is inside it (2.6.4).
    fn arm_pattern(&mut self, source: hir::PatternId, ty: Ty, earlier: &[Arm]) -> PatternId {
        let ty = self.shallow(ty);
        if !ty.is_sum()
            || !matches!(self.source.patterns[source].kind, hir::PatternKind::Binding { inner: None, .. })
        {
            return self.pattern(source, ty);
        }
        let remaining = self.uncovered(ty, earlier);
        let is_layer = matches!(remaining.kind(), crate::TyKind::Layer(_)) || sum::is_generic_term(remaining);
        let lost_only_none =
            sum::terms(ty).iter().all(|&term| sum::has_term(remaining, term) != term.is_none());
        if !lost_only_none && !is_layer {
            return self.pattern(source, ty);
        }
        let inner = self.pattern(source, sum::unlayered(remaining));
        self.at(self.source.patterns[source].site, |checker| checker.build.type_test(ty, inner))
    }
}
