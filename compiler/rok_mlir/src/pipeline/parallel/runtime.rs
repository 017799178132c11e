//! Calls of `rok_parallel`. Its functions take only pointers and words, so each is declared from its call.

use crate::ir::{Builder, Op, Result, Type, Value};
use crate::pipeline::lowering::Lowering;

impl Lowering<'_> {
    /// Calls a function that gives nothing.
    pub(in crate::pipeline) fn perform(
        &mut self,
        builder: Builder,
        name: &str,
        arguments: &[Value],
    ) -> Result {
        self.call_runtime(builder, name, arguments, &[]).map(drop)
    }

    pub(in crate::pipeline) fn ask_pointer(
        &mut self,
        builder: Builder,
        name: &str,
        arguments: &[Value],
    ) -> Result<Value> {
        self.call_runtime(builder, name, arguments, &[Type::pointer(builder.context())]).map(Op::result)
    }

    pub(in crate::pipeline) fn ask_index(
        &mut self,
        builder: Builder,
        name: &str,
        arguments: &[Value],
    ) -> Result<Value> {
        self.call_runtime(builder, name, arguments, &[Type::index(builder.context())]).map(Op::result)
    }

    fn call_runtime(
        &mut self,
        builder: Builder,
        name: &str,
        arguments: &[Value],
        results: &[Type],
    ) -> Result<Op> {
        let parameters: Vec<Type> = arguments.iter().map(|argument| argument.ty()).collect();
        let (symbol, ty) =
            (format!("rok_parallel_{name}"), Type::function(self.context(), &parameters, results));
        self.require(&symbol, &format!("func.func private @{symbol}{ty}"))?;
        Ok(builder.call(&symbol, arguments, results))
    }
}
