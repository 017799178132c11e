//! Drops the tokens of function bodies, which most of a library's users never need parsed.

use crate::token::{Kind, Token};

/// Leaves each body as its two braces, unless it may declare an item, have an attribute or call a macro.
pub(crate) fn without_bodies(tokens: &[Token], text: &str) -> Vec<Token> {
    let mut kept = Vec::with_capacity(tokens.len() / 2);
    let (mut rest, mut is_in_signature) = (tokens, false);
    while let Some(token) = rest.first() {
        let length = match token.kind {
            Kind::OpenBrace | Kind::OpenParen | Kind::OpenBracket if is_in_signature => tree_length(rest),
            _ => 1,
        };
        let (tree, after) = rest.split_at(length);
        match tree {
            [open, inside @ .., close] if open.kind == Kind::OpenBrace && is_plain(inside, text) => {
                kept.extend([open, close])
            }
            _ => kept.extend(tree),
        }
        is_in_signature = match token.kind {
            Kind::Fn => is_in_signature || after.first().is_some_and(|name| name.kind == Kind::Identifier),
            Kind::OpenBrace | Kind::Semicolon => false,
            _ => is_in_signature,
        };
        rest = after;
    }
    kept
}

/// The number of tokens from an opening bracket to its closer, or one if it has none.
fn tree_length(tokens: &[Token]) -> usize {
    let mut depth = 0;
    let closer = tokens.iter().position(|token| {
        depth += i32::from(token.kind.closer().is_some()) - i32::from(token.kind.is_closer());
        depth == 0
    });
    closer.map_or(1, |index| index + 1)
}

fn is_plain(body: &[Token], text: &str) -> bool {
    !crate::calls_macro(body, text)
        && body.iter().all(|token| match token.kind {
            Kind::Fn | Kind::Struct | Kind::Enum | Kind::Trait | Kind::Impl | Kind::Use | Kind::Mod => false,
            Kind::OpenAttribute | Kind::OpenInnerAttribute => false,
            Kind::Identifier => !matches!(token.text(text), "const" | "static" | "type" | "union" | "extern"),
            _ => true,
        })
}
