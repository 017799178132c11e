//! The `features` of a manifest.

use std::collections::{HashMap, HashSet};

use rok_diagnostics::{Diagnostic, Span, nearest_name};

use super::Dependency;
use crate::name::is_feature_name;
use crate::order::{describe_cycle, topological};
use crate::rokon::{Text, Value};
use crate::{Outcome, code_name, codes};

#[derive(Clone)]
pub(crate) struct Feature {
    pub name: String,
    pub enables: Vec<(Enables, Span)>,
}

/// The numbers are indices into the manifest's features or dependencies.
#[derive(Clone)]
pub(crate) enum Enables {
    Feature(usize),
    Dependency(usize),
    /// `dependency/feature`, or with `?` only where something else enables the dependency.
    FeatureOf {
        dependency: usize,
        feature: String,
        is_weak: bool,
    },
}

/// The dependency that an entry of a feature names, and the feature of it, with whether there is a `?`.
pub(crate) fn split_feature(entry: &str) -> Option<(&str, Option<(&str, bool)>)> {
    if let Some(dependency) = entry.strip_prefix("dep:") {
        return Some((dependency, None));
    }
    let (dependency, feature) = entry.split_once('/')?;
    Some((dependency.strip_suffix('?').unwrap_or(dependency), Some((feature, dependency.ends_with('?')))))
}

struct Names<'a> {
    features: HashMap<&'a str, usize>,
    /// With whether it is optional.
    dependencies: HashMap<String, (usize, bool)>,
}

pub(super) fn read(written: &[(Text, &Value)], dependencies: &[Dependency]) -> Outcome<Vec<Feature>> {
    let normal = dependencies.iter().map(|it| &it.declared).enumerate().filter(|(_, it)| !it.is_dev);
    let names = Names {
        features: written.iter().map(|(name, _)| name.value.as_str()).zip(0..).collect(),
        dependencies: normal.map(|(index, it)| (code_name(&it.name), (index, it.is_optional))).collect(),
    };
    let mut features = vec![];
    for (name, entries) in written {
        if !is_feature_name(&name.value) {
            let error = Diagnostic::error(
                codes::FEATURE,
                name.span,
                format!("`{}` cannot name a feature", name.value),
            );
            return Err(error.help("use lowercase letters, digits, `_` and `-`"));
        }
        let enables = entries.texts()?.into_iter().map(|entry| Ok((names.meaning(&entry)?, entry.span)));
        features.push(Feature { name: name.value.clone(), enables: enables.collect::<Outcome<_>>()? });
    }
    check_optional(&features, dependencies)?;
    check_cycles(&features).map(|()| features)
}

impl Names<'_> {
    fn meaning(&self, Text { value, span }: &Text) -> Outcome<Enables> {
        let wrong = |message| Diagnostic::error(codes::FEATURE, *span, message);
        let Some((name, of_dependency)) = split_feature(value) else {
            return self.features.get(value.as_str()).map(|index| Enables::Feature(*index)).ok_or_else(
                || {
                    let meant = match self.dependencies.get(&code_name(value)) {
                        Some((_, true)) => Some(format!("dep:{value}")),
                        _ => nearest_name(value, self.features.keys().copied()).map(String::from),
                    };
                    wrong(format!("this package has no feature `{value}`"))
                        .maybe_help(meant.map(|meant| format!("did you mean `{meant}`?")))
                },
            );
        };
        let found = self.dependencies.get(&code_name(name));
        let &(dependency, is_optional) = found.ok_or_else(|| wrong(format!("`deps` has no `{name}`")))?;
        match of_dependency {
            None | Some((_, true)) if !is_optional => {
                Err(wrong(format!("`{name}` is not an optional dependency"))
                    .help("give it `optional: true`; only such a one is written with `dep:` or `?`"))
            }
            None => Ok(Enables::Dependency(dependency)),
            Some((feature, is_weak)) => {
                Ok(Enables::FeatureOf { dependency, feature: feature.into(), is_weak })
            }
        }
    }
}

fn check_optional(features: &[Feature], dependencies: &[Dependency]) -> Outcome {
    let entries = features.iter().flat_map(|feature| &feature.enables);
    let enabled: HashSet<usize> = entries
        .filter_map(|(entry, _)| match entry {
            Enables::Dependency(dependency) | Enables::FeatureOf { dependency, is_weak: false, .. } => {
                Some(*dependency)
            }
            _ => None,
        })
        .collect();
    let is_idle = |(index, it): &(usize, &Dependency)| it.declared.is_optional && !enabled.contains(index);
    let Some((_, idle)) = dependencies.iter().enumerate().find(is_idle) else { return Ok(()) };
    let name = &idle.declared.name;
    Err(Diagnostic::error(codes::FEATURE, idle.span, format!("no feature enables the optional `{name}`"))
        .help(format!("in a package, add `\"{name}\": [\"dep:{name}\"]` to `features`")))
}

fn check_cycles(features: &[Feature]) -> Outcome {
    let own = |feature: &Feature| -> Vec<(usize, Span)> {
        let entries = feature.enables.iter();
        entries
            .filter_map(|(it, span)| if let Enables::Feature(to) = it { Some((*to, *span)) } else { None })
            .collect()
    };
    let edges: Vec<_> = features.iter().map(|it| own(it).into_iter().map(|(to, _)| to).collect()).collect();
    topological(&edges).map(drop).map_err(|cycle| {
        let (feature, edge) = cycle[cycle.len() - 1];
        let steps = describe_cycle(&cycle, |feature| &features[feature].name);
        Diagnostic::error(
            codes::CYCLE,
            own(&features[feature])[edge].1,
            format!("features form a cycle: {steps}"),
        )
    })
}
