//! Patterns.

use super::Retagger;
use super::types::PathStyle;
use crate::errors::habits;
use crate::token::Kind;

/// The braces that must follow a pattern. A `{` after a path holds fields only if it leaves enough for them.
#[derive(Clone, Copy)]
pub(super) enum Before {
    NoBraces,
    Handler,
    /// The `catch` is in the head of an `if` or the like.
    HandlerAndBody,
}

impl Retagger<'_> {
    pub(super) fn pattern(&mut self) {
        self.alternatives(Before::NoBraces);
    }

    pub(super) fn alternatives(&mut self, before: Before) {
        loop {
            self.simple_pattern(before);
            if self.at_stop() {
                return;
            }
            if self.eat(Kind::At) {
                return self.nested(|pass| pass.alternatives(before));
            }
            if self.eat(Kind::Colon) {
                self.sum_type(|pass| pass.nth(2).kind != Kind::Colon);
            }
            if !self.eat(Kind::Bar) {
                return;
            }
        }
    }

    pub(super) fn simple_pattern(&mut self, before: Before) {
        self.drop_reference(habits::BORROW);
        self.drop_mut();
        self.pattern_operand(before);
        if self.eat(Kind::DotDot) || self.eat(Kind::DotDotEquals) {
            self.pattern_operand(before);
        }
    }

    fn pattern_operand(&mut self, before: Before) {
        self.eat(Kind::Minus);
        match self.peek() {
            Kind::OpenParen => self.list(Kind::OpenParen, Self::pattern),
            Kind::Underscore | Kind::Error => self.bump(),
            kind if kind.is_literal() => self.bump(),
            Kind::Identifier if self.skim_macro_call() => {}
            Kind::Identifier | Kind::SelfName => {
                self.path(PathStyle::Type);
                self.subpatterns(before);
            }
            _ => {}
        }
    }

    fn subpatterns(&mut self, before: Before) {
        let second = self.after_tree(0);
        let fields_may_follow = match before {
            Before::NoBraces => true,
            _ if self.nth(second).kind != Kind::OpenBrace => false,
            Before::Handler => true,
            Before::HandlerAndBody => {
                let third = self.after_tree(second);
                self.nth(third).kind == Kind::OpenBrace || matches!(self.nth_text(third), "catch" | "finally")
            }
        };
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
