//! Recursive descent over the tokens of rok's own lexer.

use std::collections::HashMap;

use rok_diagnostics::{Code, Diagnostic, FileId, Span, bidirectional_controls};
use rok_syntax::ast::{Expr, ExprKind, Literal, StmtKind};
use rok_syntax::stages::{self, Kind as Lexeme, Token};

use super::{Bracket, Entry, Group, Key, Kind, Value};
use crate::{Outcome, codes};

const MAX_NESTING: usize = 64;

pub fn parse(file: FileId, text: &str) -> Outcome<Value> {
    let (mut tokens, diagnostics) = stages::lexed(file, text);
    if let Some(error) = bidirectional_controls(file, text).chain(diagnostics).find(Diagnostic::is_error) {
        return Err(error);
    }
    tokens.retain(|token| !matches!(token.kind, Lexeme::LineComment | Lexeme::BlockComment));
    let mut parser = Parser { file, text, tokens, next: 0 };
    let value = parser.value(0)?;
    if parser.peek(0).kind != Lexeme::EndOfFile {
        return Err(parser.expected("nothing after the value"));
    }
    Ok(value)
}

struct Parser<'a> {
    file: FileId,
    text: &'a str,
    /// The last is the end of the file.
    tokens: Vec<Token>,
    next: usize,
}

impl Parser<'_> {
    fn peek(&self, ahead: usize) -> Token {
        self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    fn span(&self, token: Token) -> Span {
        Span { file: self.file, start: token.start, end: token.end }
    }

    fn take(&mut self) -> Span {
        let span = self.span(self.peek(0));
        self.next += 1;
        span
    }

    fn take_if(&mut self, kind: Lexeme) -> Option<Span> {
        (self.peek(0).kind == kind).then(|| self.take())
    }

    fn expected(&self, wanted: &str) -> Diagnostic {
        let token = self.peek(0);
        if token.kind != Lexeme::EndOfFile {
            let message = format!("expected {wanted}, found `{}`", token.text(self.text));
            return Diagnostic::error(codes::SYNTAX, self.span(token), message);
        }
        let end = self.next.checked_sub(1).map_or(0, |last| self.tokens[last].end);
        let place = Span { file: self.file, start: end, end };
        Diagnostic::error(codes::SYNTAX, place, format!("expected {wanted}, but the text ends"))
    }

    fn value(&mut self, depth: usize) -> Outcome<Value> {
        let start = self.span(self.peek(0));
        if depth > MAX_NESTING {
            return Err(Diagnostic::error(
                Code::LIMIT,
                start,
                format!("values nest more than {MAX_NESTING} deep"),
            ));
        }
        let word = |span: Span, text: &str| Value { kind: Kind::Word(text[span.range()].into()), span };
        match self.peek(0).kind {
            Lexeme::String => Ok(Value { kind: Kind::Text(self.string()?), span: start }),
            Lexeme::Number | Lexeme::Boolean | Lexeme::None | Lexeme::Character => {
                Ok(word(self.take(), self.text))
            }
            Lexeme::Minus if self.peek(1).kind == Lexeme::Number => {
                Ok(word(self.take().to(self.take()), self.text))
            }
            Lexeme::OpenParen | Lexeme::OpenBracket | Lexeme::OpenBrace => {
                self.group(String::new(), start, depth)
            }
            Lexeme::Identifier => self.named(depth),
            _ => Err(self.expected("a value")),
        }
    }

    /// A struct or a variant.
    fn named(&mut self, depth: usize) -> Outcome<Value> {
        let mut span = self.take();
        let mut name = self.text[span.range()].to_owned();
        while self.take_if(Lexeme::PathSeparator).is_some() {
            let segment = self.take_if(Lexeme::Identifier).ok_or_else(|| self.expected("a name"))?;
            name.extend(["::", &self.text[segment.range()]]);
            span = span.to(segment);
        }
        match self.peek(0).kind {
            Lexeme::OpenParen | Lexeme::OpenBrace => self.group(name, span, depth),
            _ if name.contains("::") => Ok(Value { kind: Kind::Word(name), span }),
            _ if depth == 0 => {
                Err(Diagnostic::error(codes::SYNTAX, span, format!("`{name}` is not a value"))
                    .help("the whole text is one value, as in `Package { name: \"app\" }`"))
            }
            _ => Err(Diagnostic::error(codes::SYNTAX, span, format!("`{name}` is not a value"))
                .help("a string has double quotes")),
        }
    }

    fn group(&mut self, name: String, start: Span, depth: usize) -> Outcome<Value> {
        let (bracket, closer, wanted) = match self.peek(0).kind {
            Lexeme::OpenParen => (Bracket::Round, Lexeme::CloseParen, "`,` or `)`"),
            Lexeme::OpenBracket => (Bracket::Square, Lexeme::CloseBracket, "`,` or `]`"),
            _ => (Bracket::Curly, Lexeme::CloseBrace, "`,` or `}`"),
        };
        let open = self.take();
        let (mut entries, mut seen) = (Vec::<Entry>::new(), HashMap::new());
        let close = loop {
            if let Some(close) = self.take_if(closer) {
                break close;
            }
            if entries.last().is_some_and(|last| last.comma.is_none()) {
                return Err(self.expected(wanted));
            }
            let entry = self.entry(bracket, depth)?;
            if let Key::Field(key) | Key::Text(key) = &entry.key
                && let Some(first) = seen.insert(key.clone(), entry.key_span)
            {
                let error =
                    Diagnostic::error(codes::MANIFEST, entry.key_span, format!("`{key}` is given twice"));
                return Err(error.also(first, "first given here").help("remove one"));
            }
            entries.push(entry);
        };
        let group = Group { name, bracket, entries, brackets: open.to(close) };
        Ok(Value { kind: Kind::Group(group), span: start.to(close) })
    }

    fn entry(&mut self, bracket: Bracket, depth: usize) -> Outcome<Entry> {
        let (first, start) = (self.peek(0), self.span(self.peek(0)));
        let has_key =
            bracket == Bracket::Curly || bracket == Bracket::Round && self.peek(1).kind == Lexeme::Colon;
        let key = match first.kind {
            _ if !has_key => Key::Position,
            Lexeme::Identifier => Key::Field(self.text[self.take().range()].into()),
            Lexeme::String => Key::Text(self.string()?),
            _ => return Err(self.expected("the name of a field, or a string")),
        };
        if has_key && self.take_if(Lexeme::Colon).is_none() {
            return Err(self.expected("`:`"));
        }
        let value = self.value(depth + 1)?;
        let key_span = if has_key { start } else { value.span };
        Ok(Entry { key, key_span, value, comma: self.take_if(Lexeme::Comma) })
    }

    /// The parser of programs knows the escapes and the raw forms.
    fn string(&mut self) -> Outcome<String> {
        let span = self.take();
        let mut parsed = rok_syntax::parse(self.file, &self.text[span.range()]);
        if let Some(error) = parsed.diagnostics.into_iter().find(Diagnostic::is_error) {
            return Err(error.map_places(|it| Span {
                start: span.start + it.start,
                end: span.start + it.end,
                ..it
            }));
        }
        match parsed.file.statements.pop().map(|statement| statement.kind) {
            Some(StmtKind::Expr {
                expr: Expr { kind: ExprKind::Literal(Literal::Str(text)), .. }, ..
            }) => Ok(text),
            _ => Err(Diagnostic::error(codes::SYNTAX, span, "expected a plain string")),
        }
    }
}
