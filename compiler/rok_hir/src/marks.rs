//! Finds the library items that carry `#[lang]`, `#[infix]`, `#[prefix]` and `#[literal]`.

use rok_syntax::LiteralForm;
use rustc_hash::FxHashMap;

use crate::attributes::Mark;
use crate::collect::{file_modules, stdlib_root};
use crate::extensions::Handler;
use crate::{Db, DefId, LangItem, collect};

#[derive(Default, PartialEq, Eq)]
struct Marks {
    items: FxHashMap<LangItem, DefId>,
    roles: FxHashMap<DefId, LangItem>,
    infix: FxHashMap<&'static str, DefId>,
    prefix: FxHashMap<&'static str, DefId>,
    handlers: Vec<Handler>,
}

#[salsa::tracked]
fn marks(db: &dyn Db) -> Marks {
    let mut marks = Marks::default();
    let modules = file_modules(db, stdlib_root(db));
    for &(mark, def) in modules.iter().flat_map(|&module| &collect::file_items(db, module).marks) {
        match mark {
            Mark::Lang(item) => {
                marks.roles.insert(def, item);
                marks.items.insert(item, def)
            }
            Mark::Infix(token) => marks.infix.insert(token.as_str(), def),
            Mark::Prefix(token) => marks.prefix.insert(token.as_str(), def),
            Mark::Literal { .. } => {
                marks.handlers.extend(Handler::of(mark, def));
                None
            }
            Mark::Extension(_) | Mark::Keyword(_) => None,
        };
    }
    marks
}

pub fn lang_item(db: &dyn Db, item: LangItem) -> Option<DefId> {
    marks(db).items.get(&item).copied()
}

pub fn lang_item_of(db: &dyn Db, def: DefId) -> Option<LangItem> {
    marks(db).roles.get(&def).copied()
}

/// The trait method behind a token such as `+`, `+=` or `.+`.
pub fn infix_method(db: &dyn Db, token: &str) -> Option<DefId> {
    marks(db).infix.get(token).copied()
}

pub fn prefix_method(db: &dyn Db, token: &str) -> Option<DefId> {
    marks(db).prefix.get(token).copied()
}

pub(crate) fn suffix_handler<'db>(db: &'db dyn Db, suffix: &str) -> Option<&'db Handler> {
    marks(db).handlers.iter().find(|handler| matches!(&handler.form, LiteralForm::Suffix(it) if it == suffix))
}
