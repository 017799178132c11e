//! The `unused_imports` lint.

use rok_diagnostics::Diagnostic;
use rustc_hash::FxHashSet;

use crate::collect::{ImportId, ImportKind, WrittenImport, file_items, file_modules, local_root};
use crate::resolve::{Resolution, Resolver, resolution};
use crate::{Db, DefKind, Lint, Site, Visibility, codes, local_defs, lower};

/// Warnings for the private imports of the package that no name goes through.
///
/// Globs and traits are left alone, as a method call may need them without naming them.
pub fn unused_imports(db: &dyn Db) -> Vec<Diagnostic> {
    let resolver = Resolver::new(db);
    let written =
        || file_modules(db, local_root(db)).iter().flat_map(|&module| &file_items(db, module).imports);
    let findings = local_defs(db).iter().flat_map(|&def| lower::findings(db, def));
    let mut used: FxHashSet<ImportId> = findings.flat_map(|found| &found.imports).copied().collect();
    used.extend(written().filter_map(|import| match resolution(resolver, import.id) {
        Resolution::Resolved(resolved) => resolved.through,
        _ => None,
    }));
    let mut warnings = vec![];
    for items in file_modules(db, local_root(db)).iter().map(|&module| file_items(db, module)) {
        let found = items.imports.iter().filter(|it| !used.contains(&it.id)).filter_map(|it| unused(db, it));
        let placed = found.map(|warning| warning.map_places(|span| items.written_span(span)));
        // Those of templates are left out.
        warnings
            .extend(placed.filter(|it| it.primary.as_ref().is_some_and(|it| it.place.file == items.file)));
    }
    warnings
}

fn unused(db: &dyn Db, written: &WrittenImport) -> Option<Diagnostic> {
    let (import, scope) = (written.id.get(db), written.id.scope);
    let (ImportKind::Named(name), Visibility::Private(_)) = (import.kind, import.visibility) else {
        return None;
    };
    let resolution = resolution(Resolver::new(db), written.id);
    let is_trait = resolution.container().is_some_and(|def| def.kind(db) == DefKind::Trait);
    let is_repeated = scope.get(db).imports_of(name).len() > 1;
    if is_trait || is_repeated || !matches!(resolution, Resolution::Resolved(_)) {
        return None;
    }
    let lint = Lint::UnusedImports;
    let around = || lint.level_at(db, Site { def: scope.owner, start: 0, end: 0 });
    let warning = Diagnostic::warning(codes::UNUSED_IMPORT, written.span, format!("unused import `{name}`"));
    lint.at_level(lint.level_in(&written.lints).unwrap_or_else(around), warning.help("remove it"))
}
