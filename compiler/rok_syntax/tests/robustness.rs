//! No input makes the parser panic, overflow its stack or lose its way.

use std::path::Path;

use rok_diagnostics::{Code, Diagnostic, FileId, Severity};
use rok_syntax::{MAX_CHAIN, MAX_NESTING};

/// Dropping a tree recurses, and unoptimized frames are large.
const STACK_BYTES: usize = 16 << 20;

fn diagnostics(source: String) -> Vec<Diagnostic> {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || rok_syntax::parse(FileId(0), &source).diagnostics).unwrap().join().unwrap()
}

#[track_caller]
fn check_limit(limit: usize, [start, opening, middle, closing, end]: [&str; 5]) {
    let codes = |count: usize| -> Vec<Code> {
        let source = format!("{start}{}{middle}{}{end}", opening.repeat(count), closing.repeat(count));
        diagnostics(source).iter().map(|error| error.code).collect()
    };
    assert_eq!(codes(limit), [], "{opening}{middle}{closing} at the limit");
    assert_eq!(codes(limit + 1), [Code::LIMIT], "{opening}{middle}{closing} past the limit");
    assert_eq!(codes(20_000), [Code::LIMIT], "{opening}{middle}{closing} far past the limit");
}

#[test]
fn nesting_is_limited() {
    for shape in [
        ["", "(", "1", ")", ""],
        ["", "{", "1", "}", ""],
        ["", "f(|| ", "1", ")", ""],
        ["", "f\"{", "1", "}\"", ""],
        ["", "-", "1", "", ""],
        ["", "return ", "1", "", ""],
        ["", "if ", "a", " {}", ""],
        ["", "mod m {", "", "}", ""],
        ["type T = ", "A<", "B", ">", ";"],
        ["type T = ", "fn() -> ", "B", "", ";"],
        ["let ", "a @ ", "b", "", " = c;"],
        ["use a::", "{", "b", "}", ";"],
    ] {
        check_limit(MAX_NESTING, shape);
    }
}

#[test]
fn chains_are_limited() {
    for shape in [
        ["", "", "a", " + b", ""],
        ["", "", "a", " ?? b", ""],
        ["", "", "a", ".b()", ""],
        ["", "", "a", "[0]", ""],
        ["", "", "a", " as T", ""],
        ["", "if a {} else ", "{}", "", ""],
        ["type T = ", "", "A", "?", ";"],
    ] {
        check_limit(MAX_CHAIN, shape);
    }
}

#[test]
fn the_number_of_errors_is_limited() {
    assert_eq!(diagnostics("let = 1;".repeat(500)).len(), 101);
}

fn programs(folder: &Path, found: &mut Vec<String>) {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    for path in paths {
        if path.is_dir() {
            programs(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "rok") {
            found.extend(std::fs::read_to_string(path));
        }
    }
}

/// Cuts before and after each character that is no part of a word.
fn pieces(program: &str) -> Vec<&str> {
    let is_symbol = |character: char| !character.is_alphanumeric();
    let mut cuts: Vec<usize> =
        program.match_indices(is_symbol).flat_map(|(at, it)| [at, at + it.len()]).collect();
    cuts.insert(0, 0);
    cuts.dedup();
    cuts.windows(2).map(|ends| &program[ends[0]..ends[1]]).collect()
}

fn mutate(mut pieces: Vec<&str>, random: &mut fastrand::Rng) -> String {
    for _ in 0..random.usize(1..4) {
        let (first, second) = (random.usize(..pieces.len()), random.usize(..pieces.len()));
        match random.u8(..8) {
            0 => pieces.truncate(first + 1),
            1..=3 => pieces[first] = "",
            4..=5 => pieces.swap(first, second),
            _ => pieces.insert(first, pieces[second]),
        }
    }
    pieces.concat()
}

#[test]
fn mutated_programs_get_errors_that_point_into_them() {
    let mut corpus = vec![];
    programs(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../rok-tests/cases"), &mut corpus);
    corpus.retain(|program| program.contains(' '));
    assert!(corpus.len() > 100);
    let mut random = fastrand::Rng::with_seed(1);
    for program in corpus.iter().cycle().take(3000) {
        let mutant = mutate(pieces(program), &mut random);
        let parsed = rok_syntax::parse(FileId(0), &mutant);
        let has_error_item =
            parsed.file.items.iter().any(|item| item.kind == rok_syntax::ast::ItemKind::Error);
        assert!(!has_error_item || !parsed.diagnostics.is_empty(), "{mutant}");
        for error in parsed.diagnostics {
            assert_ne!(error.severity, Severity::Bug, "{mutant}");
            assert!(mutant.get(error.primary.unwrap().place.range()).is_some(), "{mutant}");
        }
    }
}
