//! `?.`, `??` and `?`, which all act on the outermost `none` of a sum (3.8, 3.14.10).

use rok_hir as hir;

use super::frame::FrameKind;
use super::place::Origin;
use super::{Checker, Expected};
use crate::typed::*;
use crate::{Ty, TyKind, Tys, codes, sum};

impl Checker<'_> {
    /// A value of type `item` as the `optional` of that, in the inner layer if there is one.
    pub(super) fn present(&mut self, value: ExprId, item: Ty, optional: Ty) -> ExprId {
        self.build
            .expr(ExprKind::Convert { value, layers: Tys::new(&[Ty::new(TyKind::Layer(item))]) }, optional)
    }

    /// The checked operand, and its type without `none`.
    fn optional_operand(&mut self, source: hir::ExprId, symbol: &str) -> Option<(ExprId, Ty)> {
        let value = self.value(source);
        let ty = self.known_type(value);
        let present = sum::without_none(ty);
        if present.is_none() && !ty.has_error() {
            let message =
                format!("`{symbol}` needs a value that may be `none`, but this one is `{}`", self.show(ty));
            let help = if symbol == "?." {
                "write `.`"
            } else if symbol == "??" && !self.frame().tries.is_empty() {
                "`try?` covers everything to its right, so write `(try? call()) ?? fallback`"
            } else {
                "an error that is thrown is passed on with `try`, and handled with `catch`"
            };
            self.report(hir::Diagnostic::error(codes::NOT_OPTIONAL, self.site(value), message).help(help));
        }
        Some((value, present?))
    }

    /// `match value { none => absent, inner => present(inner) }`
    fn branch_on_none(
        &mut self,
        value: ExprId,
        inner: LocalId,
        present: ExprId,
        absent: ExprId,
        result: Ty,
    ) -> ExprId {
        let ty = self.ty(value);
        let none = self.build.wildcard(Ty::none());
        let none = self.build.pattern(PatternKind::TypeTest { inner: none, layers: Tys::EMPTY }, ty);
        let binding = self.build.binding(inner);
        let layers = Tys::new(&[Ty::new(TyKind::Layer(self.build.locals[inner].ty))]);
        let some = self.build.pattern(PatternKind::TypeTest { inner: binding, layers }, ty);
        self.build.match_on(value, [(none, absent), (some, present)], result)
    }

    fn unwrap_or_leave(&mut self, value: ExprId, present: Ty, leave: ExprId) -> ExprId {
        let inner = self.build.temporary(present);
        let read = self.build.read(inner);
        self.branch_on_none(value, inner, read, leave, present)
    }

    pub(super) fn optional_chain(&mut self, chain: hir::ExprId) -> ExprId {
        let (label, result) = (self.build.label(), self.fresh());
        self.frame().chains.push((label, result));
        let value = self.value(chain);
        self.frame().chains.pop();
        let ty = self.force(self.build.ty(value));
        let optional = sum::sum_of([ty, Ty::none()]);
        self.unify(result, optional);
        let tail = Some(self.widen(value, optional));
        self.build.expr(ExprKind::Block { label: Some(label), statements: vec![], tail }, optional)
    }

    pub(super) fn chain_link(&mut self, source: hir::ExprId) -> ExprId {
        let (Some((value, present)), Some((label, result))) =
            (self.optional_operand(source, "?."), self.frame().chains.last().copied())
        else {
            return self.build.error();
        };
        let none = self.build.none_as(result);
        let leave = self.build.break_to(label, Some(none));
        let unwrapped = self.unwrap_or_leave(value, present, leave);
        if matches!(
            self.source.exprs[source].kind,
            hir::ExprKind::Local(_) | hir::ExprKind::Field { .. } | hir::ExprKind::Index { .. }
        ) {
            self.origins.insert(unwrapped, Origin::ChainedPlace);
        }
        unwrapped
    }

    pub(super) fn return_none(&mut self, source: hir::ExprId) -> ExprId {
        let Some((value, present)) = self.optional_operand(source, "?") else { return self.build.error() };
        let (kind, result) = (self.frame().kind, self.frame().result);
        if self.solver.table.is_unknown(result) {
            let open = self.fresh();
            self.unify(result, sum::optional(open));
        }
        let result = self.shallow(result);
        if matches!(kind, FrameKind::Generator { .. })
            || (sum::without_none(result).is_none() && !result.has_error())
        {
            let message =
                format!("`?` returns `none`, but this function's result is `{}`", self.show(result));
            self.report(
                self.error(codes::NOT_OPTIONAL, message)
                    .help("add `| none` to the result type, or give a fallback with `??`"),
            );
        }
        let none = self.build.none_as(result);
        let leave = self.build.expr(ExprKind::Return(Some(none)), Ty::never());
        self.unwrap_or_leave(value, present, leave)
    }

    pub(super) fn coalesce(
        &mut self,
        source: hir::ExprId,
        fallback: hir::ExprId,
        expected: Expected,
    ) -> ExprId {
        let Some((value, present)) = self.optional_operand(source, "??") else {
            self.infer(fallback, Expected::Type(Ty::error()));
            return self.build.error();
        };
        let wanted = self.expected_type(expected).filter(|ty| ty.is_sum() || ty.is_any());
        self.anticipate(present, expected);
        let is_literal = matches!(self.source.exprs[fallback].kind, hir::ExprKind::Literal(_));
        let is_branching = matches!(
            self.source.exprs[fallback].kind,
            hir::ExprKind::Coalesce(..) | hir::ExprKind::If { .. } | hir::ExprKind::Match { .. }
        );
        let hint = match wanted {
            Some(wanted) if !is_literal => Expected::Type(wanted),
            None if is_branching && self.expected_type(expected).is_none() => Expected::Nothing,
            _ => Expected::Type(present),
        };
        let fallback = self.infer(fallback, hint);
        let fallback_type = self.settle_type(fallback);
        let may_be_none =
            sum::without_none(fallback_type).is_some() && sum::without_none(self.shallow(present)).is_none();
        if !may_be_none && !fallback_type.is_never() {
            self.unify(fallback_type, present);
        }
        let result = wanted.unwrap_or(if may_be_none { self.ty(value) } else { present });
        let inner = self.build.temporary(present);
        let read = self.build.read(inner);
        let (read, fallback) = (self.coerce(read, result), self.coerce(fallback, result));
        self.branch_on_none(value, inner, read, fallback, result)
    }
}
