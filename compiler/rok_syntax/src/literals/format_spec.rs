//! The spec after the `:` of an f-string's hole.

use super::Malformed;
use crate::ast::FormatSpec;
use crate::codes;

const GRAMMAR: &str = "a spec is `[[fill]align][sign][#][0][width][.precision][type]`, \
    where the type is one of `d g s f b o x X e E ?`";

pub(crate) fn format_spec(text: &str) -> Result<FormatSpec, Malformed> {
    parse(&text.replace("$$", "$")).ok_or_else(|| {
        Malformed::new(codes::INVALID_FORMAT, 0..text.len(), format!("invalid format spec `{text}`"), GRAMMAR)
    })
}

fn parse(mut rest: &str) -> Option<FormatSpec> {
    const ALIGNMENTS: &str = "<>^=";
    let rest = &mut rest;
    let has_fill = rest.chars().nth(1).is_some_and(|second| ALIGNMENTS.contains(second));
    let fill = rest.chars().next().filter(|_| has_fill);
    *rest = &rest[fill.map_or(0, char::len_utf8)..];
    let spec = FormatSpec {
        fill,
        align: one_of(rest, ALIGNMENTS),
        sign: one_of(rest, "+- "),
        alternate: one_of(rest, "#").is_some(),
        zero_pad: one_of(rest, "0").is_some(),
        width: count(rest),
        precision: if one_of(rest, ".").is_some() { Some(count(rest)?) } else { None },
        style: one_of(rest, "dgsfboxXeE?"),
    };
    rest.is_empty().then_some(spec)
}

fn one_of(rest: &mut &str, choices: &str) -> Option<char> {
    let first = rest.chars().next().filter(|&first| choices.contains(first))?;
    *rest = &rest[1..];
    Some(first)
}

/// Digits that do not fit are left in place, and so make the spec invalid.
fn count(rest: &mut &str) -> Option<u32> {
    let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    let value = digits.parse().ok()?;
    *rest = after;
    Some(value)
}
