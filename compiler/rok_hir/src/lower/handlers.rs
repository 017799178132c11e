//! Literals that become calls of their handlers (6.5).

use rok_diagnostics::Span;
use rok_syntax::ast::{self, ExprKind as Written, ItemKind};
use rok_syntax::{LiteralForm, LiteralPattern};

use super::{Lowerer, syntax_of};
use crate::extensions::{Handler, literal_handlers};
use crate::marks::suffix_handler;
use crate::{Argument, Choice, DefId, ExprId, ExprKind, GenericArgs, Literal, Name, Path, PathRoot};

impl Lowerer<'_> {
    /// The call that the parser has made of a registered literal, or of a repetition within one.
    pub fn registered_literal(
        &mut self,
        callee: &ast::Name,
        arguments: &[ast::Argument],
        span: Span,
    ) -> ExprKind {
        let operands: Vec<ExprId> = arguments.iter().map(|argument| self.expr(&argument.value)).collect();
        let Ok((pattern, _)) = LiteralPattern::parse(&callee.text) else { return ExprKind::List(operands) };
        let handlers = self.handlers(|it| it.pattern == pattern);
        self.dispatch(&handlers, &operands, None, span)
    }

    /// A list, a dictionary, a set or a range, for which the package may have handlers of its own.
    pub fn builtin_literal(&mut self, literal: ExprKind, span: Span) -> ExprKind {
        let form = match literal {
            ExprKind::List(_) => LiteralForm::List,
            ExprKind::Set(_) => LiteralForm::Set,
            ExprKind::Dict(_) => LiteralForm::Dict,
            ExprKind::Range { start, end, is_inclusive } => {
                LiteralForm::Range { has_start: start.is_some(), has_end: end.is_some(), is_inclusive }
            }
            _ => return literal,
        };
        let handlers = self.handlers(|it| it.form == form);
        let operands = match &literal {
            _ if handlers.is_empty() => return literal,
            ExprKind::Range { .. } => literal.children(),
            ExprKind::Dict(entries) => {
                let pairs =
                    entries.iter().map(|&(key, value)| self.add(ExprKind::Tuple(vec![key, value]), span));
                let pairs = ExprKind::List(pairs.collect());
                vec![self.add(pairs, span)]
            }
            _ => vec![self.add(ExprKind::List(literal.children()), span)],
        };
        let own = self.add(literal, span);
        self.dispatch(&handlers, &operands, Some(own), span)
    }

    /// The handlers of a number's suffix: those of the package, or else that of the library.
    pub fn suffix_handlers(&self, expr: &ast::Expr) -> Vec<Handler> {
        let Written::Literal(
            ast::Literal::Integer { suffix: Some(suffix), .. }
            | ast::Literal::Float { suffix: Some(suffix), .. },
        ) = &expr.kind
        else {
            return vec![];
        };
        if rok_syntax::is_builtin_suffix(suffix) {
            return vec![];
        }
        let own = self.handlers(|it| matches!(&it.form, LiteralForm::Suffix(it) if it == suffix));
        if own.is_empty() { suffix_handler(self.db, suffix).into_iter().cloned().collect() } else { own }
    }

    /// A handler whose parameter is a `str` gets the digits as they are written, however many they are.
    pub fn suffixed_number(&mut self, handlers: &[Handler], expr: &ast::Expr) -> ExprKind {
        let mut number = expr.clone();
        let mut digits = self.text_at(expr.span);
        if let Written::Literal(ast::Literal::Integer { suffix, .. } | ast::Literal::Float { suffix, .. }) =
            &mut number.kind
        {
            digits = &digits[..digits.len() - suffix.take().map_or(0, |suffix| suffix.len())];
        }
        let mut choices = vec![];
        for handler in handlers {
            let parameter = self.last_parameter(handler.def).and_then(|it| it.ty.as_ref());
            let operand = match parameter.map(|ty| &ty.kind) {
                Some(ast::TypeKind::Path(path)) if path.as_name().is_some_and(|name| name.text == "str") => {
                    ExprKind::Literal(Literal::Str(Name::new(&digits.replace('_', ""))))
                }
                _ => self.literal(&number),
            };
            let operand = self.add(operand, expr.span);
            choices.push((Some(handler), self.handler_call(handler, &[operand], expr.span)));
        }
        self.choice(choices, None, expr.span)
    }

    fn handlers(&self, is_wanted: impl Fn(&Handler) -> bool) -> Vec<Handler> {
        literal_handlers(self.db, self.item).filter(|it| is_wanted(it)).cloned().collect()
    }

    fn last_parameter(&self, function: DefId) -> Option<&ast::Parameter> {
        let ItemKind::Function(function) = syntax_of(self.db, function) else { return None };
        function.parameters.last()
    }

    fn dispatch(
        &mut self,
        handlers: &[Handler],
        operands: &[ExprId],
        own: Option<ExprId>,
        span: Span,
    ) -> ExprKind {
        let calls = handlers.iter().map(|it| (Some(it), self.handler_call(it, operands, span))).collect();
        self.choice(calls, own, span)
    }

    /// `own` is what the language itself makes of the literal.
    fn choice(
        &mut self,
        mut calls: Vec<(Option<&Handler>, ExprKind)>,
        own: Option<ExprId>,
        span: Span,
    ) -> ExprKind {
        if own.is_none() && calls.len() <= 1 {
            return calls.pop().map_or(ExprKind::Error, |(_, call)| call);
        }
        let own = own.map(|value| Choice { handler: None, priority: 0, value });
        let handled = calls.into_iter().map(|(handler, call)| Choice {
            handler: handler.map(|it| it.def),
            priority: handler.map_or(0, |it| it.priority),
            value: self.add(call, span),
        });
        ExprKind::Choices(own.into_iter().chain(handled).collect())
    }

    /// The elements of a last repetition are the arguments of a variadic parameter.
    fn handler_call(&mut self, handler: &Handler, operands: &[ExprId], span: Span) -> ExprKind {
        let mut operands = operands.to_vec();
        let is_spread = handler.pattern.arguments().last() == Some(&true)
            && self.last_parameter(handler.def).is_some_and(|it| it.variadic);
        if let Some(elements) = operands.pop_if(|_| is_spread) {
            operands.extend(self.exprs[elements].kind.children());
        }
        self.findings.functions.push(handler.def);
        let (root, site) = (PathRoot::Def(handler.def), self.site(span));
        let path = Path { root, args: GenericArgs::default(), members: vec![], site };
        let args = operands.into_iter().map(|value| Argument {
            name: None,
            is_ref: false,
            is_trailing: false,
            value,
        });
        ExprKind::Call { callee: self.add(ExprKind::Path(path), span), args: args.collect() }
    }
}
