//! `use`, globs and visibility.

use crate::{Project, lowers, rejects};

#[test]
fn imports_resolve_in_any_order() {
    lowers(
        "use Mode::*; use inner::*; use outer::*; mod outer { pub mod inner { pub enum Mode { Fast } } } Fast;",
        "pkg::outer::inner::Mode::Fast",
    );
}

#[test]
fn globs_may_form_a_cycle() {
    lowers("mod a { pub use sup::b::*; pub fn f() {} } mod b { pub use sup::a::*; } b::f();", "pkg::a::f()");
    rejects(
        "mod a { pub use sup::b::*; } mod b { pub use sup::a::*; } b::f();",
        "cannot find `f` in `pkg::b`",
    );
}

#[test]
fn named_imports_may_not_form_a_cycle() {
    rejects("mod a { pub use pkg::b::X; } mod b { pub use pkg::a::X; }", "form a cycle");
}

#[test]
fn an_item_hides_a_glob_and_a_glob_hides_the_prelude() {
    lowers("mod a { pub fn f() {} } use a::*; fn f() {} f();", "pkg::f()");
    lowers("mod a { pub fn max() {} } use a::*; max();", "pkg::a::max()");
}

#[test]
fn a_variant_does_not_hide_a_type() {
    lowers(
        "struct Leaf { n: i32; } mod m { pub enum Tree { Leaf } } use m::Tree::*; fn f(x: Leaf) {}",
        "x: pkg::Leaf",
    );
}

#[test]
fn a_deep_glob_skips_private_modules() {
    lowers("mod a { pub mod b { pub enum E { V } } } use a::**; V;", "pkg::a::b::E::V");
    rejects("mod a { mod b { pub fn hidden() {} } } use a::**; hidden();", "cannot find value `hidden`");
}

#[test]
fn a_failed_import_is_reported_once() {
    rejects("mod a {} use a::gone; gone(); gone();", "cannot find `gone` in `pkg::a`");
    rejects("use nowhere::*; anything();", "cannot find `nowhere`");
}

#[test]
fn unknown_names_get_a_fix() {
    rejects("let total = 1; totl;", "did you mean `total`?");
    rejects("mod shapes { pub struct Ring; } fn f(x: Ring) {}", "use shapes::Ring;");
    rejects("fn f(x: Vec<i32>) {}", "`List<T>`");
    rejects("sqrt(2.0);", "`x.sqrt()`");
    rejects("struct S { n: i32; } impl S { fn f(self) -> i32 { n } }", "`self.n`");
    rejects("struct S; impl S { fn f() { g(); } fn g() {} }", "`Self::g`");
    rejects("use rok::std::net::tls;", "not supported yet: TLS");
    rejects("#[cfg(test)] fn probe() {} probe();", "out of this build");
    rejects("let limit = 1; fn f() -> i32 { limit }", "top-level statements");
}

#[test]
fn only_imports_that_nothing_names_are_unused() {
    let project = Project::of(
        "mod a { pub mod b { pub fn f() {} } pub fn g() {} pub trait T {} } use a::{b, g, T}; use b::f; f();",
    );
    let warnings: Vec<_> = rok_hir::unused_imports(&project.db).into_iter().map(|it| it.message).collect();
    assert_eq!(warnings, ["unused import `g`"]);
}

#[test]
fn many_globs_behave_as_few_do() {
    let modules: String = (0..20)
        .map(|n| format!("mod m{n} {{ pub fn f{n}() {{}} pub fn all() {{}} }} use m{n}::*;"))
        .collect();
    let modules = modules + "mod outer { pub use inner::*; mod inner { pub fn deep() {} } } use outer::*;";
    lowers(&format!("{modules} f7(); deep();"), "pkg::m7::f7();\n    pkg::outer::inner::deep();");
    rejects(&format!("{modules} all();"), "`all` is ambiguous");
}
