//! The conversions that happen where a value meets the type of its place.

use rok_hir as hir;

use super::pending::{Reason, Task};
use super::{Checker, Expected};
use crate::solve::VariableKind;
use crate::typed::*;
use crate::{FunctionType, Ty, TyKind, sum};

impl Checker<'_> {
    /// Checks an expression whose value goes into a place of type `ty`.
    pub(super) fn check(&mut self, source: hir::ExprId, ty: Ty) -> ExprId {
        let value = self.infer(source, Expected::Type(ty));
        self.coerce(value, ty)
    }

    pub(super) fn coerce(&mut self, value: ExprId, to: Ty) -> ExprId {
        self.try_coerce(value, to).unwrap_or_else(|| {
            let mismatch = self.mismatch(self.blamed_site(value), to, self.build.ty(value));
            self.fail(mismatch)
        })
    }

    /// The place of the expression that gives a block its value.
    pub(super) fn blamed_site(&self, mut value: ExprId) -> hir::Site {
        while let ExprKind::Block { tail: Some(tail), .. } = self.build.exprs[value].kind {
            value = tail;
        }
        self.site(value)
    }

    pub(super) fn try_coerce(&mut self, value: ExprId, to: Ty) -> Option<ExprId> {
        let (from, to) = (self.settle_type(value), self.shallow(to));
        if from == to || from.is_never() {
            return Some(value);
        }
        self.at(self.site(value), |checker| match (from.kind(), to.kind()) {
            (TyKind::Error, _) => checker.unify(from, to).then_some(value),
            _ if let Some(slice) = checker.as_byte_slice(value, to) => checker.try_coerce(slice, to),
            (_, TyKind::Sum(_) | TyKind::Any(_))
                if checker.solver.table.is_unknown(from)
                    && !sum::terms(to).iter().any(|it| it.is_variable()) =>
            {
                let node = checker.build.convert(value, to);
                checker.schedule(Task::Coerce(node));
                Some(node)
            }
            (TyKind::None, TyKind::Sum(_)) => checker
                .admits(to, from)
                .then(|| checker.build.expr(ExprKind::Convert { value, layers: crate::Tys::EMPTY }, to)),
            (_, TyKind::Sum(_) | TyKind::Any(_)) => {
                checker.admits(to, from).then(|| checker.widen(value, to))
            }
            (TyKind::Function(from), TyKind::Function(to)) => checker.coerce_function(value, from, to),
            _ => checker.unify(from, to).then_some(value),
        })
    }

    pub(super) fn widen(&mut self, value: ExprId, to: Ty) -> ExprId {
        let (from, to) = (self.resolve(self.build.ty(value)), self.resolve(to));
        self.build.exprs[value].ty = from;
        if from == to { value } else { self.build.written_conversion(value, to) }
    }

    /// Whether every value of `from` is a value of `to`. It infers what makes that so.
    pub(super) fn admits(&mut self, to: Ty, from: Ty) -> bool {
        let (to, from) = (self.shallow(to), self.shallow(from));
        if sum::has_term(to, from) {
            return true;
        }
        let members = sum::ordered_terms(self.db, to);
        if from.is_sum()
            && members.iter().any(
                |term| matches!(term.kind(), TyKind::Layer(inner) if self.solver.table.unify(inner, from)),
            )
        {
            return true;
        }
        let open = members.iter().copied().find(|term| self.solver.table.is_unknown(*term));
        let mut left_over = sum::terms(from);
        left_over
            .retain(|term| !sum::has_term(to, *term) && !self.find_member(&members, *term, open.is_some()));
        match open {
            _ if left_over.is_empty() => true,
            Some(open) => self.unify(open, sum::sum_of(left_over)),
            // Unless this is the only way, an open term of `from` is not guessed.
            None => self.unify(from, to) || left_over.iter().all(|term| self.store_in_any(&members, *term)),
        }
    }

    fn find_member(&mut self, members: &[Ty], term: Ty, has_open_member: bool) -> bool {
        let term = self.shallow(term);
        if members.iter().any(|member| self.shallow(*member) == term) {
            return true;
        }
        let preferred: &[hir::Primitive] = match self.solver.table.open_kind(term) {
            Some(VariableKind::General) => return false,
            Some(_) if has_open_member => return false,
            Some(VariableKind::Integer) => &[hir::Primitive::I32],
            Some(VariableKind::Float) => &[hir::Primitive::F64],
            None => &[],
        };
        let mut candidates: Vec<Ty> =
            members.iter().copied().filter(|member| !self.solver.table.is_unknown(*member)).collect();
        candidates.sort_by_key(|it| {
            it.as_primitive().map(|it| (!preferred.contains(&it), it.is_float())).unwrap_or((true, true))
        });
        candidates.iter().any(|member| self.unify(*member, term))
            || candidates.iter().any(|member| match member.kind() {
                TyKind::Layer(inner) => self.find_member(&sum::ordered_terms(self.db, inner), term, false),
                _ => false,
            })
    }

    fn store_in_any(&mut self, members: &[Ty], term: Ty) -> bool {
        let anys: Vec<Ty> = members.iter().copied().filter(|member| member.is_any()).collect();
        let fitting = anys.iter().copied().find(|any| self.solver.fits_any(term, *any));
        // A concrete value that lacks the trait is better served by the error that names the trait.
        let Some(any) = fitting.or(anys.first().copied().filter(|_| !term.is_any())) else { return false };
        self.default_direct_literals(term);
        for predicate in self.solver.any_predicates(any, term) {
            self.require(predicate, Reason::Unstated);
        }
        true
    }

    /// Completes a conversion whose operand's type was unknown. False if it still is.
    pub(super) fn finish_coercion(&mut self, node: ExprId) -> bool {
        let Expr { kind: ExprKind::Convert { value, .. }, ty: to, .. } = self.build.exprs[node] else {
            return true;
        };
        if self.solver.table.is_unknown(self.build.ty(value)) {
            return false;
        }
        let converted = self.coerce(value, to);
        self.build.exprs[node].kind =
            ExprKind::Block { label: None, statements: vec![], tail: Some(converted) };
        true
    }

    /// A value that nothing else gives a type has the only term besides `none` that its bounds allow, or else
    /// the whole type.
    pub(super) fn give_up_coercion(&mut self, node: ExprId) {
        if let Expr { kind: ExprKind::Convert { value, .. }, ty: to, .. } = self.build.exprs[node]
            && self.solver.table.is_unknown(self.build.ty(value))
        {
            let to = self.shallow(to);
            let (open, mut terms) = (self.build.ty(value), sum::terms(to));
            terms.retain(|term| !term.is_none());
            if terms.len() > 1 {
                let bounds = self.waiting_bounds(open);
                terms.retain(|term| self.bounds_allow(&bounds, open, sum::unlayered(*term)));
            }
            self.unify(open, if let [only] = terms[..] { sum::unlayered(only) } else { to });
        }
    }

    /// A function that throws less, never returns or is safe fits by way of a closure that calls it (4.4.9).
    fn coerce_function(&mut self, value: ExprId, from: FunctionType, to: FunctionType) -> Option<ExprId> {
        let target = Ty::new(TyKind::Function(to));
        if self.unify(self.build.ty(value), target) {
            return Some(value);
        }
        let is_compatible = !from.is_c
            && !to.is_c
            && (to.is_unsafe || !from.is_unsafe)
            && self.solver.table.unify_all(from.params, to.params)
            && (self.shallow(from.result).is_never() || self.unify(from.result, to.result))
            && self.admits(to.throws, from.throws);
        if !is_compatible {
            return None;
        }
        self.pending.fallbacks.push((to.throws, Ty::never()));
        let mut statements = Vec::new();
        let original = self.build.store(value, &mut statements);
        let params: Vec<LocalId> = to.params.iter().map(|param| self.build.temporary(param)).collect();
        let (callee, args) =
            (self.build.read(original), params.iter().map(|param| self.build.read(*param)).collect());
        let body = self.build.expr(ExprKind::CallValue { callee, args }, from.result);
        let adapter = self.build.expr(
            ExprKind::Closure(Closure { captures: vec![original], shared: vec![], params, body }),
            target,
        );
        let adapted = self.build.sequence(statements, adapter);
        if self.shallow(from.throws).is_never() {
            self.origins.insert(adapted, super::place::Origin::QuietClosure);
        }
        Some(adapted)
    }

    /// The one alternative of the expected type that `select` accepts.
    pub(super) fn expected_member<T>(
        &mut self,
        expected: Expected,
        select: impl Fn(&Self, Ty) -> Option<T>,
    ) -> Option<T> {
        let ty = self.expected_type(expected)?;
        let mut members = sum::alternatives(self.db, ty)
            .into_iter()
            .filter_map(|member| select(self, self.shallow(member)));
        members.next().filter(|_| members.next().is_none())
    }

    /// Lets the expected type settle the open parts of a result before the arguments are checked.
    pub(super) fn anticipate(&mut self, result: Ty, expected: Expected) {
        let result = self.shallow(result);
        let Some(expected) = self.expected_type(expected).filter(|_| result.has_variables()) else { return };
        let target = match result.kind() {
            TyKind::Sum(_) | TyKind::Function(_) => None,
            TyKind::Variable(_) => Some(expected).filter(|it| !it.is_sum() && !it.is_any()),
            _ => {
                let mut fitting = sum::alternatives(self.db, expected);
                fitting
                    .retain(|member| !member.is_variable() && self.solver.table.can_unify(*member, result));
                fitting.pop().filter(|_| fitting.is_empty())
            }
        };
        if let Some(target) = target.filter(|target| !target.has_error()) {
            self.unify(result, target);
        }
    }
}
