//! What a name means in a module or a block: declarations, imports, globs, the prelude and packages.

pub mod browse;
mod check;
mod explain;
pub mod exports;
mod habits;
mod imports;
mod indices;
mod lookup;
mod suggest;

pub(crate) use check::check_imports;
pub(crate) use explain::{Mention, describe, explain};
pub(crate) use imports::{Resolution, imported_traits, resolution};
pub(crate) use lookup::{Resolver, has_members};
pub(crate) use suggest::MAX_CANDIDATES;

use crate::collect::{ImportId, Target};
use crate::{DefId, Visibility};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Found {
    pub target: Target,
    pub visibility: Visibility,
    /// The `use` that brought it into the scope that was searched.
    pub import: Option<ImportId>,
}

impl Found {
    pub fn public(def: DefId) -> Found {
        Found { target: Target::Def(def), visibility: Visibility::Public, import: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NameError {
    Missing,
    Private(Target),
    Ambiguous(Target, Target),
    /// A `use` goes on past something that has no items.
    NoMembers(Target),
    /// `sup` in a package's root.
    NoParent,
    /// The search went through too many globs in a row.
    TooFar,
    /// The name comes from an import that has its own error.
    Reported,
}

pub(crate) type Lookup = Result<Found, NameError>;

pub(crate) trait OrLookup {
    /// Goes on to the next place to look, unless the name was found or is in error.
    fn or_look(self, next: impl FnOnce() -> Self) -> Self;
}

impl<T> OrLookup for Result<T, NameError> {
    fn or_look(self, next: impl FnOnce() -> Self) -> Self {
        if matches!(self, Err(NameError::Missing)) { next() } else { self }
    }
}
