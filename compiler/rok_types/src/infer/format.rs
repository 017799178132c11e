//! F-strings (1.7.3).

use rok_hir::{self as hir, ExprId, FormatPart, FormatSpec, LangItem, StaticSpec};

use super::InferenceContext;
use super::obligations::Reason;
use crate::lang::format_writer;
use crate::{Ty, codes};

impl InferenceContext<'_> {
    pub(super) fn format(&mut self, parts: &[FormatPart]) -> Ty {
        for part in parts {
            if let FormatPart::Hole { value, spec } = part {
                self.at(self.site_of(*value), |this| this.format_hole(*value, spec.as_ref()));
            }
        }
        Ty::str()
    }

    fn format_hole(&mut self, value: ExprId, spec: Option<&FormatSpec>) {
        let ty = self.value(value);
        let ty = self.progress_on(ty);
        match spec {
            _ if ty.is_never() => return,
            Some(FormatSpec::Static(spec)) if let Some(error) = self.spec_error(spec, ty) => {
                return self.report(error);
            }
            Some(FormatSpec::Dynamic { text, .. }) => _ = self.check(*text, Ty::str()),
            _ => {}
        }
        self.require_lang(format_writer(spec, ty, &self.solver), &[ty], Reason::Format);
    }

    fn spec_error(&mut self, spec: &StaticSpec, ty: Ty) -> Option<hir::Diagnostic> {
        let big = self.solver.big_number(ty);
        let (part, needs) = match spec.kind {
            _ if ty.is_variable() || ty.has_error() || big == Some(LangItem::BigInt) => return None,
            Some(kind @ ('b' | 'o' | 'x' | 'X')) if !self.solver.is_integer(ty) => (kind, "an integer"),
            _ if self.solver.is_number(ty) || big.is_some() => return None,
            Some(kind @ ('f' | 'e' | 'E')) => (kind, "a number"),
            _ if spec.align == Some('=') => ('=', "a number"),
            _ => return None,
        };
        Some(self.error(
            codes::FORMAT,
            format!("the format `{part}` needs {needs}, but this value is `{}`", self.show(ty)),
        ))
    }
}
