//! `rokc explain`, and the pages that it prints from.

use std::collections::BTreeSet;
use std::path::Path;

use walkdir::WalkDir;

use crate::sandbox::Sandbox;

fn texts_in(folder: &str, extension: &str) -> Vec<String> {
    let entries = WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder));
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    let paths = paths.filter(|path| path.extension().is_some_and(|found| found == extension));
    paths.map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

/// Each starts with its code.
pub fn sections() -> Vec<String> {
    texts_in("docs/errors", "md")
        .iter()
        .flat_map(|page| page.split("\n## ").skip(1))
        .map(String::from)
        .collect()
}

pub fn example(section: &str) -> Option<&str> {
    section.split_once("```diff\n")?.1.split("```").next()
}

/// The program that a diff holds once the lines with one sign are dropped.
pub fn side(diff: &str, dropped: char) -> String {
    let lines = diff.lines().filter(|line| !line.starts_with(dropped));
    with_hatch(&lines.map(|line| format!("{}\n", &line[1..])).collect::<String>())
}

pub fn with_hatch(source: &str) -> String {
    if source.contains("__mlir_") { format!("use rok::bare::mlir::*;\n{source}") } else { source.into() }
}

#[test]
fn the_sections_are_those_of_the_codes_that_exist() {
    let sources = texts_in("compiler", "rs");
    let definitions = sources.iter().flat_map(|source| source.split(": Code = Code(").skip(1));
    let defined: BTreeSet<u16> =
        definitions.filter_map(|rest| rest.split(')').next()?.parse().ok()).collect();
    let explained: BTreeSet<u16> = sections().iter().map(|section| section[1..5].parse().unwrap()).collect();
    let unmatched: Vec<_> = defined.symmetric_difference(&explained).collect();
    assert!(unmatched.is_empty(), "docs/errors and the compiler disagree on {unmatched:?}");
}

#[test]
fn a_mended_example_has_no_diagnostic() {
    let sandbox = Sandbox::with(&[]);
    for section in sections() {
        let (code, Some(diff)) = (&section[..5], example(&section)) else { continue };
        // An example need not call the functions that it shows.
        let line = if code == "W0242" { "rokc check -q -" } else { "rokc check -q -A dead_code -" };
        assert_eq!(sandbox.run_with_input(line, &side(diff, '-')).stderr, "", "{code}");
    }
}

#[test]
fn explain_prints_one_section() {
    let sandbox = Sandbox::with(&[]);
    let section = sandbox.run("rokc explain E0203").shows("E0203: A name is declared twice").stdout;
    assert!(!section.contains("E0204"));
    sandbox.run("rokc explain 203").prints(&section);
    sandbox.run("rokc explain E9999").exits(2);
}
