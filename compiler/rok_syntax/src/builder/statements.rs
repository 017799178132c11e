//! Files, blocks and statements, with recovery from a statement that does not parse.

use lalrpop_util::{ErrorRecovery, ParseError};
use rok_diagnostics::{Diagnostic, Span};

use super::{Builder, Prefix};
use crate::ast::{
    Attribute, Block, Expr, ExprKind, Item, ItemKind, Let, Pattern, PatternKind, SourceFile, Stmt, StmtKind,
};
use crate::ast::{Reach, Visibility};
use crate::codes;
use crate::errors::Unexpected;
use crate::token::{Kind, Token};

pub(crate) enum Entry {
    InnerAttribute(Attribute),
    Statement(Stmt),
}

/// What braces enclose, before it is known to be a block or a list of items.
pub(crate) struct Body {
    attributes: Vec<Attribute>,
    statements: Vec<Stmt>,
    span: Span,
}

pub(crate) enum Initializer {
    Missing,
    Value(Expr, Option<Block>),
    Broken(Broken),
}

/// The first unexpected token of a statement.
pub(crate) struct Broken {
    found: Option<Token>,
    expected: Vec<String>,
}

impl Broken {
    pub fn new(recovery: ErrorRecovery<u32, Token, &'static str>) -> Self {
        match recovery.error {
            ParseError::UnrecognizedToken { token: (_, found, _), expected } => {
                Broken { found: Some(found), expected }
            }
            _ => Broken { found: None, expected: vec![] },
        }
    }
}

impl Builder<'_> {
    pub fn source_file(&mut self, entries: Vec<Entry>) -> SourceFile {
        let body = self.split_entries(entries, self.span(0, self.text.len() as u32));
        let attributes = self.documented_inside(0, body.attributes);
        let mut file = SourceFile { attributes, items: vec![], statements: vec![], span: body.span };
        for statement in body.statements {
            match statement.kind {
                StmtKind::Item(item) => file.items.push(*item),
                StmtKind::Expr { expr: Expr { kind: ExprKind::Error, span }, .. } => {
                    file.items.push(error_item(span))
                }
                _ => file.statements.push(statement),
            }
        }
        self.report_unused_docs();
        file
    }

    pub fn body(&mut self, open: Token, entries: Vec<Entry>, close: Token) -> Body {
        self.split_entries(entries, self.span(open.start, close.end))
    }

    fn split_entries(&mut self, entries: Vec<Entry>, span: Span) -> Body {
        let mut body = Body { attributes: vec![], statements: Vec::with_capacity(entries.len()), span };
        for entry in entries {
            match entry {
                Entry::Statement(statement) => body.statements.push(statement),
                Entry::InnerAttribute(attribute) if body.statements.is_empty() => {
                    body.attributes.push(attribute)
                }
                Entry::InnerAttribute(attribute) => self.reject_inner_attribute(&attribute),
            }
        }
        body
    }

    fn reject_inner_attribute(&mut self, attribute: &Attribute) {
        let message = "an inner attribute belongs at the start of a file, a module or a function body";
        self.misplaced(attribute.span, message, "write `#[..]` for an attribute of what follows");
    }

    /// Takes the attributes that a body gives to its item.
    pub(super) fn inner_attributes(&mut self, body: &mut Body) -> Vec<Attribute> {
        self.documented_inside(body.span.start + 1, std::mem::take(&mut body.attributes))
    }

    pub fn block(&mut self, Body { attributes, mut statements, span }: Body) -> Block {
        attributes.iter().for_each(|attribute| self.reject_inner_attribute(attribute));
        let is_tail = |last: &mut Stmt| {
            last.attributes.is_empty() && matches!(last.kind, StmtKind::Expr { discarded: false, .. })
        };
        let tail = match statements.pop_if(is_tail).map(|last| last.kind) {
            Some(StmtKind::Expr { expr, .. }) => Some(Box::new(expr)),
            _ => None,
        };
        Block { statements, tail, span }
    }

    pub(super) fn items(&mut self, body: Body) -> Vec<Item> {
        body.attributes.iter().for_each(|attribute| self.reject_inner_attribute(attribute));
        let item = |statement: Stmt| match statement.kind {
            StmtKind::Item(item) => *item,
            StmtKind::Expr { expr: Expr { kind: ExprKind::Error, .. }, .. } => error_item(statement.span),
            _ => {
                self.misplaced(
                    statement.span,
                    "expected an item, found a statement",
                    "move it into a function",
                );
                error_item(statement.span)
            }
        };
        body.statements.into_iter().map(item).collect()
    }

    fn statement(&mut self, prefix: Prefix, kind: StmtKind, end: Token) -> Entry {
        self.reject_visibility(prefix.visibility, "only items and fields have a visibility");
        Entry::Statement(Stmt {
            attributes: prefix.attributes,
            kind,
            span: self.span(prefix.span.start, end.end),
        })
    }

    pub fn expression_statement(&mut self, prefix: Prefix, expr: Expr, end: Token) -> Entry {
        self.statement(prefix, StmtKind::Expr { expr, discarded: end.kind == Kind::Terminator }, end)
    }

    pub fn let_statement(
        &mut self,
        prefix: Prefix,
        pattern: Pattern,
        initializer: Initializer,
        end: Token,
    ) -> Entry {
        let absent = Expr { kind: ExprKind::Error, span: self.span(pattern.span.end, end.start) };
        let (value, otherwise) = match initializer {
            Initializer::Value(value, otherwise) => (value, otherwise),
            Initializer::Broken(broken) => {
                self.report_broken(&broken, end);
                (absent, None)
            }
            Initializer::Missing => {
                let error = Diagnostic::error(
                    codes::MISSING_INITIALIZER,
                    self.span_of(end),
                    "a `let` needs an initial value",
                );
                let error = error.help("where there is none yet, write `let x: T | none = none;`");
                self.reporter.report_explaining(error, end.end + 1);
                (absent, None)
            }
        };
        let (pattern, ty) = match pattern.kind {
            PatternKind::Typed { pattern, ty } => (*pattern, Some(*ty)),
            _ => (pattern, None),
        };
        self.statement(prefix, StmtKind::Let(Box::new(Let { pattern, ty, value, otherwise })), end)
    }

    /// The result has no `;`, so that as a block's tail it takes whatever type the block needs.
    pub fn broken_statement(&mut self, broken: Broken, end: Token) -> Entry {
        self.report_broken(&broken, end);
        let span = self.span(broken.found.unwrap_or(end).start.min(end.start), end.end);
        let kind = StmtKind::Expr { expr: Expr { kind: ExprKind::Error, span }, discarded: false };
        Entry::Statement(Stmt { attributes: vec![], kind, span })
    }

    fn report_broken(&mut self, broken: &Broken, end: Token) {
        let found = broken.found.unwrap_or(end);
        let nearby = self.tokens.partition_point(|token| token.start < found.start);
        let index = nearby + self.tokens[nearby..].iter().position(|&token| token == found).unwrap_or(0);
        let (before, after) = self.tokens.split_at(index);
        Unexpected { text: self.text, before, after, expected: &broken.expected }
            .report(end.end, self.reporter);
    }
}

fn error_item(span: Span) -> Item {
    let visibility = Visibility { reach: Reach::Private, span: Span { end: span.start, ..span } };
    Item { attributes: vec![], visibility, kind: ItemKind::Error, span }
}
