//! Sends each kind of expression to its rule.

use rok_hir::{self as hir, ExprId, ExprKind as Source, Primitive};

use super::obligations::Reason;
use super::scopes::FrameKind;
use super::{Expected, InferenceContext};
use crate::inference::{CallKind, Resolution};
use crate::predicate::{Predicate, TraitRef};
use crate::solve::VariableKind;
use crate::{Instance, Ty, codes};

impl InferenceContext<'_> {
    /// The expectation only guides. The caller coerces the value.
    pub(super) fn infer(&mut self, id: ExprId, expected: Expected) -> Ty {
        let kind = &self.source.exprs[id].kind;
        self.record(id, |this| {
            if this.scopes.kind() == FrameKind::Region {
                this.require_straight_line(kind);
            }
            this.dispatch(id, kind, expected)
        })
    }

    /// Gives the expression the type that `infer` finds.
    pub(super) fn record(&mut self, id: ExprId, infer: impl FnOnce(&mut Self) -> Ty) -> Ty {
        let ty = self.at(self.site_of(id), infer);
        let mut ty = self.resolve(ty);
        if ty.is_oversized() {
            let message = format!("the type of this value has more than {} parts", Ty::MAX_SIZE);
            let error = hir::Diagnostic::error(rok_diagnostics::Code::LIMIT, self.site_of(id), message);
            ty = self.fail(error.help("give a part of it a name, with a struct"));
        }
        self.out.types.insert(id, ty);
        ty
    }

    pub(super) fn value(&mut self, id: ExprId) -> Ty {
        self.infer(id, Expected::Nothing)
    }

    fn dispatch(&mut self, id: ExprId, kind: &Source, expected: Expected) -> Ty {
        match kind {
            Source::Literal(literal) => self.literal(*literal, expected),
            Source::Format(parts) => self.format(parts),
            Source::Local(local) => self.variable(id, *local),
            Source::Path(path) => self.path_value(id, path, expected),
            Source::Tuple(elements) => self.tuple(elements, expected),
            Source::List(elements) => self.list(elements, expected),
            Source::Choices(choices) => self.choose_handler(id, choices, expected),
            Source::Bytes(bytes) => self.byte_string(bytes, expected),
            Source::Repeat { element, length } => self.repeat(id, *element, length, expected),
            Source::Dict(entries) => self.dict(entries, expected),
            Source::Set(elements) => self.set(elements, expected),
            Source::Struct { path, fields, base } => self.struct_literal(id, path, fields, *base, expected),
            Source::Spread(_) => {
                self.fail(self.error(codes::ARGUMENTS, "`..` spreads only among arguments or elements"))
            }
            Source::Range { start, end, is_inclusive } => self.range(*start, *end, *is_inclusive, expected),
            Source::Unary(op, operand) => self.unary(id, *op, *operand),
            Source::Binary(hir::BinaryOp::And, ..) => self.conjunction(id),
            Source::Binary(op, left, right) => self.binary(id, *op, *left, *right),
            Source::Broadcast(op, left, right) => self.broadcast(id, *op, *left, *right),
            Source::BroadcastCall { callee, args } => self.broadcast_call(id, *callee, args, expected),
            Source::Assign { place, op: None, value } => self.assignment(*place, *value),
            Source::Assign { place, op: Some(op), value } => {
                self.compound_assignment(id, *place, *op, *value)
            }
            Source::Cast(value, ty) => self.cast(id, *value, ty),
            Source::Is(value, ty) => self.is(id, *value, ty, false),
            Source::Field { base, name, name_site } => self.field(id, *base, *name, *name_site),
            Source::Index { base, index } => self.index(id, *base, *index),
            Source::Slice { base, start, end, step } => self.slice(id, *base, *start, *end, *step),
            Source::Call { callee, args } => self.call(id, *callee, args, expected),
            Source::MethodCall { receiver, name, name_site, generic_args, args } => {
                let member = hir::Member { name: *name, args: generic_args.clone(), site: *name_site };
                self.method_call(id, *receiver, &member, args, expected)
            }
            Source::Closure(closure) => self.closure(id, closure, expected),
            Source::OptionalChain(chain) => self.optional_chain(*chain),
            Source::ChainLink(value) => self.chain_link(*value),
            Source::Coalesce(value, fallback) => self.coalesce(*value, *fallback, expected),
            Source::ReturnNone(value) => self.return_none(*value),
            Source::Block(block) => {
                self.braces_as_collection(block, expected).unwrap_or_else(|| self.block(block, expected))
            }
            Source::If { condition, then, otherwise } => {
                self.if_else(*condition, *then, *otherwise, expected)
            }
            Source::Let { pattern, value } => self.let_condition(*pattern, *value),
            Source::Match { scrutinee, arms } => self.match_on(*scrutinee, arms, expected),
            Source::Loop { label, body } => self.endless_loop(*label, *body, expected),
            Source::While { label, condition, body } => self.while_loop(*label, *condition, *body),
            Source::For { label, pattern, is_await: true, iterable, body, .. } => {
                self.for_await(id, *label, *pattern, *iterable, *body)
            }
            Source::For { label, pattern, is_ref, iterable, body, .. } => {
                self.for_loop(id, *label, *pattern, *is_ref, *iterable, *body)
            }
            Source::Break { target, value } => self.break_to(*target, *value),
            Source::Continue { .. } => Ty::never(),
            Source::Return(value) => self.return_value(*value),
            Source::Throw(value) => self.throw(*value),
            Source::Try(kind, value) => self.try_expr(id, *kind, *value, expected),
            Source::Catch { body, arms, finally } => self.catch(id, *body, arms, *finally, expected),
            Source::Using { pattern, resource, body } => {
                self.value(*resource);
                let ty = self.known_type(*resource);
                self.pattern(*pattern, ty);
                self.infer(*body, expected)
            }
            Source::Coroutine(kind, body) => self.coroutine(*kind, *body, expected),
            Source::Await(future) => self.await_value(id, *future),
            Source::Yield(value) => self.yield_value(*value),
            Source::Error => Ty::error(),
        }
    }

    fn variable(&mut self, id: ExprId, local: hir::LocalId) -> Ty {
        match self.scopes.narrowed_type(local) {
            Some(narrowed) => self.resolved(id, Resolution::Narrowed, narrowed),
            None => self.out.locals.get(local).copied().unwrap_or_else(Ty::error),
        }
    }

    fn literal(&mut self, literal: hir::Literal, expected: Expected) -> Ty {
        let ty = self.literal_type(literal);
        if let Expected::Type(wanted) = expected
            && self.shallow(wanted).as_primitive().is_some()
        {
            self.unify(ty, wanted);
        }
        ty
    }

    pub(super) fn literal_type(&mut self, literal: hir::Literal) -> Ty {
        let mut number = |suffix: Option<Primitive>, kind| {
            suffix.map_or_else(|| self.solver.table.fresh_of(kind), Ty::primitive)
        };
        match literal {
            hir::Literal::Integer { suffix, .. } => number(suffix, VariableKind::Integer),
            hir::Literal::Wide(_) => number(None, VariableKind::Integer),
            hir::Literal::Float { suffix, .. } => number(suffix, VariableKind::Float),
            hir::Literal::Bool(_) => Ty::bool(),
            hir::Literal::Char(_) => Ty::primitive(Primitive::Char),
            hir::Literal::Str(_) => Ty::str(),
            hir::Literal::None => Ty::none(),
        }
    }

    fn cast(&mut self, id: ExprId, value: ExprId, written: &hir::TypeRef) -> Ty {
        let (from, to) = (self.value(value), self.lower(written));
        if self.solver.big_number(to).is_some() && self.source.is_of_literals(value) && !self.unify(from, to)
        {
            self.default_literal(from);
        }
        if let Source::Literal(hir::Literal::Integer { value: number, .. }) = self.source.exprs[value].kind
            && i32::try_from(number).is_err()
        {
            let wide = if i64::try_from(number).is_ok() { Primitive::I64 } else { Primitive::U64 };
            self.unify(from, Ty::primitive(wide));
        }
        let from = self.progress_on(from);
        if to.is_sum()
            || to.is_any()
            || (from == to && from.as_primitive().is_none_or(|it| it == Primitive::Str))
        {
            let ty = self.coerce(value, to);
            return self.resolved(id, Resolution::Coercion, ty);
        }
        if let Some(def) = crate::lang::lang_member(self.db, hir::LangItem::Cast, "cast")
            .filter(|_| !(self.solver.is_scalar(from) && self.solver.is_scalar(to)))
            && let Some(of_trait) = def.parent(self.db)
            && let args = crate::Tys::new(&[from, to])
            && !from.is_variable()
            && self.solver.may_hold(Predicate::Implements(TraitRef { def: of_trait, args }))
        {
            return self.call_function(
                (id, CallKind::Direct),
                Instance { def, args },
                vec![self.checked(value)],
                Expected::Nothing,
                Reason::Unstated,
            );
        }
        self.resolved(id, Resolution::Builtin, to)
    }
}
