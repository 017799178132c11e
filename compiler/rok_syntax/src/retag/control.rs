//! Expressions that start with a keyword or a label.

use super::Retagger;
use super::expressions::{Last, Place};
use super::patterns::Before;
use crate::errors::habits;
use crate::token::Kind;

impl Retagger<'_> {
    pub(super) fn control(&mut self, place: Place) -> Last {
        if self.at(Kind::Label) && self.nth(1).kind == Kind::Colon {
            self.merge(2, Kind::LabelDefinition);
            if self.body() {
                return Last::Block;
            }
        }
        let has_body = match self.peek() {
            Kind::If => self.if_chain(),
            Kind::Match => self.match_expression(),
            Kind::Loop | Kind::Unsafe | Kind::While | Kind::For | Kind::Using => {
                self.head();
                self.body()
            }
            Kind::Try => return self.try_expression(place),
            Kind::Async | Kind::Yield if self.coroutine(place) => return Last::Other,
            Kind::Return | Kind::Break | Kind::Continue | Kind::Throw | Kind::Yield => {
                return self.jump(place);
            }
            _ => return Last::Other,
        };
        if has_body { Last::Block } else { Last::Other }
    }

    /// Skims a keyword such as `if`, and the condition or subject before its body.
    fn head(&mut self) {
        let keyword = self.peek();
        self.bump();
        match keyword {
            Kind::If | Kind::While => self.condition(),
            Kind::Match => self.head_expression(),
            Kind::For => self.for_head(),
            Kind::Using => self.using_bindings(),
            _ => {}
        }
    }

    fn head_expression(&mut self) {
        self.nested(|pass| pass.expression(Place::Head));
    }

    fn condition(&mut self) {
        if self.eat(Kind::Let) {
            self.pattern();
            self.eat(Kind::Equals);
        }
        self.head_expression();
    }

    fn for_head(&mut self) {
        if !self.eat(Kind::Await) {
            self.eat(Kind::Ref);
        }
        self.pattern();
        if self.eat_word("in", Kind::In) {
            self.head_expression();
        }
    }

    fn using_bindings(&mut self) {
        loop {
            self.pattern();
            if self.eat(Kind::Equals) {
                self.head_expression();
            }
            if !self.eat(Kind::Comma) {
                return;
            }
        }
    }

    fn if_chain(&mut self) -> bool {
        self.head();
        while self.body() {
            if self.at_text("elif") {
                self.report(habits::ELIF);
                self.insert(Kind::Else);
                self.bump_as(Kind::If);
            } else if !self.eat(Kind::Else) {
                return true;
            } else if !self.eat(Kind::If) {
                return self.body();
            }
            self.condition();
        }
        false
    }

    fn match_expression(&mut self) -> bool {
        self.head();
        let has_arms = self.at(Kind::OpenBrace);
        if has_arms {
            self.list(Kind::OpenArms, Self::arm);
        }
        has_arms
    }

    fn arm(&mut self) {
        self.attributes();
        self.pattern();
        if self.eat(Kind::If) {
            self.free_expression();
        }
        if !self.eat(Kind::FatArrow) {
            return;
        }
        let ends_with_block = self.expression(Place::Arm) == Last::Block;
        if ends_with_block && !matches!(self.peek(), Kind::Comma | Kind::CloseBrace) {
            self.insert(Kind::Comma);
        }
    }

    /// `try?` and `try!` become one token.
    fn try_expression(&mut self, place: Place) -> Last {
        let mark = self.nth(1);
        let has_mark = matches!(mark.kind, Kind::Question | Kind::Bang) && mark.start == self.nth(0).end;
        self.merge(1 + usize::from(has_mark), Kind::Try);
        self.nested(|pass| pass.expression(place))
    }

    pub(super) fn at_handler(&self) -> bool {
        self.at_text("catch") || (self.at_text("finally") && self.nth(1).kind == Kind::OpenBrace)
    }

    pub(super) fn handler(&mut self, place: Place) -> Last {
        if self.eat_word("catch", Kind::Catch) {
            self.alternatives(if place == Place::Head { Before::HandlerAndBody } else { Before::Handler });
        } else {
            self.bump_as(Kind::Finally);
        }
        self.body();
        Last::Handler
    }

    /// Skims a block or a closure marked `async` or `yield`, if that is what starts here.
    fn coroutine(&mut self, place: Place) -> bool {
        let words = if self.at(Kind::Async) && self.nth(1).kind == Kind::Yield { 2 } else { 1 };
        if self.nth(words).kind != Kind::OpenBrace && !self.at_closure(words) {
            return false;
        }
        self.merge(words, Kind::Coroutine);
        if !self.body() {
            self.closure(place);
        }
        true
    }

    fn jump(&mut self, place: Place) -> Last {
        self.bump();
        if self.nth(1).kind != Kind::Colon {
            self.eat(Kind::Label);
        }
        self.nested(|pass| pass.optional_operand(place.inner(), Self::expression));
        Last::Other
    }
}
