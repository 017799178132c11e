//! The error for a token that the grammar has no place for.

use rok_diagnostics::Diagnostic;

use super::{Reporter, habits};
use crate::codes;
use crate::token::{Kind, Token};

/// The terminals that are worth naming as expected, in the order in which they are named.
const NAMED: [(&str, &str); 20] = [
    ("name", "a name"),
    ("string", "a string"),
    (",", "`,`"),
    (":", "`:`"),
    ("=", "`=`"),
    ("=>", "`=>`"),
    ("in", "`in`"),
    ("(", "`(`"),
    ("{", "`{`"),
    ("body {", "`{`"),
    ("arms {", "`{`"),
    ("closure |", "`|`"),
    (">", "`>`"),
    ("constant )", "`>`"),
    (")", "`)`"),
    ("]", "`]`"),
    ("}", "`}`"),
    ("hole }", "`}`"),
    (";", "`;`"),
    ("statement ;", "`;`"),
];

pub(crate) struct Unexpected<'a> {
    pub text: &'a str,
    /// The tokens before the unexpected one, and those from it on.
    pub before: &'a [Token],
    pub after: &'a [Token],
    /// The grammar's names of the terminals that could have come, each in quotes.
    pub expected: &'a [String],
}

impl Unexpected<'_> {
    /// Reports the error, as the cause of all others up to the end of its statement.
    pub fn report(&self, statement_end: u32, reporter: &mut Reporter) {
        let Some(&found) = self.after.first() else { return };
        let previous = self.before.last().copied();
        if let Some(reported) = previous.into_iter().chain([found]).find(|token| token.kind == Kind::Error) {
            return reporter.mute(reported.end, statement_end);
        }
        let error = habits::behind(self, reporter).unwrap_or_else(|| self.plain_error(found, reporter));
        reporter.report_explaining(error, statement_end);
    }

    pub(super) fn expects(&self, terminal: &str) -> bool {
        self.expected.iter().any(|name| name.trim_matches('"') == terminal)
    }

    fn plain_error(&self, found: Token, reporter: &Reporter) -> Diagnostic {
        let description = self.describe_found();
        let message = match self.describe_expected() {
            Some(expected) => format!("expected {expected}, found {description}"),
            None => format!("unexpected {description}"),
        };
        let error = Diagnostic::error(codes::UNEXPECTED_TOKEN, reporter.span_of(found), message);
        match self.before.last() {
            Some(&string) if string.kind == Kind::String && string.text(self.text).contains('\n') => {
                let quote = reporter.span(string.start, string.start + 1);
                error.also(quote, "this string runs over several lines: is its closing `\"` missing?")
            }
            _ if found.kind.is_keyword()
                && self.expects("name")
                && !self.expects("if")
                && self.names_something() =>
            {
                error.help("a keyword cannot be used as a name here")
            }
            _ => error,
        }
    }

    /// Whether the unexpected token seems to be meant as a name, judging by the token after it.
    fn names_something(&self) -> bool {
        self.after.get(1).is_some_and(|next| next.kind != Kind::Identifier)
    }

    fn describe_found(&self) -> String {
        let Some(found) = self.after.iter().find(|token| token.start < token.end) else {
            return "the end of the file".to_owned();
        };
        match found.kind {
            Kind::String | Kind::FormatStart => "a string".to_owned(),
            Kind::MacroCall => "a macro call".to_owned(),
            Kind::MetaBlock => "`@`".to_owned(),
            kind if kind.is_keyword() => format!("the keyword `{}`", found.text(self.text)),
            _ => format!("`{}`", found.text(self.text)),
        }
    }

    fn describe_expected(&self) -> Option<String> {
        let construct = match (self.expects("return"), self.expects("number"), self.expects("any")) {
            _ if self.expects("struct") => Some("a statement or an item"),
            (true, ..) => Some("an expression"),
            (_, true, _) if self.expects("_") => Some("a pattern"),
            (_, true, _) if !self.expects("name") => Some("a literal"),
            (.., true) => Some("a type"),
            _ => None,
        };
        construct.map(str::to_owned).or_else(|| self.list_expected())
    }

    fn list_expected(&self) -> Option<String> {
        // After a complete operand, listing the operators is no help, so only the tokens that end it are named.
        let could_extend = self.expects("product operator") || self.expects("@") || self.expects("::");
        let mut names: Vec<&str> = vec![];
        for (terminal, name) in NAMED {
            let extends = match terminal {
                "(" | "{" => could_extend && self.expects("|"),
                "=" => self.expects("compound assignment"),
                ":" => self.expects("@") || (self.expects("product operator") && self.expects(")")),
                _ => false,
            };
            if self.expects(terminal) && !extends && !names.contains(&name) {
                names.push(name);
            }
        }
        let (last, others) = names.split_last()?;
        Some(if others.is_empty() { (*last).to_owned() } else { format!("{} or {last}", others.join(", ")) })
    }
}
