//! The language server, as an editor sees it.

mod client;
mod fixes;
mod generated;
mod names;
mod typing;

use std::sync::Mutex;

use client::Client;
use serde_json::{Value, json};

const ITEMS: &str = "use rok::bare::mlir::{__mlir_attr, __mlir_op};
mod shapes {
    /// A round shape.
    pub struct Ring { pub radius: f64; hidden: i32; }
    impl Ring {
        pub fn unit() -> Ring { Ring { radius: 1.0, hidden: 0 } }
        /// How much it covers.
        pub fn area(self) -> f64 { self.radius * self.radius * 3.0 }
    }
    pub enum Fill { Solid, Striped(u8) }
}
";

fn ask(client: &mut Client, method: &str, body: &str) -> Value {
    client.ask(
        method,
        "main.rok",
        &format!("{ITEMS}fn main() {{\n    let ring = shapes::Ring::unit();\n    {body}\n}}\n"),
    )
}

fn each(list: &Value, key: &str) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|item| item[key].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_package_sees_what_its_manifest_declares() {
    let mut client = Client::start();
    let program = "fn main() { println(util::loud()); }";
    client.save("app/src/main.rok", program);
    client.save("util/src/lib.rok", "#[cfg(feature = \"loud\")] pub fn loud() -> i32 { 1 }");
    client.save("util/rok.rokon", r#"{ features: { "loud": [] } }"#);
    let mut errors_with = |features: &str| {
        client.save(
            "app/rok.rokon",
            &format!(r#"{{ deps: {{ "util": Dep::path("../util", features: [{features}]) }} }}"#),
        );
        client.notify(
            "textDocument/didSave",
            json!({ "textDocument": { "uri": client.uri("app/rok.rokon") } }),
        );
        client.edit("app/src/main.rok", program).as_array().unwrap().len()
    };
    assert_eq!([errors_with("\"loud\""), errors_with(""), errors_with("\"loud\"")], [0, 1, 0]);
}

#[test]
fn diagnostics_follow_edits_and_count_utf16_columns() {
    let mut client = Client::start();
    let found = client.edit("a b.rok", "println(1);\r\nprintln(\"😀\"); println(totl);");
    assert_eq!(each(&found, "code"), ["E0200"]);
    assert_eq!(
        found[0]["range"],
        json!({ "start": { "line": 1, "character": 23 }, "end": { "line": 1, "character": 27 } })
    );
    assert_eq!(client.edit("a b.rok", "println(1);"), json!([]));
}

#[test]
fn a_module_is_checked_within_its_package() {
    let mut client = Client::start();
    client.save("src/main.rok", "mod util; pub const LIMIT: i32 = 3; util::check();");
    client.save("src/util.rok", "");
    let found = client.edit("src/util.rok", "pub fn check() -> str { pkg::LIMIT }");
    assert_eq!(each(&found, "code"), ["E0300"]);
    let definition = client.ask("definition", "src/util.rok", "pub fn check() -> i32 { pkg::LIM$IT }");
    assert_eq!(definition["uri"], client.uri("src/main.rok"));
}

#[test]
fn a_file_of_tests_is_checked_within_its_package() {
    let mut client = Client::start();
    client.save("src/lib.rok", "pub fn two() -> i32 { 2 }");
    client.save("tests/sums.rok", "");
    assert_eq!(client.edit("tests/sums.rok", "#[test] fn adds() { assert(pkg::two() == 2); }"), json!([]));
}

#[test]
fn what_the_back_end_says_is_shown_and_its_failure_is_survived() {
    let call =
        "use rok::bare::mlir::__mlir_op; fn main() { unsafe { __mlir_op::<\"arith.addi\", i32>(1, 2); } }";
    let mut client =
        Client::with_verifier(|_| vec![rok_diagnostics::Diagnostic::bug("the back end crashed")]);
    assert_eq!(each(&client.edit("main.rok", call), "message"), ["the back end crashed"]);
    assert_eq!(client.edit("main.rok", "fn main() {}"), json!([]));
}

/// An edit within a body parses that body alone, which must make no difference.
#[test]
fn an_edited_file_reports_what_a_newly_opened_one_does() {
    let file = |first: &str, second: &str| {
        format!(
            "struct S;\nimpl S {{\n    fn first(self, n: i32) -> i32 {{ {first} }}\n}}\nuse rok::std::env;\n\
             mod inner {{ pub fn second() {{ {second} }} }}\nfn main() {{ let spare = S.first(1); }}\n"
        )
    };
    let mut editor = Client::start();
    for (first, second) in [
        ("n", ""),
        ("\n\n let é = 1; n", ""),
        ("\n\n let é = 1; n", "let unused = 2;"),
        ("true", "let unused = 2;"),
        ("n +", "let unused = 2;"),
        ("n } fn third(self) -> i32 { 3", "let unused = 2;"),
        ("n", "let unused = 2;"),
        ("n", "#[allow(unused)] let unused = 2;"),
        ("n", "#[cfg(never)] missing();"),
        ("n", "fn nested() { missing(); }"),
        ("n", "fn nested() { }"),
        ("n", ""),
        ("n // ", ""),
        ("n /* \u{202e} */", ""),
        ("env::args(); n", ""),
    ] {
        let text = file(first, second);
        let places = |found: Value| {
            json!(
                found.as_array().unwrap().iter().map(|it| [&it["range"], &it["message"]]).collect::<Vec<_>>()
            )
        };
        assert_eq!(
            places(editor.edit("a.rok", &text)),
            places(Client::start().edit("a.rok", &text)),
            "{text}"
        );
    }
}

#[test]
fn statements_after_an_edited_function_keep_their_places() {
    let mut client = Client::start();
    for (body, line) in [("", 2), ("\n\n", 4)] {
        let found = client.edit("a.rok", &format!("f();\nfn f() {{ {body} }}\nmissing();"));
        assert_eq!(found[0]["range"]["start"], json!({ "line": line, "character": 0 }));
    }
}

#[test]
fn only_the_ops_of_an_edited_body_are_verified_again() {
    static VERIFIED: Mutex<Vec<usize>> = Mutex::new(vec![]);
    let mut client = Client::with_verifier(|program| {
        VERIFIED.lock().unwrap().push(program.functions.iter().filter(|it| it.body.is_some()).count());
        vec![]
    });
    let file = |plain: i32, generic: i32, ty: &str| {
        format!(
            "use rok::bare::mlir::__mlir_op;
             fn _plain(a: {ty}) {{ unsafe {{ __mlir_op::<\"arith.addi\", i32>(a, {plain}); }} generic(1); generic(true); }}
             fn generic<T>(_: T) {{ unsafe {{ __mlir_op::<\"arith.addi\", i32>(1, {generic}); }} }}"
        )
    };
    for text in [file(1, 1, "i32"), file(2, 1, "i32"), file(2, 2, "i32"), file(2, 2, "i64")] {
        assert_eq!(client.edit("main.rok", &text), json!([]));
    }
    // All three instances, the plain function, both generic instances, and all again for a new signature.
    assert_eq!(*VERIFIED.lock().unwrap(), [3, 1, 2, 3]);
}

#[test]
fn hover_shows_types_declarations_and_docs() {
    let mut client = Client::start();
    let mut hover =
        |body| ask(&mut client, "hover", body)["contents"]["value"].as_str().unwrap_or_default().to_owned();
    assert_eq!(hover("let si$zes = [ring.radius];"), "```rok\nsizes: List<f64>\n```");
    assert_eq!(hover("ring.ar$ea();"), "```rok\npub fn area(self) -> f64\n```\n\nHow much it covers.");
    assert_eq!(hover("ring.rad$ius;"), "```rok\nradius: f64\n```");
    assert_eq!(hover("shapes::Fill::Stri$ped(1);"), "```rok\nFill::Striped(u8)\n```");
    assert!(hover("let other: shapes::Ri$ng = ring;").ends_with("A round shape."));
    assert!(hover("__mlir_op::<\"arith.ad$df\", f64>(1.0, 2.0);").contains("floating point addition"));
}

#[test]
fn definitions_lead_into_the_package_and_the_library() {
    let mut client = Client::start();
    assert_eq!(
        ask(&mut client, "definition", "ring.ar$ea();")["range"]["start"],
        json!({ "line": 7, "character": 15 })
    );
    assert_eq!(
        ask(&mut client, "definition", "ri$ng.area();")["range"]["start"],
        json!({ "line": 12, "character": 8 })
    );
    let push = ask(&mut client, "definition", "[1].pu$sh(2);");
    let text = std::fs::read_to_string(push["uri"].as_str().unwrap().trim_start_matches("file://")).unwrap();
    assert!(
        text.lines()
            .nth(push["range"]["start"]["line"].as_u64().unwrap() as usize)
            .unwrap()
            .contains("fn push")
    );
}

#[test]
fn completion_works_in_unfinished_code() {
    let mut client = Client::start();
    let mut offers = |body, wanted: &[&str], unwanted: &str| {
        let labels = each(&ask(&mut client, "completion", body), "label");
        assert!(wanted.iter().all(|it| labels.iter().any(|label| label == it)), "{body}: {labels:?}");
        assert!(!labels.iter().any(|label| label == unwanted), "{body}: {labels:?}");
    };
    offers("ring.$", &["radius", "area"], "hidden");
    offers("let x = [ring].$\n    println(1);", &["len", "push"], "area");
    offers("if ring.$", &["radius"], "unit");
    offers("shapes::$", &["Ring", "Fill"], "main");
    offers("shapes::Ring::$", &["unit"], "Fill");
    offers("use rok::std::{env, ti$};", &["time", "fs"], "println");
    offers("{ let gone = 1; } ri$", &["ring", "println", "shapes", "i32"], "gone");
    offers("__mlir_op::<\"arith.$", &["arith.addi"], "ring");
    offers("__mlir_op::<\"arith.cmpi\", bool>(f(1), 2, attributes = { \"$", &["predicate"], "arith.addi");
    offers(
        "__mlir_op::<\"arith.cmpi\", _>(1, 2, attributes = { \"predicate\": __mlir_attr::<\"$",
        &["slt"],
        "predicate",
    );
}

#[test]
fn symbols_form_a_tree() {
    let symbols = ask(&mut Client::start(), "documentSymbol", "$");
    assert_eq!(each(&symbols, "name"), ["shapes", "main"]);
    assert_eq!(each(&symbols[0]["children"], "name"), ["Ring", "impl Ring", "Fill"]);
    assert_eq!(each(&symbols[0]["children"][2]["children"], "name"), ["Solid", "Striped"]);
}

#[test]
fn formatting_leaves_broken_code_alone() {
    let mut client = Client::start();
    assert_eq!(
        client.ask("formatting", "main.rok", "$fn f() {\nf();\n}\n")[0]["newText"],
        "fn f() {\n    f();\n}\n"
    );
    assert_eq!(client.ask("formatting", "main.rok", "$fn f( {"), Value::Null);
}

#[test]
fn bad_requests_get_errors_and_the_server_goes_on() {
    let mut client = Client::start();
    assert_eq!(client.request("textDocument/moniker", json!({})), Err(-32601));
    assert_eq!(client.request("textDocument/hover", json!({})), Err(-32602));
    client.edit("main.rok", "let é = 1;");
    for (line, character) in [(0, u32::MAX), (u32::MAX, 0)] {
        let at = json!({ "textDocument": { "uri": client.uri("main.rok") }, "position": { "line": line, "character": character } });
        assert_eq!(client.request("textDocument/hover", at), Ok(Value::Null));
    }
    assert_eq!(client.request("shutdown", Value::Null), Ok(Value::Null));
    assert!(client.exit());
}
