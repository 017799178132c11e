//! Builds functions and globals, and the ops that refer to them.

use super::llvm::UnnamedAddr;
use super::{Attribute, Builder, Case, Linkage, Op, Type, Value, func, llvm};

impl Builder {
    /// A `func.func` that is defined elsewhere.
    pub fn declare_function(self, symbol: &str, parameters: &[Type], results: &[Type]) -> Op {
        *func::func(self, symbol, Type::function(self.context(), parameters, results))
            .with_sym_visibility("private")
    }

    /// A `func.func` with internal linkage. Gives a builder for its empty body, and its parameters.
    pub fn define_function(
        self,
        symbol: &str,
        parameters: &[Type],
        results: &[Type],
    ) -> (Builder, Vec<Value>) {
        let function = self.declare_function(symbol, parameters, results);
        function.set_attribute("llvm.linkage", Linkage::Internal.attribute(self.context()));
        let body = function.add_block(0, parameters);
        (Builder::at_end(body), body.arguments().collect())
    }

    /// A constant that holds these bytes, and that LLVM may merge with an equal one.
    pub fn define_bytes(self, symbol: &str, bytes: &[u8]) -> llvm::MlirGlobal {
        llvm::mlir_global(
            self,
            Type::bytes(self.context(), bytes.len() as u64),
            symbol,
            Linkage::Private.attribute(self.context()),
        )
        .with_constant(true)
        .with_unnamed_addr(UnnamedAddr::UnnamedAddr)
        .with_value(Attribute::string(self.context(), bytes))
    }

    /// Of a global or an `llvm.func`.
    pub fn address_of(self, symbol: &str) -> Value {
        llvm::mlir_addressof(self, Type::pointer(self.context()), symbol)
    }

    /// Of a `func.func` of this type.
    pub fn function_address(self, symbol: &str, ty: Type) -> Value {
        self.reinterpret(func::constant(self, ty, symbol), Type::pointer(self.context()))
    }

    /// Calls a `func.func`.
    pub fn call(self, callee: &str, arguments: &[Value], results: &[Type]) -> Op {
        *func::call(self, results, arguments, callee)
    }

    /// Calls an `llvm.func`.
    pub fn llvm_call(self, callee: &str, arguments: &[Value], result: Option<Type>) -> Op {
        *llvm::call(self, result, arguments, &[]).with_callee(callee)
    }
}
