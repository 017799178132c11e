//! Variables and parameters that nothing reads.

use rok_hir::{Body, DefId, DefKind, Diagnostic, ExprKind, Lint, LocalId, PatternId, PatternKind};

use super::UNUSED_VARIABLE;
use crate::Db;

pub(super) fn check(db: &dyn Db, owner: DefId, body: &Body) -> Vec<Diagnostic> {
    let mut uses = Uses { body, mentions: vec![0; body.locals.len()], writes: vec![0; body.locals.len()] };
    body.exprs.values().for_each(|expr| uses.expr(&expr.kind));
    for pattern in body.patterns.values() {
        if let PatternKind::TypeOrBinding { local, .. } = pattern.kind {
            uses.mention(local);
        }
    }
    if owner.kind(db) == DefKind::Function {
        uses.parameters(db, owner);
    }
    let unused = body.locals.iter().filter(|(id, local)| {
        let name = local.name.as_str();
        uses.mentions[index(*id)] == uses.writes[index(*id)] && !name.starts_with('_') && name != "self"
    });
    let warn = |(id, local): (LocalId, &rok_hir::Local)| {
        let what = if uses.writes[index(id)] == 0 { "never used" } else { "assigned but never read" };
        let warning = Diagnostic::warning(
            UNUSED_VARIABLE,
            local.site,
            format!("the variable `{}` is {what}", local.name),
        );
        Lint::UnusedVariables.apply(db, warning.help(format!("remove it, or name it `_{}`", local.name)))
    };
    unused.filter_map(warn).collect()
}

fn index(local: LocalId) -> usize {
    local.into_raw().into_u32() as usize
}

struct Uses<'a> {
    body: &'a Body,
    mentions: Vec<u32>,
    /// The mentions that are the whole left side of `=`.
    writes: Vec<u32>,
}

impl Uses<'_> {
    fn mention(&mut self, local: LocalId) {
        self.mentions[index(local)] += 1;
    }

    fn expr(&mut self, kind: &ExprKind) {
        match kind {
            ExprKind::Local(local) => self.mention(*local),
            ExprKind::Assign { place, op: None, .. } => {
                if let ExprKind::Local(local) = self.body.exprs[*place].kind {
                    self.writes[index(local)] += 1;
                }
            }
            ExprKind::Closure(closure) => {
                closure.ref_captures.iter().for_each(|(local, _)| self.mention(*local))
            }
            ExprKind::Using { pattern, .. } | ExprKind::For { pattern, is_ref: true, .. } => {
                self.has_effect(*pattern)
            }
            _ => {}
        }
    }

    fn has_effect(&mut self, pattern: PatternId) {
        match self.body.patterns[pattern].kind {
            PatternKind::Binding { local, .. } => self.mention(local),
            PatternKind::Typed { inner, .. } => self.has_effect(inner),
            _ => {}
        }
    }

    /// A trait fixes the parameters of its methods, and a write to a `ref` parameter reaches the caller.
    fn parameters(&mut self, db: &dyn Db, function: DefId) {
        let is_fixed = function.parent(db).is_some_and(|parent| match parent.kind(db) {
            DefKind::Impl => rok_hir::impl_data(db, parent).of_trait.is_some(),
            kind => kind == DefKind::Trait,
        });
        for (param, &local) in rok_hir::function_data(db, function).params.iter().zip(&self.body.params) {
            if is_fixed || (param.is_ref && self.writes[index(local)] > 0) {
                self.mention(local);
            }
        }
    }
}
