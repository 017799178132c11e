//! Assignment and compound assignment (3.4).

use rok_hir::{self as hir, BinaryOp, ExprId, ExprKind as Source};

use super::arguments::Argument;
use super::obligations::Reason;
use super::{Expected, InferenceContext};
use crate::inference::CallKind;
use crate::predicate::{Predicate, TraitRef};
use crate::{Ty, TyKind, Tys, codes};

impl InferenceContext<'_> {
    pub(super) fn assignment(&mut self, target: ExprId, value: ExprId) -> Ty {
        let hir::Expr { ref kind, site } = self.source.exprs[target];
        let ty = match *kind {
            Source::Slice { .. } => return self.slice_assignment(site),
            Source::Index { index, .. } if matches!(self.source.exprs[index].kind, Source::Range { .. }) => {
                return self.slice_assignment(site);
            }
            Source::Index { base, index } => {
                self.value(base);
                if !matches!(self.known_type(base).kind(), TyKind::Array { .. } | TyKind::Error) {
                    let [index, value] = [index, value].map(|it| Argument::positional(self.source, it));
                    return self.set_element(target, self.checked(base), index, value);
                }
                self.record(target, |this| this.index_value(target, base, index))
            }
            // Writing a field of a union is safe.
            Source::Field { base, name, name_site } => self.record(target, |this| {
                this.value(base);
                let base = this.known_type(base);
                this.field_of(target, base, name, name_site)
            }),
            _ => self.value(target),
        };
        match *kind {
            Source::Local(local) if self.scopes.narrowed_type(local).is_some() => {
                self.assign_narrowed(local, ty, value)
            }
            _ => _ = self.check(value, ty),
        }
        self.require_writable(target);
        Ty::unit()
    }

    fn slice_assignment(&mut self, site: hir::Site) -> Ty {
        self.fail(
            hir::Diagnostic::error(codes::NOT_ASSIGNABLE, site, "cannot assign to a slice")
                .help("assign its elements one by one"),
        )
    }

    /// A value outside the narrowed type ends the narrowing (2.2.6).
    fn assign_narrowed(&mut self, local: hir::LocalId, narrow: Ty, value: ExprId) {
        let declared = self.out.locals.get(local).copied().unwrap_or_else(Ty::error);
        let is_number =
            matches!(self.source.exprs[value].kind, Source::Literal(_)) && self.solver.is_number(narrow);
        let ty = self.infer(value, Expected::Type(if is_number { narrow } else { declared }));
        if !self.unify(ty, narrow) {
            self.scopes.end_narrowing(local);
        }
        self.coerce(value, declared);
    }

    pub(super) fn compound_assignment(
        &mut self,
        id: ExprId,
        target: ExprId,
        op: BinaryOp,
        value: ExprId,
    ) -> Ty {
        let ty = self.scrutinee(target);
        let args = Tys::new(&[ty, self.right_operand(op, ty, value)]);
        let in_place = hir::infix_method(self.db, &format!("{}=", op.symbol())).filter(|method| {
            let of_trait = method.parent(self.db).filter(|_| !self.solver.is_scalar(ty) && !ty.is_variable());
            of_trait.is_some_and(|def| self.solver.may_hold(Predicate::Implements(TraitRef { def, args })))
        });
        if in_place.is_some() {
            let (args, reason) =
                (vec![self.checked(target), self.checked(value)], Reason::Operator(op.symbol()));
            return self.call_library((id, CallKind::CompoundAssign), in_place, op.symbol(), args, reason);
        }
        self.require_writable(target);
        let result = self.apply_binary(id, op, target, value);
        self.coerce_type(result, ty, self.site);
        Ty::unit()
    }
}
