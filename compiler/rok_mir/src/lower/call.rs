//! Calls: their arguments, the write-back of `ref` parameters, and what they throw.

use rok_ir::Op;
use rok_types::typed::{ExprId, ExprKind};
use rok_types::{Instance, TyKind};

use super::Lowering;
use super::mutation::gives_address;
use crate::emit::{Argument, Operand, Outcome, Owner, Place, Pointer};
use crate::ssa::Flow;

/// The place of a `ref` argument.
struct Reference {
    place: Place,
    expr: ExprId,
    position: usize,
}

impl Lowering<'_, '_, '_> {
    pub(super) fn call(&mut self, callee: Instance, args: &[ExprId], hint: Option<Pointer>) -> Flow<Operand> {
        if gives_address(self.out.db, callee) {
            return self.address_of(args[0]);
        }
        let (arguments, refs) = self.arguments(args)?;
        let outcome = self.out.call_instance(callee, arguments, hint)?;
        for (Reference { place, expr, .. }, last) in refs.into_iter().zip(&outcome.written_back) {
            let layout = self.layout_of(expr)?;
            if !matches!(place, Place::Memory(Pointer { owner: Owner::Frozen, .. })) {
                self.out.write(place, last, &layout);
                self.show_written(expr, place);
            }
        }
        Ok(self.result_or_throw(outcome))
    }

    pub(super) fn call_value(
        &mut self,
        callee: ExprId,
        args: &[ExprId],
        hint: Option<Pointer>,
    ) -> Flow<Operand> {
        let function = self.expression(callee)?;
        let TyKind::Function(ty) = self.body.exprs[callee].ty.kind() else {
            return Err(self.out.bug("this callee is no function"));
        };
        let (arguments, _) = self.arguments(args)?;
        let outcome = self.out.call_value(&function, ty, &arguments, hint)?;
        Ok(self.result_or_throw(outcome))
    }

    /// The arguments, and the place of each `ref` among them. Those are read last, as the call starts.
    fn arguments(&mut self, args: &[ExprId]) -> Flow<(Vec<Argument>, Vec<Reference>)> {
        let (mut arguments, mut refs) = (Vec::with_capacity(args.len()), vec![]);
        for (position, &arg) in args.iter().enumerate() {
            let (expr, operand) = match self.body.exprs[arg].kind {
                ExprKind::Ref(inner) => {
                    refs.push(Reference { place: self.place(inner)?, expr: inner, position });
                    (inner, Operand::unit())
                }
                _ => (arg, self.unchanged_by(arg, args.iter().copied().filter(|other| *other != arg))?),
            };
            arguments.push(Argument { ty: self.body.exprs[expr].ty, operand });
        }
        for &Reference { place, expr, position } in &refs {
            let layout = self.layout_of(expr)?;
            arguments[position].operand = self.out.borrow(place, &layout);
        }
        Ok((arguments, refs))
    }

    /// The value of an expression, copied if a call or one of the `others` may change its memory.
    pub(super) fn unchanged_by(
        &mut self,
        id: ExprId,
        mut others: impl Iterator<Item = ExprId>,
    ) -> Flow<Operand> {
        let operand = self.expression(id)?;
        let may_change = match operand {
            Operand::Memory(Pointer { owner: Owner::Shared, .. }) => true,
            Operand::Memory(Pointer { owner: Owner::Local(local), .. }) => {
                others.any(|other| self.mutation.may_change(other, local))
            }
            _ => false,
        };
        if !may_change {
            return Ok(operand);
        }
        let layout = self.layout_of(id)?;
        Ok(Operand::Memory(self.out.spill(&operand, &layout)))
    }

    fn result_or_throw(&mut self, outcome: Outcome) -> Operand {
        if let Some((has_failed, error)) = outcome.failure {
            let [failed, succeeded] = [self.out.code.new_block(), self.out.code.new_block()];
            self.out.code.branch(has_failed, failed, succeeded);
            self.out.code.enter(failed);
            self.throw(error.operand, error.ty);
            self.out.code.enter(succeeded);
        }
        outcome.result
    }

    fn address_of(&mut self, arg: ExprId) -> Flow<Operand> {
        let target = if let ExprKind::Ref(inner) = self.body.exprs[arg].kind { inner } else { arg };
        let (place, layout) = (self.place(target)?, self.layout_of(target)?);
        let pointer = match place {
            Place::Memory(pointer) if pointer.owner != Owner::Frozen => pointer,
            _ => {
                self.out.require_storable(&layout)?;
                let operand = self.out.read(place, &layout);
                self.out.spill(&operand, &layout)
            }
        };
        // Whatever gets the pointer may keep it, so the variable's slot must never be shared.
        let address = self.out.address(pointer);
        self.out.code.effect(Op::KeepAlive(address));
        Ok(Operand::of(&[address]))
    }
}
