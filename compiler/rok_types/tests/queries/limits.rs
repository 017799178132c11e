//! Input that would take quadratic or exponential time checks up to a limit, and gets an error past it.

use rok_diagnostics::{Code, Diagnostic};
use rok_testing::Project;

/// `template` for each number from 1 to `last`, with `#` for the number and `@` for the one before.
fn each(last: usize, template: &str) -> String {
    (1..=last).map(|n| template.replace('#', &n.to_string()).replace('@', &(n - 1).to_string())).collect()
}

fn errors(text: String) -> Vec<Diagnostic> {
    let check = move || rok_types::package_diagnostics(&Project::of(&text).db);
    let all = std::thread::Builder::new().stack_size(512 << 20).spawn(check).unwrap().join().unwrap();
    all.into_iter().filter(Diagnostic::is_error).collect()
}

#[track_caller]
fn passes_limit(text: String, words: &str) {
    let errors = errors(text);
    assert!(errors.iter().any(|it| it.code == Code::LIMIT && it.message.contains(words)), "{errors:#?}");
}

#[track_caller]
fn has_limit(limit: usize, words: &str, program: impl Fn(usize) -> String) {
    assert_eq!(errors(program(limit)), []);
    passes_limit(program(limit + 1), words);
}

#[test]
fn supertraits() {
    has_limit(256, "more than 256 traits above", |n| {
        let traits = each(n, "trait T#: T@ {}");
        format!("trait T0 {{ fn base(self) {{}} }} {traits} fn f<T: T{n}>(x: T) {{ x.base(); }}")
    });
    passes_limit(format!("trait T0: T999 {{}} {}", each(999, "trait T#: T@ {}")), "traits above");
}

#[test]
fn globs_in_a_row() {
    has_limit(64, "more than 64 glob imports", |n| {
        format!("mod m0 {{ pub fn f() {{}} }} {} m{n}::f();", each(n, "mod m# { pub use sup::m@::*; }"))
    });
}

#[test]
fn globs_side_by_side_have_no_limit() {
    let modules = "pub mod m# { pub use sup::*; pub fn f#() { f@(); } } pub use pkg::m#::*;";
    assert_eq!(errors(format!("pub fn f0() {{}} {} f300();", each(300, modules))), []);
}

#[test]
fn terms_of_a_sum() {
    has_limit(1024, "more than 1024 terms", |n| {
        let (structs, terms) = (each(n - 1, "struct S#;"), each(n - 1, " | S#"));
        let arms = each(n - 1, "S# => #,");
        format!("{structs} fn f(x: none{terms}) -> i32 {{ match x {{ {arms} rest => 0 }} }}")
    });
}

#[test]
fn layers_of_optionals_take_no_exponential_time() {
    assert_eq!(errors(format!("let x: i32{} = 1; println(x is none);", "?".repeat(200))), []);
    let nested = format!("{}i32{}", "List<".repeat(60), " | bool>".repeat(60));
    assert_eq!(errors(format!("fn f(x: {nested} | str) -> bool {{ x is str }}")), []);
}

#[test]
fn aliases_that_double() {
    // `A13` has 2^14 - 1 parts.
    has_limit(13, "more than 20000 parts", |n| format!("type A0 = i32; {}", each(n, "type A# = (A@, A@);")));
    passes_limit(format!("type A0<X> = X; {}", each(60, "type A#<X> = A@<(X, X)>;")), "parts");
}

#[test]
fn defaults_that_double() {
    passes_limit(format!("struct S<X0{}>; fn f<Y>(s: S<Y>) {{}}", each(60, ", X# = (X@, X@)")), "parts");
}

#[test]
fn associated_types_that_double() {
    let impls = each(20, "struct S#; impl T for S# { type A = (<S@ as T>::A, <S@ as T>::A); }");
    let program = format!("trait T {{ type A; }} struct S0; impl T for S0 {{ type A = i32; }} {impls}");
    passes_limit(program + "let a: <S20 as T>::A | none = none;", "parts");
    let endless = "trait T { type A; } impl<X> T for X { type A = <(X, X) as T>::A; }";
    passes_limit(format!("{endless} let a: <i32 as T>::A = 1;"), "parts");
}

#[test]
fn inferred_types_that_double() {
    let lists = each(61, "let v@ = []; let w@ = [];");
    let calls: String = (0..60).rev().map(|n| format!("p(v{n}, v{0}); p(w{n}, w{0});", n + 1)).collect();
    let pair = "fn p<T>(one: List<T>, two: List<(T, T)>) {}";
    passes_limit(format!("{pair} {lists} {calls} v0.push(1); v60 = w60;"), "parts");
}

#[test]
fn untyped_instances_that_double() {
    let functions = each(40, "fn f#(x) { f@((x, 1)); f@((x, true)); }");
    passes_limit(format!("fn f0(x) {{}} {functions} f40(1);"), "more than 20000 other bodies");
}

#[test]
fn a_chain_of_definitions_has_no_limit_in_either_order() {
    for (first, link) in
        [("fn f0() { 1 }", "fn f#() { f@() }\n"), ("const C0: i32 = 1;", "const C#: i32 = C@;\n")]
    {
        let last_first: String = each(5000, link).lines().rev().collect();
        assert_eq!(errors(last_first + first), []);
    }
}

#[test]
fn a_body_that_was_too_deep_is_checked_again_after_an_edit() {
    let check = || {
        let chain = format!("#![allow(dead_code)] fn f0(x) {{ x }} {}", each(1100, "fn f#(x) { f@(x) }"));
        let mut project = Project::of(&format!("{chain} fn main() {{ f1100(1); }}"));
        assert!(rok_types::package_diagnostics(&project.db).iter().any(|it| it.code == Code::LIMIT));
        project.write("main.rok", format!("{chain} fn main() {{ f200(1); }}"));
        assert_eq!(rok_types::package_diagnostics(&project.db), []);
    };
    std::thread::Builder::new().stack_size(512 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn types_that_each_follow_from_a_later_use() {
    let program = |n: usize| {
        let uses: String =
            (1..=n).rev().map(|k| format!("for v in x{} {{ x{k}.push(v.abs()); }}", k - 1)).collect();
        format!("fn main() {{ let x0 = []; {} {uses} x0.push(1); }}", each(n, "let x# = [];"))
    };
    assert_eq!(errors(program(50)), []);
    assert!(errors(program(1000)).iter().any(|it| it.code == Code::LIMIT));
}
