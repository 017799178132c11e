//! The function that starts a program.

use rok_hir::DefId;

use crate::instantiate::resolved;
use crate::typed::Body;
use crate::{Db, Instance, Tys};

pub fn entry_instance(db: &dyn Db) -> Option<Instance> {
    rok_hir::entry_point(db).map(|def| Instance { def, args: Tys::EMPTY })
}

/// A concrete body that calls `main` or a test, reports an error that leaves it, and gives the exit code.
pub fn start_body(db: &dyn Db, function: DefId) -> Body {
    resolved(db, crate::desugar::start_body(db, function), Tys::EMPTY)
}
