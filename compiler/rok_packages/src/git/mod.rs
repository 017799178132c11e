//! Git dependencies: where they come from, and the cache that holds them.

mod cache;
mod checkout;
mod command;

use std::ffi::OsString;
use std::path::Path;

pub(crate) use cache::{Cache, cache_folder, entry_name};
pub use command::init_repository;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitSource {
    pub url: String,
    pub reference: Reference,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reference {
    /// The branch that the repository's `HEAD` names.
    Default,
    Revision(String),
    Tag(String),
    Branch(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Commit {
    pub id: String,
    pub tree: String,
}

impl Reference {
    /// Its field in `Dep::git`, and the value.
    pub(crate) fn field(&self) -> Option<(&'static str, &str)> {
        match self {
            Reference::Default => None,
            Reference::Revision(name) => Some(("rev", name)),
            Reference::Tag(name) => Some(("tag", name)),
            Reference::Branch(name) => Some(("branch", name)),
        }
    }
}

impl GitSource {
    /// Refuses what git would take for an option or for an expression.
    pub fn check(&self) -> Result<(), String> {
        let is_plain =
            |text: &str| !text.is_empty() && !text.starts_with('-') && !text.contains(char::is_control);
        if !is_plain(&self.url) {
            return Err(format!("{:?} is not the URL of a repository", self.url));
        }
        let Some((field, name)) = self.reference.field() else { return Ok(()) };
        let has_operator = name.contains([' ', '~', '^', ':', '?', '*', '[', '\\']);
        if !is_plain(name) || has_operator || name.contains("..") || name.contains("@{") {
            return Err(format!("{name:?} cannot be a `{field}` in git"));
        }
        Ok(())
    }

    /// As in git, a URL is a path unless it has a `:` before its first `/`.
    pub(crate) fn is_relative(&self) -> bool {
        self.url.split('/').next().is_some_and(|first| !first.is_empty() && !first.contains(':'))
    }

    /// The URL, as it must be spelt outside the folder of its manifest.
    pub(crate) fn location(&self, folder: &Path) -> OsString {
        if !self.is_relative() {
            return self.url.clone().into();
        }
        let path = folder.join(&self.url);
        path.canonicalize().unwrap_or(path).into()
    }
}
