//! The rules of a macro, and their matchers.

use std::ops::Range;

use super::{Parse, Parser, Rule};
use crate::ast::Literal;
use crate::expand::matcher::{Pattern, Repeat};
use crate::literals;
use crate::retag::Fragment;
use crate::token::Kind;

const RULE: &str = "(@x: expr) => { @x + 1 }";
const REPEAT: &str = "@rep[sep = \",\", trailing] { @x: expr }";

impl Parser<'_> {
    pub(super) fn rules(&mut self, open: usize) -> Parse<()> {
        let Range { start: mut at, end } = self.tokens.inside(open);
        while at < end || self.template.rules.is_empty() {
            self.variables.clear();
            let inside = self.bracket(at, "(", RULE)?;
            let (arrow, span) = (inside.end + 1, self.span(at..inside.end + 1));
            let matcher = self.matcher(inside)?;
            self.depth = 0;
            if self.tokens.kind(arrow) != Kind::FatArrow {
                return Err(self.error(
                    arrow..arrow + 1,
                    "expected `=>`",
                    format!("a rule is like `{RULE}`"),
                ));
            }
            let body = self.body(self.bracket(arrow + 1, "{", RULE)?)?;
            self.template.rules.push(Rule { matcher, span, body });
            at = self.tokens.after(arrow + 1);
            at += usize::from(matches!(self.tokens.kind(at), Kind::Semicolon | Kind::Comma));
        }
        Ok(())
    }

    fn matcher(&mut self, Range { start: mut at, end }: Range<usize>) -> Parse<Vec<Pattern>> {
        let mut patterns = vec![];
        while at < end {
            let (text, next) = (self.tokens.text(at).into(), self.tokens.after(at));
            let (pattern, next) = if !self.is_template_token(at) && next == at + 1 {
                (Pattern::Token(text), next)
            } else if !self.is_template_token(at) {
                (Pattern::Group(text, self.nested(at, |this| this.matcher(this.tokens.inside(at)))?), next)
            } else if self.tokens.text(at + 1) == "rep" && self.tokens.kind(at + 2) != Kind::Colon {
                self.repeat(at)?
            } else {
                (self.capture(at)?, at + 4)
            };
            patterns.push(pattern);
            at = next;
        }
        Ok(patterns)
    }

    fn capture(&mut self, at: usize) -> Parse<Pattern> {
        let name = self.tokens.name(at + 1);
        let named = Fragment::NAMED.into_iter().find(|(word, _)| self.tokens.reads(at + 2, &[":", word]));
        let Some((_, fragment)) = named else {
            let words = Fragment::NAMED.map(|(word, _)| format!("`{word}`")).join(", ");
            let help = format!("write `@{name}: expr`; the fragments are {words}");
            return Err(self.error(at..at + 2, format!("`@{name}` needs the name of a fragment"), help));
        };
        if matches!(name.as_str(), "for" | "concat")
            || self.variables.insert(name.clone(), fragment).is_some()
        {
            return Err(self.error(
                at..at + 2,
                format!("`@{name}` already has a meaning"),
                "choose another name",
            ));
        }
        Ok(Pattern::Capture(name, fragment))
    }

    fn repeat(&mut self, at: usize) -> Parse<(Pattern, usize)> {
        // Matching recurses for each `@rep`, even for one that only follows another.
        self.descend(at)?;
        let (mut separator, mut allows_trailing, mut open) = (None, false, at + 2);
        if self.tokens.kind(open) == Kind::OpenBracket {
            for option in self.tokens.split(self.tokens.inside(open), &[","]) {
                let last = option.start + 2;
                if option.len() == 1 && self.tokens.text(option.start) == "trailing" {
                    allows_trailing = true;
                } else if option.len() == 3
                    && self.tokens.reads(option.start, &["sep", "="])
                    && self.tokens.kind(last) == Kind::String
                    && let Ok(Literal::Str(text)) = literals::string(self.tokens.text(last))
                {
                    separator = Some(text.into());
                } else {
                    return Err(self.error(option, "`@rep` has no such option", format!("write `{REPEAT}`")));
                }
            }
            open = self.tokens.after(open);
        }
        let body = self.matcher(self.bracket(open, "{", REPEAT)?)?;
        let mut names = vec![];
        add_names(&body, &mut names);
        Ok((Pattern::Repeat(Repeat { body, separator, allows_trailing, names }), self.tokens.after(open)))
    }
}

fn add_names(patterns: &[Pattern], names: &mut Vec<smol_str::SmolStr>) {
    for pattern in patterns {
        match pattern {
            Pattern::Token(_) => {}
            Pattern::Group(_, inner) => add_names(inner, names),
            Pattern::Capture(name, _) => names.push(name.clone()),
            Pattern::Repeat(repeat) => names.extend_from_slice(&repeat.names),
        }
    }
}
