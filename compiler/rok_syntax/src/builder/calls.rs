//! Calls, their arguments and closures.

use rok_diagnostics::Span;

use super::{Builder, Signature};
use crate::ast::*;
use crate::token::Token;

/// What follows a closure's parameters.
pub(crate) type ClosureRest = (Signature, Expr);

pub(crate) fn argument(mode: ArgumentMode, start: Span, value: Expr) -> Argument {
    Argument { label: ArgumentLabel::Positional, mode, span: start.to(value.span), value }
}

pub(crate) fn named_argument(name: Name, argument: Argument) -> Argument {
    Argument { span: name.span.to(argument.span), label: ArgumentLabel::Named(name), ..argument }
}

pub(crate) fn trailing_argument(closure: Expr) -> Argument {
    Argument { label: ArgumentLabel::Trailing, mode: ArgumentMode::Value, span: closure.span, value: closure }
}

pub(crate) fn closure_parameter(pattern: Pattern, ty: Option<Type>) -> ClosureParameter {
    ClosureParameter { span: pattern.span.to(ty.as_ref().map_or(pattern.span, |ty| ty.span)), pattern, ty }
}

impl Builder<'_> {
    /// A call of a member is a method call, and a trailing closure joins the call before it.
    pub fn call(&mut self, mut callee: Expr, mut arguments: Vec<Argument>, end: u32) -> Expr {
        let span = self.span(callee.span.start, end);
        let is_trailing = matches!(arguments[..], [Argument { label: ArgumentLabel::Trailing, .. }]);
        match &mut callee.kind {
            ExprKind::Call { arguments: earlier, .. } if is_trailing => earlier.append(&mut arguments),
            ExprKind::MethodCall(call) if is_trailing => call.arguments.append(&mut arguments),
            _ => return self.new_call(callee, arguments, span),
        }
        Expr { kind: callee.kind, span }
    }

    fn new_call(&mut self, callee: Expr, arguments: Vec<Argument>, span: Span) -> Expr {
        match callee.kind {
            ExprKind::Field { base, field: Field::Named(name), optional } => {
                let call =
                    MethodCall { receiver: *base, optional, name, generic_arguments: vec![], arguments };
                // A method call counts once towards `MAX_CHAIN`, not as a field and a call.
                if let Some((_, length)) = self.chains.iter_mut().rfind(|(start, _)| *start <= span.start) {
                    *length = length.saturating_sub(1);
                }
                self.link(ExprKind::MethodCall(Box::new(call)), span)
            }
            _ => self.link(ExprKind::Call { callee: Box::new(callee), arguments }, span),
        }
    }

    pub fn assigned_argument(&mut self, name: Name, mut value: Expr) -> Argument {
        if !matches!(name.text.as_str(), "attributes" | "regions") {
            self.misplaced(
                name.span,
                "a named argument has `:`, not `=`",
                &format!("write `{}: value`", name.text),
            );
            return named_argument(name, argument(ArgumentMode::Value, value.span, value));
        }
        if matches!(&value.kind, ExprKind::Block { label: None, block } if block.statements.is_empty() && block.tail.is_none())
        {
            value.kind = ExprKind::Dict(vec![]);
        }
        Argument {
            span: name.span.to(value.span),
            label: ArgumentLabel::Assigned(name),
            mode: ArgumentMode::Value,
            value,
        }
    }

    pub fn coroutine(&self, words: Token) -> Coroutine {
        match self.text(words) {
            "yield" => Coroutine::Generator,
            "async" => Coroutine::Future,
            _ => Coroutine::Stream,
        }
    }

    pub fn closure(
        &mut self,
        coroutine: Option<Token>,
        captures: Vec<Capture>,
        parameters: Vec<ClosureParameter>,
        (Signature { throws, result }, body): ClosureRest,
    ) -> ExprKind {
        self.reject_rethrows(throws.as_ref());
        let coroutine = coroutine.map(|words| self.coroutine(words));
        ExprKind::Closure(Box::new(Closure { coroutine, captures, parameters, throws, result, body }))
    }
}
