//! Disambiguates the tokens that need more than one token of lookahead, so that the LR grammar has no conflicts.
//!
//! The pass skims the balanced tokens once, knowing only whether it is in an item, an expression, a type or a
//! pattern. It gives each ambiguous token the kind that it has there, and ends each statement with a token of
//! its own, at which the parser recovers. It builds nothing, and passes on what it does not recognize for the
//! parser to report.

mod control;
mod cursor;
mod expressions;
mod items;
mod operands;
mod patterns;
mod statements;
mod types;

use crate::brackets::Balanced;
use crate::errors::Reporter;
use crate::token::Token;

struct Retagger<'a> {
    text: &'a str,
    input: Balanced,
    position: usize,
    output: Vec<Token>,
    open_brackets: usize,
    /// Nesting that takes no bracket: prefix operators, closures, generic arguments and the like.
    open_constructs: usize,
    reporter: &'a mut Reporter,
}

pub(crate) fn retag(input: Balanced, text: &str, reporter: &mut Reporter) -> Vec<Token> {
    let output = Vec::with_capacity(input.tokens.len() + input.tokens.len() / 8);
    let mut pass =
        Retagger { text, input, position: 0, output, open_brackets: 0, open_constructs: 0, reporter };
    pass.until_closer(Retagger::statement);
    pass.output
}
