//! The lexer's modes inside f-strings.

use rok_diagnostics::Diagnostic;

use super::Lexer;
use crate::codes;
use crate::token::Kind;

/// `start` is the offset of the quote or brace that opened the mode.
#[derive(Clone, Copy)]
pub(super) enum Mode {
    Text {
        start: usize,
        triple: bool,
    },
    /// `depth` counts the brackets that are open in the hole.
    Hole {
        start: usize,
        triple: bool,
        depth: usize,
    },
    Spec {
        start: usize,
        triple: bool,
    },
}

impl Lexer<'_> {
    /// Lexes text up to and including the next `{` or closing quote.
    pub(super) fn format_text(&mut self, triple: bool) {
        let quote = if triple { "\"\"\"" } else { "\"" };
        self.push_text(text_length(self.rest(), quote));
        let start = self.position();
        match self.rest().bytes().next() {
            None => self.abandon_format_strings(),
            Some(b'{') => self.open_hole(1, triple),
            Some(b'}') => {
                self.logos.bump(1);
                let error =
                    Diagnostic::error(codes::INVALID_FORMAT, self.span(start), "this `}` closes no hole");
                self.reporter.report(error.help("write `}}` for a brace in the text"));
            }
            Some(_) => self.close_mode(Kind::FormatEnd, quote.len()),
        }
    }

    /// Lexes a format spec up to and including its next brace.
    pub(super) fn format_spec(&mut self) {
        let Some(&Mode::Spec { triple, .. }) = self.modes.last() else { return };
        self.push_text(spec_length(self.rest()));
        match self.rest().bytes().next() {
            Some(b'{') => self.open_hole(1, triple),
            Some(b'$') => self.open_hole(2, triple),
            Some(b'}') => self.close_mode(Kind::CloseHole, 1),
            _ => self.abandon_format_strings(),
        }
    }

    fn push_text(&mut self, length: usize) {
        let start = self.position();
        if length > 0 {
            self.logos.bump(length);
            self.push(Kind::FormatText, start);
        }
    }

    fn open_hole(&mut self, length: usize, triple: bool) {
        let start = self.position();
        self.logos.bump(length);
        self.push(Kind::OpenHole, start);
        self.modes.push(Mode::Hole { start, triple, depth: 0 });
    }

    fn close_mode(&mut self, kind: Kind, length: usize) {
        let start = self.position();
        self.logos.bump(length);
        self.push(kind, start);
        self.modes.pop();
    }

    /// Updates the modes for a token of code, and gives the kind that it has in them.
    pub(super) fn follow_format_strings(&mut self, kind: Kind, token_start: usize) -> Kind {
        if kind == Kind::FormatStart {
            self.modes.push(Mode::Text { start: token_start, triple: self.position() - token_start > 2 });
            return kind;
        }
        let Some(mode) = self.modes.last_mut() else { return kind };
        let Mode::Hole { start, triple, depth } = mode else { return kind };
        match kind {
            Kind::CloseBrace if *depth == 0 => {
                self.modes.pop();
                return Kind::CloseHole;
            }
            Kind::Colon if *depth == 0 => {
                *mode = Mode::Spec { start: *start, triple: *triple };
                return Kind::SpecColon;
            }
            _ if kind.closer().is_some() => *depth += 1,
            _ if kind.is_closer() => *depth = depth.saturating_sub(1),
            _ => {}
        }
        kind
    }

    /// Whether what was just lexed runs past the line to which a hole is confined.
    pub(super) fn leaves_hole_line(&self, from: usize) -> bool {
        matches!(self.modes.last(), Some(Mode::Hole { triple: false, .. }))
            && self.text[from..self.position()].contains(['\n', '\r'])
    }

    pub(super) fn report_open_format_string(&mut self) {
        let Some(&innermost) = self.modes.last() else { return };
        let error = |start: usize, message| {
            Diagnostic::error(
                codes::UNTERMINATED,
                self.reporter.span(start as u32, start as u32 + 1),
                message,
            )
        };
        let error = match innermost {
            Mode::Text { start, .. } => error(start, "this f-string is never closed"),
            Mode::Hole { start, .. } | Mode::Spec { start, .. } => {
                error(start, "this `{` in an f-string is never closed")
                    .help("close it with `}` on the same line, or write `{{` for a brace in the text")
            }
        };
        self.reporter.give_up(error);
    }

    /// Reports the innermost open f-string or hole, and closes them all.
    pub(super) fn abandon_format_strings(&mut self) {
        self.report_open_format_string();
        while let Some(mode) = self.modes.pop() {
            let closer = if matches!(mode, Mode::Text { .. }) { Kind::FormatEnd } else { Kind::CloseHole };
            self.push(closer, self.position());
        }
    }
}

fn text_length(text: &str, quote: &str) -> usize {
    let bytes = text.as_bytes();
    let mut offset = 0;
    loop {
        offset += match &bytes[offset..] {
            [b'\\', b'u', b'{', digits @ ..] => {
                let length =
                    digits.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
                3 + length + usize::from(digits.get(length) == Some(&b'}'))
            }
            [b'\\', b'{' | b'}', ..] => 1,
            [b'\\', _, ..] | [b'{', b'{', ..] | [b'}', b'}', ..] => 2,
            [] | [b'{' | b'}', ..] => return offset,
            rest if rest.starts_with(quote.as_bytes()) => return offset,
            _ => 1,
        };
    }
}

fn spec_length(text: &str) -> usize {
    let mut offset = 0;
    loop {
        offset += match &text.as_bytes()[offset..] {
            [b'$', b'$', ..] | [b'"', b'<' | b'>' | b'^' | b'=', ..] => 2,
            [] | [b'{' | b'}' | b'"' | b'\n' | b'\r', ..] | [b'$', b'{', ..] => return offset,
            _ => 1,
        };
    }
}
