//! The likeliest fix for a name that was not found.

use rok_diagnostics::nearest_name;
use rustc_hash::FxHashSet;

use super::explain::path_from;
use super::imports::resolution;
use super::indices::tree_index;
use super::lookup::core_module;
use super::{Mention, Resolver, habits};
use crate::collect::{
    ImportId, Namespace, ScopeId, Target, dependencies, package_items, package_named, packages, source,
    stdlib_root, takes_self,
};
use crate::{Db, DefId, DefKind, Name, Origin, Primitive, Visibility};

/// Among this many names no suggestion is made, so that many errors do not take quadratic time.
pub(crate) const MAX_CANDIDATES: usize = 1000;

/// The part of rok that the name belongs to, if this compiler lacks that part.
pub(super) fn missing_feature(db: &dyn Db, mention: &Mention<'_>) -> Option<&'static str> {
    let feature = habits::missing_feature(mention.name.as_str())?;
    let may_be_variable = is_bare_value(mention) && mention.name.as_str().starts_with(char::is_lowercase);
    (is_library_name(db, mention) && !may_be_variable && importable(db, mention).is_none()).then_some(feature)
}

pub(super) fn fix(db: &dyn Db, mention: &Mention<'_>) -> Option<String> {
    let (name, searched) = (mention.name, mention.searched(db));
    let habit = habits::rok_form(name.as_str()).filter(|_| is_library_name(db, mention));
    let did_you_mean = |nearest| format!("did you mean `{nearest}`?");
    let is_method = || is_bare_value(mention) && library_methods(db).contains(&name);
    let is_disabled = searched.iter().any(|scope| scope.get(db).disabled.contains(&name));
    is_disabled
        .then(|| format!("`#[cfg]` or `#[test]` leaves `{name}` out of this build"))
        .or_else(|| habit.map(Into::into))
        .or_else(|| is_undeclared_package(db, mention).then(|| declare_package(name)))
        .or_else(|| {
            importable(db, mention).map(|path| format!("write `{path}`, or import it: `use {path};`"))
        })
        .or_else(|| private_above(db, mention))
        .or_else(|| nearest(name, own_names(db, mention, &searched)).map(did_you_mean))
        .or_else(|| is_method().then(|| format!("there is a method of this name: `x.{name}()`")))
        .or_else(|| nearest(name, global_names(db, mention)).map(did_you_mean))
        .or_else(|| (mention.is_import && mention.container.is_none()).then(|| declare_package(name)))
}

/// Whether it names a package that only other packages depend on.
fn is_undeclared_package(db: &dyn Db, mention: &Mention<'_>) -> bool {
    let is_named = |root: DefId| root.name(db) == mention.name && root != mention.from.package_root(db);
    mention.container.is_none() && !is_bare_value(mention) && dependencies(db).any(is_named)
}

fn declare_package(name: Name) -> String {
    format!("to use a package of this name, declare it with `rok add {name}`, and build with `rok`")
}

fn is_bare_value(mention: &Mention<'_>) -> bool {
    mention.container.is_none() && mention.wanted == "value"
}

fn is_library_name(db: &dyn Db, mention: &Mention<'_>) -> bool {
    mention.container.is_none_or(|container| container.is_in_stdlib(db))
}

/// The shortest path to an item of this name that the mention could import.
fn importable(db: &dyn Db, mention: &Mention<'_>) -> Option<String> {
    let Mention { name, from, .. } = *mention;
    let wanted: &[Namespace] = match mention.wanted {
        "type" | "trait" => &[Namespace::Types],
        "value" | "function" => &[Namespace::Values],
        _ => &Namespace::BOTH,
    };
    let is_visible = |root: &&DefId| {
        root.origin(db) != Origin::Dependency
            || **root == from.package_root(db)
            || package_named(db, root.name(db), from).is_some()
    };
    let roots = packages(db).iter().filter(is_visible);
    let declarers = roots.filter_map(|&root| tree_index(db, root).declarers.get(&name)).flatten();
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

/// `use sup::*` brings no private item, which surprises those who come from Rust.
fn private_above(db: &dyn Db, mention: &Mention<'_>) -> Option<String> {
    let (name, inner) = (mention.name, mention.from.module(db));
    let hides = |outer: &DefId| {
        let declared = Namespace::BOTH.map(|it| ScopeId::of(*outer).get(db).declared(name, it));
        declared.iter().flatten().any(|it| !it.visibility.reaches(db, inner))
    };
    let outer = inner.ancestors(db).find(hides).filter(|_| mention.container.is_none())?.path(db);
    Some(format!(
        "`{name}` is private to `{outer}`; declare it `pub(sub)` to share it with the modules inside"
    ))
}

fn nearest(name: Name, candidates: impl Iterator<Item = Name>) -> Option<&'static str> {
    let candidates: Vec<&str> = candidates.map(Name::as_str).take(MAX_CANDIDATES).collect();
    // Any two one-letter names are within one edit of each other, so those make no suggestion.
    let is_telling = name.as_str().chars().count() > 1 && candidates.len() < MAX_CANDIDATES;
    nearest_name(name.as_str(), candidates.into_iter().filter(|_| is_telling))
}

fn own_names(db: &dyn Db, mention: &Mention<'_>, searched: &[ScopeId]) -> impl Iterator<Item = Name> {
    let through_globs = searched.iter().flat_map(move |&scope| {
        let globs = scope.get(db).globs.iter().map(move |&index| ImportId { scope, index });
        globs.filter_map(move |glob| resolution(Resolver::new(db), glob).container()).map(ScopeId::of)
    });
    let declared =
        searched.iter().copied().chain(through_globs).flat_map(move |scope| scope.get(db).written_names());
    mention.nearby.iter().copied().chain(declared)
}

fn global_names(db: &dyn Db, mention: &Mention<'_>) -> impl Iterator<Item = Name> {
    let core = core_module(db).filter(|_| mention.container.is_none());
    let prelude = core.into_iter().flat_map(move |core| tree_index(db, core).declarers.keys().copied());
    let is_visible = move |name: &Name| {
        Namespace::BOTH.iter().any(|&it| Resolver::new(db).prelude(*name, it, mention.from).is_ok())
    };
    let primitives =
        Primitive::ALL.iter().filter(move |_| core.is_some()).map(|primitive| Name::new(primitive.name()));
    prelude.filter(is_visible).chain(primitives)
}

#[salsa::tracked]
fn library_methods(db: &dyn Db) -> FxHashSet<Name> {
    let functions = package_items(db, stdlib_root(db)).iter().filter(|def| def.kind(db) == DefKind::Function);
    let is_method = |def: &&DefId| {
        def.visibility(db) == Visibility::Public && takes_self(&source(db, **def).syntax.node.kind)
    };
    functions.filter(is_method).map(|def| def.name(db)).collect()
}
