//! `int` and `float` are structs of the library that a literal can have as its type (stdlib 2.1). Inference may learn
//! that only after it took an operator on such a literal to be built in, so those nodes become calls at the end.

use rok_hir::{self as hir, LangItem, Name, Primitive};

use super::Desugarer;
use crate::lang::lang_member;
use crate::predicate::{Predicate, TraitRef};
use crate::typed::*;
use crate::{Ty, Tys, codes};

impl Desugarer<'_> {
    /// An integer literal of more than 127 bits.
    pub(super) fn wide_literal(&mut self, digits: Name, ty: Ty) -> ExprId {
        if self.solver.big_number(ty) == Some(LangItem::BigInt) {
            return self.parsed_literal(digits.as_str(), ty);
        }
        let message = format!("this literal is out of the range of `{}`", ty.display(self.db));
        let error = self.error(codes::LITERAL_RANGE, message);
        self.diagnostics.push(error.help("give it the type `int`, or for a float write a `.` in it"));
        self.build.error()
    }

    pub(super) fn lower_big_numbers(&mut self) {
        if hir::lang_item(self.db, LangItem::BigInt).is_none() {
            return;
        }
        for id in self.build.exprs.iter().map(|(id, _)| id).collect::<Vec<_>>() {
            if let Some(call) = self.at(self.site(id), |this| this.big_expression(id)) {
                self.build.exprs[id].kind = self.build.exprs[call].kind.clone();
            }
        }
        for id in self.build.patterns.iter().map(|(id, _)| id).collect::<Vec<_>>() {
            if let Some(kind) = self.at(self.build.patterns[id].site, |this| this.big_pattern(id)) {
                self.build.patterns[id].kind = kind;
            }
        }
    }

    /// What has no impl stays as it is, for validation to report.
    fn big_expression(&mut self, id: ExprId) -> Option<ExprId> {
        let ty = self.ty(id);
        let is_big = |operand| self.solver.big_number(self.ty(operand)).is_some();
        match self.build.exprs[id].kind {
            ExprKind::Literal(literal) if is_big(id) => self.big_literal(literal, ty),
            ExprKind::Unary(op, operand) if is_big(operand) => {
                self.call_if_implemented(hir::prefix_method(self.db, op.symbol())?, &[ty], &[operand])
            }
            ExprKind::Binary(op, left, right) if is_big(left) => {
                let types = [self.ty(left), self.ty(right)];
                self.call_if_implemented(hir::infix_method(self.db, op.symbol())?, &types, &[left, right])
            }
            ExprKind::Successor(value) if is_big(value) => {
                let one = self.big_literal(Literal::Integer(1), ty)?;
                let add = hir::infix_method(self.db, "+")?;
                (self.solver.big_number(ty) == Some(LangItem::BigInt))
                    .then(|| self.call_if_implemented(add, &[ty, ty], &[value, one]))?
            }
            ExprKind::Cast(value) if is_big(id) && self.ty(value) == ty => Some(value),
            ExprKind::Cast(value) if is_big(value) || is_big(id) => {
                let cast = lang_member(self.db, LangItem::Cast, "cast")?;
                self.call_if_implemented(cast, &[self.ty(value), ty], &[value])
            }
            _ => None,
        }
    }

    fn call_if_implemented(&mut self, def: hir::DefId, types: &[Ty], operands: &[ExprId]) -> Option<ExprId> {
        let args = Tys::new(types);
        let is_implemented =
            self.solver.may_hold(Predicate::Implements(TraitRef { def: def.parent(self.db)?, args }));
        is_implemented.then(|| self.call_library(Some(Instance { def, args }), "an operator", operands))
    }

    fn big_literal(&mut self, literal: Literal, ty: Ty) -> Option<ExprId> {
        let is_float = self.solver.big_number(ty)? == LangItem::BigFloat;
        let primitive = match literal {
            Literal::Integer(value) if !is_float && i64::try_from(value).is_err() => {
                return Some(self.parsed_literal(&value.to_string(), ty));
            }
            Literal::Float(text) if !is_plain_float(text.as_str()) => {
                return Some(self.parsed_literal(text.as_str(), ty));
            }
            _ if is_float => Primitive::F64,
            _ => Primitive::I64,
        };
        let value = self.build.expr(ExprKind::Literal(literal), Ty::primitive(primitive));
        Some(self.call_member(ty, "literal", value))
    }

    fn parsed_literal(&mut self, text: &str, ty: Ty) -> ExprId {
        let text = self.build.string(text);
        self.call_member(ty, "parsed_literal", text)
    }

    fn call_member(&mut self, ty: Ty, name: &str, argument: ExprId) -> ExprId {
        let found = self.solver.members_named(ty, Name::new(name));
        self.call_library(found.first().map(|&(def, args)| Instance { def, args }), name, &[argument])
    }

    /// The first field of an `int` is the nearest `i64`. That of a `float` is its value if the second is zero.
    fn big_pattern(&mut self, id: PatternId) -> Option<PatternKind> {
        let Pattern { kind, ty, .. } = self.build.patterns[id].clone();
        let is_float = self.solver.big_number(ty)? == LangItem::BigFloat;
        let is_within = |literal| match literal {
            Literal::Integer(value) => value.unsigned_abs() < i64::MAX as u128,
            Literal::Float(text) => is_plain_float(text.as_str()),
            _ => false,
        };
        let is_allowed = match kind {
            PatternKind::Literal(only) => is_within(only),
            PatternKind::Range { start, end, .. } => !is_float && is_within(start) && is_within(end),
            _ => return None,
        };
        if !is_allowed {
            let error =
                self.error(codes::PATTERN, format!("this cannot be a pattern of `{}`", ty.display(self.db)));
            self.diagnostics.push(error.help("compare in a guard: `x if x == VALUE`"));
            return Some(PatternKind::Error);
        }
        let types = self.field_types(ty, 0);
        let mut fields = vec![(0, self.build.pattern(kind, types[0]))];
        fields.extend(
            is_float.then(|| (1, self.build.pattern(PatternKind::Literal(Literal::Integer(0)), types[1]))),
        );
        Some(PatternKind::Variant { variant: 0, fields })
    }
}

/// Whether an `f64` holds the literal with all its precision.
fn is_plain_float(text: &str) -> bool {
    let is_zero = !text.split(['e', 'E']).next().unwrap_or(text).contains(|digit| matches!(digit, '1'..='9'));
    is_zero || text.parse().is_ok_and(f64::is_normal)
}
