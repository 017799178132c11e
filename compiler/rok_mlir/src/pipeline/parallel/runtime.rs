//! Calls of `rok_parallel`. Its functions take only pointers and words, so each is declared from its call.

use crate::ir::{Builder, Op, Type, Value};
use crate::pipeline::lowering::Lowering;

impl Lowering<'_> {
    /// Calls a function that gives nothing.
    pub(in crate::pipeline) fn call_runtime(&mut self, builder: Builder, name: &str, arguments: &[Value]) {
        self.declare_and_call(builder, name, arguments, &[]);
    }

    pub(in crate::pipeline) fn runtime_pointer(
        &mut self,
        builder: Builder,
        name: &str,
        arguments: &[Value],
    ) -> Value {
        self.declare_and_call(builder, name, arguments, &[Type::pointer(builder.context())]).result()
    }

    pub(in crate::pipeline) fn runtime_index(
        &mut self,
        builder: Builder,
        name: &str,
        arguments: &[Value],
    ) -> Value {
        self.declare_and_call(builder, name, arguments, &[Type::index(builder.context())]).result()
    }

    fn declare_and_call(
        &mut self,
        builder: Builder,
        name: &str,
        arguments: &[Value],
        results: &[Type],
    ) -> Op {
        self.call_external(builder, &format!("rok_parallel_{name}"), arguments, results)
    }
}
