//! Which terms of a sum the arms so far have taken, since that sets the type of what the next arm binds.

use rok_hir as hir;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Checker;
use crate::typed::{Arm, Pattern, PatternId, PatternKind};
use crate::{Ty, sum};

impl Checker<'_> {
    /// The terms of `ty` that the arms do not take whole, as a sum in which a lone layer keeps its wrapper.
    pub(super) fn uncovered(&self, ty: Ty, arms: &[Arm]) -> Ty {
        // A test for one type says nothing of the other terms.
        let (mut by_type, mut general) = (FxHashMap::<Ty, SmallVec<[PatternId; 2]>>::default(), vec![]);
        for arm in arms.iter().filter(|arm| arm.guard.is_none()) {
            match self.lone_tested_type(arm.pattern) {
                Some(tested) => by_type.entry(sum::unlayered(tested)).or_default().push(arm.pattern),
                None => general.push(arm.pattern),
            }
        }
        let mut remaining = sum::terms(self.resolve(ty));
        remaining.retain(|term| {
            let own = by_type.get(&sum::unlayered(*term)).into_iter().flatten();
            !self.covers(general.iter().chain(own).copied().collect(), *term)
        });
        if let [only] = remaining[..] { only } else { sum::sum_of(remaining) }
    }

    fn lone_tested_type(&self, pattern: PatternId) -> Option<Ty> {
        let PatternKind::TypeTest { inner, .. } = self.build.patterns[pattern].kind else { return None };
        Some(self.resolve(self.build.patterns[inner].ty)).filter(|it| !it.is_sum() && !it.is_any())
    }

    fn covers(&self, mut waiting: SmallVec<[PatternId; 4]>, term: Ty) -> bool {
        let mut variants = Vec::new();
        while let Some(pattern) = waiting.pop() {
            match &self.build.patterns[pattern].kind {
                _ if self.is_irrefutable(pattern) => return true,
                PatternKind::TypeTest { inner, layers } => {
                    let target = self.resolve(self.build.patterns[*inner].ty);
                    let takes = |member: &Ty| {
                        *member == term
                            || (member.is_any()
                                && crate::solve::Solver::new(self.db, self.environment)
                                    .fits_any(term, *member))
                    };
                    let takes_layer = !layers.is_empty() && target == sum::unlayered(term);
                    if takes_layer || target == term || sum::terms(target).iter().any(takes) {
                        waiting.push(*inner);
                    }
                }
                PatternKind::Variant { variant, fields }
                    if fields.iter().all(|(_, field)| self.is_irrefutable(*field)) =>
                {
                    variants.push(*variant)
                }
                kind @ (PatternKind::Or(_) | PatternKind::Binding { .. }) => {
                    kind.for_each_child(|child| waiting.push(child))
                }
                _ => {}
            }
        }
        !variants.is_empty() && (0..self.variant_count(term)).all(|variant| variants.contains(&variant))
    }

    fn variant_count(&self, ty: Ty) -> u32 {
        match self.shallow(ty).kind() {
            crate::TyKind::Adt(def, _) => hir::adt_data(self.db, def).variants.len() as u32,
            _ => 1,
        }
    }

    fn is_irrefutable(&self, pattern: PatternId) -> bool {
        let Pattern { kind, ty, .. } = &self.build.patterns[pattern];
        let mut all_within = true;
        kind.for_each_child(|child| all_within &= self.is_irrefutable(child));
        match kind {
            PatternKind::Wildcard
            | PatternKind::Error
            | PatternKind::Binding { .. }
            | PatternKind::Rest { .. } => all_within,
            PatternKind::Variant { .. } => all_within && self.variant_count(*ty) == 1,
            _ => false,
        }
    }
}
