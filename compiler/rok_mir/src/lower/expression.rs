//! Sends each kind of expression to what lowers it, and lowers the simple ones.

use std::rc::Rc;

use rok_hir::{BinaryOp, Primitive, Site};
use rok_ir::{Type, Value};
use rok_types::typed::{Expr, ExprId, ExprKind};
use rok_types::{Instance, Ty};

use super::Lowering;
use crate::emit::{NoRoute, Operand, Pointer, literal_value};
use crate::layout::Layout;
use crate::ssa::Flow;

impl Lowering<'_, '_, '_> {
    pub(super) fn expression(&mut self, id: ExprId) -> Flow<Operand> {
        self.expression_into(id, None)
    }

    /// A large result may be built in place at `hint`. The caller must use the operand, which may be elsewhere.
    pub(super) fn expression_into(&mut self, id: ExprId, hint: Option<Pointer>) -> Flow<Operand> {
        let expr = &self.body.exprs[id];
        self.at(expr.site, |this| {
            let operand = this.by_kind(id, expr, hint)?;
            if expr.ty.is_never() { Err(this.out.unreachable()) } else { Ok(operand) }
        })
    }

    /// Runs `lower` with `site` as the source location of the instructions that it adds.
    pub(super) fn at<T>(&mut self, site: Site, lower: impl FnOnce(&mut Self) -> T) -> T {
        let span = self.span_of(site);
        let outer = std::mem::replace(&mut self.out.code.span, span);
        let result = lower(self);
        self.out.code.span = outer;
        result
    }

    pub(super) fn layout_of(&mut self, id: ExprId) -> Flow<Rc<Layout>> {
        self.out.layout(self.body.exprs[id].ty)
    }

    fn by_kind(&mut self, id: ExprId, expr: &Expr, hint: Option<Pointer>) -> Flow<Operand> {
        use ExprKind::*;
        let ty = expr.ty;
        match &expr.kind {
            Literal(literal) => self.out.constant(&literal_value(*literal, ty), ty),
            Local(_) | Static(_) | Field { .. } | Element { .. } => self.read_place(id),
            Const(instance) => self.out.named_constant(*instance, ty, hint),
            Function(instance) => self.function_value(*instance, ty),
            Construct { variant, fields } => self.construct(ty, *variant as usize, fields, hint),
            Array(elements) => self.array(id, elements, hint),
            Repeat(element) => self.repeat(ty, *element, hint),
            Binary(BinaryOp::And | BinaryOp::Or, ..) | Matches { .. } => self.condition_as_value(id),
            Unary(..) | Binary(..) | Successor(_) => Ok(Operand::of(&[self.operator(&expr.kind)?])),
            Cast(value) => {
                let operand = self.expression(*value)?;
                self.out.cast(operand, self.body.exprs[*value].ty, ty)
            }
            Convert { value, layers } => {
                let operand = self.expression(*value)?;
                self.out.convert(operand, (self.body.exprs[*value].ty, ty), *layers, NoRoute::Panic, hint)
            }
            Assign { place, value } => self.assign(*place, *value),
            Call { callee, args } => self.call(*callee, args, hint),
            CallValue { callee, args } => self.call_value(*callee, args, hint),
            Ref(value) => self.expression_into(*value, hint),
            Closure(closure) => self.closure(closure, ty),
            Generator { captures, shared, body, finished } => {
                self.generator(captures, shared, *body, *finished, ty)
            }
            Context => {
                self.frame.arguments.first().cloned().ok_or_else(|| self.out.bug("nothing is awaited here"))
            }
            Yield(value) => self.suspend(*value),
            Block { label, statements, tail } => self.block(*label, statements, *tail, ty, hint),
            Let { pattern, value } => self.declare(*pattern, *value),
            If { condition, then, otherwise } => self.choose(*condition, *then, *otherwise, ty, hint),
            Match { scrutinee, arms } => self.match_value(*scrutinee, arms, ty, hint),
            Loop { label, body } => self.repeat_forever(*label, *body, ty, hint),
            Break { target, value } => self.leave_label(*target, *value),
            Continue { target } => self.next_turn(*target),
            Return(value) => self.leave_function(*value),
            Throw(value) => {
                let operand = self.expression(*value)?;
                Err(self.throw(operand, self.body.exprs[*value].ty))
            }
            Catch { body, error, arms } => self.catch(*body, *error, arms, ty, hint),
            Finally { body, cleanup } => self.finally(*body, *cleanup, ty, hint),
            Hatch(hatch) => self.hatch(hatch, ty),
            MemRefFromRaw { pointer, extents } => self.memref_from_raw(*pointer, extents, ty),
            TypeConstant(_) => Err(self.out.shape_at_run_time()),
            Error => Err(self.out.bug("this expression was not instantiated")),
        }
    }

    fn read_place(&mut self, id: ExprId) -> Flow<Operand> {
        let (place, layout) = (self.place(id)?, self.layout_of(id)?);
        Ok(self.out.read(place, &layout))
    }

    fn assign(&mut self, place: ExprId, value: ExprId) -> Flow<Operand> {
        let (target, layout) = (self.place(place)?, self.layout_of(place)?);
        let operand = self.expression(value)?;
        self.out.write(target, &operand, &layout);
        self.show_written(place, target);
        Ok(Operand::unit())
    }

    fn function_value(&mut self, instance: Instance, ty: Ty) -> Flow<Operand> {
        let address = self.out.attempt(|session, request| session.function_address(instance, ty, request))?;
        let code_and_environment = [self.out.code.address_of(address), self.out.code.constant(Type::Ptr, 0)];
        Ok(Operand::of(&code_and_environment[..self.out.layout(ty)?.leaves().len()]))
    }

    fn primitive(&mut self, id: ExprId) -> Flow<(Value, Primitive)> {
        match (self.expression(id)?.scalars(), self.body.exprs[id].ty.as_primitive()) {
            (&[value], Some(primitive)) => Ok((value, primitive)),
            _ => Err(self.out.bug("a built-in operator has an operand that is no number")),
        }
    }

    fn operator(&mut self, kind: &ExprKind) -> Flow<Value> {
        Ok(match *kind {
            ExprKind::Unary(op, operand) => {
                let (operand, primitive) = self.primitive(operand)?;
                self.out.unary(op, operand, primitive)
            }
            ExprKind::Binary(op, left, right) => {
                let ((left, primitive), (right, _)) = (self.primitive(left)?, self.primitive(right)?);
                self.out.binary(op, left, right, primitive)
            }
            ExprKind::Successor(operand) => {
                let (operand, primitive) = self.primitive(operand)?;
                let one = self.out.code.constant(self.out.code.type_of(operand), 1);
                self.out.exact_add(operand, one, primitive.is_signed())
            }
            _ => return Err(self.out.bug("this expression is no operator")),
        })
    }
}
