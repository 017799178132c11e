//! The fuzzers' properties hold of the conformance cases, and of seeded mutants of them.

use std::path::Path;

use rok_testing::{mutate, properties};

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

/// Gives `property` each case, and then that case after one change, after two, and so on.
fn holds(changes: usize, property: fn(&[u8])) {
    /// Shows the input at fault, whichever assertion fails.
    struct Input(String);

    impl Drop for Input {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("{}", self.0);
            }
        }
    }

    let mut corpus = vec![];
    programs(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../rok-tests/cases"), &mut corpus);
    assert!(corpus.len() > 100);
    let check = move || {
        for mut input in corpus.into_iter().map(Input) {
            let mut random = fastrand::Rng::with_seed(input.0.len() as u64);
            for _ in 0..=changes {
                property(input.0.as_bytes());
                input.0 = mutate(&input.0, &mut random);
            }
        }
    };
    std::thread::Builder::new().stack_size(512 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn lexer() {
    holds(6, properties::lexer);
}

#[test]
fn token_pass() {
    holds(6, properties::token_pass);
}

#[test]
fn parser() {
    holds(6, properties::parser);
}

#[test]
fn checker() {
    holds(2, properties::checker);
}
