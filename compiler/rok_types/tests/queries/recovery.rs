//! A syntax error hides the type errors of its own function only, and causes none elsewhere.

use rok_diagnostics::{Colour, Diagnostic, render};
use rok_hir::SyntaxErrors;
use rok_testing::{Project, cases};

/// The errors that type checking adds to those of parsing and name resolution.
fn type_errors(project: &Project) -> Vec<Diagnostic> {
    let earlier = rok_hir::diagnostics(&project.db);
    let mut all = rok_types::package_diagnostics(&project.db);
    all.retain(|it| it.is_error() && !earlier.contains(it));
    all
}

/// The source text that each type error points at.
#[track_caller]
fn blamed(text: &str) -> Vec<&str> {
    let project = Project::of(text);
    assert!(rok_hir::syntax_errors(&project.db) != SyntaxErrors::None);
    type_errors(&project).into_iter().map(|it| &text[it.primary.unwrap().place.range()]).collect()
}

#[test]
fn other_functions_and_the_script_are_checked() {
    let text = "
        let before: bool = 1;
        fn broken() { let wrong: str = 2; let x = 3 +; }
        fn other() -> i32 { \"four\".missing() }
        let after: char = 5;
    ";
    assert_eq!(blamed(text), ["1", "missing", "5"]);
}

#[test]
fn callers_do_not_rely_on_a_broken_body() {
    let text = "
        fn inferred() { 1 + * 2 }
        fn untyped(x) { let y = x +; x.missing(); }
        fn written() -> i32 { 1 + * 2 }
        fn main() { let a: str = inferred(); untyped(1); let b: str = written(); }
    ";
    assert_eq!(blamed(text), ["written()"]);
}

#[test]
fn a_lost_item_is_not_missed() {
    let text = "
        struct Tank;
        impl Tank { fn level(self) -> -> i32 { 0 } }
        impl Display for for Tank {}
        fn main() { Tank.level(); println(Tank); let full: bool = 1; }
    ";
    assert_eq!(blamed(text), ["1"]);
}

#[test]
fn a_punctuation_mark_lost_from_a_valid_program_brings_no_type_error() {
    let check = || {
        let (mut project, mut broken, mut cascades) = (Project::of(""), 0, String::new());

        for text in cases().into_iter().filter(|text| !text.contains("//~")).step_by(2) {
            project.write("main.rok", &text);
            if rok_types::package_diagnostics(&project.db).iter().any(Diagnostic::is_error) {
                continue;
            }

            let marks: Vec<usize> =
                text.match_indices(|it: char| it.is_ascii_punctuation()).map(|it| it.0).collect();
            for &lost in marks.iter().step_by(marks.len() / 8 + 1) {
                project.write("main.rok", [&text[..lost], &text[lost + 1..]].concat());
                if rok_hir::syntax_errors(&project.db) != SyntaxErrors::None {
                    broken += 1;
                    let sources = rok_hir::source_files(&project.db);
                    if let Some(error) = type_errors(&project).first() {
                        cascades += &render(&rok_hir::diagnostics(&project.db)[0], &sources, Colour::Never);
                        cascades += &render(error, &sources, Colour::Never);
                    }
                }
            }
        }
        assert!(broken > 500 && cascades.is_empty(), "of {broken} programs:\n{cascades}");
    };
    std::thread::Builder::new().stack_size(512 << 20).spawn(check).unwrap().join().unwrap();
}
