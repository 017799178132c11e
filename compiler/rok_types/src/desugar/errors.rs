//! `try`, `catch` and `finally` (3.14).

use rok_hir::{self as hir, LangItem, TryKind};

use super::Desugarer;
use crate::inference::Resolution;
use crate::typed::*;
use crate::{Ty, sum};

impl Desugarer<'_> {
    pub(super) fn try_expr(
        &mut self,
        kind: TryKind,
        source: hir::ExprId,
        resolution: Option<Resolution>,
        ty: Ty,
    ) -> ExprId {
        let value = self.expr(source);
        let Some(Resolution::Catch(error)) = resolution else { return self.mark_error_exit(value) };
        if kind == TryKind::OrPanic {
            let arms =
                self.describing_arms(error, |this, text| this.call_lang(LangItem::ForcedError, &[], &[text]));
            return self.build.expr(ExprKind::Catch { body: value, error, arms }, ty);
        }
        let body = self.widen(value, ty);
        let arms =
            vec![Arm { pattern: self.build.wildcard(error), guard: None, body: self.build.none_as(ty) }];
        self.build.expr(ExprKind::Catch { body, error, arms }, ty)
    }

    /// An arm per kind of error, which hands `then` the error's `Display`, its `Debug` or its type's name.
    pub(super) fn describing_arms(
        &mut self,
        error: Ty,
        then: impl Fn(&mut Self, ExprId) -> ExprId,
    ) -> Vec<Arm> {
        let arm = |term: Ty| {
            let ty = sum::unlayered(term);
            let local = self.build.temporary(ty);
            let binding = self.build.binding(local);
            let pattern = if error.is_sum() { self.build.type_test(error, binding) } else { binding };
            let value = self.build.read(local);
            let formats = [(LangItem::Display, None), (LangItem::Debug, Some('?'))];
            let description = match formats.into_iter().find(|(item, _)| self.solver.implements(ty, *item)) {
                Some((_, kind)) => self.format_value(value, kind),
                None => self.build.string(&ty.display(self.db)),
            };
            Arm { pattern, guard: None, body: then(self, description) }
        };
        sum::terms(error).into_iter().map(arm).collect()
    }

    pub(super) fn catch(
        &mut self,
        body: hir::ExprId,
        arms: &[hir::Arm],
        finally: Option<hir::ExprId>,
        resolution: Option<Resolution>,
        ty: Ty,
    ) -> ExprId {
        let mut body = self.expr(body);
        if let Some(Resolution::Catch(error)) = resolution {
            let arms = self.arms(arms);
            // `ty` is `Never` if the `finally` diverges, whatever the branches give.
            let mut branches = arms.iter().map(|arm| arm.body).chain([body]).map(|it| self.ty(it));
            let joined = branches.find(|it| !it.is_never()).unwrap_or(ty);
            body = self.build.expr(ExprKind::Catch { body, error, arms }, joined);
        }
        let Some(cleanup) = finally.map(|finally| self.cleanup(finally)) else { return body };
        self.build.expr(ExprKind::Finally { body, cleanup }, ty)
    }
}
