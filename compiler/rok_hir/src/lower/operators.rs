//! Unary and binary operators. Those with no built-in meaning become calls of trait methods.

use rok_diagnostics::Span;
use rok_syntax::ast::{self, ExprKind as Written};

use super::Lowerer;
use super::expressions::binary_op;
use crate::extensions::{self, Fixity};
use crate::{
    Argument, Block, DefId, Expr, ExprId, ExprKind, GenericArgs, Local, Member, Name, Path, PathRoot,
    Pattern, PatternKind, Statement, UnaryOp, codes, infix_method, prefix_method,
};

impl<'db> Lowerer<'db> {
    pub fn unary(&mut self, op: ast::UnaryOp, operand: &ast::Expr, span: Span) -> ExprKind {
        let operand = self.expr(operand);
        let (fixity, token) = match op {
            ast::UnaryOp::Negate => return ExprKind::Unary(UnaryOp::Negate, operand),
            ast::UnaryOp::Not => return ExprKind::Unary(UnaryOp::Not, operand),
            ast::UnaryOp::BitNot => return ExprKind::Unary(UnaryOp::BitNot, operand),
            ast::UnaryOp::SquareRoot => {
                return self.library_operator(
                    prefix_method(self.db, op.symbol()),
                    op.symbol(),
                    &[operand],
                    span,
                );
            }
            ast::UnaryOp::Prefix(token) => (Fixity::Prefix, token),
            ast::UnaryOp::Postfix(token) => (Fixity::Postfix, token),
        };
        self.extension(fixity, token)
            .map_or(ExprKind::Error, |(_, method)| self.operator_call(method, &[operand], token))
    }

    pub fn binary_chain(
        &mut self,
        op: ast::Operator,
        left: &ast::Expr,
        right: &ast::Expr,
        span: Span,
    ) -> ExprId {
        let (mut operands, mut operators) = (vec![], vec![]);
        flatten(left, &mut operands, &mut operators);
        operators.push(op);
        flatten(right, &mut operands, &mut operators);
        if operators.iter().any(|op| op.kind == ast::BinaryOp::Extension) {
            return self.regroup(&operands, &operators);
        }
        self.as_parsed(op, [left, right], span)
    }

    fn as_parsed(&mut self, op: ast::Operator, operands: [&ast::Expr; 2], span: Span) -> ExprId {
        let [left, right] = operands.map(|operand| match &operand.kind {
            Written::Binary { op, left, right } => self.as_parsed(*op, [left, right], operand.span),
            _ => self.expr(operand),
        });
        let kind = self.binary(op, left, right);
        self.add(kind, span)
    }

    /// Groups a chain by precedence, which the parser does not know of an extension operator.
    fn regroup(&mut self, operands: &[&ast::Expr], operators: &[ast::Operator]) -> ExprId {
        let [coalescing, comparing] = ["??", "=="].map(|token| Fixity::Infix.level_of(token));
        // Each waits for its right operand, and has its level and its left operand.
        let mut waiting: Vec<(ast::Operator, Option<usize>, ExprId, Span)> = vec![];
        let (mut value, mut span) = (self.expr(operands[0]), operands[0].span);
        for next in operators.iter().zip(&operands[1..]).map(Some).chain([None]) {
            let level = next.and_then(|(op, _)| match op.kind {
                ast::BinaryOp::Extension => {
                    extensions::operator(self.db, Fixity::Infix, self.text_at(op.span), self.item)
                        .map(|it| it.0.level)
                }
                kind => Fixity::Infix.level_of(kind.symbol()),
            });
            let binds_first = |earlier| earlier > level || (earlier == level && level != coalescing);
            while let Some((op, earlier, left, start)) = waiting.pop_if(|it| binds_first(it.1)) {
                if earlier == level && level == comparing {
                    self.error(
                        rok_syntax::codes::CHAINED_COMPARISON,
                        op.span,
                        "comparisons cannot be chained",
                        "write `a < b && b < c`",
                    );
                }
                let kind = self.binary(op, left, value);
                span = start.to(span);
                value = self.add(kind, span);
            }
            if let Some((op, operand)) = next {
                waiting.push((*op, level, value, span));
                (value, span) = (self.expr(operand), operand.span);
            }
        }
        value
    }

    fn binary(&mut self, op: ast::Operator, left: ExprId, right: ExprId) -> ExprKind {
        match binary_op(op.kind) {
            Some(kind) if op.broadcast => ExprKind::Broadcast(kind, left, right),
            Some(kind) => ExprKind::Binary(kind, left, right),
            None if op.kind == ast::BinaryOp::Coalesce => ExprKind::Coalesce(left, right),
            None if op.kind == ast::BinaryOp::Extension => match self.extension(Fixity::Infix, op.span) {
                Some((operator, method)) if operator.is_swapped => {
                    self.swapped_call(method, left, right, op.span)
                }
                Some((_, method)) => self.operator_call(method, &[left, right], op.span),
                None => ExprKind::Error,
            },
            None if matches!(op.kind, ast::BinaryOp::In | ast::BinaryOp::NotIn)
                && let Some(method) = infix_method(self.db, op.kind.symbol()) =>
            {
                self.swapped_call(method, left, right, op.span)
            }
            None => {
                let token = spelling(op);
                self.library_operator(infix_method(self.db, &token), &token, &[left, right], op.span)
            }
        }
    }

    /// `item ∈ set` is a method of the set, and still evaluates the item first.
    fn swapped_call(&mut self, method: DefId, item: ExprId, set: ExprId, span: Span) -> ExprKind {
        let site = self.exprs[item].site;
        // A literal has no effects to order, and takes its type from the set.
        if matches!(self.exprs[item].kind, ExprKind::Literal(_)) {
            return self.operator_call(method, &[set, item], span);
        }
        let local = self.locals.all.alloc(Local { name: Name::new("_item"), site });
        let pattern =
            self.patterns.alloc(Pattern { kind: PatternKind::Binding { local, inner: None }, site });
        let kept = self.exprs.alloc(Expr { kind: ExprKind::Local(local), site });
        let call = self.operator_call(method, &[set, kept], span);
        let statements = vec![Statement::Let { pattern, ty: None, value: item, otherwise: None }];
        ExprKind::Block(Block { label: None, is_unsafe: false, statements, tail: Some(self.add(call, span)) })
    }

    /// An operator with no built-in meaning is a call of the trait method that is marked with its token.
    fn library_operator(
        &mut self,
        method: Option<DefId>,
        token: &str,
        operands: &[ExprId],
        span: Span,
    ) -> ExprKind {
        let Some(method) = method else {
            self.unsupported(span, format!("the operator `{token}`"));
            return ExprKind::Error;
        };
        self.operator_call(method, operands, span)
    }

    fn operator_call(&mut self, method: DefId, operands: &[ExprId], span: Span) -> ExprKind {
        let Some(owner) = method.parent(self.db) else { return ExprKind::Error };
        let site = self.site(span);
        let members = vec![Member { name: method.name(self.db), args: GenericArgs::default(), site }];
        let path = Path { root: PathRoot::Def(owner), args: GenericArgs::default(), members, site };
        let args =
            operands.iter().map(|&value| Argument { name: None, is_ref: false, is_trailing: false, value });
        ExprKind::Call { callee: self.add(ExprKind::Path(path), span), args: args.collect() }
    }

    pub fn text_at(&self, span: Span) -> &'db str {
        let text = self.constant.map_or(self.source.syntax.file_text(), |it| it.value.file_text());
        text.get(span.start as usize..span.end as usize).unwrap_or("")
    }

    /// Reports an operator that is not registered.
    fn extension(&mut self, fixity: Fixity, span: Span) -> Option<(extensions::Operator, DefId)> {
        let (token, word) = (self.text_at(span), fixity.word());
        let found = extensions::operator(self.db, fixity, token, self.item);
        if found.is_none() {
            let help = format!(
                "put `#[{word}(\"{token}\", like = ..)]` on a method of a trait that is visible here"
            );
            self.error(
                codes::REGISTRATION,
                span,
                format!("`{token}` is not a registered {word} operator"),
                help,
            );
        }
        found
    }
}

/// Adds the operands of a tree of binary operators, and the operators between them.
fn flatten<'a>(expr: &'a ast::Expr, operands: &mut Vec<&'a ast::Expr>, operators: &mut Vec<ast::Operator>) {
    let Written::Binary { op, left, right } = &expr.kind else { return operands.push(expr) };
    flatten(left, operands, operators);
    operators.push(*op);
    flatten(right, operands, operators);
}

pub(super) fn spelling(op: ast::Operator) -> String {
    format!("{}{}", if op.broadcast { "." } else { "" }, op.kind.symbol())
}
