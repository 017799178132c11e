//! Calls of functions, of addresses and of LLVM's intrinsics.

use rok_ir::{CSignature, FunctionId, Value as Name};

use super::Dialects;
use super::body::BodyEmitter;
use super::functions::{c_signature, set_c_passing};
use crate::ir::{Op, Result, Type, Value, func, llvm};
use crate::marks::PURE;

impl BodyEmitter<'_> {
    pub fn call(&self, id: FunctionId, arguments: &[Name]) -> Result<Vec<Value>> {
        let (shared, at) = (self.shared, self.at);
        let callee = &shared.program.functions[id.index()];
        let (mut arguments, results) = (self.values(arguments)?, shared.types.all(&callee.results));
        let call = if shared.dialects[id.index()] == Dialects::Structured {
            at.call(&callee.symbol, &arguments, &results)
        } else if shared.runtime_type(&callee.symbol).is_some_and(|ty| ty != shared.llvm_type_of(callee)) {
            // The program has declared a function of the runtime with a signature of its own.
            arguments.insert(0, at.address_of(&callee.symbol));
            *llvm::call(at, shared.types.packed(&results), &arguments, &[])
        } else {
            at.llvm_call(&callee.symbol, &arguments, shared.types.packed(&results))
        };
        // LLVM needs `byval`, `sret` and the extensions at the call as well as on the callee.
        if let Some(signature) = c_signature(callee) {
            set_c_passing(call, signature, callee.params.len(), results.len());
        }
        Ok(self.unpacked(call, &results))
    }

    pub fn call_indirect(
        &self,
        callee: Name,
        arguments: &[Name],
        results: &[Name],
        c_signature: Option<&CSignature>,
    ) -> Result<Vec<Value>> {
        let is_written = |name: &Name| matches!(self.mir_type_of(*name), rok_ir::Type::Mlir(_));
        let has_written_types = arguments.iter().chain(results).any(is_written);
        let (context, params, results) =
            (self.shared.context, self.types_of(arguments), self.types_of(results));
        let (callee, arguments) = (self.value(callee)?, self.values(arguments)?);
        // A C signature has only types that the `llvm` dialect takes as they are.
        if has_written_types && c_signature.is_none() {
            let callee = self.at.reinterpret(callee, Type::function(context, &params, &results));
            return Ok(self.unpacked(*func::call_indirect(self.at, &results, callee, &arguments), &results));
        }
        let result = self.shared.types.packed(&results);
        let call = llvm::call(self.at, result, &[vec![callee], arguments].concat(), &[]);
        if let Some(signature) = c_signature {
            set_c_passing(*call, signature, params.len(), results.len());
            if signature.is_variadic {
                call.with_var_callee_type(Type::llvm_function(context, &params, result, true));
            }
        }
        Ok(self.unpacked(*call, &results))
    }

    /// The intrinsic has no effects.
    pub fn intrinsic(&self, name: &str, arguments: &[Value], results: &[Type]) -> Vec<Value> {
        let call = llvm::call_intrinsic(self.at, self.shared.types.packed(results), arguments, &[], name);
        call.set_flag(PURE, self.dialects == Dialects::Structured);
        self.unpacked(*call, results)
    }

    /// The op's results. One of the `llvm` dialect gives several as one struct.
    pub fn unpacked(&self, op: Op, results: &[Type]) -> Vec<Value> {
        let values: Vec<Value> = op.results().collect();
        if values.len() == results.len() { values } else { self.at.unpack(op.result(), results) }
    }
}
