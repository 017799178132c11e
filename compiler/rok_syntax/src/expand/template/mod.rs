//! A meta block, read into its rules and template tokens (6.9).

mod body;
mod headers;
mod rules;
mod tokens;

use std::collections::BTreeMap;
use std::ops::Range;

use rok_diagnostics::{Code, Diagnostic, Span};
use smol_str::SmolStr;

use super::matcher::Pattern;
use super::tokens::Tokens;
use super::{MetaBlock, MetaKind};
use crate::retag::Fragment;
use crate::token::Kind;
use crate::{Extensions, MAX_NESTING, codes};

#[derive(Default)]
pub(super) struct Template {
    /// A derive or an attribute has one, with no matcher.
    pub rules: Vec<Rule>,
    /// The kinds of item that `@accept` names, and where it does.
    pub accepted: Option<(Vec<SmolStr>, Span)>,
    /// The arguments of each `@where_all`.
    pub bounds: Vec<Vec<Node>>,
    /// The attributes that it looks for on fields.
    pub field_attributes: Vec<SmolStr>,
}

pub(super) struct Rule {
    pub matcher: Vec<Pattern>,
    /// That of the matcher.
    pub span: Span,
    pub body: Vec<Node>,
}

pub(super) struct Node {
    pub kind: NodeKind,
    pub span: Span,
}

pub(super) enum NodeKind {
    /// Plain rok, which is copied.
    Text,
    /// `pkg` at the start of a path.
    Package,
    Value(Value, Position),
    /// What the header of a generated `impl` or function takes over from the item, with no token to ask for it.
    Inherited(Inherited),
    Block(Control, Vec<Node>),
}

pub(super) enum Control {
    If(Test),
    For(Sequence),
}

pub(super) enum Value {
    Variable(SmolStr),
    /// A name or a string among the parts of a `Concat`.
    Word(SmolStr),
    Concat(Vec<Value>),
    Test(Test),
    SelfType,
    SelfName,
    Field,
    FieldName,
    FieldType,
    FieldDefault,
    VariantName,
    VariantPattern,
    DeriveArguments(SmolStr),
    Item,
    ItemName,
    ItemParameters,
    ItemResult,
    ItemBody,
    AttributeArguments,
}

/// Where a value stands, which decides how it is written.
#[derive(Clone, Copy)]
pub(super) enum Position {
    /// Between tokens of these kinds. `after` is `Error` where it depends on the use.
    Code { before: Kind, after: Kind, is_in_hole: bool },
    /// It is wanted as a string literal.
    Quoted,
    /// Within the text of a string.
    InString,
}

/// `is_continued` says that the template has a list of its own, which this goes to the front of.
#[derive(Clone, Copy)]
pub(super) enum Inherited {
    Generics {
        is_continued: bool,
    },
    Predicates {
        is_continued: bool,
    },
    /// Doc comments, the other attributes and perhaps `pub`.
    Prefix {
        has_visibility: bool,
    },
    Throws,
}

pub(super) enum Test {
    Constant(bool),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
    /// `@if_struct` and the like.
    IsKind(SmolStr),
    /// `is_unit`, `is_tuple` or `is_named`, of the type or of the variant.
    Shape {
        word: SmolStr,
        is_of_variant: bool,
    },
    IsPublic,
    HasDefault,
    HasAttribute(SmolStr),
    HasDeriveAttribute(SmolStr),
}

pub(super) enum Sequence {
    Fields,
    Variants,
    VariantFields,
    Captures(Vec<SmolStr>),
}

type Parse<T> = Result<T, Diagnostic>;

struct Parser<'a> {
    block: &'a MetaBlock,
    tokens: Tokens<'a>,
    template: Template,
    /// The metavariables of the rule that is being read.
    variables: BTreeMap<SmolStr, Fragment>,
    /// By the position of the token that each goes before.
    inherited: BTreeMap<usize, Vec<Inherited>>,
    open_holes: usize,
    depth: usize,
}

impl Template {
    pub fn parse(block: &MetaBlock) -> Parse<Template> {
        let source = &block.file_text[..block.span.end as usize];
        let mut parser = Parser {
            block,
            tokens: Tokens::new(source, block.span.start, Extensions::NONE),
            template: Template { field_attributes: block.field_attributes.clone(), ..Template::default() },
            variables: BTreeMap::new(),
            inherited: BTreeMap::new(),
            open_holes: 0,
            depth: 0,
        };
        // The `{` after `@` and the introducer.
        const OPEN: usize = 2;
        if !parser.tokens.is_balanced || parser.tokens.kind(OPEN) != Kind::OpenBrace {
            return Err(parser.error(
                0..OPEN,
                "this template has a bracket with no partner",
                "add the missing one",
            ));
        }
        if block.kind == MetaKind::Macro {
            parser.rules(OPEN)?;
        } else {
            parser.find_headers(OPEN);
            let body = parser.body(parser.tokens.inside(OPEN))?;
            parser.template.rules.push(Rule { matcher: vec![], span: block.span, body });
        }
        Ok(parser.template)
    }
}

impl Parser<'_> {
    fn place(&self, bytes: Range<u32>) -> Span {
        Span { start: bytes.start, end: bytes.end, ..self.block.span }
    }

    fn span(&self, tokens: Range<usize>) -> Span {
        self.place(self.tokens.bytes(tokens))
    }

    fn error(&self, tokens: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        Diagnostic::error(codes::INVALID_TEMPLATE, self.span(tokens), message).help(help)
    }

    /// What the bracket at `at` encloses, if it is the `wanted` one.
    fn bracket(&self, at: usize, wanted: &str, example: &str) -> Parse<Range<usize>> {
        if self.tokens.text(at) == wanted && self.tokens.kind(at).closer().is_some() {
            return Ok(self.tokens.inside(at));
        }
        Err(self.error(
            at..at + 1,
            format!("expected `{wanted}`"),
            format!("it is written like this: `{example}`"),
        ))
    }

    /// Whether a name directly follows an `@` at `at`. Any other `@` is plain rok, as in the pattern `n @ 1..9`.
    fn is_template_token(&self, at: usize) -> bool {
        let name = self.tokens.get(at + 1);
        self.tokens.kind(at) == Kind::At
            && name.start == self.tokens.get(at).end
            && (name.kind == Kind::Identifier || name.kind.is_keyword())
    }

    fn nested<T>(&mut self, at: usize, inner: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        self.descend(at)?;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    fn descend(&mut self, at: usize) -> Parse<()> {
        self.depth += 1;
        if self.depth <= MAX_NESTING {
            return Ok(());
        }
        let message = format!("this template is nested more than {MAX_NESTING} levels deep");
        Err(Diagnostic::error(Code::LIMIT, self.span(at..at + 1), message)
            .help("move a part into another macro"))
    }
}
