//! A client that speaks the protocol to a server on another thread.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use lsp_server::{Connection, Message, Notification, Request};
use rok_diagnostics::Diagnostic;
use rok_ir::{MlirType, Program, TypeOracle};
use serde_json::{Value, json};
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(120);

struct NoMlir;

impl TypeOracle for NoMlir {
    fn resolve_type(&self, text: &str) -> Result<MlirType, String> {
        Err(format!("this test has no MLIR to read `{text}`"))
    }
}

pub struct Client {
    connection: Connection,
    server: JoinHandle<bool>,
    folder: TempDir,
    version: i32,
}

impl Client {
    pub fn start() -> Client {
        Client::with_verifier(|_| vec![])
    }

    pub fn with_verifier(verify: fn(&Program) -> Vec<Diagnostic>) -> Client {
        let (connection, other_end) = Connection::memory();
        let serve = move || {
            let (catalogue, options) = Default::default();
            let (oracle, verify) = (Arc::new(NoMlir), Box::new(verify));
            rok_lsp::serve(&other_end, rok_lsp::Setup { oracle, verify, catalogue, options }).unwrap()
        };
        let server = std::thread::Builder::new().stack_size(64 << 20).spawn(serve).unwrap();
        let client = Client { connection, server, folder: TempDir::new().unwrap(), version: 0 };
        client.request("initialize", json!({ "capabilities": {}, "rootUri": client.uri("") })).unwrap();
        client.notify("initialized", json!({}));
        client
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file://{}/{}", self.folder.path().display(), name.replace(' ', "%20"))
    }

    pub fn save(&self, name: &str, text: &str) {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.connection.sender.send(Notification::new(method.into(), params).into()).unwrap();
    }

    fn wait_for<T>(&self, pick: impl FnMut(Message) -> Option<T>) -> T {
        std::iter::repeat_with(|| self.connection.receiver.recv_timeout(PATIENCE).unwrap())
            .find_map(pick)
            .unwrap()
    }

    /// The error is the protocol's code.
    pub fn request(&self, method: &str, params: Value) -> Result<Value, i64> {
        self.connection.sender.send(Request::new(1.into(), method.into(), params).into()).unwrap();
        let response =
            self.wait_for(|message| matches!(message, Message::Response(_)).then(|| json!(message)));
        response["error"]["code"].as_i64().map_or_else(|| Ok(response["result"].clone()), Err)
    }

    /// Opens or changes a document, and gives its diagnostics.
    pub fn edit(&mut self, name: &str, text: &str) -> Value {
        self.version += 1;
        let document =
            json!({ "uri": self.uri(name), "languageId": "rok", "version": self.version, "text": text });
        match self.version {
            1 => self.notify("textDocument/didOpen", json!({ "textDocument": document })),
            _ => self.notify(
                "textDocument/didChange",
                json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
            ),
        }
        self.wait_for(|message| match message {
            Message::Notification(it) if it.params["version"] == self.version => {
                Some(it.params["diagnostics"].clone())
            }
            _ => None,
        })
    }

    /// Asks about the place in `text` that `$` marks.
    pub fn ask(&mut self, method: &str, name: &str, text: &str) -> Value {
        self.ask_with(method, name, text, json!({ "options": { "tabSize": 4, "insertSpaces": true } }))
            .unwrap()
    }

    pub fn ask_with(
        &mut self,
        method: &str,
        name: &str,
        text: &str,
        mut params: Value,
    ) -> Result<Value, i64> {
        let (before, _) = text.split_once('$').unwrap();
        let line = before.rsplit('\n').next().unwrap();
        params["position"] =
            json!({ "line": before.matches('\n').count(), "character": line.encode_utf16().count() });
        params["textDocument"] = json!({ "uri": self.uri(name) });
        self.edit(name, &text.replace('$', ""));
        self.request(&format!("textDocument/{method}"), params)
    }

    /// Asks about all of a document.
    pub fn ask_all(&mut self, method: &str, text: &str) -> Value {
        let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 999, "character": 0 } });
        let params = json!({ "range": range, "context": { "diagnostics": [] } });
        self.ask_with(method, "main.rok", &format!("${text}"), params).unwrap()
    }

    /// Says whether the server ended as one that was shut down.
    pub fn exit(self) -> bool {
        self.notify("exit", Value::Null);
        self.server.join().unwrap()
    }
}

/// Where a position is in a text of ASCII.
pub fn offset(text: &str, position: &Value) -> usize {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    text.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column
}

/// The text after edits, which are in order.
pub fn edited(text: &str, edits: &Value) -> String {
    let mut result = text.to_owned();
    for edit in edits.as_array().into_iter().flatten().rev() {
        let [start, end] = ["start", "end"].map(|key| offset(text, &edit["range"][key]));
        result.replace_range(start..end, edit["newText"].as_str().unwrap());
    }
    result
}
