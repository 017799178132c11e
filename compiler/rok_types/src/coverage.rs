//! Which terms of a sum the arms so far have taken, since that sets the type of what the next arm binds.

use la_arena::Arena;
use rok_hir::{self as hir, DefId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::solve::Table;
use crate::typed::{Pattern, PatternId, PatternKind};
use crate::{Db, Ty, sum};

pub(crate) struct Coverage<'a> {
    pub db: &'a dyn Db,
    /// The item whose bounds hold.
    pub environment: DefId,
    pub patterns: &'a Arena<Pattern>,
    /// The inference variables that the patterns' types may have.
    pub table: &'a Table,
}

impl Coverage<'_> {
    /// The terms of `ty` that the arms do not take whole, as a sum in which a lone layer keeps its wrapper.
    /// `arms` are the patterns of those with no guard.
    pub fn uncovered(&self, ty: Ty, arms: &[PatternId]) -> Ty {
        // A test for one type says nothing of the other terms.
        let (mut by_type, mut general) = (FxHashMap::<Ty, SmallVec<[PatternId; 2]>>::default(), vec![]);
        for &pattern in arms {
            match self.lone_tested_type(pattern) {
                Some(tested) => by_type.entry(sum::unlayered(tested)).or_default().push(pattern),
                None => general.push(pattern),
            }
        }
        let mut remaining = sum::terms(self.table.resolve(ty));
        remaining.retain(|term| {
            let own = by_type.get(&sum::unlayered(*term)).into_iter().flatten();
            !self.covers(general.iter().chain(own).copied().collect(), *term)
        });
        if let [only] = remaining[..] { only } else { sum::sum_of(remaining) }
    }

    fn lone_tested_type(&self, pattern: PatternId) -> Option<Ty> {
        let PatternKind::TypeTest { inner, .. } = self.patterns[pattern].kind else { return None };
        Some(self.table.resolve(self.patterns[inner].ty)).filter(|it| !it.is_sum() && !it.is_any())
    }

    fn covers(&self, mut waiting: SmallVec<[PatternId; 4]>, term: Ty) -> bool {
        let mut variants = Vec::new();
        while let Some(pattern) = waiting.pop() {
            match &self.patterns[pattern].kind {
                _ if self.is_irrefutable(pattern) => return true,
                PatternKind::TypeTest { inner, layers } => {
                    let target = self.table.resolve(self.patterns[*inner].ty);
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
        match self.table.shallow(ty).kind() {
            crate::TyKind::Adt(def, _) => hir::adt_data(self.db, def).variants.len() as u32,
            _ => 1,
        }
    }

    fn is_irrefutable(&self, pattern: PatternId) -> bool {
        let Pattern { kind, ty, .. } = &self.patterns[pattern];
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
