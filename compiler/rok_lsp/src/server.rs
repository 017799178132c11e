//! The message loop, and the handlers of requests and notifications.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as notice, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::*;
use serde_json::{Value, json};

use crate::cursor::Cursor;
use crate::documents::Document;
use crate::text::Lines;
use crate::uris::Spellings;
use crate::workspace::{Workspace, path_of};
use crate::{Setup, completion, diagnostics, hover, outline, symbol};

/// Answers one client, and says whether it asked to shut down before it left.
pub fn serve(connection: &Connection, setup: Setup) -> io::Result<bool> {
    connection.initialize(json!(capabilities())).map_err(io::Error::other)?;
    let (workspace, spellings) = (Workspace::new(setup), Spellings::default());
    let mut server = Server { connection, workspace, spellings, reported: vec![], is_stale: false };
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
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        completion_provider: Some(CompletionOptions { trigger_characters, ..Default::default() }),
        ..Default::default()
    }
}

struct Server<'a> {
    connection: &'a Connection,
    workspace: Workspace,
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
        let params =
            serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
        let result = self.guarded(|server| json!(handler(server, params)));
        result.ok_or_else(|| (ErrorCode::InternalError, "the compiler failed".to_owned()))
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
        for (path, diagnostics) in by_file {
            let Some(uri) = self.workspace.uri_of(&path) else { continue };
            let version = self.workspace.documents.lock().get(&path).map(|document| document.version);
            updates.push(PublishDiagnosticsParams::new(uri.clone(), diagnostics, version));
            self.reported.push((path, uri));
        }
        updates.into_iter().try_for_each(|update| {
            self.send(Notification::new(notice::PublishDiagnostics::METHOD.into(), update))
        })
    }

    fn with_cursor<T>(
        &mut self,
        uri: &Uri,
        position: Position,
        work: impl FnOnce(&Workspace, Cursor<'_>) -> Option<T>,
    ) -> Option<T> {
        let path = path_of(uri);
        let root = self.workspace.root_for(&path)?;
        self.workspace.package(&root);
        work(&self.workspace, Cursor::new(&self.workspace.packages[&root].db, &path, position)?)
    }

    fn hover(&mut self, params: HoverParams) -> Option<Hover> {
        let at = params.text_document_position_params;
        self.with_cursor(&at.text_document.uri, at.position, |workspace, cursor| {
            hover::hover(&workspace.setup.catalogue, &cursor)
        })
    }

    fn definition(&mut self, params: GotoDefinitionParams) -> Option<GotoDefinitionResponse> {
        let at = params.text_document_position_params;
        self.with_cursor(&at.text_document.uri, at.position, |workspace, cursor| {
            let span = symbol::at(&cursor)?.site(cursor.db).span(cursor.db);
            let sources = rok_hir::source_files(cursor.db);
            let source = sources.get(span.file)?;
            Some(
                Location::new(workspace.uri_to_show(source)?, Lines::new(source.text()).range(span.range()))
                    .into(),
            )
        })
    }

    fn completion(&mut self, params: CompletionParams) -> Option<CompletionResponse> {
        let path = path_of(&params.text_document_position.text_document.uri);
        let root = self.workspace.root_for(&path)?;
        self.workspace.package(&root);
        let Workspace { setup, packages, .. } = &mut self.workspace;
        let position = params.text_document_position.position;
        completion::complete(&setup.catalogue, &mut packages.get_mut(&root)?.db, &path, position)
            .map(Into::into)
    }

    fn symbols(&mut self, params: DocumentSymbolParams) -> Option<DocumentSymbolResponse> {
        self.with_cursor(&params.text_document.uri, Position::default(), |_, cursor| {
            Some(outline::outline(&cursor).into())
        })
    }

    /// A document with syntax errors is left as it is.
    fn formatting(&mut self, params: DocumentFormattingParams) -> Option<Vec<TextEdit>> {
        self.with_cursor(&params.text_document.uri, Position::default(), |_, Cursor { text, .. }| {
            let formatted = rok_syntax::format(rok_diagnostics::FileId::default(), &text).ok()?;
            let whole = Lines::new(&text).range(0..text.len());
            Some((formatted != *text).then(|| TextEdit::new(whole, formatted)).into_iter().collect())
        })
    }
}
