//! Words a failed lookup, with the likeliest fix.

use rok_diagnostics::{Diagnostic, nearest_name};
use rok_syntax::ast::ItemKind;

use super::imports::{Resolution, resolution};
use super::indices::tree_index;
use super::lookup::core_module;
use super::{NameError, Namespace, Resolver, Target, habits};
use crate::collect::{ImportId, ScopeId, source};
use crate::package::packages;
use crate::{Db, DefId, DefKind, Name, Primitive, Visibility, codes};

/// Among this many names no suggestion is made, so that many errors do not take quadratic time.
pub(crate) const MOST_CANDIDATES: usize = 1000;

/// A name as it was written.
pub(crate) struct Mention<'a> {
    pub name: Name,
    /// Such as `type`, or empty.
    pub wanted: &'static str,
    /// The module or enum before its `::`.
    pub container: Option<DefId>,
    pub scope: ScopeId,
    pub from: DefId,
    /// The variables and generic parameters in scope.
    pub nearby: &'a [Name],
    pub is_import: bool,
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
    let name = mention.name;
    let searched: Vec<ScopeId> = match mention.container {
        Some(container) => vec![ScopeId::of(container)],
        None => mention.scope.outwards(db).collect(),
    };
    if searched.iter().any(|&scope| may_hide_names(db, scope, mention)) {
        return None;
    }
    let is_library_name = mention.container.is_none_or(|container| container.is_in_stdlib(db));
    let is_variable = mention.container.is_none()
        && mention.wanted == "value"
        && name.as_str().starts_with(char::is_lowercase);
    let import = importable(db, mention);
    if is_library_name
        && !is_variable
        && import.is_none()
        && let Some(feature) = habits::missing_feature(name.as_str())
    {
        return Some(
            Diagnostic::unsupported(place, format!("{feature} (`{name}`)"))
                .maybe_help(habits::rok_form(name.as_str()).map(Into::into)),
        );
    }
    if mention.container.is_some() && !searched[0].get(db).imports_of(name).is_empty() && mention.is_import {
        let message = format!("the imports of `{name}` form a cycle");
        return Some(
            Diagnostic::error(codes::INVALID_IMPORT, place, message)
                .help("import it from where it is defined"),
        );
    }
    let what = format!("{} `{name}`", mention.wanted);
    let message = match mention.container {
        Some(container) => format!("cannot find {} in `{}`", what.trim_start(), container.path(db)),
        None => format!("cannot find {}", what.trim_start()),
    };
    let is_disabled = searched.iter().any(|scope| scope.get(db).disabled.contains(&name));
    let help = is_disabled
        .then(|| format!("`#[cfg]` or `#[test]` leaves `{name}` out of this build"))
        .or_else(|| import.map(|path| format!("import it: `use {path};`")))
        .or_else(|| habits::rok_form(name.as_str()).filter(|_| is_library_name).map(Into::into))
        .or_else(|| nearest(db, mention, &searched).map(|nearest| format!("did you mean `{nearest}`?")));
    Some(Diagnostic::error(codes::UNKNOWN_NAME, place, message).maybe_help(help))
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

/// The shortest path to an item of this name that the mention could import.
fn importable(db: &dyn Db, mention: &Mention<'_>) -> Option<String> {
    let Mention { name, from, .. } = *mention;
    let wanted: &[Namespace] = match mention.wanted {
        "type" | "trait" => &[Namespace::Types],
        "value" | "function" => &[Namespace::Values],
        _ => &Namespace::BOTH,
    };
    let declarers =
        packages(db).iter().filter_map(|&root| tree_index(db, root).declarers.get(&name)).flatten();
    let is_reachable = |container: &&DefId| {
        container.ancestors(db).all(|def| def.visibility(db).reaches(db, from))
            && wanted
                .iter()
                .any(|&namespace| Resolver::new(db).member(**container, name, namespace, from).is_ok())
    };
    let paths =
        declarers.filter(is_reachable).map(|&it| format!("{}::{name}", path_from(db, Target::Def(it), from)));
    paths.min_by_key(|path| (path.starts_with("rok::"), path.len()))
}

fn nearest(db: &dyn Db, mention: &Mention<'_>, searched: &[ScopeId]) -> Option<&'static str> {
    let through_globs = searched.iter().flat_map(|&scope| {
        let globs = scope.get(db).globs.iter().map(move |&index| ImportId { scope, index });
        globs.filter_map(|glob| resolution(Resolver::new(db), glob).container()).map(ScopeId::of)
    });
    let declared =
        searched.iter().copied().chain(through_globs).flat_map(|scope| scope.get(db).written_names());
    let own: Vec<&str> =
        mention.nearby.iter().copied().chain(declared).map(Name::as_str).take(MOST_CANDIDATES).collect();
    let global = || {
        let prelude =
            tree_index(db, core_module(db).filter(|_| mention.container.is_none())?).declarers.keys();
        let is_public = |name: &&Name| {
            Namespace::BOTH.iter().any(|&it| Resolver::new(db).prelude(**name, it, mention.from).is_ok())
        };
        let primitives = Primitive::ALL.iter().map(|primitive| primitive.name());
        nearest_name(
            mention.name.as_str(),
            prelude.filter(is_public).map(|name| name.as_str()).chain(primitives),
        )
    };
    // Any one letter is a slip away from any other.
    let is_telling = mention.name.as_str().chars().count() > 1 && own.len() < MOST_CANDIDATES;
    is_telling.then(|| nearest_name(mention.name.as_str(), own).or_else(global)).flatten()
}

/// A path to `target` as code in `from` would write it.
fn path_from(db: &dyn Db, target: Target, from: DefId) -> String {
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
