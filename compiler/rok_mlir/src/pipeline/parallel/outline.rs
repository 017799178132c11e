//! Moves the ops of a region to a function of their own.

use rustc_hash::FxHashSet;

use super::record::Record;
use crate::ir::{Block, Builder, Op, OrBug, Result, Type, Value, func, llvm};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::structured::is_constant;

pub(crate) struct Outlined {
    pub(crate) function: func::Func,
    pub(crate) environment: Record,
    /// What the function expects in its environment.
    pub(crate) captured: Vec<Value>,
}

/// Leaves only the terminator in `block`. The function takes the address of its environment, then `parameters`.
pub(in crate::pipeline) fn outline(
    lowering: &mut Lowering,
    symbol: &str,
    block: Block,
    parameters: &[Value],
) -> Result<Outlined> {
    privatize_slots(block);
    let pointer = Type::pointer(lowering.context());
    let types: Vec<Type> = [pointer].into_iter().chain(parameters.iter().map(|value| value.ty())).collect();
    let top = lowering.define(symbol).or_bug()?.with_location(block.parent().location());
    let (body, arguments) = top.define_function(symbol, &types, &[]);
    let (entry, end) = (body.block(), Builder::before(*func::return_(body, &[])));
    let function = entry.parent().view::<func::Func>().or_bug()?;
    parameters
        .iter()
        .zip(&arguments[1..])
        .for_each(|(parameter, argument)| parameter.replace_with(*argument));
    end.take_body(block);

    let (start, inner) = (Builder::at_start(entry), blocks_within(entry));
    let (constants, captured): (Vec<_>, Vec<_>) =
        values_from_outside(entry, &inner).into_iter().partition(|value| constant(*value).is_some());
    let environment = Record::of(block.parent(), &captured)?;
    let copies = constants.iter().filter_map(|value| constant(*value)).map(|op| start.copy(op).result());
    let inside: Vec<Value> = copies.chain(environment.load(start, arguments[0])).collect();
    function.substitute(&constants.iter().chain(&captured).copied().zip(inside).collect());
    Ok(Outlined { function, environment, captured })
}

impl Outlined {
    pub(crate) fn address(&self, builder: Builder) -> Value {
        builder.function_address(self.function.sym_name(), self.function.function_type())
    }

    pub(crate) fn environment_on_stack(&self, builder: Builder) -> Value {
        let address = self.environment.on_stack(builder, 1);
        self.environment.store(builder, address, &self.captured);
        address
    }
}

impl Builder {
    /// Puts here a copy of each region of `op`, given two arguments, and gives what each of them yields.
    pub(crate) fn apply_regions(self, op: Op, left: &[Value], right: &[Value]) -> Result<Vec<Value>> {
        let copy = self.copy(op);
        let apply = |(block, (left, right)): (Block, (&Value, &Value))| {
            block.arguments().zip([left, right]).for_each(|(argument, value)| argument.replace_with(*value));
            self.take_body(block);
            Ok(block.terminator().or_bug()?.operand(0))
        };
        let results = copy.blocks().zip(left.iter().zip(right)).map(apply).collect();
        copy.erase();
        results
    }
}

/// Every stack slot starts in its function's entry block, also one for a variable of a region. Moves those that
/// only `block` uses into it, so that each thread has its own.
pub(crate) fn privatize_slots(block: Block) {
    let inner = blocks_within(block);
    for slot in
        values_from_outside(block, &inner).into_iter().filter_map(|value| value.produced_by(llvm::ALLOCA))
    {
        let is_private = slot.result().uses().iter().all(|operand| inner.contains(&operand.op.block()));
        if let Some(size) = constant(slot.operand(0)).filter(|_| is_private) {
            let start = Builder::at_start(block);
            slot.set_operand(0, start.copy(size).result());
            start.take(slot);
        }
    }
}

/// A constant is rematerialized in the outlined function, and not captured.
fn constant(value: Value) -> Option<Op> {
    value.producer().filter(|op| is_constant(*op))
}

fn ops_within(block: Block) -> impl Iterator<Item = Op> {
    block.ops().flat_map(|op| std::iter::once(op).chain(op.descendants()))
}

fn blocks_within(block: Block) -> FxHashSet<Block> {
    ops_within(block).flat_map(Op::blocks).chain([block]).collect()
}

/// In the order of their first uses.
fn values_from_outside(block: Block, inner: &FxHashSet<Block>) -> Vec<Value> {
    let mut seen = FxHashSet::default();
    let operands = ops_within(block).flat_map(Op::operands);
    operands.filter(|value| !inner.contains(&value.block()) && seen.insert(*value)).collect()
}
