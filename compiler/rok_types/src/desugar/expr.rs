//! Sends each kind of expression to its desugaring.

use rok_hir::{self as hir, ExprKind as Source};

use super::Desugarer;
use crate::Ty;
use crate::inference::{CallKind, Resolution};
use crate::typed::*;

impl Desugarer<'_> {
    /// An expression, with its coercion.
    pub(super) fn expr(&mut self, id: hir::ExprId) -> ExprId {
        self.at(self.source.exprs[id].site, |this| {
            let value = this.inference.types.get(id).and_then(|ty| this.dispatch(id, *ty));
            let value = value.unwrap_or_else(|| this.failed(id));
            match this.inference.coercions.get(&id) {
                Some(to) => this.coerce(value, *to),
                None => value,
            }
        })
    }

    /// Stands for an expression in error. What is within it is still built, to have its own errors found.
    pub(super) fn failed(&mut self, id: hir::ExprId) -> ExprId {
        self.source.exprs[id].kind.children().into_iter().for_each(|child| _ = self.expr(child));
        self.build.expr(ExprKind::Error, self.inference.ty(id))
    }

    /// A value that may be left out, as that of a `return` may, with `()` in its place.
    pub(super) fn expr_or_unit(&mut self, source: Option<hir::ExprId>, ty: Ty) -> ExprId {
        source.map(|source| self.expr(source)).unwrap_or_else(|| {
            let unit = self.build.unit();
            self.coerce(unit, ty)
        })
    }

    /// The pattern, whose variables belong to the current function or closure.
    pub(super) fn pattern(&mut self, id: hir::PatternId) -> PatternId {
        let Some(&pattern) = self.inference.patterns.get(id) else {
            return self.build.pattern(PatternKind::Error, Ty::error());
        };
        self.declare_variables(pattern);
        pattern
    }

    fn declare_variables(&mut self, pattern: PatternId) {
        let kind = &self.inference.resolved_patterns[pattern].kind;
        if let PatternKind::Binding { local, .. } | PatternKind::Rest { local, .. } = *kind {
            self.frames.declare(local);
        }
        kind.for_each_child(|child| self.declare_variables(child));
    }

    /// `None` where inference failed. Each case finds that out before it builds any part, so none is built twice.
    fn dispatch(&mut self, id: hir::ExprId, ty: Ty) -> Option<ExprId> {
        let resolution = self.inference.resolution(id);
        Some(match self.source.exprs[id].kind {
            Source::Literal(hir::Literal::Wide(digits)) => self.wide_literal(digits, ty),
            Source::Literal(literal) => match Literal::of(literal) {
                Some(literal) => self.build.expr(ExprKind::Literal(literal), ty),
                None => self.build.construct(ty, 0, []),
            },
            Source::Format(ref parts) => self.format(parts),
            Source::Local(local) => self.variable(local, resolution.map(|_| ty))?,
            Source::Path(_) => self.path(resolution?, ty)?,
            Source::Spread(_) | Source::Error => return None,
            Source::Tuple(ref elements) => self.tuple(elements, ty),
            Source::List(ref elements) => self.list(elements, ty)?,
            Source::Choices(_) => {
                let Resolution::Chosen(value) = resolution? else { return None };
                self.expr(value)
            }
            Source::Bytes(ref bytes) => self.byte_string(bytes, ty),
            Source::Repeat { element, .. } => self.repeat(element, resolution?, ty)?,
            Source::Dict(ref entries) => self.dict(entries, ty)?,
            Source::Set(ref elements) => self.set(elements, ty)?,
            Source::Struct { ref fields, base, .. } => {
                let Resolution::Constructor(variant) = resolution? else { return None };
                self.struct_literal(ty, variant, fields.iter().map(|it| (it.name, it.value)), base)?
            }
            Source::Range { start, end, .. } => {
                let bounds = [("start", start), ("end", end)].into_iter();
                self.struct_literal(ty, 0, bounds.filter_map(|it| Some((hir::Name::new(it.0), it.1?))), None)?
            }
            Source::Unary(op, operand) => {
                let operand = self.expr(operand);
                self.unary(id, op, operand)
            }
            Source::Binary(op, left, right) | Source::Broadcast(op, left, right) => {
                let (left, right) = (self.expr(left), self.expr(right));
                self.binary(id, op, left, right)
            }
            Source::Cast(value, _) => {
                let value = self.expr(value);
                match resolution {
                    Some(Resolution::Coercion) => value,
                    Some(_) => self.build.expr(ExprKind::Cast(value), ty),
                    None => self.implicit_call((id, CallKind::Direct), &[value]),
                }
            }
            Source::Is(value, _) => {
                let Resolution::Test(pattern) = resolution? else { return None };
                let value = self.expr(value);
                self.build.expr(ExprKind::Matches { value, pattern }, ty)
            }
            Source::Assign { place, op: None, value } => self.assignment(place, value),
            Source::Assign { place, op: Some(op), value } => self.compound_assignment(id, place, op, value),
            Source::Field { base, name, .. } if resolution == Some(Resolution::DynamicField) => {
                let (value, module) = (self.expr(base), self.build.site.def.module(self.db).path(self.db));
                self.call_lang(
                    hir::LangItem::FieldOfAny,
                    &[Ty::text(name.as_str()), Ty::text(&module)],
                    &[value],
                )
            }
            Source::Field { base, .. } => self.field(base, resolution?)?,
            Source::Index { base, index } => self.index(id, base, index)?,
            Source::Slice { base, start, end, step } => self.slice(id, base, [start, end, step], false)?,
            Source::Call { callee, ref args } => self.call_expr(id, callee, args)?,
            Source::MethodCall { receiver, ref args, .. } => self.method_call(id, receiver, args)?,
            Source::BroadcastCall { callee, ref args } => {
                let values: Vec<_> = [callee].iter().chain(args).map(|arg| self.expr(*arg)).collect();
                self.implicit_call((id, CallKind::Direct), &values)
            }
            Source::Closure(ref closure) => self.closure(closure, ty),
            Source::Coroutine(kind, body) => self.coroutine(kind, body, ty, &[]),
            Source::Await(future) => self.await_value(id, future),
            Source::Yield(value) => self.yield_value(value)?,
            Source::OptionalChain(chain) => self.optional_chain(chain, ty),
            Source::ChainLink(value) => self.chain_link(value)?,
            Source::Coalesce(value, fallback) => self.coalesce(value, fallback, ty)?,
            Source::ReturnNone(value) => self.return_none(value)?,
            Source::Block(ref block) => self.block(block, ty),
            Source::If { condition, then, otherwise } => {
                let (condition, then) = (self.expr(condition), self.expr(then));
                let otherwise = otherwise.map(|otherwise| self.expr(otherwise));
                self.build.if_else(condition, then, otherwise, ty)
            }
            Source::Let { pattern, value } => {
                let (value, pattern) = (self.expr(value), self.pattern(pattern));
                self.build.expr(ExprKind::Matches { value, pattern }, ty)
            }
            Source::Match { scrutinee, ref arms } => {
                let (scrutinee, arms) = (self.expr(scrutinee), self.arms(arms));
                self.build.expr(ExprKind::Match { scrutinee, arms }, ty)
            }
            Source::Loop { label, body } => {
                self.break_types.insert(label, ty);
                let body = self.expr(body);
                self.build.expr(ExprKind::Loop { label, body }, ty)
            }
            Source::While { label, condition, body } => {
                let (condition, body) = (self.expr(condition), self.expr(body));
                self.loop_while(label, condition, body)
            }
            Source::For { label, pattern, is_ref: false, iterable, body, .. } => {
                self.for_loop(id, label, pattern, iterable, body)
            }
            Source::For { label, pattern, is_ref: true, iterable, body, .. } => {
                self.for_ref(id, label, pattern, iterable, body)?
            }
            Source::Break { target, value } => {
                let value = self.break_types.get(&target).copied().map(|ty| self.expr_or_unit(value, ty));
                self.build.break_to(target, value)
            }
            Source::Continue { target } => self.build.expr(ExprKind::Continue { target }, ty),
            Source::Return(value) => {
                let value = self.frames.returned_type().map(|result| self.expr_or_unit(value, result));
                self.leave_with(value)
            }
            Source::Throw(value) => {
                let value = self.expr(value);
                let throw = self.build.expr(ExprKind::Throw(value), ty);
                self.mark_error_exit(throw)
            }
            Source::Try(kind, value) => self.try_expr(kind, value, resolution, ty),
            Source::Catch { body, ref arms, finally } => self.catch(body, arms, finally, resolution, ty),
            Source::Using { pattern, resource, body } => self.using(pattern, resource, body),
        })
    }

    fn path(&mut self, resolution: Resolution, ty: Ty) -> Option<ExprId> {
        let kind = match resolution {
            Resolution::Function(function) => ExprKind::Function(function),
            Resolution::Const(constant) => ExprKind::Const(constant),
            Resolution::Static(def) => ExprKind::Static(def),
            Resolution::TypeConstant(constant) => ExprKind::TypeConstant(constant),
            Resolution::Constructor(variant) => return Some(self.constructor_value(variant, ty)),
            _ => return None,
        };
        Some(self.build.expr(kind, ty))
    }

    pub(super) fn field(&mut self, base: hir::ExprId, resolution: Resolution) -> Option<ExprId> {
        let Resolution::Field(index, ty) = resolution else { return None };
        let base = self.expr(base);
        Some(self.build.field(base, index, ty))
    }
}
