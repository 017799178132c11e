//! The conversions that happen where a value meets the type of its place.

use rok_hir::{self as hir, ExprId, LangItem, Primitive, Site};

use super::obligations::{Obligation, Reason};
use super::{Expected, InferenceContext};
use crate::solve::VariableKind;
use crate::{FunctionType, Ty, TyKind, sum};

impl InferenceContext<'_> {
    /// Checks an expression whose value goes into a place of type `ty`.
    pub(super) fn check(&mut self, source: ExprId, ty: Ty) -> Ty {
        self.infer(source, Expected::Type(ty));
        self.coerce(source, ty)
    }

    /// Gives the type that the value then has.
    pub(super) fn coerce(&mut self, value: ExprId, to: Ty) -> Ty {
        if !self.try_coerce(value, to) {
            let mismatch = self.mismatch(self.blamed_site(value), to, self.ty(value));
            self.reject(value, mismatch);
        }
        self.ty(value)
    }

    /// Reports a value that does not fit its place, and gives it the error type there.
    pub(super) fn reject(&mut self, value: ExprId, error: hir::Diagnostic) {
        self.report(error);
        self.out.coercions.insert(value, Ty::error());
    }

    pub(super) fn try_coerce(&mut self, value: ExprId, to: Ty) -> bool {
        let from = self.progress_on(self.ty(value));
        self.place_presumptions();
        let earlier = self.out.presumptions.len();
        let coerced = self.at(self.site_of(value), |this| this.try_coerce_type(from, to));
        for at in earlier..self.out.presumptions.len() {
            self.out.presumptions[at].site = self.blamed_site(value);
        }
        self.out.coercions.extend(coerced.filter(|ty| *ty != from).map(|ty| (value, ty)));
        coerced.is_some()
    }

    /// Coerces a value that is no expression of the program, such as a default argument.
    pub(super) fn coerce_type(&mut self, from: Ty, to: Ty, site: Site) -> Ty {
        let from = self.progress_on(from);
        self.at(site, |this| this.try_coerce_type(from, to)).unwrap_or_else(|| {
            let mismatch = self.mismatch(site, to, from);
            self.fail(mismatch)
        })
    }

    /// The place of the expression that gives a block its value.
    pub(super) fn blamed_site(&self, mut value: ExprId) -> hir::Site {
        while let hir::ExprKind::Block(hir::Block { tail: Some(tail), .. })
        | hir::ExprKind::Try(hir::TryKind::Propagate, tail) = self.source.exprs[value].kind
        {
            value = tail;
        }
        self.site_of(value)
    }

    /// The type that a value has once it is coerced, which is `from` itself if nothing need be done.
    pub(super) fn try_coerce_type(&mut self, from: Ty, to: Ty) -> Option<Ty> {
        let to = self.shallow(to);
        match (from.kind(), to.kind()) {
            _ if from == to || from.is_never() => Some(from),
            (TyKind::Error, _) => self.unify(from, to).then_some(from),
            _ if let Some(slice) = self.as_byte_slice(from, to) => self.try_coerce_type(slice, to),
            (_, TyKind::Sum(_) | TyKind::Any(_))
                if self.solver.table.is_unknown(from)
                    && !sum::terms(to).iter().any(|it| it.is_variable()) =>
            {
                self.register(Obligation::Coerce { from, to });
                Some(to)
            }
            (_, TyKind::Sum(_) | TyKind::Any(_)) => self.admits(to, from).then(|| self.resolve(to)),
            (TyKind::Function(first), TyKind::Function(second)) if !self.unify(from, to) => {
                self.can_adapt(first, second).then_some(to)
            }
            _ => self.unify(from, to).then_some(from),
        }
    }

    /// The slice that an array of bytes becomes, if `to` takes a slice but no array (1.7.1).
    pub(super) fn as_byte_slice(&mut self, from: Ty, to: Ty) -> Option<Ty> {
        let TyKind::Array { element, .. } = from.kind() else { return None };
        let byte = Some(self.shallow(element)).filter(|it| *it == Ty::primitive(Primitive::U8))?;
        let wanted = self.expected_arguments(Expected::Type(to), LangItem::Slice)?;
        (self.expected_array(Expected::Type(to)).is_none() && self.unify(wanted[0], byte))
            .then(|| self.lang_type(LangItem::Slice, &[byte]))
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
            // A variable among the terms of `from` is bound only if that makes the two sums equal.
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

    /// A value that nothing gives a type, but for the sum that it goes into, has the only term besides `none` that its
    /// bounds allow, or else the whole sum.
    pub(super) fn default_coercion(&mut self, from: Ty, to: Ty) {
        if !self.solver.table.is_unknown(from) {
            return;
        }
        let to = self.shallow(to);
        let mut terms = sum::terms(to);
        terms.retain(|term| !term.is_none());
        if terms.len() > 1 {
            let bounds = self.waiting_bounds(from);
            terms.retain(|term| self.bounds_allow(&bounds, from, sum::unlayered(*term)));
        }
        self.unify(from, if let [only] = terms[..] { sum::unlayered(only) } else { to });
    }

    /// A function that throws less, never returns or is safe can be wrapped to fit (4.4.9). So can one with another
    /// bound, and [`crate::thread_safety`] then checks what the wrapper captures.
    fn can_adapt(&mut self, from: FunctionType, to: FunctionType) -> bool {
        let is_compatible = !from.is_c
            && !to.is_c
            && (to.is_unsafe || !from.is_unsafe)
            && self.solver.table.unify_all(from.params, to.params)
            && (self.shallow(from.result).is_never() || self.unify(from.result, to.result))
            && self.admits(to.throws, from.throws);
        if is_compatible {
            self.obligations.add_fallback(to.throws, Ty::never());
        }
        is_compatible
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
