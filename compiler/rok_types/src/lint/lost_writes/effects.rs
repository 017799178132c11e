//! What a function does with a parameter, as far as its callers' lost writes depend on that.

use rok_hir::{DefId, DefKind};

use super::walk::{Path, Walk};
use crate::lang::owning_trait;
use crate::{Db, check_body};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Effects {
    pub reads: Vec<Path>,
    /// The writes that the function does not read itself, which only its caller can have a use for.
    pub writes: Vec<Path>,
}

/// `None` if the body is unknown. `depth` falls with each call that is followed, so recursion ends.
#[salsa::tracked(returns(as_ref))]
pub(super) fn effects_on(db: &dyn Db, def: DefId, position: usize, depth: u32) -> Option<Effects> {
    if def.kind(db) != DefKind::Function || owning_trait(db, def).is_some() {
        return None;
    }
    let body = check_body(db, def);
    let param = *body.params.get(position).filter(|_| !body.has_errors)?;
    let walk = Walk::through(db, body, depth);
    let writes = walk.unread_writes().filter(|write| write.place.local == param);
    let mut effects =
        Effects { reads: walk.paths_read(param), writes: writes.map(|it| it.place.path.clone()).collect() };
    for paths in [&mut effects.reads, &mut effects.writes] {
        paths.sort();
        paths.dedup();
    }
    Some(effects)
}

/// Whether all that a function does is assign to its first parameter. Any other may be called for its effects.
#[salsa::tracked(returns(copy))]
pub(super) fn only_writes_fields(db: &dyn Db, def: DefId) -> bool {
    use rok_hir::ExprKind::*;
    let data = rok_hir::function_data(db, def);
    let is_plain = data.has_body && data.result.is_none() && !data.infers_result && !data.is_unsafe;
    if !is_plain || def.is_in_stdlib(db) || data.params.iter().skip(1).any(|param| param.is_ref) {
        return false;
    }
    let kinds = || rok_hir::body(db, def).exprs.values().map(|expr| &expr.kind);
    kinds().any(|kind| matches!(kind, Assign { .. }))
        && kinds().all(|kind| match kind {
            Block(block) => !block.is_unsafe,
            Assign { .. } | Field { .. } | Local(_) | Literal(_) | Path(_) | Unary(..) | Binary(..) => true,
            Cast(..) | Tuple(_) | Struct { .. } | If { .. } | Match { .. } | Return(_) => true,
            _ => false,
        })
}

/// Whether a function gives a copy of something that stays where it is, as a getter does.
#[salsa::tracked(returns(copy))]
pub(super) fn gives_copy(db: &dyn Db, def: DefId, depth: u32) -> bool {
    const LIBRARY_GETTERS: &[&str] = &[
        "index",
        "get",
        "first",
        "last",
        "front",
        "back",
        "peek",
        "next",
        "next_back",
        "nth",
        "find",
        "or_insert",
        "or_insert_with",
        "or_default",
        "min_by",
        "max_by",
        "min_by_key",
        "max_by_key",
    ];
    if def.is_in_stdlib(db) {
        return LIBRARY_GETTERS.contains(&def.name(db).as_str());
    }
    let data = rok_hir::function_data(db, def);
    if data.params.is_empty() || owning_trait(db, def).is_some() {
        return false;
    }
    let body = check_body(db, def);
    !body.has_errors && Walk::through(db, body, depth).gives_part()
}
