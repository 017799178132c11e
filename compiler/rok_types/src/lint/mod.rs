//! Warnings about bodies that are valid but probably not what was meant.

mod irrefutable;
mod lost_writes;
mod marked;
mod naming;
mod needless;
mod suspicious;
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
/// Code is valid, but hardly ever does what its writer meant.
pub const SUSPICIOUS: Code = Code(606);
/// There is a plainer way to write it.
pub const NEEDLESS: Code = Code(607);
/// A name is not in the usual case for its kind.
pub const NAME_STYLE: Code = Code(608);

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

/// The warnings that are noise while a package has errors. `owner` is a definition of any kind.
#[salsa::tracked(returns(deref))]
pub(crate) fn check_leftovers(db: &dyn Db, owner: DefId) -> Vec<Diagnostic> {
    let mut all = naming::check(db, owner);
    if rok_hir::has_body(db, owner) {
        let (written, typed) = (rok_hir::body(db, owner), crate::check_body(db, owner));
        all.extend(unused::check(db, owner, written));
        all.extend(unreachable::check(db, written));
        all.extend(suspicious::check(db, written, typed));
        all.extend(needless::check(db, written, typed));
    }
    all
}
