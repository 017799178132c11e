//! Text to tokens. logos finds where each token starts and what it is; a stack of modes follows f-strings.

mod format_string;
pub(crate) mod identifier;
mod lengths;

use logos::Logos;
use rok_diagnostics::{Diagnostic, Span};

use crate::errors::{Reporter, unknown_character};
use crate::token::{Kind, Token};
use crate::{Extensions, codes};
use format_string::Mode;

pub(crate) struct Lexed {
    /// Ends with `EndOfFile`. Every f-string and hole in it is closed.
    pub tokens: Vec<Token>,
    /// Includes doc comments and a shebang line.
    pub comments: Vec<Token>,
}

struct Lexer<'a> {
    text: &'a str,
    logos: logos::Lexer<'a, Kind>,
    extensions: &'a Extensions,
    modes: Vec<Mode>,
    lexed: Lexed,
    reporter: &'a mut Reporter,
}

pub(crate) fn lex(text: &str, reporter: &mut Reporter) -> Lexed {
    lex_with(0, text, Extensions::NONE, reporter)
}

pub(crate) fn lex_with(start: usize, text: &str, extensions: &Extensions, reporter: &mut Reporter) -> Lexed {
    let lexed = Lexed { tokens: Vec::with_capacity((text.len() - start) / 4), comments: vec![] };
    let mut lexer = Lexer { text, logos: Kind::lexer(text), extensions, modes: vec![], lexed, reporter };
    lexer.logos.bump(start);
    lexer.file_start();
    loop {
        match lexer.modes.last().copied() {
            Some(Mode::Text { triple, .. }) => lexer.format_text(triple),
            Some(Mode::Spec { .. }) => lexer.format_spec(),
            _ if lexer.code_token() => {}
            _ => break,
        }
    }
    lexer.push(Kind::EndOfFile, text.len());
    lexer.lexed
}

impl<'a> Lexer<'a> {
    fn position(&self) -> usize {
        self.text.len() - self.rest().len()
    }

    fn rest(&self) -> &'a str {
        self.logos.remainder()
    }

    fn token(&self, kind: Kind, start: usize) -> Token {
        Token { kind, start: start as u32, end: self.position() as u32 }
    }

    fn span(&self, start: usize) -> Span {
        self.reporter.span(start as u32, self.position() as u32)
    }

    fn push(&mut self, kind: Kind, start: usize) {
        self.lexed.tokens.push(self.token(kind, start));
    }

    fn file_start(&mut self) {
        if self.rest().starts_with('\u{feff}') {
            self.logos.bump('\u{feff}'.len_utf8());
        }
        let start = self.position();
        if self.rest().strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('[')) {
            self.logos.bump(lengths::line(self.rest()));
            self.lexed.comments.push(self.token(Kind::LineComment, start));
        }
    }

    /// Lexes one token outside the text of an f-string. Returns whether there was one.
    fn code_token(&mut self) -> bool {
        let previous_end = self.position();
        let Some(found) = self.logos.next() else {
            self.abandon_format_strings();
            return false;
        };
        let start = self.logos.span().start;
        let kind = match found {
            _ if self.registered_operator(start) => Kind::ExtensionOperator,
            Ok(kind) => self.finish_token(kind, start),
            Err(()) => self.other_character(start),
        };
        if self.leaves_hole_line(previous_end) {
            self.abandon_format_strings();
        } else if matches!(kind, Kind::LineComment | Kind::BlockComment) {
            self.lexed.comments.push(self.token(kind, start));
        } else {
            let kind = self.follow_format_strings(kind, start);
            self.push(kind, start);
        }
        true
    }

    /// Extends the current token to the longest registered operator. After `::` come only globs and generics.
    fn registered_operator(&mut self, start: usize) -> bool {
        let here = self.extensions.operators.iter().filter(|it| self.text[start..].starts_with(it.as_str()));
        let more = here.filter_map(|operator| (start + operator.len()).checked_sub(self.position())).max();
        let more = more.filter(|_| self.lexed.tokens.last().is_none_or(|it| it.kind != Kind::PathSeparator));
        more.map(|more| self.logos.bump(more)).is_some()
    }

    fn finish_token(&mut self, kind: Kind, start: usize) -> Kind {
        let rest = self.rest();
        match kind {
            Kind::Number => {
                let after_dot = self.lexed.tokens.last().map(|token| token.kind);
                let is_position = matches!(after_dot, Some(Kind::Dot | Kind::QuestionDot));
                self.logos.bump(lengths::number(&self.text[start..], is_position) - 1);
                kind
            }
            Kind::String => self.close(kind, start, lengths::quoted(rest, b'"'), "string"),
            Kind::RawString => {
                let hashes = self.position() - start - 2;
                self.close(Kind::String, start, lengths::raw_string(rest, hashes), "raw string")
            }
            Kind::Character => self.character_or_label(start),
            Kind::LineComment => {
                self.logos.bump(lengths::line(rest));
                kind
            }
            Kind::BlockComment => self.close(kind, start, lengths::block_comment(rest), "comment"),
            _ if rest.as_bytes().first().is_none_or(u8::is_ascii) => kind,
            _ if kind.is_keyword() || matches!(kind, Kind::Identifier | Kind::Underscore) => {
                if self.unicode_name(start) { Kind::Identifier } else { kind }
            }
            _ => kind,
        }
    }

    /// Takes the `length` that remains of a token, or reports that it never ends.
    fn close(&mut self, kind: Kind, start: usize, length: Option<usize>, what: &str) -> Kind {
        let opening = self.span(start);
        self.logos.bump(length.unwrap_or(self.rest().len()));
        if length.is_some() {
            return kind;
        }
        // In a hole, the quote was more likely meant to close the f-string.
        self.report_open_format_string();
        let error = Diagnostic::error(codes::UNTERMINATED, opening, format!("this {what} is never closed"));
        self.reporter.give_up(error.label("it starts here and runs to the end of the file"));
        Kind::Error
    }

    fn character_or_label(&mut self, start: usize) -> Kind {
        let rest = self.rest();
        let name = identifier::length(rest);
        if name > 0 && !rest[name..].starts_with('\'') && !lengths::is_quoted_sentence(&rest[name..]) {
            self.logos.bump(name);
            return Kind::Label;
        }
        if let Some(length) = lengths::character(rest) {
            self.logos.bump(length);
            return Kind::Character;
        }
        let error =
            Diagnostic::error(codes::UNTERMINATED, self.span(start), "this character is never closed");
        self.reporter.give_up(error.help("write a character as `'a'`, and a quote as `'\\''`"));
        Kind::Error
    }

    /// Extends the current token over the rest of a name. Returns whether it grew.
    fn unicode_name(&mut self, start: usize) -> bool {
        let more = (start + identifier::length(&self.text[start..])).saturating_sub(self.position());
        self.logos.bump(more);
        let name = &self.text[start..self.position()];
        if identifier::mixes_scripts(name) {
            let message = format!("`{name}` mixes Cyrillic with Latin or Greek letters");
            let warning = Diagnostic::warning(codes::MIXED_SCRIPTS, self.span(start), message);
            self.reporter
                .report(warning.help("it is easily confused with another name; retype it in one script"));
        }
        more > 0
    }

    fn other_character(&mut self, start: usize) -> Kind {
        let rest = &self.text[start..];
        if identifier::length(rest) > 0 {
            self.unicode_name(start);
            return Kind::Identifier;
        }
        if let length @ 1.. = extension_length(rest) {
            self.logos.bump(start + length - self.position());
            return Kind::ExtensionOperator;
        }
        let place = self.span(start);
        if rest.starts_with('#') {
            self.logos.bump(lengths::line(self.rest()));
        }
        let error = unknown_character(rest, place, !self.modes.is_empty());
        if rest.starts_with('\\') {
            self.reporter.give_up(error);
        } else {
            self.reporter.report(error);
        }
        if rest.starts_with('#') { Kind::LineComment } else { Kind::Error }
    }
}

/// The length of the extension operator at the start: signs of Unicode's `Pattern_Syntax` beyond ASCII, apart from the
/// language's own and those that pass for punctuation.
pub(crate) fn extension_length(text: &str) -> usize {
    let is_sign = |character: char| {
        let is_listed = matches!(character, '¡'..='§' | '©' | '«' | '¬' | '®' | '°' | '±' | '¶' | '»' | '¿' | '†'..='•' | '‰'
            | '\u{2190}'..='\u{245f}' | '\u{2500}'..='\u{2775}' | '\u{2794}'..='\u{2bff}' | '\u{2e00}'..='\u{2e7f}');
        is_listed
            && !"−⋅∘√≡≠≤≥∈∉⊂⊆∪∩".contains(character)
            && identifier::length(character.encode_utf8(&mut [0; 4])) == 0
    };
    text.find(|character| !is_sign(character)).unwrap_or(text.len())
}
