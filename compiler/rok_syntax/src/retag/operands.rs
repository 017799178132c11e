//! Operands: prefix operators, brackets, closures and f-strings.

use super::Retagger;
use super::expressions::{Last, Place};
use super::patterns::Before;
use super::types::PathStyle;
use crate::errors::habits;
use crate::token::Kind;

impl Retagger<'_> {
    pub(super) fn operand(&mut self, place: Place) -> Last {
        if !self.extensions.literals.is_empty() && self.registered_literal(place) {
            return Last::Other;
        }
        self.drop_reference(habits::BORROW);
        let has_braces = self.nth(2).kind == Kind::OpenBrace;
        match self.peek() {
            Kind::Identifier if self.skim_macro_call() => {
                return if has_braces { Last::Block } else { Last::Other };
            }
            Kind::Identifier if self.at_builtin_macro() => {
                self.merge(2, Kind::BuiltinMacro);
                self.attribute_group();
            }
            Kind::Identifier if self.at_text("b") && self.nth(1).kind == Kind::Character => {
                self.report(habits::BYTE_CHARACTER);
                self.merge(2, Kind::Error);
            }
            Kind::Identifier | Kind::SelfName => return self.path_operand(),
            _ if self.at_open_angle(0) => return self.path_operand(),
            kind if kind.is_literal() => self.bump(),
            Kind::Underscore | Kind::Error => self.bump(),
            Kind::FormatStart => self.format_string(),
            _ if self.at_closure(0) => self.closure(place),
            Kind::OpenParen | Kind::OpenBracket => self.group(self.peek(), Self::free_expression),
            Kind::OpenBrace => return self.block_or_collection(),
            Kind::Minus
            | Kind::Bang
            | Kind::PrefixOperator
            | Kind::ExtensionOperator
            | Kind::Await
            | Kind::DotDot
            | Kind::DotDotEquals => {
                return self.prefix(place.inner());
            }
            _ => return self.control(place),
        }
        Last::Other
    }

    /// Skims what may follow `..`, `return` and the like, unless it is the body of an enclosing `if` or loop.
    pub(super) fn optional_operand(&mut self, place: Place, skim: fn(&mut Self, Place) -> Last) -> Last {
        if place == Place::Head && self.at(Kind::OpenBrace) { Last::Other } else { skim(self, place) }
    }

    fn prefix(&mut self, place: Place) -> Last {
        let is_range = self.at(Kind::DotDot);
        self.bump_as(if self.at(Kind::ExtensionOperator) { Kind::PrefixOperator } else { self.peek() });
        let last = self.nested(|pass| {
            if is_range { pass.optional_operand(place, Self::operand) } else { pass.operand(place) }
        });
        if last == Last::Block { Last::Other } else { last }
    }

    fn path_operand(&mut self) -> Last {
        self.path(PathStyle::Expression);
        Last::Path
    }

    fn at_builtin_macro(&self) -> bool {
        self.nth(1).kind == Kind::Bang
            && matches!(self.nth(2).kind, Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace)
            && crate::is_builtin_macro(self.nth_text(0))
    }

    pub(super) fn skim_macro_call(&mut self) -> bool {
        let is_call = crate::expand::starts_macro_call(&self.input.tokens[self.position..], self.text);
        if is_call {
            self.merge(self.after_tree(2), Kind::MacroCall);
        }
        is_call
    }

    pub(super) fn format_string(&mut self) {
        self.bump();
        self.until_closer(Self::format_part);
        self.bump();
    }

    fn format_part(&mut self) {
        if !self.at(Kind::OpenHole) {
            return;
        }
        // No expression ends with `>`, so such a hole holds a type, as the escape hatch allows.
        let last = self.nth(self.after_tree(0) - 2);
        let mut is_type = last.kind != Kind::FormatText && matches!(last.text(self.text), ">" | ">>");
        self.group(Kind::OpenHole, |pass| {
            if std::mem::take(&mut is_type) && pass.at(Kind::Identifier) {
                pass.path(PathStyle::Cast);
                pass.after_operand(Place::Free, Last::Path);
            } else if pass.eat(Kind::SpecColon) {
                pass.until_closer(Self::format_part);
            } else {
                pass.free_expression();
            }
        });
    }

    /// Whether a closure starts `ahead`, where an operand is expected.
    pub(super) fn at_closure(&self, ahead: usize) -> bool {
        let is_bar = |ahead| matches!(self.nth_text(ahead), "|" | "||");
        if self.nth(ahead).kind != Kind::OpenBracket {
            return is_bar(ahead);
        }
        let after = self.after_tree(ahead);
        let is_capture =
            |at| matches!(self.nth(at).kind, Kind::Ref | Kind::Identifier | Kind::SelfName | Kind::Comma);
        is_bar(after) && (ahead + 1..after - 1).all(is_capture)
    }

    pub(super) fn closure(&mut self, place: Place) {
        if self.at(Kind::OpenBracket) {
            self.group(Kind::OpenCaptures, |_| {});
        }
        if self.closure_signature() {
            self.body();
        } else {
            self.nested(|pass| pass.expression(place.inner()));
        }
    }

    /// Returns whether a `throws` clause or a result type follows the parameters.
    pub(super) fn closure_signature(&mut self) -> bool {
        if !matches!(self.nth_text(0), "|" | "||") {
            return false;
        }
        self.split(Kind::ClosureBar);
        loop {
            self.simple_pattern(Before::NoBraces);
            if self.eat(Kind::Colon) {
                self.sum_type(Self::continues_parameter_type);
            }
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        if matches!(self.nth_text(0), "|" | "||") {
            self.split(Kind::ClosureBar);
        }
        let parameters_end = self.output.len();
        self.throws_and_result();
        self.output.len() > parameters_end
    }

    /// The `|` after a parameter's type closes the parameters, unless what follows could not be a body.
    fn continues_parameter_type(&self) -> bool {
        let precedes_body = matches!(self.nth(3).kind, Kind::OpenBrace | Kind::Arrow);
        self.nth(2).kind == Kind::Bar
            && (self.nth(1).kind == Kind::None || (self.nth(1).kind == Kind::Identifier && precedes_body))
    }
}
