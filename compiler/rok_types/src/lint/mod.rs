//! Warnings about bodies that are valid but probably not what was meant.

mod lost_writes;
mod marked;
mod unreachable;
mod unused;

pub(crate) use marked::deprecated_use;
use rok_diagnostics::Code;
use rok_hir::{DefId, Diagnostic};

use crate::Db;
use crate::typed::Body;

/// A variable or a parameter is never read.
pub const UNUSED_VARIABLE: Code = Code(600);
/// Code follows a jump.
pub const UNREACHABLE_CODE: Code = Code(601);
/// A field of a copy is written, and nothing reads the copy afterwards.
pub const LOST_WRITE: Code = Code(602);
/// An item marked `#[deprecated]` is used.
pub const DEPRECATED: Code = Code(603);
/// A value marked `#[must_use]` is dropped.
pub const UNUSED_RESULT: Code = Code(604);

/// `typed` is the body of `owner`, and has no errors.
pub(crate) fn check(db: &dyn Db, owner: DefId, typed: &Body) -> Vec<Diagnostic> {
    [lost_writes::check(db, owner, typed), marked::check(db, owner, rok_hir::body(db, owner), typed)].concat()
}

/// The warnings about what could be removed, which are noise while a package has errors.
#[salsa::tracked(returns(deref))]
pub(crate) fn check_leftovers(db: &dyn Db, owner: DefId) -> Vec<Diagnostic> {
    let body = rok_hir::body(db, owner);
    [unused::check(db, owner, body), unreachable::check(db, body)].concat()
}
