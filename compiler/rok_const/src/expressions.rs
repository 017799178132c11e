//! Evaluates expressions, and reads and writes places.

use std::rc::Rc;

use rok_diagnostics::Code;
use rok_hir::{AdtKind, BinaryOp, Site};

use crate::datum::{Datum, MAX_PARTS};
use crate::{Failure, Frame, MAX_NESTING, Machine, NEEDS_RUNTIME, Outcome, Stop, checks, codes};
use rok_types::typed::*;
use rok_types::{Ty, TyKind};

/// A variable, and the fields and elements that lead into it.
pub(crate) struct Place {
    local: LocalId,
    path: Vec<usize>,
}

impl<'db> Machine<'db> {
    pub(crate) fn eval(&mut self, frame: &mut Frame<'db>, id: ExprId) -> Outcome {
        let expr = &frame.body.exprs[id];
        match expr.kind {
            ExprKind::Local(local) => return Ok(frame.local(local).clone()),
            ExprKind::Literal(literal) => return Ok(Datum::literal(literal, expr.ty)),
            ExprKind::TypeConstant(extents) => return Ok(Datum::Extents(extents)),
            _ if self.nesting == MAX_NESTING => {
                return Err(self.fail(
                    Code::LIMIT,
                    expr.site,
                    "this constant nests its expressions too deeply",
                ));
            }
            _ => self.spend(1, expr.site)?,
        }
        self.nesting += 1;
        let outcome = self.compound(frame, id);
        self.nesting -= 1;
        outcome
    }

    fn compound(&mut self, frame: &mut Frame<'db>, id: ExprId) -> Outcome {
        let Expr { kind, ty, site } = &frame.body.exprs[id];
        let (ty, site) = (*ty, *site);
        let type_of = |operand: &ExprId| frame.body.exprs[*operand].ty;
        match kind {
            ExprKind::Const(instance) => self.constant(*instance, site),
            ExprKind::Static(def) => {
                Err(self.fail(codes::NOT_CONSTANT, site, checks::reads_static(self.db, *def)))
            }
            ExprKind::Function(instance) => Ok(Datum::Function(*instance)),
            ExprKind::Construct { variant, fields } => self.construct(frame, *variant, fields, ty),
            ExprKind::Array(elements) => Ok(Datum::Array(Rc::new(self.eval_all(frame, elements)?))),
            ExprKind::Repeat(element) => {
                self.eval(frame, *element).and_then(|element| self.repeat(element, ty, site))
            }
            ExprKind::Field { base, index } => self.eval(frame, *base)?.part(*index as usize).cloned(),
            ExprKind::Element { base, index } => {
                let array = self.eval(frame, *base)?;
                array.part(self.position(frame, *index, array.parts().len())?).cloned()
            }
            ExprKind::Unary(op, operand) => {
                self.eval(frame, *operand).and_then(|value| self.unary(*op, value, ty, site))
            }
            ExprKind::Binary(op, left, right) => match (op, self.eval(frame, *left)?) {
                (BinaryOp::And, decided @ Datum::Bool(false))
                | (BinaryOp::Or, decided @ Datum::Bool(true)) => Ok(decided),
                (BinaryOp::And | BinaryOp::Or, _) => self.eval(frame, *right),
                (_, left) => {
                    self.eval(frame, *right).and_then(|right| self.binary(*op, left, right, ty, site))
                }
            },
            ExprKind::Successor(value) => Ok(Datum::Integer(self.eval(frame, *value)?.integer()? + 1)),
            ExprKind::Cast(operand) => {
                let from = type_of(operand);
                self.eval(frame, *operand).and_then(|value| self.cast(value, from, ty, site))
            }
            ExprKind::Convert { value, layers } => {
                let from = type_of(value);
                let value = self.eval(frame, *value)?;
                self.route(value, from, ty, *layers)?.ok_or(NEEDS_RUNTIME)
            }
            ExprKind::Assign { place, value } => {
                let place = self.place(frame, *place)?.ok_or(NEEDS_RUNTIME)?;
                let value = self.eval(frame, *value)?;
                *self.slot(frame, &place, site)? = value;
                Ok(Datum::Unit)
            }
            ExprKind::Call { callee, args } => self.call(frame, *callee, args, ty, site),
            ExprKind::CallValue { callee, args } => self.call_value(frame, *callee, args, ty, site),
            ExprKind::Ref(place) => self.eval(frame, *place),
            ExprKind::Closure(closure) => self.make_closure(frame, id, closure),
            ExprKind::Error => Err(Stop::Fail(Failure::Reported)),
            _ => self.control(frame, id),
        }
    }

    pub(crate) fn eval_all(&mut self, frame: &mut Frame<'db>, all: &[ExprId]) -> Outcome<Vec<Datum>> {
        all.iter().map(|&each| self.eval(frame, each)).collect()
    }

    fn construct(
        &mut self,
        frame: &mut Frame<'db>,
        variant: u32,
        fields: &[(u32, ExprId)],
        ty: Ty,
    ) -> Outcome {
        if matches!(ty.kind(), TyKind::Adt(def, _) if rok_hir::adt_data(self.db, def).kind == AdtKind::Union)
        {
            return Err(NEEDS_RUNTIME);
        }
        let mut values = vec![Datum::Undefined; fields.len()];
        for &(index, value) in fields {
            *values.get_mut(index as usize).ok_or(Stop::Fail(Failure::Reported))? =
                self.eval(frame, value)?;
        }
        Ok(Datum::aggregate(variant, values))
    }

    fn repeat(&mut self, element: Datum, ty: Ty, site: Site) -> Outcome {
        let TyKind::Array { length, .. } = ty.kind() else { return Err(NEEDS_RUNTIME) };
        let TyKind::Integer(length) = length.kind() else { return Err(NEEDS_RUNTIME) };
        let length =
            usize::try_from(length).ok().filter(|&length| length <= MAX_PARTS).ok_or(NEEDS_RUNTIME)?;
        self.spend_on_elements(length, site)?;
        Ok(Datum::Array(Rc::new(vec![element; length])))
    }

    /// A negative index counts from the end.
    fn position(&mut self, frame: &mut Frame<'db>, index: ExprId, length: usize) -> Outcome<usize> {
        let written = self.eval(frame, index)?.integer()?;
        let from_start = if written < 0 { written + length as i128 } else { written };
        usize::try_from(from_start).ok().filter(|&position| position < length).ok_or_else(|| {
            self.fail(
                codes::PANIC,
                frame.body.exprs[index].site,
                format!("index {written} out of bounds for length {length}"),
            )
        })
    }

    /// `None`, with nothing evaluated, if the expression is not a variable or a part of one.
    pub(crate) fn place(&mut self, frame: &mut Frame<'db>, id: ExprId) -> Outcome<Option<Place>> {
        let (base, index) = match &frame.body.exprs[id].kind {
            ExprKind::Local(local) => return Ok(Some(Place { local: *local, path: vec![] })),
            ExprKind::Field { base, index } => (*base, Ok(*index as usize)),
            ExprKind::Element { base, index } => (*base, Err(*index)),
            _ => return Ok(None),
        };
        let Some(mut place) = self.place(frame, base)? else { return Ok(None) };
        let step = index.or_else(|index| {
            let array =
                place.path.iter().try_fold(&*frame.local(place.local), |whole, &step| whole.part(step))?;
            let length = array.parts().len();
            self.position(frame, index, length)
        })?;
        place.path.push(step);
        Ok(Some(place))
    }

    /// The value at a place, made unshared so that it can be written.
    pub(crate) fn slot<'a>(
        &mut self,
        frame: &'a mut Frame<'db>,
        place: &Place,
        site: Site,
    ) -> Outcome<&'a mut Datum> {
        place.path.iter().try_fold(frame.local(place.local), |whole, &step| {
            let (Datum::Aggregate(_, parts) | Datum::Array(parts)) = whole else { return Err(NEEDS_RUNTIME) };
            if Rc::strong_count(parts) > 1 {
                self.spend_on_elements(parts.len(), site)?;
            }
            Rc::make_mut(parts).get_mut(step).ok_or(NEEDS_RUNTIME)
        })
    }
}
