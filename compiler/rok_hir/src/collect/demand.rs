//! The library's `#[on_demand(..)]` modules. The files of one are read only if the program has one of its words as a
//! name, and until then it is empty. So a program pays nothing for the parts of the library that it does not use.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::inputs::file_at;
use super::{file_items, file_modules, location, packages, source, stdlib_root};
use crate::{Db, DefId, Origin};

pub(super) fn is_on_demand(db: &dyn Db, module: DefId) -> bool {
    module.origin(db) == Origin::Stdlib && !source(db, module).attributes.demanded_by.is_empty()
}

/// The files that are yet to be read, of the on-demand modules that are named, or else of all.
pub(super) fn demanded_files(db: &dyn Db, wants_all: bool) -> Vec<PathBuf> {
    let can_demand = |module: &DefId| {
        !module.origin(db).ships_with_compiler() || module.ancestors(db).any(|def| is_on_demand(db, def))
    };
    let modules = packages(db).iter().flat_map(|&root| file_modules(db, root)).copied();
    let named: FxHashSet<DefId> =
        modules.filter(can_demand).flat_map(|it| demands(db, it)).copied().collect();
    let wanted = on_demand_modules(db).filter(|module| wants_all || named.contains(module));
    let files = wanted.filter_map(|module| location(db, module).as_ref()).map(|location| &location.file);
    files.filter(|file| file_at(db, file).is_none()).cloned().collect()
}

fn on_demand_modules(db: &dyn Db) -> impl Iterator<Item = DefId> {
    file_modules(db, stdlib_root(db)).iter().copied().filter(move |&module| is_on_demand(db, module))
}

#[salsa::tracked]
fn modules_by_word(db: &dyn Db) -> FxHashMap<&'static str, Vec<DefId>> {
    let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for module in on_demand_modules(db) {
        for word in &source(db, module).attributes.demanded_by {
            index.entry(word.as_str()).or_default().push(module);
        }
    }
    index
}

/// The on-demand modules that the names in this module's file ask for.
#[salsa::tracked]
fn demands(db: &dyn Db, module: DefId) -> FxHashSet<DefId> {
    let index = modules_by_word(db);
    let names = rok_syntax::identifiers(&file_items(db, module).text);
    names.filter_map(|name| index.get(name)).flatten().copied().collect()
}
