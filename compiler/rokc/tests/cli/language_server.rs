//! `rokc lsp` on its standard streams, with what real editors send and a strict parser refuses.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Sends the messages between `initialized` and `exit`, and gives what came back for them.
fn converse(sandbox: &Sandbox, messages: &[String]) -> Vec<Value> {
    let start = [request(0, "initialize"), json!({ "method": "initialized", "params": {} }).to_string()];
    let exit = [json!({ "method": "exit" }).to_string()];
    let frame = |body: &String| format!("Content-Length: {}\r\n\r\n{body}", body.len());
    let input: String = start.iter().chain(messages).chain(&exit).map(frame).collect();
    let output = sandbox.run_with_input("rokc lsp", &input).exits(0).stdout;
    let bodies = output.split("Content-Length").filter_map(|frame| frame.split_once("\r\n\r\n"));
    let answers = bodies.map(|(_, body)| serde_json::from_str::<Value>(body).unwrap());
    answers.filter(|answer| answer["id"] != 0).collect()
}

fn request(id: u32, method: &str) -> String {
    json!({ "id": id, "method": method, "params": { "capabilities": {} } }).to_string()
}

fn open(uri: &str, text: &str) -> String {
    let document = json!({ "uri": uri, "languageId": "rok", "version": 1, "text": text });
    json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }).to_string()
}

#[test]
fn after_shutdown_requests_are_refused_and_edits_ignored() {
    let messages = [
        request(1, "shutdown"),
        open("untitled:a", "let x: i32 = true;"),
        request(2, "textDocument/hover"),
        request(3, "shutdown"),
    ];
    let answers = converse(&Sandbox::with(&[]), &messages);
    let codes: Vec<_> = answers.iter().map(|answer| answer["error"]["code"].as_i64()).collect();
    assert_eq!(codes, [None, Some(-32600), Some(-32600)]);
}

#[test]
fn a_uri_may_be_unescaped_and_comes_back_as_it_was_sent() {
    for (folder, spelt) in [("[id] é", "[id] é"), ("[id] é", "%5bid%5D%20%c3%a9"), ("c# 5%", "c# 5%")] {
        let sandbox = Sandbox::with(&[(&format!("{folder}/util.rok"), "pub fn f() -> bool { true }")]);
        let uri = format!("file://{}/main.rok", sandbox.path(spelt).display());
        let messages = [open(&uri, "mod util;\nlet _x: i32 = util::f();"), request(1, "shutdown")];
        let published = &converse(&sandbox, &messages)[0]["params"];
        assert_eq!(published["uri"], uri);
        assert_eq!(published["diagnostics"][0]["range"]["start"]["line"], 1, "{published}");
    }
}

#[test]
fn half_a_surrogate_pair_counts_as_one_character() {
    let text = r#"let _t = ("HIGH", "LOW", "PAIR", "\\ud800"); let _x: i32 = true;"#;
    let sent = open("untitled:a", text);
    let sent = sent.replace("HIGH", r"\ud83d").replace("LOW", r"\uDE00").replace("PAIR", r"\ud83d\ude00");
    let answers = converse(&Sandbox::with(&[]), &[sent, request(1, "shutdown")]);
    let in_units = text.replace("HIGH", "1").replace("LOW", "1").replace("PAIR", "12");
    assert_eq!(
        answers[0]["params"]["diagnostics"][0]["range"]["start"]["character"],
        in_units.find("true").unwrap()
    );
}

#[test]
fn a_message_that_is_not_json_is_answered_with_an_error() {
    let answers = converse(&Sandbox::with(&[]), &["{ oops".into(), request(1, "shutdown")]);
    assert!(answers.iter().any(|answer| answer["error"]["code"] == -32700), "{answers:?}");
}
