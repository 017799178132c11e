//! A write to a field of a copy that nothing reads afterwards (2.3.8).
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
    place: ExprId,
    /// The earliest time of a read that could see it.
    seen_from: u32,
}

struct Walk<'a> {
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
                let bound_at = self.bound_at.get(&local).copied().unwrap_or(0);
                let repeating =
                    self.loops.get(self.loops.partition_point(|start| *start < bound_at)).copied();
                let seen_from = repeating.unwrap_or(self.tick());
                self.writes.push(Write { local, place, seen_from });
            }
            ExprKind::Loop { body, .. } => {
                self.loops.push(now);
                self.expr(body);
                self.loops.pop();
            }
            _ => kind.for_each_child(|child| self.expr(child)),
        }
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
        match self.body.exprs[base].kind {
            ExprKind::Local(local) => Some(local),
            _ => self.owner_of_field(base),
        }
    }
}

fn warning(db: &dyn Db, body: &Body, write: &Write) -> Option<Diagnostic> {
    let local = &body.locals[write.local];
    let (name, place) = (local.name.filter(|_| !local.is_shared)?, &body.exprs[write.place]);
    let ExprKind::Field { base, index } = place.kind else { return None };
    let field = match body.exprs[base].ty.kind() {
        TyKind::Adt(def, _) => {
            rok_hir::adt_data(db, def).variants.first()?.fields.get(index as usize)?.name.to_string()
        }
        _ => index.to_string(),
    };
    let help = match body.params.contains(&write.local) {
        true => format!("to change the caller's value, declare the parameter as `ref {name}`"),
        false => "to change an element, write `xs[i].field = ..` or loop with `for ref x in xs`".to_owned(),
    };
    let message =
        format!("this write to `{field}` is lost: `{name}` is a copy, and nothing reads it afterwards");
    Lint::UnusedAssignments.apply(db, Diagnostic::warning(LOST_WRITE, place.site, message).help(help))
}
