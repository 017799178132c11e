//! Tests that cannot fail: the pattern of an `if let`, a `while let` or a `let .. else`, and `is` in a condition.

use rok_hir::{self as hir, BinaryOp, DefId, Diagnostic, Lint, Site};
use rustc_hash::FxHashMap;

use super::IRREFUTABLE;
use crate::exhaustiveness::always_matches;
use crate::typed::{Body, ExprId, ExprKind, PatternId, PatternKind};
use crate::{Db, Ty, sum};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Test {
    If,
    While,
    LetElse,
    Is,
}

pub(super) fn check(db: &dyn Db, owner: DefId, written: &hir::Body, typed: &Body) -> Vec<Diagnostic> {
    let mut tests = written_tests(written);
    let warn = |id: ExprId| {
        let ExprKind::Matches { pattern, .. } = typed.exprs[id].kind else { return None };
        let site = typed.exprs[id].site;
        let (test, _) = tests.remove(&site)?;
        let ty = Some(typed.patterns[pattern].ty).filter(|ty| !ty.is_never())?;
        let present = sum::without_none(ty).filter(|_| binds_whole(typed, pattern));
        let is_suspect = test != Test::Is || !ty.has_params();
        (is_suspect && always_matches(db, owner, typed, pattern)).then(|| warning(db, test, site, present))?
    };
    typed.reachable().into_iter().filter_map(warn).collect()
}

/// A body with untyped parameters has types only for each call, but a plain name matches whatever they are.
pub(super) fn check_untyped(db: &dyn Db, written: &hir::Body) -> Vec<Diagnostic> {
    let is_plain = |pattern: hir::PatternId| {
        matches!(
            written.patterns[pattern].kind,
            hir::PatternKind::Wildcard | hir::PatternKind::Binding { inner: None, .. }
        )
    };
    let tests = written_tests(written).into_iter();
    let certain = tests.filter(|(_, (_, pattern))| pattern.is_some_and(is_plain));
    certain.filter_map(|(site, (test, _))| warning(db, test, site, None)).collect()
}

/// By the place of the typed test. Each has its pattern, unless a written type is part of the test.
fn written_tests(body: &hir::Body) -> FxHashMap<Site, (Test, Option<hir::PatternId>)> {
    let mut tests = FxHashMap::default();
    for expr in body.exprs.values() {
        let (condition, test) = match &expr.kind {
            hir::ExprKind::If { condition, .. } => (*condition, Test::If),
            hir::ExprKind::While { condition, .. } => (*condition, Test::While),
            hir::ExprKind::Block(block) => {
                for statement in &block.statements {
                    if let hir::Statement::Let { pattern, ty, otherwise: Some(_), .. } = statement {
                        tests.insert(
                            body.patterns[*pattern].site,
                            (Test::LetElse, ty.is_none().then_some(*pattern)),
                        );
                    }
                }
                continue;
            }
            _ => continue,
        };
        // Outside a condition, `is` may be meant as a question about the static type (2.2.5).
        let mut terms = vec![condition];
        while let Some(term) = terms.pop() {
            let hir::Expr { ref kind, site } = body.exprs[term];
            match *kind {
                hir::ExprKind::Let { pattern, .. } => _ = tests.insert(site, (test, Some(pattern))),
                hir::ExprKind::Is(..) => _ = tests.insert(site, (Test::Is, None)),
                hir::ExprKind::Binary(BinaryOp::And | BinaryOp::Or, left, right) => {
                    terms.extend([left, right])
                }
                hir::ExprKind::Unary(_, operand) => terms.push(operand),
                _ => {}
            }
        }
    }
    tests
}

fn binds_whole(body: &Body, pattern: PatternId) -> bool {
    matches!(body.patterns[pattern].kind, PatternKind::Binding { inner: None, .. } | PatternKind::Wildcard)
}

/// `present` is the type without `none`, where a plain name takes an optional value.
fn warning(db: &dyn Db, test: Test, site: Site, present: Option<Ty>) -> Option<Diagnostic> {
    let (message, otherwise) = match test {
        Test::If => ("this pattern always matches, so it tests nothing", "write a plain `let`"),
        Test::While => {
            ("this pattern always matches, so it never ends the loop", "write `loop` and a plain `let`")
        }
        Test::LetElse => ("this pattern always matches, so the `else` never runs", "remove the `else`"),
        Test::Is => ("this test is always true", "remove it"),
    };
    let help = present.map_or(otherwise.to_owned(), |ty| {
        format!("a name alone matches `none` too: to leave that out, write `: {}` after it", ty.display(db))
    });
    Lint::IrrefutableLetPatterns.apply(db, Diagnostic::warning(IRREFUTABLE, site, message).help(help))
}
