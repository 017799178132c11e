//! Names as an editor asks for them: what a path means, and what could be written.

use indexmap::IndexMap;
use rok_diagnostics::FileId;
use rustc_hash::FxHashSet;

use super::imports::{resolution, step};
use super::indices::tree_index;
use super::lookup::core_module;
use super::{Resolver, has_members};
use crate::collect::{
    ImportId, ImportKind, Namespace, ScopeId, Target, file_items, file_modules, packages, scopes,
};
use crate::{Db, DefId, DefKind, Name, PathRoot, Site};

/// The module whose items a file of the package or of a dependency holds.
pub fn module_of_file(db: &dyn Db, file: FileId) -> Option<DefId> {
    let modules = packages(db).iter().flat_map(|&root| file_modules(db, root));
    modules.copied().find(|&module| file_items(db, module).file == file)
}

/// The definitions written in that module's file, each before those within it.
pub fn defs_in_file(db: &dyn Db, module: DefId) -> &[DefId] {
    crate::collect::file_defs(db, module)
}

/// Where an offset of that module's file is in the text that was parsed. Absent in what a template has dropped.
pub fn parsed_offset(db: &dyn Db, module: DefId, offset: u32) -> Option<u32> {
    file_items(db, module).map.as_ref().map_or(Some(offset), |map| map.expanded_offset(offset))
}

/// The path of the import at an offset of that module's file, up to the name at the offset.
pub fn import_path_at(db: &dyn Db, module: DefId, offset: u32) -> Option<&[Name]> {
    let offset = parsed_offset(db, module, offset)?;
    file_items(db, module).imports.iter().find_map(|import| {
        let last = import.segments.iter().position(|span| (span.start..=span.end).contains(&offset))?;
        import.id.get(db).path.get(..=last)
    })
}

/// The item, variant or module that a path written at `site` names. Visibility is not bypassed.
pub fn resolve_path(db: &dyn Db, site: Site, path: &[Name]) -> Option<PathRoot> {
    let (last, leading) = path.split_last()?;
    let scope = scope_at(db, site)?;
    lookup(db, scope, container(db, scope, leading)?, *last)
}

/// The module or the enum that a path names, where `::` follows it.
pub fn resolve_container(db: &dyn Db, site: Site, path: &[Name]) -> Option<DefId> {
    container(db, scope_at(db, site)?, path)?
}

/// The names that can follow `path::` at `site`, or start a path there if `path` is empty.
pub fn names_after(db: &dyn Db, site: Site, path: &[Name]) -> Vec<(Name, PathRoot)> {
    let found = scope_at(db, site).and_then(|scope| Some((scope, container(db, scope, path)?)));
    let Some((scope, container)) = found else { return vec![] };
    let mut candidates = match container {
        Some(container) => written_names(db, vec![ScopeId::of(container)]),
        None => written_names(db, scope.outwards(db).collect()),
    };
    if container.is_none() {
        candidates.extend(core_module(db).into_iter().flat_map(|core| tree_index(db, core).declarers.keys()));
        candidates.extend(packages(db).iter().map(|root| root.name(db)));
    }
    candidates.sort_by_key(|name| name.as_str());
    let resolved =
        candidates.into_iter().filter_map(|name| Some((name, lookup(db, scope, container, name)?)));
    resolved.collect::<IndexMap<_, _>>().into_iter().collect()
}

/// The last block with items that opens before the site, or else the scope around its definition.
fn scope_at(db: &dyn Db, site: Site) -> Option<ScopeId> {
    let own = scopes(db, site.def).iter().rposition(|scope| scope.start <= site.start);
    let own = own.filter(|_| site.def.kind(db) != DefKind::Adt);
    own.map(|index| ScopeId { owner: site.def, index: index as u32 })
        .or_else(|| ScopeId::around(db, site.def))
}

/// The inner `None` is for the empty path.
fn container(db: &dyn Db, scope: ScopeId, path: &[Name]) -> Option<Option<DefId>> {
    path.iter().try_fold(None, |container, &name| {
        match step(Resolver::new(db), scope, container, name, Namespace::Types).ok()?.target {
            Target::Def(def) if has_members(db, def) => Some(Some(def)),
            _ => None,
        }
    })
}

fn lookup(db: &dyn Db, scope: ScopeId, container: Option<DefId>, name: Name) -> Option<PathRoot> {
    let find =
        |namespace| step(Resolver::new(db), scope, container, name, namespace).ok().map(|it| it.target);
    let is_module = |target: &Target| matches!(target, Target::Def(def) if def.kind(db) == DefKind::Module);
    let ty = find(Namespace::Types);
    ty.filter(|it| !is_module(it)).or_else(|| find(Namespace::Values)).or(ty).map(PathRoot::from)
}

/// Those of the scopes and of all that their globs lead to, visible or not.
pub(super) fn written_names(db: &dyn Db, mut unvisited: Vec<ScopeId>) -> Vec<Name> {
    let (mut names, mut visited) = (vec![], FxHashSet::default());
    while let Some(scope) = unvisited.pop() {
        if !visited.insert(scope) {
            continue;
        }
        names.extend(scope.get(db).written_names());
        for glob in scope.get(db).globs.iter().map(|&index| ImportId { scope, index }) {
            let Some(source) = resolution(Resolver::new(db), glob).container() else { continue };
            unvisited.push(ScopeId::of(source));
            if glob.get(db).kind == ImportKind::DeepGlob {
                names.extend(tree_index(db, source).declarers.keys());
            }
        }
    }
    names
}
