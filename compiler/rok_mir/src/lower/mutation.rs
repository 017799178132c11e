//! Which locals change after they are bound, and which expressions change them.

use rok_types::typed::{Body, ExprId, ExprKind, LocalId};
use rok_types::{Db, Instance, InstanceKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::layout::Layout;

#[derive(Default)]
pub struct Mutation {
    assigned: FxHashSet<LocalId>,
    addressed: FxHashSet<LocalId>,
    /// Those that are, or hold, a `ref` argument.
    lent: FxHashSet<LocalId>,
    kept_in_memory: FxHashSet<LocalId>,
    /// Absent for an expression that changes no local.
    changes: FxHashMap<ExprId, Changes>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Changes {
    Only(LocalId),
    Several,
}

impl Mutation {
    /// Leaves out the closures within `root`, which have variables of their own.
    pub fn within(db: &dyn Db, body: &Body, root: ExprId) -> Mutation {
        let mut mutation = Mutation::default();
        mutation.visit(db, body, root);
        mutation
    }

    pub fn is_assigned(&self, local: LocalId) -> bool {
        self.assigned.contains(&local)
    }

    /// Whether a raw pointer to it is taken.
    pub fn is_addressed(&self, local: LocalId) -> bool {
        self.addressed.contains(&local)
    }

    pub fn keep_in_memory(&mut self, local: LocalId) {
        self.kept_in_memory.insert(local);
    }

    /// Whether a small local is better off in memory, where a callee can change it in place.
    pub fn wants_memory(&self, local: LocalId, layout: &Layout) -> bool {
        let is_often_address = layout.may_go_by_address() && layout.leaves().len() > 2;
        (is_often_address && self.lent.contains(&local)) || self.kept_in_memory.contains(&local)
    }

    pub fn may_change(&self, expr: ExprId, local: LocalId) -> bool {
        self.changes
            .get(&expr)
            .is_some_and(|changes| [Changes::Only(local), Changes::Several].contains(changes))
    }

    fn visit(&mut self, db: &dyn Db, body: &Body, expr: ExprId) -> Option<Changes> {
        let kind = &body.exprs[expr].kind;
        let target = match kind {
            ExprKind::Closure(_) | ExprKind::Generator { .. } => return None,
            ExprKind::Assign { place, .. } | ExprKind::Ref(place) => root_local(body, *place),
            ExprKind::Call { callee, args } if gives_address(db, *callee) => {
                self.addressed.extend(args.iter().filter_map(|arg| root_local(body, *arg)));
                None
            }
            _ => None,
        };
        self.assigned.extend(target);
        self.lent.extend(target.filter(|_| matches!(kind, ExprKind::Ref(_))));
        let mut changes = target.map(Changes::Only);
        kind.for_each_child(|child| {
            changes = match (changes, self.visit(db, body, child)) {
                (Some(first), Some(second)) if first != second => Some(Changes::Several),
                (first, second) => first.or(second),
            };
        });
        self.changes.extend(changes.map(|changes| (expr, changes)));
        changes
    }
}

pub fn gives_address(db: &dyn Db, callee: Instance) -> bool {
    matches!(rok_types::instance_kind(db, callee), InstanceKind::Intrinsic(name) if name.as_str() == "address_of")
}

pub fn root_local(body: &Body, mut place: ExprId) -> Option<LocalId> {
    loop {
        match body.exprs[place].kind {
            ExprKind::Local(local) => return Some(local),
            ExprKind::Field { base, .. } | ExprKind::Element { base, .. } | ExprKind::Ref(base) => {
                place = base
            }
            _ => return None,
        }
    }
}
