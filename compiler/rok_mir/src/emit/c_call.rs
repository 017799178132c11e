//! Calls of C functions, and the entry points through which C calls rok.

use rok_ir::{Address, BinaryOp, BlockId, CSignature, CastOp, Linkage, Op, Terminator, Type, Value, Values};
use rok_types::c_types::{self, Role};
use rok_types::{FunctionType, Instance, Ty};

use super::{Argument, Emitter, Operand, Owner, Pointer};
use crate::abi::{CConvention, CValue, Form};
use crate::layout::{Layout, Leaf, POINTER_SIZE};
use crate::session::c_symbol;
use crate::ssa::Flow;

/// The functions of `math.h` with several floats, also with an `f` after their name. None is variadic, and LLVM
/// optimizes a call of one only if it has the standard prototype.
const MATH_FUNCTIONS: [&str; 11] =
    ["atan2", "copysign", "fdim", "fma", "fmax", "fmin", "fmod", "hypot", "nextafter", "pow", "remainder"];

impl Emitter<'_, '_> {
    pub(super) fn c_convention(&mut self, params: &[Ty], result: Ty) -> Flow<CConvention> {
        self.attempt(|session, _| session.c_convention_for(params, result))
    }

    /// A variadic function may have been declared with fixed parameters. So any function that might be one is
    /// called as one, which costs an instruction and does no harm to the others.
    pub(super) fn call_imported(&mut self, instance: Instance, arguments: &[Argument]) -> Flow<Operand> {
        let (db, symbol) = (self.db, c_symbol(self.db, instance.def));
        let mut convention = self.attempt(|session, _| session.c_convention(instance))?;
        let is_math = |name: &&str| matches!(symbol.as_str().strip_prefix(name), Some("" | "f"));
        let is_known = instance.def.is_in_stdlib(db) || MATH_FUNCTIONS.iter().any(is_math);
        let is_variadic = rok_hir::function_data(db, instance.def).is_c_variadic
            || (convention.has_later_floats() && !is_known);
        let callee = self.session.import(symbol.as_str(), &convention, self.code.span);
        if !instance.def.is_in_stdlib(db) {
            self.session.foreign_imports.insert(callee);
        }
        if !is_variadic {
            return self.call_c_symbol(symbol.as_str(), &convention, arguments);
        }
        for argument in &arguments[convention.params.len()..] {
            self.refuse(c_types::fault(db, argument.ty, Role::Variadic))?;
            self.attempt(|session, _| convention.add_variadic(db, &mut session.layouts, argument.ty))?;
        }
        let address = self.code.address_of(Address::Function(callee));
        self.call_c_address(address, &convention, arguments, true)
    }

    fn refuse(&mut self, fault: Option<c_types::Fault>) -> Flow {
        fault.map_or(Ok(()), |fault| Err(self.fail(fault.at(self.code.span))))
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
        self.call_c_address(address, convention, arguments, false)
    }

    pub(super) fn call_c_pointer(
        &mut self,
        callee: Value,
        ty: FunctionType,
        arguments: &[Argument],
    ) -> Flow<Operand> {
        self.refuse(c_types::signature_fault(self.db, &ty.params, ty.result))?;
        let convention = self.c_convention(&ty.params, ty.result)?;
        self.call_c_address(callee, &convention, arguments, convention.has_later_floats())
    }

    fn call_c_address(
        &mut self,
        callee: Value,
        convention: &CConvention,
        arguments: &[Argument],
        is_variadic: bool,
    ) -> Flow<Operand> {
        let c_signature = Some(Box::new(CSignature { is_variadic, ..convention.signature.clone() }));
        self.call_c(convention, arguments, |arguments| Op::CallIndirect { callee, arguments, c_signature })
    }

    fn call_c(
        &mut self,
        convention: &CConvention,
        arguments: &[Argument],
        op: impl FnOnce(Values) -> Op,
    ) -> Flow<Operand> {
        let returned = &convention.returned;
        let storage = matches!(returned.form, Form::Memory).then(|| self.stack_slot(&returned.layout).base);
        let mut passed: Values = storage.into_iter().collect();
        for (param, argument) in convention.params.iter().zip(arguments) {
            passed.extend(self.give_to_c(&argument.operand, param));
        }

        let mut results = self.code.values(op(passed), convention.result_types.iter().copied());
        results.extend(storage);
        self.take_from_c(&results, returned)
    }

    fn give_to_c(&mut self, operand: &Operand, value: &CValue) -> Values {
        let own = match &value.form {
            Form::Direct => Values::from_slice(operand.scalars()),
            Form::Text => Values::from_slice(&[self.copy_of_bytes(operand.scalar(), operand.scalars()[1])]),
            Form::Memory => {
                let storage = self.padded_slot(&value.layout);
                self.store(storage, operand, &value.layout);
                Values::from_slice(&[storage.base])
            }
            Form::Registers(leaves) => {
                let storage = self.padded_slot(&value.layout);
                self.store(storage, operand, &value.layout);
                leaves.iter().map(|leaf| self.load_leaf(storage, *leaf)).collect()
            }
        };
        let promote = |scalar| match value.promoted {
            Some(Type::F64) => self.code.cast(CastOp::FloatExtend, scalar, Type::F64),
            Some(integer) => self.code.resize(scalar, integer, value.is_signed),
            None => scalar,
        };
        own.into_iter().map(promote).collect()
    }

    fn take_from_c(&mut self, values: &[Value], value: &CValue) -> Flow<Operand> {
        Ok(match &value.form {
            Form::Direct if value.promoted.is_some() => {
                Operand::of(&[self.code.resize(values[0], value.own_types()[0], false)])
            }
            Form::Direct => Operand::of(values),
            Form::Text => self.text_from_c(values[0])?,
            Form::Memory => {
                self.load(Pointer::new(values[0], &value.layout, Owner::Temporary), &value.layout)
            }
            Form::Registers(leaves) => {
                let storage = self.padded_slot(&value.layout);
                leaves.iter().zip(values).for_each(|(leaf, scalar)| self.store_leaf(storage, *leaf, *scalar));
                self.load(storage, &value.layout)
            }
        })
    }

    /// Registers are loaded and stored whole, so the slot is padded to whole words.
    fn padded_slot(&mut self, layout: &Layout) -> Pointer {
        let (size, align) = (layout.size.next_multiple_of(POINTER_SIZE), layout.align.max(POINTER_SIZE));
        self.stack_slot(&Layout { size, align, ..layout.clone() })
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
        let mut convention = self.c_convention(&[word], word)?;
        convention.param_types = vec![Type::Ptr];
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
        let storage = matches!(returned.form, Form::Memory).then(|| received.next()).flatten();
        let mut arguments = vec![];
        for (param, written) in
            convention.params.iter().zip(rok_types::instance_signature(self.db, instance).params)
        {
            let values: Values = received.by_ref().take(param.types().len()).collect();
            arguments.push(Argument { ty: written.ty, operand: self.take_from_c(&values, param)? });
        }
        let storage = storage.map(|address| Pointer::new(address, &returned.layout, Owner::Temporary));
        let result = self.call_instance(instance, arguments, storage)?.result;
        storage.into_iter().for_each(|storage| self.store(storage, &result, &returned.layout));
        let results = if storage.is_some() { Values::new() } else { self.give_to_c(&result, returned) };
        self.code.terminate(Terminator::Return(results));
        Ok(())
    }
}
