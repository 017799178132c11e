//! rok's names and versions, as Python allows them.

use std::collections::HashSet;

use regex_lite::Regex;
use rok_diagnostics::{Diagnostic, Severity};

use crate::codes;
use crate::reporter::Outcome;

const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";

fn is_keyword(name: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == name)
}

pub fn of_module(package: &str) -> Outcome<String> {
    let name = package.replace('-', "_");
    let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_keyword(&name) || !(is_word || name.strip_prefix('_').is_some_and(|rest| of_module(rest).is_ok())) {
        let message = format!("Python cannot import a module named `{package}`");
        let help = "choose a name of ASCII letters, digits and `_` with `--name`, other than a keyword";
        return Err(Diagnostic::new(Severity::Error, codes::PYTHON_MODULE_NAME, message).help(help).into());
    }
    Ok(name)
}

/// In PEP 440's form, where `1.0.0-beta.2` is `1.0.0b2`.
pub fn of_version(written: &str) -> Outcome<String> {
    let pattern =
        r"^(\d+(?:\.\d+)*)(?:[-.]?(alpha|beta|a|b|rc|dev|post)\.?(\d*))?(\+[a-z\d]+(?:\.[a-z\d]+)*)?$";
    let Some(parts) = Regex::new(pattern).ok().and_then(|pattern| pattern.captures(written)) else {
        let message = format!("pip does not accept the version `{written}`");
        let help = "give the manifest a version such as `1.2.3` or `1.2.3-rc.1`";
        return Err(Diagnostic::new(Severity::Error, codes::PYTHON_MODULE_NAME, message).help(help).into());
    };
    let [release, stage, number, local] =
        [1, 2, 3, 4].map(|group| parts.get(group).map_or("", |it| it.as_str()));
    let stage = match stage {
        "alpha" | "beta" => stage[..1].to_owned(),
        "dev" | "post" => format!(".{stage}"),
        _ => stage.to_owned(),
    };
    let number = if number.is_empty() && !stage.is_empty() { "0" } else { number };
    Ok(format!("{release}{stage}{number}{local}"))
}

/// A keyword or a `reserved` name gets a `_` after it, or as many as make it differ from the other names.
pub fn allowed(names: &[&str], reserved: &[&str]) -> Vec<String> {
    let mut taken: HashSet<String> = names.iter().map(|name| (*name).into()).collect();
    let allow = |name: &&str| {
        let mut allowed = (*name).to_owned();
        if is_keyword(name) || reserved.contains(name) {
            while !taken.insert(allowed.clone()) {
                allowed.push('_');
            }
        }
        allowed
    };
    names.iter().map(allow).collect()
}
