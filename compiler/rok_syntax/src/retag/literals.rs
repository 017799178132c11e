//! The literals that a package registers (6.5). One that matches is given to the grammar as a call.

use std::collections::HashMap;
use std::rc::Rc;

use smol_str::SmolStr;

use super::Retagger;
use super::expressions::Place;
use crate::extensions::{Element, LiteralPattern, arguments};
use crate::token::{Kind, Token};

#[derive(Default)]
pub(super) struct Literals {
    /// What matches at each position that has been tried. Without it, nested brackets would take exponential time.
    tried: HashMap<usize, Option<Rc<Match>>>,
    /// Where each literal of the output starts, and its pattern.
    pub patterns: Vec<(u32, SmolStr)>,
}

struct Match {
    pattern: SmolStr,
    arguments: Vec<Argument>,
    end: usize,
}

enum Argument {
    Token(usize),
    Expression { position: usize, stops: Vec<SmolStr> },
    Absent,
    Repeated(Vec<Vec<Argument>>),
}

/// The tokens that `elements` can start with, and those of `follow` if they can be empty.
fn first_tokens(elements: &[Element], follow: &[SmolStr]) -> Vec<SmolStr> {
    let mut tokens = vec![];
    for element in elements {
        match element {
            Element::Token(token) => return [tokens, vec![token.clone()]].concat(),
            Element::Capture(_) => return tokens,
            Element::Optional(body) | Element::Repeated { body, .. } => {
                tokens.extend(first_tokens(body, &[]))
            }
        }
    }
    [&tokens, follow].concat()
}

impl Retagger<'_> {
    /// Skims the longest registered literal that starts here, if there is one.
    pub(super) fn registered_literal(&mut self, place: Place) -> bool {
        let (extensions, start) = (self.extensions, self.position);
        let starts_here = |it: &&LiteralPattern| matches!(&it.0[0], Element::Token(it) if self.at_text(it));
        let candidates: Vec<_> = extensions.literals.iter().filter(starts_here).collect();
        if candidates.is_empty() {
            return false;
        }
        if !self.literals.tried.contains_key(&start) {
            let follow = if place == Place::Head { vec!["{".into()] } else { vec![] };
            let found = candidates.into_iter().filter_map(|pattern| self.try_literal(pattern, &follow));
            let longest = found.max_by_key(|it| it.end).map(Rc::new);
            self.literals.tried.insert(start, longest);
        }
        let Some(found) = self.literals.tried[&start].clone() else { return false };
        self.literals.patterns.push((self.nth(0).start, found.pattern.clone()));
        self.bump_as(Kind::Identifier);
        self.insert(Kind::OpenParen);
        self.nested(|pass| pass.literal_arguments(&found.arguments));
        self.position = found.end;
        let end = self.input.tokens[found.end - 1].end;
        self.output.push(Token { kind: Kind::CloseParen, start: end, end });
        true
    }

    fn try_literal(&mut self, pattern: &LiteralPattern, follow: &[SmolStr]) -> Option<Match> {
        self.tentatively(|pass| {
            let mut arguments = vec![];
            let matches = pass.nested(|pass| pass.elements(&pattern.0, follow, &mut arguments));
            matches.then(|| Match { pattern: pattern.to_string().into(), arguments, end: pass.position })
        })
    }

    fn elements(&mut self, elements: &[Element], follow: &[SmolStr], found: &mut Vec<Argument>) -> bool {
        elements.iter().enumerate().all(|(index, element)| {
            let follow = first_tokens(&elements[index + 1..], follow);
            match element {
                Element::Token(token) => self.skip_text(token),
                Element::Capture(word) => self.capture(word, follow).map(|it| found.push(it)).is_some(),
                Element::Optional(body) => {
                    let absent = || arguments(body).iter().map(|_| Argument::Absent).collect();
                    found.extend(self.optional_elements(body, &follow).unwrap_or_else(absent));
                    true
                }
                Element::Repeated { body, separator, may_be_empty } => {
                    let again = separator.clone().map_or_else(|| first_tokens(body, &[]), |it| vec![it]);
                    let (follow, mut rows) = ([again, follow].concat(), vec![]);
                    while let Some(row) = self.optional_elements(body, &follow) {
                        rows.push(row);
                        if separator.as_ref().is_some_and(|it| !self.skip_text(it)) {
                            break;
                        }
                    }
                    let matches = *may_be_empty || !rows.is_empty();
                    found.extend((!arguments(body).is_empty()).then_some(Argument::Repeated(rows)));
                    matches
                }
            }
        })
    }

    /// Moves on only if the elements match at least one token.
    fn optional_elements(&mut self, elements: &[Element], follow: &[SmolStr]) -> Option<Vec<Argument>> {
        let (start, mut found) = (self.position, vec![]);
        if self.elements(elements, follow, &mut found) && self.position > start {
            return Some(found);
        }
        self.position = start;
        None
    }

    fn skip_text(&mut self, text: &str) -> bool {
        let is_there = self.at_text(text);
        self.position += usize::from(is_there);
        is_there
    }

    fn capture(&mut self, word: &str, stops: Vec<SmolStr>) -> Option<Argument> {
        let position = self.position;
        match (word, self.peek()) {
            ("number", Kind::Number) | ("string", Kind::String) | ("ident", Kind::Identifier) => {
                self.position += 1;
                Some(Argument::Token(position))
            }
            ("expr", _) => {
                self.until(&stops, Self::free_expression);
                (self.position > position).then_some(Argument::Expression { position, stops })
            }
            _ => None,
        }
    }

    /// A repetition is a call too, of an empty name. Each of its elements is a value or a tuple.
    fn literal_arguments(&mut self, arguments: &[Argument]) {
        for argument in arguments {
            match argument {
                Argument::Token(position) => self.output.push(self.input.tokens[*position]),
                Argument::Expression { position, stops } => {
                    self.position = *position;
                    self.until(stops, Self::free_expression);
                }
                Argument::Absent => self.insert(Kind::None),
                Argument::Repeated(rows) => {
                    self.insert(Kind::Identifier);
                    self.insert(Kind::OpenParen);
                    rows.iter().for_each(|row| self.literal_row(row));
                    self.insert(Kind::CloseParen);
                }
            }
            self.insert(Kind::Comma);
        }
    }

    fn literal_row(&mut self, row: &[Argument]) {
        if row.len() == 1 {
            return self.literal_arguments(row);
        }
        self.insert(Kind::OpenParen);
        self.literal_arguments(row);
        self.insert(Kind::CloseParen);
        self.insert(Kind::Comma);
    }
}
