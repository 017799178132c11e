//! The callee's side of the rok calling convention: taking the parameters, and returning.

use std::rc::Rc;

use rok_ir::{BlockId, Terminator, Type, Value, Values};

use super::{Emitter, Operand, Owner, Pointer};
use crate::abi::{Convention, Parameter};

/// What a function was called with.
pub struct Frame {
    pub convention: Rc<Convention>,
    pub environment: Option<Value>,
    pub result_sret: Option<Pointer>,
    pub error_sret: Option<Pointer>,
    pub arguments: Vec<Operand>,
}

impl Emitter<'_, '_> {
    /// Adds the parameters of the function being written.
    pub fn receive_params(&mut self, convention: Rc<Convention>) -> Frame {
        let mut param = |ty| self.code.add_param(BlockId(0), ty);
        let environment = convention.has_environment.then(|| param(Type::Ptr));
        let [result_sret, error_sret] = [&convention.result.layout, &convention.error.layout].map(|layout| {
            layout.is_in_memory().then(|| Pointer::new(param(Type::Ptr), layout, Owner::Temporary))
        });
        let argument = |Parameter { layout, is_ref, is_address, .. }: &Parameter| match is_address {
            true if *is_ref => Operand::Memory(Pointer::new(param(Type::Ptr), layout, Owner::Temporary)),
            true => Operand::Memory(Pointer::new(param(Type::Ptr), layout, Owner::Frozen)),
            false => Operand::Scalars(layout.scalar_types().map(&mut param).collect()),
        };
        let arguments = convention.params.iter().map(argument).collect();
        self.caller = convention.tracks_caller.then(|| param(Type::I64));
        Frame { convention, environment, result_sret, error_sret, arguments }
    }

    /// Returns a result or an error, with the last value of each `ref` parameter.
    pub fn emit_return(
        &mut self,
        frame: &Frame,
        outcome: Result<Operand, Operand>,
        written_back: &[Operand],
    ) {
        let convention = &frame.convention;
        let (returned, storage, operand) = match &outcome {
            Ok(result) => (&convention.result, frame.result_sret, result),
            Err(error) => (&convention.error, frame.error_sret, error),
        };
        storage.into_iter().for_each(|storage| self.store(storage, operand, &returned.layout));
        let mut known = vec![None; convention.outcome_types.len()];
        if convention.throws() {
            known[0] = Some(self.code.boolean(outcome.is_err()));
        }
        returned
            .positions
            .iter()
            .zip(operand.scalars())
            .for_each(|(position, value)| known[*position] = Some(*value));
        let known = known.into_iter().zip(&convention.outcome_types);
        let mut results: Values =
            known.map(|(value, ty)| value.unwrap_or_else(|| self.code.undefined(*ty))).collect();
        let refs = convention.params.iter().zip(&frame.arguments).filter(|(param, _)| param.is_ref);
        for ((Parameter { layout, .. }, received), last) in refs.zip(written_back) {
            match received {
                Operand::Memory(pointer) => self.store(*pointer, last, layout),
                Operand::Scalars(_) => results.extend(self.referent(last, layout).scalars().iter().copied()),
            }
        }
        self.code.terminate(Terminator::Return(results));
    }
}
