//! Code that has a plainer form.

use rok_hir::{self as hir, BinaryOp, Diagnostic, LangItem, Lint, Literal, PathRoot, Site, TypeRefKind};
use rustc_hash::FxHashMap;

use super::NEEDLESS;
use crate::typed::{self, ExprKind};
use crate::{Db, Ty, owning_trait};

pub(super) fn check(db: &dyn Db, written: &hir::Body, typed: &typed::Body) -> Vec<Diagnostic> {
    let mut warnings = vec![];
    let mut warn = |lint: Lint, site: Site, message: &str, help: &str| {
        warnings.extend(lint.apply(db, Diagnostic::warning(NEEDLESS, site, message).help(help)));
    };
    // `cfg!(..)` is a literal too, by now.
    let is_spelt = |id: hir::ExprId, literal: Literal, word: &str| {
        let hir::Expr { kind, site } = &written.exprs[id];
        *kind == hir::ExprKind::Literal(literal) && (site.end - site.start) as usize == word.len()
    };
    let is_truth =
        |id| is_spelt(id, Literal::Bool(true), "true") || is_spelt(id, Literal::Bool(false), "false");
    // Whether these are needless depends on their types.
    let mut suspects = FxHashMap::default();
    for hir::Expr { kind, site } in written.exprs.values() {
        match *kind {
            hir::ExprKind::While { condition, .. } if is_spelt(condition, Literal::Bool(true), "true") => {
                warn(
                    Lint::WhileTrue,
                    written.exprs[condition].site,
                    "this condition always holds",
                    "write `loop`",
                )
            }
            hir::ExprKind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), left, right) => {
                if [left, right].into_iter().any(|id| is_spelt(id, Literal::None, "none")) {
                    let help = if op == BinaryOp::Equal {
                        "write `value is none`"
                    } else {
                        "write `!(value is none)`"
                    };
                    warn(Lint::NoneComparison, *site, "this compares with `none`", help);
                } else if is_truth(left) || is_truth(right) {
                    suspects.insert(*site, Lint::BoolComparison);
                }
            }
            // An alias may stand for another type elsewhere, and a cast may be what gives a literal its type.
            hir::ExprKind::Cast(value, hir::TypeRef { kind: TypeRefKind::Path(ref to), .. })
                if matches!(to.root, PathRoot::Primitive(_))
                    && to.members.is_empty()
                    && !written.is_of_literals(value) =>
            {
                suspects.insert(*site, Lint::RedundantCast);
            }
            hir::ExprKind::MethodCall { name, .. } if name.as_str() == "clone" => {
                suspects.insert(*site, Lint::RedundantClone);
            }
            _ => {}
        }
    }
    let ty_of = |id: typed::ExprId| typed.exprs[id].ty;
    for typed::Expr { kind, ty, site } in typed.exprs.values().filter(|_| !suspects.is_empty()) {
        let Some(&lint) = suspects.get(site) else { continue };
        let is_clone =
            |def| owning_trait(db, def).is_some_and(|it| hir::lang_item_of(db, it) == Some(LangItem::Clone));
        match (lint, kind) {
            (Lint::BoolComparison, ExprKind::Binary(_, left, _)) if ty_of(*left) == Ty::bool() => {
                warn(lint, *site, "this compares a `bool` with a literal", "write `value` or `!value`")
            }
            (Lint::RedundantCast, ExprKind::Cast(value)) if ty_of(*value) == *ty => {
                warn(lint, *site, &format!("this value is already `{}`", ty.display(db)), "remove the cast")
            }
            (Lint::RedundantClone, ExprKind::Call { callee, .. })
                if ty.as_primitive().is_some() && is_clone(callee.def) =>
            {
                warn(
                    lint,
                    *site,
                    &format!("`{}` is copied without `clone`", ty.display(db)),
                    "remove the call",
                )
            }
            _ => {}
        }
    }
    warnings
}
