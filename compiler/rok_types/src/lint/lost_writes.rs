//! A write to a field of a copy, direct or by a method, that nothing reads afterwards (2.3.8).
//!
//! One walk in the order of evaluation stamps each binding, read and write with a time. A read anywhere in a
//! loop comes after a write in that loop, if the variable outlives an iteration.

use rok_hir::{DefId, DefKind, Diagnostic, Lint};
use rustc_hash::FxHashMap;

use super::LOST_WRITE;
use crate::typed::{Body, ExprId, ExprKind, LocalId, PatternId, PatternKind};
use crate::{Db, TyKind};

pub(super) fn check(db: &dyn Db, owner: DefId, body: &Body) -> Vec<Diagnostic> {
    let mut walk = Walk {
        db,
        body,
        time: 1,
        bound_at: FxHashMap::default(),
        last_read: FxHashMap::default(),
        loops: vec![],
        writes: vec![],
    };
    walk.expr(body.value);
    if owner.kind(db) == DefKind::Function {
        let params = rok_hir::function_data(db, owner).params.iter().zip(&body.params);
        walk.last_read.extend(params.filter(|(param, _)| param.is_ref).map(|(_, local)| (*local, u32::MAX)));
    }
    let is_lost =
        |write: &&Write| walk.last_read.get(&write.local).is_none_or(|read| *read < write.seen_from);
    walk.writes.iter().filter(is_lost).filter_map(|write| warning(db, body, write)).collect()
}

struct Write {
    local: LocalId,
    /// The field that is assigned, or the call that changes its receiver.
    place: ExprId,
    /// The earliest time of a read that could see it.
    seen_from: u32,
}

struct Walk<'a> {
    db: &'a dyn Db,
    body: &'a Body,
    time: u32,
    bound_at: FxHashMap<LocalId, u32>,
    last_read: FxHashMap<LocalId, u32>,
    /// When each loop around the current point began, outermost first.
    loops: Vec<u32>,
    writes: Vec<Write>,
}

impl Walk<'_> {
    fn tick(&mut self) -> u32 {
        self.time += 1;
        self.time
    }

    fn expr(&mut self, id: ExprId) {
        let kind = &self.body.exprs[id].kind;
        let now = self.tick();
        kind.patterns().into_iter().for_each(|pattern| self.bind(pattern, now));
        match *kind {
            ExprKind::Local(local) => _ = self.last_read.insert(local, now),
            ExprKind::Assign { place, value } if let Some(local) = self.owner_of_field(place) => {
                self.expr(value);
                self.write(local, place);
            }
            ExprKind::Call { callee, ref args }
                if let Some(local) = args.first().and_then(|first| self.owner_of_ref(*first))
                    && only_writes_fields(self.db, callee.def) =>
            {
                args.iter().for_each(|arg| self.expr(*arg));
                self.write(local, id);
            }
            ExprKind::Loop { body, .. } => {
                self.loops.push(now);
                self.expr(body);
                self.loops.pop();
            }
            _ => kind.for_each_child(|child| self.expr(child)),
        }
    }

    fn write(&mut self, local: LocalId, place: ExprId) {
        let bound_at = self.bound_at.get(&local).copied().unwrap_or(0);
        let repeating = self.loops.get(self.loops.partition_point(|start| *start < bound_at)).copied();
        let seen_from = repeating.unwrap_or(self.tick());
        self.writes.push(Write { local, place, seen_from });
    }

    fn bind(&mut self, pattern: PatternId, now: u32) {
        let kind = &self.body.patterns[pattern].kind;
        if let PatternKind::Binding { local, .. } = kind {
            self.bound_at.insert(*local, now);
        }
        kind.for_each_child(|child| self.bind(child, now));
    }

    /// The variable of `variable.a.b`.
    fn owner_of_field(&self, place: ExprId) -> Option<LocalId> {
        let ExprKind::Field { base, .. } = self.body.exprs[place].kind else { return None };
        self.owner(base)
    }

    fn owner_of_ref(&self, argument: ExprId) -> Option<LocalId> {
        let ExprKind::Ref(place) = self.body.exprs[argument].kind else { return None };
        self.owner(place)
    }

    fn owner(&self, place: ExprId) -> Option<LocalId> {
        match self.body.exprs[place].kind {
            ExprKind::Local(local) => Some(local),
            _ => self.owner_of_field(place),
        }
    }
}

/// Whether all that a function does is assign to its first parameter. Any other may be called for its effects.
#[salsa::tracked(returns(copy))]
fn only_writes_fields(db: &dyn Db, def: DefId) -> bool {
    use rok_hir::ExprKind::*;
    let data = rok_hir::function_data(db, def);
    let is_plain = data.has_body && data.result.is_none() && !data.infers_result && !data.is_unsafe;
    if !is_plain || def.is_in_stdlib(db) || data.params.iter().skip(1).any(|param| param.is_ref) {
        return false;
    }
    let kinds = || rok_hir::body(db, def).exprs.values().map(|expr| &expr.kind);
    kinds().any(|kind| matches!(kind, Assign { .. }))
        && kinds().all(|kind| match kind {
            Block(block) => !block.is_unsafe,
            Assign { .. } | Field { .. } | Local(_) | Literal(_) | Path(_) | Unary(..) | Binary(..) => true,
            Cast(..) | Tuple(_) | Struct { .. } | If { .. } | Match { .. } | Return(_) => true,
            _ => false,
        })
        && crate::lang::owning_trait(db, def).is_none()
}

fn warning(db: &dyn Db, body: &Body, write: &Write) -> Option<Diagnostic> {
    let local = &body.locals[write.local];
    let (name, place) = (local.name.filter(|_| !local.is_shared)?, &body.exprs[write.place]);
    let change = match place.kind {
        ExprKind::Field { base, index } if let TyKind::Adt(def, _) = body.exprs[base].ty.kind() => {
            let field = rok_hir::adt_data(db, def).variants.first()?.fields.get(index as usize)?;
            format!("this write to `{}`", field.name)
        }
        ExprKind::Field { index, .. } => format!("this write to `{index}`"),
        ExprKind::Call { callee, .. } => format!("the change that `{}` makes", callee.def.name(db)),
        _ => return None,
    };
    let help = match body.params.contains(&write.local) {
        true => format!("to change the caller's value, declare the parameter as `ref {name}`"),
        false => "to change an element, write `xs[i].field = ..` or loop with `for ref x in xs`".to_owned(),
    };
    let message = format!("{change} is lost: `{name}` is a copy, and nothing reads it afterwards");
    Lint::UnusedAssignments.apply(db, Diagnostic::warning(LOST_WRITE, place.site, message).help(help))
}
