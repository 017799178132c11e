//! Statements that follow a jump, or a call of a function that never returns.

use rok_hir::{
    Block, Body, DefKind, Diagnostic, ExprId, ExprKind, Lint, Path, PathRoot, Statement, TypeRefKind,
};

use super::UNREACHABLE_CODE;
use crate::Db;

pub(super) fn check(db: &dyn Db, body: &Body) -> Vec<Diagnostic> {
    let blocks = body.exprs.values().filter_map(|expr| match &expr.kind {
        ExprKind::Block(block) => Some(block),
        _ => None,
    });
    blocks.filter_map(|block| after_jump(db, body, block)).collect()
}

fn after_jump(db: &dyn Db, body: &Body, block: &Block) -> Option<Diagnostic> {
    let mut statements = block.statements.iter();
    let jump = statements.find_map(|statement| match statement {
        Statement::Expr(expr) if diverges(db, body, *expr) => Some(*expr),
        _ => None,
    })?;
    let site = match statements.next() {
        Some(Statement::Let { pattern, .. }) => body.patterns[*pattern].site,
        Some(Statement::Expr(expr) | Statement::Bare(expr)) => body.exprs[*expr].site,
        None => body.exprs[block.tail?].site,
    };
    let warning = Diagnostic::warning(UNREACHABLE_CODE, site, "unreachable code");
    Lint::UnreachableCode.apply(db, warning.also(body.exprs[jump].site, "nothing runs after this"))
}

fn diverges(db: &dyn Db, body: &Body, expr: ExprId) -> bool {
    match &body.exprs[expr].kind {
        ExprKind::Return(_) | ExprKind::Break { .. } | ExprKind::Continue { .. } | ExprKind::Throw(_) => true,
        ExprKind::Call { callee, .. } => match body.exprs[*callee].kind {
            ExprKind::Path(Path { root: PathRoot::Def(def), .. }) if def.kind(db) == DefKind::Function => {
                let data = rok_hir::function_data(db, def);
                !data.is_async && data.result.as_ref().is_some_and(|result| result.kind == TypeRefKind::Never)
            }
            _ => false,
        },
        _ => false,
    }
}
