//! The `dead_code` lint.

use rustc_hash::FxHashSet;

use crate::collect::graph;
use crate::{
    Db, DefId, DefKind, Diagnostic, ExprKind, Lint, Name, Visibility, body, codes, entry_point,
    function_data, has_body, impl_data, local_defs, lower,
};

/// Warnings for the functions that are not `pub`, and that no other definition names. A member of an impl counts as
/// used if anything names a member like it, so this needs no types.
pub fn dead_code(db: &dyn Db) -> Vec<Diagnostic> {
    // Nothing is called in a program that has no entry point yet.
    if !graph(db).is_library && entry_point(db).is_none() {
        return vec![];
    }
    let (mut functions, mut members) = (FxHashSet::<DefId>::default(), FxHashSet::<Name>::default());
    for &def in local_defs(db) {
        let (named_functions, named_members) = mentions(db, def);
        functions.extend(named_functions);
        members.extend(named_members);
    }
    let is_used = |def: DefId| match def.parent(db) {
        Some(parent) if parent.kind(db) == DefKind::Impl => members.contains(&def.name(db)),
        _ => functions.contains(&def),
    };
    let warn = |&def: &DefId| {
        let name = def.name(db);
        let warning = Diagnostic::warning(
            codes::DEAD_CODE,
            def.name_site(db),
            format!("the function `{name}` is never used"),
        );
        Lint::DeadCode.apply(db, warning.help(format!("remove it, make it `pub`, or name it `_{name}`")))
    };
    let functions = local_defs(db).iter().filter(|def| def.kind(db) == DefKind::Function);
    functions.filter(|def| !is_used(**def) && needs_a_caller(db, **def)).filter_map(warn).collect()
}

/// The other free functions that a definition names, and the names of the members.
#[salsa::tracked]
fn mentions(db: &dyn Db, def: DefId) -> (Vec<DefId>, Vec<Name>) {
    let functions = lower::findings(db, def).flat_map(|found| &found.functions).filter(|it| **it != def);
    let exprs = has_body(db, def).then(|| body(db, def).exprs.values()).into_iter().flatten();
    let members = exprs.filter_map(|expr| match &expr.kind {
        ExprKind::MethodCall { name, .. } => Some(*name),
        ExprKind::Path(path) => path.members.last().map(|member| member.name),
        _ => None,
    });
    (functions.copied().collect(), members.collect())
}

fn needs_a_caller(db: &dyn Db, def: DefId) -> bool {
    let (data, attributes) = (function_data(db, def), def.attributes(db));
    let is_of_trait = def.parent(db).is_some_and(|parent| match parent.kind(db) {
        DefKind::Impl => impl_data(db, parent).of_trait.is_some(),
        kind => kind == DefKind::Trait,
    });
    let is_root =
        attributes.is_test || attributes.is_bench || data.symbol.is_some() || entry_point(db) == Some(def);
    let name = def.name(db).as_str();
    // A template makes the same functions for every use, which need not call them all.
    let is_written = def.span(db).file == def.placement(db).file();
    data.has_body
        && is_written
        && def.visibility(db) != Visibility::Public
        && !(is_of_trait || is_root || name == "main" || name.starts_with('_'))
}
