//! The checker's queries, on a database with no MLIR behind it.

mod expansion;
mod incremental;
mod inference;
mod limits;
mod polynomials;
mod recovery;

use rok_diagnostics::{Colour, render};
use rok_project::Database;
use rok_testing::Project;

fn check(db: &Database) {
    assert_eq!(rok_types::package_diagnostics(db), []);
}

#[test]
fn every_declaration_and_body_of_the_libraries_checks() {
    let report = || {
        let mut db = Project::of(
            "use autodiff::*; use json::*; use quant::*; use simd::*; use sparse::*; use tensor::*;",
        )
        .db;
        db.load_whole_library();
        check(&db);
        let (found, sources) = (rok_types::stdlib_diagnostics(&db), rok_hir::source_files(&db));
        found.iter().map(|it| render(it, &sources, Colour::Never)).collect::<String>()
    };
    let report = std::thread::Builder::new().stack_size(64 << 20).spawn(report).unwrap().join().unwrap();
    assert!(report.is_empty(), "{report}");
}
