//! What must hold of each stage, whatever the bytes of the file. Each function panics if it does not.

use std::cell::Cell;

use rok_diagnostics::{Colour, Diagnostic, FileId, Severity, SourceFiles, decode, render, render_json};
use rok_syntax::ast::{ItemKind, SourceFile};
use rok_syntax::stages::{self, Kind, Token};

use crate::Project;

const FILE: FileId = FileId(0);

/// The tokens are in order and, unless there is an error, leave out only white space.
pub fn lexer(bytes: &[u8]) {
    let decoded = decode(FILE, bytes);
    let text = &decoded.text;
    let (tokens, mut diagnostics) = stages::lexed(FILE, text);
    assert_eq!(tokens.last().map(|token| token.kind), Some(Kind::EndOfFile));
    let skipped = between(&tokens, text);
    if !diagnostics.iter().any(Diagnostic::is_error) {
        assert_eq!(skipped.trim_start_matches('\u{feff}').trim(), "");
    }
    diagnostics.extend(decoded.error);
    can_be_shown(&diagnostics, &alone(text));
}

/// The tokens stay in order and, unless there is an error, cover what the lexer's did. Only an empty
/// statement and the `::` of `::<` are dropped.
pub fn token_pass(bytes: &[u8]) {
    let text = decode(FILE, bytes).text;
    let (tokens, diagnostics) = stages::retagged(FILE, &text);
    between(&tokens, &text);
    if !diagnostics.iter().any(Diagnostic::is_error) {
        let mut lexed = stages::lexed(FILE, &text).0;
        lexed.retain(|token| {
            !matches!(
                token.kind,
                Kind::LineComment | Kind::BlockComment | Kind::Semicolon | Kind::PathSeparator
            )
        });
        let is_covered = |lexed: &Token, at: u32| {
            let next = tokens.partition_point(|token| token.end <= at);
            lexed.start == lexed.end || tokens.get(next).is_some_and(|token| token.start <= at)
        };
        let lost = lexed.iter().find(|it| !is_covered(it, it.start) || !is_covered(it, it.end.max(1) - 1));
        assert_eq!(lost, None);
    }
    can_be_shown(&diagnostics, &alone(&text));
}

/// There is a tree, with an error for what it leaves out, and formatting changes only white space.
pub fn parser(bytes: &[u8]) {
    let text = decode(FILE, bytes).text;
    let parsed = rok_syntax::parse(FILE, &text);
    let is_valid = !parsed.diagnostics.iter().any(Diagnostic::is_error);
    // The parser also leaves out macro calls, which expansion replaces or reports.
    let tokens = stages::retagged(FILE, &text).0;
    let is_call = |start| tokens.iter().any(|token| token.kind == Kind::MacroCall && token.start == start);
    let mut left_out = parsed.file.items.iter().filter(|item| item.kind == ItemKind::Error);
    assert!(!is_valid || left_out.all(|item| is_call(item.span.start)));
    can_be_shown(&parsed.diagnostics, &alone(&text));
    let tree = unspaced_tree(&parsed.file);
    // A narrow width tries the ways to wrap a line.
    let width = [rok_syntax::STANDARD_WIDTH, 20 + text.len() % 50][text.len() % 2];
    match rok_syntax::format(FILE, &text, width).map(|it| it.text) {
        Ok(formatted) => {
            assert_eq!(spellings(&formatted), spellings(&text));
            assert_eq!(
                rok_syntax::format(FILE, &formatted, width).map(|it| it.text).as_ref(),
                Ok(&formatted)
            );
            if is_valid {
                assert_eq!(unspaced_tree(&rok_syntax::parse(FILE, &formatted).file), tree);
            }
        }
        Err(errors) => {
            assert!(!is_valid && errors.iter().all(|it| it.severity != Severity::Bug), "{errors:?}")
        }
    }
}

/// Checking ends, and blames the program. Each input on a thread is an edit of the one before, as in an editor.
pub fn checker(bytes: &[u8]) {
    /// Loading the standard library costs more than checking one input, but a database only grows.
    const INPUTS_PER_DATABASE: usize = 500;
    thread_local!(static LATEST: Cell<Option<(Project, usize)>> = const { Cell::new(None) });

    let reusable = LATEST.take().filter(|(_, inputs)| *inputs < INPUTS_PER_DATABASE);
    let (mut project, inputs) = reusable.unwrap_or_else(|| (Project::of(""), 0));
    project.write("main.rok", bytes);
    let diagnostics = rok_types::package_diagnostics(&project.db);
    can_be_shown(&diagnostics, &rok_hir::source_files(&project.db));
    LATEST.set(Some((project, inputs + 1)));
}

/// The text that is in no token. Panics if tokens overlap or split a character.
fn between(tokens: &[Token], text: &str) -> String {
    let (mut skipped, mut end) = (String::new(), 0);
    for token in tokens {
        assert!(end <= token.start && token.start <= token.end, "{token:?} is out of order");
        skipped += &text[end as usize..token.start as usize];
        end = token.end;
    }
    skipped + &text[end as usize..]
}

/// The text of the tokens and the comments. Where one ends is left to the tree, as `> >` may become `>>`.
fn spellings(text: &str) -> String {
    let spelling = |token: Token| match token.kind {
        Kind::LineComment => token.text(text).trim_end(),
        _ => token.text(text),
    };
    stages::lexed(FILE, text).0.into_iter().map(spelling).collect()
}

/// The tree holds doc comments and the arguments of attributes as they are written, with their white space.
fn unspaced_tree(file: &SourceFile) -> String {
    rok_syntax::dump(file).split_whitespace().collect()
}

fn alone(text: &str) -> SourceFiles {
    let mut sources = SourceFiles::default();
    sources.insert(FILE, "main.rok", text);
    sources
}

fn can_be_shown(diagnostics: &[Diagnostic], sources: &SourceFiles) {
    for diagnostic in diagnostics {
        assert!(diagnostic.severity != Severity::Bug && diagnostic.primary.is_some(), "{diagnostic:?}");
        for label in diagnostic.primary.iter().chain(&diagnostic.secondary) {
            let quoted = sources.get(label.place.file).and_then(|it| it.text().get(label.place.range()));
            assert!(quoted.is_some(), "{diagnostic:?} points outside its file");
        }
    }
    // Rendering costs more than the stages do, so the ends stand for all.
    for diagnostic in diagnostics.first().into_iter().chain(diagnostics.iter().skip(1).next_back()) {
        assert!(!render(diagnostic, sources, Colour::Never).is_empty());
        assert!(!render_json(diagnostic, sources).contains('\n'));
    }
}
