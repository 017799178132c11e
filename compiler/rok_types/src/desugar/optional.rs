//! `?.`, `??` and `?`, which all become a `match` on the outermost `none` of a sum (3.8, 3.14.10).

use rok_hir as hir;

use super::Desugarer;
use super::place::Origin;
use crate::typed::*;
use crate::{Ty, sum};

impl Desugarer<'_> {
    /// `match source { none => absent, inner => inner }`, whose type is `result` or else that of `inner`.
    fn unwrap_or(
        &mut self,
        source: hir::ExprId,
        result: Option<Ty>,
        absent: impl FnOnce(&mut Self) -> ExprId,
    ) -> Option<ExprId> {
        let ty = self.inference.ty(source);
        let present = sum::without_none(ty)?;
        let (value, absent, result) = (self.expr(source), absent(self), result.unwrap_or(present));
        let local = self.build.temporary(present);
        let (inner, read) = (self.build.binding(local), self.build.read(local));
        let (none, some) = (self.build.none_test(ty), self.build.present_test(ty, inner));
        let arms = [(none, absent), (some, self.coerce(read, result))];
        Some(self.build.match_on(value, arms, result))
    }

    pub(super) fn optional_chain(&mut self, chain: hir::ExprId, ty: Ty) -> ExprId {
        let label = self.build.label();
        self.chains.push((label, ty));
        let value = self.expr(chain);
        self.chains.pop();
        let tail = Some(self.widen(value, ty));
        self.build.expr(ExprKind::Block { label: Some(label), statements: vec![], tail }, ty)
    }

    /// Puts a value in a sum that has all its terms.
    pub(super) fn widen(&mut self, value: ExprId, to: Ty) -> ExprId {
        if self.ty(value) == to { value } else { self.build.written_conversion(value, to) }
    }

    pub(super) fn chain_link(&mut self, source: hir::ExprId) -> Option<ExprId> {
        use hir::ExprKind::{Field, Index, Local};
        if sum::without_none(self.inference.ty(source)).is_none() {
            return Some(self.expr(source));
        }
        let (label, result) = *self.chains.last()?;
        let unwrapped = self.unwrap_or(source, None, |this| {
            let none = this.build.none_as(result);
            this.build.break_to(label, Some(none))
        })?;
        if matches!(self.source.exprs[source].kind, Local(_) | Field { .. } | Index { .. }) {
            self.origins.insert(unwrapped, Origin::ChainedPlace);
        }
        Some(unwrapped)
    }

    pub(super) fn return_none(&mut self, source: hir::ExprId) -> Option<ExprId> {
        let result = self.frames.returned_type()?;
        self.unwrap_or(source, None, |this| {
            let none = this.build.none_as(result);
            this.leave_with(Some(none))
        })
    }

    pub(super) fn coalesce(&mut self, source: hir::ExprId, fallback: hir::ExprId, ty: Ty) -> Option<ExprId> {
        self.unwrap_or(source, Some(ty), |this| this.expr(fallback))
    }
}
