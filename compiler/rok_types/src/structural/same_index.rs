//! Chooses how to compare the indices of two `ref` arguments, which generic code cannot know.

use rok_hir::LangItem;

use crate::solve::Solver;
use crate::{Db, Instance};

/// The function to call for `instance`, which is the same unless it is of the `SameIndex` lang item.
pub(crate) fn specialize_same_index(db: &dyn Db, instance: Instance) -> Instance {
    let [container, first, second] = instance.args[..] else { return instance };
    if rok_hir::lang_item_of(db, instance.def) != Some(LangItem::SameIndex) {
        return instance;
    }
    let mut solver = Solver::closed(db);
    let are_integers = [first, second].iter().all(|ty| ty.as_primitive().is_some_and(|it| it.is_integer()));
    let item = match are_integers {
        true if solver.implements(container, LangItem::Positional) => LangItem::SamePositionalIndex,
        true => LangItem::SameIntegerIndex,
        false if first == second && solver.implements(first, LangItem::PartialEq) => LangItem::SameKeyIndex,
        false => return instance,
    };
    Instance { def: rok_hir::lang_item(db, item).unwrap_or(instance.def), ..instance }
}
