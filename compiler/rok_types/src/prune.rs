//! Drops the branches that the generic arguments of an instance rule out, before anything in them is computed.
//!
//! So `f::<{ N - 1 }>()` may follow `if N == 0 { return; }`, and an op may stand in a branch for some shapes only.

use rok_hir::{BinaryOp, DefKind, Site, UnaryOp};
use rustc_hash::FxHashSet;

use crate::constant::{self, Value};
use crate::instance::normalized;
use crate::typed::*;
use crate::{Db, Ty, TyKind, Tys};

pub(crate) fn prune_branches(db: &dyn Db, body: &mut Body, args: Tys) {
    if args.is_empty() {
        return;
    }
    let mut pruner = Pruner { db, body, args, dropped: vec![] };
    let (mut waiting, mut kept) = (vec![pruner.body.value], FxHashSet::default());
    while let Some(next) = waiting.pop() {
        if kept.insert(next) {
            pruner.prune(next);
            pruner.body.exprs[next].kind.for_each_child(|child| waiting.push(child));
        }
    }
    let dropped = pruner.dropped;
    if dropped.is_empty() {
        return;
    }
    let is_dropped = |site: Site| dropped.iter().any(|outer| outer.contains(site));
    for (_, expr) in body.exprs.iter_mut().filter(|(id, _)| !kept.contains(id)) {
        (expr.kind, expr.ty) = (block(None), Ty::unit());
    }
    for pattern in body.patterns.values_mut().filter(|pattern| is_dropped(pattern.site)) {
        (pattern.kind, pattern.ty) = (PatternKind::Wildcard, Ty::unit());
    }
    body.locals.values_mut().filter(|local| is_dropped(local.site)).for_each(|local| local.ty = Ty::unit());
    body.presumptions.retain(|presumption| !is_dropped(presumption.site));
}

fn block(tail: Option<ExprId>) -> ExprKind {
    ExprKind::Block { label: None, statements: vec![], tail }
}

struct Pruner<'a> {
    db: &'a dyn Db,
    body: &'a mut Body,
    args: Tys,
    dropped: Vec<Site>,
}

impl Pruner<'_> {
    fn prune(&mut self, id: ExprId) {
        match &self.body.exprs[id].kind {
            ExprKind::If { .. } => {
                let Some((taken, other)) = self.branches(id) else { return };
                self.drop(other);
                self.body.exprs[id].kind = block(taken);
            }
            ExprKind::Block { label, statements, tail } => {
                let Some(last) = statements.iter().position(|statement| self.leaves(*statement)) else {
                    return;
                };
                let (label, rest) =
                    (*label, statements[last + 1..].iter().chain(tail).copied().collect::<Vec<_>>());
                let (exit, statements) = (statements[last], statements[..last].to_vec());
                self.drop(rest);
                self.body.exprs[exit].ty = Ty::never();
                self.body.exprs[id].kind = ExprKind::Block { label, statements, tail: Some(exit) };
            }
            _ => {}
        }
    }

    fn drop(&mut self, exprs: impl IntoIterator<Item = ExprId>) {
        self.dropped.extend(exprs.into_iter().map(|expr| self.body.exprs[expr].site));
    }

    /// Whether it is an `if` that always takes a branch which does not come back.
    fn leaves(&self, id: ExprId) -> bool {
        let taken = self.branches(id).and_then(|(taken, _)| taken);
        taken.is_some_and(|taken| self.body.exprs[taken].ty.is_never() || self.leaves(taken))
    }

    /// The branch that an `if` takes, and the one that it does not, where the instance decides that.
    fn branches(&self, id: ExprId) -> Option<(Option<ExprId>, Option<ExprId>)> {
        let ExprKind::If { condition, then, otherwise } = self.body.exprs[id].kind else { return None };
        Some(if self.value(condition)? == 1 { (Some(then), otherwise) } else { (otherwise, Some(then)) })
    }

    /// An integer, or a `bool` as 0 or 1, that literals, constants and comparisons give.
    fn value(&self, id: ExprId) -> Option<i128> {
        let Expr { ref kind, ty, site } = self.body.exprs[id];
        let concrete = |ty: Ty| normalized(self.db, ty.substitute(&self.args));
        Some(match *kind {
            ExprKind::Literal(Literal::Integer(value)) if ty.as_primitive()?.is_integer() => value,
            ExprKind::Literal(Literal::Bool(value)) => value.into(),
            ExprKind::TypeConstant(constant) => match concrete(constant).kind() {
                TyKind::Integer(value) => value,
                TyKind::Bool(value) => value.into(),
                _ => return None,
            },
            // Code that a constant runs may be what this very constant is waiting for.
            ExprKind::Const(Instance { def, args }) if !self.may_be_constant(site) => {
                match constant::evaluate(self.db, Instance { def, args: args.map(concrete) }).ok()? {
                    Value::Integer(value) => value,
                    Value::Bool(value) => value.into(),
                    _ => return None,
                }
            }
            ExprKind::Unary(UnaryOp::Not, operand) if ty == Ty::bool() => 1 - self.value(operand)?,
            ExprKind::Binary(op, left, right) if ty == Ty::bool() => match (op, self.value(left)?) {
                (BinaryOp::And, 0) => 0,
                (BinaryOp::Or, 1) => 1,
                (BinaryOp::And | BinaryOp::Or, _) => self.value(right)?,
                (_, left) => compare(op, left, self.value(right)?)?.into(),
            },
            _ => return None,
        })
    }

    fn may_be_constant(&self, site: Site) -> bool {
        site.def.kind(self.db) != DefKind::Function
            || site.def.is_in_stdlib(self.db)
            || rok_hir::function_data(self.db, site.def).is_const
    }
}

fn compare(op: BinaryOp, left: i128, right: i128) -> Option<bool> {
    Some(match op {
        BinaryOp::Equal => left == right,
        BinaryOp::NotEqual => left != right,
        BinaryOp::Less => left < right,
        BinaryOp::LessOrEqual => left <= right,
        BinaryOp::Greater => left > right,
        BinaryOp::GreaterOrEqual => left >= right,
        _ => return None,
    })
}
