//! Makes ops, one by one or from MLIR text.

use super::{Attribute, Block, Context, Failed, GenericOp, Location, Op, Result, Type, Value};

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
        let location = self.location;
        self.insert(GenericOp { name, location, operands, results, attributes, region_count: 0 }.create())
    }

    /// Inserts a copy of `original`, with the same operands.
    pub(crate) fn copy(self, original: Op) -> Op {
        self.insert(Op(mlir!(mlirOperationClone(original.0))))
    }

    fn insert(self, detached: Op) -> Op {
        mlir!(mlirBlockInsertOwnedOperationBefore(self.before.block().0, self.before.0, detached.0));
        detached
    }

    /// An op with one result and no attributes.
    pub(crate) fn value(self, name: &str, operands: &[Value], result: Type) -> Value {
        self.op(name, operands, &[result], &[]).result()
    }

    pub(crate) fn constant(self, ty: Type, value: Attribute) -> Value {
        self.op("arith.constant", &[], &[ty], &[("value", value)]).result()
    }

    pub(crate) fn integer(self, ty: Type, value: i64) -> Value {
        self.constant(ty, Attribute::integer(ty, value))
    }

    pub(crate) fn index(self, value: i64) -> Value {
        self.integer(Type::index(self.context()), value)
    }

    /// One step of a reduction, whose `kind` is as `vector` and `gpu` name it: `add`, `maxsi` and so on.
    pub(crate) fn combine(self, kind: &str, left: Value, right: Value) -> Value {
        let suffix = match kind {
            "add" | "mul" if left.ty().element().is_float() => "f",
            "add" | "mul" | "and" | "or" | "xor" => "i",
            _ => "",
        };
        self.value(&format!("arith.{kind}{suffix}"), &[left, right], left.ty())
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

    /// Moves here each op of the block but its terminator.
    pub(crate) fn take_body(self, block: Block) {
        let end = block.terminator();
        let ops: Vec<Op> = block.ops().filter(|op| Some(*op) != end).collect();
        ops.into_iter().for_each(|op| self.take(op));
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
        self.take_body(body);
        let returned = end.operands();
        module.erase();
        Ok(returned)
    }

    pub(crate) fn splice_one(self, inputs: &[Value], result: Type, text: &str) -> Result<Value> {
        self.splice(inputs, &[result], text)?.pop().ok_or(Failed)
    }
}
