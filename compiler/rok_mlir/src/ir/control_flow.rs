//! Builds the loops and branches of `scf`.

use super::{Builder, Number, Op, Operand, Type, Value, scf};

impl Builder {
    /// A loop from zero up to `count`. Gives its index, and a builder for its body.
    pub fn repeat(self, count: impl Operand) -> (Number, Builder) {
        self.count_through(0, count)
    }

    /// The same from `begin` up to `end`.
    pub fn count_through(self, begin: impl Operand, end: impl Operand) -> (Number, Builder) {
        let bounds = [self.number(begin).value, self.number(end).value, self.index(1)];
        let mut index = bounds[0];
        self.for_loop(bounds, &[], |_, counter, _| {
            index = counter.value;
            Vec::new()
        });
        let body = Builder::at_end(index.block());
        (body.number(index), body)
    }

    /// An `scf.for`. `body` gets the counter and the carried values, and gives those for the next iteration.
    pub fn for_loop(
        self,
        [begin, end, step]: [Value; 3],
        initial: &[Value],
        body: impl FnOnce(Builder, Number, &[Value]) -> Vec<Value>,
    ) -> Op {
        let types: Vec<Type> = initial.iter().map(|value| value.ty()).collect();
        let op = scf::for_(self, &types, begin, end, step, initial);
        let block = op.add_block(0, &[&[begin.ty()], &types[..]].concat());
        let (inside, arguments) = (Builder::at_end(block), block.arguments().collect::<Vec<_>>());
        scf::yield_(inside, &body(inside, inside.number(arguments[0]), &arguments[1..]));
        *op
    }

    /// An `scf.if` with no results. Gives builders for what runs if the condition holds, and for what runs otherwise.
    pub fn branch(self, condition: impl Operand) -> [Builder; 2] {
        let op = scf::if_(self, &[], self.number(condition).value);
        [0, 1].map(|arm| Builder::before(*scf::yield_(Builder::at_end(op.add_block(arm, &[])), &[])))
    }

    /// An `scf.if` whose results are what `then` or `otherwise` gives.
    pub fn choose(
        self,
        condition: Value,
        results: &[Type],
        then: impl FnOnce(Builder) -> Vec<Value>,
        otherwise: impl FnOnce(Builder) -> Vec<Value>,
    ) -> Vec<Value> {
        let op = scf::if_(self, results, condition);
        let [first, second] = [0, 1].map(|arm| Builder::at_end(op.add_block(arm, &[])));
        scf::yield_(first, &then(first));
        scf::yield_(second, &otherwise(second));
        Op::results(*op).collect()
    }
}
