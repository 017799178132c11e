//! Calls of C functions, and the entry points through which C calls rok.

use rok_ir::{Address, BinaryOp, BlockId, Linkage, Op, Terminator, Type, Value, Values};
use rok_types::{FunctionType, Instance, Ty};

use super::c_convention::{CValue, Form};
use super::{Argument, CConvention, Emitter, Flow, Operand, Owner, Pointer};
use crate::layout::{Layout, Leaf};
use crate::session::c_symbol;

impl Emitter<'_, '_> {
    pub(super) fn call_imported(&mut self, instance: Instance, arguments: &[Argument]) -> Flow<Operand> {
        let convention = self.attempt(|session, _| session.c_convention(instance))?;
        self.call_c_symbol(c_symbol(self.db, instance.def).as_str(), &convention, arguments)
    }

    pub(super) fn call_c_symbol(
        &mut self,
        symbol: &str,
        convention: &CConvention,
        arguments: &[Argument],
    ) -> Flow<Operand> {
        let callee = self.session.import(symbol, convention, self.code.span);
        let declared = &self.session.program.functions[callee.index()];
        let is_as_declared = (&declared.params, &declared.results)
            == (&convention.param_types, &convention.result_types)
            && matches!(&declared.linkage, Linkage::Imported(signature) if *signature == convention.signature);
        if is_as_declared {
            return self.call_c(convention, arguments, |arguments| Op::Call { callee, arguments });
        }
        let address = self.code.address_of(Address::Function(callee));
        self.call_c_address(address, convention, arguments)
    }

    pub(super) fn call_c_pointer(
        &mut self,
        callee: Value,
        ty: FunctionType,
        arguments: &[Argument],
    ) -> Flow<Operand> {
        let convention =
            self.attempt(|session, _| CConvention::new(&mut session.layouts, &ty.params, ty.result))?;
        self.call_c_address(callee, &convention, arguments)
    }

    fn call_c_address(
        &mut self,
        callee: Value,
        convention: &CConvention,
        arguments: &[Argument],
    ) -> Flow<Operand> {
        let c_signature = Some(Box::new(convention.signature.clone()));
        self.call_c(convention, arguments, |arguments| Op::CallIndirect { callee, arguments, c_signature })
    }

    fn call_c(
        &mut self,
        convention: &CConvention,
        arguments: &[Argument],
        op: impl FnOnce(Values) -> Op,
    ) -> Flow<Operand> {
        let returned = &convention.returned;
        let room = matches!(returned.form, Form::Memory).then(|| self.stack_room(&returned.layout).base);
        let mut passed: Values = room.into_iter().collect();
        for (param, argument) in convention.params.iter().zip(arguments) {
            passed.extend(self.give_to_c(&argument.operand, param));
        }

        let mut results = self.code.values(op(passed), convention.result_types.iter().copied());
        results.extend(room);
        self.take_from_c(&results, returned)
    }

    fn give_to_c(&mut self, operand: &Operand, value: &CValue) -> Values {
        match &value.form {
            Form::Direct => Values::from_slice(operand.scalars()),
            Form::Text => Values::from_slice(&[self.copy_of_bytes(operand.scalar(), operand.scalars()[1])]),
            Form::Memory => Values::from_slice(&[self.spill(operand, &value.layout).base]),
            Form::Registers(types) => {
                let room = self.room_for_registers(&value.layout);
                self.store(room, operand, &value.layout);
                Values::from_slice(self.load(room, &Layout::of_scalars(types)).scalars())
            }
        }
    }

    fn take_from_c(&mut self, values: &[Value], value: &CValue) -> Flow<Operand> {
        Ok(match &value.form {
            Form::Direct => Operand::of(values),
            Form::Text => self.text_from_c(values[0])?,
            Form::Memory => {
                self.load(Pointer::new(values[0], &value.layout, Owner::Temporary), &value.layout)
            }
            Form::Registers(types) => {
                let room = self.room_for_registers(&value.layout);
                self.store(room, &Operand::of(values), &Layout::of_scalars(types));
                self.load(room, &value.layout)
            }
        })
    }

    fn room_for_registers(&mut self, layout: &Layout) -> Pointer {
        let two_registers = Layout::of_scalars(&[Type::I64, Type::I64]);
        self.stack_room(&Layout { align: layout.align.max(two_registers.align), ..two_registers })
    }

    /// A copy on the heap, with a NUL after it.
    fn copy_of_bytes(&mut self, from: Value, length: Value) -> Value {
        let size = self.code.with_constant(BinaryOp::Add, length, 1);
        let to = self.code.value(Op::Allocate { size, is_scanned: false }, Type::Ptr);
        self.code.effect(Op::Copy { to, from, size: length, may_overlap: false, alias_class: None });
        let (end, nul) = (self.code.element_address(to, length, 1), self.code.constant(Type::I8, 0));
        self.store_leaf(
            Pointer::new(end, &Layout::of_scalars(&[Type::I8]), Owner::Shared),
            Leaf::new(0, Type::I8),
            nul,
        );
        to
    }

    /// C may change or free its bytes later, and a `str` never changes.
    fn text_from_c(&mut self, start: Value) -> Flow<Operand> {
        let word = Ty::usize();
        let convention = self.attempt(|session, _| CConvention::new(&mut session.layouts, &[word], word))?;
        let convention = CConvention { param_types: vec![Type::Ptr], ..convention };
        let argument = Argument { ty: word, operand: Operand::of(&[start]) };
        let length = self.call_c_symbol("strlen", &convention, &[argument])?.scalar();
        Ok(Operand::of(&[self.copy_of_bytes(start, length), length]))
    }

    /// Writes the function that C calls to reach `instance`.
    pub fn enter_from_c(&mut self, instance: Instance) -> Flow {
        let convention = self.attempt(|session, _| session.c_convention(instance))?;
        let received: Values =
            convention.param_types.iter().map(|ty| self.code.add_param(BlockId(0), *ty)).collect();
        let mut received = received.into_iter();
        let returned = &convention.returned;
        let room = matches!(returned.form, Form::Memory).then(|| received.next()).flatten();
        let mut arguments = vec![];
        for (param, written) in
            convention.params.iter().zip(rok_types::instance_signature(self.db, instance).params)
        {
            let values: Values = received.by_ref().take(param.types().len()).collect();
            arguments.push(Argument { ty: written.ty, operand: self.take_from_c(&values, param)? });
        }
        let room = room.map(|address| Pointer::new(address, &returned.layout, Owner::Temporary));
        let result = self.call_instance(instance, arguments, room)?.result;
        room.into_iter().for_each(|room| self.store(room, &result, &returned.layout));
        let results = if room.is_some() { Values::new() } else { self.give_to_c(&result, returned) };
        self.code.terminate(Terminator::Return(results));
        Ok(())
    }
}
