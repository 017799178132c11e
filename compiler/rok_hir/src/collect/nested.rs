//! Walks a body to take out the items declared in its blocks, and the statements that `cfg` disables.

use rok_diagnostics::Span;
use rok_syntax::ast::{self, ExprKind, ItemKind, StmtKind};

use super::collector::{Collector, Container, Place};
use super::{Scope, StatementLints};
use crate::DefId;
use crate::attributes::Subject;

pub(super) struct BodyWalk<'a, 'db> {
    collector: &'a mut Collector<'db>,
    place: Place,
    base: u32,
    returns_value: bool,
    lints: StatementLints,
}

impl<'a, 'db> BodyWalk<'a, 'db> {
    /// Gives whether the body returns a value with `return`, and the lint levels of its statements.
    pub fn run(
        collector: &'a mut Collector<'db>,
        owner: DefId,
        base: u32,
        item: &mut ItemKind,
    ) -> (bool, StatementLints) {
        let place = Place { parent: owner, block: None, container: Container::Block };
        let mut walk = BodyWalk { collector, place, base, returns_value: false, lints: vec![] };
        match item {
            ItemKind::Function(function) => {
                function.parameters.retain_mut(|it| walk.stays(&mut it.attributes, it.span));
                function.body.iter_mut().for_each(|body| walk.block(body));
            }
            ItemKind::Const(global) | ItemKind::Static(global) => walk.each(&mut global.value),
            _ => {}
        }
        (walk.returns_value, walk.lints)
    }

    fn block(&mut self, block: &mut ast::Block) {
        let outer = self.place;
        if block.statements.iter().any(|statement| matches!(statement.kind, StmtKind::Item(_))) {
            let scopes = self.collector.scopes.entry(outer.parent).or_default();
            self.place.block = Some(scopes.len() as u32);
            let start = block.span.start.saturating_sub(self.base);
            scopes.push(Scope { parent: outer.block, start, ..Scope::default() });
        }
        block.statements.retain_mut(|statement| self.statement(statement));
        self.each(block.tail.as_deref_mut());
        self.place = outer;
    }

    /// Applies the attributes of a part of the body, and says whether `cfg` leaves it in.
    fn stays(&mut self, attributes: &mut Vec<ast::Attribute>, span: Span) -> bool {
        let stays = self.collector.configure(attributes);
        if stays && !attributes.is_empty() {
            let lints = self.collector.read_attributes(attributes, Subject::Other).lints;
            self.lints
                .push((span.start.saturating_sub(self.base)..span.end.saturating_sub(self.base), lints));
        }
        stays
    }

    /// Says whether the statement stays. An item leaves an empty one behind.
    fn statement(&mut self, statement: &mut ast::Stmt) -> bool {
        if !self.stays(&mut statement.attributes, statement.span) {
            return false;
        }
        match &mut statement.kind {
            StmtKind::Let(binding) => {
                self.expr(&mut binding.value);
                binding.otherwise.iter_mut().for_each(|block| self.block(block));
            }
            StmtKind::Expr { expr, .. } => self.expr(expr),
            StmtKind::Item(item) => {
                let empty = ast::Item { attributes: vec![], kind: ItemKind::Error, ..**item };
                self.collector.item(std::mem::replace(item, empty), self.place);
            }
        }
        true
    }

    fn each<'e>(&mut self, exprs: impl IntoIterator<Item = &'e mut ast::Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn expr(&mut self, expr: &mut ast::Expr) {
        match &mut expr.kind {
            ExprKind::FormatString(parts) => self.format(parts),
            ExprKind::Tuple(elements) | ExprKind::List(elements) | ExprKind::Set(elements) => {
                self.each(elements)
            }
            ExprKind::Dict(entries) => self.each(entries.iter_mut().flat_map(|(key, value)| [key, value])),
            ExprKind::Struct(it) => {
                it.fields.retain_mut(|field| self.stays(&mut field.attributes, field.span));
                self.each(it.fields.iter_mut().map(|it| &mut it.value).chain(&mut it.base));
            }
            ExprKind::Paren(value)
            | ExprKind::Repeat { value, .. }
            | ExprKind::Unary { operand: value, .. }
            | ExprKind::Cast { value, .. }
            | ExprKind::Is { value, .. }
            | ExprKind::Field { base: value, .. }
            | ExprKind::Propagate(value)
            | ExprKind::Try { operand: value, .. }
            | ExprKind::Throw(value)
            | ExprKind::Await(value) => self.expr(value),
            ExprKind::Binary { left, right, .. } | ExprKind::Assign { target: left, value: right, .. } => {
                self.each([&mut **left, right]);
            }
            ExprKind::Range { start, end, .. } => {
                self.each([start, end].into_iter().flatten().map(|it| &mut **it))
            }
            ExprKind::Call { callee, arguments } | ExprKind::BroadcastCall { callee, arguments } => {
                self.call(callee, arguments)
            }
            ExprKind::MethodCall(call) => self.call(&mut call.receiver, &mut call.arguments),
            ExprKind::Index { base, indices } => self.each(std::iter::once(&mut **base).chain(indices)),
            ExprKind::Slice { base, start, end, step } => {
                self.expr(base);
                self.each([start, end, step].into_iter().flatten().map(|it| &mut **it));
            }
            ExprKind::Break { value, .. } | ExprKind::Yield(value) => self.each(value.as_deref_mut()),
            ExprKind::Return(value) => {
                self.returns_value |= value.is_some();
                self.each(value.as_deref_mut());
            }
            other => self.control(other),
        }
    }

    fn control(&mut self, expr: &mut ExprKind) {
        match expr {
            ExprKind::Closure(closure) => self.in_own_function(|walk| walk.expr(&mut closure.body)),
            ExprKind::Coroutine { block, .. } => self.in_own_function(|walk| walk.block(block)),
            ExprKind::Block { block, .. } | ExprKind::Unsafe(block) => self.block(block),
            ExprKind::If(it) => {
                self.condition(&mut it.condition);
                self.block(&mut it.then);
                self.each(&mut it.otherwise);
            }
            ExprKind::Match { scrutinee, arms } => {
                self.expr(scrutinee);
                arms.retain_mut(|arm| self.stays(&mut arm.attributes, arm.span));
                self.each(arms.iter_mut().flat_map(|arm| arm.guard.iter_mut().chain([&mut arm.body])));
            }
            ExprKind::Loop(it) => {
                match &mut it.kind {
                    ast::LoopKind::Forever => {}
                    ast::LoopKind::While(condition) => self.condition(condition),
                    ast::LoopKind::For { iterable, .. } => self.expr(iterable),
                }
                self.block(&mut it.body);
            }
            ExprKind::Using { bindings, body } => {
                self.each(bindings.iter_mut().map(|binding| &mut binding.value));
                self.block(body);
            }
            ExprKind::Catch { operand, clauses, finally } => {
                self.expr(operand);
                let blocks = clauses.iter_mut().map(|clause| &mut clause.body).chain(finally.as_deref_mut());
                blocks.for_each(|block| self.block(block));
            }
            _ => {}
        }
    }

    fn in_own_function(&mut self, walk: impl FnOnce(&mut Self)) {
        let returns_value = self.returns_value;
        walk(self);
        self.returns_value = returns_value;
    }

    fn call(&mut self, callee: &mut ast::Expr, arguments: &mut [ast::Argument]) {
        self.expr(callee);
        self.each(arguments.iter_mut().map(|argument| &mut argument.value));
    }

    fn condition(&mut self, condition: &mut ast::Condition) {
        let (ast::Condition::Test(value) | ast::Condition::Let { value, .. }) = condition;
        self.expr(value);
    }

    fn format(&mut self, parts: &mut [ast::FormatPart]) {
        for part in parts {
            let ast::FormatPart::Hole(hole) = part else { continue };
            self.expr(&mut hole.value);
            if let Some(ast::HoleSpec { kind: ast::HoleSpecKind::Dynamic(parts), .. }) = &mut hole.spec {
                self.format(parts);
            }
        }
    }
}
