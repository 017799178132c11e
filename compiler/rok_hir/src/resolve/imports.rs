//! Resolves the imports of a package's modules, or of one body's blocks, all at once.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Lookup, NameError, OrLookup, Resolver, has_members};
use crate::collect::{Binding, ImportId, ImportKind, Namespace, ScopeId, Target, package_items, scopes};
use crate::{Db, DefId, DefKind, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resolution {
    Resolved(Resolved),
    /// It is being resolved now, so asking for it means a cycle.
    InProgress,
    Failed(Failure),
}

/// What an import's path names. That of a glob is in `types`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Resolved {
    types: Option<Binding>,
    values: Option<Binding>,
    /// The import that the first name of the path comes from.
    pub through: Option<ImportId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Failure {
    pub segment: usize,
    pub container: Option<DefId>,
    pub error: NameError,
}

impl Resolved {
    pub fn get(self, namespace: Namespace) -> Option<Binding> {
        match namespace {
            Namespace::Types => self.types,
            Namespace::Values => self.values,
        }
    }
}

impl Resolution {
    pub fn container(self) -> Option<DefId> {
        match self {
            Resolution::Resolved(Resolved {
                types: Some(Binding { target: Target::Def(def), .. }), ..
            }) => Some(def),
            _ => None,
        }
    }
}

type Resolutions = FxHashMap<ImportId, Resolution>;

pub(crate) struct Pending {
    pub unit: DefId,
    resolutions: RefCell<Resolutions>,
}

/// The unit whose imports are resolved together: a package's root, or the owner of a body.
fn unit_of(db: &dyn Db, scope: ScopeId) -> DefId {
    if scope.owner.kind(db) == DefKind::Module { scope.owner.package_root(db) } else { scope.owner }
}

pub(crate) fn resolution(resolver: Resolver<'_>, import: ImportId) -> Resolution {
    let db = resolver.db;
    let unit = unit_of(db, import.scope);
    let Some(pending) = resolver.pending.filter(|pending| pending.unit == unit) else {
        let in_cycle = Failure { segment: 0, container: None, error: NameError::Missing };
        return resolutions(db, unit).get(&import).copied().unwrap_or(Resolution::Failed(in_cycle));
    };
    if let Some(&known) = pending.resolutions.borrow().get(&import) {
        return known;
    }
    pending.resolutions.borrow_mut().insert(import, Resolution::InProgress);
    let result = resolve(resolver, import).map_or_else(Resolution::Failed, Resolution::Resolved);
    pending.resolutions.borrow_mut().insert(import, result);
    result
}

/// Resolves a unit's imports. If two packages import from each other, the cycle resolves nothing.
#[salsa::tracked(cycle_result = |_, _, _| Resolutions::default())]
fn resolutions(db: &dyn Db, unit: DefId) -> Resolutions {
    let owners = if unit.kind(db) == DefKind::Module { package_items(db, unit) } else { &[unit][..] };
    let owners = owners.iter().filter(|&&owner| owner == unit || owner.kind(db) == DefKind::Module);
    let imports: Vec<ImportId> = owners.flat_map(|&owner| imports_of(db, owner)).collect();
    let pending = Pending { unit, resolutions: RefCell::default() };
    let resolver = Resolver { db, pending: Some(&pending) };
    let is_resolved = |resolution: &Resolution| matches!(resolution, Resolution::Resolved(_));
    let mut resolved_before = 0;
    // An import can fail because it needs one that was in progress, so failures are retried to a fixed point.
    loop {
        let resolved = imports.iter().map(|&import| resolution(resolver, import)).filter(is_resolved).count();
        if resolved == imports.len() || resolved == resolved_before {
            return pending.resolutions.take();
        }
        resolved_before = resolved;
        pending.resolutions.borrow_mut().retain(|_, resolution| is_resolved(resolution));
    }
}

fn imports_of(db: &dyn Db, owner: DefId) -> impl Iterator<Item = ImportId> {
    (0..).zip(scopes(db, owner)).flat_map(move |(index, scope)| {
        let id = ScopeId { owner, index };
        (0..scope.imports.len() as u32).map(move |index| ImportId { scope: id, index })
    })
}

fn resolve(resolver: Resolver<'_>, id: ImportId) -> Result<Resolved, Failure> {
    let db = resolver.db;
    let import = id.get(db);
    let is_named = matches!(import.kind, ImportKind::Named(_));
    let (mut container, mut through) = (None, None);
    for (segment, &name) in import.path.iter().enumerate() {
        let failure = move |error| Failure { segment, container, error };
        let look = |namespace| step(resolver, id.scope, container, name, namespace);
        if is_named && segment + 1 == import.path.len() {
            return last_step(look(Namespace::Types), look(Namespace::Values), through).map_err(failure);
        }
        let found = look(Namespace::Types).map_err(failure)?;
        through = through.or(found.import);
        match found.target {
            Target::Def(def) if has_members(db, def) => container = Some(def),
            other => return Err(failure(NameError::NoMembers(other))),
        }
    }
    let binding = |def| Binding { target: Target::Def(def), visibility: import.visibility };
    Ok(Resolved { types: container.map(binding), values: None, through })
}

fn last_step(types: Lookup, values: Lookup, through: Option<ImportId>) -> Result<Resolved, NameError> {
    let first = types.or(values).or_else(|_| types.or_look(|| values))?;
    let binding =
        |lookup: Lookup| lookup.ok().map(|it| Binding { target: it.target, visibility: it.visibility });
    Ok(Resolved { types: binding(types), values: binding(values), through: through.or(first.import) })
}

pub(crate) fn step(
    resolver: Resolver<'_>,
    scope: ScopeId,
    container: Option<DefId>,
    name: Name,
    namespace: Namespace,
) -> Lookup {
    let (db, from) = (resolver.db, scope.owner);
    let anchor = |module| match namespace {
        Namespace::Types => resolver.anchor(name, module),
        Namespace::Values => Err(NameError::Missing),
    };
    match container {
        Some(module) if name.as_str() == "sup" => anchor(module),
        Some(container) => resolver.member(container, name, namespace, from),
        None => scope
            .outwards(db)
            .fold(anchor(from.module(db)), |found, it| {
                found.or_look(|| resolver.in_scope(it, name, namespace, from))
            })
            .or_look(|| resolver.global(name, namespace, from)),
    }
}

/// The traits that a module or a body imports, under whatever name.
#[salsa::tracked]
pub(crate) fn imported_traits(db: &dyn Db, owner: DefId) -> FxHashSet<DefId> {
    let imported =
        imports_of(db, owner).filter_map(|import| resolution(Resolver::new(db), import).container());
    imported.filter(|def| def.kind(db) == DefKind::Trait).collect()
}
