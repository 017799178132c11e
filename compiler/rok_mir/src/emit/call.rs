//! Calls of rok functions and function values, and the locations that `#[track_caller]` passes on.

use rok_ir::{Address, BinaryOp, Op, Type, Value, Values};
use rok_types::{FunctionType, Instance, InstanceKind, Ty};

use super::{Emitter, Operand, Owner, Pointer};
use crate::abi::{Convention, Parameter, Returned};
use crate::session::Job;
use crate::ssa::Flow;

/// A location is one `I64`: the index of a file, a line and a column, in this many bits each.
const LOCATION_BITS: [u64; 3] = [16, 26, 22];

/// A large value must not change during the call, unless it is there for a `ref` parameter to change.
#[derive(Clone)]
pub struct Argument {
    pub ty: Ty,
    pub operand: Operand,
}

pub struct Outcome {
    pub result: Operand,
    /// Whether the call threw, and what.
    pub failure: Option<(Value, Argument)>,
    /// The final value of each `ref` parameter.
    pub written_back: Vec<Operand>,
}

impl Outcome {
    pub fn of(result: Operand) -> Outcome {
        Outcome { result, failure: None, written_back: vec![] }
    }
}

impl Emitter<'_, '_> {
    pub fn call_instance(
        &mut self,
        instance: Instance,
        arguments: Vec<Argument>,
        hint: Option<Pointer>,
    ) -> Flow<Outcome> {
        match rok_types::instance_kind(self.db, instance) {
            InstanceKind::Intrinsic(name) => {
                self.intrinsic(name.as_str(), instance, &arguments).map(Outcome::of)
            }
            InstanceKind::Imported => self.call_imported(instance, &arguments).map(Outcome::of),
            InstanceKind::Body | InstanceKind::Virtual => {
                let callee =
                    self.attempt(|session, request| session.function(Job::Instance(instance), request))?;
                let convention = self.attempt(|session, _| session.convention(instance))?;
                if self.opaque_callee == Some(instance) {
                    let address = self.code.address_of(Address::Function(callee));
                    let callee = self.code.value(Op::Opaque(address), Type::Ptr);
                    let call = |arguments| Op::CallIndirect { callee, arguments, c_signature: None };
                    return Ok(self.call(&convention, None, &arguments, hint, call));
                }
                Ok(self.call(&convention, None, &arguments, hint, |arguments| Op::Call { callee, arguments }))
            }
        }
    }

    pub fn call_value(
        &mut self,
        function: &Operand,
        ty: FunctionType,
        arguments: &[Argument],
        hint: Option<Pointer>,
    ) -> Flow<Outcome> {
        let callee = function.scalar();
        if ty.is_c {
            return self.call_c_pointer(callee, ty, arguments).map(Outcome::of);
        }
        let convention = self.attempt(|session, _| Convention::of_value(&mut session.layouts, ty))?;
        let call = |arguments| Op::CallIndirect { callee, arguments, c_signature: None };
        Ok(self.call(&convention, Some(function.scalars()[1]), arguments, hint, call))
    }

    fn call(
        &mut self,
        convention: &Convention,
        environment: Option<Value>,
        arguments: &[Argument],
        hint: Option<Pointer>,
        op: impl FnOnce(Values) -> Op,
    ) -> Outcome {
        let mut sret_for = |returned: &Returned, hint| {
            returned.layout.is_in_memory().then(|| self.storage(&returned.layout, hint))
        };
        let srets = [sret_for(&convention.result, hint), sret_for(&convention.error, None)];
        let mut passed: Values = environment.into_iter().collect();
        passed.extend(srets.into_iter().flatten().map(|storage| self.address(storage)));
        let mut ref_storage = vec![];
        for (param, argument) in convention.params.iter().zip(arguments) {
            let storage = self.pass(param, &argument.operand, &mut passed);
            ref_storage.extend(param.is_ref.then_some((&param.layout, storage)));
        }
        passed.extend(convention.tracks_caller.then(|| self.location()));
        let results = self.code.values(op(passed), convention.result_types());
        let operand = |returned: &Returned, storage: Option<Pointer>| {
            let scalars = returned.positions.iter().map(|position| results[*position]);
            storage.map_or_else(|| Operand::Scalars(scalars.collect()), Operand::Memory)
        };
        let error = || Argument { ty: convention.error.ty, operand: operand(&convention.error, srets[1]) };
        let mut rest = results[convention.outcome_types.len()..].iter().copied();
        let written_back = ref_storage.into_iter().map(|(layout, storage)| {
            storage.map_or_else(
                || Operand::Scalars(rest.by_ref().take(layout.leaves().len()).collect()),
                Operand::Memory,
            )
        });
        Outcome {
            result: operand(&convention.result, srets[0]),
            failure: convention.throws().then(|| (results[0], error())),
            written_back: written_back.collect(),
        }
    }

    /// Gives the memory that the callee will find the argument in, if any.
    fn pass(&mut self, param: &Parameter, operand: &Operand, passed: &mut Values) -> Option<Pointer> {
        if !param.is_address {
            passed.extend(self.referent(operand, &param.layout).scalars().iter().copied());
            return None;
        }
        let may_stay = |owner| !param.is_ref || matches!(owner, Owner::Temporary | Owner::Local(_));
        let storage = self.in_memory(operand, &param.layout, may_stay);
        passed.push(self.address(storage));
        Some(storage)
    }

    /// The place to blame: the current one, or the caller's.
    fn location(&mut self) -> Value {
        self.caller.unwrap_or_else(|| {
            let parts = self.session.location(self.code.span).into_iter().zip(LOCATION_BITS);
            let packed = parts.fold(0, |packed, (part, bits)| packed << bits | part.min((1 << bits) - 1));
            self.code.constant(Type::I64, packed)
        })
    }

    /// The place to blame, as a `(str, u32, u32)`.
    pub(super) fn unpacked_location(&mut self) -> Flow<Operand> {
        let packed = self.location();
        let mut below: u64 = LOCATION_BITS.iter().sum();
        let [file, line, column] = LOCATION_BITS.map(|bits| {
            below -= bits;
            let lowered = self.code.with_constant(BinaryOp::ShiftRightUnsigned, packed, below);
            self.code.with_constant(BinaryOp::And, lowered, (1 << bits) - 1)
        });
        let layout = self.layout(Ty::str())?;
        let table = self.code.address_of(Address::Global(self.session.path_table()));
        let entry = Pointer::new(self.code.element_address(table, file, layout.size), &layout, Owner::Frozen);
        let path = self.load(entry, &layout);
        let position = [line, column].map(|number| self.code.resize(number, Type::I32, false));
        Ok(Operand::of(&[path.scalars(), &position].concat()))
    }
}
