//! The text of `--emit=hir`: each definition of the package, with its signature and its body.

use std::fmt::{Debug, Write};

use crate::{
    Db, DefId, DefKind, adt_data, alias_data, body, const_data, function_data, has_body, impl_data,
    local_defs, trait_data,
};

/// A body is a numbered list of its variables, patterns and expressions, each after its operands.
pub fn dump(db: &dyn Db) -> String {
    let mut text = String::new();
    salsa::attach(db, || local_defs(db).iter().try_for_each(|&def| dump_def(db, def, &mut text))).ok();
    text
}

fn dump_def(db: &dyn Db, def: DefId, text: &mut String) -> std::fmt::Result {
    let (keyword, signature): (_, &dyn Debug) = match def.kind(db) {
        DefKind::Module => return writeln!(text, "mod {}\n", def.path(db)),
        DefKind::Adt => ("type", adt_data(db, def)),
        DefKind::Trait => ("trait", trait_data(db, def)),
        DefKind::Impl => ("impl", impl_data(db, def)),
        DefKind::Function => ("fn", function_data(db, def)),
        DefKind::Const => ("const", const_data(db, def)),
        DefKind::Static => ("static", const_data(db, def)),
        DefKind::Alias => ("alias", alias_data(db, def)),
    };
    writeln!(text, "{keyword} {}\n    {}", def.path(db), brief(signature))?;
    if has_body(db, def) {
        let body = body(db, def);
        for (id, local) in body.locals.iter() {
            writeln!(text, "    {} = {}", brief(&id), local.name)?;
        }
        for (id, pattern) in body.patterns.iter() {
            writeln!(text, "    {} = {}", brief(&id), brief(&pattern.kind))?;
        }
        for (id, expr) in body.exprs.iter() {
            writeln!(text, "    {} = {}", brief(&id), brief(&expr.kind))?;
        }
    }
    writeln!(text)
}

fn brief(value: &dyn Debug) -> String {
    format!("{value:?}")
}
