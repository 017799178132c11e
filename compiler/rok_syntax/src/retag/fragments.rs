//! Finds where an expression, a type or another fragment of a macro's arguments ends (6.8.12).

use smol_str::SmolStr;

use super::Retagger;
use super::statements::Ending;
use super::types::PathStyle;
use crate::Extensions;
use crate::brackets::Balanced;
use crate::errors::Reporter;
use crate::token::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fragment {
    Expression,
    Statement,
    Block,
    Type,
    Pattern,
    Path,
    Identifier,
    Literal,
    Item,
    TokenTree,
}

impl Fragment {
    pub const NAMED: [(&str, Fragment); 10] = [
        ("expr", Fragment::Expression),
        ("stmt", Fragment::Statement),
        ("block", Fragment::Block),
        ("ty", Fragment::Type),
        ("pat", Fragment::Pattern),
        ("path", Fragment::Path),
        ("ident", Fragment::Identifier),
        ("literal", Fragment::Literal),
        ("item", Fragment::Item),
        ("tt", Fragment::TokenTree),
    ];

    /// The position after the fragment that starts at `start`. It does not go on through one of the `stops`.
    pub fn end(
        self,
        input: &mut Balanced,
        text: &str,
        extensions: &Extensions,
        start: usize,
        stops: &[SmolStr],
    ) -> Option<usize> {
        let mut reporter = Reporter::new(Default::default());
        let mut pass = Retagger::new(std::mem::take(input), text, extensions, &mut reporter);
        pass.position = start;
        let end = pass.tentatively(|pass| {
            let matches = !pass.peek().is_closer() && pass.until(stops, |pass| pass.fragment(self));
            (matches && pass.position > start).then_some(pass.position)
        });
        *input = pass.input;
        end
    }
}

impl Retagger<'_> {
    fn fragment(&mut self, fragment: Fragment) -> bool {
        match (fragment, self.peek()) {
            (Fragment::Expression, _) => self.free_expression(),
            (Fragment::Type, _) => self.type_expression(),
            (Fragment::Pattern, _) => self.pattern(),
            (Fragment::Path, _) => self.path(PathStyle::Type),
            (Fragment::Statement, kind) if !matches!(kind, Kind::Semicolon | Kind::Comma) => {
                self.statement_content();
                self.eat_if(self.at(Kind::Semicolon) && !self.at_stop(), Kind::Terminator);
            }
            (Fragment::Item, _) => {
                self.attributes_and_visibility();
                let ending = if self.skim_macro_call() { Some(Ending::Semicolon) } else { self.item() };
                let is_ended = ending == Some(Ending::Semicolon) && self.at(Kind::Semicolon);
                self.eat_if(is_ended && !self.at_stop(), Kind::Terminator);
                return ending.is_some();
            }
            (Fragment::Literal, Kind::Minus) if self.nth(1).kind == Kind::Number => self.position += 2,
            (Fragment::Literal, kind) if kind.is_literal() => self.bump(),
            (Fragment::Identifier, Kind::Identifier | Kind::SelfName)
            | (Fragment::Literal, Kind::FormatStart)
            | (Fragment::Block, Kind::OpenBrace)
            | (Fragment::TokenTree, _) => self.position += self.after_tree(0),
            _ => return false,
        }
        true
    }

    /// Skims with tokens that end an expression, a type or a pattern unless they are within its brackets.
    pub(super) fn until<T>(&mut self, stops: &[SmolStr], skim: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.stops, (self.open_brackets, stops.to_vec()));
        let result = skim(self);
        self.stops = outer;
        result
    }

    pub(super) fn at_stop(&self) -> bool {
        let (depth, stops) = &self.stops;
        stops.iter().any(|stop| self.at_text(stop)) && *depth == self.open_brackets
    }

    /// Skims, and then takes back all that it did and reported.
    pub(super) fn tentatively<T>(&mut self, skim: impl FnOnce(&mut Self) -> T) -> T {
        let reporter = std::mem::replace(self.reporter, Reporter::new(Default::default()));
        let (position, output) = (self.position, self.output.len());
        let (splits, literals) = (self.splits.len(), self.literals.patterns.len());
        let result = skim(self);
        for (position, whole) in self.splits.drain(splits..).rev() {
            self.input.tokens[position] = whole;
        }
        self.output.truncate(output);
        self.literals.patterns.truncate(literals);
        (self.position, *self.reporter) = (position, reporter);
        result
    }
}
