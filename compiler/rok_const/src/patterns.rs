//! Matches patterns, and moves values between sums.

use std::rc::Rc;

use rok_hir::BinaryOp;

use crate::arithmetic::holds;
use crate::datum::Datum;
use crate::{Failure, Frame, Machine, NEEDS_RUNTIME, Outcome, Stop};
use rok_types::sum::{self, Route};
use rok_types::typed::*;
use rok_types::{Ty, Tys};

impl<'db> Machine<'db> {
    /// Binds the pattern's variables as it goes.
    pub(crate) fn matches(
        &mut self,
        frame: &mut Frame<'db>,
        pattern: PatternId,
        value: &Datum,
    ) -> Outcome<bool> {
        let Pattern { kind, ty, site } = &frame.body.patterns[pattern];
        self.spend(usize::from(!matches!(kind, PatternKind::Binding { .. })), *site)?;
        let compares = |op, literal: &Literal| Ok(holds(op, value.compare(&Datum::literal(*literal, *ty))?));
        match kind {
            PatternKind::Wildcard => Ok(true),
            PatternKind::Binding { local, inner } => {
                *frame.local(*local) = value.clone();
                inner.map_or(Ok(true), |inner| self.matches(frame, inner, value))
            }
            PatternKind::Literal(literal) => compares(BinaryOp::Equal, literal),
            PatternKind::Range { start, end, is_inclusive } => {
                let below = if *is_inclusive { BinaryOp::LessOrEqual } else { BinaryOp::Less };
                Ok(compares(BinaryOp::GreaterOrEqual, start)? && compares(below, end)?)
            }
            PatternKind::Const(instance) => {
                Ok(holds(BinaryOp::Equal, value.compare(&self.constant(*instance, *site)?)?))
            }
            PatternKind::Variant { variant, .. } if *variant != value.variant() => Ok(false),
            PatternKind::Variant { fields, .. } => fields.iter().try_fold(true, |so_far, &(index, field)| {
                Ok(so_far && self.matches(frame, field, value.part(index as usize)?)?)
            }),
            PatternKind::Rest { local, start, end, inner } => {
                let rest = value.parts().get(*start as usize..*end as usize).ok_or(NEEDS_RUNTIME)?;
                *frame.local(*local) = Datum::aggregate(0, rest.to_vec());
                self.matches(frame, *inner, value)
            }
            PatternKind::TypeTest { inner, layers } => {
                let narrowed = self.route(value.clone(), *ty, frame.body.patterns[*inner].ty, *layers)?;
                narrowed.map_or(Ok(false), |narrowed| self.matches(frame, *inner, &narrowed))
            }
            PatternKind::Or(choices) => choices
                .iter()
                .try_fold(false, |so_far, &choice| Ok(so_far || self.matches(frame, choice, value)?)),
            PatternKind::Error => Err(Stop::Fail(Failure::Reported)),
        }
    }

    /// The value as a `to`, if it has a place there. Only the running program has `any` values.
    pub(crate) fn route(&mut self, value: Datum, from: Ty, to: Ty, layers: Tys) -> Outcome<Option<Datum>> {
        let (index, payload) = match value {
            Datum::Alternative(index, payload) => (index, payload),
            plain => (0, Rc::new(plain)),
        };
        let routes =
            self.routes.entry((from, to, layers)).or_insert_with(|| sum::routes(self.db, from, to, layers));
        match routes.get(index) {
            Some(&Route::To(target)) if to.is_sum() => Ok(Some(Datum::Alternative(target, payload))),
            Some(Route::To(_)) => Ok(Some(Rc::unwrap_or_clone(payload))),
            Some(Route::Absent) => Ok(None),
            _ => Err(NEEDS_RUNTIME),
        }
    }
}
