//! The test that a pattern makes of a value, and the subpatterns that remain after it.

use rok_hir::{AdtKind, BinaryOp};
use rok_ir::BlockId;
use rok_types::sum::Route;
use rok_types::typed::{Pattern, PatternId, PatternKind};
use rok_types::{Ty, TyKind, constant};

use super::Lowering;
use super::matching::{Matcher, Projection, Row, Subject};
use crate::emit::{NoRoute, Operand, literal_value};
use crate::session::scalar_bits;
use crate::ssa::Flow;

impl Lowering<'_, '_, '_> {
    fn is_enum(&self, ty: Ty) -> bool {
        matches!(ty.kind(), TyKind::Adt(def, _) if rok_hir::adt_data(self.out.db, def).kind == AdtKind::Enum)
    }

    /// Destructures the irrefutable parts of a pattern, and adds the others to the row's tests.
    pub(super) fn expand(
        &mut self,
        matcher: &mut Matcher,
        row: &mut Row,
        subject: Subject,
        id: PatternId,
    ) -> Flow {
        let pattern = &self.body.patterns[id];
        match &pattern.kind {
            PatternKind::Wildcard | PatternKind::Error => Ok(()),
            PatternKind::Binding { local, inner } => {
                row.bindings.push((*local, matcher.operand(subject)));
                inner.map_or(Ok(()), |inner| self.expand(matcher, row, subject, inner))
            }
            PatternKind::Rest { local, start, end, inner } => {
                let (whole, layout) = (matcher.operand(subject), self.out.layout(pattern.ty)?);
                let fields: Vec<_> =
                    (*start..*end).map(|index| self.out.field(&whole, &layout, index as usize)).collect();
                let rest = self.out.layout(self.body.locals[*local].ty)?;
                row.bindings.push((*local, self.out.assemble(&fields, &rest)));
                self.expand(matcher, row, subject, *inner)
            }
            PatternKind::Variant { fields, .. } if !self.is_enum(pattern.ty) => {
                self.expand_fields(matcher, row, subject, pattern.ty, fields)
            }
            PatternKind::TypeTest { inner, layers }
                if self.body.patterns[*inner].ty == pattern.ty && layers.is_empty() =>
            {
                self.expand(matcher, row, subject, *inner)
            }
            _ => {
                row.tests.push_back((subject, id));
                Ok(())
            }
        }
    }

    fn expand_fields(
        &mut self,
        matcher: &mut Matcher,
        row: &mut Row,
        subject: Subject,
        ty: Ty,
        fields: &[(u32, PatternId)],
    ) -> Flow {
        let layout = self.out.layout(ty)?;
        fields.iter().try_for_each(|&(index, pattern)| {
            let field = |this: &mut Self, whole| Ok(this.out.field(&whole, &layout, index as usize));
            let part = self.part(matcher, subject, Projection::Field(index), field)?;
            self.expand(matcher, row, part, pattern)
        })
    }

    /// Rows that name the same part get the same subject, so that they can share a switch on it.
    fn part(
        &mut self,
        matcher: &mut Matcher,
        whole: Subject,
        projection: Projection,
        compute: impl FnOnce(&mut Self, Operand) -> Flow<Operand>,
    ) -> Flow<Subject> {
        if let Some(part) = matcher.parts.get(&(whole, projection)) {
            return Ok(*part);
        }
        let part = matcher.add(compute(self, matcher.operand(whole))?);
        matcher.parts.insert((whole, projection), part);
        Ok(part)
    }

    /// The one variant, alternative or integer that a pattern accepts, if that is what it tests.
    pub(super) fn switch_key(&mut self, id: PatternId) -> Option<u64> {
        let pattern = &self.body.patterns[id];
        match &pattern.kind {
            PatternKind::Variant { variant, .. } => Some((*variant).into()),
            PatternKind::TypeTest { inner, layers } if pattern.ty.is_sum() => {
                let routes = self.out.session.routes(pattern.ty, self.body.patterns[*inner].ty, *layers);
                let mut routed = (0..).zip(routes.iter()).filter(|(_, route)| **route != Route::Absent);
                match (routed.next()?, routed.next()) {
                    ((index, Route::To(_)), None) => Some(index),
                    _ => None,
                }
            }
            _ => {
                let width = pattern.ty.as_primitive().filter(|primitive| !primitive.is_float())?.bits()?;
                Some(scalar_bits(&self.wanted_value(pattern)?, pattern.ty)? & (u64::MAX >> (64 - width)))
            }
        }
    }

    fn wanted_value(&self, pattern: &Pattern) -> Option<constant::Value> {
        match pattern.kind {
            PatternKind::Literal(literal) => Some(literal_value(literal, pattern.ty)),
            PatternKind::Const(instance) => constant::evaluate(self.out.db, instance).ok(),
            _ => None,
        }
    }

    /// Expands the subpatterns of a pattern whose own test a switch has already passed.
    pub(super) fn expand_decided(
        &mut self,
        matcher: &mut Matcher,
        row: &mut Row,
        subject: Subject,
        id: PatternId,
    ) -> Flow {
        let pattern = &self.body.patterns[id];
        match &pattern.kind {
            PatternKind::Variant { variant, fields } => {
                let layout = self.out.layout(pattern.ty)?;
                let ty = layout.variants()[*variant as usize].payload;
                let payload = |this: &mut Self, whole| this.out.payload(&whole, &layout, *variant as usize);
                let payload = self.part(matcher, subject, Projection::As(ty), payload)?;
                self.expand_fields(matcher, row, payload, ty, fields)
            }
            PatternKind::TypeTest { inner, layers } => {
                let to = self.body.patterns[*inner].ty;
                let convert = |this: &mut Self, whole| {
                    this.out.convert(whole, (pattern.ty, to), *layers, NoRoute::Impossible, None)
                };
                let narrowed = self.part(matcher, subject, Projection::As(to), convert)?;
                self.expand(matcher, row, narrowed, *inner)
            }
            _ => Ok(()),
        }
    }

    /// Tests a pattern that cannot be a case of a switch, and continues where it matches.
    pub(super) fn test(
        &mut self,
        matcher: &mut Matcher,
        row: &mut Row,
        subject: Subject,
        id: PatternId,
        failure: BlockId,
    ) -> Flow {
        let (pattern, operand) = (&self.body.patterns[id], matcher.operand(subject));
        match (&pattern.kind, self.wanted_value(pattern)) {
            (PatternKind::TypeTest { inner, layers }, _) => {
                let types = (pattern.ty, self.body.patterns[*inner].ty);
                let narrowed =
                    matcher.add(self.out.convert(operand, types, *layers, NoRoute::Jump(failure), None)?);
                self.expand(matcher, row, narrowed, *inner)
            }
            (PatternKind::Range { start, end, is_inclusive }, _) => {
                self.require_order(
                    &operand,
                    BinaryOp::GreaterOrEqual,
                    &literal_value(*start, pattern.ty),
                    pattern.ty,
                    failure,
                )?;
                let below = if *is_inclusive { BinaryOp::LessOrEqual } else { BinaryOp::Less };
                self.require_order(&operand, below, &literal_value(*end, pattern.ty), pattern.ty, failure)
            }
            (_, Some(constant::Value::Str(text))) => {
                self.out.require_text(&operand, text.as_str(), failure);
                Ok(())
            }
            (_, Some(value)) => self.require_order(&operand, BinaryOp::Equal, &value, pattern.ty, failure),
            (PatternKind::Const(instance), None) => {
                self.out.attempt(|session, request| session.evaluate(*instance, request.span))?;
                Err(self.out.bug("the constant of this pattern has no value"))
            }
            _ => Err(self.out.bug("this pattern has no test")),
        }
    }

    fn require_order(
        &mut self,
        operand: &Operand,
        op: BinaryOp,
        bound: &constant::Value,
        ty: Ty,
        failure: BlockId,
    ) -> Flow {
        let primitive = ty.as_primitive().ok_or_else(|| self.out.bug("only a number has an order here"))?;
        let bound = self.out.constant(bound, ty)?.scalar();
        let holds = self.out.binary(op, operand.scalar(), bound, primitive);
        self.out.require(holds, failure);
        Ok(())
    }
}
