//! Rok text to AST, with error recovery.
//!
//! Text goes through `lexer`, `brackets`, `retag` and `grammar`, each in linear time.

pub mod ast;
mod brackets;
mod builder;
pub mod codes;
mod dump;
mod errors;
mod format;
mod lexer;
mod literals;
mod outline;
mod retag;
pub mod stages;
mod token;

lalrpop_util::lalrpop_mod!(grammar);

use rok_diagnostics::{Diagnostic, FileId, Span};

use builder::Builder;
pub use dump::dump;
use errors::Reporter;
pub use format::{Formatted, STANDARD_WIDTH, format};
use lexer::Lexed;
use token::{Kind, Token};

/// The deepest that brackets and f-strings may nest; and apart from them, generic arguments, closures,
/// prefix operators and the like.
pub const MAX_NESTING: usize = 256;
/// The most operators, postfix operations or `else if` branches that may apply to one another.
pub const MAX_CHAIN: usize = 4096;

pub const INCLUDE_MACROS: [&str; 2] = ["include_str", "include_bytes"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parsed {
    pub file: ast::SourceFile,
    pub diagnostics: Vec<Diagnostic>,
}

/// Whether no name can be spelt like this.
pub fn is_keyword(word: &str) -> bool {
    let mut lexer = <Kind as logos::Logos>::lexer(word);
    lexer.next().is_some_and(|kind| kind.is_ok_and(Kind::is_keyword)) && lexer.remainder().is_empty()
}

/// Whether a program may register it as an operator.
pub fn is_extension_operator(token: &str) -> bool {
    !token.is_empty() && lexer::extension_length(token) == token.len()
}

/// Whether it is one name, and has no meaning of its own anywhere.
pub fn is_plain_name(word: &str) -> bool {
    const CONTEXTUAL: &str =
        "_ any catch const extern finally in mut pkg rethrows rok static sub sup throws type union where";
    !word.is_empty()
        && lexer::identifier::length(word) == word.len()
        && !is_keyword(word)
        && !CONTEXTUAL.split(' ').any(|it| it == word)
}

/// The places where one of the `keywords` is declared, or is a member or a part of a path.
pub fn keywords_as_names(file: FileId, text: &str, keywords: &[&str]) -> Vec<Span> {
    use Kind::*;
    let tokens = lexer::lex(text, &mut Reporter::new(file)).tokens;
    let is_misused = |&(index, token): &(usize, &Token)| {
        let before = index.checked_sub(1).map(|index| tokens[index].kind);
        token.kind == Identifier
            && keywords.contains(&token.text(text))
            && (matches!(
                before,
                Some(Let | Fn | Struct | Enum | Trait | Mod | For | Dot | QuestionDot | PathSeparator)
            ) || matches!(tokens[index + 1].kind, Colon | PathSeparator))
    };
    tokens
        .iter()
        .enumerate()
        .filter(is_misused)
        .map(|(_, it)| Span { file, start: it.start, end: it.end })
        .collect()
}

/// Each name in the text, outside its comments and strings.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    let tokens = lexer::lex(text, &mut Reporter::new(FileId::default())).tokens;
    tokens.into_iter().filter(|token| token.kind == Kind::Identifier).map(|token| token.text(text))
}

/// Whether the text has the name `name` before a `::`, outside its comments and strings.
pub fn is_path_prefix(text: &str, name: &str) -> bool {
    let is_name = |token: Token| &text[token.start as usize..token.end as usize] == name;
    let is_prefix = |pair: &[Token]| pair[1].kind == Kind::PathSeparator && is_name(pair[0]);
    text.contains(name)
        && lexer::lex(text, &mut Reporter::new(FileId::default())).tokens.windows(2).any(is_prefix)
}

/// The arguments of the [`INCLUDE_MACROS`] in the text.
pub fn included_paths(text: &str) -> Vec<String> {
    if !text.contains("include_") {
        return vec![];
    }
    let path = |call: &[Token]| {
        let is_include = INCLUDE_MACROS.contains(&call[0].text(text)) && call[1].kind == Kind::Bang;
        let argument = Some(call[3]).filter(|it| is_include && it.kind == Kind::String)?;
        match parse(FileId::default(), argument.text(text)).file.statements.pop()?.kind {
            ast::StmtKind::Expr {
                expr: ast::Expr { kind: ast::ExprKind::Literal(ast::Literal::Str(path)), .. },
                ..
            } => Some(path),
            _ => None,
        }
    };
    lexer::lex(text, &mut Reporter::new(FileId::default())).tokens.windows(4).filter_map(path).collect()
}

/// Parses one file. There is always a tree: what could not be parsed is an `Error` node in it.
pub fn parse(file: FileId, text: &str) -> Parsed {
    let mut reporter = Reporter::new(file);
    rok_diagnostics::bidirectional_controls(file, text).for_each(|error| reporter.report(error));
    let lexed = lexer::lex(text, &mut reporter);
    parse_tokens(lexed, text, reporter)
}

/// Parses a library's file, but leaves empty the function bodies that declare nothing, for [`parse_body`].
pub fn parse_outline(file: FileId, text: &str) -> Parsed {
    let mut reporter = Reporter::new(file);
    let Lexed { tokens, comments } = lexer::lex(text, &mut reporter);
    parse_tokens(Lexed { tokens: outline::without_bodies(&tokens, text), comments }, text, reporter)
}

/// Parses the body that has this span in an outline of the file's `text`.
pub fn parse_body(body: Span, text: &str) -> (Option<ast::Block>, Vec<Diagnostic>) {
    let (text, mut reporter) = (&text[..body.end as usize], Reporter::new(body.file));
    let mut lexed = lexer::lex_from(body.start as usize, text, &mut reporter);
    // After `unsafe`, braces can be nothing but a block.
    lexed.tokens.insert(0, Token { kind: Kind::Unsafe, start: body.start, end: body.start });
    let Parsed { mut file, diagnostics } = parse_tokens(lexed, text, reporter);
    let block = match file.statements.pop().map(|statement| statement.kind) {
        Some(ast::StmtKind::Expr { expr: ast::Expr { kind: ast::ExprKind::Unsafe(block), .. }, .. }) => {
            Some(block)
        }
        _ => None,
    };
    (block, diagnostics)
}

fn parse_tokens(Lexed { tokens, comments }: Lexed, text: &str, mut reporter: Reporter) -> Parsed {
    let tokens = retag::retag(brackets::balance(tokens, text, &mut reporter), text, &mut reporter);
    let mut builder = Builder::new(text, &tokens, &comments, &mut reporter);
    let located = tokens.iter().map(|&token| (token.start, token, token.end));
    match grammar::FileParser::new().parse(&mut builder, located) {
        Ok(file) => Parsed { file, diagnostics: reporter.finish() },
        Err(_) => {
            let span = reporter.span(0, text.len() as u32);
            let bug = Diagnostic::bug("the parser could not recover from a syntax error").at(span);
            Parsed { file: ast::SourceFile { span, ..Default::default() }, diagnostics: vec![bug] }
        }
    }
}
