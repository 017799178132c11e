//! Indexing and slicing (3.6).

use rok_hir::{self as hir, ExprId, ExprKind, LangItem, Primitive};

use super::InferenceContext;
use super::arguments::Argument;
use super::obligations::Reason;
use crate::inference::{CallKind, Resolution};
use crate::{ShapeProperty, Ty, TyKind, codes};

impl InferenceContext<'_> {
    pub(super) fn index(&mut self, id: ExprId, base: ExprId, index: ExprId) -> Ty {
        if let Some(shape) = self.named_shape(base) {
            return self.shape_extent(id, shape, base, index);
        }
        self.value(base);
        self.index_value(id, base, index)
    }

    pub(super) fn index_value(&mut self, id: ExprId, base: ExprId, index: ExprId) -> Ty {
        let ty = self.known_type(base);
        match self.source.exprs[index].kind {
            _ if ty.has_error() => self.abandon_call(&[Argument::positional(self.source, index)]),
            ExprKind::Range { start, end, .. } if self.is_sliceable(ty) => {
                self.slice_value(id, base, [start, end, None])
            }
            _ if ty == Ty::str() => {
                let error = self
                    .error(codes::MISSING_IMPL, "cannot index `str`, as a character may take several bytes");
                self.fail(error.help("use `.chars()`, `.as_bytes()`, or a slice `text[start:end]`"))
            }
            _ if matches!(ty.kind(), TyKind::Array { .. })
                || self.as_lang_type(ty, LangItem::List).is_some() =>
            {
                self.value(index);
                self.element(id, base, index)
            }
            _ => self.call_index(id, self.checked(base), Argument::positional(self.source, index)),
        }
    }

    fn is_sliceable(&mut self, ty: Ty) -> bool {
        let Some(def) = hir::lang_item(self.db, LangItem::Sliceable) else { return false };
        let trait_ref = self.solver.open_trait_ref(def, ty);
        self.solver.may_hold(crate::predicate::Predicate::Implements(trait_ref))
    }

    /// `base[index]`, with both already inferred.
    fn element(&mut self, id: ExprId, base: ExprId, index: ExprId) -> Ty {
        if self.as_lang_type(self.ty(index), LangItem::Range).is_some() && self.is_sliceable(self.ty(base)) {
            return self.call_slice(id, self.checked(base), self.checked(index));
        }
        match self.ty(base).kind() {
            TyKind::Array { element, .. } => self.resolved(id, Resolution::Builtin, element),
            _ => self.call_index(id, self.checked(base), self.checked(index)),
        }
    }

    pub(super) fn call_index(&mut self, id: ExprId, base: Argument, index: Argument) -> Ty {
        self.call_lang_method(
            (id, CallKind::Index),
            LangItem::Index,
            "index",
            vec![base, index],
            Reason::Index,
        )
    }

    fn call_slice(&mut self, id: ExprId, base: Argument, range: Argument) -> Ty {
        self.call_lang_method(
            (id, CallKind::Slice),
            LangItem::Sliceable,
            "slice",
            vec![base, range],
            Reason::Index,
        )
    }

    /// `S[axis]`. With an axis that is not a constant, every extent must be one.
    fn shape_extent(&mut self, id: ExprId, shape: Ty, base: ExprId, index: ExprId) -> Ty {
        self.value(index);
        if let Some(axis) = self.as_type_constant(index) {
            let shape = self.own(shape);
            let extent = self
                .instantiate(Ty::new(TyKind::OfShape(ShapeProperty::Extent(axis), shape)), self.identity());
            return self.resolved(id, Resolution::TypeConstant(extent), Ty::usize());
        }
        let length = self.own(Ty::new(TyKind::OfShape(ShapeProperty::Rank, shape)));
        let (extents, array) = (self.own(shape), Ty::new(TyKind::Array { element: Ty::usize(), length }));
        self.record(base, |this| this.resolved(base, Resolution::TypeConstant(extents), array));
        self.element(id, base, index)
    }

    fn identity(&self) -> crate::Tys {
        crate::generics::identity_args(self.db, self.environment)
    }

    fn as_type_constant(&self, expr: ExprId) -> Option<Ty> {
        use hir::BinaryOp::{Add, Subtract};
        match (&self.source.exprs[expr].kind, self.out.resolution(expr)) {
            (ExprKind::Literal(hir::Literal::Integer { value, .. }), _) => Some(Ty::integer(*value)),
            (ExprKind::Path(_) | ExprKind::Index { .. }, Some(Resolution::TypeConstant(constant))) => {
                Some(constant)
            }
            (&ExprKind::Binary(op @ (Add | Subtract), left, right), Some(Resolution::Builtin)) => Some(
                Ty::new(TyKind::Arithmetic(op, self.as_type_constant(left)?, self.as_type_constant(right)?)),
            ),
            _ => None,
        }
    }

    pub(super) fn slice(
        &mut self,
        id: ExprId,
        base: ExprId,
        start: Option<ExprId>,
        end: Option<ExprId>,
        step: Option<ExprId>,
    ) -> Ty {
        self.value(base);
        let ty = self.known_type(base);
        match () {
            _ if ty.has_error() => Ty::error(),
            _ if !self.is_sliceable(ty) => self.fail(
                self.error(codes::MISSING_IMPL, format!("cannot slice `{}`", self.show(ty)))
                    .note("it does not implement `Sliceable`"),
            ),
            _ if ty == Ty::str() && step.is_some() => self.fail(
                self.error(codes::MISSING_IMPL, "a slice of a `str` has no step")
                    .help("use `.chars()` with `rev` or `step_by`"),
            ),
            _ => self.slice_value(id, base, [start, end, step]),
        }
    }

    /// `bounds` are the start, the end and the step.
    fn slice_value(&mut self, id: ExprId, base: ExprId, bounds: [Option<ExprId>; 3]) -> Ty {
        bounds.into_iter().flatten().for_each(|bound| _ = self.value(bound));
        let length = self.call_named_method((id, CallKind::Len), self.ty(base), "len", &[]);
        for bound in bounds.into_iter().flatten() {
            self.at(self.site_of(bound), |this| {
                this.require_lang(LangItem::SliceIndex, &[this.ty(bound)], Reason::Unstated)
            });
        }
        self.coerce_type(length, Ty::usize(), self.site);
        let range = self.lang_type(LangItem::Range, &[Ty::usize()]);
        let slice = self.call_slice(id, self.checked(base), self.implicit(range));
        match bounds[2] {
            Some(_) => self.call_named_method(
                (id, CallKind::Step),
                slice,
                "step",
                &[Ty::primitive(Primitive::Isize)],
            ),
            None => slice,
        }
    }
}
