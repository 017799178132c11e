//! The `async` dialect.
//!
//! A token or a value is the address of a cell on the collector's heap. The cell starts with the address of its
//! task, and a value's payload follows that.

use super::outline::outline;
use super::record::Record;
use crate::ir::{Builder, Dialect, Op, OrBug, Result, Type, Value, async_, llvm};
use crate::pipeline::lowering::Lowering;

/// Keeps a payload as aligned as the collector's memory is.
const PAYLOAD_OFFSET: i64 = 16;

pub(in crate::pipeline) fn lower_tasks(lowering: &mut Lowering) -> Result {
    let ops = lowering.ops_where(|op| op.dialect() == Dialect::ASYNC && !op.is(async_::YIELD));
    for (number, op) in ops.into_iter().enumerate() {
        let builder = Builder::before(op);
        let results = match op.name() {
            async_::EXECUTE => execute(lowering, op, &format!("rok.task.{number}"))?,
            async_::AWAIT => {
                wait_for(lowering, builder, op, op.operand(0), op.results().next().map(Value::ty))?
            }
            async_::CREATE_GROUP => vec![lowering.runtime_pointer(builder, "create_group", &op.operands())],
            async_::ADD_TO_GROUP => {
                vec![lowering.runtime_index(
                    builder,
                    "add_to_group",
                    &[task_of(builder, op.operand(0)), op.operand(1)],
                )]
            }
            async_::AWAIT_ALL => {
                lowering.call_runtime(builder, "await_all", &op.operands());
                Vec::new()
            }
            _ => return Err(op.unsupported("it")),
        };
        op.replace_with(&results);
    }
    Ok(())
}

fn execute(lowering: &mut Lowering, op: Op, symbol: &str) -> Result<Vec<Value>> {
    let (builder, body) = (Builder::before(op), op.body().or_bug()?);
    wait_for_operands(lowering, op)?;
    let mut cells = vec![lowering.runtime_pointer(builder, "allocate", &[builder.index(PAYLOAD_OFFSET)])];
    let end = Builder::at_end(body);
    for yielded in body.terminator().or_bug()?.operands() {
        let payload = Record::of(op, &[yielded])?;
        let size = builder.number(payload.size(builder)) + PAYLOAD_OFFSET;
        let cell = lowering.runtime_pointer(builder, "allocate", &[size.value]);
        payload.store(end, end.byte_address(cell, PAYLOAD_OFFSET as i32), &[yielded]);
        cells.push(cell);
    }
    let outlined = outline(lowering, symbol, body, &[])?;
    let environment = lowering.runtime_pointer(builder, "allocate", &[outlined.environment.size(builder)]);
    outlined.environment.store(builder, environment, &outlined.captured);
    let task = lowering.runtime_pointer(builder, "spawn", &[outlined.address(builder), environment]);
    for cell in &cells {
        llvm::store(builder, task, *cell);
    }
    Ok(cells)
}

/// The task itself waits, first for its tokens and then for the values that become its arguments.
fn wait_for_operands(lowering: &mut Lowering, op: Op) -> Result {
    let body = op.body().or_bug()?;
    let (start, mut tokens) = (Builder::at_start(body), op.operands());
    let values = tokens.split_off(tokens.len().saturating_sub(body.arguments().count()));
    for token in tokens {
        wait_for(lowering, start, op, token, None)?;
    }
    for (value, argument) in values.into_iter().zip(body.arguments()) {
        argument.replace_with(wait_for(lowering, start, op, value, Some(argument.ty()))?[0]);
    }
    Ok(())
}

fn wait_for(
    lowering: &mut Lowering,
    builder: Builder,
    op: Op,
    cell: Value,
    payload: Option<Type>,
) -> Result<Vec<Value>> {
    lowering.call_runtime(builder, "await", &[task_of(builder, cell)]);
    let Some(payload) = payload else { return Ok(Vec::new()) };
    Ok(Record::new(op, [payload])?.load(builder, builder.byte_address(cell, PAYLOAD_OFFSET as i32)))
}

fn task_of(builder: Builder, cell: Value) -> Value {
    llvm::load(builder, cell.ty(), cell)
}
