//! Assignment and compound assignment (3.4).

use rok_hir::{self as hir, BinaryOp, ExprKind as Source, LangItem};

use super::arguments::Given;
use super::pending::Reason;
use super::place::{Origin, Place};
use super::{Checker, Expected};
use crate::predicate::Predicate;
use crate::typed::*;
use crate::{TyKind, codes};

impl Checker<'_> {
    pub(super) fn assignment(&mut self, target: hir::ExprId, source: hir::ExprId) -> ExprId {
        let hir::Expr { ref kind, site } = self.source.exprs[target];
        let target = match *kind {
            Source::Slice { .. } => return self.slice_assignment(site),
            Source::Index { index, .. } if matches!(self.source.exprs[index].kind, Source::Range { .. }) => {
                return self.slice_assignment(site);
            }
            Source::Index { base, index } => {
                let base = self.value(base);
                if !matches!(self.known_type(base).kind(), TyKind::Array { .. } | TyKind::Error) {
                    return self.assign_element(base, Given::positional(self.source, index), source);
                }
                self.at(site, |checker| checker.index_value(base, index))
            }
            // Writing a field of a union is safe.
            Source::Field { base, name, name_site } => {
                let base = self.value(base);
                self.at(site, |checker| checker.field_of(base, name, name_site))
            }
            _ => self.value(target),
        };
        match self.origins.get(&target).copied() {
            Some(Origin::Narrowed(whole)) => self.assign_narrowed(target, whole, source),
            Some(Origin::Indexed { base, index }) => self.assign_element(base, self.given(index), source),
            _ => {
                let value = self.check(source, self.build.ty(target));
                self.assign_to(target, value)
            }
        }
    }

    fn slice_assignment(&mut self, site: hir::Site) -> ExprId {
        self.fail(
            hir::Diagnostic::error(codes::NOT_ASSIGNABLE, site, "cannot assign to a slice")
                .help("assign its elements one by one"),
        )
    }

    fn assign_element(&mut self, base: ExprId, index: Given, value: hir::ExprId) -> ExprId {
        self.set_element(base, index, Given::positional(self.source, value))
    }

    /// A value outside the narrowed type ends the narrowing (2.2.6).
    fn assign_narrowed(&mut self, narrowed: ExprId, whole: ExprId, source: hir::ExprId) -> ExprId {
        let (narrow, declared) = (self.build.ty(narrowed), self.build.ty(whole));
        let is_number =
            matches!(self.source.exprs[source].kind, Source::Literal(_)) && self.is_number(narrow);
        let value = self.infer(source, Expected::Type(if is_number { narrow } else { declared }));
        if !self.unify(self.build.ty(value), narrow)
            && let ExprKind::Local(local) = self.build.exprs[whole].kind
        {
            self.end_narrowing(local);
        }
        let value = self.coerce(value, declared);
        self.assign_to(whole, value)
    }

    fn assign_to(&mut self, target: ExprId, value: ExprId) -> ExprId {
        let place = self.writable(target);
        self.update(place, value, |checker, place, value| checker.build.assign(place, value))
    }

    fn writable(&mut self, target: ExprId) -> Place {
        let mut place = self.place(target);
        self.diagnostics.extend(place.fault.take());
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
        target: hir::ExprId,
        op: BinaryOp,
        source: hir::ExprId,
    ) -> ExprId {
        let target = self.value(target);
        let ty = self.force(self.build.ty(target));
        let value = self.right_operand(op, ty, source);
        let in_place = hir::infix_method(self.db, &format!("{}=", op.symbol())).filter(|method| {
            let Some(def) = method.parent(self.db).filter(|_| !self.is_scalar(ty) && !ty.is_variable())
            else {
                return false;
            };
            let args = crate::Tys::new(&[ty, self.build.ty(value)]);
            self.solver.may_hold(Predicate::Implements(crate::predicate::TraitRef { def, args }))
        });
        if in_place.is_some() {
            return self.assign_in_place(target, op, in_place, value);
        }
        let place = self.writable(target);
        let combine = |checker: &mut Self, old, value| {
            let result = checker.apply_binary(op, old, value);
            checker.coerce(result, ty)
        };
        if place.loads.is_empty() || (self.is_scalar(ty) && !self.may_write(value)) {
            return self.update(place, value, |checker, place, value| {
                let result = combine(checker, place, value);
                checker.build.assign(place, result)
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

    /// Lends the target to `method`, such as `add_assign`.
    fn assign_in_place(
        &mut self,
        target: ExprId,
        op: BinaryOp,
        method: Option<hir::DefId>,
        value: ExprId,
    ) -> ExprId {
        let (mut place, _) = self.lend(target);
        self.diagnostics.extend(place.fault.take());
        self.update(place, value, |checker, place, value| {
            let args = vec![checker.given(place), checker.given(value)];
            let reported = checker.diagnostics.len();
            let call = checker.call_library(
                method,
                op.symbol(),
                args,
                Expected::Nothing,
                Reason::Operator(op.symbol()),
            );
            // `x += x` reads its operand first, and a fault of the place is reported already.
            let is_repeated = |it: &mut hir::Diagnostic| {
                [codes::EXCLUSIVITY, codes::NOT_ASSIGNABLE, codes::CAPTURED].contains(&it.code)
            };
            checker.diagnostics.extract_if(reported.., is_repeated).for_each(drop);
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
