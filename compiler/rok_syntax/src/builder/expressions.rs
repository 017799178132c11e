//! Operators, literals of structs and control flow.

use rok_diagnostics::{Diagnostic, Span};

use super::{Builder, Member};
use crate::ast::*;
use crate::codes;
use crate::errors::habits;
use crate::token::{Kind, Token};

/// One `if` of a chain, without its `else`.
pub(crate) struct Branch {
    start: Span,
    node: Box<If>,
}

impl Branch {
    pub fn new(start: Span, condition: Condition, then: Block) -> Self {
        Branch { start, node: Box::new(If { condition, then, otherwise: None }) }
    }
}

pub(crate) fn path_expression(path: Path) -> Expr {
    Expr { span: path.span, kind: ExprKind::Path(path) }
}

pub(crate) fn block_expression(label: Option<Name>, block: Block) -> Expr {
    Expr { span: block.span, kind: ExprKind::Block { label, block } }
}

pub(crate) fn assignment(target: Expr, op: Option<Operator>, value: Expr) -> Expr {
    let span = target.span.to(value.span);
    Expr { kind: ExprKind::Assign { op, target: Box::new(target), value: Box::new(value) }, span }
}

pub(crate) fn range(start: Option<Expr>, inclusive: bool, end: Option<Expr>) -> ExprKind {
    ExprKind::Range { start: start.map(Box::new), end: end.map(Box::new), inclusive }
}

pub(crate) fn slice(
    base: Expr,
    start: Option<Expr>,
    end: Option<Expr>,
    step: Option<Option<Expr>>,
) -> ExprKind {
    let [start, end, step] = [start, end, step.flatten()].map(|bound| bound.map(Box::new));
    ExprKind::Slice { base: Box::new(base), start, end, step }
}

pub(crate) fn handled(operand: Expr, clauses: Vec<CatchClause>, finally: Option<Block>) -> ExprKind {
    ExprKind::Catch { operand: Box::new(operand), clauses, finally: finally.map(Box::new) }
}

pub(crate) fn field_value(attributes: Vec<Attribute>, name: Name, value: Option<Expr>) -> FieldValue {
    let value = value.unwrap_or_else(|| path_expression(name.clone().into()));
    FieldValue { span: name.span.to(value.span), attributes, name, value }
}

fn binary_op(symbol: &str) -> BinaryOp {
    match symbol {
        "+" => BinaryOp::Add,
        "-" => BinaryOp::Subtract,
        "*" => BinaryOp::Multiply,
        "/" | "÷" => BinaryOp::Divide,
        "%" => BinaryOp::Remainder,
        "%%" => BinaryOp::Modulo,
        "&" => BinaryOp::BitAnd,
        "|" => BinaryOp::BitOr,
        "^" => BinaryOp::BitXor,
        "<<" => BinaryOp::ShiftLeft,
        ">>" => BinaryOp::ShiftRight,
        "==" | "≡" => BinaryOp::Equal,
        "!=" | "≠" => BinaryOp::NotEqual,
        "<" => BinaryOp::Less,
        "<=" | "≤" => BinaryOp::LessOrEqual,
        ">" => BinaryOp::Greater,
        ">=" | "≥" => BinaryOp::GreaterOrEqual,
        "&&" => BinaryOp::And,
        "||" => BinaryOp::Or,
        "×" => BinaryOp::Cross,
        "⋅" => BinaryOp::Dot,
        "∘" => BinaryOp::Compose,
        "∈" => BinaryOp::In,
        "∉" => BinaryOp::NotIn,
        "⊂" => BinaryOp::ProperSubset,
        "⊆" => BinaryOp::Subset,
        "∪" => BinaryOp::Union,
        "∩" => BinaryOp::Intersection,
        _ => BinaryOp::Coalesce,
    }
}

fn is_comparison(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(
        op,
        Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual | In | NotIn | ProperSubset | Subset
    )
}

impl Builder<'_> {
    /// Makes an operator or postfix expression, and counts it towards `MAX_CHAIN`.
    pub fn link(&mut self, kind: ExprKind, span: Span) -> Expr {
        Expr { kind: if self.add_link(span) { kind } else { ExprKind::Error }, span }
    }

    pub fn operator(&self, token: Token) -> Operator {
        let written = self.text(token);
        let written =
            if token.kind == Kind::CompoundAssignment { &written[..written.len() - 1] } else { written };
        let symbol = written.trim_start_matches('.');
        Operator {
            kind: if token.kind == Kind::ExtensionOperator { BinaryOp::Extension } else { binary_op(symbol) },
            broadcast: symbol.len() < written.len(),
            span: self.span_of(token),
        }
    }

    pub fn binary(&mut self, left: Expr, operator: Token, right: Expr) -> Expr {
        let span = left.span.to(right.span);
        self.link(
            ExprKind::Binary { op: self.operator(operator), left: Box::new(left), right: Box::new(right) },
            span,
        )
    }

    pub fn comparison(&mut self, left: Expr, operator: Token, right: Expr) -> Expr {
        let (first, middle) = match &left.kind {
            ExprKind::Binary { op, right: middle, .. } if is_comparison(op.kind) => (*op, middle),
            _ => return self.binary(left, operator, right),
        };
        let span = left.span.to(right.span);
        let is_generic_call =
            (first.kind, self.text(operator)) == (BinaryOp::Less, ">") && middle.span.end == operator.start;
        let error = if is_generic_call {
            habits::TURBOFISH.at(first.span)
        } else {
            Diagnostic::error(
                codes::CHAINED_COMPARISON,
                self.span_of(operator),
                "comparisons cannot be chained",
            )
            .also(first.span, "the first comparison")
            .help("write `a < b && b < c`")
        };
        self.reporter.report(error);
        Expr { kind: ExprKind::Error, span }
    }

    pub fn coalesce(&mut self, earlier: Vec<(Expr, Token)>, last: Expr) -> Expr {
        earlier.into_iter().rfold(last, |right, (left, operator)| self.binary(left, operator, right))
    }

    pub fn unary(&self, operator: Token, operand: Expr) -> Expr {
        let span = self.span(operator.start, operand.span.end);
        let op = match self.text(operator) {
            "await" => return Expr { kind: ExprKind::Await(Box::new(operand)), span },
            "-" => UnaryOp::Negate,
            "!" => UnaryOp::Not,
            "~" => UnaryOp::BitNot,
            "√" => UnaryOp::SquareRoot,
            _ => UnaryOp::Prefix(self.span_of(operator)),
        };
        Expr { kind: ExprKind::Unary { op, operand: Box::new(operand) }, span }
    }

    pub fn parenthesized(&mut self, inner: Expr) -> ExprKind {
        if let ExprKind::Assign { op: Some(op), .. } = &inner.kind {
            self.misplaced(op.span, "a compound assignment has no value", "make it a statement of its own");
        }
        ExprKind::Paren(Box::new(inner))
    }

    pub fn struct_literal(&mut self, path: Path, members: Vec<Member<FieldValue, Expr>>) -> ExprKind {
        let mut literal = StructLiteral { path, fields: Vec::with_capacity(members.len()), base: None };
        for member in members {
            match member {
                Member::Field(field) => literal.fields.push(field),
                Member::Rest(base) if literal.base.is_none() => literal.base = Some(base),
                Member::Rest(extra) => self.misplaced(
                    extra.span,
                    "a struct literal can have only one `..` spread",
                    "remove this one",
                ),
            }
        }
        ExprKind::Struct(Box::new(literal))
    }

    pub fn if_chain(&mut self, branches: Vec<Branch>, otherwise: Option<Block>) -> ExprKind {
        let last = otherwise.map(|block| block_expression(None, block));
        let chain = branches.into_iter().rfold(last, |otherwise, Branch { start, mut node }| {
            let span = start.to(otherwise.as_ref().map_or(node.then.span, |rest| rest.span));
            node.otherwise = otherwise;
            Some(self.link(ExprKind::If(node), span))
        });
        chain.map_or(ExprKind::Error, |first| first.kind)
    }

    pub fn for_loop(&mut self, mode: ForMode, mut pattern: Pattern, iterable: Expr) -> LoopKind {
        if mode == ForMode::Ref && !matches!(pattern.kind, PatternKind::Name(_)) {
            self.misplaced(pattern.span, "`for ref` binds one name", "write `for ref element in items`");
            pattern.kind = PatternKind::Error;
        }
        LoopKind::For { mode, pattern, iterable }
    }

    pub fn try_expression(&self, keyword: Token, operand: Expr) -> ExprKind {
        let kind = match self.text(keyword) {
            "try?" => TryKind::Optional,
            "try!" => TryKind::Panic,
            _ => TryKind::Propagate,
        };
        ExprKind::Try { kind, operand: Box::new(operand) }
    }

    pub fn catch_clause(&self, keyword: Token, pattern: Option<Pattern>, body: Block) -> CatchClause {
        let start = self.span_of(keyword);
        let pattern = pattern.unwrap_or(Pattern { kind: PatternKind::Wildcard, span: start });
        CatchClause { pattern, span: start.to(body.span), body }
    }
}
