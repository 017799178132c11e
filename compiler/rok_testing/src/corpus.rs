//! The project's programs, as inputs to check and to mutate.

/// The conformance cases.
pub fn cases() -> Vec<String> {
    sources_in(&["rok-tests/cases"])
}

/// The other `.rok` files of the project.
pub fn other_sources() -> Vec<String> {
    sources_in(&["stdlib", "examples", "tools", "compiler"])
}

/// In a fixed order. A few cases are not UTF-8 on purpose, and are left out.
fn sources_in(folders: &[&str]) -> Vec<String> {
    let root = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    let files =
        folders.iter().flat_map(|folder| walkdir::WalkDir::new(root.join(folder)).sort_by_file_name());
    let sources =
        files.map(Result::unwrap).filter(|file| file.path().extension().is_some_and(|it| it == "rok"));
    sources.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect()
}
