//! Whole bodies, blocks and statements.

use std::borrow::Cow;

use rok_diagnostics::Span;
use rok_syntax::ast::{self, ItemKind, StmtKind};

use super::control::{may_await, may_yield};
use super::names::Rib;
use super::patterns::Refutability;
use super::{Findings, Lowerer};
use crate::collect::{ScopeId, scopes};
use crate::{Block, Body, ExprId, ExprKind, LabelId, Local, LocalId, PatternKind, Role, Statement};

impl Lowerer<'_> {
    pub fn body(mut self) -> (Body, Findings) {
        let source = self.source;
        let (params, value) = match (self.constant, &source.syntax.node.kind) {
            (Some(constant), _) => (vec![], self.expr(&constant.value.node)),
            (None, ItemKind::Function(function)) => self.in_new_scope(|this| this.function_body(function)),
            (None, ItemKind::Const(global) | ItemKind::Static(global)) if let Some(value) = &global.value => {
                (vec![], self.expr(value))
            }
            _ => (vec![], self.missing_body()),
        };
        let has_errors = self.has_errors || source.has_syntax_errors;
        let body = Body {
            exprs: self.exprs,
            patterns: self.patterns,
            locals: self.locals.all,
            params,
            value,
            has_errors,
        };
        (body, self.findings)
    }

    fn missing_body(&mut self) -> ExprId {
        self.has_errors = true;
        self.add(ExprKind::Error, self.source.name_span())
    }

    /// The parameters and the outermost block are one scope.
    fn function_body(&mut self, function: &ast::Function) -> (Vec<LocalId>, ExprId) {
        let params: Vec<_> =
            function.parameters.iter().map(|parameter| self.parameter(&parameter.name)).collect();
        self.declare_parameters(&params);
        let Some(block) = function.body.as_ref().and_then(|block| self.parsed(block)) else {
            return (params, self.missing_body());
        };
        self.jumps.may_return = self.def.role(self.db) != Role::ImplicitMain;
        self.jumps.may_yield = may_yield(function.coroutine);
        self.jumps.may_await = may_await(function.coroutine) || self.def.role(self.db) == Role::ImplicitMain;
        let kind = self.block_contents(&block, None, false);
        (params, self.add(kind, block.span))
    }

    /// The bodies of the compiler's own libraries are parsed only now.
    fn parsed<'a>(&mut self, body: &'a ast::Block) -> Option<Cow<'a, ast::Block>> {
        if !self.def.origin(self.db).ships_with_compiler()
            || !body.statements.is_empty()
            || body.tail.is_some()
        {
            return Some(Cow::Borrowed(body));
        }
        let (body, diagnostics) = rok_syntax::parse_body(body.span, self.source.syntax.file_text());
        for error in diagnostics.into_iter().filter(|it| it.is_error()) {
            self.report(error.map_places(|span| self.site(span)));
        }
        body.map(Cow::Owned)
    }

    fn parameter(&mut self, name: &ast::Name) -> LocalId {
        self.locals.all.alloc(Local { name: name.into(), site: self.site(name.span) })
    }

    pub fn block_expr(&mut self, block: &ast::Block) -> ExprId {
        let kind = self.block(block, None, false);
        self.add(kind, block.span)
    }

    pub fn block(&mut self, block: &ast::Block, label: Option<LabelId>, is_unsafe: bool) -> ExprKind {
        self.in_new_scope(|this| this.block_contents(block, label, is_unsafe))
    }

    fn block_contents(&mut self, block: &ast::Block, label: Option<LabelId>, is_unsafe: bool) -> ExprKind {
        let (outer_block, outer_ribs) = (self.block, self.ribs.len());
        if let Some(item) = block.statements.iter().find(|it| matches!(it.kind, StmtKind::Item(_))) {
            self.enter_items(block.span, item.span);
        }
        let statements = block.statements.iter().filter_map(|statement| self.statement(statement)).collect();
        let tail = self.optional_expr(block.tail.as_deref());
        self.block = outer_block;
        self.ribs.truncate(outer_ribs);
        ExprKind::Block(Block { label, is_unsafe, statements, tail })
    }

    fn enter_items(&mut self, block: Span, first_item: Span) {
        let start = self.site(block).start;
        let scopes = scopes(self.db, self.item);
        let first = scopes.partition_point(|scope| scope.start < start);
        if self.constant.is_some() || scopes.get(first).is_none_or(|scope| scope.start != start) {
            return self.unsupported(first_item, "items in a default value or in a constant inside a type");
        }
        self.block = Some(first as u32);
        let scope = ScopeId { owner: self.item, index: first as u32 };
        self.ribs.push(Rib::Items { scope, depth: self.locals.depth });
    }

    fn statement(&mut self, statement: &ast::Stmt) -> Option<Statement> {
        Some(match &statement.kind {
            StmtKind::Item(_) => return None,
            StmtKind::Let(binding) => self.let_statement(binding),
            StmtKind::Expr { expr, discarded } => match &expr.kind {
                ast::ExprKind::Assign { op: None, target, value }
                    if target.kind == ast::ExprKind::Underscore =>
                {
                    self.discard(target.span, value)
                }
                ast::ExprKind::Call { .. } | ast::ExprKind::MethodCall(_) => Statement::Expr(self.expr(expr)),
                _ if !discarded => Statement::Bare(self.expr(expr)),
                _ => Statement::Expr(self.expr(expr)),
            },
        })
    }

    fn let_statement(&mut self, binding: &ast::Let) -> Statement {
        let ty = self.optional_type(binding.ty.as_ref());
        let value = self.expr(&binding.value);
        let otherwise = binding.otherwise.as_ref().map(|block| self.block_expr(block));
        let is_plain =
            otherwise.is_none() || matches!(binding.pattern.kind, ast::PatternKind::Name(_) if ty.is_some());
        let refutability = if is_plain { Refutability::Irrefutable } else { Refutability::Refutable };
        Statement::Let { pattern: self.pattern(&binding.pattern, refutability), ty, value, otherwise }
    }

    /// `_ = value`
    pub fn discard(&mut self, underscore: Span, value: &ast::Expr) -> Statement {
        let pattern = self.add_pattern(PatternKind::Wildcard, underscore);
        Statement::Let { pattern, ty: None, value: self.expr(value), otherwise: None }
    }
}
