//! Assignment and compound assignment (3.4).

use rok_hir::{self as hir, BinaryOp, LangItem};

use super::Desugarer;
use super::place::{Origin, Place};
use crate::inference::CallKind;
use crate::typed::*;

impl Desugarer<'_> {
    pub(super) fn assignment(&mut self, target: hir::ExprId, source: hir::ExprId) -> ExprId {
        if let hir::ExprKind::Index { base, index } = self.source.exprs[target].kind
            && self.inference.resolution(target).is_none()
        {
            let values = [base, index, source].map(|it| self.expr(it));
            return self.implicit_call((target, CallKind::IndexSet), &values);
        }
        let (target, value) = (self.expr(target), self.expr(source));
        let place = match self.origins.get(&target).copied() {
            Some(Origin::Indexed { base, index, setter }) => {
                return self.call_with(setter, &[base, index, value]);
            }
            Some(Origin::Narrowed(whole)) => self.writable(whole),
            _ => self.writable(target),
        };
        self.update(place, value, |this, place, value| this.build.assign(place, value))
    }

    fn writable(&mut self, target: ExprId) -> Place {
        let mut place = self.place(target);
        self.diagnostics.extend(place.error.take());
        place
    }

    /// The value is evaluated before an element is copied out, so that what it does to the element is kept.
    fn update(
        &mut self,
        place: Place,
        value: ExprId,
        write: impl FnOnce(&mut Self, ExprId, ExprId) -> ExprId,
    ) -> ExprId {
        let Place { setup: mut statements, loads, expr, write_backs, .. } = place;
        let value = if loads.is_empty() { value } else { self.keep(value, &mut statements) };
        let written = write(self, expr, value);
        if statements.is_empty() && loads.is_empty() {
            return written;
        }
        statements.extend(loads.into_iter().chain([written]).chain(write_backs));
        self.build.statements(statements)
    }

    pub(super) fn compound_assignment(
        &mut self,
        id: hir::ExprId,
        target: hir::ExprId,
        op: BinaryOp,
        source: hir::ExprId,
    ) -> ExprId {
        let (target, value) = (self.expr(target), self.expr(source));
        if self.inference.calls.contains_key(&(id, CallKind::CompoundAssign)) {
            return self.assign_in_place(id, target, value);
        }
        let ty = self.ty(target);
        let place = self.writable(target);
        let combine = |this: &mut Self, old, value| {
            let result = this.binary(id, op, old, value);
            this.coerce(result, ty)
        };
        if place.loads.is_empty() || (self.solver.is_scalar(ty) && !self.may_write(value)) {
            return self.update(place, value, |this, place, value| {
                let result = combine(this, place, value);
                this.build.assign(place, result)
            });
        }
        // As in `p = p + e`, the old value is read before `e` runs.
        let mut statements = [&place.setup[..], &place.loads].concat();
        let result = combine(self, place.expr, value);
        let result = self.keep(result, &mut statements);
        statements.extend(place.reloads(&self.build));
        statements.push(self.build.assign(place.expr, result));
        statements.extend(place.write_backs);
        self.build.statements(statements)
    }

    /// Lends the target to a method such as `add_assign`.
    fn assign_in_place(&mut self, id: hir::ExprId, target: ExprId, value: ExprId) -> ExprId {
        let (mut place, _) = self.lend(target);
        self.diagnostics.extend(place.error.take());
        self.update(place, value, |this, place, value| {
            let reported = this.diagnostics.len();
            let call = this.implicit_call((id, CallKind::CompoundAssign), &[place, value]);
            // `x += x` reads its operand first, and an error in the place is reported already.
            this.diagnostics.truncate(reported);
            call
        })
    }

    /// Whether evaluating `expr` may change a place, or let other code run that does.
    fn may_write(&self, expr: ExprId) -> bool {
        use ExprKind::*;
        let kind = &self.build.exprs[expr].kind;
        let mut found = match (kind, self.origins.get(&expr)) {
            (_, Some(Origin::Indexed { base, .. })) => {
                self.as_lang_type(self.ty(*base), LangItem::List).is_none()
            }
            (Call { .. } | CallValue { .. } | Assign { .. } | Yield(_) | Hatch(_), _) => true,
            _ => false,
        };
        kind.for_each_child(|child| found = found || self.may_write(child));
        found
    }
}
