//! Attributes, doc comments and visibility.

use rok_diagnostics::{Diagnostic, Span};

use super::Builder;
use crate::ast::{
    Attribute, AttributeArgument, AttributeInput, Expr, ExprKind, Literal, Name, Reach, Visibility,
};
use crate::codes;
use crate::lexer::identifier;
use crate::token::Token;

pub(crate) enum PrefixPart {
    Attribute(Attribute),
    Visibility(Token),
}

/// What comes before a statement, an item, a field or a variant.
pub(crate) struct Prefix {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    /// From the first token of the prefix to its last. An empty one is at the token after it.
    pub span: Span,
}

struct DocComment {
    token: Token,
    /// For `///`, where the next token starts. For `//!`, where the previous one ends.
    anchor: u32,
    is_used: bool,
}

/// The grammar never sees comments. A construct claims those that are anchored to it.
pub(super) struct DocComments {
    outer: Vec<DocComment>,
    inner: Vec<DocComment>,
}

impl DocComments {
    pub(super) fn new(text: &str, tokens: &[Token], comments: &[Token]) -> Self {
        let mut all = DocComments { outer: vec![], inner: vec![] };
        for &token in comments {
            let (before, after) = tokens.split_at(tokens.partition_point(|other| other.start < token.end));
            let (list, anchor) = match token.text(text).as_bytes() {
                // It is within a template or a macro call, and is read once that is expanded.
                _ if before.last().is_some_and(|around| around.end > token.start) => continue,
                [b'/', b'/', b'/', b'/', ..] | [b'/', b'*', b'*', b'*' | b'/', ..] => continue,
                [b'/', b'/', b'/', ..] | [b'/', b'*', b'*', ..] => {
                    (&mut all.outer, after.first().map_or(u32::MAX, |next| next.start))
                }
                [b'/', _, b'!', ..] => (&mut all.inner, before.last().map_or(0, |previous| previous.end)),
                _ => continue,
            };
            list.push(DocComment { token, anchor, is_used: false });
        }
        all
    }
}

/// Marks the comments that are anchored from `start` to `end` as used, and returns them.
fn claim(comments: &mut [DocComment], start: u32, end: u32) -> Vec<Token> {
    let first = comments.partition_point(|comment| comment.anchor < start);
    let anchored = comments[first..].iter_mut().take_while(|comment| comment.anchor <= end);
    anchored
        .filter_map(|comment| (!std::mem::replace(&mut comment.is_used, true)).then_some(comment.token))
        .collect()
}

fn doc_text(comment: &str) -> String {
    let content = &comment[3..];
    let Some(block) = content.strip_suffix("*/").filter(|_| comment.starts_with("/*")) else {
        return content.strip_prefix(' ').unwrap_or(content).to_owned();
    };
    let mut lines: Vec<&str> = block.trim_end().lines().collect();
    if lines.iter().skip(1).all(|line| line.trim_start().starts_with('*')) {
        lines.iter_mut().skip(1).for_each(|line| *line = &line.trim_start()[1..]);
    }
    let indentation = |line: &&str| line.len() - line.trim_ascii_start().len();
    let common =
        lines.iter().filter(|line| !line.trim_ascii().is_empty()).map(indentation).min().unwrap_or(0);
    let blank_start = usize::from(lines.first().is_some_and(|line| line.trim().is_empty()));
    lines[blank_start..].iter().map(|line| line.get(common..).unwrap_or("")).collect::<Vec<_>>().join("\n")
}

impl Builder<'_> {
    pub fn prefix(&mut self, start: u32, parts: Vec<PrefixPart>, end: u32) -> Prefix {
        let visibility = Visibility { reach: Reach::Private, span: self.span(start, start) };
        let mut prefix = Prefix { attributes: vec![], visibility, span: self.span(start, end) };
        for part in parts {
            match part {
                PrefixPart::Attribute(attribute) => prefix.attributes.push(attribute),
                PrefixPart::Visibility(token) if prefix.visibility.reach != Reach::Private => {
                    self.misplaced(self.span_of(token), "the visibility is given twice", "remove this one");
                }
                PrefixPart::Visibility(token) => prefix.visibility = self.visibility(token),
            }
        }
        prefix
    }

    fn visibility(&self, token: Token) -> Visibility {
        let reach = match self.text(token) {
            "pub" => Reach::Public,
            restricted if restricted.contains("sub") => Reach::Subtree,
            _ => Reach::Package,
        };
        Visibility { reach, span: self.span_of(token) }
    }

    pub(super) fn reject_visibility(&mut self, visibility: Visibility, message: &str) {
        if visibility.reach != Reach::Private {
            self.misplaced(visibility.span, message, "remove `pub`");
        }
    }

    pub fn attribute(&self, path: Vec<Name>, input: Option<AttributeInput>, span: Span) -> Attribute {
        let text = path.iter().map(|name| name.text.as_str()).collect::<Vec<_>>().join("::").into();
        let name =
            Name { text, span: self.span(span.start, path.last().map_or(span.end, |last| last.span.end)) };
        Attribute { name, input: input.unwrap_or(AttributeInput::Empty), span }
    }

    /// A constant such as `i32::MIN`, among an attribute's arguments.
    pub fn attribute_path(&self, path: Vec<Name>) -> Expr {
        let span = path[0].span.to(path[path.len() - 1].span);
        Expr { kind: ExprKind::Path(self.attribute(path, None, span).name.into()), span }
    }

    pub fn builtin_macro(&self, keyword: Token, arguments: Vec<AttributeArgument>, close: Token) -> ExprKind {
        let name = Name {
            text: self.text(keyword)[..identifier::length(self.text(keyword))].into(),
            span: self.span_of(keyword),
        };
        let span = self.span(keyword.start, close.end);
        ExprKind::BuiltinMacro(Box::new(Attribute {
            name,
            input: AttributeInput::Arguments(arguments),
            span,
        }))
    }

    /// The attributes of a prefix, with its doc comments.
    pub(super) fn documented(&mut self, prefix: Prefix) -> Vec<Attribute> {
        let next = self.tokens.get(self.tokens.partition_point(|token| token.start < prefix.span.end));
        let end = next.map_or(prefix.span.end, |token| token.start);
        let comments = claim(&mut self.doc_comments.outer, prefix.span.start, end);
        self.with_docs(prefix.attributes, comments)
    }

    /// The inner attributes of a body that starts at `start`, with its `//!` comments.
    pub(super) fn documented_inside(&mut self, start: u32, attributes: Vec<Attribute>) -> Vec<Attribute> {
        let end = attributes.last().map_or(start, |last| last.span.end + 1);
        let comments = claim(&mut self.doc_comments.inner, start, end);
        self.with_docs(attributes, comments)
    }

    fn with_docs(&self, mut attributes: Vec<Attribute>, comments: Vec<Token>) -> Vec<Attribute> {
        attributes.extend(comments.into_iter().map(|comment| {
            let span = self.span_of(comment);
            let value = Expr { kind: ExprKind::Literal(Literal::Str(doc_text(self.text(comment)))), span };
            Attribute { name: Name { text: "doc".into(), span }, input: AttributeInput::Value(value), span }
        }));
        attributes.sort_by_key(|attribute| attribute.span.start);
        attributes
    }

    pub(super) fn reject_parameter_docs(&mut self, start: u32) {
        if let Some(&comment) = claim(&mut self.doc_comments.outer, start, start).first() {
            let help = "write `//`, or describe it in the function's doc comment";
            self.misplaced(self.span_of(comment), "a parameter cannot have a doc comment", help);
        }
    }

    /// Reports each run of doc comments that nothing has claimed.
    pub(super) fn report_unused_docs(&mut self) {
        let unused = |comments: &[DocComment]| -> Vec<(Token, u32)> {
            let runs = comments.chunk_by(|first, second| first.anchor == second.anchor);
            runs.filter(|run| !run[0].is_used).map(|run| (run[0].token, run[0].anchor)).collect()
        };
        for (comment, _) in unused(&self.doc_comments.inner) {
            let message = "an inner doc comment belongs at the start of a file, a module or a function body";
            self.misplaced(self.span_of(comment), message, "write `///` to document what follows, or `//`");
        }
        for (comment, anchor) in unused(&self.doc_comments.outer) {
            let is_last =
                self.text.get(anchor as usize..).is_none_or(|rest| rest.starts_with(['}', ')', ']']));
            let diagnostic = if is_last { Diagnostic::error } else { Diagnostic::warning };
            let unused = diagnostic(
                codes::UNUSED_DOC_COMMENT,
                self.span_of(comment),
                "this doc comment documents nothing",
            );
            self.reporter.report(unused.help("only items, fields and variants have them: write `//`"));
        }
    }
}
