//! Each mistake gets one error, at its place, and parsing goes on.

use rok_diagnostics::FileId;

/// A `«` marks where each error starts. Each one's message or help contains its expected text.
#[track_caller]
fn check(marked: &str, expected: &[&str]) {
    let source = marked.replace('«', "");
    let places = marked.match_indices('«').enumerate().map(|(index, (at, mark))| at - index * mark.len());
    let found = rok_syntax::parse(FileId(0), &source).diagnostics;
    let starts: Vec<usize> =
        found.iter().map(|error| error.primary.as_ref().unwrap().place.range().start).collect();
    assert_eq!(starts, places.collect::<Vec<_>>(), "{source}: {found:#?}");
    assert_eq!(found.len(), expected.len());
    for (error, expected) in found.iter().zip(expected) {
        let text = format!("{} {}", error.message, error.help.join(" "));
        assert!(text.contains(expected), "{source}: {text}");
    }
}

#[test]
fn several_errors_are_found_in_one_file() {
    let source =
        "fn f() {\n let x = 1«\n g(1 «2, || { a; b });\n let y: «= 3;\n}\nstruct «{}\nfn h() { 1 +« }";
    let expected = ["expected `;`", "expected `,` or `)`, found `2`", "a type", "a name", "an expression"];
    check(source, &expected);
}

#[test]
fn what_surrounds_an_error_is_kept() {
    let parsed = rok_syntax::parse(FileId(0), "fn f() { let x = 1 +; g(,); x } fn h() {}");
    let dump = rok_syntax::dump(&parsed.file);
    assert_eq!(dump, "(fn f (block (let x error) error (tail x)))\n(fn h block)\n");
}

#[test]
fn an_unbalanced_bracket_is_blamed_alone() {
    check("fn f() {\n    if a «{\n        b();\n}\nfn g() {}\n", &["this `{` is never closed"]);
    check("fn f() { g«(1, 2; }\nfn h() { let x = «; }", &["`(`", "expression"]);
    check("f(a)«);", &["unexpected `)`"]);
    check("f(«\"a);\ng();", &["string is never closed"]);
    check("f(f\"«{x\");\ng();", &["`{{`"]);
    check("«/* /* */", &["comment"]);
}

#[test]
fn habits_from_rust_show_the_rok_form() {
    check("let «mut x = 1;", &["`let x = ..`"]);
    check("fn f(«&mut self, s: «&'a str) { g(«&x) }", &["`ref self`", "`ref x: T`", "`ref x`"]);
    check("struct P { x: i32«, y: i32, }", &["ends with `;`"]);
    check(
        "fn f(x: «dyn T) {}\nfn g() -> «impl T {}\nfn h<F: «Fn(i32)>() {}",
        &["`any Trait`", "generic", "fn(i32)"],
    );
    check("List<i32>«::new(); parse«<i32>(s);", &["List::<i32>", "parse::<i32>"]);
    check("pub(«crate) fn f() {}", &["pub(pkg)"]);
}

#[test]
fn habits_from_python_and_c_show_the_rok_form() {
    check("if a {} «elif b {} else {}", &["`else if`"]);
    check("«def f(x):\n    return x\n", &["`fn`"]);
    check("if x > 1«:\n    print(x)\n", &["braces"]);
    check("a «and b; «not c; x+«+; x *«* 2;", &["`&&`", "`!`", "x += 1", "pow"]);
    check("«# don't\nlet s = «'two words';", &["`//`", "double quotes"]);
    check("f(«name = 1); if x «= 1 {}", &["`name: value`", "`==`"]);
}

#[test]
fn malformed_literals() {
    check("«1__0; «1_; «0x; «1e; «0b12;", &["`_`", "`_`", "no digits", "exponent", "base 2"]);
    check(
        r#""a«\q"; "«\x80"; "«\u{D800}"; «''; c'«é';"#,
        &["unknown", "\\x7F", "D800", "one character", "ASCII"],
    );
    check(r#"f"{x:«.f}"; f"a«}"; f"{«}"; f"{a ?? «\"b\"}";"#, &["spec", "`}}`", "expression", "no `\\`"]);
    check("a «− b; «\u{a0}c;", &["U+2212", "U+00A0"]);
}

#[test]
fn misplaced_constructs() {
    check("a < b «< c; let x«; (y «+= 1);", &["chained", "initial value", "no value"]);
    check("async «unsafe fn f(a, «self) {}", &["in order", "first parameter"]);
    check("enum E { «pub A } impl E { «let x = 1; }", &["visibility", "expected an item"]);
    check("let (.., a, «..) = t; if P «{ x: 1 }.ok() {}", &["only one", "parentheses"]);
    check("fn f() { g(); «/// Nothing.\n}", &["documents nothing"]);
}
