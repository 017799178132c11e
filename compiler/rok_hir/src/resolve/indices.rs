//! Indices that spare a lookup from visiting every module that globs lead to.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::imports::resolution;
use super::{Resolver, has_members};
use crate::collect::{ImportId, ImportKind, ScopeId, Target, scopes};
use crate::{Db, DefId, Name, Visibility};

/// Where a deep glob has to look, among the modules and enums at and below one module.
#[derive(Default, PartialEq, Eq)]
pub(super) struct TreeIndex {
    pub declarers: FxHashMap<Name, SmallVec<[DefId; 1]>>,
    pub with_globs: Vec<DefId>,
}

#[salsa::tracked]
pub(super) fn tree_index(db: &dyn Db, top: DefId) -> TreeIndex {
    let mut index = TreeIndex::default();
    let mut unvisited = vec![top];
    while let Some(container) = unvisited.pop() {
        let scope = ScopeId::of(container).get(db);
        for name in scope.written_names() {
            let declarers = index.declarers.entry(name).or_default();
            if declarers.last() != Some(&container) {
                declarers.push(container);
            }
        }
        if exported_globs(db, ScopeId::of(container)).next().is_some() {
            index.with_globs.push(container);
        }
        let first_child = unvisited.len();
        unvisited.extend(scope.names.values().filter_map(|binding| match binding.target {
            Target::Def(def) if has_members(db, def) => Some(def),
            _ => None,
        }));
        unvisited[first_child..].sort_unstable();
    }
    index
}

fn exported_globs(db: &dyn Db, scope: ScopeId) -> impl Iterator<Item = ImportId> {
    let globs = scope.get(db).globs.iter().map(move |&index| ImportId { scope, index });
    globs.filter(move |glob| !matches!(glob.get(db).visibility, Visibility::Private(_)))
}

/// Which of a scope's globs can bring each name.
#[derive(Default, PartialEq, Eq)]
pub(super) struct GlobIndex {
    by_name: FxHashMap<Name, SmallVec<[u32; 2]>>,
    /// The globs that lead to too many others to index, and so may bring any name.
    open: Vec<u32>,
}

impl GlobIndex {
    pub fn globs_for(&self, name: Name) -> [&[u32]; 2] {
        [self.by_name.get(&name).map_or(&[], SmallVec::as_slice), &self.open]
    }

    fn new(db: &dyn Db, scope: ScopeId) -> GlobIndex {
        let mut index = GlobIndex::default();
        for glob in scope.get(db).globs.iter().map(|&index| ImportId { scope, index }) {
            let Some(sources) = few_sources(db, glob) else {
                index.open.push(glob.index);
                continue;
            };
            for name in sources.iter().flat_map(|source| source.get(db).written_names()) {
                let globs = index.by_name.entry(name).or_default();
                if globs.last() != Some(&glob.index) {
                    globs.push(glob.index);
                }
            }
        }
        index
    }
}

/// Every other scope that a glob brings names from, if only a few globs lead to them.
fn few_sources(db: &dyn Db, first: ImportId) -> Option<Vec<ScopeId>> {
    const MAX_GLOBS: usize = 32;
    let (mut globs, mut sources) = (vec![first], vec![]);
    let mut next = 0;
    while let Some(&glob) = globs.get(next) {
        if globs.len() > MAX_GLOBS || glob.get(db).kind == ImportKind::DeepGlob {
            return None;
        }
        let source = resolution(Resolver::new(db), glob).container().map(ScopeId::of);
        if let Some(source) = source.filter(|it| *it != first.scope && !sources.contains(it)) {
            sources.push(source);
            globs.extend(exported_globs(db, source).take(MAX_GLOBS));
        }
        next += 1;
    }
    Some(sources)
}

/// One for each scope of the owner.
#[salsa::tracked(returns(deref))]
pub(super) fn glob_indices(db: &dyn Db, owner: DefId) -> Vec<GlobIndex> {
    (0..scopes(db, owner).len() as u32).map(|index| GlobIndex::new(db, ScopeId { owner, index })).collect()
}
