//! Moving through the input. Brackets are entered only by `group`, which always leaves them at their closer.

use logos::Logos;
use rok_diagnostics::{Code, Diagnostic};

use super::Retagger;
use crate::MAX_NESTING;
use crate::errors::habits::Habit;
use crate::token::{Kind, Token};

impl<'a> Retagger<'a> {
    pub(super) fn nth(&self, ahead: usize) -> Token {
        let tokens = &self.input.tokens;
        tokens[(self.position + ahead).min(tokens.len() - 1)]
    }

    pub(super) fn peek(&self) -> Kind {
        self.nth(0).kind
    }

    pub(super) fn at(&self, kind: Kind) -> bool {
        self.peek() == kind
    }

    pub(super) fn nth_text(&self, ahead: usize) -> &'a str {
        self.nth(ahead).text(self.text)
    }

    pub(super) fn at_text(&self, text: &str) -> bool {
        self.nth_text(0) == text
    }

    /// The lookahead distance just past the token tree that starts at `ahead`.
    pub(super) fn after_tree(&self, ahead: usize) -> usize {
        let last = self.input.last_of_tree.get(self.position + ahead);
        last.map_or(ahead, |&last| last as usize - self.position) + 1
    }

    pub(super) fn previous_end(&self) -> u32 {
        self.output.last().map_or(0, |token| token.end)
    }

    pub(super) fn touches_previous(&self) -> bool {
        self.nth(0).start == self.previous_end()
    }

    pub(super) fn starts_line(&self) -> bool {
        self.text[self.previous_end() as usize..self.nth(0).start as usize].contains(['\n', '\r'])
    }

    pub(super) fn bump(&mut self) {
        self.bump_as(self.peek());
    }

    pub(super) fn bump_as(&mut self, kind: Kind) {
        self.merge(1, kind);
    }

    /// Makes one token of the next `count`.
    pub(super) fn merge(&mut self, count: usize, kind: Kind) {
        self.output.push(Token { kind, start: self.nth(0).start, end: self.nth(count - 1).end });
        self.position += count;
    }

    /// Makes a token of the first character of the next one, as of the `>` in `>>`.
    pub(super) fn split(&mut self, kind: Kind) {
        let Some(Ok(remainder)) = Kind::lexer(&self.nth_text(0)[1..]).next() else {
            return self.bump_as(kind);
        };
        let token = &mut self.input.tokens[self.position];
        self.splits.push((self.position, *token));
        self.output.push(Token { kind, start: token.start, end: token.start + 1 });
        *token = Token { kind: remainder, start: token.start + 1, end: token.end };
    }

    /// Adds an empty token.
    pub(super) fn insert(&mut self, kind: Kind) {
        let end = self.previous_end();
        self.output.push(Token { kind, start: end, end });
    }

    pub(super) fn eat(&mut self, kind: Kind) -> bool {
        self.eat_if(self.at(kind), kind)
    }

    /// Takes a contextual keyword.
    pub(super) fn eat_word(&mut self, word: &str, kind: Kind) -> bool {
        self.eat_if(self.at_text(word), kind)
    }

    pub(super) fn eat_if(&mut self, condition: bool, kind: Kind) -> bool {
        if condition {
            self.bump_as(kind);
        }
        condition
    }

    /// Takes a name in a position where keywords are names too.
    pub(super) fn eat_any_name(&mut self) -> bool {
        let is_name = self.at(Kind::Identifier) || (self.peek().is_keyword() && !self.at_text("self"));
        self.eat_if(is_name, Kind::Identifier)
    }

    /// Takes `name:`, where the name may be a keyword.
    pub(super) fn eat_name_and_colon(&mut self) -> bool {
        self.nth(1).kind == Kind::Colon && self.eat_any_name() && self.eat(Kind::Colon)
    }

    /// Copies the next token tree unchanged.
    pub(super) fn copy_tree(&mut self) {
        let end = self.position + self.after_tree(0);
        self.output.extend_from_slice(&self.input.tokens[self.position..end]);
        self.position = end;
    }

    pub(super) fn report(&mut self, habit: Habit) {
        self.reporter.report(habit.at(self.reporter.span_of(self.nth(0))));
    }

    pub(super) fn until_closer(&mut self, mut element: impl FnMut(&mut Self)) {
        while !self.peek().is_closer() {
            let before = self.nth(0);
            element(self);
            if self.nth(0) == before {
                self.copy_tree();
            }
        }
    }

    /// Tags the bracket at the cursor, and skims what it encloses by repeating `element`.
    pub(super) fn group(&mut self, kind: Kind, element: impl FnMut(&mut Self)) {
        if self.open_brackets == MAX_NESTING {
            return self.too_deep();
        }
        self.open_brackets += 1;
        self.bump_as(kind);
        self.until_closer(element);
        self.bump();
        self.open_brackets -= 1;
    }

    /// A group whose elements have commas between them.
    pub(super) fn list(&mut self, kind: Kind, mut element: impl FnMut(&mut Self)) {
        self.group(kind, |pass| {
            element(pass);
            pass.eat(Kind::Comma);
        });
    }

    /// Guards recursion that does not go through `group`.
    pub(super) fn nested<T: Default>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        if self.open_constructs == MAX_NESTING {
            self.too_deep();
            return T::default();
        }
        self.open_constructs += 1;
        let result = inner(self);
        self.open_constructs -= 1;
        result
    }

    fn too_deep(&mut self) {
        let message = format!("this is nested more than {MAX_NESTING} levels deep");
        let error = Diagnostic::error(Code::LIMIT, self.reporter.span_of(self.nth(0)), message);
        self.reporter.give_up(error.help("move the inner part into a variable, a function or a type alias"));
        self.output.push(Token { kind: Kind::Error, end: self.nth(0).start, ..self.nth(0) });
        while !self.peek().is_closer() {
            self.position += self.after_tree(0);
        }
    }
}
