//! Prints expressions and patterns.

use super::signatures::Printer;
use super::{after, join, list, when};
use crate::*;

pub(super) fn print(types: Printer<'_>, body: &Body) -> String {
    format!(" = {}", BodyPrinter { types, body, depth: 0 }.expr(body.value))
}

#[derive(Clone, Copy)]
struct BodyPrinter<'db> {
    types: Printer<'db>,
    body: &'db Body,
    depth: usize,
}

impl BodyPrinter<'_> {
    fn expr(self, id: ExprId) -> String {
        let expr = |id: &ExprId| self.expr(*id);
        let optional = |id: &Option<ExprId>| after("", id.as_ref(), expr);
        match &self.body.exprs[id].kind {
            ExprKind::Literal(value) => literal(*value),
            ExprKind::Format(parts) => format!("format({})", list(parts, |part| self.format_part(part))),
            ExprKind::Local(local) => self.local(*local),
            ExprKind::Path(path) => self.types.path(path),
            ExprKind::Tuple(elements) => {
                format!("({}{})", list(elements, expr), when(elements.len() == 1, ","))
            }
            ExprKind::List(elements) => format!("[{}]", list(elements, expr)),
            ExprKind::Bytes(bytes) => format!("b\"{}\"", bytes.escape_ascii()),
            ExprKind::Choices(choices) => format!("handled({})", expr(&choices[0].value)),
            ExprKind::Set(elements) => format!("{{{},}}", list(elements, expr)),
            ExprKind::Dict(entries) => {
                format!("{{{}}}", list(entries, |it| format!("{}: {}", expr(&it.0), expr(&it.1))))
            }
            ExprKind::Repeat { element, length } => format!("[{}; {}]", expr(element), self.types.ty(length)),
            ExprKind::Struct { path, fields, base } => {
                let fields = list(fields, |it| format!("{}: {}", it.name, expr(&it.value)));
                format!("{} {{ {fields}{} }}", self.types.path(path), after(", ..", base.as_ref(), expr))
            }
            ExprKind::Spread(value) => format!("..{}", expr(value)),
            ExprKind::Range { start, end, is_inclusive } => {
                format!("({}..{}{})", optional(start), when(*is_inclusive, "="), optional(end))
            }
            ExprKind::Unary(op, operand) => format!("({}{})", op.symbol(), expr(operand)),
            ExprKind::Binary(op, left, right) => format!("({} {} {})", expr(left), op.symbol(), expr(right)),
            ExprKind::Broadcast(op, left, right) => {
                format!("({} .{} {})", expr(left), op.symbol(), expr(right))
            }
            ExprKind::BroadcastCall { callee, args } => format!("{}.({})", expr(callee), list(args, expr)),
            ExprKind::Assign { place, op, value } => {
                format!("{} {}= {}", expr(place), op.map_or("", BinaryOp::symbol), expr(value))
            }
            ExprKind::Cast(value, ty) => format!("({} as {})", expr(value), self.types.ty(ty)),
            ExprKind::Is(value, ty) => format!("({} is {})", expr(value), self.types.ty(ty)),
            ExprKind::Field { base, name, .. } => format!("{}.{name}", expr(base)),
            ExprKind::Index { base, index } => format!("{}[{}]", expr(base), expr(index)),
            ExprKind::Slice { base, start, end, step } => {
                format!("{}[{}]", expr(base), join([start, end, step], ":", optional))
            }
            ExprKind::Call { callee, args } => format!("{}({})", expr(callee), self.arguments(args)),
            ExprKind::MethodCall { receiver, name, generic_args, args, .. } => {
                format!(
                    "{}.{name}{}({})",
                    expr(receiver),
                    self.types.args(generic_args),
                    self.arguments(args)
                )
            }
            ExprKind::Closure(closure) => self.closure(closure),
            ExprKind::OptionalChain(chain) => format!("chain({})", expr(chain)),
            ExprKind::ChainLink(value) => expr(value) + "?",
            ExprKind::Coalesce(left, right) => format!("({} ?? {})", expr(left), expr(right)),
            ExprKind::ReturnNone(value) => format!("({}?)", expr(value)),
            other => self.control(other),
        }
    }

    fn control(self, kind: &ExprKind) -> String {
        let expr = |id: &ExprId| self.expr(*id);
        let operand = |id: &Option<ExprId>| after(" ", id.as_ref(), expr);
        match kind {
            ExprKind::Block(block) => self.block(block),
            ExprKind::If { condition, then, otherwise } => {
                format!("if {} {}{}", expr(condition), expr(then), after(" else ", otherwise.as_ref(), expr))
            }
            ExprKind::Let { pattern, value } => format!("let {} = {}", self.pattern(*pattern), expr(value)),
            ExprKind::Match { scrutinee, arms } => format!("match {} {}", expr(scrutinee), self.arms(arms)),
            ExprKind::Loop { label, body } => format!("'{}: loop {}", label.0, expr(body)),
            ExprKind::While { label, condition, body } => {
                format!("'{}: while {} {}", label.0, expr(condition), expr(body))
            }
            ExprKind::For { label, pattern, is_ref, is_await, iterable, body } => {
                let pattern = format!(
                    "{}{}{}",
                    when(*is_await, "await "),
                    when(*is_ref, "ref "),
                    self.pattern(*pattern)
                );
                format!("'{}: for {pattern} in {} {}", label.0, expr(iterable), expr(body))
            }
            ExprKind::Break { target, value } => format!("break '{}{}", target.0, operand(value)),
            ExprKind::Continue { target } => format!("continue '{}", target.0),
            ExprKind::Return(value) => format!("return{}", operand(value)),
            ExprKind::Throw(value) => format!("throw {}", expr(value)),
            ExprKind::Try(TryKind::Propagate, value) => format!("(try {})", expr(value)),
            ExprKind::Try(TryKind::OrNone, value) => format!("(try? {})", expr(value)),
            ExprKind::Try(TryKind::OrPanic, value) => format!("(try! {})", expr(value)),
            ExprKind::Catch { body, arms, finally } => {
                format!(
                    "{} catch {}{}",
                    expr(body),
                    self.arms(arms),
                    after(" finally ", finally.as_ref(), expr)
                )
            }
            ExprKind::Using { pattern, resource, body } => {
                format!("using {} = {} {}", self.pattern(*pattern), expr(resource), expr(body))
            }
            ExprKind::Coroutine(kind, body) => format!("{kind:?} ").to_lowercase() + &expr(body),
            ExprKind::Await(value) => format!("(await {})", expr(value)),
            ExprKind::Yield(value) => format!("yield{}", operand(value)),
            _ => "{error}".into(),
        }
    }

    /// Lines between braces, each printed one level deeper.
    fn braced(self, lines: impl FnOnce(Self) -> Vec<String>) -> String {
        let indent = "    ".repeat(self.depth);
        let lines =
            join(lines(Self { depth: self.depth + 1, ..self }), "", |line| format!("\n{indent}    {line}"));
        format!("{{{lines}\n{indent}}}")
    }

    fn block(self, block: &Block) -> String {
        let label = after("'", block.label, |label| format!("{}: ", label.0));
        let contents = self.braced(|inner| {
            let statements = block.statements.iter().map(|statement| inner.statement(statement) + ";");
            statements.chain(block.tail.map(|tail| inner.expr(tail))).collect()
        });
        label + when(block.is_unsafe, "unsafe ") + &contents
    }

    fn statement(self, statement: &Statement) -> String {
        match statement {
            Statement::Expr(value) | Statement::Bare(value) => self.expr(*value),
            Statement::Let { pattern, ty, value, otherwise } => {
                let (ty, otherwise) =
                    (self.types.after_type(": ", ty), after(" else ", *otherwise, |it| self.expr(it)));
                format!("let {}{ty} = {}{otherwise}", self.pattern(*pattern), self.expr(*value))
            }
        }
    }

    fn arms(self, arms: &[Arm]) -> String {
        self.braced(|inner| {
            let guard = |arm: &Arm| after(" if ", arm.guard, |guard| inner.expr(guard));
            arms.iter()
                .map(|it| format!("{}{} => {},", inner.pattern(it.pattern), guard(it), inner.expr(it.body)))
                .collect()
        })
    }

    fn closure(self, closure: &Closure) -> String {
        let captures = join(&closure.ref_captures, "", |it| format!("[ref {}] ", self.local(it.0)));
        let params = list(&closure.params, |it| self.pattern(it.0) + &self.types.after_type(": ", &it.1));
        let result = self.types.throws(&closure.throws) + &self.types.after_type(" -> ", &closure.result);
        format!("{captures}|{params}|{result} {}", self.expr(closure.body))
    }

    fn arguments(self, args: &[Argument]) -> String {
        list(args, |it| {
            after("", it.name, |(name, _)| format!("{name}: "))
                + when(it.is_ref, "ref ")
                + &self.expr(it.value)
        })
    }

    fn format_part(self, part: &FormatPart) -> String {
        match part {
            FormatPart::Text(text) => format!("{text:?}"),
            FormatPart::Hole { value, spec } => {
                self.expr(*value)
                    + &after(": ", spec.as_ref(), |spec| match spec {
                        FormatSpec::Static(spec) => static_spec(spec),
                        FormatSpec::Dynamic { text, .. } => self.expr(*text),
                    })
            }
        }
    }

    fn local(self, local: LocalId) -> String {
        format!("{}%{}", self.body.locals[local].name, local.into_raw())
    }

    fn pattern(self, id: PatternId) -> String {
        match &self.body.patterns[id].kind {
            PatternKind::Wildcard => "_".into(),
            PatternKind::Binding { local, inner } => {
                self.local(*local) + &after(" @ ", *inner, |it| self.pattern(it))
            }
            PatternKind::TypeOrBinding { ty, local } => {
                format!("either({}, {})", self.types.ty(ty), self.local(*local))
            }
            PatternKind::Typed { inner, ty } => format!("{}: {}", self.pattern(*inner), self.types.ty(ty)),
            PatternKind::Literal(value) => literal(*value),
            PatternKind::Range { start, end, is_inclusive } => {
                format!("{}..{}{}", literal(*start), when(*is_inclusive, "="), literal(*end))
            }
            PatternKind::Tuple(elements) => self.positional(elements),
            PatternKind::Path(path) => self.types.path(path),
            PatternKind::TupleStruct(path, elements) => self.types.path(path) + &self.positional(elements),
            PatternKind::Struct { path, fields, has_rest } => {
                let fields = list(fields, |it| format!("{}: {}", it.name, self.pattern(it.pattern)));
                format!("{} {{ {fields}{} }}", self.types.path(path), when(*has_rest, ", .."))
            }
            PatternKind::Or(alternatives) => {
                format!("({})", join(alternatives, " | ", |it| self.pattern(*it)))
            }
            PatternKind::Error => "{error}".into(),
        }
    }

    fn positional(self, positional: &Positional) -> String {
        let mut elements: Vec<String> = positional.elements.iter().map(|it| self.pattern(*it)).collect();
        if let Some((index, local)) = positional.rest {
            elements.insert(index, format!("..{}", after("", local, |it| self.local(it))));
        }
        format!("({})", elements.join(", "))
    }
}

fn literal(literal: Literal) -> String {
    match literal {
        Literal::Integer { value, suffix } => format!("{value}{}", suffix.map_or("", Primitive::name)),
        Literal::Float { text, suffix } => format!("{text}{}", suffix.map_or("", Primitive::name)),
        Literal::Wide(digits) => digits.to_string(),
        Literal::Bool(value) => value.to_string(),
        Literal::Char(value) => format!("{value:?}"),
        Literal::Str(text) => format!("{text:?}"),
        Literal::None => "none".into(),
    }
}

fn static_spec(spec: &StaticSpec) -> String {
    let leading: String = [spec.fill, spec.align, spec.sign].into_iter().flatten().collect();
    let (width, precision) =
        (after("", spec.width, |it| it.to_string()), after(".", spec.precision, |it| it.to_string()));
    let flags = [when(spec.is_alternate, "#"), when(spec.is_zero_padded, "0")].concat();
    format!("\"{leading}{flags}{width}{precision}{}\"", after("", spec.kind, String::from))
}
