//! The handler of each request.

use std::path::Path;

use lsp_types::*;
use rok_diagnostics::FileId;
use rok_project::Database;

use crate::cursor::Cursor;
use crate::fixes::{self, Fix};
use crate::references::{self, Target};
use crate::rename::{self, Refusal};
use crate::server::Server;
use crate::text::Lines;
use crate::workspace::{Workspace, path_of};
use crate::{Setup, completion, hints, hover, outline, signature, symbol, workspace_symbols};

impl Server<'_> {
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

    pub fn hover(&mut self, params: HoverParams) -> Option<Hover> {
        let at = params.text_document_position_params;
        self.with_cursor(&at.text_document.uri, at.position, |workspace, cursor| {
            hover::hover(&workspace.setup.catalogue, &cursor)
        })
    }

    pub fn definition(&mut self, params: GotoDefinitionParams) -> Option<GotoDefinitionResponse> {
        let at = params.text_document_position_params;
        self.with_cursor(&at.text_document.uri, at.position, |workspace, cursor| {
            let sources = rok_hir::source_files(cursor.db);
            let span = sources.written(symbol::at(&cursor)?.site(cursor.db).span(cursor.db));
            let source = sources.get(span.file)?;
            Some(
                Location::new(workspace.uri_to_show(source)?, Lines::new(source.text()).range(span.range()))
                    .into(),
            )
        })
    }

    pub fn completion(&mut self, params: CompletionParams) -> Option<CompletionResponse> {
        let at = params.text_document_position;
        self.with_database(&at.text_document.uri, |setup, db, path| {
            completion::complete(&setup.catalogue, db, path, at.position).map(Into::into)
        })
    }

    pub fn symbols(&mut self, params: DocumentSymbolParams) -> Option<DocumentSymbolResponse> {
        self.with_cursor(&params.text_document.uri, Position::default(), |_, cursor| {
            Some(outline::outline(&cursor).into())
        })
    }

    /// A document with an open bracket or string is left as it is.
    pub fn formatting(&mut self, params: DocumentFormattingParams) -> Option<Vec<TextEdit>> {
        self.with_cursor(&params.text_document.uri, Position::default(), |_, Cursor { text, .. }| {
            let formatted =
                rok_syntax::format(FileId::default(), &text, rok_syntax::STANDARD_WIDTH).ok()?.text;
            let whole = Lines::new(&text).range(0..text.len());
            Some((formatted != *text).then(|| TextEdit::new(whole, formatted)).into_iter().collect())
        })
    }

    /// For work that tries out edits.
    fn with_database<T>(
        &mut self,
        uri: &Uri,
        work: impl FnOnce(&Setup, &mut Database, &Path) -> Option<T>,
    ) -> Option<T> {
        let path = path_of(uri);
        let root = self.workspace.root_for(&path)?;
        self.workspace.package(&root);
        let Workspace { setup, packages, .. } = &mut self.workspace;
        work(setup, &mut packages.get_mut(&root)?.db, &path)
    }

    pub fn signature_help(&mut self, params: SignatureHelpParams) -> Option<SignatureHelp> {
        let at = params.text_document_position_params;
        self.with_database(&at.text_document.uri, |_, db, path| signature::help(db, path, at.position))
    }

    pub fn references(&mut self, params: ReferenceParams) -> Option<Vec<Location>> {
        let at = params.text_document_position;
        let target = self.with_cursor(&at.text_document.uri, at.position, |_, cursor| Target::at(&cursor))?;
        let roots = self.workspace.roots_around(&path_of(&at.text_document.uri));
        Some(references::references(&self.workspace, &roots, &target, params.context.include_declaration))
    }

    pub fn prepare_rename(
        &mut self,
        at: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>, Refusal> {
        let range = self.with_cursor(&at.text_document.uri, at.position, |_, cursor| {
            Some(rename::renamable(&cursor).map(|_| Lines::new(&cursor.text).range(cursor.word())))
        });
        Ok(range.transpose()?.map(PrepareRenameResponse::Range))
    }

    pub fn rename(&mut self, params: RenameParams) -> Result<Option<WorkspaceEdit>, Refusal> {
        let at = params.text_document_position;
        let found = self
            .with_cursor(&at.text_document.uri, at.position, |_, cursor| Some(rename::renamable(&cursor)));
        let roots = self.workspace.roots_around(&path_of(&at.text_document.uri));
        found.map(|found| rename::rename(&mut self.workspace, &roots, found?, &params.new_name)).transpose()
    }

    pub fn workspace_symbols(&mut self, params: WorkspaceSymbolParams) -> Option<WorkspaceSymbolResponse> {
        Some(WorkspaceSymbolResponse::Flat(workspace_symbols::find(
            &self.workspace,
            &self.folders,
            &params.query,
        )))
    }

    pub fn inlay_hints(&mut self, params: InlayHintParams) -> Option<Vec<InlayHint>> {
        self.with_cursor(&params.text_document.uri, Position::default(), |_, cursor| {
            Some(hints::hints(&cursor, params.range))
        })
    }

    pub fn code_actions(&mut self, params: CodeActionParams) -> Option<CodeActionResponse> {
        let (uri, wanted) = (params.text_document.uri, params.range);
        if params.context.only.is_some_and(|kinds| !kinds.contains(&CodeActionKind::QUICKFIX)) {
            return Some(vec![]);
        }
        let shown = self.shown.get(&path_of(&uri))?.iter();
        // The cursor need only be on the diagnostic's line.
        let is_near =
            |range: Range| range.start.line <= wanted.end.line && wanted.start.line <= range.end.line;
        let near: Vec<_> = shown
            .filter(|it| is_near(it.converted.range))
            .filter_map(|it| Some((it.converted.clone(), it.original.clone()?)))
            .collect();
        self.with_cursor(&uri, Position::default(), |_, cursor| {
            let (lines, mut actions) = (Lines::new(&cursor.text), vec![]);
            for (converted, original) in near {
                for Fix { title, range, text } in fixes::fixes(&cursor, &original) {
                    let edits = vec![TextEdit::new(lines.range(range), text)];
                    actions.push(CodeActionOrCommand::CodeAction(CodeAction {
                        title,
                        kind: Some(CodeActionKind::QUICKFIX),
                        diagnostics: Some(vec![converted.clone()]),
                        edit: Some(WorkspaceEdit::new([(uri.clone(), edits)].into())),
                        ..CodeAction::default()
                    }));
                }
            }
            Some(actions)
        })
    }
}
