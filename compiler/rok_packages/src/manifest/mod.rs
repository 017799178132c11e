//! What a manifest says, checked as far as that needs no other package.

mod dependency;
mod features;

use std::collections::HashMap;
use std::path::Path;

pub(crate) use dependency::Dependency;
pub use dependency::{Declaration, Source};
pub(crate) use features::{Enables, Feature, split_feature};
use rok_diagnostics::{Diagnostic, Span};

use crate::rokon::{self, Group, Text, Value};
use crate::{MANIFEST, Outcome, Reader, check_name, code_name, codes};

const FIELDS: &[&str] = &[
    "name",
    "version",
    "toolchain",
    "description",
    "license",
    "repository",
    "deps",
    "dev_deps",
    "features",
    "native",
    "lints_from",
    "lints",
    "plugins",
    "passes",
    "patterns",
    "schedules",
];
const FIELDS_OF_SCRIPT: &[&str] = &["deps", "native"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LintLevel {
    Allow,
    Warn,
    Deny,
}

#[derive(Clone, Default)]
pub(crate) struct Manifest {
    pub name: Option<String>,
    pub version: Option<String>,
    pub toolchain: Option<Text>,
    /// Those of `deps`, then those of `dev_deps`.
    pub dependencies: Vec<Dependency>,
    pub features: Vec<Feature>,
    /// The first native package, if there is any.
    pub native: Option<Span>,
    pub lints_from: Option<Text>,
    pub lints: Vec<(String, LintLevel)>,
    pub plugins: Vec<Text>,
    pub passes: Vec<Text>,
    pub patterns: Vec<Text>,
    pub schedules: Vec<Text>,
}

impl Manifest {
    /// Absent if the folder has none.
    pub fn in_folder(reader: &mut Reader, folder: &Path) -> Outcome<Option<Self>> {
        let Some(file) = reader.file(&folder.join(MANIFEST))? else { return Ok(None) };
        Self::read(rokon::parse(file.id, &file.text)?.record("Package", FIELDS)?, folder).map(Some)
    }

    /// `folder` is that of the file with the block.
    pub fn of_block(block: &Value, folder: &Path) -> Outcome<Self> {
        Self::read(block.record("Package", FIELDS_OF_SCRIPT)?, folder)
    }

    pub fn refuse_native(&self) -> Outcome {
        let help = "link the library with `#[link(\"name\")]`, or with `-l` and `-L`";
        self.native
            .map_or(Ok(()), |native| Err(Diagnostic::unsupported(native, "native packages").help(help)))
    }

    fn read(root: &Group, folder: &Path) -> Outcome<Self> {
        let text = |field| root.field(field).map(Value::text).transpose();
        let texts = |field| root.field(field).map_or(Ok(vec![]), Value::texts);
        let dict = |field| root.field(field).map_or(Ok(vec![]), Value::dict);
        for informative in ["description", "license", "repository"] {
            text(informative)?;
        }
        let mut dependencies = vec![];
        for (section, is_dev) in [("deps", false), ("dev_deps", true)] {
            let mut seen = HashMap::new();
            for (name, value) in dict(section)? {
                if let Some(first) = seen.insert(code_name(&package_name(&name)?), name.span) {
                    let message =
                        format!("`{}` is given twice, as `-` and `_` are the same in a name", name.value);
                    return Err(Diagnostic::error(codes::MANIFEST, name.span, message)
                        .also(first, "first given here"));
                }
                dependencies.push(Dependency::read(name, value, is_dev, folder)?);
            }
        }
        let lints =
            dict("lints")?.into_iter().map(|(lint, level)| Ok((code_name(&lint.value), lint_level(level)?)));
        Ok(Self {
            name: text("name")?.as_ref().map(package_name).transpose()?,
            version: text("version")?.map(|version| version.value),
            toolchain: text("toolchain")?,
            features: features::read(&dict("features")?, &dependencies)?,
            dependencies,
            native: dict("native")?.first().map(|(name, _)| name.span),
            lints_from: text("lints_from")?,
            lints: lints.collect::<Outcome<_>>()?,
            plugins: texts("plugins")?,
            passes: texts("passes")?,
            patterns: texts("patterns")?,
            schedules: texts("schedules")?,
        })
    }
}

pub(crate) fn package_name(name: &Text) -> Outcome<String> {
    check_name(&name.value).map_err(|reason| Diagnostic::error(codes::MANIFEST, name.span, reason))?;
    Ok(name.value.clone())
}

fn lint_level(value: &Value) -> Outcome<LintLevel> {
    match value.text()?.value.as_str() {
        "allow" => Ok(LintLevel::Allow),
        "warn" => Ok(LintLevel::Warn),
        "deny" => Ok(LintLevel::Deny),
        _ => Err(value.expected("`\"allow\"`, `\"warn\"` or `\"deny\"`")),
    }
}
