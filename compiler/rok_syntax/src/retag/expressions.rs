//! What follows an operand: operators, calls, struct literals and trailing closures.

use super::Retagger;
use super::types::PathStyle;
use crate::errors::habits;
use crate::token::Kind;

/// Where an expression stands, which decides the tokens that end it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// Inside brackets.
    Free,
    /// The start of a statement, which a block-like expression ends.
    Statement,
    /// After the `=` of a declaration or an assignment.
    Initializer,
    /// The body of a `match` arm, which a block-like expression at the end of a line ends.
    Arm,
    /// Before the body of `if`, `while`, `for`, `match` or `using`, which a `{` starts.
    Head,
    GenericArgument,
}

impl Place {
    /// The context of the operands after the first.
    pub(super) fn inner(self) -> Place {
        if matches!(self, Place::Statement | Place::Arm) { Place::Initializer } else { self }
    }
}

/// What the expression so far ends with.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Last {
    Path,
    /// A member name or an argument list.
    Callable,
    Block,
    TrailingClosure,
    /// A `catch` or `finally` clause.
    Handler,
    #[default]
    Other,
}

impl Retagger<'_> {
    pub(super) fn free_expression(&mut self) {
        self.expression(Place::Free);
    }

    pub(super) fn expression(&mut self, place: Place) -> Last {
        let start = self.output.len();
        let last = self.operand(place);
        if self.output.len() == start { last } else { self.after_operand(place, last) }
    }

    /// The result is `Block`, `TrailingClosure` or `Handler` only if a statement may end there with no `;`.
    pub(super) fn after_operand(&mut self, mut place: Place, mut last: Last) -> Last {
        let mut assigns = false;
        while !self.ends_after_braces(place, last) && !self.at_stop() {
            if let Some(next) = self.postfix(place, last) {
                last = next;
            } else if self.at_infix_operator(place) {
                assigns |= matches!(self.peek(), Kind::Equals | Kind::CompoundAssignment);
                place = place.inner();
                last = self.infix(place);
            } else {
                break;
            }
        }
        let is_inner_block = last == Last::Block && place == Place::Initializer;
        if assigns || is_inner_block { Last::Other } else { last }
    }

    fn ends_after_braces(&self, place: Place, last: Last) -> bool {
        let starts_operand = matches!(self.peek(), Kind::OpenParen | Kind::OpenBracket);
        match last {
            Last::Handler => !self.at_handler(),
            Last::Block if place == Place::Statement || (place == Place::Arm && self.starts_line()) => {
                !matches!(self.peek(), Kind::Dot | Kind::QuestionDot | Kind::Question) && !self.at_handler()
            }
            Last::TrailingClosure => starts_operand && matches!(place, Place::Statement | Place::Arm),
            _ => false,
        }
    }

    fn at_infix_operator(&self, place: Place) -> bool {
        match self.peek() {
            _ if place == Place::GenericArgument && self.at_close_angle() => false,
            Kind::Equals | Kind::CompoundAssignment | Kind::DotDot | Kind::DotDotEquals => true,
            kind => kind.is_binary_operator(),
        }
    }

    fn infix(&mut self, place: Place) -> Last {
        let is_range = self.at(Kind::DotDot);
        self.bump();
        if is_range { self.optional_operand(place, Self::operand) } else { self.operand(place) }
    }

    fn postfix(&mut self, place: Place, last: Last) -> Option<Last> {
        let takes_closure = matches!(last, Last::Path | Last::Callable) && place != Place::Head;
        match self.peek() {
            Kind::Dot | Kind::QuestionDot => return Some(self.member()),
            Kind::OpenParen if !self.starts_next_arm(place) => {
                self.list(Kind::OpenParen, Self::argument);
                return Some(Last::Callable);
            }
            Kind::OpenBracket => self.index(),
            Kind::Question => self.bump(),
            Kind::ExtensionOperator if !self.precedes_operand() => self.bump_as(Kind::PostfixOperator),
            Kind::As | Kind::Is => {
                self.bump();
                self.unary_type(PathStyle::Cast);
            }
            Kind::OpenBrace if last == Last::Path && self.at_struct_literal(place) => {
                self.struct_literal(place)
            }
            Kind::OpenBrace if takes_closure => return Some(self.trailing_closure()),
            Kind::Bar if takes_closure && self.at_trailing_parameters() => {
                return Some(self.trailing_closure());
            }
            Kind::Identifier if self.at_handler() => return Some(self.handler(place)),
            _ => return None,
        }
        Some(Last::Other)
    }

    /// Whether an operand follows the operator at the cursor. In `90° - x` and `if x° {`, spacing decides.
    fn precedes_operand(&self) -> bool {
        use Kind::*;
        match self.nth(1).kind {
            Identifier | SelfName | FormatStart | OpenParen | OpenBracket | Bang | PrefixOperator => {
                !matches!(self.nth_text(1), "catch" | "finally")
            }
            Try | If | Match | Unsafe | Loop | Return | Throw | Break | Continue => true,
            Minus | OpenBrace | ExtensionOperator => !self.touches_previous(),
            Bar | OrOperator => !self.touches_previous() && self.at_closure(1),
            kind => kind.is_literal(),
        }
    }

    /// Whether the `(` at the cursor starts the next arm's pattern, after an arm that lacks its comma.
    fn starts_next_arm(&self, place: Place) -> bool {
        matches!(place, Place::Arm | Place::Initializer)
            && self.nth(self.after_tree(0)).kind == Kind::FatArrow
    }

    fn member(&mut self) -> Last {
        self.bump();
        if self.eat_any_name() {
            self.generic_arguments(false);
            return Last::Callable;
        }
        self.eat(Kind::Number);
        Last::Other
    }

    fn argument(&mut self) {
        self.eat_name_and_colon();
        let is_spread = self.at(Kind::DotDot) && !matches!(self.nth(1).kind, Kind::Comma | Kind::CloseParen);
        if !self.eat_if(is_spread, Kind::Spread) {
            self.eat(Kind::Ref);
        }
        self.free_expression();
    }

    /// A `::` that continues no path is the two colons of a slice.
    fn index(&mut self) {
        self.group(Kind::OpenBracket, |pass| {
            pass.free_expression();
            if pass.at(Kind::PathSeparator) {
                pass.split(Kind::Colon);
            }
        });
    }

    /// Whether the `{` after a path holds fields. If its content is ambiguous, the case of the path's name decides.
    fn at_struct_literal(&self, place: Place) -> bool {
        let (first, second) = (self.nth(1).kind, self.nth(2).kind);
        let names_field = (first == Kind::Identifier || first.is_keyword()) && second == Kind::Colon;
        if place == Place::Head {
            return names_field && !self.at_arms();
        }
        let name = self.output.last().map_or("", |token| token.text(self.text)).trim_start_matches('_');
        match (first, second) {
            _ if names_field => true,
            (Kind::DotDot, _) | (Kind::Identifier, Kind::Comma) => true,
            (Kind::CloseBrace, _) | (Kind::Identifier, Kind::CloseBrace) => {
                !name.starts_with(char::is_lowercase)
            }
            _ => name.starts_with(char::is_uppercase),
        }
    }

    fn at_arms(&self) -> bool {
        let children = std::iter::successors(Some(1), |&ahead| Some(self.after_tree(ahead)));
        let mut kinds = children.map(|ahead| self.nth(ahead).kind).take_while(|kind| !kind.is_closer());
        kinds.any(|kind| kind == Kind::FatArrow)
    }

    fn struct_literal(&mut self, place: Place) {
        if place == Place::Head {
            self.report(habits::LITERAL_IN_HEAD);
        }
        self.list(Kind::OpenBrace, |pass| {
            pass.attributes();
            if !pass.eat_name_and_colon() {
                pass.eat(Kind::DotDot);
            }
            pass.free_expression();
        });
    }

    /// Whether the `|` at the cursor has a partner that a body or a result type follows.
    fn at_trailing_parameters(&self) -> bool {
        let mut ahead = 1;
        loop {
            match self.nth(ahead).kind {
                Kind::Bar => return matches!(self.nth(ahead + 1).kind, Kind::OpenBrace | Kind::Arrow),
                Kind::Semicolon | Kind::OpenBrace => return false,
                kind if kind.is_closer() => return false,
                _ => ahead = self.after_tree(ahead),
            }
        }
    }

    fn trailing_closure(&mut self) -> Last {
        self.insert(Kind::Trailing);
        if self.at(Kind::Bar) {
            self.closure_signature();
        }
        self.body();
        Last::TrailingClosure
    }
}
