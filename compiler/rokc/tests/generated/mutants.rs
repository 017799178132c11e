//! Conformance cases with a token cut off, deleted, swapped or replaced.

use std::path::Path;

use fastrand::Rng;

pub fn cases() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../rok-tests/cases");
    let files = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    let sources = files.filter(|file| file.path().extension().is_some_and(|extension| extension == "rok"));
    // A few cases are not UTF-8 on purpose.
    sources
        .filter_map(|file| std::fs::read_to_string(file.path()).ok())
        .filter(|text| !text.trim().is_empty())
        .collect()
}

pub fn mutate(cases: &[String], seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let token = regex_lite::Regex::new(r"//.*\s*|\w+\s*|\S\s*").unwrap();
    let case = &cases[random.usize(..cases.len())];
    let mut tokens: Vec<&str> = token.find_iter(case).map(|found| found.as_str()).collect();
    let (first, second) = (random.usize(..tokens.len()), random.usize(..tokens.len()));
    match random.u8(..8) {
        0 => tokens.truncate(first),
        1 => _ = tokens.remove(first),
        2 => tokens.swap(first, second),
        _ => replace_words(&mut tokens, &mut random),
    }
    tokens.concat()
}

/// One word for another mostly still parses, and so reaches the type checker.
fn replace_words(tokens: &mut [&str], random: &mut Rng) {
    let is_word = |position: &usize| tokens[*position].starts_with(char::is_alphanumeric);
    let words: Vec<usize> = (0..tokens.len()).filter(is_word).collect();
    for _ in 0..random.usize(1..4) {
        if let (Some(target), Some(source)) = (random.choice(&words), random.choice(&words)) {
            tokens[*target] = tokens[*source];
        }
    }
}
