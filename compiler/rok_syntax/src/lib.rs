//! Rok text to AST, with error recovery.
//!
//! Text goes through `lexer`, `brackets`, `retag` and `grammar`, each in linear time.

pub mod ast;
mod brackets;
mod builder;
pub mod codes;
mod dump;
mod errors;
mod expand;
mod extensions;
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
pub use expand::{
    Environment, Expanded, FOREIGN_PACKAGE_PREFIX, MetaBlock, MetaBlocks, MetaKind, expand, is_builtin_macro,
};
pub use extensions::{Extensions, LiteralForm, LiteralPattern};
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
    /// Whether the file must go through [`expand`]. Each call is an `Error` node with no diagnostic.
    pub has_macro_calls: bool,
}

/// Whether no name can be spelt like this.
pub fn is_keyword(word: &str) -> bool {
    let mut lexer = <Kind as logos::Logos>::lexer(word);
    lexer.next().is_some_and(|kind| kind.is_ok_and(Kind::is_keyword)) && lexer.remainder().is_empty()
}

/// Whether a program may register it as an operator.
pub fn is_extension_operator(token: &str) -> bool {
    let is_sign = |character: char| {
        "!$%&*+-./:<=>?@^`|~×⋅÷∘√≡≠≤≥∈∉⊂⊆∪∩".contains(character)
            || lexer::extension_length(character.encode_utf8(&mut [0; 4])) > 0
    };
    let mut lexer = <Kind as logos::Logos>::lexer(token);
    let is_fixed = lexer.next().is_none_or(|kind| kind.is_ok()) && lexer.remainder().is_empty();
    token.chars().all(is_sign) && !is_fixed && !token.contains("//") && !token.contains("/*")
}

/// Whether the lexer would split this operator if it did not know of it.
pub fn needs_registration_to_lex(token: &str) -> bool {
    lexer::extension_length(token) < token.len()
}

/// Whether it is the name of a numeric type, which no literal handler can take over.
pub fn is_builtin_suffix(suffix: &str) -> bool {
    "i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64 c_char".split(' ').any(|it| it == suffix)
}

/// Whether the text calls a macro that is not built in.
pub fn has_macro_calls(text: &str) -> bool {
    text.contains('!') && calls_macro(&lexer::lex(text, &mut Reporter::new(FileId::default())).tokens, text)
}

fn calls_macro(tokens: &[Token], text: &str) -> bool {
    tokens.windows(3).any(|call| expand::starts_macro_call(call, text))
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
    parse_with(file, text, Extensions::NONE)
}

/// The same for a file of a package that registers syntax.
pub fn parse_with(file: FileId, text: &str, extensions: &Extensions) -> Parsed {
    let mut reporter = Reporter::new(file);
    rok_diagnostics::bidirectional_controls(file, text).for_each(|error| reporter.report(error));
    let lexed = lexer::lex_with(0, text, extensions, &mut reporter);
    parse_tokens(lexed, text, extensions, reporter)
}

/// Parses a library's file, but leaves empty the function bodies that declare nothing, for [`parse_body`].
pub fn parse_outline(file: FileId, text: &str) -> Parsed {
    let mut reporter = Reporter::new(file);
    let Lexed { tokens, comments } = lexer::lex(text, &mut reporter);
    parse_tokens(
        Lexed { tokens: outline::without_bodies(&tokens, text), comments },
        text,
        Extensions::NONE,
        reporter,
    )
}

/// Parses the body that has this span in an outline of the file's `text`.
pub fn parse_body(body: Span, text: &str) -> (Option<ast::Block>, Vec<Diagnostic>) {
    let (text, mut reporter) = (&text[..body.end as usize], Reporter::new(body.file));
    let mut lexed = lexer::lex_with(body.start as usize, text, Extensions::NONE, &mut reporter);
    // After `unsafe`, braces can be nothing but a block.
    lexed.tokens.insert(0, Token { kind: Kind::Unsafe, start: body.start, end: body.start });
    let Parsed { mut file, diagnostics, .. } = parse_tokens(lexed, text, Extensions::NONE, reporter);
    let block = match file.statements.pop().map(|statement| statement.kind) {
        Some(ast::StmtKind::Expr { expr: ast::Expr { kind: ast::ExprKind::Unsafe(block), .. }, .. }) => {
            Some(block)
        }
        _ => None,
    };
    (block, diagnostics)
}

fn parse_tokens(lexed: Lexed, text: &str, extensions: &Extensions, mut reporter: Reporter) -> Parsed {
    let has_macro_calls = calls_macro(&lexed.tokens, text);
    let balanced = brackets::balance(lexed.tokens, text, &mut reporter);
    let (tokens, literals) = retag::retag_with(balanced, text, extensions, &mut reporter);
    let mut builder = Builder::new(text, &tokens, &lexed.comments, &mut reporter);
    builder.literals = literals;
    let located = tokens.iter().map(|&token| (token.start, token, token.end));
    match grammar::FileParser::new().parse(&mut builder, located) {
        Ok(file) => Parsed { file, diagnostics: reporter.finish(), has_macro_calls },
        Err(_) => {
            let span = reporter.span(0, text.len() as u32);
            let bug = Diagnostic::bug("the parser could not recover from a syntax error").at(span);
            Parsed {
                file: ast::SourceFile { span, ..Default::default() },
                diagnostics: vec![bug],
                has_macro_calls,
            }
        }
    }
}
