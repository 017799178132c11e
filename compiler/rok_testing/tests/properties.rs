//! The fuzzers' properties hold of the conformance cases, and of seeded mutants of them.

use fastrand::Rng;
use rok_testing::{cases, mutate, other_sources, properties, respace};

/// Gives `property` each case, and then that case after one change, after two, and so on.
fn holds(changes: usize, property: fn(&[u8])) {
    holds_of(cases(), changes, mutate, property);
}

fn holds_of(corpus: Vec<String>, changes: usize, change: fn(&str, &mut Rng) -> String, property: fn(&[u8])) {
    /// Shows the input at fault, whichever assertion fails.
    struct Input(String);

    impl Drop for Input {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("{}", self.0);
            }
        }
    }

    assert!(corpus.len() > 100);
    let check = move || {
        for mut input in corpus.into_iter().map(Input) {
            let mut random = Rng::with_seed(input.0.len() as u64);
            for _ in 0..=changes {
                property(input.0.as_bytes());
                input.0 = change(&input.0, &mut random);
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

/// Every `.rok` file of the project, as it is and with other white space and comments.
#[test]
fn formatter() {
    holds_of([cases(), other_sources()].concat(), 1, respace, properties::parser);
}

#[test]
fn checker() {
    holds(2, properties::checker);
}
