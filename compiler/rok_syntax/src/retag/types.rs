//! Types, paths and generics: which `<`, `>`, `|` and `??` belong to them.

use super::Retagger;
use super::expressions::{Last, Place};
use crate::errors::habits::{self, Habit};
use crate::token::{Kind, Token};

/// Where a path stands, which decides whether a `<` after a name opens generic arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PathStyle {
    Type,
    /// After `as` or `is`, where `x as i32 < y` is a comparison.
    Cast,
    Expression,
}

fn is_numeric_type(name: &str) -> bool {
    name.strip_prefix(['i', 'u', 'f']).is_some_and(|width| matches!(width, "8" | "16" | "32" | "64" | "size"))
}

impl Retagger<'_> {
    pub(super) fn type_expression(&mut self) {
        self.sum_type(|_| true);
    }

    /// `continues` says whether the `|` at the cursor is the type's own.
    pub(super) fn sum_type(&mut self, continues: fn(&Self) -> bool) {
        loop {
            let is_function = self.unary_type(PathStyle::Type);
            while is_function && self.eat(Kind::Plus) {
                self.eat(Kind::Identifier);
            }
            if !self.eat_if(self.at(Kind::Bar) && continues(self) && !self.at_stop(), Kind::TypeBar) {
                return;
            }
        }
    }

    /// Returns whether the type is a function type.
    pub(super) fn unary_type(&mut self, style: PathStyle) -> bool {
        self.drop_reference(habits::REFERENCE_TYPE);
        self.modifiers();
        if self.eat(Kind::Fn) {
            self.function_type(style);
            return true;
        }
        match self.peek() {
            Kind::OpenParen => self.list(Kind::OpenParen, Self::type_expression),
            Kind::OpenBracket => self.array_type(),
            Kind::Bang | Kind::None | Kind::Underscore | Kind::Error => self.bump(),
            Kind::Identifier if self.skim_macro_call() => {}
            Kind::Identifier if self.at_text("any") && self.nth(1).kind != Kind::PathSeparator => {
                self.any_type()
            }
            _ => self.path(style),
        }
        while self.at(Kind::Question) || (self.at(Kind::Coalesce) && style == PathStyle::Type) {
            self.split(Kind::Question);
        }
        false
    }

    fn function_type(&mut self, style: PathStyle) {
        if self.at(Kind::OpenParen) {
            self.list(Kind::OpenParen, Self::type_expression);
        }
        self.throws_clause();
        if self.eat(Kind::Arrow) {
            self.nested(|pass| pass.unary_type(style));
        }
    }

    fn array_type(&mut self) {
        self.group(Kind::OpenBracket, |pass| {
            pass.type_expression();
            if pass.eat(Kind::Semicolon) {
                pass.free_expression();
            }
        });
    }

    fn any_type(&mut self) {
        self.bump_as(Kind::Any);
        if self.at(Kind::OpenParen) {
            self.group(Kind::OpenParen, |pass| pass.path(PathStyle::Type));
        } else if self.at(Kind::Identifier)
            && !matches!(self.nth_text(0), "where" | "in" | "catch" | "finally")
        {
            self.path(PathStyle::Type);
        }
    }

    fn throws_clause(&mut self) {
        if self.eat_word("throws", Kind::Throws) && self.at(Kind::OpenParen) {
            self.group(Kind::OpenParen, Self::type_expression);
        }
        self.eat_word("rethrows", Kind::Rethrows);
    }

    pub(super) fn throws_and_result(&mut self) {
        self.throws_clause();
        if self.eat(Kind::Arrow) {
            self.type_expression();
        }
    }

    pub(super) fn at_open_angle(&self, ahead: usize) -> bool {
        matches!(self.nth_text(ahead), "<" | "<<")
    }

    pub(super) fn at_close_angle(&self) -> bool {
        self.nth_text(0).starts_with('>')
    }

    pub(super) fn path(&mut self, style: PathStyle) {
        if self.at_open_angle(0) {
            self.qualifier();
        }
        while matches!(self.peek(), Kind::Identifier | Kind::SelfName) {
            let name = self.nth_text(0);
            self.bump();
            self.generic_arguments(match style {
                PathStyle::Type => true,
                PathStyle::Cast => self.touches_previous() && !is_numeric_type(name),
                PathStyle::Expression => false,
            });
            let continues = matches!(self.nth(1).kind, Kind::Identifier | Kind::SelfName);
            if !(continues && self.eat(Kind::PathSeparator)) {
                return;
            }
        }
    }

    fn qualifier(&mut self) {
        self.split(Kind::OpenQualifier);
        self.angle_list(|pass| {
            pass.type_expression();
            if pass.eat(Kind::As) {
                pass.path(PathStyle::Type);
            }
        });
        self.eat(Kind::PathSeparator);
    }

    /// Skims `::<..>`, or `<..>` too where `bare` allows it.
    pub(super) fn generic_arguments(&mut self, bare: bool) {
        if self.at(Kind::PathSeparator) && self.at_open_angle(1) {
            self.position += 1;
        } else if !(bare && self.at_open_angle(0)) {
            return;
        }
        self.split(Kind::OpenGenerics);
        self.angle_list(|pass| {
            if pass.nth(1).kind == Kind::Equals && pass.eat(Kind::Identifier) {
                pass.bump();
            }
            pass.generic_argument();
        });
    }

    /// The elements after a `<`, and its `>`.
    fn angle_list(&mut self, element: fn(&mut Self)) {
        self.nested(|pass| {
            element(pass);
            while pass.eat(Kind::Comma) {
                element(pass);
            }
        });
        if self.at_close_angle() {
            self.split(Kind::CloseAngle);
        }
    }

    /// A type, a shape, or an expression, which is marked as one.
    fn generic_argument(&mut self) {
        let start = self.output.len();
        let opening = Token { kind: Kind::OpenConstant, start: self.nth(0).start, end: self.nth(0).start };
        let computes = |kind| matches!(kind, Kind::Plus | Kind::Minus | Kind::Star | Kind::ProductOperator);
        let is_expression = match self.peek() {
            Kind::OpenParen => computes(self.nth(self.after_tree(0)).kind),
            Kind::Minus | Kind::OpenBrace | Kind::FormatStart | Kind::DotDot => true,
            kind => kind.is_literal() && kind != Kind::None,
        };
        if is_expression {
            self.expression(Place::GenericArgument);
        } else if self.at(Kind::OpenParen) {
            self.list(Kind::OpenParen, Self::generic_argument);
            return self.rest_of_type();
        } else {
            self.type_expression();
            let goes_on = matches!(self.peek(), Kind::OpenParen | Kind::OpenBracket | Kind::Dot | Kind::As);
            if self.output.len() == start || !(goes_on || computes(self.peek())) {
                return;
            }
            self.after_operand(Place::GenericArgument, Last::Other);
        }
        self.output.insert(start, opening);
        self.insert(Kind::CloseConstant);
    }

    fn rest_of_type(&mut self) {
        while matches!(self.peek(), Kind::Question | Kind::Coalesce) {
            self.split(Kind::Question);
        }
        if self.eat_if(self.at(Kind::Bar), Kind::TypeBar) {
            self.type_expression();
        }
    }

    pub(super) fn generic_parameters(&mut self) {
        if !self.eat_word("<", Kind::OpenGenerics) {
            return;
        }
        self.angle_list(|pass| {
            pass.eat_if(pass.at_text("const") && pass.nth(1).kind == Kind::Identifier, Kind::Const);
            pass.eat(Kind::Identifier);
            pass.bounds();
            if pass.eat(Kind::Equals) {
                pass.generic_argument();
            }
        });
    }

    /// Skims `: A + B`, if it is there.
    pub(super) fn bounds(&mut self) {
        let mut separator = Kind::Colon;
        while self.eat(separator) {
            self.type_expression();
            separator = Kind::Plus;
        }
    }

    pub(super) fn where_clause(&mut self) {
        let mut continues = self.eat_word("where", Kind::Where);
        while continues {
            self.type_expression();
            self.bounds();
            continues = self.eat(Kind::Comma);
        }
    }

    /// Reports and drops the `&`, `&mut` or `&'a` of Rust.
    pub(super) fn drop_reference(&mut self, habit: Habit) {
        if self.at(Kind::BitAndOperator) && self.at_text("&") {
            self.report(habit);
            self.position += 1;
            self.position += usize::from(self.at(Kind::Label));
            self.position += usize::from(self.at_text("mut"));
        }
    }
}
