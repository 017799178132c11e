//! Code that hardly ever does what its writer meant.

use rok_hir::{
    self as hir, Diagnostic, ExprId, ExprKind, Lint, LocalId, PatternId, PatternKind, Site, Statement,
    TryKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::SUSPICIOUS;
use crate::inference::typed_local;
use crate::{Db, TyKind, typed};

struct Finder<'a> {
    db: &'a dyn Db,
    body: &'a hir::Body,
    warnings: Vec<Diagnostic>,
}

pub(super) fn check(db: &dyn Db, body: &hir::Body, typed: &typed::Body) -> Vec<Diagnostic> {
    let mut finder = Finder { db, body, warnings: vec![] };
    body.exprs.values().for_each(|expr| finder.expr(expr));
    finder.missing_prefixes();
    if !typed.has_errors {
        finder.unclosed_resources(typed);
    }
    finder.warnings
}

impl Finder<'_> {
    fn warn(&mut self, lint: Lint, site: Site, message: impl Into<String>, help: &str) {
        self.warnings.extend(lint.apply(self.db, Diagnostic::warning(SUSPICIOUS, site, message).help(help)));
    }

    fn expr(&mut self, hir::Expr { kind, site }: &hir::Expr) {
        let exprs = &self.body.exprs;
        match *kind {
            ExprKind::Binary(op, left, right)
                if op.is_comparison() && (self.is_nan(left) || self.is_nan(right)) =>
            {
                let message = format!("a comparison with NaN is always {}", op == hir::BinaryOp::NotEqual);
                self.warn(Lint::NanComparison, *site, message, "write `value.is_nan()`");
            }
            ExprKind::Assign { place, op: None, value } if self.is_same_place(place, value) => {
                self.warn(Lint::SelfAssignment, *site, "this assigns a place to itself", "remove it")
            }
            ExprKind::For { pattern, body, .. } if let ExprKind::Block(block) = &exprs[body].kind => {
                let names: FxHashSet<_> =
                    self.bound_by(pattern).iter().map(|it| self.body.locals[*it].name).collect();
                let declared: Vec<_> = lets(block).flat_map(|pattern| self.bound_by(pattern)).collect();
                for hir::Local { name, site } in declared.into_iter().map(|it| &self.body.locals[it]) {
                    if names.contains(name) {
                        let message = format!("this hides the loop's variable `{name}`");
                        self.warn(Lint::ShadowedLoopVar, *site, message, "choose another name");
                    }
                }
            }
            ExprKind::Block(ref block) => {
                for statement in &block.statements {
                    if let Statement::Expr(dropped) = *statement
                        && let hir::Expr { kind: ExprKind::Try(TryKind::OrNone, _), site } = exprs[dropped]
                    {
                        let help = "handle it with `catch`, or write `_ = try? ..;` to drop it on purpose";
                        self.warn(Lint::IgnoredError, site, "this drops an error unseen", help);
                    }
                }
            }
            _ => {}
        }
    }

    fn is_nan(&self, expr: ExprId) -> bool {
        matches!(&self.body.exprs[expr].kind, ExprKind::Path(hir::Path { root: hir::PathRoot::Primitive(_), members, .. })
            if members.last().is_some_and(|member| member.name.as_str() == "NAN"))
    }

    fn is_same_place(&self, first: ExprId, second: ExprId) -> bool {
        match (&self.body.exprs[first].kind, &self.body.exprs[second].kind) {
            (ExprKind::Local(first), ExprKind::Local(second)) => first == second,
            (ExprKind::Field { base, name, .. }, ExprKind::Field { base: other_base, name: other, .. }) => {
                name == other && self.is_same_place(*base, *other_base)
            }
            _ => false,
        }
    }

    /// The variables of a name or a tuple.
    fn bound_by(&self, pattern: PatternId) -> Vec<LocalId> {
        match &self.body.patterns[pattern].kind {
            PatternKind::Typed { inner, .. } => self.bound_by(*inner),
            PatternKind::Tuple(parts) => parts.elements.iter().flat_map(|it| self.bound_by(*it)).collect(),
            other => other.as_name().into_iter().collect(),
        }
    }

    /// A plain string with `{name}` in it, after a variable of that name has been declared.
    fn missing_prefixes(&mut self) {
        let mut declared_at: Option<FxHashMap<&str, u32>> = None;
        for hir::Expr { kind, site } in self.body.exprs.values() {
            let ExprKind::Literal(hir::Literal::Str(text)) = kind else { continue };
            // An included file is longer than the call that stands for it.
            let is_written = text.as_str().len() < (site.end - site.start) as usize;
            let holes =
                text.as_str().split('{').skip(1).filter_map(|rest| rest.split_once('}')?.0.split(':').next());
            let mut is_variable = |name: &&str| {
                let all =
                    || self.body.locals.values().rev().map(|it| (it.name.as_str(), it.site.start)).collect();
                declared_at.get_or_insert_with(all).get(name).is_some_and(|start| *start < site.start)
            };
            if let Some(name) = holes.take_while(|_| is_written).find(&mut is_variable) {
                let message = format!("`{{{name}}}` is plain text here, and not the variable");
                self.warn(Lint::MissingFPrefix, *site, message, "write `f` before the string");
            }
        }
    }

    /// A file or a folder in a `let` that is used only as a receiver, and never of `close`.
    fn unclosed_resources(&mut self, typed: &typed::Body) {
        let (db, body) = (self.db, self.body);
        let is_resource = |local: &LocalId| {
            matches!(typed.locals[typed_local(*local)].ty.kind(), TyKind::Adt(def, _)
                if def.is_in_stdlib(db) && ["File", "Dir", "ReadDir"].contains(&def.name(db).as_str()))
        };
        let blocks = body
            .exprs
            .values()
            .filter_map(|it| if let ExprKind::Block(block) = &it.kind { Some(block) } else { None });
        let variables = blocks.flat_map(lets).filter_map(|pattern| body.patterns[pattern].kind.as_name());
        // How often each is named, other than as such a receiver.
        let mut escapes: FxHashMap<LocalId, i32> = variables.filter(is_resource).map(|it| (it, 0)).collect();
        for expr in body.exprs.values() {
            let (named, change) = match expr.kind {
                ExprKind::MethodCall { receiver, name, .. } if name.as_str() != "close" => {
                    (&body.exprs[receiver], -1)
                }
                _ => (expr, 1),
            };
            if let ExprKind::Local(local) = named.kind {
                escapes.entry(local).and_modify(|count| *count += change);
            }
        }
        for (local, _) in escapes.into_iter().filter(|(_, count)| *count == 0) {
            let hir::Local { name, site } = body.locals[local];
            let help = format!("write `using {name} = .. {{ .. }}`");
            self.warn(Lint::UnclosedResource, site, format!("nothing closes `{name}`"), &help);
        }
    }
}

fn lets(block: &hir::Block) -> impl Iterator<Item = PatternId> {
    block
        .statements
        .iter()
        .filter_map(|it| if let Statement::Let { pattern, .. } = it { Some(*pattern) } else { None })
}
