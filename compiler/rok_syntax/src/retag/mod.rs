//! Disambiguates the tokens that need more than one token of lookahead, so that the LR grammar has no conflicts.
//!
//! The pass skims the balanced tokens once, knowing only whether it is in an item, an expression, a type or a
//! pattern. It gives each ambiguous token the kind that it has there, and ends each statement with a token of
//! its own, at which the parser recovers. It builds nothing, and passes on what it does not recognize for the
//! parser to report.

mod attributes;
mod control;
mod cursor;
mod expressions;
mod fragments;
mod items;
mod literals;
mod operands;
mod patterns;
mod statements;
mod types;

pub(crate) use fragments::Fragment;
use smol_str::SmolStr;

use crate::Extensions;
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
    extensions: &'a Extensions,
    literals: literals::Literals,
    /// The tokens that end what is being skimmed, and how many brackets are open where they do.
    stops: (usize, Vec<SmolStr>),
    /// Each token of the input that has been split, as it was before.
    splits: Vec<(usize, Token)>,
}

impl<'a> Retagger<'a> {
    fn new(input: Balanced, text: &'a str, extensions: &'a Extensions, reporter: &'a mut Reporter) -> Self {
        Retagger {
            text,
            input,
            position: 0,
            output: vec![],
            open_brackets: 0,
            open_constructs: 0,
            reporter,
            extensions,
            literals: literals::Literals::default(),
            stops: (0, vec![]),
            splits: vec![],
        }
    }
}

pub(crate) fn retag(input: Balanced, text: &str, reporter: &mut Reporter) -> Vec<Token> {
    retag_with(input, text, Extensions::NONE, reporter).0
}

/// Also gives where each registered literal starts, and its pattern.
pub(crate) fn retag_with(
    input: Balanced,
    text: &str,
    extensions: &Extensions,
    reporter: &mut Reporter,
) -> (Vec<Token>, Vec<(u32, SmolStr)>) {
    let mut pass = Retagger::new(input, text, extensions, reporter);
    pass.output.reserve(pass.input.tokens.len() + pass.input.tokens.len() / 8);
    pass.until_closer(Retagger::statement);
    (pass.output, pass.literals.patterns)
}
