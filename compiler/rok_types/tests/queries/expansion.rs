//! Meta blocks keep an edit to one body within that body, and stop at their limits.

use rok_diagnostics::Code;

use crate::{Project, check};

const PROGRAM: &str = "
    #[impl_macro(doubled)] @macro { (@e: expr) => { { let v = @e; v + v } } }
    #[impl_attribute(kept)] @attribute { @item }
    #[impl_derive(Sum)] @derive {
        impl @Self { fn sum(self) -> i32 { 0 @for_fields { + doubled!(self.@field) } } }
    }

    fn first() -> i32 { 1 }

    #[derive(Sum)]
    struct Pair { a: i32; b: i32; }

    #[kept]
    impl Pair {
        fn left(self) -> i32 { self.a }
        fn right(self) -> i32 { doubled!(self.b) }
    }

    fn main() {
        let pair = Pair { a: first(), b: doubled!(2) };
        println(pair.sum() + pair.left() + pair.right());
    }
";

#[test]
fn an_edit_checks_only_the_bodies_that_it_changes() {
    for (old, new, bodies) in [
        ("{ 1 }", "{ doubled!(doubled!(1)) }", 1),
        ("{ self.a }", "{ doubled!(self.a) }", 1),
        ("doubled!(2)", "doubled!(20)", 1),
        ("{ 0 @for_fields", "{ 1 @for_fields", 1),
        ("v + v", "v * 2", 3),
        ("#[impl_macro", "// Moved.\n#[impl_macro", 0),
    ] {
        let mut project = Project::of(PROGRAM);
        check(&project.db);
        project.write("main.rok", PROGRAM.replace(old, new));
        assert_eq!(project.runs(["check_body", "check_item"], check), [bodies, 0], "{new}");
    }
}

#[test]
fn a_first_macro_call_in_an_edited_body_is_found() {
    let mut project = Project::of("fn main() { println(1); }");
    check(&project.db);
    project.write("main.rok", "fn main() { println(one!()); }");
    let found = rok_hir::diagnostics(&project.db);
    assert!(found[0].message.contains("cannot find the macro"), "{found:#?}");
}

#[test]
fn growth_ends_in_one_error() {
    let long = "long".repeat(1000);
    for (rules, arguments, words) in [
        ("(@x: tt) => { m!([@x @x]) }", long.as_str(), "8 MiB"),
        ("(@x: tt) => { m!(@x) }", "1", "256 expansions deep"),
    ] {
        let text = format!("#[impl_macro(m)] @macro {{ {rules} }} m!({arguments}); m!({arguments});");
        let diagnose = move || rok_hir::diagnostics(&Project::of(&text).db);
        let found = std::thread::Builder::new().stack_size(64 << 20).spawn(diagnose).unwrap().join().unwrap();
        assert!(
            matches!(&found[..], [it] if it.code == Code::LIMIT && it.message.contains(words)),
            "{found:#?}"
        );
    }
}
