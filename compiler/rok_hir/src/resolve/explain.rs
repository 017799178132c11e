//! Writes the error for a name that could not be resolved.

use rok_diagnostics::{Code, Diagnostic};
use rok_syntax::ast::ItemKind;

use super::imports::{Resolution, resolution};
use super::lookup::MAX_GLOB_DEPTH;
use super::{NameError, Resolver, habits, suggest};
use crate::collect::{ImportId, ScopeId, Target, source};
use crate::{Db, DefId, DefKind, Name, Visibility, codes};

/// A name as it was written.
pub(crate) struct Mention<'a> {
    pub name: Name,
    /// The kind of thing that was expected, such as `type`, or empty.
    pub wanted: &'static str,
    /// The module or enum before its `::`.
    pub container: Option<DefId>,
    pub scope: ScopeId,
    pub from: DefId,
    /// The variables and generic parameters in scope.
    pub nearby: &'a [Name],
    pub is_import: bool,
}

impl Mention<'_> {
    pub(super) fn searched(&self, db: &dyn Db) -> Vec<ScopeId> {
        self.container
            .map_or_else(|| self.scope.outwards(db).collect(), |container| vec![ScopeId::of(container)])
    }
}

/// Gives `None` where an earlier error is the likely cause.
pub(crate) fn explain<Place>(
    db: &dyn Db,
    error: NameError,
    mention: &Mention<'_>,
    place: Place,
) -> Option<Diagnostic<Place>> {
    let name = mention.name;
    Some(match error {
        NameError::Missing => return missing(db, mention, place),
        NameError::Reported => return None,
        NameError::Private(target) => private(db, target, mention, place),
        NameError::Ambiguous(first, second) => {
            let [first, second] = [first, second].map(|target| path_from(db, target, mention.from));
            Diagnostic::error(codes::AMBIGUOUS_NAME, place, format!("`{name}` is ambiguous"))
                .label(format!("could be `{first}` or `{second}`"))
                .help(format!("import the one you mean by name: `use {first};`"))
        }
        NameError::NoMembers(target) => {
            let message = format!("cannot import from `{name}`, which is {}", describe(db, target));
            Diagnostic::error(codes::INVALID_IMPORT, place, message)
                .help("`use` takes items out of a module, and variants out of an enum")
        }
        NameError::TooFar => {
            let message =
                format!("looking for `{name}` goes through more than {MAX_GLOB_DEPTH} glob imports in a row");
            Diagnostic::error(Code::LIMIT, place, message)
                .help("import from the modules that define the names, and not from one that passes them on")
        }
        NameError::NoParent => {
            Diagnostic::error(codes::UNKNOWN_NAME, place, "`sup` goes above the root of the package")
        }
    })
}

/// A noun phrase, such as "a function".
pub(crate) fn describe(db: &dyn Db, target: Target) -> &'static str {
    let Target::Def(def) = target else { return "a variant" };
    match (def.kind(db), &source(db, def).syntax.node.kind) {
        (DefKind::Module, _) => "a module",
        (DefKind::Adt, ItemKind::Enum(_)) => "an enum",
        (DefKind::Adt, ItemKind::Union(_)) => "a union",
        (DefKind::Adt, _) => "a struct",
        (DefKind::Trait, _) => "a trait",
        (DefKind::Impl, _) => "an impl",
        (DefKind::Function, _) => "a function",
        (DefKind::Const, _) => "a constant",
        (DefKind::Static, _) => "a static",
        (DefKind::Alias, _) => "a type alias",
    }
}

fn private<Place>(db: &dyn Db, target: Target, mention: &Mention<'_>, place: Place) -> Diagnostic<Place> {
    let (name, container) = (mention.name, mention.container.unwrap_or(mention.from));
    let error = Diagnostic::error(codes::PRIVATE_ITEM, place, format!("`{name}` is private"))
        .label(format!("not visible from `{}`", mention.from.module(db).path(db)));
    let is_imported = !matches!(target, Target::Def(def) if def.parent(db) == Some(container));
    let is_below = Visibility::Within(container).reaches(db, mention.from);
    if is_imported {
        let origin = path_from(db, target, mention.from);
        error.help(format!("`{}` imports it for itself; name it as `{origin}`", container.path(db)))
    } else if container.origin(db).ships_with_compiler() {
        error
    } else if is_below {
        error.help("declare it `pub(sub)` to share it with the modules inside its own, or `pub`")
    } else {
        error.help("declare it `pub`")
    }
}

fn missing<Place>(db: &dyn Db, mention: &Mention<'_>, place: Place) -> Option<Diagnostic<Place>> {
    let Mention { name, container, .. } = *mention;
    if mention.searched(db).into_iter().any(|scope| may_hide_names(db, scope, mention)) {
        return None;
    }
    if let Some(feature) = suggest::missing_feature(db, mention) {
        let help = habits::rok_form(name.as_str()).map(Into::into);
        return Some(Diagnostic::unsupported(place, format!("{feature} (`{name}`)")).maybe_help(help));
    }
    if mention.is_import && container.is_some_and(|it| !ScopeId::of(it).get(db).imports_of(name).is_empty()) {
        let error =
            Diagnostic::error(codes::INVALID_IMPORT, place, format!("the imports of `{name}` form a cycle"));
        return Some(error.help("import it from where it is defined"));
    }
    let what = format!("{} `{name}`", mention.wanted);
    let within = container.map(|container| format!(" in `{}`", container.path(db))).unwrap_or_default();
    let error =
        Diagnostic::error(codes::UNKNOWN_NAME, place, format!("cannot find {}{within}", what.trim_start()));
    Some(error.maybe_help(suggest::fix(db, mention)))
}

/// Whether an error that the user has been shown may have kept names out of the scope.
fn may_hide_names(db: &dyn Db, id: ScopeId, mention: &Mention<'_>) -> bool {
    let scope = id.get(db);
    let is_broken = |&index: &u32| match resolution(Resolver::new(db), ImportId { scope: id, index }) {
        Resolution::Failed(_) => !mention.is_import,
        resolved => resolved.container().is_some_and(|it| ScopeId::of(it).get(db).is_incomplete),
    };
    !id.owner.origin(db).ships_with_compiler() && (scope.is_incomplete || scope.globs.iter().any(is_broken))
}

/// A path to `target` as code in `from` would write it.
pub(super) fn path_from(db: &dyn Db, target: Target, from: DefId) -> String {
    match target {
        Target::Def(def) if def.parent(db) == Some(from.module(db)) => def.name(db).to_string(),
        Target::Def(def) => def.path(db),
        Target::Variant { adt, index } => {
            let variant = match &source(db, adt).syntax.node.kind {
                ItemKind::Enum(it) => it.variants[index as usize].name.text.as_str(),
                _ => "",
            };
            format!("{}::{variant}", path_from(db, Target::Def(adt), from))
        }
    }
}
