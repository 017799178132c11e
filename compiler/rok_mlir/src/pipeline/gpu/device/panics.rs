//! A panic on a device, which cannot allocate and so cannot format a message.
//!
//! Once a panic is certain, the kernel makes the call that the path would end in, with the arguments that are known
//! by then. That keeps the panic's place, and a message that is a constant.

use rustc_hash::{FxHashMap, FxHashSet};

use super::adapt::referenced;
use crate::ir::{Attribute, Block, Builder, Op, Value, llvm};
use crate::pipeline::structured::is_constant;

/// `device.mlir` defines it.
const PANIC: &str = "rok_panic_at";

type Symbols<'a> = FxHashMap<&'a str, Op>;

pub(super) fn report_at_once(function: Op, symbols: &Symbols) {
    let panicking = panicking_blocks(function);
    let mut blocks: Vec<Block> = function.blocks().filter(|block| panicking.contains(block)).collect();
    // The library's `panic` works out its place from a table, which a device can do too.
    blocks.retain(|block| {
        let calls = block.ops().filter(|op| op.is(llvm::CALL));
        !calls.map(referenced).eq([Some(PANIC)]) || block.ops().any(|op| is_variable(op, symbols))
    });
    let naming = blocks.iter().flat_map(|block| block.ops()).filter(|op| referenced(*op).is_some());
    let naming: Vec<Op> = naming.collect();
    // Each call is found before any is added.
    let calls: Vec<Option<Op>> = blocks.iter().map(|block| last_call(*block, symbols)).collect();
    let outlines: Vec<String> = blocks.iter().map(|block| outline_of_message(*block, symbols)).collect();
    for (number, ((block, call), outline)) in blocks.iter().zip(calls).zip(outlines).enumerate() {
        let start = Builder::at_start(*block);
        if let Some(call) = call {
            let known = |value: Value| match value.producer() {
                Some(op) if is_variable(op, symbols) => None,
                Some(op) if is_constant(op) => Some(start.copy(op).result()),
                None if Some(value.block()) == function.body() => Some(value),
                _ => (!panicking.contains(&value.block())).then_some(value),
            };
            let mut arguments: Vec<Option<Value>> = call.operands().into_iter().map(known).collect();
            if let ([None, None, ..], [text, length, ..]) = (&arguments[..], &call.operands()[..])
                && text.ty().is_pointer()
                && length.ty().bits() == Some(64)
            {
                let symbol = format!("{}.message{number}", function.symbol().unwrap_or_default());
                Builder::before(function).define_bytes(&symbol, outline.as_bytes());
                let count = Attribute::integer(length.ty(), outline.len() as i64);
                arguments[0] = Some(start.address_of(&symbol));
                arguments[1] = Some(llvm::mlir_constant(start, length.ty(), count));
            }
            let or_zero = |(known, value): (Option<Value>, Value)| {
                known.unwrap_or_else(|| llvm::mlir_zero(start, value.ty()))
            };
            let arguments: Vec<Value> = arguments.into_iter().zip(call.operands()).map(or_zero).collect();
            start.copy(call).set_operands(&arguments);
        }
        llvm::intr_trap(start);
    }
    for op in naming {
        let poison = |result: Value| llvm::mlir_poison(Builder::before(op), result.ty());
        op.replace_with(&op.results().map(poison).collect::<Vec<_>>());
    }
}

/// The blocks from which every path ends in a panic.
fn panicking_blocks(function: Op) -> FxHashSet<Block> {
    let (blocks, mut panicking): (Vec<Block>, _) = (function.blocks().collect(), FxHashSet::default());
    loop {
        let count = panicking.len();
        for block in blocks.iter().rev() {
            let must_panic =
                |end: Op| !end.is(llvm::RETURN) && end.successors().all(|next| panicking.contains(&next));
            if block.terminator().is_some_and(must_panic) {
                panicking.insert(*block);
            }
        }
        if panicking.len() == count {
            return panicking;
        }
    }
}

/// Whether the op takes the address of anything but constant data.
fn is_variable(op: Op, symbols: &Symbols) -> bool {
    let global = || symbols.get(referenced(op)?).filter(|global| global.attribute("constant").is_some());
    op.is(llvm::MLIR_ADDRESSOF) && global().is_none()
}

/// The call at the end of one path from the block, if its callee does nothing but panic.
fn last_call(mut block: Block, symbols: &Symbols) -> Option<Op> {
    while let Some(next) = block.terminator()?.successors().next() {
        block = next;
    }
    let call = block.ops().filter(|op| op.is(llvm::CALL)).last()?;
    let callee = *symbols.get(referenced(call)?)?;
    let only_panics = match callee.body() {
        // One that takes an aggregate by value would read through a null pointer.
        Some(entry) => {
            panicking_blocks(callee).contains(&entry)
                && callee.attribute("arg_attrs").is_none_or(|all| !all.to_string().contains("byval"))
        }
        None => callee.symbol() == Some(PANIC),
    };
    only_panics.then_some(call)
}

/// The constant texts that the block formats, with an ellipsis for the rest.
fn outline_of_message(block: Block, symbols: &Symbols) -> String {
    let text = |value: Value| {
        let global = symbols.get(referenced(value.produced_by(llvm::MLIR_ADDRESSOF)?)?)?;
        Some(global.attribute("value")?.as_string()?.trim_end_matches('\0')).filter(|text| !text.is_empty())
    };
    let calls = block.ops().filter(|op| op.is(llvm::CALL));
    let outline: String =
        calls.flat_map(Op::operands).filter_map(text).flat_map(|text| [text, "…"]).collect();
    if outline.is_empty() { "…".into() } else { outline }
}
