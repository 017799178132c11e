//! `if`, `match`, `is`, and the narrowing of variables.

use rok_hir::{self as hir, BinaryOp, ExprId, ExprKind as Source};

use super::{Expected, InferenceContext};
use crate::inference::Resolution;
use crate::typed::{Pattern, PatternId, PatternKind};
use crate::{Ty, sum};

impl InferenceContext<'_> {
    /// Checks a `bool`, and leaves narrowed what it proves when it is true (2.2.6).
    pub(super) fn condition(&mut self, source: ExprId) -> Ty {
        self.condition_term(source);
        self.coerce(source, Ty::bool())
    }

    fn condition_term(&mut self, id: ExprId) -> Ty {
        match &self.source.exprs[id].kind {
            Source::Binary(BinaryOp::And, left, right) => {
                self.condition_term(*left);
                self.record(id, |this| this.logical(id, BinaryOp::And, *left, *right))
            }
            Source::Is(value, ty) => self.record(id, |this| this.is(id, *value, ty, true)),
            _ => self.infer(id, Expected::Type(Ty::bool())),
        }
    }

    pub(super) fn conjunction(&mut self, source: ExprId) -> Ty {
        self.narrowing(|this| this.condition_term(source))
    }

    pub(super) fn is(&mut self, id: ExprId, value: ExprId, written: &hir::TypeRef, narrows: bool) -> Ty {
        let ty = self.scrutinee(value);
        let pattern = self.variant_test(written, ty).unwrap_or_else(|| {
            let target = self.lower(written);
            let is_possible =
                self.at(written.site, |this| this.may_be(ty, target)) || self.varies_by_call(ty);
            let (ty, inner) = (self.resolve(ty), self.new_pattern(PatternKind::Wildcard, target));
            let is_widening = sum::terms(ty).iter().all(|term| sum::has_term(target, *term));
            if let Source::Local(local) = self.source.exprs[value].kind
                && narrows
                && is_possible
                && !is_widening
            {
                self.scopes.narrow(local, target);
            }
            self.written_type_test(ty, inner)
        });
        self.resolved(id, Resolution::Test(pattern), Ty::bool())
    }

    pub(super) fn scrutinee(&mut self, source: ExprId) -> Ty {
        let ty = self.value(source);
        self.force(ty)
    }

    pub(super) fn let_condition(&mut self, pattern: hir::PatternId, value: ExprId) -> Ty {
        let ty = self.scrutinee(value);
        self.pattern(pattern, ty);
        Ty::bool()
    }

    pub(super) fn if_else(
        &mut self,
        condition: ExprId,
        then: ExprId,
        otherwise: Option<ExprId>,
        expected: Expected,
    ) -> Ty {
        let mut join = self.join(if otherwise.is_some() { expected } else { Expected::Unused });
        let mut widened = Vec::new();
        self.narrowing(|this| {
            this.condition(condition);
            this.exclusive_branch(&mut widened, |this| this.branch(&mut join, then));
        });
        otherwise.into_iter().for_each(|otherwise| self.branch(&mut join, otherwise));
        widened.into_iter().for_each(|local| self.scopes.end_narrowing(local));
        if otherwise.is_some() { join.ty() } else { Ty::unit() }
    }

    pub(super) fn match_on(&mut self, scrutinee: ExprId, arms: &[hir::Arm], expected: Expected) -> Ty {
        let ty = self.scrutinee(scrutinee);
        let mut join = self.join(expected);
        let (mut unguarded, mut widened) = (Vec::new(), Vec::new());
        for arm in arms {
            let pattern = self.arm_pattern(arm.pattern, ty, &unguarded);
            unguarded.extend(arm.guard.is_none().then_some(pattern));
            self.narrowing(|this| {
                this.narrow_scrutinee(scrutinee, pattern);
                arm.guard.into_iter().for_each(|guard| _ = this.condition(guard));
                this.exclusive_branch(&mut widened, |this| this.branch(&mut join, arm.body));
            });
        }
        widened.into_iter().for_each(|local| self.scopes.end_narrowing(local));
        join.ty()
    }

    /// A variable has the tested type in an arm that gives it no other name (3.12.9).
    fn narrow_scrutinee(&mut self, scrutinee: ExprId, pattern: PatternId) {
        if let Source::Local(local) = self.source.exprs[scrutinee].kind
            && self.out.resolution(scrutinee).is_none()
            && let PatternKind::TypeTest { inner, .. } = self.out.resolved_patterns[pattern].kind
            && let Pattern { kind: PatternKind::Wildcard, ty, .. } = self.out.resolved_patterns[inner]
            && !ty.is_none()
        {
            self.scopes.narrow(local, ty);
        }
    }

    /// A plain name after arms that took every term of the outer layer binds what is inside it (2.6.4).
    fn arm_pattern(&mut self, source: hir::PatternId, ty: Ty, earlier: &[PatternId]) -> PatternId {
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
        let layers = sum::tested_layers(ty, self.out.resolved_patterns[inner].ty);
        let test = self.at(self.source.patterns[source].site, |this| {
            this.new_pattern(PatternKind::TypeTest { inner, layers }, ty)
        });
        self.out.patterns.insert(source, test);
        test
    }
}
