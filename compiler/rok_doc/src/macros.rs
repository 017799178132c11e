//! The public macros, derives and attributes of a package. They have no path, so they are on its first page.

use rok_hir::{Db, DefId, DefKind, exports};
use rok_syntax::ast::{self, AttributeArgument, AttributeInput, ItemKind};

use crate::comments;

pub struct Macro {
    pub name: String,
    /// Such as `name!(..)` or `#[derive(Name)]`.
    pub usage: String,
    pub docs: String,
    /// The module of its file.
    pub module: DefId,
}

/// Those in the files of this module and of the modules within it, by name.
pub fn within(db: &dyn Db, top: DefId) -> Vec<Macro> {
    let (sources, mut found) = (rok_hir::source_files(db), vec![]);
    let modules = rok_hir::local_defs(db).iter().chain(rok_hir::dependency_defs(db));
    let modules =
        modules.chain(rok_hir::stdlib_defs(db)).copied().filter(|it| it.kind(db) == DefKind::Module);
    for module in modules.filter(|it| it.ancestors(db).any(|outer| outer == top)) {
        let Some((file, _)) = exports::own_file(db, module) else { continue };
        if let Some(source) = sources.get(file).filter(|source| source.text().contains("impl_")) {
            add(&rok_syntax::parse(file, source.text()).file.items, module, &mut found);
        }
    }
    found.sort_by(|left, right| left.name.cmp(&right.name));
    found
}

fn add(items: &[ast::Item], module: DefId, found: &mut Vec<Macro>) {
    for item in items {
        match &item.kind {
            ItemKind::Module(ast::Module { items: Some(items), .. }) => add(items, module, found),
            ItemKind::MetaBlock { .. } if item.visibility.reach == ast::Reach::Public => {
                let docs = comments::text(&item.attributes);
                let named = item.attributes.iter().find_map(name_and_usage);
                found.extend(named.map(|(name, usage)| Macro { name, usage, docs, module }));
            }
            _ => {}
        }
    }
}

fn name_and_usage(attribute: &ast::Attribute) -> Option<(String, String)> {
    let AttributeInput::Arguments(arguments) = &attribute.input else { return None };
    let AttributeArgument::Nested(first) = arguments.first()? else { return None };
    let name = first.name.text.to_string();
    let usage = match attribute.name.text.as_str() {
        "impl_macro" => format!("{name}!(..)"),
        "impl_derive" | "impl_derive_attribute" => format!("#[derive({name})]"),
        "impl_attribute" => format!("#[{name}]"),
        _ => return None,
    };
    Some((name, usage))
}
