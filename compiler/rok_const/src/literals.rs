//! Runs the `const fn` handler of each literal that is made of constants, so that its panic is an error (6.5.8).

use rok_hir::{self as hir, DefId, Diagnostic, ExprKind, PathRoot, Site};
use rok_types::{Db, Instance, identity_args, instantiate};

use crate::{Failure, Frame, Machine, Stop, codes};

/// The program still calls the handler when it runs.
pub(crate) fn check_literals(db: &dyn Db, def: DefId) -> Vec<Diagnostic> {
    let (written, args) = (hir::body(db, def), identity_args(db, def));
    let is_checked =
        |expr: &&hir::Expr| has_const_handler(db, written, expr) && is_closed(written, &expr.kind);
    let mut sites: rustc_hash::FxHashSet<Site> =
        written.exprs.values().filter(is_checked).map(|it| it.site).collect();
    if sites.is_empty() || !args.is_empty() {
        return vec![];
    }
    let body = instantiate(db, Instance { def, args });
    let mut frame = Frame::new(body);
    // The first expression with a literal's site is the whole of it.
    let literals =
        body.reachable().into_iter().filter(|id| !body.has_errors && sites.remove(&body.exprs[*id].site));
    let errors = literals.filter_map(|id| match Machine::new(db).run(&mut frame, id) {
        Err(Stop::Fail(Failure::Error(error))) if [codes::PANIC, codes::ARITHMETIC].contains(&error.code) => {
            Some(*error)
        }
        Err(Stop::Throw(_, ty)) => {
            let message = format!("the handler of this literal throws a `{}`", ty.display(db));
            Some(Diagnostic::error(codes::PANIC, body.exprs[id].site, message))
        }
        _ => None,
    });
    errors.collect()
}

/// The callee that lowering makes for a handler has the place of the whole literal.
fn has_const_handler(db: &dyn Db, body: &hir::Body, expr: &hir::Expr) -> bool {
    let ExprKind::Call { callee, .. } = expr.kind else { return false };
    let ExprKind::Path(hir::Path { root: PathRoot::Def(handler), site, .. }) = body.exprs[callee].kind else {
        return false;
    };
    site == expr.site
        && handler.kind(db) == hir::DefKind::Function
        && hir::function_data(db, handler).is_const
}

fn is_closed(body: &hir::Body, kind: &ExprKind) -> bool {
    !matches!(kind, ExprKind::Local(_))
        && kind.children().into_iter().all(|it| is_closed(body, &body.exprs[it].kind))
}
