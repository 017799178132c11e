//! Makes ops, one by one or from MLIR text.

use super::{Attribute, Block, Context, Failed, Location, Op, Result, Type, Value, string_ref};

/// Inserts ops in order at one point, all with one location.
#[derive(Clone, Copy)]
pub(crate) struct Builder {
    before: Op,
    location: Location,
}

impl Builder {
    pub(crate) fn before(op: Op) -> Builder {
        Builder { before: op, location: op.location() }
    }

    /// `op` must not be a terminator.
    pub(crate) fn after(op: Op) -> Builder {
        Builder { before: op.next().unwrap_or(op), location: op.location() }
    }

    pub(crate) fn at_start(block: Block) -> Result<Builder> {
        block.ops().next().map(Builder::before).ok_or(Failed)
    }

    /// Just before the terminator.
    pub(crate) fn at_end(block: Block) -> Result<Builder> {
        block.terminator().map(Builder::before).ok_or(Failed)
    }

    /// Just after `value` comes to be.
    pub(crate) fn after_definition(value: Value) -> Result<Builder> {
        value.producer().map_or_else(|| Builder::at_start(value.block()), |op| Ok(Builder::after(op)))
    }

    pub(crate) fn context(self) -> Context {
        self.before.context()
    }

    pub(crate) fn op(
        self,
        name: &str,
        operands: &[Value],
        results: &[Type],
        attributes: &[(&str, Attribute)],
    ) -> Op {
        let operands: Vec<_> = operands.iter().map(|value| value.0).collect();
        let results: Vec<_> = results.iter().map(|ty| ty.0).collect();
        let mut state = mlir!(mlirOperationStateGet(string_ref(name), self.location.0));
        mlir!(mlirOperationStateAddOperands(&raw mut state, operands.len() as isize, operands.as_ptr()));
        mlir!(mlirOperationStateAddResults(&raw mut state, results.len() as isize, results.as_ptr()));
        let op = Op(mlir!(mlirOperationCreate(&raw mut state)));
        for (name, value) in attributes {
            op.set_attribute(name, *value);
        }
        mlir!(mlirBlockInsertOwnedOperationBefore(self.before.block().0, self.before.0, op.0));
        op
    }

    /// Inserts a copy of `original`, with the same operands.
    pub(crate) fn copy(self, original: Op) -> Op {
        let op = Op(mlir!(mlirOperationClone(original.0)));
        mlir!(mlirBlockInsertOwnedOperationBefore(self.before.block().0, self.before.0, op.0));
        op
    }

    /// An op with one result and no attributes.
    pub(crate) fn value(self, name: &str, operands: &[Value], result: Type) -> Value {
        self.op(name, operands, &[result], &[]).result()
    }

    pub(crate) fn integer(self, ty: Type, value: i64) -> Value {
        self.op("arith.constant", &[], &[ty], &[("value", Attribute::integer(ty, value))]).result()
    }

    pub(crate) fn index(self, value: i64) -> Value {
        self.integer(Type::index(self.context()), value)
    }

    /// A loop from zero up to `count`. Gives its index, and a builder for its body.
    pub(crate) fn repeat(self, count: Value) -> Result<(Value, Builder)> {
        let marker = self.index(0).producer().ok_or(Failed)?;
        let text = "%zero = arith.constant 0 : index\n%one = arith.constant 1 : index\n\
                    scf.for %index = %zero to %0 step %one {}\nreturn";
        self.splice(&[count], &[], text)?;
        let body = std::iter::successors(marker.next(), |op| op.next()).find_map(Op::body).ok_or(Failed)?;
        marker.erase();
        Ok((body.arguments().next().ok_or(Failed)?, Builder::at_end(body)?))
    }

    /// Moves `op` here.
    pub(crate) fn take(self, op: Op) {
        op.move_before(self.before);
    }

    pub(crate) fn call(self, callee: &str, arguments: &[Value], results: &[Type]) -> Op {
        self.op("func.call", arguments, results, &[("callee", Attribute::symbol(self.context(), callee))])
    }

    /// Inserts the ops in `text`, which calls the `inputs` `%0`, `%1` and so on and ends in a `return` of
    /// `results`. Gives what it returns.
    pub(crate) fn splice(self, inputs: &[Value], results: &[Type], text: &str) -> Result<Vec<Value>> {
        let parameters: Vec<_> =
            inputs.iter().enumerate().map(|(index, input)| format!("%{index}: {}", input.ty())).collect();
        let results: Vec<_> = results.iter().map(Type::to_string).collect();
        let source =
            format!("func.func @f({}) -> ({}) {{\n{text}\n}}", parameters.join(", "), results.join(", "));
        let module = Op::parse_module(self.context(), &source)?;
        let function = module.children().next().ok_or(Failed)?;
        let (body, end) = function.body().and_then(|body| Some((body, body.terminator()?))).ok_or(Failed)?;
        for op in function.descendants() {
            op.set_location(self.location);
        }
        for (parameter, input) in body.arguments().zip(inputs) {
            parameter.replace_with(*input);
        }
        for op in body.ops().filter(|op| *op != end).collect::<Vec<_>>() {
            op.move_before(self.before);
        }
        let returned = end.operands();
        module.erase();
        Ok(returned)
    }
}
