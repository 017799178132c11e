//! Reports the imports that fail, clash or go unused.

use rok_diagnostics::Diagnostic;
use rustc_hash::FxHashSet;

use super::imports::{Resolution, Resolved, resolution};
use super::{Mention, Namespace, Resolver, Target, explain};
use crate::collect::{ImportId, ImportKind, ScopeId, WrittenImport, file_items};
use crate::package::{dependencies, file_modules, package_named};
use crate::{Db, DefId, DefKind, Lint, Name, Site, Visibility, codes, local_defs, local_root, lower};

pub(crate) fn check_imports(db: &dyn Db, file_module: DefId, diagnostics: &mut Vec<Diagnostic>) {
    for written in &file_items(db, file_module).imports {
        let import = written.id.get(db);
        match (resolution(Resolver::new(db), written.id), import.kind) {
            (Resolution::Failed(failure), _) => {
                let mention = Mention {
                    name: import.path[failure.segment],
                    wanted: "",
                    container: failure.container,
                    scope: written.id.scope,
                    from: written.id.scope.owner,
                    nearby: &[],
                    is_import: true,
                };
                diagnostics.extend(explain(db, failure.error, &mention, written.segments[failure.segment]));
            }
            (Resolution::Resolved(resolved), ImportKind::Named(name)) => {
                diagnostics
                    .extend(clash(db, written, name, resolved).or_else(|| too_wide(db, written, resolved)));
            }
            _ => {}
        }
    }
    if file_module == local_root(db) {
        diagnostics.extend(dependencies(db).filter_map(|root| hidden_dependency(db, root.name(db))));
    }
}

fn clash(db: &dyn Db, written: &WrittenImport, name: Name, resolved: Resolved) -> Option<Diagnostic> {
    let scope = written.id.scope;
    let namespace = Namespace::BOTH.into_iter().find(|&namespace| {
        let in_force = Resolver::new(db).in_scope(scope, name, namespace, scope.owner).ok();
        resolved.get(namespace).zip(in_force).is_some_and(|(imported, found)| imported.target != found.target)
    })?;
    let error = |message| Diagnostic::error(codes::DUPLICATE_NAME, written.span, message);
    let error = match scope.get(db).declared(name, namespace).map(|binding| binding.target) {
        Some(Target::Def(def)) => error(format!("`{name}` is both imported and defined here"))
            .also(def.name_site(db).span(db), "defined here"),
        _ => error(format!("`{name}` is already imported from somewhere else")),
    };
    Some(error.help(format!("import it under another name: `{name} as ..`")))
}

fn too_wide(db: &dyn Db, written: &WrittenImport, resolved: Resolved) -> Option<Diagnostic> {
    let import = written.id.get(db);
    let mut bindings = Namespace::BOTH.into_iter().filter_map(|namespace| resolved.get(namespace));
    if bindings.any(|binding| binding.visibility.covers(db, import.visibility)) {
        return None;
    }
    let message = format!("`{}` is less visible than this `use` would make it", import.path.last()?);
    let error = Diagnostic::error(codes::INVALID_IMPORT, written.span, message);
    Some(error.help("make the item as visible as the `use`, or narrow the `pub` here"))
}

fn hidden_dependency(db: &dyn Db, name: Name) -> Option<Diagnostic> {
    let root = local_root(db);
    package_named(db, name, root)?;
    let Target::Def(def) = ScopeId::of(root).get(db).declared(name, Namespace::Types)?.target else {
        return None;
    };
    let message = format!("the module `{name}` has the name of a dependency");
    let error = Diagnostic::error(codes::DUPLICATE_NAME, def.name_site(db).span(db), message);
    (def.kind(db) == DefKind::Module).then(|| error.help("rename one of them"))
}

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
    written().filter(|import| !used.contains(&import.id)).filter_map(|import| unused(db, import)).collect()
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
