//! The end of inference: every variable gets its type, or the place that lacks one is reported.

use rok_hir::{Diagnostic, Site};
use rustc_hash::FxHashMap;

use super::frame::Variable;
use super::pending::Task;
use super::{Checker, Hints};
use crate::typed::*;
use crate::{Ty, TyKind, codes, hatch_types};

impl Checker<'_> {
    /// Also gives what it learnt, if it needed a type too early.
    pub(super) fn finish(
        mut self,
        params: Vec<LocalId>,
        value: ExprId,
        result: Ty,
        throws: Ty,
    ) -> (Body, Hints) {
        self.solve_pending();
        let learnt_early =
            self.is_stuck.then(|| self.learnt()).filter(|learnt| learnt.len() > self.hints.variables.len());
        self.apply_fallbacks();
        if let Some(learnt) = learnt_early.or_else(|| self.is_stuck.then(|| self.learnt())) {
            self.hints.variables = learnt;
        }
        let had_errors = self.source.has_errors || self.diagnostics.iter().any(Diagnostic::is_error);
        let (result, throws) = (self.closed(result), self.closed(throws));
        let mut is_tainted = had_errors || result.has_error();
        if !had_errors {
            self.report_open_types();
        }
        is_tainted |= self.close_nodes();
        self.validate();
        if !is_tainted {
            self.check_rethrows(&params, value, throws);
        }
        let mut body = self.build.finish(params, value, result, throws, self.diagnostics);
        body.diagnostics.extend(hatch_types::check(self.db, &body));
        body.has_errors = is_tainted || body.diagnostics.iter().any(Diagnostic::is_error);
        (body, self.hints)
    }

    fn learnt(&self) -> FxHashMap<rok_hir::LocalId, Ty> {
        let types = self.variables.iter().filter_map(|(source, variable)| match variable {
            Variable::Local(local) => Some((source, self.resolve(self.build.locals[*local].ty))),
            Variable::Element { .. } => None,
        });
        types
            .filter(|(_, ty)| !ty.has_variables() && !ty.has_error())
            .chain(self.hints.variables.iter().map(|(source, ty)| (*source, *ty)))
            .collect()
    }

    /// The final form of a type. What is still open is an error.
    fn closed(&self, ty: Ty) -> Ty {
        Some(self.resolve(ty)).filter(|ty| !ty.has_variables()).unwrap_or_else(Ty::error)
    }

    /// Gives whether any node is in error.
    fn close_nodes(&mut self) -> bool {
        let table = &self.solver.table;
        let mut has_error = false;
        let mut close = |ty: Ty| {
            let ty = Some(table.resolve(ty)).filter(|ty| !ty.has_variables()).unwrap_or_else(Ty::error);
            has_error |= ty.has_error();
            ty
        };
        self.build.exprs.values_mut().for_each(|expr| expr.map_types(&mut close));
        self.build.patterns.values_mut().for_each(|pattern| pattern.map_types(&mut close));
        self.build.locals.values_mut().for_each(|local| local.ty = close(local.ty));
        has_error
    }

    fn report_open_types(&mut self) {
        let is_open = |ty: Ty| ty.has_variables() && self.resolve(ty).has_variables();
        let needed = |site: Site, what: String| {
            Diagnostic::error(
                codes::ANNOTATION_NEEDED,
                site,
                format!("type annotations needed: cannot infer {what}"),
            )
        };
        let variable =
            self.build.locals.values().find(|local| local.name.is_some() && is_open(local.ty)).and_then(
                |local| {
                    let (name, ty) = (local.name?, self.show(local.ty));
                    Some(
                        needed(local.site, format!("the type of `{name}`"))
                            .label(format!("this is `{ty}`"))
                            .help(match ty.as_str() {
                                "_" => format!("write its type after it, as in `{name}: i32`"),
                                _ => format!("write its type in full: `{name}: {ty}`"),
                            }),
                    )
                },
            );
        let expression = || {
            self.build.exprs.values().find_map(|expr| {
                let mut open = None;
                expr.clone().map_types(|ty| {
                    open = open.or(Some(ty).filter(|ty| is_open(*ty)));
                    ty
                });
                Some(match (&expr.kind, open?) {
                    (ExprKind::Call { callee, .. } | ExprKind::Function(callee), _) => {
                        let name = callee.def.name(self.db);
                        needed(expr.site, format!("the generic arguments of `{name}`")).help(format!(
                            "write them, as in `{name}::<..>`, or the type of where the value goes"
                        ))
                    }
                    (_, ty) => needed(expr.site, format!("the type `{}`", self.show(ty)))
                        .help("write the type of where the value goes"),
                })
            })
        };
        let undecided = || {
            self.pending.unfinished().into_iter().find_map(|(task, site)| match task {
                Task::Prove(crate::predicate::Predicate::Implements(it), _) => Some(needed(
                    site,
                    format!(
                        "which impl of `{}` for `{}` is meant",
                        self.show(it.as_bound()),
                        self.show(it.self_type())
                    ),
                )),
                Task::Prove(crate::predicate::Predicate::Equals(computed, _), _)
                    if !matches!(computed.kind(), TyKind::Projection(..)) =>
                {
                    Some(needed(site, format!("`{}`", self.show(computed))))
                }
                _ => None,
            })
        };
        let error = variable.or_else(expression).or_else(undecided);
        self.diagnostics.extend(error);
    }
}
