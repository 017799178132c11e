//! The fuzzers' properties hold of the conformance cases, and of seeded mutants of them.

use rok_testing::{cases, mutate, properties};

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

    let corpus = cases();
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
