//! Closures. A function value is its code and one word for the record of what it captured.

use std::rc::Rc;

use rok_diagnostics::Diagnostic;
use rok_hir::Repr;
use rok_ir::{Address, FunctionId, Type, Value};
use rok_types::typed::{Closure, ExprId, LocalId};
use rok_types::{Ty, TyKind};

use super::{Lowering, set_body};
use crate::abi::Convention;
use crate::emit::{Emitter, Operand, Place};
use crate::layout::{Layout, record};
use crate::ssa::Flow;

impl<'a, 'db> Lowering<'a, '_, 'db> {
    pub(super) fn closure(&mut self, closure: &Closure, ty: Ty) -> Flow<Operand> {
        let caller = self.caller_for_closures();
        let (captured, layout) = self.capture_with(&closure.captures, &closure.shared, caller)?;
        let (function, mut inner) = self.nested_function("closure", ty, closure.body)?;
        if let Some(environment) = inner.frame.environment {
            let record = inner.out.value_of_word(environment, &layout);
            inner.out.caller =
                caller.map(|_| inner.out.field(&record, &layout, closure.captures.len()).scalar());
            _ = inner
                .bind_captures(&closure.captures, &closure.shared, &record, &layout)
                .and_then(|()| inner.function(&closure.params, closure.body));
        }
        let body = inner.out.code.finish();
        set_body(self.out.session, function, self.out.owner, body);
        let record = self.out.assemble(&captured, &layout);
        let environment = self.out.as_word(&record, &layout)?;
        Ok(Operand::of(&[self.out.code.address_of(Address::Function(function)), environment]))
    }

    /// The place that a closure written here blames for its panics, if not its own.
    fn caller_for_closures(&self) -> Option<Value> {
        let session = &self.out.session;
        let is_in_library = !session.local_files.contains(&self.out.code.span.file);
        self.out.caller.filter(|_| session.closures_track_caller && is_in_library)
    }

    /// The value of each capture, or the address of its cell, and the layout of their record.
    pub(super) fn capture(
        &mut self,
        captures: &[LocalId],
        shared: &[LocalId],
    ) -> Flow<(Vec<Operand>, Layout)> {
        self.capture_with(captures, shared, None)
    }

    /// The same, with the caller's place last.
    fn capture_with(
        &mut self,
        captures: &[LocalId],
        shared: &[LocalId],
        caller: Option<Value>,
    ) -> Flow<(Vec<Operand>, Layout)> {
        let (mut operands, mut layouts) = (vec![], vec![]);
        for &local in captures {
            let data = &self.body.locals[local];
            let (operand, layout) = match self.local_place(local)? {
                Place::Memory(cell) if shared.contains(&local) => {
                    (Operand::of(&[cell.base]), Layout::of_scalars(&[Type::Ptr]).into())
                }
                _ => (self.read_local(local)?, self.out.layout(data.ty)?),
            };
            self.out.require_storable(&layout)?;
            operands.push(operand);
            layouts.push(layout);
        }
        operands.extend(caller.map(|place| Operand::of(&[place])));
        layouts.extend(caller.map(|_| Layout::of_scalars(&[Type::I64]).into()));
        Ok((operands, record(layouts, Repr::default())))
    }

    pub(super) fn bind_captures(
        &mut self,
        captures: &[LocalId],
        shared: &[LocalId],
        record: &Operand,
        layout: &Layout,
    ) -> Flow {
        captures.iter().enumerate().try_for_each(|(index, &local)| {
            let captured = self.out.field(record, layout, index);
            match shared.contains(&local) {
                true => self.bind_cell(local, captured.scalar()),
                false => self.bind(local, captured),
            }
        })
    }

    /// Declares the code of a function value of type `ty`, and starts on its body.
    pub(super) fn nested_function(
        &mut self,
        kind: &str,
        ty: Ty,
        root: ExprId,
    ) -> Flow<(FunctionId, Lowering<'a, '_, 'db>)> {
        let (owner, span) = (self.out.owner, self.out.code.span);
        let TyKind::Function(ty) = ty.kind() else {
            return Err(self.out.bug("this closure has no function type"));
        };
        if ty.is_c {
            return Err(self.out.fail(Diagnostic::unsupported(span, "a closure as a C function pointer")));
        }
        let convention =
            Rc::new(self.out.attempt(|session, _| Convention::of_value(&mut session.layouts, ty))?);
        let session = &mut *self.out.session;
        let header = convention
            .header(format!("{}::{{{kind}}}", session.program.functions[owner.index()].symbol), span);
        let function = session.add_function(header);
        let mut out = Emitter::new(session, owner);
        (out.code.span, out.code.folds_branches) = (span, self.out.code.folds_branches);
        let frame = out.receive_params(convention);
        Ok((function, Lowering::new(out, self.body, root, frame)))
    }
}
