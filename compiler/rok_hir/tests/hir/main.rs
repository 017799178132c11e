//! Lowers small packages that live in memory.

mod imports;
mod incremental;
mod lowering;
mod packages;

use rok_testing::Project;

/// Each message, followed by its help.
fn errors(project: &Project) -> Vec<String> {
    let describe = |it: rok_diagnostics::Diagnostic| [vec![it.message], it.help].concat().join("; ");
    rok_hir::diagnostics(&project.db).into_iter().map(describe).collect()
}

/// The source has no errors, and its HIR has the fragment.
#[track_caller]
fn lowers(text: &str, fragment: &str) {
    let project = Project::of(text);
    assert_eq!(errors(&project), [""; 0]);
    let dump = rok_hir::dump(&project.db);
    assert!(dump.contains(fragment), "no `{fragment}` in:\n{dump}");
}

/// The source has one error, whose message or help has the fragment.
#[track_caller]
fn rejects(text: &str, fragment: &str) {
    let errors = errors(&Project::of(text));
    assert!(matches!(&errors[..], [only] if only.contains(fragment)), "wanted `{fragment}`, got {errors:#?}");
}
