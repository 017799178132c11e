//! Gathers the syntax, declaration and name errors of whole packages.

use crate::package::{dependencies, file_modules, package_defs, shipped_packages};
use crate::{Db, DefId, collect, local_root, lower, resolve};

/// Those of the package and its dependencies, bodies included, in source order.
pub fn diagnostics(db: &dyn Db) -> Vec<rok_diagnostics::Diagnostic> {
    gather(db, std::iter::once(local_root(db)).chain(dependencies(db)))
}

/// The same for `rok::` and the bundled packages.
pub fn stdlib_diagnostics(db: &dyn Db) -> Vec<rok_diagnostics::Diagnostic> {
    gather(db, shipped_packages(db))
}

fn gather(db: &dyn Db, roots: impl Iterator<Item = DefId>) -> Vec<rok_diagnostics::Diagnostic> {
    let mut all = vec![];
    for root in roots {
        for &module in file_modules(db, root) {
            all.extend_from_slice(&collect::file_items(db, module).diagnostics);
            resolve::check_imports(db, module, &mut all);
        }
        for def in package_defs(db, root) {
            let found = lower::findings(db, def).flat_map(|found| &found.diagnostics);
            all.extend(found.map(|diagnostic| diagnostic.clone().map_places(|site| site.span(db))));
        }
    }
    all.sort_by_key(|diagnostic| diagnostic.primary.as_ref().map(|label| label.place));
    all.dedup();
    all
}
