//! Reports the imports that fail or clash.

use rok_diagnostics::Diagnostic;

use super::imports::{Resolution, Resolved, resolution};
use super::{Mention, Resolver, explain};
use crate::collect::{
    ImportKind, Namespace, ScopeId, Target, WrittenImport, dependencies, file_items, local_root,
    package_named,
};
use crate::{Db, DefId, DefKind, Name, codes};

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
