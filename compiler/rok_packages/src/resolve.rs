//! From a project to what the compiler needs: the libraries of the build, their features, and what they add to MLIR.

use std::path::PathBuf;

use rok_diagnostics::Diagnostic;

use crate::features::{Enabled, FeatureChoice, unify};
use crate::graph::{Graph, Loader, Node, locked};
use crate::rokon::Text;
use crate::{LIBRARY_ROOT, LOCK_FILE, LintLevel, Outcome, Project, Reader, code_name, codes, error, lock};

/// The edition of the language, which a manifest may pin as its toolchain.
const EDITION: [&str; 2] = ["0", "1"];

pub struct Request<'a> {
    pub is_offline: bool,
    /// Whether a change to the lock file is an error.
    pub is_locked: bool,
    pub update: Update,
    pub features: FeatureChoice,
    pub includes_dev: bool,
    /// Takes the verb and the subject of a line of progress.
    pub announce: &'a dyn Fn(&str, &str),
}

/// Which pins move to the newest commit.
pub enum Update {
    Nothing,
    All,
    Named(Vec<String>),
}

/// The default is that of a package with no manifest.
#[derive(Clone, Debug, Default)]
pub struct Resolved {
    /// The name that the manifest gives the package.
    pub name: Option<String>,
    /// Any text.
    pub version: Option<String>,
    pub features: Vec<String>,
    /// The names of the libraries that the package itself can use.
    pub dependencies: Vec<String>,
    /// Each after its dependencies.
    pub libraries: Vec<Library>,
    /// A later one wins.
    pub lints: Vec<(String, LintLevel)>,
    pub plugins: Plugins,
    /// The path and the new text of the lock file, if it must change.
    pub new_lock: Option<(PathBuf, String)>,
}

#[derive(Clone, Debug)]
pub struct Library {
    /// As code spells it.
    pub name: String,
    pub root: PathBuf,
    pub features: Vec<String>,
    pub dependencies: Vec<String>,
}

/// What the packages add to MLIR. A package's plugins follow those of its dependencies. Its steps come before
/// theirs, as it may lower its ops to theirs.
#[derive(Clone, Debug, Default)]
pub struct Plugins {
    /// IRDL files, libraries, and folders to build a library from.
    pub plugins: Vec<PathBuf>,
    pub passes: Vec<String>,
    pub patterns: Vec<PathBuf>,
    pub schedules: Vec<PathBuf>,
}

impl Project {
    pub fn resolve(&self, reader: &mut Reader, request: &Request) -> Outcome<Resolved> {
        self.check_toolchain()?;
        let lints = self.lints(reader)?;
        let lock_file = self.home()?.join(LOCK_FILE);
        let old_pins = lock::read(reader, &lock_file)?;
        let Graph { nodes, order, pins } = Loader::new(reader, request, &lock_file, &old_pins).load(self)?;
        if let Update::Named(names) = &request.update
            && let Some(name) =
                names.iter().find(|name| nodes[1..].iter().all(|it| code_name(&it.name) != code_name(name)))
        {
            return Err(error(codes::UNDECLARED, format!("`{}` does not depend on `{name}`", nodes[0].name)));
        }
        if pins != old_pins && request.is_locked {
            return Err(locked(&reader.shown(&lock_file), "change"));
        }
        let enabled = unify(&nodes, &request.features, request.includes_dev)?;
        let built: Vec<usize> = order.into_iter().filter(|node| enabled[*node].is_built).collect();
        let library = |node: usize| library(&nodes, &nodes[node], &enabled[node]);
        let Library { features, dependencies, .. } = library(0);
        Ok(Resolved {
            name: self.manifest.name.clone(),
            version: self.manifest.version.clone(),
            features,
            dependencies,
            libraries: built.iter().filter(|node| **node != 0).map(|node| library(*node)).collect(),
            lints,
            plugins: plugins(&built.iter().map(|node| &nodes[*node]).collect::<Vec<_>>())?,
            new_lock: (pins != old_pins).then(|| (lock_file, lock::to_text(&pins))),
        })
    }

    fn check_toolchain(&self) -> Outcome {
        match &self.manifest.toolchain {
            Some(pin) if !pin.value.split('.').take(2).eq(EDITION) => {
                Err(Diagnostic::unsupported(pin.span, "toolchains").help(format!(
                    "this compiler implements rok {}; pin that, or remove the field",
                    EDITION.join(".")
                )))
            }
            _ => Ok(()),
        }
    }
}

fn library(nodes: &[Node], node: &Node, enabled: &Enabled) -> Library {
    let mut features: Vec<_> =
        enabled.features.iter().map(|it| node.manifest.features[*it].name.clone()).collect();
    features.sort();
    Library {
        name: code_name(&node.name),
        root: node.folder.join(LIBRARY_ROOT),
        features,
        dependencies: enabled
            .dependencies
            .iter()
            .map(|edge| code_name(&nodes[node.edges[*edge]].name))
            .collect(),
    }
}

/// Each of `built` comes after its dependencies.
fn plugins(built: &[&Node]) -> Outcome<Plugins> {
    let locate = |node: &Node, written: &[Text]| -> Outcome<Vec<PathBuf>> {
        written.iter().map(|path| node.locate(&node.folder, path, codes::MANIFEST)).collect()
    };
    let mut all = Plugins::default();
    for node in built {
        all.plugins.extend(locate(node, &node.manifest.plugins)?);
    }
    for node in built.iter().rev() {
        all.passes.extend(node.manifest.passes.iter().map(|pass| pass.value.clone()));
        all.patterns.extend(locate(node, &node.manifest.patterns)?);
        all.schedules.extend(locate(node, &node.manifest.schedules)?);
    }
    Ok(all)
}
