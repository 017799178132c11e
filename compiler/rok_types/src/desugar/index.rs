//! Indexing and slicing (3.6).

use rok_hir::{self as hir, LangItem, Primitive};

use super::Desugarer;
use super::place::Origin;
use crate::inference::{CallKind, Resolution};
use crate::typed::*;
use crate::{Ty, TyKind, sum};

impl Desugarer<'_> {
    pub(super) fn index(&mut self, id: hir::ExprId, base: hir::ExprId, index: hir::ExprId) -> Option<ExprId> {
        let has_call = |kind| self.inference.calls.contains_key(&(id, kind));
        if let hir::ExprKind::Range { start, end, is_inclusive } = self.source.exprs[index].kind
            && has_call(CallKind::Len)
        {
            return self.slice(id, base, [start, end, None], is_inclusive);
        }
        if let Some(Resolution::TypeConstant(extent)) = self.inference.resolution(id) {
            return Some(self.build.expr(ExprKind::TypeConstant(extent), Ty::usize()));
        }
        let is_slice = has_call(CallKind::Slice);
        let (base, index) = (self.expr(base), self.expr(index));
        Some(if is_slice {
            self.implicit_call((id, CallKind::Slice), &[base, index])
        } else {
            self.element(id, base, index)
        })
    }

    /// `base[index]`, by the methods that inference recorded for the expression `id`.
    pub(super) fn element(&mut self, id: hir::ExprId, base: ExprId, index: ExprId) -> ExprId {
        if self.inference.resolution(id) == Some(Resolution::Builtin) {
            return self.array_element(base, index);
        }
        let element = self.implicit_call((id, CallKind::Index), &[base, index]);
        if let ExprKind::Call { args, .. } = &self.build.exprs[element].kind
            && let [base, index] = args[..]
        {
            let setter = self.inference.calls.get(&(id, CallKind::IndexSet)).copied();
            self.origins.insert(element, Origin::Indexed { base, index, setter });
        }
        element
    }

    pub(super) fn array_element(&mut self, base: ExprId, index: ExprId) -> ExprId {
        let TyKind::Array { element, .. } = self.ty(base).kind() else { return self.build.error() };
        self.build.expr(ExprKind::Element { base, index }, element)
    }

    /// `bounds` are the start, the end and the step.
    pub(super) fn slice(
        &mut self,
        id: hir::ExprId,
        base: hir::ExprId,
        bounds: [Option<hir::ExprId>; 3],
        is_inclusive: bool,
    ) -> Option<ExprId> {
        self.inference.calls.get(&(id, CallKind::Slice))?;
        let mut statements = Vec::new();
        let mut keep = |source: hir::ExprId| {
            let value = self.expr(source);
            self.keep(value, &mut statements)
        };
        let (base, [start, end, step]) = (keep(base), bounds.map(|bound| bound.map(&mut keep)));
        let length = self.implicit_call((id, CallKind::Len), &[base]);
        let length = self.keep(length, &mut statements);
        let mut signed = |bound: Option<ExprId>, is_inclusive: bool| {
            let bound = bound?;
            Some(self.at(self.site(bound), |this| match is_inclusive {
                true => this.call_lang(LangItem::SliceIndexAfter, &[this.ty(bound)], &[bound, length]),
                false => this.call_generic_lang(LangItem::SliceIndex, &[bound]),
            }))
        };
        let (start, end, step) = (signed(start, false), signed(end, is_inclusive), signed(step, false));
        let isize = Ty::primitive(Primitive::Isize);
        let [start, end] =
            [start, end].map(|bound| bound.unwrap_or_else(|| self.build.none_as(sum::optional(isize))));
        let stride = step.unwrap_or_else(|| self.build.integer(1, isize));
        let range = self.call_lang(LangItem::SliceRange, &[], &[start, end, stride, length]);
        let mut slice = self.implicit_call((id, CallKind::Slice), &[base, range]);
        if let Some(step) = step {
            slice = self.implicit_call((id, CallKind::Step), &[slice, step]);
        }
        Some(self.build.sequence(statements, slice))
    }
}
