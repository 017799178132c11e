//! The entries of `deps` and `dev_deps`, read and written.

use std::path::{Path, PathBuf};

use rok_diagnostics::{Diagnostic, Span};

use crate::git::{GitSource, Reference};
use crate::reader::relative_path;
use crate::rokon::{Bracket, Entry, Group, Key, Text, Value, check_fields};
use crate::{Outcome, codes};

const SHARED_FIELDS: [&str; 3] = ["optional", "features", "default_features"];
const FORMS: &str = "`Dep::path(\"FOLDER\")` or `Dep::git(\"URL\")`";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// Relative to the manifest.
    Path(String),
    Git(GitSource),
    /// A version of a package in a registry.
    Version(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub name: String,
    pub source: Source,
    pub is_dev: bool,
    pub is_optional: bool,
    pub features: Vec<String>,
    pub has_default_features: bool,
}

/// A declaration, and where it stands.
#[derive(Clone)]
pub(crate) struct Dependency {
    pub declared: Declaration,
    /// That of its value.
    pub span: Span,
    /// What its path is relative to.
    pub folder: PathBuf,
}

impl Dependency {
    pub fn read(name: Text, value: &Value, is_dev: bool, folder: &Path) -> Outcome<Self> {
        let source = Source::read(value)?;
        let field = |name| value.group().and_then(|call| call.field(name));
        let features = field("features").map_or(Ok(vec![]), Value::texts)?;
        let declared = Declaration {
            name: name.value,
            source,
            is_dev,
            is_optional: field("optional").map_or(Ok(false), Value::boolean)?,
            features: features.into_iter().map(|feature| feature.value).collect(),
            has_default_features: field("default_features").map_or(Ok(true), Value::boolean)?,
        };
        if is_dev && declared.is_optional {
            let error = Diagnostic::error(codes::MANIFEST, value.span, "a dev dependency cannot be optional");
            return Err(error.help("remove `optional`, or move it to `deps`"));
        }
        Ok(Self { declared, span: value.span, folder: folder.into() })
    }
}

impl Source {
    pub(crate) fn read(value: &Value) -> Outcome<Self> {
        if let Ok(requirement) = value.text() {
            return Ok(Source::Version(requirement.value));
        }
        let call = value.group().filter(|group| group.bracket == Bracket::Round);
        let call = call.ok_or_else(|| value.expected(FORMS))?;
        let argument = |own_fields: &[&str]| match call.entries.split_first() {
            Some((Entry { key: Key::Position, value, .. }, named)) => {
                check_fields(named, &[own_fields, &SHARED_FIELDS].concat())?;
                Ok(value.text()?.value)
            }
            _ => Err(value.expected(&format!("a string first, as in `{}(\"..\")`", call.name))),
        };
        match call.name.as_str() {
            "Dep::path" => argument(&[]).map(Source::Path),
            "Dep::version" => argument(&["registry"]).map(Source::Version),
            "Dep::git" => {
                let source =
                    GitSource { url: argument(&["rev", "tag", "branch"])?, reference: reference(call)? };
                source.check().map_err(|reason| Diagnostic::error(codes::MANIFEST, value.span, reason))?;
                Ok(Source::Git(source))
            }
            "Dep::native" => Err(Diagnostic::unsupported(value.span, "native packages")),
            _ => Err(value.expected(FORMS)),
        }
    }

    /// The same source, for a manifest in the folder `to` in place of `from`. Both are canonical.
    pub fn moved(&self, from: &Path, to: &Path) -> Self {
        let moved = |written: &str| match from.join(written).canonicalize() {
            Ok(real) if Path::new(written).is_relative() && from != to => {
                relative_path(to, &real).to_string_lossy().into()
            }
            _ => written.to_owned(),
        };
        match self {
            Source::Path(path) => Source::Path(moved(path)),
            Source::Git(git) if git.is_relative() => {
                Source::Git(GitSource { url: moved(&git.url), ..git.clone() })
            }
            other => other.clone(),
        }
    }

    /// `options` follow its own arguments.
    pub(crate) fn to_value(&self, options: impl IntoIterator<Item = Entry>) -> Value {
        let (form, argument, reference) = match self {
            Source::Path(path) => ("Dep::path", path, None),
            Source::Git(git) => ("Dep::git", &git.url, git.reference.field()),
            Source::Version(requirement) => ("Dep::version", requirement, None),
        };
        let own = [
            Some(Entry::new(Key::Position, Value::of_text(argument))),
            reference.map(|(field, name)| Entry::field(field, Value::of_text(name))),
        ];
        Value::of_group(form, Bracket::Round, own.into_iter().flatten().chain(options))
    }
}

fn reference(call: &Group) -> Outcome<Reference> {
    type Form = fn(String) -> Reference;
    let forms: [(_, Form); 3] =
        [("rev", Reference::Revision), ("tag", Reference::Tag), ("branch", Reference::Branch)];
    let mut given = forms.into_iter().filter_map(|(field, form)| Some((call.field(field)?, form)));
    match (given.next(), given.next()) {
        (None, _) => Ok(Reference::Default),
        (Some((name, form)), None) => Ok(form(name.text()?.value)),
        (Some((first, _)), Some((second, _))) => {
            let message = "a git dependency takes only one of `rev`, `tag` and `branch`";
            Err(Diagnostic::error(codes::MANIFEST, second.span, message).also(first.span, "this is another"))
        }
    }
}

impl Declaration {
    pub(crate) fn to_entry(&self) -> Entry {
        let features = Value::of_list(self.features.iter().map(|feature| Value::of_text(feature)));
        let options = [
            self.is_optional.then(|| Entry::field("optional", Value::of_word("true"))),
            (!self.features.is_empty()).then(|| Entry::field("features", features)),
            (!self.has_default_features).then(|| Entry::field("default_features", Value::of_word("false"))),
        ];
        Entry::new(Key::Text(self.name.clone()), self.source.to_value(options.into_iter().flatten()))
    }
}
