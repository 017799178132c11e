//! Indices that spare a lookup from visiting every module that globs lead to.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::imports::resolution;
use super::{Resolver, Target, has_members};
use crate::collect::{ImportId, ImportKind, Scope, ScopeId, scopes};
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
        if exports_globs(scope) {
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

fn exports_globs(scope: &Scope) -> bool {
    scope.globs.iter().any(|&glob| !matches!(scope.imports[glob as usize].visibility, Visibility::Private(_)))
}

/// Which of a scope's globs can bring each name.
#[derive(Default, PartialEq, Eq)]
pub(super) struct GlobIndex {
    by_name: FxHashMap<Name, SmallVec<[u32; 2]>>,
    /// Those that lead on to other globs, and so may bring any name.
    open: Vec<u32>,
}

impl GlobIndex {
    pub fn globs_for(&self, name: Name) -> [&[u32]; 2] {
        [self.by_name.get(&name).map_or(&[], SmallVec::as_slice), &self.open]
    }

    fn new(db: &dyn Db, scope: ScopeId) -> GlobIndex {
        let mut index = GlobIndex::default();
        for glob in scope.get(db).globs.iter().map(|&index| ImportId { scope, index }) {
            let Some(source) = resolution(Resolver::new(db), glob).container() else { continue };
            let source = ScopeId::of(source).get(db);
            if glob.get(db).kind == ImportKind::DeepGlob || exports_globs(source) {
                index.open.push(glob.index);
            } else {
                source
                    .written_names()
                    .for_each(|name| index.by_name.entry(name).or_default().push(glob.index));
            }
        }
        index
    }
}

/// One for each scope of the owner.
#[salsa::tracked(returns(deref))]
pub(super) fn glob_indices(db: &dyn Db, owner: DefId) -> Vec<GlobIndex> {
    (0..scopes(db, owner).len() as u32).map(|index| GlobIndex::new(db, ScopeId { owner, index })).collect()
}
