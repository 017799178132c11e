//! The programs of the conformance suite, as inputs to mutate.

/// In a fixed order. A few cases are not UTF-8 on purpose, and are left out.
pub fn cases() -> Vec<String> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../rok-tests/cases");
    let files = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    let sources = files.filter(|file| file.path().extension().is_some_and(|extension| extension == "rok"));
    sources.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect()
}
