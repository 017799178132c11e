//! `?.`, `??` and `?`, which all act on the outermost `none` of a sum (3.8, 3.14.10).

use rok_hir::{self as hir, ExprId};

use super::scopes::FrameKind;
use super::{Expected, InferenceContext};
use crate::{Ty, codes, sum};

impl InferenceContext<'_> {
    /// The type of the operand without `none`.
    fn optional_operand(&mut self, value: ExprId, symbol: &str) -> Option<Ty> {
        self.value(value);
        self.present_type(value, symbol)
    }

    fn present_type(&mut self, value: ExprId, symbol: &str) -> Option<Ty> {
        let ty = self.known_type(value);
        let present = sum::without_none(ty);
        if present.is_none() && !ty.has_error() {
            let message =
                format!("`{symbol}` needs a value that may be `none`, but this one is `{}`", self.show(ty));
            let help = if symbol == "?." {
                "write `.`"
            } else if symbol == "??" && self.scopes.is_in_try() {
                "`try?` covers everything to its right, so write `(try? call()) ?? fallback`"
            } else {
                "an error that is thrown is passed on with `try`, and handled with `catch`"
            };
            self.report(hir::Diagnostic::error(codes::NOT_OPTIONAL, self.site_of(value), message).help(help));
        }
        present
    }

    /// After one `?.` the chain is optional, so another may follow a step that is not (3.8.3).
    pub(super) fn chain_link(&mut self, value: ExprId) -> Ty {
        use hir::ExprKind::{Call, ChainLink, Field, Index, MethodCall, Slice};
        let mut steps = std::iter::successors(Some(&self.source.exprs[value].kind), |step| match **step {
            Field { base, .. }
            | Index { base, .. }
            | Slice { base, .. }
            | Call { callee: base, .. }
            | MethodCall { receiver: base, .. } => Some(&self.source.exprs[base].kind),
            _ => None,
        });
        let is_in_chain = steps.any(|step| matches!(step, ChainLink(_)));
        self.value(value);
        if is_in_chain {
            let ty = self.known_type(value);
            return sum::without_none(ty).unwrap_or(ty);
        }
        self.present_type(value, "?.").unwrap_or_else(Ty::error)
    }

    pub(super) fn optional_chain(&mut self, chain: ExprId) -> Ty {
        sum::sum_of([self.scrutinee(chain), Ty::none()])
    }

    pub(super) fn return_none(&mut self, source: ExprId) -> Ty {
        let Some(present) = self.optional_operand(source, "?") else { return Ty::error() };
        let (kind, result) = (self.scopes.kind(), self.scopes.result());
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
        present
    }

    pub(super) fn coalesce(&mut self, source: ExprId, fallback: ExprId, expected: Expected) -> Ty {
        let Some(present) = self.optional_operand(source, "??") else {
            self.infer(fallback, Expected::Type(Ty::error()));
            return Ty::error();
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
        let fallback_type = self.infer(fallback, hint);
        let fallback_type = self.progress_on(fallback_type);
        let may_be_none =
            sum::without_none(fallback_type).is_some() && sum::without_none(self.shallow(present)).is_none();
        if !may_be_none && !fallback_type.is_never() {
            self.unify(fallback_type, present);
        }
        let result = wanted.unwrap_or(if may_be_none { self.ty(source) } else { present });
        self.coerce_type(present, result, self.site);
        self.coerce(fallback, result);
        result
    }
}
