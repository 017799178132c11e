//! Statements, and where each one ends.

use rok_diagnostics::Diagnostic;

use super::Retagger;
use super::expressions::{Last, Place};
use crate::codes;
use crate::token::Kind;

/// What must come after a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Semicolon,
    /// That of a `let`: a `;`, unless a `}` follows.
    SemicolonOrBrace,
    /// A `;`, unless the statement is the last of its block.
    SemicolonOrTail,
    /// Nothing, but the value is dropped as if there were a `;`.
    Discarded,
    Nothing,
}

impl Retagger<'_> {
    pub(super) fn body(&mut self) -> bool {
        if self.at(Kind::Label) && self.nth(1).kind == Kind::Colon && self.nth(2).kind == Kind::OpenBrace {
            return self.labelled_body();
        }
        let has_body = self.at(Kind::OpenBrace);
        if has_body {
            self.group(Kind::OpenBody, Self::statement);
        }
        has_body
    }

    /// A labelled block in the place of a body becomes the only expression of one (3.9.10).
    fn labelled_body(&mut self) -> bool {
        self.insert(Kind::OpenBody);
        self.merge(2, Kind::LabelDefinition);
        self.group(Kind::OpenBody, Self::statement);
        self.insert(Kind::ImplicitEnd);
        self.insert(Kind::CloseBrace);
        true
    }

    /// A `{` where an operand starts opens a collection if `:` or `,` follows its first expression.
    pub(super) fn block_or_collection(&mut self) -> Last {
        let opener = self.output.len();
        self.group(Kind::OpenBlock, |pass| {
            let is_first = pass.output.len() == opener + 1;
            let Some(ending) = pass.statement_content() else { return };
            if is_first
                && !matches!(ending, Ending::Semicolon | Ending::SemicolonOrBrace)
                && matches!(pass.peek(), Kind::Colon | Kind::Comma)
            {
                pass.output[opener].kind = Kind::OpenCollection;
                pass.until_closer(Self::free_expression);
            } else {
                pass.end_statement(ending);
            }
        });
        if self.output[opener].kind == Kind::OpenBlock { Last::Block } else { Last::Other }
    }

    pub(super) fn statement(&mut self) {
        if let Some(ending) = self.statement_content() {
            self.end_statement(ending);
        }
    }

    /// Skims a statement up to its end. An empty statement is dropped.
    pub(super) fn statement_content(&mut self) -> Option<Ending> {
        if self.at(Kind::Semicolon) {
            self.position += 1;
            return None;
        }
        if self.at(Kind::OpenInnerAttribute) {
            self.attribute_group();
            return Some(Ending::Nothing);
        }
        self.attributes_and_visibility();
        if self.at(Kind::Let) {
            self.let_statement();
            return Some(Ending::SemicolonOrBrace);
        }
        let start = self.output.len();
        self.item().or_else(|| {
            Some(match self.expression(Place::Statement) {
                Last::Block | Last::Handler => Ending::Nothing,
                Last::TrailingClosure => Ending::Discarded,
                _ if self.output.len() == start && !self.peek().is_closer() => {
                    self.skip_to_statement_end();
                    Ending::Nothing
                }
                _ => Ending::SemicolonOrTail,
            })
        })
    }

    fn let_statement(&mut self) {
        self.bump();
        self.pattern();
        if self.eat(Kind::Equals) {
            self.expression(Place::Initializer);
        }
        if self.eat_if(self.at(Kind::Else), Kind::LetElse) {
            self.body();
        }
    }

    fn end_statement(&mut self, ending: Ending) {
        if self.eat_if(self.at(Kind::Semicolon), Kind::Terminator) {
            return;
        }
        let is_last = self.peek().is_closer();
        match ending {
            Ending::Nothing => self.insert(Kind::ImplicitEnd),
            Ending::SemicolonOrTail | Ending::Discarded if is_last => self.insert(Kind::ImplicitEnd),
            Ending::SemicolonOrBrace if self.at(Kind::CloseBrace) => self.insert(Kind::Terminator),
            Ending::Discarded => self.insert(Kind::Terminator),
            _ if is_last || self.starts_line() || self.at(Kind::Let) => self.missing_semicolon(),
            _ => {
                self.skip_to_statement_end();
                if !self.eat_if(self.at(Kind::Semicolon), Kind::Terminator) {
                    self.insert(Kind::ImplicitEnd);
                }
            }
        }
    }

    fn missing_semicolon(&mut self) {
        let place = self.reporter.span(self.previous_end(), self.previous_end());
        let error =
            Diagnostic::error(codes::MISSING_SEMICOLON, place, "expected `;` at the end of this statement");
        self.reporter.report(error.label("add `;` here"));
        self.insert(Kind::Terminator);
    }

    /// Copies the rest of a statement that has an error, up to its `;` or to what looks like the next statement.
    fn skip_to_statement_end(&mut self) {
        loop {
            let was_braces = self.at(Kind::OpenBrace);
            self.copy_tree();
            let starts_statement = matches!(
                self.peek(),
                Kind::Let | Kind::Fn | Kind::Struct | Kind::Enum | Kind::Impl | Kind::Pub
            );
            let goes_on = matches!(self.peek(), Kind::Else | Kind::Dot) || self.at_text("catch");
            let is_next = (starts_statement || (was_braces && !goes_on)) && self.starts_line();
            if is_next || self.at(Kind::Semicolon) || self.peek().is_closer() {
                return;
            }
        }
    }
}
