//! Warnings about bodies that are valid but probably not what was meant.

mod irrefutable;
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
/// A copy is changed, and nothing reads the change afterwards.
pub const LOST_WRITE: Code = Code(602);
/// An item marked `#[deprecated]` is used.
pub const DEPRECATED: Code = Code(603);
/// A value marked `#[must_use]` is dropped.
pub const UNUSED_RESULT: Code = Code(604);
/// A pattern or an `is` that is meant as a test cannot fail.
pub const IRREFUTABLE: Code = Code(605);

/// `typed` is the body of `owner`, and has no errors.
pub(crate) fn check(db: &dyn Db, owner: DefId, typed: &Body) -> Vec<Diagnostic> {
    let written = rok_hir::body(db, owner);
    [
        lost_writes::check(db, owner, typed),
        marked::check(db, owner, written, typed),
        irrefutable::check(db, owner, written, typed),
    ]
    .concat()
}

/// The warnings about a function with untyped parameters, which has no one typed body.
pub(crate) fn check_untyped(db: &dyn Db, owner: DefId) -> Vec<Diagnostic> {
    irrefutable::check_untyped(db, rok_hir::body(db, owner))
}

/// The warnings about what could be removed, which are noise while a package has errors.
#[salsa::tracked(returns(deref))]
pub(crate) fn check_leftovers(db: &dyn Db, owner: DefId) -> Vec<Diagnostic> {
    let body = rok_hir::body(db, owner);
    [unused::check(db, owner, body), unreachable::check(db, body)].concat()
}
