//! The end of inference: every variable gets its type, or the place that lacks one is reported.

use rok_hir::{Diagnostic, ExprId, Site};

use super::InferenceContext;
use super::obligations::Obligation;
use crate::inference::{Call, CallKind, Callee, Resolution};
use crate::predicate::Predicate;
use crate::{Ty, TyKind, codes};

impl InferenceContext<'_> {
    pub(super) fn finish(&mut self) {
        self.solve_pending();
        // What the program says of a variable is a better hint than a default, which the next run may not need.
        let has_hints = self.hint_variables();
        self.apply_fallbacks();
        if !has_hints {
            self.hint_variables();
        }
        self.place_presumptions();
        let had_errors = self.source.has_errors || self.out.diagnostics.iter().any(Diagnostic::is_error);
        let (table, out) = (&self.solver.table, &mut self.out);
        let (mut has_errors, mut first_open) = (had_errors, None);
        let mut close = |expr: Option<ExprId>, ty: Ty| {
            let ty = table.resolve(ty);
            if let Some(expr) =
                expr.filter(|expr| ty.has_variables() && first_open.is_none_or(|(it, _)| *expr < it))
            {
                first_open = Some((expr, ty));
            }
            has_errors |= ty.has_error() || ty.has_variables();
            if ty.has_variables() { Ty::error() } else { ty }
        };
        let open_local =
            out.locals.iter().map(|(id, ty)| (id, table.resolve(*ty))).find(|it| it.1.has_variables());
        // The path that names a callee has no type of its own. Its call is blamed instead.
        let typed = out.types.clone();
        out.map_expr_types(|expr, ty| close(typed.contains_idx(expr).then_some(expr), ty));
        out.resolved_patterns.values_mut().for_each(|pattern| pattern.map_types(|ty| close(None, ty)));
        out.locals.values_mut().for_each(|ty| *ty = close(None, *ty));
        out.presumptions.iter_mut().for_each(|it| it.sides = it.sides.map(|ty| table.resolve_fully(ty)));
        (out.result, out.throws) = (close(None, out.result), table.resolve_fully(out.throws));
        let error = open_local.map(|(local, ty)| self.open_variable(local, ty));
        let error = error.or_else(|| first_open.map(|(expr, ty)| self.open_expression(expr, ty)));
        let error = error.or_else(|| self.undecided_obligation()).filter(|_| !had_errors);
        self.out.has_errors = has_errors || error.is_some();
        self.out.diagnostics.extend(error);
    }

    /// If a type was needed too early, keeps the types that variables have by now. Gives whether any is new.
    fn hint_variables(&mut self) -> bool {
        if !self.hints.is_stalled() {
            return false;
        }
        let types = self.out.locals.iter().map(|(local, ty)| (local, self.solver.table.resolve(*ty)));
        let known = types.filter(|(_, ty)| !ty.has_variables() && !ty.has_error());
        known.filter(|(local, ty)| self.hints.add_variable(*local, *ty)).count() > 0
    }

    fn open_variable(&self, local: rok_hir::LocalId, ty: Ty) -> Diagnostic {
        let (rok_hir::Local { name, site }, ty) = (&self.source.locals[local], self.show(ty));
        cannot_infer(*site, format!("the type of `{name}`")).label(format!("this is `{ty}`")).help(
            match ty.as_str() {
                "_" => format!("write its type after it, as in `{name}: i32`"),
                _ => format!("write its type in full: `{name}: {ty}`"),
            },
        )
    }

    fn open_expression(&self, expr: ExprId, ty: Ty) -> Diagnostic {
        let site = self.site_of(expr);
        match (self.out.calls.get(&(expr, CallKind::Direct)), self.out.resolution(expr)) {
            (Some(&Call { callee: Callee::Function(function), .. }), _)
            | (_, Some(Resolution::Function(function))) => {
                let name = function.def.name(self.db);
                cannot_infer(site, format!("the generic arguments of `{name}`"))
                    .help(format!("write them, as in `{name}::<..>`, or the type of where the value goes"))
            }
            _ => cannot_infer(site, format!("the type `{}`", self.show(ty)))
                .help("write the type of where the value goes"),
        }
    }

    fn undecided_obligation(&self) -> Option<Diagnostic> {
        self.obligations.undecided().find_map(|(obligation, site)| match obligation {
            Obligation::Prove(Predicate::Implements(it), _) => {
                let (bound, ty) = (self.show(it.as_bound()), self.show(it.self_type()));
                Some(cannot_infer(site, format!("which impl of `{bound}` for `{ty}` is meant")))
            }
            Obligation::Prove(Predicate::Equals(computed, _), _)
                if !matches!(computed.kind(), TyKind::Projection(..)) =>
            {
                Some(cannot_infer(site, format!("`{}`", self.show(computed))))
            }
            _ => None,
        })
    }
}

fn cannot_infer(site: Site, what: String) -> Diagnostic {
    Diagnostic::error(codes::ANNOTATION_NEEDED, site, format!("type annotations needed: cannot infer {what}"))
}
