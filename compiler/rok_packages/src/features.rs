//! Decides which features are on, and so which packages are in the build.
//!
//! Features only ever add, so the result does not depend on the order of the steps.

use std::collections::{BTreeSet, HashMap};

use rok_diagnostics::{Diagnostic, Span};

use crate::graph::Node;
use crate::manifest::{Enables, split_feature};
use crate::{Outcome, code_name, codes, error};

const DEFAULT: &str = "default";

/// What the command line asks of the package being built.
#[derive(Clone, Debug, Default)]
pub struct FeatureChoice {
    /// Its own features, and `dependency/feature`.
    pub named: Vec<String>,
    pub has_all: bool,
    pub has_no_default: bool,
}

/// What is on in one package of the build, as indices into its manifest's lists.
#[derive(Clone, Default)]
pub struct Enabled {
    pub is_built: bool,
    pub features: BTreeSet<usize>,
    pub dependencies: BTreeSet<usize>,
}

enum Step {
    Feature { node: usize, feature: usize },
    Dependency { node: usize, edge: usize },
}

struct Unifier<'a> {
    nodes: &'a [Node],
    enabled: Vec<Enabled>,
    pending: Vec<Step>,
    /// The features that `dependency?/feature` asks of a dependency that is not on yet, by node and edge.
    waiting: HashMap<(usize, usize), Vec<(&'a str, Span)>>,
}

/// One entry for each node.
pub fn unify(nodes: &[Node], choice: &FeatureChoice, includes_dev: bool) -> Outcome<Vec<Enabled>> {
    let enabled = vec![Enabled::default(); nodes.len()];
    let mut unifier = Unifier { nodes, enabled, pending: vec![], waiting: HashMap::new() };
    unifier.build(0, includes_dev);
    unifier.choose(choice, includes_dev)?;
    while let Some(step) = unifier.pending.pop() {
        match step {
            Step::Feature { node, feature } => unifier.enable_feature(node, feature)?,
            Step::Dependency { node, edge } => unifier.enable_dependency(node, edge)?,
        }
    }
    Ok(unifier.enabled)
}

impl Unifier<'_> {
    fn choose(&mut self, choice: &FeatureChoice, includes_dev: bool) -> Outcome {
        let root = &self.nodes[0];
        if choice.has_all {
            self.pending
                .extend((0..root.manifest.features.len()).map(|feature| Step::Feature { node: 0, feature }));
        }
        if !choice.has_no_default {
            self.ask(0, DEFAULT)?;
        }
        for named in &choice.named {
            let Some((dependency, Some((feature, false)))) = split_feature(named) else {
                self.ask(0, named)?;
                continue;
            };
            let mut declared = root.manifest.dependencies.iter().map(|it| &it.declared);
            let edge = declared
                .position(|it| code_name(&it.name) == code_name(dependency) && (includes_dev || !it.is_dev));
            let edge = edge.ok_or_else(|| {
                error(codes::FEATURE, format!("`{}` has no dependency `{dependency}`", root.name))
            })?;
            self.pending.push(Step::Dependency { node: 0, edge });
            self.ask(root.edges[edge], feature)?;
        }
        Ok(())
    }

    fn build(&mut self, node: usize, includes_dev: bool) {
        if !std::mem::replace(&mut self.enabled[node].is_built, true) {
            let declared = self.nodes[node].manifest.dependencies.iter().map(|it| &it.declared).enumerate();
            let required = declared.filter(|(_, it)| !it.is_optional && (includes_dev || !it.is_dev));
            self.pending.extend(required.map(|(edge, _)| Step::Dependency { node, edge }));
        }
    }

    /// A package need not have a `default` feature.
    fn ask(&mut self, node: usize, name: &str) -> Outcome {
        let Node { manifest, name: package, .. } = &self.nodes[node];
        match manifest.features.iter().position(|feature| feature.name == name) {
            Some(feature) => self.pending.push(Step::Feature { node, feature }),
            None if name == DEFAULT => {}
            None => {
                let names: Vec<_> = manifest.features.iter().map(|feature| feature.name.as_str()).collect();
                let help = (!names.is_empty()).then(|| format!("it has `{}`", names.join("`, `")));
                return Err(
                    error(codes::FEATURE, format!("`{package}` has no feature `{name}`")).maybe_help(help)
                );
            }
        }
        Ok(())
    }

    fn ask_at(&mut self, node: usize, name: &str, span: Span) -> Outcome {
        self.ask(node, name).map_err(|error: Diagnostic| error.at(span))
    }

    fn enable_dependency(&mut self, node: usize, edge: usize) -> Outcome {
        if !self.enabled[node].dependencies.insert(edge) {
            return Ok(());
        }
        let (dependency, target) =
            (&self.nodes[node].manifest.dependencies[edge], self.nodes[node].edges[edge]);
        self.build(target, false);
        let default = dependency.declared.has_default_features.then_some(DEFAULT);
        let asked = dependency.declared.features.iter().map(String::as_str).chain(default);
        let waiting = self.waiting.remove(&(node, edge)).unwrap_or_default();
        let mut all = asked.map(|name| (name, dependency.span)).chain(waiting);
        all.try_for_each(|(name, span)| self.ask_at(target, name, span))
    }

    fn enable_feature(&mut self, node: usize, feature: usize) -> Outcome {
        if !self.enabled[node].features.insert(feature) {
            return Ok(());
        }
        let Node { manifest, edges, .. } = &self.nodes[node];
        for (entry, span) in &manifest.features[feature].enables {
            match *entry {
                Enables::Feature(feature) => self.pending.push(Step::Feature { node, feature }),
                Enables::Dependency(edge) => self.pending.push(Step::Dependency { node, edge }),
                Enables::FeatureOf { dependency: edge, ref feature, is_weak } => {
                    if is_weak && !self.enabled[node].dependencies.contains(&edge) {
                        self.waiting.entry((node, edge)).or_default().push((feature, *span));
                    } else {
                        self.pending.push(Step::Dependency { node, edge });
                        self.ask_at(edges[edge], feature, *span)?;
                    }
                }
            }
        }
        Ok(())
    }
}
