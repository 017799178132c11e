//! Tuples, structs, variants and arrays. A large one is built in place, part by part.

use rok_hir::{AdtKind, UnaryOp};
use rok_types::typed::{ExprId, ExprKind, Literal};
use rok_types::{Ty, TyKind, constant};

use super::Lowering;
use crate::emit::{Operand, Pointer, literal_value};
use crate::layout::{Layout, Shape};
use crate::ssa::Flow;

/// From this length, an array of literals becomes read-only data, and `[x; N]` is filled by doubling copies.
const MANY_ELEMENTS: u64 = 8;
/// LLVM cuts a doubled array into as many stores as it has parts, so a larger one is filled by a loop.
const MAX_BYTES_DOUBLED: u64 = 512;

impl Lowering<'_, '_, '_> {
    pub(super) fn construct(
        &mut self,
        ty: Ty,
        variant: usize,
        fields: &[(u32, ExprId)],
        hint: Option<Pointer>,
    ) -> Flow<Operand> {
        let layout = self.out.layout(ty)?;
        let is_union = matches!(ty.kind(), TyKind::Adt(def, _) if rok_hir::adt_data(self.out.db, def).kind == AdtKind::Union);
        if is_union && layout.is_in_memory() {
            // Any field may be read, so the bytes that the given one leaves out must have a value too.
            let storage = self.out.storage(&layout, hint);
            self.out.fill_with_zeros(storage, layout.size);
            return self.record(&layout, fields, Some(storage));
        }
        let Some(shape) = layout.variants().get(variant) else { return self.record(&layout, fields, hint) };
        let storage = layout.is_in_memory().then(|| self.out.storage(&layout, hint));
        let payload_storage = storage.map(|storage| storage.plus(shape.offset));
        let payload_layout = self.out.layout(shape.payload)?;
        let payload = self.record(&payload_layout, fields, payload_storage)?;
        self.out.variant(&layout, variant, payload, storage)
    }

    fn record(&mut self, layout: &Layout, fields: &[(u32, ExprId)], hint: Option<Pointer>) -> Flow<Operand> {
        if layout.is_in_memory() {
            let storage = self.out.storage(layout, hint);
            for &(index, value) in fields {
                let field = &layout.fields()[index as usize];
                self.build_at(storage.plus(field.offset), value, &field.layout)?;
            }
            return Ok(Operand::Memory(storage));
        }
        let mut parts = vec![Operand::unit(); layout.fields().len()];
        for &(index, value) in fields {
            parts[index as usize] = self.expression(value)?;
        }
        Ok(self.out.assemble(&parts, layout))
    }

    fn build_at(&mut self, storage: Pointer, value: ExprId, layout: &Layout) -> Flow {
        let operand = self.expression_into(value, Some(storage))?;
        self.out.store(storage, &operand, layout);
        Ok(())
    }

    pub(super) fn array(
        &mut self,
        array: ExprId,
        elements: &[ExprId],
        hint: Option<Pointer>,
    ) -> Flow<Operand> {
        if let Some(value) =
            (elements.len() as u64 >= MANY_ELEMENTS).then(|| self.literal_tree(array)).flatten()
        {
            return self.out.constant(&value, self.body.exprs[array].ty);
        }
        let layout = self.layout_of(array)?;
        let Shape::Array { element, .. } = &layout.shape else {
            return Err(self.out.bug("this is no array"));
        };
        let storage = self.out.storage(&layout, hint);
        for (index, value) in (0..).zip(elements) {
            self.build_at(storage.plus(index * element.size), *value, element)?;
        }
        Ok(self.out.load(storage, &layout))
    }

    /// The value of an expression that is made of nothing but literals.
    fn literal_tree(&self, id: ExprId) -> Option<constant::Value> {
        let expr = &self.body.exprs[id];
        match &expr.kind {
            ExprKind::Literal(literal) => Some(literal_value(*literal, expr.ty)),
            ExprKind::Unary(UnaryOp::Negate, operand) => match self.literal_tree(*operand)? {
                constant::Value::Float(bits) => {
                    Some(constant::Value::Float((-f64::from_bits(bits)).to_bits()))
                }
                _ => None,
            },
            ExprKind::Array(elements) => {
                let elements = elements.iter().map(|element| self.literal_tree(*element));
                Some(constant::Value::Array(elements.collect::<Option<_>>()?))
            }
            ExprKind::Construct { variant, fields }
                if (0..).zip(fields).all(|(position, (index, _))| position == *index) =>
            {
                let fields = fields.iter().map(|(_, field)| self.literal_tree(*field));
                Some(constant::Value::Aggregate { variant: *variant, fields: fields.collect::<Option<_>>()? })
            }
            _ => None,
        }
    }

    /// Doubling needs no loop, which a region could not hold.
    pub(super) fn repeat(&mut self, ty: Ty, value: ExprId, hint: Option<Pointer>) -> Flow<Operand> {
        let layout = self.out.layout(ty)?;
        let Shape::Array { element, length } = &layout.shape else {
            return Err(self.out.bug("this is no array"));
        };
        if layout.is_empty() {
            return self.expression(value).map(|_| Operand::unit());
        }
        let storage = self.out.storage(&layout, hint);
        if self.is_zero(value) {
            self.out.fill_with_zeros(storage, layout.size);
            return Ok(Operand::Memory(storage));
        }
        let operand = self.expression_into(value, Some(storage))?;
        if layout.size > MAX_BYTES_DOUBLED && *length > 1 && !self.out.code.is_in_region() {
            self.out.fill_with_copies(storage, &operand, element, *length);
            return Ok(Operand::Memory(storage));
        }
        let mut done = if element.is_in_memory() { 1 } else { MANY_ELEMENTS.min(*length) };
        (0..done).for_each(|index| self.out.store(storage.plus(index * element.size), &operand, element));
        while done < *length {
            let count = done.min(length - done);
            self.out.copy(storage.plus(done * element.size), storage, count * element.size);
            done += count;
        }
        Ok(Operand::Memory(storage))
    }

    fn is_zero(&self, id: ExprId) -> bool {
        let expr = &self.body.exprs[id];
        match expr.kind {
            ExprKind::Literal(Literal::Str(_)) => false,
            ExprKind::Literal(literal) => {
                crate::session::scalar_bits(&literal_value(literal, expr.ty), expr.ty) == Some(0)
            }
            ExprKind::Repeat(inner) => self.is_zero(inner),
            _ => false,
        }
    }
}
