//! `clone` and `default`.

use super::Writer;
use crate::typed::*;
use crate::{Ty, TyKind};

impl Writer<'_> {
    pub(super) fn copy(&mut self) -> Option<ExprId> {
        self.rebuild(None)
    }

    /// The value with the method called on each of its parts, and `argument` after the part.
    pub(super) fn rebuild(&mut self, argument: Option<ExprId>) -> Option<ExprId> {
        let is_plain = |part: Ty| part.as_primitive().is_some() || part.is_none();
        if self.cases.iter().all(|case| case.fields.iter().all(is_plain)) {
            return Some(self.param(0));
        }
        self.for_each_case(0, self.ty, |writer, case, fields| {
            let copy = |(field, ty)| match is_plain(ty) {
                true => field,
                false => writer.recurse(ty, [field].into_iter().chain(argument).collect(), ty),
            };
            let copies: Vec<ExprId> = fields.into_iter().zip(case.fields.iter()).map(copy).collect();
            Some(match copies[..] {
                [term] if writer.ty.is_sum() => writer.builder.convert(term, writer.ty),
                _ => writer.builder.construct(writer.ty, case.index, copies),
            })
        })
    }

    /// A field's declared default comes before that of its type.
    pub(super) fn default_value(&mut self) -> Option<ExprId> {
        let (case, declared) = match self.ty.kind() {
            TyKind::Sum(_) => return Some(self.builder.none_as(self.ty)),
            TyKind::Adt(def, args) => {
                let variants = &rok_hir::adt_data(self.db, def).variants;
                let index = variants.iter().position(|variant| variant.is_default).unwrap_or(0);
                let defaults = variants
                    .get(index)?
                    .fields
                    .iter()
                    .map(|field| Some(Instance { def: field.default?, args }));
                (*self.cases.get(index)?, defaults.collect())
            }
            _ => (*self.cases.first()?, vec![]),
        };
        let value = |(index, ty): (usize, Ty)| match declared.get(index) {
            Some(&Some(constant)) => self.builder.expr(ExprKind::Const(constant), ty),
            _ => self.recurse(ty, vec![], ty),
        };
        let fields: Vec<ExprId> = case.fields.iter().enumerate().map(value).collect();
        Some(self.builder.construct(self.ty, case.index, fields))
    }
}
