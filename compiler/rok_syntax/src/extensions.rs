//! The syntax that a package adds to the language: operators made of ASCII signs (6.7) and literals (6.5).

use std::fmt;

use rok_diagnostics::FileId;
use smol_str::SmolStr;

use crate::errors::Reporter;
use crate::token::{Kind, Token};
use crate::{MAX_NESTING, ast, lexer, literals};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extensions {
    /// Those that the lexer would otherwise split.
    pub operators: Vec<SmolStr>,
    /// Those whose form is [`LiteralForm::Custom`].
    pub literals: Vec<LiteralPattern>,
}

impl Extensions {
    pub const NONE: &Extensions = &Extensions { operators: vec![], literals: vec![] };
}

/// The pattern of `#[literal(..)]`. It is displayed in one spelling, however it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LiteralPattern(pub(crate) Vec<Element>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Element {
    Token(SmolStr),
    /// `expr`, `number`, `string` or `ident`.
    Capture(SmolStr),
    Optional(Vec<Element>),
    Repeated {
        body: Vec<Element>,
        separator: Option<SmolStr>,
        may_be_empty: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LiteralForm {
    List,
    Dict,
    Set,
    Range {
        has_start: bool,
        has_end: bool,
        is_inclusive: bool,
    },
    /// `number "suffix"`
    Suffix(SmolStr),
    /// Any other that starts with a quoted token.
    Custom,
}

type Parse<T> = Result<T, &'static str>;

impl LiteralPattern {
    /// Reads the arguments of `#[literal(..)]`: the pattern and its priority. The error says what is wrong.
    pub fn parse(text: &str) -> Parse<(LiteralPattern, i32)> {
        let mut parser = Parser { text, tokens: tokens_of(text).ok_or(MALFORMED)?, position: 0 };
        let pattern = LiteralPattern(parser.sequence(0)?);
        let rest: String = parser.tokens[parser.position..].iter().map(|token| token.text(text)).collect();
        let priority = match rest.as_str() {
            "" | "," => 0,
            _ => rest.strip_prefix(",priority=").and_then(|it| it.parse().ok()).ok_or(MALFORMED)?,
        };
        if pattern.to_string() == r#""(" expr "," {expr} % "," * ")""# {
            return Err("tuples are the language's own");
        }
        let starts_with_token = matches!(pattern.0[0], Element::Token(_));
        if pattern.form() == LiteralForm::Custom && !starts_with_token {
            return Err(
                "a pattern starts with a quoted token, unless it is a range or a number with a suffix",
            );
        }
        Ok((pattern, priority))
    }

    pub fn form(&self) -> LiteralForm {
        let range =
            |has_start, has_end, is_inclusive| LiteralForm::Range { has_start, has_end, is_inclusive };
        if let [Element::Capture(number), Element::Token(suffix)] = &self.0[..]
            && number == "number"
            && lexer::identifier::length(suffix) == suffix.len()
        {
            return LiteralForm::Suffix(suffix.clone());
        }
        match self.to_string().replace(r#"% "," +"#, r#"% "," *"#).as_str() {
            r#""[" {expr} % "," * "]""# => LiteralForm::List,
            r#""{" {expr ":" expr} % "," * "}""# => LiteralForm::Dict,
            r#""{" {expr} % "," * "}""# => LiteralForm::Set,
            r#"expr ".." expr"# => range(true, true, false),
            r#"expr "..=" expr"# => range(true, true, true),
            r#"expr "..""# => range(true, false, false),
            r#"".." expr"# => range(false, true, false),
            r#""..=" expr"# => range(false, true, true),
            r#""..""# => range(false, false, false),
            _ => LiteralForm::Custom,
        }
    }

    /// For each argument that the handler gets, whether it is a repetition.
    pub fn arguments(&self) -> Vec<bool> {
        arguments(&self.0)
    }
}

pub(crate) fn arguments(elements: &[Element]) -> Vec<bool> {
    let of_element = |element: &Element| match element {
        Element::Token(_) => vec![],
        Element::Capture(_) => vec![false],
        Element::Optional(body) => vec![false; arguments(body).len()],
        Element::Repeated { body, .. } => vec![true; arguments(body).len().min(1)],
    };
    elements.iter().flat_map(of_element).collect()
}

impl fmt::Display for LiteralPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&spelling(&self.0))
    }
}

fn spelling(elements: &[Element]) -> String {
    let spell = |element: &Element| match element {
        Element::Token(token) => format!("{:?}", token.as_str()),
        Element::Capture(word) => word.to_string(),
        Element::Optional(body) => format!("{{{}}} ?", spelling(body)),
        Element::Repeated { body, separator, may_be_empty } => {
            let separator = separator.as_ref().map(|it| format!(" % {:?}", it.as_str())).unwrap_or_default();
            format!("{{{}}}{separator} {}", spelling(body), if *may_be_empty { "*" } else { "+" })
        }
    };
    elements.iter().map(spell).collect::<Vec<_>>().join(" ")
}

const MALFORMED: &str = "a pattern holds quoted tokens, `expr`, `number`, `string`, `ident` and groups, and then `, priority = N`";

/// Absent after a lexical error.
fn tokens_of(text: &str) -> Option<Vec<Token>> {
    let mut reporter = Reporter::new(FileId::default());
    let mut tokens = lexer::lex(text, &mut reporter).tokens;
    tokens.pop();
    reporter.finish().is_empty().then_some(tokens)
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    position: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a str {
        self.tokens.get(self.position).map_or("", |token| token.text(self.text))
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.peek() == text;
        self.position += usize::from(is_there);
        is_there
    }

    fn sequence(&mut self, depth: usize) -> Parse<Vec<Element>> {
        let mut elements = vec![];
        while !matches!(self.peek(), "" | "," | "}" | ")") {
            let body = self.atom(depth)?;
            let separator = if self.eat("%") { Some(self.quoted()?) } else { None };
            let may_be_empty = self.eat("*");
            if may_be_empty || self.eat("+") {
                are_brackets_paired(&body)?;
                elements.push(Element::Repeated { body, separator, may_be_empty });
            } else if separator.is_some() {
                return Err("`*` or `+` must follow a separator");
            } else if self.eat("?") {
                are_brackets_paired(&body)?;
                elements.push(Element::Optional(body));
            } else {
                elements.extend(body);
            }
        }
        are_brackets_paired(&elements)?;
        if elements.is_empty() { Err(MALFORMED) } else { Ok(elements) }
    }

    fn atom(&mut self, depth: usize) -> Parse<Vec<Element>> {
        let word = self.peek();
        if matches!(word, "expr" | "number" | "string" | "ident") && self.eat(word) {
            return Ok(vec![Element::Capture(word.into())]);
        }
        if depth < MAX_NESTING && (self.eat("{") || self.eat("(")) {
            let body = self.sequence(depth + 1)?;
            return if self.eat(if word == "{" { "}" } else { ")" }) { Ok(body) } else { Err(MALFORMED) };
        }
        Ok(vec![Element::Token(self.quoted()?)])
    }

    fn quoted(&mut self) -> Parse<SmolStr> {
        let token = self.tokens.get(self.position).filter(|it| it.kind == Kind::String).ok_or(MALFORMED)?;
        let Ok(ast::Literal::Str(text)) = literals::string(token.text(self.text)) else {
            return Err(MALFORMED);
        };
        self.position += 1;
        match tokens_of(&text).as_deref() {
            Some([only]) if only.text(&text) == text => Ok(text.into()),
            _ => Err("each pair of quotes holds one token"),
        }
    }
}

fn are_brackets_paired(elements: &[Element]) -> Parse<()> {
    const UNPAIRED: &str = "the quoted brackets of a pattern, and of each of its groups, must pair up";
    let mut awaited = vec![];
    for element in elements {
        match element {
            Element::Token(token) => match token.as_str() {
                "(" => awaited.push(")"),
                "[" | "#[" | "#![" => awaited.push("]"),
                "{" => awaited.push("}"),
                closer @ (")" | "]" | "}") if awaited.pop() != Some(closer) => return Err(UNPAIRED),
                _ => {}
            },
            Element::Repeated { separator: Some(separator), .. } => {
                are_brackets_paired(&[Element::Token(separator.clone())])?
            }
            _ => {}
        }
    }
    if awaited.is_empty() { Ok(()) } else { Err(UNPAIRED) }
}
