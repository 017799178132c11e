//! Indexing and slicing (3.6).

use rok_hir::{self as hir, LangItem, Primitive};

use super::Checker;
use super::arguments::Given;
use super::pending::Reason;
use super::place::Origin;
use crate::typed::*;
use crate::{ShapeProperty, Ty, TyKind, codes, sum};

impl Checker<'_> {
    pub(super) fn index(&mut self, base: hir::ExprId, index: hir::ExprId) -> ExprId {
        if let Some(shape) = self.named_shape(base) {
            return self.shape_extent(shape, index);
        }
        let base = self.value(base);
        self.index_value(base, index)
    }

    pub(super) fn index_value(&mut self, base: ExprId, index: hir::ExprId) -> ExprId {
        let ty = self.known_type(base);
        match self.source.exprs[index].kind {
            _ if ty.has_error() => self.abandon_call(&[Given::positional(self.source, index)]),
            hir::ExprKind::Range { start, end, is_inclusive } if self.is_sliceable(ty) => {
                self.slice_value(base, [start, end, None], is_inclusive)
            }
            _ if ty == Ty::str() => {
                let error = self
                    .error(codes::MISSING_IMPL, "cannot index `str`, as a character may take several bytes");
                self.fail(error.help("use `.chars()`, `.as_bytes()`, or a slice `text[start:end]`"))
            }
            _ if matches!(ty.kind(), TyKind::Array { .. })
                || self.as_lang_type(ty, LangItem::List).is_some() =>
            {
                let index = self.value(index);
                self.element(base, index)
            }
            _ => self.call_index(base, Given::positional(self.source, index)),
        }
    }

    fn is_sliceable(&mut self, ty: Ty) -> bool {
        let Some(def) = hir::lang_item(self.db, LangItem::Sliceable) else { return false };
        let trait_ref = self.solver.open_trait_ref(def, ty);
        self.solver.may_hold(crate::predicate::Predicate::Implements(trait_ref))
    }

    /// `base[index]`, with both already checked.
    pub(super) fn element(&mut self, base: ExprId, index: ExprId) -> ExprId {
        if self.as_lang_type(self.build.ty(index), LangItem::Range).is_some()
            && self.is_sliceable(self.ty(base))
        {
            return self.call_lang_method(
                LangItem::Sliceable,
                "slice",
                vec![self.given(base), self.given(index)],
                Reason::Index,
            );
        }
        match self.ty(base).kind() {
            TyKind::Array { element, .. } => self.build.expr(ExprKind::Element { base, index }, element),
            _ => self.call_index(base, self.given(index)),
        }
    }

    fn call_index(&mut self, base: ExprId, index: Given) -> ExprId {
        let element =
            self.call_lang_method(LangItem::Index, "index", vec![self.given(base), index], Reason::Index);
        if let ExprKind::Call { args, .. } = &self.build.exprs[element].kind
            && let [base, index] = args[..]
        {
            self.origins.insert(element, Origin::Indexed { base, index });
        }
        element
    }

    /// `S[axis]`. With an axis that is not a constant, every extent must be one.
    fn shape_extent(&mut self, shape: Ty, axis: hir::ExprId) -> ExprId {
        let index = self.value(axis);
        if let Some(axis) = self.as_type_constant(index) {
            let shape = self.own(shape);
            let extent = self
                .instantiate(Ty::new(TyKind::OfShape(ShapeProperty::Extent(axis), shape)), self.identity());
            return self.build.expr(ExprKind::TypeConstant(extent), Ty::usize());
        }
        let length = self.own(Ty::new(TyKind::OfShape(ShapeProperty::Rank, shape)));
        let base = self.type_constant(shape, Ty::new(TyKind::Array { element: Ty::usize(), length }));
        self.element(base, index)
    }

    fn identity(&self) -> crate::Tys {
        crate::generics::identity_args(self.db, self.environment)
    }

    fn as_type_constant(&self, expr: ExprId) -> Option<Ty> {
        use hir::BinaryOp::{Add, Subtract};
        match self.build.exprs[expr].kind {
            ExprKind::Literal(Literal::Integer(value)) => Some(Ty::integer(value)),
            ExprKind::TypeConstant(constant) => Some(constant),
            ExprKind::Binary(op @ (Add | Subtract), left, right) => Some(Ty::new(TyKind::Arithmetic(
                op,
                self.as_type_constant(left)?,
                self.as_type_constant(right)?,
            ))),
            _ => None,
        }
    }

    pub(super) fn slice(
        &mut self,
        base: hir::ExprId,
        start: Option<hir::ExprId>,
        end: Option<hir::ExprId>,
        step: Option<hir::ExprId>,
    ) -> ExprId {
        let base = self.value(base);
        let ty = self.known_type(base);
        match () {
            _ if ty.has_error() => self.build.error(),
            _ if !self.is_sliceable(ty) => self.fail(
                self.error(codes::MISSING_IMPL, format!("cannot slice `{}`", self.show(ty)))
                    .note("it does not implement `Sliceable`"),
            ),
            _ if ty == Ty::str() && step.is_some() => self.fail(
                self.error(codes::MISSING_IMPL, "a slice of a `str` has no step")
                    .help("use `.chars()` with `rev` or `step_by`"),
            ),
            _ => self.slice_value(base, [start, end, step], false),
        }
    }

    fn slice_value(&mut self, base: ExprId, bounds: [Option<hir::ExprId>; 3], is_inclusive: bool) -> ExprId {
        let mut statements = Vec::new();
        let base = self.keep(base, &mut statements);
        let [start, end, step] = bounds.map(|bound| {
            let value = self.value(bound?);
            Some(self.keep(value, &mut statements))
        });
        let length = self.call_named_method(base, "len", vec![]);
        let length = self.keep(length, &mut statements);
        let isize = Ty::primitive(Primitive::Isize);
        let mut signed = |bound: Option<ExprId>, is_inclusive: bool| {
            let bound = bound?;
            let (item, args) = if is_inclusive {
                (LangItem::SliceIndexAfter, vec![bound, length])
            } else {
                (LangItem::SliceIndex, vec![bound])
            };
            Some(self.at(self.site(bound), |checker| checker.call_lang(item, args)))
        };
        let (start, end, step) = (signed(start, false), signed(end, is_inclusive), signed(step, false));
        let [start, end] =
            [start, end].map(|bound| bound.unwrap_or_else(|| self.build.none_as(sum::optional(isize))));
        let stride = step.unwrap_or_else(|| self.build.integer(1, isize));
        let range = self.call_lang(LangItem::SliceRange, vec![start, end, stride, length]);
        let mut slice = self.call_lang_method(
            LangItem::Sliceable,
            "slice",
            vec![self.given(base), self.given(range)],
            Reason::Index,
        );
        if let Some(step) = step {
            slice = self.call_named_method(slice, "step", vec![step]);
        }
        self.build.sequence(statements, slice)
    }
}
