//! The compiler's suggestions, as code actions.

use serde_json::json;

use crate::client::{Client, edited};

/// Each program is written with `«old|new»` where its first action edits it.
#[test]
fn each_kind_of_suggestion_mends_its_program() {
    let (mut client, mut faults) = (Client::start(), vec![]);
    for marked in [
        "let total = 1; println(«totl|total»);",
        "println([1].«lenn|len»());",
        "struct P { width: i32; } println(P { width: 1 }.«widht|width»);",
        "//! Top.\n«|use m::Ring;\n\n»/// Rings.\nmod m { pub struct Ring; }\nlet _ = Ring;",
        "mod m {\n«|    use rok::std::env::args;\n\n»    pub fn f() { args(); }\n}\nm::f();",
        "let a = 1«|;»\nprintln(a);",
        "fn grow(ref n: i32) { n += 1; } let a = 1; grow(«|ref »a); println(a);",
        "fn show(n: i32) { println(n); } let a = 1; show(«ref |»a);",
        "let «mut |»a = 1; println(a);",
        "let a = 1; println(a); «let |»a = 2; println(a);",
        "pub struct S; impl S { pub fn f(«&mut|ref» self) { self = S; } }",
        "println(«&|»1);",
        "let a = 1; println(a); println(«|f»\"{a}\");",
        "fn f() throws {} fn main() throws { «|try »f(); }",
        "struct E; fn f() throws (E) { throw E; } pub fn g<T>(_: (T, T))«| throws (E)» { try f(); }",
        "let a = 1i32; let _b: i64 = «a + 1|(a + 1) as i64»;",
        "let «a|_a» = 1;",
        "struct P { x: i32; } let P { «x|x: _x» } = P { x: 1 };",
        "«|#[derive(PartialEq)]\n»struct S;\nprintln(S == S);",
        "pub trait T { fn f(self) -> i32; }\nimpl T for u8 {«|\n    fn f(self) -> i32 { panic(\"not written yet\") }\n»}",
        "«use rok::std::env;\n|»println(1);",
        "use rok::std::{«fs, |»env}; env::args();",
        "use rok::std::{env«, fs|»}; env::args();",
        "if true {} «elif|else if» false {}",
        "let a = true; println(a «and|&&» a);",
        "pub struct P { pub x: i32«,|;» pub y: i32 }",
    ] {
        let (head, rest) = marked.split_once('«').unwrap();
        let (change, tail) = rest.split_once('»').unwrap();
        let [before, after] =
            <[&str; 2]>::from(change.split_once('|').unwrap()).map(|it| [head, it, tail].concat());
        let actions = client.ask_all("codeAction", &before);
        let mended = edited(&before, &actions[0]["edit"]["changes"][client.uri("main.rok")]);
        let left = client.edit("main.rok", &mended);
        if mended != after || left != json!([]) {
            faults.push(format!("{marked}\nbecame {mended}\nwith {left}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}
