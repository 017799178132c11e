//! Gathers the syntax, declaration and name errors of whole packages.

use crate::collect::{MAX_FILES, dependencies, file_modules};
use crate::package::{package_defs, shipped_packages};
use crate::{Db, DefId, collect, local_root, lower, resolve};

/// The diagnostics of the package and its dependencies, bodies included, in source order.
pub fn diagnostics(db: &dyn Db) -> Vec<rok_diagnostics::Diagnostic> {
    gather(db, std::iter::once(local_root(db)).chain(dependencies(db)))
}

/// The same for `rok::` and the bundled packages that the package uses.
pub fn stdlib_diagnostics(db: &dyn Db) -> Vec<rok_diagnostics::Diagnostic> {
    gather(db, shipped_packages(db))
}

/// Whether the package or a dependency has a syntax error. What it declares is then known only in part.
pub fn has_syntax_errors(db: &dyn Db) -> bool {
    let modules =
        std::iter::once(local_root(db)).chain(dependencies(db)).flat_map(|root| file_modules(db, root));
    modules.copied().any(|module| !collect::file_items(db, module).syntax_errors.is_empty())
}

fn gather(db: &dyn Db, roots: impl Iterator<Item = DefId>) -> Vec<rok_diagnostics::Diagnostic> {
    let mut all = vec![];
    for root in roots {
        if let Some(extra) = file_modules(db, root).get(MAX_FILES) {
            let message = format!("a package cannot have more than {MAX_FILES} modules with files");
            return vec![rok_diagnostics::Diagnostic::error(
                rok_diagnostics::Code::LIMIT,
                extra.name_site(db).span(db),
                message,
            )];
        }
        for &module in file_modules(db, root) {
            all.extend_from_slice(&collect::file_items(db, module).diagnostics);
            resolve::check_imports(db, module, &mut all);
        }
        let is_intact = |def: &DefId| !collect::source(db, def.item(db)).has_syntax_errors;
        for def in package_defs(db, root).into_iter().filter(is_intact) {
            let found = lower::findings(db, def).flat_map(|found| &found.diagnostics);
            all.extend(found.map(|diagnostic| diagnostic.clone().map_places(|site| site.span(db))));
        }
    }
    all.sort_by_key(|diagnostic| diagnostic.primary.as_ref().map(|label| label.place));
    all.dedup();
    all
}
