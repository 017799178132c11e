//! Expressions that make values: operators, collections and struct literals.

use rok_diagnostics::Span;
use rok_syntax::ast::{self, ExprKind as Written};

use super::Lowerer;
use super::operators::spelling;
use super::paths::Wanted;
use crate::attributes::signed_literal;
use crate::{BinaryOp, Block, ExprId, ExprKind, FieldInit, codes};

impl Lowerer<'_> {
    pub fn expr(&mut self, expr: &ast::Expr) -> ExprId {
        let kind = match &expr.kind {
            Written::Paren(inner) => return self.expr(inner),
            Written::Call { callee, arguments } if let Some(name) = literal_name(callee) => {
                self.registered_literal(name, arguments, expr.span)
            }
            Written::List(_) | Written::Set(_) | Written::Dict(_) | Written::Range { .. } => {
                let literal = self.value(expr);
                self.builtin_literal(literal, expr.span)
            }
            Written::Field { .. }
            | Written::Call { .. }
            | Written::MethodCall(_)
            | Written::Index { .. }
            | Written::Slice { .. } => {
                return self.postfix_chain(expr);
            }
            Written::Binary { op, left, right } => return self.binary_chain(*op, left, right, expr.span),
            _ => self.value(expr),
        };
        self.add(kind, expr.span)
    }

    pub fn optional_expr(&mut self, expr: Option<&ast::Expr>) -> Option<ExprId> {
        expr.map(|expr| self.expr(expr))
    }

    fn value(&mut self, expr: &ast::Expr) -> ExprKind {
        match &expr.kind {
            _ if let handlers @ [_, ..] = &self.suffix_handlers(expr)[..] => {
                self.suffixed_number(handlers, expr)
            }
            Written::Unary { op, operand } if !self.suffix_handlers(operand).is_empty() => {
                self.unary(*op, operand, expr.span)
            }
            _ if signed_literal(expr).is_some() => self.literal(expr),
            Written::BuiltinMacro(call) => self.builtin_macro(call),
            Written::BroadcastCall { callee, arguments } => self.broadcast_call(callee, arguments),
            Written::FormatString(parts) => self.format(parts),
            Written::Path(path) => self.path_expr(path),
            Written::Underscore => {
                self.error(
                    codes::INVALID_ASSIGNMENT,
                    expr.span,
                    "`_` has no value",
                    "it can only discard one: `_ = f();`",
                );
                ExprKind::Error
            }
            Written::Tuple(elements) => ExprKind::Tuple(self.elements(elements)),
            Written::List(elements) => ExprKind::List(self.elements(elements)),
            Written::Set(elements) => ExprKind::Set(self.elements(elements)),
            Written::Repeat { value, count } => {
                ExprKind::Repeat { element: self.expr(value), length: self.constant(count, Wanted::Constant) }
            }
            Written::Dict(entries) => {
                ExprKind::Dict(entries.iter().map(|it| (self.expr(&it.0), self.expr(&it.1))).collect())
            }
            Written::Struct(literal) => self.struct_literal(literal),
            Written::Unary { op, operand } => self.unary(*op, operand, expr.span),
            Written::Assign { op, target, value } => self.assignment(*op, target, value),
            Written::Range { start, end, inclusive } => ExprKind::Range {
                start: self.optional_expr(start.as_deref()),
                end: self.optional_expr(end.as_deref()),
                is_inclusive: *inclusive,
            },
            Written::Cast { value, ty } => ExprKind::Cast(self.expr(value), self.ty(ty)),
            Written::Is { value, ty } => ExprKind::Is(self.expr(value), self.type_as(ty, Wanted::Shape)),
            _ => self.control(expr),
        }
    }

    fn path_expr(&mut self, path: &ast::Path) -> ExprKind {
        match path.as_name().and_then(|name| self.local(name)) {
            Some(local) => ExprKind::Local(local),
            None => ExprKind::Path(self.path(path, Wanted::Value)),
        }
    }

    /// Among elements, `..value` spreads the value.
    fn elements(&mut self, elements: &[ast::Expr]) -> Vec<ExprId> {
        let lower = |element: &ast::Expr| match &element.kind {
            Written::Range { start: None, end: Some(value), inclusive: false } => {
                self.spread(value, element.span)
            }
            _ => self.expr(element),
        };
        elements.iter().map(lower).collect()
    }

    pub fn spread(&mut self, value: &ast::Expr, span: Span) -> ExprId {
        let value = self.expr(value);
        self.add(ExprKind::Spread(value), span)
    }

    fn struct_literal(&mut self, literal: &ast::StructLiteral) -> ExprKind {
        let path = self.path(&literal.path, Wanted::Shape);
        let field = |field: &ast::FieldValue| FieldInit {
            name: (&field.name).into(),
            name_site: self.site(field.name.span),
            value: self.expr(&field.value),
        };
        let fields = literal.fields.iter().map(field).collect();
        ExprKind::Struct { path, fields, base: self.optional_expr(literal.base.as_ref()) }
    }

    fn assignment(&mut self, op: Option<ast::Operator>, target: &ast::Expr, value: &ast::Expr) -> ExprKind {
        if op.is_none() && target.kind == Written::Underscore {
            let statements = vec![self.discard(target.span, value)];
            return ExprKind::Block(Block { label: None, is_unsafe: false, statements, tail: None });
        }
        let (place, value) = (self.expr(target), self.expr(value));
        if let Some(help) = why_not_a_place(&self.exprs[place].kind) {
            self.error(codes::INVALID_ASSIGNMENT, target.span, "cannot assign to this expression", help);
            return ExprKind::Error;
        }
        match op.map(|op| (op, binary_op(op.kind))) {
            None => ExprKind::Assign { place, op: None, value },
            Some((written, Some(op))) if !written.broadcast => {
                ExprKind::Assign { place, op: Some(op), value }
            }
            Some((written, _)) => {
                self.unsupported(written.span, format!("the operator `{}=`", spelling(written)));
                ExprKind::Error
            }
        }
    }
}

/// The pattern of a registered literal, which the parser has made a call of.
pub(super) fn literal_name(callee: &ast::Expr) -> Option<&ast::Name> {
    let Written::Path(path) = &callee.kind else { return None };
    path.as_name().filter(|name| name.is_of_literal())
}

fn why_not_a_place(target: &ExprKind) -> Option<&'static str> {
    match target {
        ExprKind::Local(_)
        | ExprKind::Path(_)
        | ExprKind::Field { .. }
        | ExprKind::Index { .. }
        | ExprKind::Error => None,
        ExprKind::Tuple(_) => {
            Some("assign to each part on its own, or declare new variables with `let (a, b) = ..`")
        }
        ExprKind::Slice { .. } => Some("assign to the elements of a slice one by one"),
        ExprKind::OptionalChain(_) => Some("test for `none` first, then assign without `?.`"),
        _ => Some("the left side of `=` is a variable, a field or an element"),
    }
}

pub(super) fn binary_op(op: ast::BinaryOp) -> Option<BinaryOp> {
    macro_rules! same_name {
        ($($name:ident)*) => {
            match op { $(ast::BinaryOp::$name => Some(BinaryOp::$name),)* _ => None }
        };
    }
    same_name! {
        Add Subtract Multiply Divide Remainder Modulo BitAnd BitOr BitXor ShiftLeft ShiftRight
        Equal NotEqual Less LessOrEqual Greater GreaterOrEqual And Or
    }
}
