//! Looks up one name in one scope, or outwards from it. Globs are followed on demand, never copied.

use rustc_hash::{FxHashMap, FxHashSet};

use super::imports::{Pending, Resolution, resolution};
use super::indices::{glob_indices, tree_index};
use super::{Found, Lookup, NameError, OrLookup};
use crate::collect::{
    ImportId, ImportKind, Namespace, ScopeId, Target, local_root, package_items, package_named,
    package_of_template, scopes, stdlib_root,
};
use crate::{Db, DefId, DefKind, Name, Role};

/// With more globs than this, a scope has an index of them.
const FEW_GLOBS: usize = 8;
/// Each name that a module uses is looked for along all its globs, so a longer chain would be quadratic.
pub(super) const MAX_GLOB_DEPTH: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Resolver<'a> {
    pub db: &'a dyn Db,
    /// The imports that are being resolved, which cannot be asked of the database yet.
    pub(super) pending: Option<&'a Pending>,
}

/// One search through globs.
struct Search {
    name: Name,
    namespace: Namespace,
    from: DefId,
    visited: FxHashSet<ScopeId>,
    /// How many globs led here.
    depth: usize,
}

impl Search {
    fn new(name: Name, namespace: Namespace, from: DefId) -> Search {
        Search { name, namespace, from, visited: FxHashSet::default(), depth: 0 }
    }
}

impl<'a> Resolver<'a> {
    pub fn new(db: &'a dyn Db) -> Self {
        Resolver { db, pending: None }
    }

    /// An item of a module or a variant of an enum, for code in `from`.
    pub fn member(self, container: DefId, name: Name, namespace: Namespace, from: DefId) -> Lookup {
        let found = self.in_scope(ScopeId::of(container), name, namespace, from).or_look(|| {
            // `rok::core::Range` is the prelude's `Range`.
            let is_core = !from.is_in_stdlib(self.db) && core_module(self.db) == Some(container);
            if is_core { self.prelude(name, namespace, from) } else { Err(NameError::Missing) }
        })?;
        if found.visibility.reaches(self.db, from) {
            Ok(found)
        } else {
            Err(NameError::Private(found.target))
        }
    }

    pub fn in_scope(self, scope: ScopeId, name: Name, namespace: Namespace, from: DefId) -> Lookup {
        self.search(scope, &mut Search::new(name, namespace, from))
    }

    /// What every module sees: packages, the prelude and C functions.
    pub fn global(self, name: Name, namespace: Namespace, from: DefId) -> Lookup {
        let db = self.db;
        let found = |def: Option<DefId>| def.map(Found::public).ok_or(NameError::Missing);
        match namespace {
            Namespace::Types => {
                found(package_named(db, name, from)).or_look(|| self.prelude(name, namespace, from))
            }
            Namespace::Values => self
                .prelude(name, namespace, from)
                .or_look(|| found(foreign_functions(db, from.package_root(db)).get(&name).copied())),
        }
    }

    /// The implicit `use rok::core::**`. Within the library, it brings the `pub(pkg)` items too.
    pub fn prelude(self, name: Name, namespace: Namespace, from: DefId) -> Lookup {
        let viewer = if from.is_in_stdlib(self.db) { stdlib_root(self.db) } else { local_root(self.db) };
        match self.pending {
            Some(pending) if pending.unit.is_in_stdlib(self.db) => {
                self.search_prelude(name, namespace, viewer)
            }
            _ => prelude(self.db, name, namespace, viewer),
        }
    }

    /// The module that `pkg`, `sup` or `rok` means at the start of a path in `module`.
    pub fn anchor(self, name: Name, module: DefId) -> Lookup {
        match name.as_str() {
            "pkg" => Ok(Found::public(module.package_root(self.db))),
            "sup" => module.parent(self.db).map(Found::public).ok_or(NameError::NoParent),
            "rok" => Ok(Found::public(stdlib_root(self.db))),
            _ => package_of_template(self.db, name, module).map(Found::public).ok_or(NameError::Missing),
        }
    }

    fn search_prelude(self, name: Name, namespace: Namespace, from: DefId) -> Lookup {
        let core = core_module(self.db).ok_or(NameError::Missing)?;
        let found = match self.search_tree(core, &mut Search::new(name, namespace, from)) {
            // A name such as `Map` means that of the iterators.
            Err(NameError::Ambiguous(Target::Def(first), Target::Def(second)))
                if self.is_of_streams(first) != self.is_of_streams(second) =>
            {
                Found::public(if self.is_of_streams(first) { second } else { first })
            }
            other => other?,
        };
        Ok(Found { import: None, ..found })
    }

    fn is_of_streams(self, def: DefId) -> bool {
        def.ancestors(self.db).any(|outer| outer.name(self.db).as_str() == "stream")
    }

    fn search(self, id: ScopeId, search: &mut Search) -> Lookup {
        let scope = id.get(self.db);
        if let Some(binding) = scope.declared(search.name, search.namespace) {
            return Ok(Found { target: binding.target, visibility: binding.visibility, import: None });
        }
        let mut named = Err(NameError::Missing);
        for &index in scope.imports_of(search.name) {
            named = named.or_look(|| self.named_import(ImportId { scope: id, index }, search.namespace));
        }
        if named != Err(NameError::Missing) || scope.globs.is_empty() || !search.visited.insert(id) {
            return named;
        }
        let candidates = match self.pending {
            None if scope.globs.len() > FEW_GLOBS => {
                glob_indices(self.db, id.owner)[id.index as usize].globs_for(search.name)
            }
            _ => [&scope.globs[..], &[]],
        };
        let globs =
            candidates.into_iter().flatten().map(|&index| self.glob(ImportId { scope: id, index }, search));
        globs.fold(named, merge)
    }

    fn named_import(self, import: ImportId, namespace: Namespace) -> Lookup {
        match resolution(self, import) {
            Resolution::Resolved(resolved) => {
                let target = resolved.get(namespace).ok_or(NameError::Missing)?.target;
                Ok(Found { target, visibility: import.get(self.db).visibility, import: Some(import) })
            }
            Resolution::InProgress => Err(NameError::Missing),
            Resolution::Failed(_) => Err(NameError::Reported),
        }
    }

    fn glob(self, id: ImportId, search: &mut Search) -> Lookup {
        let import = id.get(self.db);
        if !import.visibility.reaches(self.db, search.from) {
            return Err(NameError::Missing);
        }
        let source = resolution(self, id).container().ok_or(NameError::Missing)?;
        if search.depth == MAX_GLOB_DEPTH {
            return Err(NameError::TooFar);
        }
        search.depth += 1;
        let found = match import.kind {
            ImportKind::DeepGlob => self.search_tree(source, search),
            _ => self.search_visible(source, search),
        };
        search.depth -= 1;
        let found = found?;
        let is_narrowed = found.visibility.covers(self.db, import.visibility);
        let visibility = if is_narrowed { import.visibility } else { found.visibility };
        Ok(Found { target: found.target, visibility, import: Some(id) })
    }

    fn search_visible(self, container: DefId, search: &mut Search) -> Lookup {
        let found = self.search(ScopeId::of(container), search)?;
        if found.visibility.reaches(self.db, search.from) { Ok(found) } else { Err(NameError::Missing) }
    }

    /// Searches a module and all that is visible below it. An item hides a variant.
    fn search_tree(self, top: DefId, search: &mut Search) -> Lookup {
        let db = self.db;
        let index = tree_index(db, top);
        let candidates = index.declarers.get(&search.name).into_iter().flatten().chain(&index.with_globs);
        let (mut items, mut variants) = (Err(NameError::Missing), Err(NameError::Missing));
        for &container in candidates {
            let mut way_down = container.ancestors(db).take_while(|&def| def != top);
            if way_down.all(|def| def.visibility(db).reaches(db, search.from)) {
                let is_enum = container.kind(db) == DefKind::Adt;
                let so_far = if is_enum { &mut variants } else { &mut items };
                *so_far = merge(*so_far, self.search_visible(container, search));
            }
        }
        items.or_look(|| variants)
    }
}

fn merge(first: Lookup, second: Lookup) -> Lookup {
    match (first, second) {
        (Ok(first), Ok(second)) if first.target != second.target => {
            Err(NameError::Ambiguous(first.target, second.target))
        }
        (Err(NameError::Missing), other) | (_, other @ Err(NameError::TooFar)) => other,
        (kept, _) => kept,
    }
}

/// Whether `def` is a module or an enum with variants.
pub(crate) fn has_members(db: &dyn Db, def: DefId) -> bool {
    match def.kind(db) {
        DefKind::Module => true,
        DefKind::Adt => !scopes(db, def).is_empty(),
        _ => false,
    }
}

#[salsa::tracked(returns(copy))]
pub(super) fn core_module(db: &dyn Db) -> Option<DefId> {
    match ScopeId::of(stdlib_root(db)).get(db).declared(Name::new("core"), Namespace::Types)?.target {
        Target::Def(core) => Some(core),
        Target::Variant { .. } => None,
    }
}

#[salsa::tracked(returns(copy))]
fn prelude(db: &dyn Db, name: Name, namespace: Namespace, viewer: DefId) -> Lookup {
    Resolver::new(db).search_prelude(name, namespace, viewer)
}

/// C has one namespace, so the functions of `extern` blocks can be called from every module of a package.
#[salsa::tracked]
fn foreign_functions(db: &dyn Db, root: DefId) -> FxHashMap<Name, DefId> {
    let is_foreign = |def: &&DefId| def.role(db) == Role::Foreign && def.kind(db) == DefKind::Function;
    package_items(db, root).iter().rev().filter(is_foreign).map(|&def| (def.name(db), def)).collect()
}
