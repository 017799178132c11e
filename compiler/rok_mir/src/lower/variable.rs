//! Where locals live, and the places within them.

use rok_hir::{LangItem, Primitive};
use rok_ir::{BinaryOp, Comparison, Op, Type, Value};
use rok_types::typed::{ExprId, ExprKind, LocalId};
use rok_types::{Ty, Tys};

use super::Lowering;
use crate::alias::MemoryKind;
use crate::emit::{Argument, Operand, Owner, Place, Pointer};
use crate::layout::{Layout, Shape};
use crate::ssa::{Flow, Variable};

impl Lowering<'_, '_, '_> {
    /// Who may change a local that lives in memory. One that has no owner lives in SSA variables.
    pub(super) fn owner_of(&self, local: LocalId, layout: &Layout) -> Option<Owner> {
        if self.body.locals[local].is_shared || self.mutation.is_addressed(local) {
            return Some(Owner::Shared);
        }
        let owner = if self.mutation.is_assigned(local) { Owner::Local(local) } else { Owner::Frozen };
        (layout.is_in_memory() || self.mutation.wants_memory(local, layout)).then_some(owner)
    }

    fn variable_of(&mut self, local: LocalId, layout: &Layout) -> Variable {
        let is_in_memory = self.owner_of(local, layout).is_some();
        *self.variables.entry(local).or_insert_with(|| match is_in_memory {
            true => self.out.code.new_variables([Type::Ptr]),
            false => self.out.code.new_variables(layout.scalar_types()),
        })
    }

    /// Gives a local its first value. A large one is copied only if it or its source may change.
    pub(super) fn bind(&mut self, local: LocalId, operand: Operand) -> Flow {
        let layout = self.out.layout(self.body.locals[local].ty)?;
        let variable = self.variable_of(local, &layout);
        let pointer = match self.owner_of(local, &layout) {
            None => {
                self.out.write(Place::Variables(variable), &operand, &layout);
                self.show(local);
                return Ok(());
            }
            Some(_) if self.body.locals[local].is_shared => {
                let cell = self.out.heap_storage(&layout, Owner::Temporary)?;
                self.out.store(cell.of_kind(MemoryKind::Cell(self.body.locals[local].ty)), &operand, &layout);
                cell
            }
            Some(owner) => {
                self.out.require_storable(&layout)?;
                let may_stay =
                    |source| source == Owner::Temporary || (source, owner) == (Owner::Frozen, Owner::Frozen);
                self.out.in_memory(&operand, &layout, may_stay)
            }
        };
        let address = self.out.address(pointer);
        self.out.code.write(variable, address);
        self.show(local);
        Ok(())
    }

    /// Makes a shared local of an enclosing function one of this function's too.
    pub(super) fn bind_cell(&mut self, local: LocalId, cell: Value) -> Flow {
        let layout = self.out.layout(self.body.locals[local].ty)?;
        let variable = self.variable_of(local, &layout);
        self.out.code.write(variable, cell);
        Ok(())
    }

    pub(super) fn local_place(&mut self, local: LocalId) -> Flow<Place> {
        let data = &self.body.locals[local];
        let layout = self.out.layout(data.ty)?;
        let variable = self.variable_of(local, &layout);
        let Some(owner) = self.owner_of(local, &layout) else { return Ok(Place::Variables(variable)) };
        let pointer = Pointer::new(self.out.code.read(variable), &layout, owner);
        Ok(Place::Memory(if data.is_shared { pointer.of_kind(MemoryKind::Cell(data.ty)) } else { pointer }))
    }

    pub(super) fn read_local(&mut self, local: LocalId) -> Flow<Operand> {
        let (place, layout) = (self.local_place(local)?, self.out.layout(self.body.locals[local].ty)?);
        Ok(self.out.read(place, &layout))
    }

    /// An expression that is no place gets a temporary one.
    pub(super) fn place(&mut self, id: ExprId) -> Flow<Place> {
        let expr = &self.body.exprs[id];
        match expr.kind {
            ExprKind::Local(local) => self.local_place(local),
            ExprKind::Static(def) => self.out.static_place(def, expr.ty),
            ExprKind::Field { base, index } => {
                let whole = self.place(base)?;
                Ok(whole.field(&*self.layout_of(base)?, index as usize))
            }
            ExprKind::Element { base, index } => self.at(expr.site, |this| this.element(base, index)),
            _ => {
                let (operand, layout) = (self.expression(id)?, self.layout_of(id)?);
                Ok(self.out.place_holding(&operand, &layout))
            }
        }
    }

    fn element(&mut self, base: ExprId, index: ExprId) -> Flow<Place> {
        let (array, layout) = (self.place(base)?, self.layout_of(base)?);
        let Shape::Array { element, length } = &layout.shape else {
            return Err(self.out.bug("only an array has elements"));
        };
        let written = Argument { ty: self.body.exprs[index].ty, operand: self.expression(index)? };
        let position = self.checked_index(written, *length);
        let array = match array {
            Place::Memory(pointer) => pointer,
            // An array is in memory unless it has no bytes.
            Place::Variables(_) => self.out.stack_slot(element),
        };
        Ok(Place::Memory(match self.out.code.constant_of(position).filter(|position| position < length) {
            Some(position) => array.plus(position * element.size),
            None => self.out.element_at(array, position, element),
        }))
    }

    /// The position that an index means, which counts from the end if it is negative.
    fn checked_index(&mut self, index: Argument, length: u64) -> Value {
        let code = &mut self.out.code;
        let is_signed = index.ty.as_primitive().is_some_and(Primitive::is_signed);
        let mut position = code.resize(index.operand.scalar(), Type::I64, is_signed);
        let length = code.constant(Type::I64, length);
        if is_signed {
            let is_negative = code.compare_with_constant(Comparison::LessSigned, position, 0);
            let from_end = code.binary(BinaryOp::Add, position, length);
            position = code.select(is_negative, from_end, position);
        }
        let condition = code.compare(Comparison::LessUnsigned, position, length);
        if code.is_in_region() {
            code.effect(Op::Assert { condition, message: "index out of bounds".to_owned() });
            return position;
        }
        let (args, length) =
            (Tys::new(&[index.ty]), Argument { ty: Ty::usize(), operand: Operand::of(&[length]) });
        self.out
            .unless(condition, |out| out.call_to_stop(LangItem::IndexOutOfBounds, args, vec![index, length]));
        position
    }
}
