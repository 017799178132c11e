//! Checks that a `match` covers every value and has no dead arm, and that a `let` cannot fail.

mod shape;
mod usefulness;
mod witness;

use rok_diagnostics::Code;
use rok_hir::{DefId, Diagnostic, Site};
use rustc_hash::FxHashSet;
use shape::Shapes;
use usefulness::{Report, analyse};

use crate::generics::has_untyped_params;
use crate::typed::{Arm, Body, ExprKind, PatternId, PatternKind};
use crate::{Db, Ty};

/// A `match` has no arm for some value.
pub const NOT_EXHAUSTIVE: Code = Code(550);
/// Earlier arms take every value that an arm could.
pub const UNREACHABLE_ARM: Code = Code(551);
/// A pattern that must always match can fail.
pub const REFUTABLE: Code = Code(552);

/// `body` is the typed body of `owner`, and has no errors.
pub(crate) fn check(db: &dyn Db, owner: DefId, body: &Body) -> Vec<Diagnostic> {
    let exprs = rok_hir::body(db, owner).exprs.values();
    let is_match = |expr: &&rok_hir::Expr| matches!(expr.kind, rok_hir::ExprKind::Match { .. });
    let mut written: FxHashSet<Site> = exprs.filter(is_match).map(|expr| expr.site).collect();
    let mut checker = Checker { db, owner, body, shapes: Shapes::new(db, owner, body), diagnostics: vec![] };
    for id in body.reachable() {
        let expr = &body.exprs[id];
        match &expr.kind {
            ExprKind::Match { scrutinee, arms } if written.remove(&expr.site) => {
                checker.arms(
                    arms,
                    body.exprs[*scrutinee].ty,
                    Site { end: body.exprs[*scrutinee].site.end, ..expr.site },
                );
            }
            ExprKind::Let { pattern, .. } => checker.irrefutable(*pattern),
            _ => {}
        }
    }
    checker.diagnostics
}

/// Whether no value can fail a pattern of `body`, which is the typed body of `owner`.
pub(crate) fn always_matches(db: &dyn Db, owner: DefId, body: &Body, pattern: PatternId) -> bool {
    let mut shapes = Shapes::new(db, owner, body);
    let arms = [(shapes.of(pattern), false)];
    analyse(&mut shapes, &arms, body.patterns[pattern].ty).is_some_and(|report| report.missing.is_empty())
}

struct Checker<'a> {
    db: &'a dyn Db,
    owner: DefId,
    body: &'a Body,
    shapes: Shapes<'a>,
    diagnostics: Vec<Diagnostic>,
}

impl Checker<'_> {
    fn analyse(
        &mut self,
        arms: impl Iterator<Item = (PatternId, bool)>,
        ty: Ty,
        site: Site,
    ) -> Option<Report> {
        let arms: Vec<_> = arms.map(|(pattern, has_guard)| (self.shapes.of(pattern), has_guard)).collect();
        let report = analyse(&mut self.shapes, &arms, ty);
        if report.is_none() && !arms.iter().any(|(shape, has_guard)| shape.is_wildcard() && !has_guard) {
            let error = Diagnostic::error(Code::LIMIT, site, "these patterns are too complex to check");
            self.diagnostics.push(error.help("end the `match` with a `_` arm, or split it"));
        }
        report
    }

    fn arms(&mut self, arms: &[Arm], scrutinee: Ty, site: Site) {
        let ty = arms.first().map_or(scrutinee, |arm| self.body.patterns[arm.pattern].ty);
        let rows = arms.iter().map(|arm| (arm.pattern, arm.guard.is_some()));
        let Some(report) = self.analyse(rows, ty, site) else { return };
        if !report.missing.is_empty() {
            let missing = witness::list(self.db, &report.missing);
            let error =
                Diagnostic::error(NOT_EXHAUSTIVE, site, format!("this `match` does not cover {missing}"));
            let help = match report.missing.iter().any(witness::Witness::has_open_type) {
                true => "add a `_` arm: literals, ranges and tests of an `any` never cover a whole type",
                false => "add an arm for each, or a `_` arm",
            };
            let has_guard = arms.iter().any(|arm| arm.guard.is_some());
            self.diagnostics.push(
                if has_guard { error.note("an arm with a guard covers nothing") } else { error }.help(help),
            );
        }
        // A function with untyped parameters is checked per instance, and another instance may reach the arm.
        if !has_untyped_params(self.db, self.owner) && !ty.is_never() {
            self.unreachable(arms, &report.is_reachable);
        }
    }

    fn unreachable(&mut self, arms: &[Arm], is_reachable: &[bool]) {
        let pattern = |arm: &Arm| &self.body.patterns[arm.pattern];
        let binds_all = |arm: &Arm| {
            arm.guard.is_none() && matches!(pattern(arm).kind, PatternKind::Binding { inner: None, .. })
        };
        let catch_all = arms.iter().position(binds_all);
        for (index, arm) in arms.iter().enumerate().filter(|(index, _)| !is_reachable[*index]) {
            let mut error = Diagnostic::error(UNREACHABLE_ARM, pattern(arm).site, "this arm is unreachable")
                .label("no value gets past the arms above and matches this");
            if let Some(first) = catch_all.filter(|first| *first < index) {
                error = error
                    .also(pattern(&arms[first]).site, "this is a new variable, which matches every value");
            }
            self.diagnostics.push(error.help("remove it, or move it up"));
        }
    }

    fn irrefutable(&mut self, id: PatternId) {
        let pattern = &self.body.patterns[id];
        if matches!(pattern.kind, PatternKind::Wildcard | PatternKind::Binding { inner: None, .. }) {
            return;
        }
        let report = self.analyse([(id, false)].into_iter(), pattern.ty, pattern.site);
        if let Some(report) = report.filter(|report| !report.missing.is_empty()) {
            let message = format!(
                "this pattern is refutable: it does not cover {}",
                witness::list(self.db, &report.missing)
            );
            let help = "a pattern that can fail needs `let .. else`, `if let` or `match`";
            self.diagnostics.push(Diagnostic::error(REFUTABLE, pattern.site, message).help(help));
        }
    }
}
