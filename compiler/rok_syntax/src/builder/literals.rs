//! Literals and f-strings.

use rok_diagnostics::Diagnostic;

use super::Builder;
use crate::ast::*;
use crate::codes;
use crate::literals::{self, Malformed};
use crate::token::{Kind, Token};

/// A part of an f-string or of a format spec, which decode their text differently.
pub(crate) enum Piece {
    Text(Token),
    Hole(Box<Hole>),
}

impl Builder<'_> {
    fn decode<T>(&mut self, token: Token, decoder: fn(&str) -> Result<T, Malformed>) -> Option<T> {
        let report = |Malformed { code, range, message, help }| {
            let place = self.reporter.span(token.start + range.start as u32, token.start + range.end as u32);
            self.reporter.report(Diagnostic::error(code, place, message).help(help));
        };
        decoder(token.text(self.text)).map_err(report).ok()
    }

    pub fn literal(&mut self, token: Token) -> ExprKind {
        let literal = match token.kind {
            Kind::Number => self.decode(token, literals::number),
            Kind::String => self.decode(token, literals::string),
            Kind::Character => self.decode(token, literals::character),
            Kind::Boolean => Some(Literal::Bool(self.text(token) == "true")),
            _ => Some(Literal::None),
        };
        literal.map_or(ExprKind::Error, ExprKind::Literal)
    }

    pub fn negative_number(&mut self, minus: Token, number: Token) -> Expr {
        let operand = Expr { kind: self.literal(number), span: self.span_of(number) };
        self.unary(minus, operand)
    }

    pub fn abi(&self, token: Token) -> Abi {
        Abi { name: self.text(token).trim_matches('"').to_owned(), span: self.span_of(token) }
    }

    pub fn position(&mut self, token: Token) -> Field {
        let span = self.span_of(token);
        let index = self.text(token).parse().unwrap_or_else(|_| {
            let error = Diagnostic::error(codes::INVALID_NUMBER, span, "this is not a position in a tuple");
            self.reporter.report(error.help("write plain digits, as in `pair.0`"));
            0
        });
        Field::Position { index, span }
    }

    pub fn format_parts(&mut self, pieces: Vec<Piece>) -> Vec<FormatPart> {
        let part = |piece| match piece {
            Piece::Text(token) => {
                FormatPart::Text(self.decode(token, literals::format_text).unwrap_or_default())
            }
            Piece::Hole(hole) => FormatPart::Hole(hole),
        };
        pieces.into_iter().map(part).collect()
    }

    pub fn hole(
        &mut self,
        open: Token,
        value: Expr,
        spec: Option<(Token, Vec<Piece>)>,
        close: Token,
    ) -> Piece {
        let spec = spec.map(|(colon, pieces)| HoleSpec {
            kind: self.spec(pieces),
            span: self.span(colon.end, close.start),
        });
        Piece::Hole(Box::new(Hole { value, spec, span: self.span(open.start, close.end) }))
    }

    fn spec(&mut self, pieces: Vec<Piece>) -> HoleSpecKind {
        match pieces[..] {
            [] => HoleSpecKind::Static(FormatSpec::default()),
            [Piece::Text(token)] => {
                HoleSpecKind::Static(self.decode(token, literals::format_spec).unwrap_or_default())
            }
            _ => HoleSpecKind::Dynamic(pieces.into_iter().map(|piece| self.spec_part(piece)).collect()),
        }
    }

    fn spec_part(&mut self, piece: Piece) -> FormatPart {
        match piece {
            Piece::Text(token) => FormatPart::Text(self.text(token).replace("$$", "$")),
            Piece::Hole(mut hole) => {
                if let Some(spec) = hole.spec.take() {
                    self.misplaced(
                        spec.span,
                        "a hole in a format spec cannot have a spec of its own",
                        "remove it",
                    );
                }
                FormatPart::Hole(hole)
            }
        }
    }
}
