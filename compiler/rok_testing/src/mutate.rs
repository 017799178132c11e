//! Changes a program token by token, so that it often still parses and the checker gets to see it.

use std::ops::Range;

use fastrand::Rng;
use rok_diagnostics::{Diagnostic, FileId};
use rok_syntax::stages::{Kind, Token, lexed};

/// Types, values and modifiers that sit at the edge of some rule.
#[rustfmt::skip]
const ODDITIES: &[&str] = &[
    "Self", "self", "_", "none", "()", "!", "[]", "{}", "any", "0", "1", "-1", "1.5", "256", "true", "\"\"", "'a'",
    "4294967296", "18446744073709551615", "i8", "u8", "i32", "u64", "usize", "f32", "bool", "str", "char", "main",
    "return", "break", "continue", "loop {}", "|x| x", "pub", "ref", "const", "unsafe", "yield", "try", "throw",
    "..", "sup", "pkg", "Error", "Iterator", "Display", "Clone", "List", "Dyn", "Shape",
];

/// `$` stands for what is wrapped, and `%` for another piece of the program.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "$?", "$ | %", "($, %)", "[$]", "[$; %]", "{ $ }", "List<$>", "$<%>", "$::<%>", "$::%", "<$ as %>::%", "$.%",
    "$?.%", "$(%)", "$[%]", "$[%:%]", "any $", "fn($) -> %", "(|| $)", "(|%| $)", "($ as %)", "($ is %)", "$ + %",
    "$ ?? %", "$ == %", "$..%", "-$", "try $", "try! $", "f\"{$}\"", "$ @ %", "$: %", "$ = %", "$, %", "$ { % }",
    "match % { % => $, _ => % }", "if let % = % { $ } else { % }", "for % in % { $ }", "try { $ } catch % { % }",
    "yield { $ }", "$ where %: %", "$ throws (%)", "mod m { $ }", "fn f() { $ }", "type % = %; $",
    "const %: % = %; $", "impl % for % { $ }", "#[derive(%)] $", "use %::*; $",
];

/// Makes one random change.
pub fn mutate(text: &str, random: &mut Rng) -> String {
    let tokens = lexed(FileId(0), text).0;
    let mut program = Program { text, tokens: &tokens, random };
    let (place, replacement) = match program.random.u8(..16) {
        0..=4 => {
            let token = program.token();
            (range(token, token), program.like(token).to_owned())
        }
        5..=6 => (program.phrase(), program.phrase_text().to_owned()),
        7..=8 => (program.phrase(), program.one_of(ODDITIES).to_owned()),
        9..=11 => {
            let place = if program.random.u8(..4) == 0 { program.statement() } else { program.phrase() };
            (place.clone(), program.wrapped(&text[place]))
        }
        12 => (program.phrase(), String::new()),
        13 => (program.statement(), String::new()),
        _ => {
            let start = program.statement().start;
            (start..start, text[program.statement()].to_owned())
        }
    };
    [&text[..place.start], &replacement, &text[place.end..]].concat()
}

/// Changes the white space between tokens at random, and puts comments there.
pub fn respace(text: &str, random: &mut Rng) -> String {
    const GAPS: &[&str] =
        &[" ", "  ", "\t", "\n", "\n\n\n  ", " // a\n", "\n// b\n", " /* c */ ", "\n/* d\n*/"];
    let rarity = [3, 12, 60][random.usize(..3)];
    let (mut respaced, mut end, mut open_strings) = (String::new(), 0, 0);
    for token in lexed(FileId(0), text).0 {
        let is_changed = open_strings == 0 && random.u8(..rarity) == 0;
        let gap = &text[end..token.start as usize];
        let follows_comment =
            gap.contains('\n') && respaced.rsplit('\n').next().is_some_and(|it| it.contains("//"));
        respaced += if is_changed && !follows_comment { GAPS[random.usize(..GAPS.len())] } else { gap };
        respaced += token.text(text);
        open_strings += i32::from(token.kind == Kind::FormatStart) - i32::from(token.kind == Kind::FormatEnd);
        end = token.end as usize;
    }
    respaced
}

/// Replaces the first `size` bytes with a mutant that parses, and gives its size. Now and then it declines, so that
/// the fuzzer's own mutations get a turn.
pub fn mutate_in_place(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> Option<usize> {
    let mut random = Rng::with_seed(seed.into());
    let text = String::from_utf8_lossy(&data[..size]).into_owned();
    let tries = if random.u8(..10) == 0 { 0 } else { 12 };
    let parses =
        |text: &str| !rok_syntax::parse(FileId(0), text).diagnostics.iter().any(Diagnostic::is_error);
    let mut mutants = (0..tries).map(|_| mutate(&text, &mut random));
    let mutant = mutants.find(|mutant| mutant.len() <= max_size && *mutant != text && parses(mutant))?;
    data[..mutant.len()].copy_from_slice(mutant.as_bytes());
    Some(mutant.len())
}

struct Program<'a> {
    text: &'a str,
    /// Never empty: it has the end of the file.
    tokens: &'a [Token],
    random: &'a mut Rng,
}

impl<'a> Program<'a> {
    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn token(&mut self) -> Token {
        self.one_of(self.tokens)
    }

    /// A token that could stand where this one does.
    fn like(&mut self, token: Token) -> &'a str {
        let is_alike = |other: &Token| {
            other.kind == token.kind || (other.kind.is_binary_operator() && token.kind.is_binary_operator())
        };
        let alike: Vec<Token> = self.tokens.iter().copied().filter(is_alike).collect();
        self.one_of(&alike).text(self.text)
    }

    /// A few tokens from a name, a literal or a bracket on, with all that their brackets enclose.
    fn phrase(&mut self) -> Range<usize> {
        let starts = |kind: Kind| kind == Kind::Identifier || kind.is_literal() || kind.closer().is_some();
        let mut remaining = self.one_of(&[1, 1, 1, 2, 3, 4]);
        let from = self.random.usize(..self.tokens.len());
        let first = (from..self.tokens.len()).find(|&index| starts(self.tokens[index].kind));
        self.trees(first.unwrap_or(from), |_| {
            remaining -= 1;
            remaining == 0
        })
    }

    fn phrase_text(&mut self) -> &'a str {
        &self.text[self.phrase()]
    }

    /// Roughly a statement or an item.
    fn statement(&mut self) -> Range<usize> {
        let ends = |kind| matches!(kind, Kind::Semicolon | Kind::CloseBrace);
        let before = &self.tokens[..self.random.usize(..self.tokens.len())];
        let boundary = before.iter().rposition(|token| ends(token.kind) || token.kind == Kind::OpenBrace);
        self.trees(boundary.map_or(0, |index| index + 1), ends)
    }

    /// Takes whole trees of tokens, until `is_last` accepts the end of one or the enclosing bracket closes.
    fn trees(&self, first: usize, mut is_last: impl FnMut(Kind) -> bool) -> Range<usize> {
        let (mut depth, mut last) = (0, self.tokens[first]);
        for &token in &self.tokens[first..] {
            depth += i32::from(token.kind.closer().is_some()) - i32::from(token.kind.is_closer());
            if depth < 0 {
                break;
            }
            last = token;
            if depth == 0 && is_last(token.kind) {
                break;
            }
        }
        range(self.tokens[first], last)
    }

    fn wrapped(&mut self, inner: &str) -> String {
        let mut wrapped = String::new();
        for character in self.one_of(WRAPPERS).chars() {
            match character {
                '$' => wrapped += inner,
                '%' if self.random.u8(..4) == 0 => wrapped += self.one_of(ODDITIES),
                '%' => wrapped += self.phrase_text(),
                _ => wrapped.push(character),
            }
        }
        wrapped
    }
}

fn range(first: Token, last: Token) -> Range<usize> {
    first.start as usize..last.end as usize
}
