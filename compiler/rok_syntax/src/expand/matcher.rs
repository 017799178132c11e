//! Matches the arguments of a macro call against the matcher of one rule (6.9.8).

use std::ops::Range;

use smol_str::SmolStr;

use super::tokens::Tokens;
use crate::retag::Fragment;

pub(super) enum Pattern {
    Token(SmolStr),
    /// An opening bracket, and what it must enclose.
    Group(SmolStr, Vec<Pattern>),
    Capture(SmolStr, Fragment),
    Repeat(Repeat),
}

pub(super) struct Repeat {
    pub body: Vec<Pattern>,
    pub separator: Option<SmolStr>,
    pub allows_trailing: bool,
    /// Every metavariable within it.
    pub names: Vec<SmolStr>,
}

/// What the metavariables of a matcher, or of one round of a `@rep`, stand for.
#[derive(Default)]
pub(super) struct Bindings<'a> {
    pub captures: Vec<(&'a str, Fragment, Range<usize>)>,
    pub repeats: Vec<(&'a Repeat, Vec<Bindings<'a>>)>,
}

pub(super) struct Matcher<'a, 'text> {
    pub tokens: &'a mut Tokens<'text>,
    /// At zero nothing matches any more.
    pub steps_left: &'a mut usize,
}

/// What comes after a sequence of patterns.
#[derive(Clone, Copy)]
enum Follow<'a> {
    /// The end of the brackets, which the patterns must reach.
    End,
    /// In a `@rep`, the tokens that could come next.
    Tokens(&'a [SmolStr]),
}

/// The tokens that the patterns can start with, and those that follow if they can be empty.
fn first_tokens(patterns: &[Pattern], follow: Follow) -> Vec<SmolStr> {
    let mut tokens = vec![];
    for pattern in patterns {
        match pattern {
            Pattern::Token(token) | Pattern::Group(token, _) => tokens.push(token.clone()),
            Pattern::Capture(_, Fragment::Block) => tokens.push("{".into()),
            Pattern::Capture(..) => {}
            Pattern::Repeat(repeat) => {
                tokens.extend(first_tokens(&repeat.body, Follow::End));
                continue;
            }
        }
        return tokens;
    }
    if let Follow::Tokens(later) = follow {
        tokens.extend_from_slice(later);
    }
    tokens
}

impl Matcher<'_, '_> {
    pub fn run<'p>(&mut self, patterns: &'p [Pattern], arguments: Range<usize>) -> Option<Bindings<'p>> {
        let mut bindings = Bindings::default();
        self.sequence(patterns, arguments, Follow::End, &mut bindings).map(|_| bindings)
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        *self.steps_left = self.steps_left.saturating_sub(steps);
        (*self.steps_left > 0).then_some(())
    }

    fn has(&self, token: &str, at: usize, end: usize) -> bool {
        at < end && self.tokens.text(at) == token
    }

    /// Gives the position after what matched.
    fn sequence<'p>(
        &mut self,
        patterns: &'p [Pattern],
        Range { start: mut at, end }: Range<usize>,
        follow: Follow,
        bindings: &mut Bindings<'p>,
    ) -> Option<usize> {
        for (index, pattern) in patterns.iter().enumerate() {
            self.spend(1)?;
            let rest = &patterns[index + 1..];
            at = match pattern {
                Pattern::Token(token) | Pattern::Group(token, _) if !self.has(token, at, end) => return None,
                Pattern::Token(_) => self.tokens.after(at),
                Pattern::Group(_, inner) => {
                    self.sequence(inner, self.tokens.inside(at), Follow::End, bindings)? + 1
                }
                Pattern::Capture(name, fragment) => {
                    let next = self.tokens.fragment_end(*fragment, at, &first_tokens(rest, follow))?;
                    self.spend((next - at) / 8)?;
                    bindings.captures.push((name, *fragment, at..next));
                    next
                }
                Pattern::Repeat(repeat) => return self.repeat(repeat, rest, at..end, follow, bindings),
            };
        }
        (at == end || matches!(follow, Follow::Tokens(_))).then_some(at)
    }

    /// Takes as many rounds as it can, and gives them back one at a time until the `rest` matches too.
    fn repeat<'p>(
        &mut self,
        repeat: &'p Repeat,
        rest: &'p [Pattern],
        Range { start, end }: Range<usize>,
        follow: Follow,
        bindings: &mut Bindings<'p>,
    ) -> Option<usize> {
        let later = first_tokens(rest, follow);
        let again =
            repeat.separator.clone().map_or_else(|| first_tokens(&repeat.body, Follow::End), |it| vec![it]);
        let stops = [again, later.clone()].concat();
        // Nothing after the `@rep` around this one can make it give a round back, so it must not take too many.
        let is_last_of_round = rest.is_empty() && matches!(follow, Follow::Tokens(_));
        let (mut rounds, mut ends, mut at) = (vec![], vec![start], start);
        while !(is_last_of_round && later.iter().any(|token| self.has(token, at, end))) {
            let mut round = Bindings::default();
            let next = self.sequence(&repeat.body, at..end, Follow::Tokens(&stops), &mut round);
            let Some(next) = next.filter(|next| *next > at) else { break };
            rounds.push(round);
            ends.push(next);
            at = match &repeat.separator {
                Some(separator) if self.has(separator, next, end) => self.tokens.after(next),
                Some(_) => break,
                None => next,
            };
        }
        let (captures, repeats) = (bindings.captures.len(), bindings.repeats.len());
        for (count, at) in ends.into_iter().enumerate().rev() {
            self.spend(1)?;
            let trailing = repeat.separator.as_ref().filter(|_| repeat.allows_trailing && count > 0);
            let after_trailing = trailing.filter(|it| self.has(it, at, end)).map(|_| self.tokens.after(at));
            for at in after_trailing.into_iter().chain([at]) {
                if let Some(next) = self.sequence(rest, at..end, follow, bindings) {
                    rounds.truncate(count);
                    bindings.repeats.push((repeat, rounds));
                    return Some(next);
                }
                bindings.captures.truncate(captures);
                bindings.repeats.truncate(repeats);
            }
        }
        None
    }
}
