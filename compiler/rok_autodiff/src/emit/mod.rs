//! Short ways to write MIR: ops, branches and loops here, and then numbers, tensors and memory.

mod memory;
mod numbers;
mod tensors;

use std::ops::{Deref, DerefMut};

use rok_diagnostics::Span;
use rok_ir::{
    BinaryOp, BlockId, Comparison, Edge, FunctionId, HatchArgument, HatchAttribute, HatchOp, HatchRegion,
    HatchValue, Instruction, Op, Terminator, Type, Value, Values, Written,
};
use rok_ssa::Builder;

pub use memory::{Memory, access};
pub use tensors::{Extent, Slice};

use crate::types::Types;

pub struct Emitter<'t> {
    pub code: Builder,
    pub types: &'t Types<'t>,
}

impl Deref for Emitter<'_> {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.code
    }
}

impl DerefMut for Emitter<'_> {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.code
    }
}

/// A call of an op, as it is being put together.
#[derive(Default)]
pub struct Call<'a> {
    pub name: &'a str,
    pub operands: &'a [Value],
    /// They follow the single operands.
    pub groups: &'a [&'a [Value]],
    pub attributes: &'a [(&'a str, String)],
    /// The parameters, and the instructions with the terminator.
    pub region: Option<(Vec<Value>, Vec<Instruction>)>,
}

/// A loop whose body is being written.
pub struct Loop {
    pub index: Value,
    /// In the body, the values of this trip. After it, those of the last.
    pub carried: Values,
    step: Value,
    header: BlockId,
    exit: BlockId,
}

impl<'t> Emitter<'t> {
    pub fn new(types: &'t Types<'t>, span: Span) -> Self {
        Emitter { code: Builder::new(span), types }
    }

    pub fn hatch(&mut self, call: Call, results: &[Type]) -> Values {
        let span = self.code.span;
        let written = |ty| Written { span, rok_type: self.types.text(ty), is_unsigned: false };
        let value = |value: &Value| HatchValue { value: *value, written: written(self.code.type_of(*value)) };
        let group = |group: &&[Value]| HatchArgument::Group(group.iter().map(value).collect(), span);
        let attribute = |(name, text): &(&str, String)| HatchAttribute {
            name: (*name).to_owned(),
            name_span: span,
            text: text.clone(),
            text_span: span,
        };
        let region = |(params, instructions): (Vec<Value>, _)| {
            vec![HatchRegion { span, params: params.iter().map(value).collect(), instructions }]
        };
        let singles = call.operands.iter().map(value).map(HatchArgument::Single);
        let op = HatchOp {
            name: call.name.to_owned(),
            name_span: span,
            arguments: singles.chain(call.groups.iter().map(group)).collect(),
            results: results.iter().copied().map(written).collect(),
            attributes: call.attributes.iter().map(attribute).collect(),
            regions: call.region.map(region),
            functions: vec![],
            neutrals: vec![],
        };
        self.code.values(Op::Hatch(Box::new(op)), results.iter().copied())
    }

    pub fn op(&mut self, name: &str, operands: &[Value], result: Type) -> Value {
        self.op_with(name, operands, &[], result)
    }

    pub fn op_with(
        &mut self,
        name: &str,
        operands: &[Value],
        attributes: &[(&str, String)],
        result: Type,
    ) -> Value {
        self.hatch(Call { name, operands, attributes, ..Call::default() }, &[result])[0]
    }

    pub fn call(&mut self, callee: FunctionId, arguments: &[Value], results: &[Type]) -> Values {
        self.code.values(Op::Call { callee, arguments: arguments.into() }, results.iter().copied())
    }

    pub fn integer(&mut self, value: i64) -> Value {
        self.code.constant(Type::I64, value as u64)
    }

    pub fn null(&mut self) -> Value {
        self.code.constant(Type::Ptr, 0)
    }

    pub fn assert(&mut self, condition: Value, message: &str) {
        self.code.effect(Op::Assert { condition, message: message.to_owned() });
    }

    /// Panics, and gives values of these types for the code that follows and never runs.
    pub fn panic(&mut self, message: &str, results: &[Type]) -> Values {
        let never = self.code.boolean(false);
        self.assert(never, message);
        results.iter().map(|ty| self.code.undefined(*ty)).collect()
    }

    /// A new block with a parameter like each of these values.
    pub fn block_taking(&mut self, like: &[Value]) -> (BlockId, Values) {
        let block = self.code.new_block();
        (block, like.iter().map(|value| self.code.add_param(block, self.code.type_of(*value))).collect())
    }

    pub fn jump_with(&mut self, target: BlockId, arguments: &[Value]) {
        self.code.terminate(Terminator::Jump(Edge { target, arguments: arguments.into() }));
    }

    /// The values that `then` gives if the condition holds, or else `otherwise`.
    pub fn when(
        &mut self,
        condition: Value,
        otherwise: &[Value],
        then: impl FnOnce(&mut Self) -> Values,
    ) -> Values {
        if let Some(truth) = self.code.constant_of(condition) {
            return if truth == 1 { then(self) } else { otherwise.into() };
        }
        let (taken, (join, results)) = (self.code.new_block(), self.block_taking(otherwise));
        let (then_edge, otherwise) = (
            Edge { target: taken, arguments: Values::new() },
            Edge { target: join, arguments: otherwise.into() },
        );
        self.code.terminate(Terminator::Branch { condition, then: then_edge, otherwise });
        self.code.enter(taken);
        let values = then(self);
        self.jump_with(join, &values);
        self.code.enter(join);
        results
    }

    /// Counts in `I64` from the first of `range` up to the second, in steps of the third.
    pub fn begin_loop(&mut self, [start, end, step]: [Value; 3], carried: &[Value]) -> Loop {
        let initial = [&[start], carried].concat();
        let (header, params) = self.block_taking(&initial);
        let [body, exit] = [self.code.new_block(), self.code.new_block()];
        self.jump_with(header, &initial);
        self.code.enter(header);
        let goes_on = self.code.compare(Comparison::LessSigned, params[0], end);
        self.code.branch(goes_on, body, exit);
        self.code.enter(body);
        Loop { index: params[0], carried: params[1..].into(), step, header, exit }
    }

    pub fn end_loop(&mut self, open: Loop, carried: &[Value]) -> Values {
        let next = self.code.binary(BinaryOp::AddSignedExact, open.index, open.step);
        self.jump_with(open.header, &[&[next], carried].concat());
        self.code.enter(open.exit);
        open.carried
    }

    /// One loop within another for each of the `I64` counts. Gives the loops and their indices.
    pub fn begin_nest(&mut self, counts: &[Value]) -> (Vec<Loop>, Vec<Value>) {
        let (zero, one) = (self.integer(0), self.integer(1));
        let loops: Vec<_> = counts.iter().map(|count| self.begin_loop([zero, *count, one], &[])).collect();
        let indices = loops.iter().map(|open| open.index).collect();
        (loops, indices)
    }

    pub fn end_nest(&mut self, loops: Vec<Loop>) {
        loops.into_iter().rev().for_each(|open| _ = self.end_loop(open, &[]));
    }

    pub fn for_each(&mut self, extents: &[Extent], body: impl FnOnce(&mut Self, &[Value])) {
        let counts = self.counts(extents);
        let (loops, indices) = self.begin_nest(&counts);
        body(self, &indices);
        self.end_nest(loops);
    }

    /// The instructions that `fill` writes, which must not branch, and what it gives.
    pub fn detached<T>(&mut self, fill: impl FnOnce(&mut Self) -> T) -> (Vec<Instruction>, T) {
        self.code.begin_region();
        let outcome = fill(self);
        (self.code.end_region(true), outcome)
    }

    pub fn append(&mut self, instructions: impl IntoIterator<Item = Instruction>) {
        instructions.into_iter().for_each(|instruction| self.code.push(instruction.op, instruction.results));
    }
}
