//! Messages on the standard streams. The transport of `lsp_server` ends at the first message that it cannot
//! parse, and an editor whose text is UTF-16 may well send half of a surrogate pair.

use std::borrow::Cow;
use std::io::{self, BufRead, Read, Write};
use std::sync::LazyLock;
use std::thread;

use lsp_server::{Connection, ErrorCode, Message};
use regex_lite::{Captures, Regex};
use serde_json::json;

pub fn with_standard_streams<T>(serve: impl FnOnce(&Connection) -> io::Result<T>) -> io::Result<T> {
    let (connection, Connection { sender, receiver }) = Connection::memory();
    let reader = thread::spawn(move || read_messages(|message| sender.send(message).is_ok()));
    let writer = thread::spawn(move || receiver.iter().try_for_each(|it| it.write(&mut io::stdout().lock())));
    let served = serve(&connection);
    drop(connection);
    let join = |it: thread::JoinHandle<_>| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    join(writer)?;
    // After an error the reader may still be waiting for input.
    served.and_then(|outcome| join(reader).map(|()| outcome))
}

/// Reads until the input ends, the editor says `exit`, or `deliver` gives false.
fn read_messages(deliver: impl Fn(Message) -> bool) -> io::Result<()> {
    let mut input = io::stdin().lock();
    while let Some(body) = read_body(&mut input)? {
        match serde_json::from_str(&without_lone_surrogates(&String::from_utf8_lossy(&body))) {
            Ok(message) => {
                let is_exit = matches!(&message, Message::Notification(it) if it.method == "exit");
                if !deliver(message) || is_exit {
                    break;
                }
            }
            Err(error) => refuse(&error)?,
        }
    }
    Ok(())
}

fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    for line in input.lines() {
        match line?.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.trim().parse().ok();
            }
            Some(_) => {}
            None => {
                let length = length.ok_or_else(|| io::Error::other("a message has no Content-Length"))?;
                let mut body = Vec::new();
                return input.take(length).read_to_end(&mut body).map(|_| Some(body));
            }
        }
    }
    Ok(None)
}

/// U+FFFD takes one UTF-16 unit too, so the editor's positions still hold.
fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    // An escaped backslash and a whole pair are matched so that they are skipped.
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)").expect("the pattern is valid")
    });
    if !json.contains("\\u") {
        return json.into();
    }
    ESCAPE.replace_all(json, |found: &Captures| found.get(1).map_or(&found[0], |_| "\\ufffd").to_owned())
}

/// The answer has a null id, which a `Response` cannot hold.
fn refuse(error: &serde_json::Error) -> io::Result<()> {
    let code = if error.is_data() { ErrorCode::InvalidRequest } else { ErrorCode::ParseError };
    let error = json!({ "code": code as i32, "message": error.to_string() });
    let answer = json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string();
    let mut output = io::stdout().lock();
    write!(output, "Content-Length: {}\r\n\r\n{answer}", answer.len()).and_then(|()| output.flush())
}
