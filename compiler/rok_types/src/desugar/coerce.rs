//! Converting a value to a type that inference has found it to fit.

use rok_hir::{LangItem, Primitive};

use super::Desugarer;
use crate::typed::*;
use crate::{FunctionType, Ty, TyKind, Tys, sum};

impl Desugarer<'_> {
    pub(super) fn coerce(&mut self, value: ExprId, to: Ty) -> ExprId {
        let from = self.ty(value);
        if from == to || from.is_never() {
            return value;
        }
        self.at(self.site(value), |this| match (from.kind(), to.kind()) {
            _ if from.has_error() || to.has_error() => this.build.expr(ExprKind::Error, to),
            _ if to == Ty::unit() => this.build.statements(vec![value]),
            (TyKind::Array { element, .. }, _) if this.wants_byte_slice(element, to) => {
                let list = this.list_from_array(value);
                let slice = this.call_lang(LangItem::ListAsSlice, &[element], &[list]);
                this.coerce(slice, to)
            }
            (TyKind::None, TyKind::Sum(_)) => {
                this.build.expr(ExprKind::Convert { value, layers: Tys::EMPTY }, to)
            }
            (TyKind::Function(from), TyKind::Function(to)) => this.adapt_function(value, from, to),
            _ => this.build.written_conversion(value, to),
        })
    }

    /// An array of bytes becomes a view of a copy, where a slice is taken and no array is (1.7.1).
    fn wants_byte_slice(&self, element: Ty, to: Ty) -> bool {
        let alternatives = sum::alternatives(self.db, to);
        element == Ty::primitive(Primitive::U8)
            && alternatives.contains(&crate::lang::lang_type(self.db, LangItem::Slice, &[element]))
            && alternatives.iter().filter(|it| matches!(it.kind(), TyKind::Array { .. })).count() != 1
    }

    /// A function that throws less, never returns or is safe fits by way of a closure that calls it (4.4.9).
    fn adapt_function(&mut self, value: ExprId, from: FunctionType, to: FunctionType) -> ExprId {
        let mut statements = Vec::new();
        let original = self.build.store(value, &mut statements);
        let adapter = self.synthetic_closure(to, vec![original], |this, args| {
            let callee = this.build.read(original);
            this.build.expr(ExprKind::CallValue { callee, args }, from.result)
        });
        self.build.sequence(statements, adapter)
    }
}
