//! Patterns.

use super::Retagger;
use super::types::PathStyle;
use crate::errors::habits;
use crate::token::Kind;

impl Retagger<'_> {
    pub(super) fn pattern(&mut self) {
        self.alternatives(false);
    }

    /// In a pattern that comes `before_body`, a `{` after a path holds fields only if another `{` follows it.
    pub(super) fn alternatives(&mut self, before_body: bool) {
        loop {
            self.simple_pattern(before_body);
            if self.eat(Kind::At) {
                return self.nested(|pass| pass.alternatives(before_body));
            }
            if self.eat(Kind::Colon) {
                self.sum_type(|pass| pass.nth(2).kind != Kind::Colon);
            }
            if !self.eat(Kind::Bar) {
                return;
            }
        }
    }

    pub(super) fn simple_pattern(&mut self, before_body: bool) {
        self.drop_reference(habits::BORROW);
        self.drop_mut();
        self.pattern_operand(before_body);
        if self.eat(Kind::DotDot) || self.eat(Kind::DotDotEquals) {
            self.pattern_operand(before_body);
        }
    }

    fn pattern_operand(&mut self, before_body: bool) {
        self.eat(Kind::Minus);
        match self.peek() {
            Kind::OpenParen => self.list(Kind::OpenParen, Self::pattern),
            Kind::Underscore | Kind::Error => self.bump(),
            kind if kind.is_literal() => self.bump(),
            Kind::Identifier | Kind::SelfName => {
                self.path(PathStyle::Type);
                self.subpatterns(before_body);
            }
            _ => {}
        }
    }

    fn subpatterns(&mut self, before_body: bool) {
        let fields_may_follow = !before_body || self.nth(self.after_tree(0)).kind == Kind::OpenBrace;
        if self.at(Kind::OpenParen) {
            self.list(Kind::OpenParen, Self::pattern);
        } else if self.at(Kind::OpenBrace) && fields_may_follow {
            self.list(Kind::OpenBrace, |pass| {
                pass.eat_name_and_colon();
                pass.pattern();
            });
        }
    }

    /// Reports and drops the `mut` of Rust.
    pub(super) fn drop_mut(&mut self) {
        if matches!(self.nth(1).kind, Kind::Identifier | Kind::SelfName)
            && self.at_text("mut")
            && self.nth_text(1) != "in"
        {
            self.report(habits::MUT);
            self.position += 1;
        }
    }
}
