//! One walk in the order of evaluation, which stamps each binding, read and write with a time.
//!
//! A read anywhere in a loop comes after a write in that loop, if the variable outlives an iteration. A variable
//! that was copied from somewhere is followed field by field. Any other is judged as a whole, since a program may
//! well build a value and leave a part of it unused.

use rok_hir::{AdtKind, LangItem};
use rustc_hash::{FxHashMap, FxHashSet};

use super::effects::{effects_on, gives_copy, only_writes_fields};
use crate::lang::lang_member;
use crate::typed::*;
use crate::{Db, Ty, TyKind, resolve_instance};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Step {
    Field(u32),
    /// Any element of an array.
    Element,
}

pub(super) type Path = Vec<Step>;

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Place {
    pub local: LocalId,
    pub path: Path,
}

impl Place {
    fn joined(&self, path: &[Step]) -> Place {
        Place { local: self.local, path: [&self.path, path].concat() }
    }
}

pub(super) struct Write {
    pub place: Place,
    /// The place that is assigned, or the call that changes its argument.
    pub by: ExprId,
    /// The earliest time of a read that could see it.
    seen_from: u32,
}

pub(super) struct Walk<'a> {
    db: &'a dyn Db,
    body: &'a Body,
    /// How many more calls deep to look.
    depth: u32,
    time: u32,
    bound_at: FxHashMap<LocalId, u32>,
    /// What each variable was bound to, or to a part of. A parameter has no entry.
    sources: FxHashMap<LocalId, ExprId>,
    /// The variables that are written at all, whose reads are worth following into calls.
    written: FxHashSet<LocalId>,
    last_reads: FxHashMap<LocalId, FxHashMap<Path, u32>>,
    /// The variables that a pointer or a closure can read at any time.
    escaped: FxHashSet<LocalId>,
    /// When each loop around the current point began, outermost first.
    loops: Vec<u32>,
    writes: Vec<Write>,
    /// The expressions whose values are dropped.
    statements: FxHashSet<ExprId>,
    copies: FxHashMap<LocalId, bool>,
}

impl<'a> Walk<'a> {
    pub fn through(db: &'a dyn Db, body: &'a Body, depth: u32) -> Self {
        let (bound_at, sources, written, last_reads, escaped, loops, writes, statements, copies) =
            Default::default();
        let mut walk = Walk {
            db,
            body,
            depth,
            time: 1,
            bound_at,
            sources,
            written,
            last_reads,
            escaped,
            loops,
            writes,
            statements,
            copies,
        };
        for expr in body.exprs.values() {
            if let ExprKind::Assign { place, .. } | ExprKind::Ref(place) = expr.kind {
                walk.written.extend(walk.place(place).map(|it| it.local));
            }
        }
        walk.escaped.extend(body.locals.iter().filter(|(_, local)| local.is_shared).map(|(id, _)| id));
        walk.expr(body.value);
        walk
    }

    pub fn unread_writes(&self) -> impl Iterator<Item = &Write> {
        self.writes.iter().filter(|write| {
            let Place { local, ref path } = write.place;
            let is_whole = self.copies.get(&local) != Some(&true);
            let overlaps = |read: &Path| is_whole || read.starts_with(path) || path.starts_with(read);
            let mut reads = self.last_reads.get(&local).into_iter().flatten();
            !self.escaped.contains(&local)
                && !reads.any(|(read, time)| *time >= write.seen_from && overlaps(read))
        })
    }

    pub fn paths_read(&self, local: LocalId) -> Vec<Path> {
        match self.escaped.contains(&local) {
            true => vec![vec![]],
            false => {
                self.last_reads.get(&local).into_iter().flat_map(|reads| reads.keys().cloned()).collect()
            }
        }
    }

    /// Whether it assigns a whole variable that nothing ever reads, which has a warning of its own.
    pub fn is_unused(&self, write: &Write) -> bool {
        matches!(self.body.exprs[write.by].kind, ExprKind::Local(local) if !self.last_reads.contains_key(&local))
    }

    /// Whether the body's value is a copy of a part of something, and not just a parameter handed back.
    pub fn gives_part(&mut self) -> bool {
        let mut value = self.body.value;
        while let ExprKind::Block { tail: Some(tail), .. } = self.body.exprs[value].kind {
            value = tail;
        }
        !matches!(self.body.exprs[value].kind, ExprKind::Local(_)) && self.is_copy(value)
    }

    fn tick(&mut self) -> u32 {
        self.time += 1;
        self.time
    }

    fn expr(&mut self, id: ExprId) {
        let kind = &self.body.exprs[id].kind;
        let now = self.tick();
        if let ExprKind::Let { value: source, .. }
        | ExprKind::Matches { value: source, .. }
        | ExprKind::Match { scrutinee: source, .. }
        | ExprKind::Catch { body: source, .. } = *kind
        {
            kind.patterns().into_iter().for_each(|pattern| self.bind(pattern, source, now));
        }
        match *kind {
            ExprKind::Local(_) | ExprKind::Field { .. } | ExprKind::Element { .. }
                if let Some(place) = self.place(id) =>
            {
                self.indices(id);
                self.read(place);
            }
            ExprKind::Assign { place: target, value } if let Some(place) = self.place(target) => {
                self.assign(target, place, value)
            }
            ExprKind::Call { callee, ref args } => self.call(id, callee, args),
            ExprKind::Block { ref statements, tail, .. } => {
                let dropped_tail = tail.filter(|_| self.statements.contains(&id));
                self.statements.extend(statements.iter().copied().chain(dropped_tail));
                kind.for_each_child(|child| self.expr(child));
            }
            ExprKind::Loop { body, .. } => {
                self.loops.push(now);
                self.expr(body);
                self.loops.pop();
            }
            _ => kind.for_each_child(|child| self.expr(child)),
        }
    }

    fn assign(&mut self, target: ExprId, place: Place, value: ExprId) {
        self.indices(target);
        match self.body.exprs[value].kind {
            // What `n += 1` reads is of use only if what it writes is, so the read comes before all writes.
            ExprKind::Binary(_, left, right) if self.place(left).as_ref() == Some(&place) => {
                self.indices(left);
                self.last_reads.entry(place.local).or_default().entry(place.path.clone()).or_insert(0);
                self.expr(right);
            }
            _ => self.expr(value),
        }
        if self.is_copied_variable(place.local) || !place.path.is_empty() {
            self.write(place, target);
        }
    }

    fn call(&mut self, id: ExprId, callee: Instance, args: &[ExprId]) {
        let (db, mut changed) = (self.db, vec![]);
        let data = rok_hir::function_data(db, callee.def);
        // A call may be made only for its result, and `using` calls `drop` whether or not the change is wanted.
        let is_for_changes = (self.body.exprs[id].ty == Ty::unit() || self.statements.contains(&id))
            && Some(callee.def) != lang_member(db, LangItem::Drop, "drop");
        for (position, &arg) in args.iter().enumerate() {
            let (operand, is_ref) = match self.body.exprs[arg].kind {
                ExprKind::Ref(place) => (place, true),
                _ => (arg, false),
            };
            let Some(place) = self.place(operand).filter(|it| self.written.contains(&it.local)) else {
                self.expr(arg);
                continue;
            };
            self.indices(operand);
            if data.intrinsic.is_some_and(|name| name.as_str() == "address_of") {
                self.escaped.insert(place.local);
            }
            let def = resolve_instance(db, callee).def;
            let is_followed = self.depth > 0
                && ((is_ref && is_for_changes) || !def.is_in_stdlib(db))
                && (self.is_copied_variable(place.local) || (is_ref && only_writes_fields(db, def)));
            match is_followed.then(|| effects_on(db, def, position, self.depth - 1)).flatten() {
                Some(effects) => {
                    effects.reads.iter().for_each(|path| self.read(place.joined(path)));
                    let writes = effects.writes.iter().filter(|_| is_ref && is_for_changes);
                    changed.extend(writes.map(|path| place.joined(path)));
                }
                None => self.read(place),
            }
        }
        changed.into_iter().for_each(|place| self.write(place, id));
    }

    fn read(&mut self, place: Place) {
        let now = self.tick();
        self.last_reads.entry(place.local).or_default().insert(place.path, now);
    }

    fn write(&mut self, place: Place, by: ExprId) {
        let bound_at = self.bound_at.get(&place.local).copied().unwrap_or(0);
        let repeating = self.loops.get(self.loops.partition_point(|start| *start < bound_at)).copied();
        let seen_from = repeating.unwrap_or(self.tick());
        self.writes.push(Write { place, by, seen_from });
    }

    fn bind(&mut self, pattern: PatternId, source: ExprId, now: u32) {
        let kind = &self.body.patterns[pattern].kind;
        if let PatternKind::Binding { local, .. } = *kind {
            self.bound_at.insert(local, now);
            self.sources.insert(local, source);
        }
        kind.for_each_child(|child| self.bind(child, source, now));
    }

    /// Of `variable.a[i].b`. The fields of a union overlap, so its path ends at the union.
    fn place(&self, id: ExprId) -> Option<Place> {
        let (mut path, mut id) = (vec![], id);
        loop {
            let (base, step) = match self.body.exprs[id].kind {
                ExprKind::Local(local) => {
                    path.reverse();
                    return Some(Place { local, path });
                }
                ExprKind::Field { base, index } => (base, Step::Field(index)),
                ExprKind::Element { base, .. } => (base, Step::Element),
                _ => return None,
            };
            match self.body.exprs[base].ty.kind() {
                TyKind::Adt(def, _) if rok_hir::adt_data(self.db, def).kind == AdtKind::Union => path.clear(),
                _ => path.push(step),
            }
            id = base;
        }
    }

    /// Walks the indices within a place.
    fn indices(&mut self, mut place: ExprId) {
        while let ExprKind::Field { base, .. } | ExprKind::Element { base, .. } = self.body.exprs[place].kind
        {
            if let ExprKind::Element { index, .. } = self.body.exprs[place].kind {
                self.expr(index);
            }
            place = base;
        }
    }

    fn is_copied_variable(&mut self, local: LocalId) -> bool {
        if let Some(known) = self.copies.get(&local) {
            return *known;
        }
        let is_copy = self.sources.get(&local).copied().is_none_or(|source| self.is_copy(source));
        self.copies.insert(local, is_copy);
        is_copy
    }

    /// Whether the value also lives on somewhere else, where the programmer may think that a change will show.
    fn is_copy(&mut self, id: ExprId) -> bool {
        let body = self.body;
        match body.exprs[id].kind {
            ExprKind::Local(local) => body.locals[local].name.is_some() || self.is_copied_variable(local),
            ExprKind::Static(_) => true,
            ExprKind::Field { base: value, .. }
            | ExprKind::Element { base: value, .. }
            | ExprKind::Convert { value, .. }
            | ExprKind::Block { tail: Some(value), .. } => self.is_copy(value),
            ExprKind::If { then, otherwise: Some(otherwise), .. } => {
                self.is_copy(then) || self.is_copy(otherwise)
            }
            ExprKind::Match { ref arms, .. } => arms.iter().any(|arm| self.is_copy(arm.body)),
            ExprKind::Call { callee, .. } => {
                let def =
                    if callee.def.is_in_stdlib(self.db) { callee } else { resolve_instance(self.db, callee) }
                        .def;
                self.depth > 0 && gives_copy(self.db, def, self.depth - 1)
            }
            _ => false,
        }
    }
}
