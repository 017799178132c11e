//! Gathers the syntax, declaration and name errors of whole packages.

use crate::collect::{MAX_FILES, dependencies, file_modules};
use crate::lint::unknown_lint;
use crate::package::{package_defs, shipped_packages};
use crate::{Db, DefId, DefKind, Level, Lint, Site, collect, local_root, lower, resolve};

/// The diagnostics of the package and its dependencies, bodies included, in source order.
pub fn diagnostics(db: &dyn Db) -> Vec<rok_diagnostics::Diagnostic> {
    let given = collect::graph(db).lints.iter().filter_map(|(name, _)| unknown_lint(name.as_str()));
    let level = Lint::UnknownLints.level_in(&collect::graph(db).lints).unwrap_or(Level::Warn);
    let of_flags = given.filter_map(|warning| Lint::UnknownLints.at_level(level, warning));
    of_flags.chain(gather(db, std::iter::once(local_root(db)).chain(dependencies(db)))).collect()
}

/// The same for `rok::` and the bundled packages that the package uses.
pub fn stdlib_diagnostics(db: &dyn Db) -> Vec<rok_diagnostics::Diagnostic> {
    gather(db, shipped_packages(db))
}

/// How much of the package and its dependencies syntax errors have left unknown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SyntaxErrors {
    None,
    /// Every item is known, but not every body.
    InBodies,
    /// An item, or a part of one, may be missing.
    InItems,
}

pub fn syntax_errors(db: &dyn Db) -> SyntaxErrors {
    let of_file = |module: &DefId| match collect::file_items(db, *module) {
        items if !items.unconfined_errors.is_empty() => SyntaxErrors::InItems,
        items if !items.syntax_errors.is_empty() => SyntaxErrors::InBodies,
        _ => SyntaxErrors::None,
    };
    let roots = std::iter::once(local_root(db)).chain(dependencies(db));
    roots.flat_map(|root| file_modules(db, root)).map(of_file).max().unwrap_or(SyntaxErrors::None)
}

/// Whether there is one in the item, or in a function around it.
#[salsa::tracked(returns(copy))]
pub fn has_syntax_errors(db: &dyn Db, def: DefId) -> bool {
    let functions = def.ancestors(db).filter(|it| it.kind(db) == DefKind::Function);
    functions.chain([def.item(db)]).any(|it| collect::source(db, it).has_syntax_errors)
}

fn gather(db: &dyn Db, roots: impl Iterator<Item = DefId>) -> Vec<rok_diagnostics::Diagnostic> {
    let mut all = crate::extensions::check(db);
    all.extend(collect::duplicate_blocks(db));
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
            let items = collect::file_items(db, module);
            let leveled = items.diagnostics.iter().filter_map(|it| at_lint_level(db, module, it.clone()));
            let mut found = leveled.collect();
            resolve::check_imports(db, module, &mut found);
            all.extend(found.into_iter().map(|it| it.map_places(|span| items.written_span(span))));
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

/// Gives a warning about a module's file the level that its lint has in the innermost item around it.
fn at_lint_level(
    db: &dyn Db,
    module: DefId,
    found: rok_diagnostics::Diagnostic,
) -> Option<rok_diagnostics::Diagnostic> {
    let (Some(lint), Some(label)) = (Lint::of_code(found.code).filter(|_| !found.is_error()), &found.primary)
    else {
        return Some(found);
    };
    let (start, defs) = (label.place.start, collect::file_defs(db, module));
    let last_begun = defs[..defs.partition_point(|&def| collect::extent(db, def).start <= start)].last();
    let mut around =
        last_begun.into_iter().flat_map(|def| def.ancestors(db)).take_while(|def| *def != module);
    let site = match around.find(|&def| start < collect::extent(db, def).end) {
        Some(def) => Site { def, start: start.saturating_sub(collect::extent(db, def).start), end: 0 },
        None => Site { def: module, start: 0, end: 0 },
    };
    lint.at_level(lint.level_at(db, site), found).filter(|_| module.is_local(db))
}
