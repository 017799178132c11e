//! The message loop, and the handlers of notifications.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as notice, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::*;
use serde_json::{Value, json};

use crate::Setup;
use crate::diagnostics::{self, ByFile};
use crate::documents::Document;
use crate::rename::Refusal;
use crate::uris::Spellings;
use crate::workspace::{Workspace, path_of};

/// Answers one client, and says whether it asked to shut down before it left.
pub fn serve(connection: &Connection, setup: Setup) -> io::Result<bool> {
    let mut client = connection.initialize(json!(capabilities())).map_err(io::Error::other)?;
    let (workspace, mut spellings) = (Workspace::new(setup), Spellings::default());
    let mut folders = match client["workspaceFolders"].take() {
        Value::Null => json!([{ "uri": client["rootUri"] }]),
        folders => folders,
    };
    spellings.normalize(&mut folders);
    let folder = |it: &Value| Some(path_of(&it["uri"].as_str()?.parse().ok()?));
    let folders = folders.as_array().into_iter().flatten().filter_map(folder).collect();
    let mut server = Server {
        connection,
        workspace,
        folders,
        spellings,
        shown: ByFile::new(),
        reported: vec![],
        is_stale: false,
    };
    let mut is_shut_down = false;
    let mut next = None;
    while let Some(message) = next.take().or_else(|| connection.receiver.recv().ok()) {
        let was_edit = is_edit(&message);
        match message {
            Message::Notification(it) if it.method == notice::Exit::METHOD => break,
            Message::Request(it) if is_shut_down => {
                let reason = "the server has been shut down".into();
                server.send(Response::new_err(it.id, ErrorCode::InvalidRequest as i32, reason))?;
            }
            Message::Request(it) => {
                is_shut_down = it.method == request::Shutdown::METHOD;
                let response = server.request(it);
                server.send(response)?;
            }
            Message::Notification(it) if !is_shut_down => {
                _ = server.guarded(|server| server.notification(it))
            }
            Message::Notification(_) | Message::Response(_) => {}
        }
        // While edits keep coming, only the last is worth checking.
        next = connection.receiver.try_recv().ok();
        if server.is_stale && !(was_edit && next.as_ref().is_some_and(is_edit)) {
            server.publish()?;
        }
    }
    Ok(is_shut_down)
}

fn is_edit(message: &Message) -> bool {
    matches!(message, Message::Notification(it) if it.method == notice::DidChangeTextDocument::METHOD)
}

fn capabilities() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    let trigger_characters = Some([".", ":", "\""].map(String::from).into());
    let rename =
        RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
    let signature_help = SignatureHelpOptions {
        trigger_characters: Some(["(", ","].map(String::from).into()),
        ..Default::default()
    };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(rename)),
        signature_help_provider: Some(signature_help),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(true.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        completion_provider: Some(CompletionOptions { trigger_characters, ..Default::default() }),
        ..Default::default()
    }
}

pub struct Server<'a> {
    connection: &'a Connection,
    pub workspace: Workspace,
    /// Those that the editor has open.
    pub folders: Vec<PathBuf>,
    /// The latest diagnostics.
    pub shown: ByFile,
    spellings: Spellings,
    /// The files whose diagnostics the editor is showing.
    reported: Vec<(PathBuf, Uri)>,
    is_stale: bool,
}

type Answer = Result<Value, (ErrorCode, String)>;

impl Server<'_> {
    fn send(&self, message: impl Into<Message>) -> io::Result<()> {
        let mut message = message.into();
        if let Message::Notification(Notification { params: body, .. })
        | Message::Response(Response { response_result: Ok(body), .. }) = &mut message
        {
            self.spellings.restore(body);
        }
        self.connection.sender.send(message).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn request(&mut self, Request { id, method, mut params }: Request) -> Response {
        self.spellings.normalize(&mut params);
        let answer = match method.as_str() {
            request::Shutdown::METHOD => Ok(Value::Null),
            request::HoverRequest::METHOD => self.answer::<request::HoverRequest>(params, Self::hover),
            request::GotoDefinition::METHOD => {
                self.answer::<request::GotoDefinition>(params, Self::definition)
            }
            request::Completion::METHOD => self.answer::<request::Completion>(params, Self::completion),
            request::DocumentSymbolRequest::METHOD => {
                self.answer::<request::DocumentSymbolRequest>(params, Self::symbols)
            }
            request::Formatting::METHOD => self.answer::<request::Formatting>(params, Self::formatting),
            request::SignatureHelpRequest::METHOD => {
                self.answer::<request::SignatureHelpRequest>(params, Self::signature_help)
            }
            request::References::METHOD => self.answer::<request::References>(params, Self::references),
            request::PrepareRenameRequest::METHOD => {
                self.answer_or_refuse::<request::PrepareRenameRequest>(params, Self::prepare_rename)
            }
            request::Rename::METHOD => self.answer_or_refuse::<request::Rename>(params, Self::rename),
            request::WorkspaceSymbolRequest::METHOD => {
                self.answer::<request::WorkspaceSymbolRequest>(params, Self::workspace_symbols)
            }
            request::CodeActionRequest::METHOD => {
                self.answer::<request::CodeActionRequest>(params, Self::code_actions)
            }
            request::InlayHintRequest::METHOD => {
                self.answer::<request::InlayHintRequest>(params, Self::inlay_hints)
            }
            _ => Err((ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
        };
        match answer {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        }
    }

    fn answer<R: request::Request>(
        &mut self,
        params: Value,
        handler: fn(&mut Self, R::Params) -> R::Result,
    ) -> Answer {
        self.answer_or_refuse::<R>(params, |server, params| Ok(handler(server, params)))
    }

    fn answer_or_refuse<R: request::Request>(
        &mut self,
        params: Value,
        handler: impl FnOnce(&mut Self, R::Params) -> Result<R::Result, Refusal>,
    ) -> Answer {
        let params =
            serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
        let result = self.guarded(|server| handler(server, params));
        let result = result.ok_or_else(|| (ErrorCode::InternalError, "the compiler failed".to_owned()))?;
        result.map(|result| json!(result)).map_err(|refusal| (ErrorCode::RequestFailed, refusal))
    }

    /// A panic of the compiler costs only the databases, which are made again.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        catch_unwind(AssertUnwindSafe(|| work(self))).inspect_err(|_| self.workspace.packages.clear()).ok()
    }

    /// A notification that is malformed or unknown is dropped, as there is no way to answer it.
    fn notification(&mut self, Notification { method, mut params }: Notification) -> serde_json::Result<()> {
        self.spellings.normalize(&mut params);
        match method.as_str() {
            notice::DidOpenTextDocument::METHOD => {
                let TextDocumentItem { uri, text, version, .. } =
                    serde_json::from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                self.edit(Document { uri, text, version });
                self.workspace.refresh_all();
            }
            notice::DidChangeTextDocument::METHOD => {
                let DidChangeTextDocumentParams { text_document, mut content_changes } =
                    serde_json::from_value(params)?;
                let VersionedTextDocumentIdentifier { uri, version } = text_document;
                content_changes
                    .pop()
                    .into_iter()
                    .for_each(|change| self.edit(Document { uri: uri.clone(), text: change.text, version }));
            }
            notice::DidCloseTextDocument::METHOD => {
                let closed: DidCloseTextDocumentParams = serde_json::from_value(params)?;
                self.workspace.documents.lock().remove(&path_of(&closed.text_document.uri));
                self.workspace.refresh_all();
            }
            notice::DidSaveTextDocument::METHOD | notice::DidChangeWatchedFiles::METHOD => {
                self.workspace.refresh_all()
            }
            _ => return Ok(()),
        }
        self.is_stale = true;
        Ok(())
    }

    fn edit(&mut self, document: Document) {
        let path = path_of(&document.uri);
        self.workspace.documents.lock().insert(path.clone(), document);
        self.workspace.refresh(&path);
    }

    fn publish(&mut self) -> io::Result<()> {
        self.is_stale = false;
        let by_file = diagnostics::collect(&mut self.workspace);
        let cleared =
            std::mem::take(&mut self.reported).into_iter().filter(|(path, _)| !by_file.contains_key(path));
        let mut updates: Vec<_> =
            cleared.map(|(_, uri)| PublishDiagnosticsParams::new(uri, vec![], None)).collect();
        for (path, diagnostics) in &by_file {
            let Some(uri) = self.workspace.uri_of(path) else { continue };
            let version = self.workspace.documents.lock().get(path).map(|document| document.version);
            let diagnostics = diagnostics.iter().map(|it| it.converted.clone()).collect();
            updates.push(PublishDiagnosticsParams::new(uri.clone(), diagnostics, version));
            self.reported.push((path.clone(), uri));
        }
        self.shown = by_file;
        updates.into_iter().try_for_each(|update| {
            self.send(Notification::new(notice::PublishDiagnostics::METHOD.into(), update))
        })
    }
}
