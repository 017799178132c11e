//! Calls of functions, of addresses and of LLVM's intrinsics.

use melior::dialect::llvm::r#type as llvm;
use melior::ir::attribute::TypeAttribute;
use melior::ir::{Type, ValueLike};
use rok_ir::{CSignature, FunctionId, Value as Name};

use super::body::BodyEmitter;
use super::builder::NewOp;
use super::cursor::Cursor;
use super::functions::c_signature;
use super::{Dialects, Result, Value};
use crate::pipeline::PURE;

impl<'c> Cursor<'c, '_> {
    /// Without a `callee` attribute, the first operand is the address to call.
    pub fn llvm_call(&self, operands: &[Value<'c>]) -> NewOp<'c> {
        without_bundles(self.op("llvm.call"), operands)
    }
}

fn without_bundles<'c>(op: NewOp<'c>, operands: &[Value<'c>]) -> NewOp<'c> {
    op.operands(operands).segments(&[operands.len(), 0]).counts("op_bundle_sizes", &[])
}

impl<'c> BodyEmitter<'c, '_> {
    pub fn call(&self, id: FunctionId, arguments: &[Name]) -> Result<Vec<Value<'c>>> {
        let (shared, cursor) = (self.shared, &self.cursor);
        let callee = &shared.program.functions[id.index()];
        let (mut arguments, results) = (self.values(arguments)?, shared.types.all(&callee.results));
        let symbol = cursor.symbol(&callee.symbol);
        // LLVM needs `byval`, `sret` and the extensions at the call as well as on the callee.
        let as_declared = |call| match c_signature(callee) {
            Some(signature) => shared.with_c_passing(call, signature, callee.params.len(), results.len()),
            None => Ok(call),
        };
        if shared.dialects[id.index()] == Dialects::Structured {
            let call = cursor.op("func.call").operands(&arguments).attribute("callee", symbol);
            return as_declared(call)?.results(&results).append(cursor.block);
        }
        // A program may declare a function of the runtime with a signature of its own.
        let is_redeclared =
            shared.runtime_type(&callee.symbol).is_some_and(|ty| ty != shared.llvm_type_of(callee));
        if is_redeclared {
            arguments.insert(0, cursor.address_of_symbol(&callee.symbol)?);
        }

        let call = cursor.llvm_call(&arguments).maybe_attribute("callee", (!is_redeclared).then_some(symbol));
        cursor.append_unpacked(as_declared(call)?, &results)
    }

    pub fn call_indirect(
        &self,
        callee: Name,
        arguments: &[Name],
        results: &[Name],
        c_signature: Option<&CSignature>,
    ) -> Result<Vec<Value<'c>>> {
        let is_written = |name: &Name| matches!(self.mir_type_of(*name), rok_ir::Type::Mlir(_));
        let has_written_types = arguments.iter().chain(results).any(is_written);
        let (mut operands, results) = (self.values(arguments)?, self.types_of(results));
        let params: Vec<_> = operands.iter().map(|operand| operand.r#type()).collect();
        // A C signature has only types that the `llvm` dialect takes as they are.
        if !has_written_types || c_signature.is_some() {
            operands.insert(0, self.value(callee)?);
            let call = self.cursor.llvm_call(&operands);
            let Some(signature) = c_signature else { return self.cursor.append_unpacked(call, &results) };
            let variadic_type = signature.is_variadic.then(|| {
                let result = self.shared.types.packed(&results).unwrap_or(llvm::void(self.shared.context));
                TypeAttribute::new(llvm::function(result, &params, true))
            });
            let call = call.maybe_attribute("var_callee_type", variadic_type);
            let call = self.shared.with_c_passing(call, signature, params.len(), results.len())?;
            return self.cursor.append_unpacked(call, &results);
        }
        let ty = self.shared.types.function(&params, &results);
        operands.insert(0, self.cursor.reinterpret(self.value(callee)?, ty)?);
        self.cursor.op("func.call_indirect").operands(&operands).results(&results).append(self.cursor.block)
    }

    /// The intrinsic has no effects.
    pub fn intrinsic(
        &self,
        name: &str,
        arguments: &[Value<'c>],
        results: &[Type<'c>],
    ) -> Result<Vec<Value<'c>>> {
        let call = without_bundles(self.cursor.op("llvm.call_intrinsic"), arguments).text("intrin", name);
        let call = call.flag(PURE, self.dialects == Dialects::Structured);
        self.cursor.append_unpacked(call, results)
    }
}
