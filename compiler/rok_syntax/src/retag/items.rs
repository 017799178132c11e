//! Items, their attributes and their visibility.

use super::Retagger;
use super::expressions::Place;
use super::statements::Ending;
use crate::errors::habits;
use crate::token::Kind;

impl Retagger<'_> {
    pub(super) fn attributes_and_visibility(&mut self) {
        loop {
            match self.peek() {
                Kind::OpenAttribute => self.attribute_group(),
                Kind::Pub if self.nth(1).kind != Kind::Colon => self.visibility(),
                _ => return,
            }
        }
    }

    pub(super) fn attributes(&mut self) {
        while self.at(Kind::OpenAttribute) {
            self.attribute_group();
        }
    }

    /// `pub(pkg)` becomes one token, so that it is not taken for a field of a parenthesized type.
    fn visibility(&mut self) {
        if self.nth(1).kind != Kind::OpenParen || self.after_tree(1) != 4 {
            return self.bump();
        }
        if !matches!(self.nth_text(2), "pkg" | "sub") {
            self.reporter.report(habits::REACH.at(self.reporter.span_of(self.nth(2))));
        }
        self.merge(4, Kind::Pub);
    }

    /// Skims an item, if one starts here.
    pub(super) fn item(&mut self) -> Option<Ending> {
        self.modifiers();
        let names_next = matches!(self.nth(1).kind, Kind::Identifier | Kind::Underscore);
        let has_braces = match (self.peek(), self.nth_text(0)) {
            (Kind::Fn, _) => self.function(),
            (Kind::Struct, _) => self.structure(Kind::Struct),
            (Kind::Enum, _) => self.enumeration(),
            (Kind::Trait | Kind::Mod, _) => {
                self.header(self.peek());
                self.body()
            }
            (Kind::Impl, _) => self.implementation(),
            (Kind::Use, _) => self.import(),
            (Kind::At, _) if names_next && self.nth(2).kind == Kind::OpenBrace => {
                self.merge(self.after_tree(2), Kind::MetaBlock);
                true
            }
            (Kind::Identifier, "union") if names_next => self.structure(Kind::Union),
            (Kind::Identifier, "type") if names_next => self.type_alias(),
            (Kind::Identifier, "const") if names_next => self.global(Kind::Const),
            (Kind::Identifier, "static") if names_next => self.global(Kind::Static),
            (Kind::Identifier, "extern") if matches!(self.nth(1).kind, Kind::String | Kind::OpenBrace) => {
                self.bump_as(Kind::Extern);
                self.eat(Kind::String);
                self.body()
            }
            _ => return None,
        };
        Some(if has_braces { Ending::Nothing } else { Ending::Semicolon })
    }

    /// Tags the words before `fn` or `impl`. Elsewhere they start expressions.
    pub(super) fn modifiers(&mut self) {
        const MAX_TOKENS: usize = 8;
        let is_modifier = |&ahead: &usize| match self.nth(ahead).kind {
            Kind::Unsafe | Kind::Async | Kind::Yield => true,
            Kind::Identifier => matches!(self.nth_text(ahead), "const" | "extern"),
            Kind::String => ahead > 0 && self.nth_text(ahead - 1) == "extern",
            _ => false,
        };
        let count = (0..MAX_TOKENS).take_while(is_modifier).count();
        if matches!(self.nth(count).kind, Kind::Fn | Kind::Impl) {
            for _ in 0..count {
                if !self.eat_word("extern", Kind::Extern) && !self.eat(Kind::String) {
                    self.bump_as(Kind::Modifier);
                }
            }
        }
    }

    /// The keyword, the name, and any generics, bounds and `where` clause.
    fn header(&mut self, keyword: Kind) {
        self.bump_as(keyword);
        self.eat(Kind::Identifier);
        self.generic_parameters();
        self.bounds();
        self.where_clause();
    }

    fn function(&mut self) -> bool {
        self.header(Kind::Fn);
        if self.at(Kind::OpenParen) {
            self.list(Kind::OpenParen, Self::parameter);
        }
        self.throws_and_result();
        self.where_clause();
        self.body()
    }

    fn parameter(&mut self) {
        if self.eat(Kind::Ellipsis) {
            return;
        }
        self.attributes();
        self.drop_reference(habits::RECEIVER);
        self.drop_mut();
        self.eat(Kind::Ref);
        self.eat_if(matches!(self.peek(), Kind::Identifier | Kind::SelfName | Kind::Underscore), self.peek());
        self.type_and_value();
    }

    fn type_and_value(&mut self) {
        if self.eat(Kind::Colon) {
            self.eat(Kind::Ellipsis);
            self.type_expression();
        }
        if self.eat(Kind::Equals) {
            self.expression(Place::Initializer);
        }
    }

    fn structure(&mut self, keyword: Kind) -> bool {
        self.header(keyword);
        let has_braces = self.at(Kind::OpenBrace);
        self.fields();
        if !has_braces {
            self.where_clause();
        }
        has_braces
    }

    fn fields(&mut self) {
        if self.at(Kind::OpenParen) {
            self.list(Kind::OpenParen, |pass| {
                pass.attributes_and_visibility();
                pass.type_expression();
            });
        } else if self.at(Kind::OpenBrace) {
            self.named_fields();
        }
    }

    fn named_fields(&mut self) {
        let mut reported_comma = false;
        self.group(Kind::OpenBrace, |pass| {
            pass.attributes_and_visibility();
            pass.eat_any_name();
            pass.type_and_value();
            if pass.at(Kind::Comma) && !std::mem::replace(&mut reported_comma, true) {
                pass.report(habits::FIELD_COMMA);
            }
            pass.eat_if(matches!(pass.peek(), Kind::Comma | Kind::Semicolon), Kind::Semicolon);
        });
    }

    fn enumeration(&mut self) -> bool {
        self.header(Kind::Enum);
        let has_braces = self.at(Kind::OpenBrace);
        if has_braces {
            self.list(Kind::OpenBrace, |pass| {
                pass.attributes_and_visibility();
                pass.eat(Kind::Identifier);
                pass.fields();
                pass.type_and_value();
            });
        }
        has_braces
    }

    fn implementation(&mut self) -> bool {
        self.bump();
        self.generic_parameters();
        self.eat(Kind::Bang);
        self.type_expression();
        if self.eat(Kind::For) {
            self.type_expression();
        }
        self.where_clause();
        self.body()
    }

    fn import(&mut self) -> bool {
        self.bump();
        loop {
            match self.peek() {
                Kind::PathSeparator | Kind::As | Kind::Star => self.bump(),
                Kind::OpenBrace if !self.ends_import() => self.use_group(),
                Kind::Identifier | Kind::Underscore if !self.ends_import() => self.bump(),
                _ => return false,
            }
        }
    }

    fn use_group(&mut self) {
        self.group(Kind::OpenBrace, |pass| {
            if pass.at(Kind::OpenBrace) {
                pass.use_group();
            }
        });
    }

    fn ends_import(&self) -> bool {
        !self
            .output
            .last()
            .is_some_and(|token| matches!(token.kind, Kind::Use | Kind::PathSeparator | Kind::As))
    }

    fn type_alias(&mut self) -> bool {
        self.header(Kind::Type);
        if self.eat(Kind::Equals) {
            self.type_expression();
            self.where_clause();
        }
        false
    }

    fn global(&mut self, keyword: Kind) -> bool {
        self.bump_as(keyword);
        self.eat_if(self.at_text("mut") && self.nth(1).kind == Kind::Identifier, Kind::Mut);
        self.eat_if(matches!(self.peek(), Kind::Identifier | Kind::Underscore), Kind::Identifier);
        self.type_and_value();
        false
    }
}
