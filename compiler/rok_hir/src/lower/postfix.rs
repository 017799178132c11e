//! Fields, calls, indices and slices, and the `?.` chains that they form.

use rok_syntax::ast::{self, ArgumentLabel, ArgumentMode, ExprKind as Written};

use super::Lowerer;
use super::expressions::literal_name;
use crate::{Argument, ExprId, ExprKind, Name};

impl Lowerer<'_> {
    pub fn postfix_chain(&mut self, expr: &ast::Expr) -> ExprId {
        let mut is_optional = false;
        let chain = self.postfix(expr, &mut is_optional);
        if is_optional { self.add(ExprKind::OptionalChain(chain), expr.span) } else { chain }
    }

    /// Sets `is_optional` if there is a `?.` in the chain.
    fn postfix(&mut self, expr: &ast::Expr, is_optional: &mut bool) -> ExprId {
        let kind = match &expr.kind {
            Written::Field { base, field, optional } => {
                let (name, span) = match field {
                    ast::Field::Named(name) => (name.into(), name.span),
                    ast::Field::Position { index, span } => (Name::new(&index.to_string()), *span),
                };
                ExprKind::Field {
                    base: self.link(base, *optional, is_optional),
                    name,
                    name_site: self.site(span),
                }
            }
            Written::Call { callee, arguments } if literal_name(callee).is_none() => {
                ExprKind::Call { callee: self.postfix(callee, is_optional), args: self.arguments(arguments) }
            }
            Written::MethodCall(call) => ExprKind::MethodCall {
                receiver: self.link(&call.receiver, call.optional, is_optional),
                name: (&call.name).into(),
                name_site: self.site(call.name.span),
                generic_args: self.generic_args(&call.generic_arguments),
                args: self.arguments(&call.arguments),
            },
            Written::Index { base, indices } if let Some([start, step]) = self.start_and_step(indices) => {
                ExprKind::Slice {
                    base: self.postfix(base, is_optional),
                    start: Some(self.expr(&start)),
                    end: None,
                    step: Some(self.expr(&step)),
                }
            }
            Written::Index { base, indices } => {
                ExprKind::Index { base: self.postfix(base, is_optional), index: self.index(indices, expr) }
            }
            Written::Slice { base, start, end, step } => ExprKind::Slice {
                base: self.postfix(base, is_optional),
                start: self.optional_expr(start.as_deref()),
                end: self.optional_expr(end.as_deref()),
                step: self.optional_expr(step.as_deref()),
            },
            _ => return self.expr(expr),
        };
        self.add(kind, expr.span)
    }

    fn link(&mut self, base: &ast::Expr, has_question_mark: bool, is_optional: &mut bool) -> ExprId {
        let value = self.postfix(base, is_optional);
        *is_optional |= has_question_mark;
        if has_question_mark { self.add(ExprKind::ChainLink(value), base.span) } else { value }
    }

    /// `xs[start::step]` parses as a path, and is a slice if `start` is a variable.
    fn start_and_step(&self, indices: &[ast::Expr]) -> Option<[ast::Expr; 2]> {
        let [ast::Expr { kind: Written::Path(path), .. }] = indices else { return None };
        let [start, step] = &path.segments[..] else { return None };
        self.local(&start.name)?;
        Some([start, step].map(|it| ast::Expr { kind: Written::Path(it.name.clone().into()), span: it.span }))
    }

    fn index(&mut self, indices: &[ast::Expr], whole: &ast::Expr) -> ExprId {
        if let [only] = indices {
            return self.expr(only);
        }
        let span = indices.iter().map(|index| index.span).reduce(|all, span| all.to(span));
        let elements = indices.iter().map(|index| self.expr(index)).collect();
        self.add(ExprKind::Tuple(elements), span.unwrap_or(whole.span))
    }

    pub fn broadcast_call(&mut self, callee: &ast::Expr, arguments: &[ast::Argument]) -> ExprKind {
        let is_plain =
            |it: &&ast::Argument| it.label == ArgumentLabel::Positional && it.mode == ArgumentMode::Value;
        if let Some(argument) = arguments.iter().find(|it| !is_plain(it)) {
            self.unsupported(argument.span, "named, `ref` and spread arguments in a broadcast call");
        }
        ExprKind::BroadcastCall {
            callee: self.expr(callee),
            args: arguments.iter().map(|it| self.expr(&it.value)).collect(),
        }
    }

    fn arguments(&mut self, arguments: &[ast::Argument]) -> Vec<Argument> {
        arguments.iter().map(|argument| self.argument(argument)).collect()
    }

    fn argument(&mut self, argument: &ast::Argument) -> Argument {
        let name = match &argument.label {
            ArgumentLabel::Named(name) | ArgumentLabel::Assigned(name) => {
                Some((name.into(), self.site(name.span)))
            }
            ArgumentLabel::Positional | ArgumentLabel::Trailing => None,
        };
        let value = match argument.mode {
            ArgumentMode::Spread => self.spread(&argument.value, argument.span),
            ArgumentMode::Value | ArgumentMode::Ref => self.expr(&argument.value),
        };
        let is_trailing = argument.label == ArgumentLabel::Trailing;
        Argument { name, is_ref: argument.mode == ArgumentMode::Ref, is_trailing, value }
    }
}
