//! Sends each kind of expression to its checker.

use rok_hir::{self as hir, ExprKind as Source, Primitive};

use super::frame::FrameKind;
use super::pending::Reason;
use super::{Checker, Expected};
use crate::predicate::{Predicate, TraitRef};
use crate::solve::VariableKind;
use crate::typed::*;
use crate::{Ty, codes};

impl Checker<'_> {
    /// The expectation only guides. The caller converts the value.
    pub(super) fn infer(&mut self, id: hir::ExprId, expected: Expected) -> ExprId {
        let source = self.source;
        let hir::Expr { kind, site } = &source.exprs[id];
        self.at(*site, |checker| {
            if checker.frame().kind == FrameKind::Region {
                checker.require_straight_line(kind);
            }
            let value = checker.dispatch(id, kind, expected);
            checker.within_size_limit(value)
        })
    }

    fn within_size_limit(&mut self, value: ExprId) -> ExprId {
        let ty = self.resolve(self.build.ty(value));
        self.build.exprs[value].ty = ty;
        if !ty.is_oversized() {
            return value;
        }
        let message = format!("the type of this value has more than {} parts", Ty::LARGEST);
        self.fail(
            self.error(rok_diagnostics::Code::LIMIT, message).help("give a part of it a name, with a struct"),
        )
    }

    pub(super) fn value(&mut self, id: hir::ExprId) -> ExprId {
        self.infer(id, Expected::Nothing)
    }

    fn dispatch(&mut self, id: hir::ExprId, kind: &Source, expected: Expected) -> ExprId {
        match kind {
            Source::Literal(literal) => self.literal(*literal, expected),
            Source::Format(parts) => self.format(parts),
            Source::Local(local) => self.variable(*local),
            Source::Path(path) => self.path_value(path, expected),
            Source::Tuple(elements) => self.tuple(elements, expected),
            Source::List(elements) => self.list(elements, expected),
            Source::Bytes(bytes) => self.byte_string(bytes, expected),
            Source::Repeat { element, length } => self.repeat(*element, length, expected),
            Source::Dict(entries) => self.dict(entries, expected),
            Source::Set(elements) => self.set(elements, expected),
            Source::Struct { path, fields, base } => self.struct_literal(path, fields, *base, expected),
            Source::Spread(_) => {
                self.fail(self.error(codes::ARGUMENTS, "`..` spreads only among arguments or elements"))
            }
            Source::Range { start, end, is_inclusive } => self.range(*start, *end, *is_inclusive, expected),
            Source::Unary(op, operand) => self.unary(*op, *operand),
            Source::Binary(hir::BinaryOp::And, ..) => self.conjunction(id),
            Source::Binary(op, left, right) => self.binary(*op, *left, *right),
            Source::Broadcast(op, left, right) => self.broadcast(*op, *left, *right),
            Source::BroadcastCall { callee, args } => self.broadcast_call(*callee, args, expected),
            Source::Assign { place, op: None, value } => self.assignment(*place, *value),
            Source::Assign { place, op: Some(op), value } => self.compound_assignment(*place, *op, *value),
            Source::Cast(value, ty) => self.cast(*value, ty),
            Source::Is(value, ty) => self.is(*value, ty).0,
            Source::Field { base, name, name_site } => self.field(*base, *name, *name_site),
            Source::Index { base, index } => self.index(*base, *index),
            Source::Slice { base, start, end, step } => self.slice(*base, *start, *end, *step),
            Source::Call { callee, args } => self.call(*callee, args, expected),
            Source::MethodCall { receiver, name, name_site, generic_args, args } => {
                let member = hir::Member { name: *name, args: generic_args.clone(), site: *name_site };
                self.method_call(*receiver, &member, args, expected)
            }
            Source::Closure(closure) => self.closure(closure, expected),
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
            Source::For { label, pattern, is_ref, iterable, body } => {
                self.for_loop(*label, *pattern, *is_ref, *iterable, *body)
            }
            Source::Break { target, value } => self.break_to(*target, *value),
            Source::Continue { target } => {
                self.build.expr(ExprKind::Continue { target: *target }, Ty::never())
            }
            Source::Return(value) => self.return_value(*value),
            Source::Throw(value) => self.throw(*value),
            Source::Try(kind, value) => self.try_expr(*kind, *value, expected),
            Source::Catch { body, arms, finally } => self.catch(*body, arms, *finally, expected),
            Source::Using { pattern, resource, body } => self.using(*pattern, *resource, *body, expected),
            Source::Generator(body) => self.generator(*body, expected, vec![]),
            Source::Yield(value) => self.yield_value(*value),
            Source::Error => self.build.error(),
        }
    }

    fn literal(&mut self, literal: hir::Literal, expected: Expected) -> ExprId {
        let Some((literal, ty)) = self.typed_literal(literal) else {
            return self.build.construct(Ty::none(), 0, []);
        };
        if let Expected::Type(wanted) = expected
            && self.shallow(wanted).as_primitive().is_some()
        {
            self.unify(ty, wanted);
        }
        self.build.expr(ExprKind::Literal(literal), ty)
    }

    /// Every literal but `none`.
    pub(super) fn typed_literal(&mut self, literal: hir::Literal) -> Option<(Literal, Ty)> {
        let mut number = |suffix: Option<Primitive>, kind| {
            suffix.map_or_else(|| self.solver.table.fresh_of(kind), Ty::primitive)
        };
        Some(match literal {
            hir::Literal::Integer { value, suffix } => {
                (Literal::Integer(value), number(suffix, VariableKind::Integer))
            }
            hir::Literal::Float { text, suffix } => {
                (Literal::Float(text), number(suffix, VariableKind::Float))
            }
            hir::Literal::Bool(value) => (Literal::Bool(value), Ty::bool()),
            hir::Literal::Char(value) => (Literal::Char(value), Ty::primitive(Primitive::Char)),
            hir::Literal::Str(text) => (Literal::Str(text), Ty::str()),
            hir::Literal::None => return None,
        })
    }

    fn cast(&mut self, value: hir::ExprId, written: &hir::TypeRef) -> ExprId {
        let (value, to) = (self.value(value), self.lower(written));
        if let ExprKind::Literal(Literal::Integer(number)) = self.build.exprs[value].kind
            && i32::try_from(number).is_err()
        {
            let wide = if i64::try_from(number).is_ok() { Primitive::I64 } else { Primitive::U64 };
            self.unify(self.build.ty(value), Ty::primitive(wide));
        }
        let from = self.settle_type(value);
        if to.is_sum()
            || to.is_any()
            || (from == to && from.as_primitive().is_none_or(|it| it == Primitive::Str))
        {
            return self.coerce(value, to);
        }
        if let Some(def) = crate::lang::lang_member(self.db, hir::LangItem::Cast, "cast")
            .filter(|_| !(self.is_scalar(from) && self.is_scalar(to)))
            && let Some(of_trait) = def.parent(self.db)
            && let args = crate::Tys::new(&[from, to])
            && !from.is_variable()
            && self.solver.may_hold(Predicate::Implements(TraitRef { def: of_trait, args }))
        {
            return self.call_function(
                Instance { def, args },
                vec![self.given(value)],
                Expected::Nothing,
                Reason::Unstated,
            );
        }
        self.build.expr(ExprKind::Cast(value), to)
    }
}
