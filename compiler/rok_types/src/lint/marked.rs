//! Uses of items that are marked `#[deprecated]` or `#[must_use]`.

use rok_hir::{DefId, DefKind, Diagnostic, Lint, Name, PathRoot, Site, Statement, TypeRefKind};
use rustc_hash::FxHashSet;

use super::{DEPRECATED, UNUSED_RESULT};
use crate::typed::{Body, Expr, ExprKind};
use crate::{Db, TyKind};

pub(super) fn check(db: &dyn Db, owner: DefId, written: &rok_hir::Body, typed: &Body) -> Vec<Diagnostic> {
    let dropped = dropped_calls(written);
    let mut warnings = vec![];
    for expr in typed.reachable().into_iter().map(|id| &typed.exprs[id]) {
        let used = match (&expr.kind, expr.ty.kind()) {
            (ExprKind::Call { callee: it, .. } | ExprKind::Function(it) | ExprKind::Const(it), _) => it.def,
            (ExprKind::Static(def), _) => *def,
            (ExprKind::Construct { .. }, TyKind::Adt(def, _)) => def,
            _ => continue,
        };
        warnings.extend(deprecated_use(db, used, owner, expr.site));
        if dropped.contains(&expr.site) {
            warnings.extend(unused_result(db, used, expr));
        }
    }
    warnings
}

/// The warning for naming `used` in `user`. A deprecated item and its own impls may name it freely.
pub(crate) fn deprecated_use(db: &dyn Db, used: DefId, user: DefId, site: Site) -> Option<Diagnostic> {
    let advice = used.attributes(db).deprecated?;
    let is_impl_of_it = |def: DefId| {
        def.kind(db) == DefKind::Impl
            && matches!(&rok_hir::impl_data(db, def).self_type.kind, TypeRefKind::Path(it) if it.root == PathRoot::Def(used))
    };
    if !user.is_local(db)
        || user.ancestors(db).any(|def| def.attributes(db).deprecated.is_some() || is_impl_of_it(def))
    {
        return None;
    }
    let message = with_advice(format!("`{}` is deprecated", used.name(db)), advice);
    Lint::Deprecated.apply(db, Diagnostic::warning(DEPRECATED, site, message))
}

fn unused_result(db: &dyn Db, callee: DefId, call: &Expr) -> Option<Diagnostic> {
    let of_type =
        || if let TyKind::Adt(def, _) = call.ty.kind() { def.attributes(db).must_use } else { None };
    let advice = callee.attributes(db).must_use.or_else(of_type)?;
    let message = with_advice(format!("the result of `{}` must be used", callee.name(db)), advice);
    let warning = Diagnostic::warning(UNUSED_RESULT, call.site, message);
    Lint::UnusedMustUse.apply(db, warning.help("to drop it on purpose, write `_ = ..;`"))
}

fn with_advice(message: String, advice: Name) -> String {
    if advice.as_str().is_empty() { message } else { format!("{message}: {advice}") }
}

/// The sites of the calls that are whole statements.
fn dropped_calls(body: &rok_hir::Body) -> FxHashSet<Site> {
    let statements = body.exprs.values().flat_map(|expr| match &expr.kind {
        rok_hir::ExprKind::Block(block) => &block.statements[..],
        _ => &[],
    });
    let call_in = |statement: &Statement| {
        let Statement::Expr(expr) = *statement else { return None };
        let call = if let rok_hir::ExprKind::Try(_, inner) = body.exprs[expr].kind { inner } else { expr };
        let is_call = matches!(
            body.exprs[call].kind,
            rok_hir::ExprKind::Call { .. } | rok_hir::ExprKind::MethodCall { .. }
        );
        is_call.then_some(body.exprs[call].site)
    };
    statements.filter_map(call_in).collect()
}
