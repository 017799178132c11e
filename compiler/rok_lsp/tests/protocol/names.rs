//! References, renaming, and the symbols of a workspace.

use serde_json::{Value, json};

use crate::client::{Client, edited, offset};
use crate::each;

const REFUSED: i64 = -32803;

fn rename(client: &mut Client, name: &str, text: &str, new: &str) -> Result<Value, i64> {
    client.ask_with("rename", name, text, json!({ "newName": new })).map(|edit| edit["changes"].clone())
}

/// In each program, `@` stands before the occurrences of one symbol. Each is asked for, and each renamed.
#[test]
fn every_occurrence_leads_to_the_others() {
    let mut client = Client::start();
    for marked in [
        "let @n = 1; { let n = 2; println(n); } let f = [ref @n] || { @n += 1; }; f(); println(f\"n {@n}\"); // n",
        "enum E { A(i32), B(i32) } match E::A(1) { E::A(@v) | E::B(@v) => println(@v) }",
        "fn area(@wide: i32, high: i32) -> i32 { @wide * high } let wide = 2; area(@wide: wide, high: 3);",
        "struct P { @x: i32; } struct Q { x: i32; } let p = P { @x: 1 }; let P { @x: a } = p; a + p.@x + Q { x: 1 }.x;",
        "mod m { pub struct @S; impl @S { pub fn new() -> @S { @S } } } use m::{@S}; let _s: @S = m::@S::new();",
        "enum E { @A, B } impl E { fn a() -> E { Self::@A } } match E::a() { E::@A => {}, E::B => {} }",
        "trait T { fn @go(self); } impl T for i32 { fn @go(self) {} } fn go<X: T>(x: X) { x.@go(); X::@go(x); } 1i32.@go(); go(1i32);",
        "struct T; fn same<@T: Clone>(x: @T) -> @T { @T::clone(x) } same(1); let _t = T;",
        "trait H { type @Part; } impl H for i32 { type @Part = u8; } pub fn f<A: H<@Part = u8>>(p: A::@Part) -> u8 { p }",
        "#[cfg(test)] mod @test { pub fn test() {} } #[test] fn t() { @test::test(); }",
    ] {
        let text = marked.replace('@', "");
        let starts: Vec<usize> =
            marked.match_indices('@').enumerate().map(|(seen, (at, _))| at - seen).collect();
        let length = text[starts[0]..].find(|it: char| !it.is_alphanumeric()).unwrap();
        let renamed = marked.replace(&format!("@{}", &text[starts[0]..][..length]), "Fresh");
        for &start in &starts {
            let asked = format!("{}${}", &text[..start], &text[start..]);
            let context = json!({ "context": { "includeDeclaration": true } });
            let found = client.ask_with("references", "main.rok", &asked, context).unwrap();
            let found = found.as_array().into_iter().flatten().map(|it| offset(&text, &it["range"]["start"]));
            assert_eq!(found.collect::<Vec<_>>(), starts, "{asked}");
            let changes = rename(&mut client, "main.rok", &asked, "Fresh").expect(&asked);
            assert_eq!(edited(&text, &changes[client.uri("main.rok")]), renamed);
        }
    }
}

#[test]
fn renaming_spells_out_a_shorthand_and_keeps_to_an_alias() {
    let mut client = Client::start();
    for (before, after) in [
        (
            "struct P { $x: i32; } let x = 1; let P { x: _ } = P { x };",
            "struct P { y: i32; } let x = 1; let P { y: _ } = P { y: x };",
        ),
        (
            "struct P { x: i32; } let P { x } = P { x: 1 }; $x;",
            "struct P { x: i32; } let P { x: y } = P { x: 1 }; y;",
        ),
        ("mod m { pub fn $f() {} } use m::f as g; g();", "mod m { pub fn y() {} } use m::y as g; g();"),
        ("mod m { pub fn f() {} } use m::f as g; $g();", "mod m { pub fn f() {} } use m::f as y; y();"),
    ] {
        let changes = rename(&mut client, "main.rok", before, "y").expect(before);
        assert_eq!(edited(&before.replace('$', ""), &changes[client.uri("main.rok")]), after);
    }
    let context = json!({ "context": { "includeDeclaration": false } });
    let found =
        client.ask_with("references", "main.rok", "mod m { pub fn $f() {} } use m::f as g; g();", context);
    assert_eq!(found.unwrap().as_array().unwrap().len(), 3);
}

#[test]
fn a_rename_that_would_harm_the_program_is_refused() {
    let mut client = Client::start();
    for (text, new) in [
        ("let $a = 1; { let b = 2; println(a + b); }", "b"),
        ("fn $a() {} fn b() {} a(); b();", "b"),
        ("fn $show(_: i32) {} show(1); println(2);", "println"),
        ("let $a = 1;", "match"),
        ("let $a = 1;", "b c"),
        ("[1].$len();", "size"),
        ("struct S; impl Clone for S { fn $clone(self) -> S { S } }", "copy"),
        ("struct P { $x: i32; } fn get(p) -> i32 { p.x } get(P { x: 1 });", "y"),
        ("fn main() { let $a = 1; println(a +); }", "b"),
    ] {
        assert_eq!(rename(&mut client, "main.rok", text, new), Err(REFUSED), "{text}");
    }
    assert_eq!(client.ask_with("prepareRename", "main.rok", "1 $+ 2;", json!({})), Err(REFUSED));
}

#[test]
fn a_rename_reaches_the_files_that_are_not_open() {
    let mut client = Client::start();
    let files = [
        ("app/src/lib.rok", "pub mod sums; pub fn four() -> i32 { 2 * sums::two() }"),
        ("app/src/main.rok", "println(app::sums::two());"),
        ("app/tests/sums_test.rok", "#[test] fn adds() { assert(pkg::sums::two() == 2); }"),
        ("app/src/sums.rok", "pub fn two() -> i32 { 2 }"),
    ];
    files.iter().for_each(|(name, text)| client.save(name, text));
    let changes = rename(&mut client, "app/src/sums.rok", "pub fn $two() -> i32 { 2 }", "pair").unwrap();
    for (name, text) in files {
        assert_eq!(edited(text, &changes[client.uri(name)]), text.replace("two", "pair"));
    }
}

#[test]
fn symbols_are_found_in_every_file_of_the_folder() {
    let client = Client::start();
    client.save(
        "a/shapes.rok",
        "struct Ring; impl Ring { fn area(self) {} } fn larger_area() {} fn other() {}",
    );
    client.save("b.rok", "enum Unit { Are, SquareArea }");
    client.save("target/built.rok", "fn area() {}");
    let found = client.request("workspace/symbol", json!({ "query": "Area" })).unwrap();
    assert_eq!(each(&found, "name"), ["area", "larger_area", "SquareArea"]);
    assert_eq!(
        (&found[0]["containerName"], &found[0]["location"]["uri"]),
        (&json!("Ring"), &json!(client.uri("a/shapes.rok")))
    );
}
