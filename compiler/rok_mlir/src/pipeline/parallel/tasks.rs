//! The `async` dialect.
//!
//! A token or a value is the address of a cell on the collector's heap. The cell starts with the address of its
//! task, and a value's payload follows that.

use super::ops_of;
use super::outline::outline;
use super::record::Record;
use crate::ir::{Builder, Failed, Op, Result, Type, Value};
use crate::pipeline::lowering::Lowering;

/// Keeps a payload as aligned as the collector's memory is.
const PAYLOAD_OFFSET: i64 = 16;

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    let mut ops = ops_of(lowering, "async");
    ops.retain(|op| op.name() != "async.yield");
    for (number, op) in ops.into_iter().enumerate() {
        let builder = Builder::before(op);
        let results = match op.name() {
            "async.execute" => execute(lowering, op, &format!("rok.task.{number}"))?,
            "async.await" => {
                wait_for(lowering, builder, op, op.operand(0), op.results().next().map(Value::ty))?
            }
            "async.create_group" => vec![lowering.ask_pointer(builder, "create_group", &op.operands())?],
            "async.add_to_group" => {
                vec![lowering.ask_index(
                    builder,
                    "add_to_group",
                    &[task_of(builder, op.operand(0)), op.operand(1)],
                )?]
            }
            "async.await_all" => {
                lowering.perform(builder, "await_all", &op.operands()).map(|()| Vec::new())?
            }
            _ => return Err(op.refuse("it is not supported yet")),
        };
        op.replace_with(&results);
    }
    Ok(())
}

fn execute(lowering: &mut Lowering, op: Op, symbol: &str) -> Result<Vec<Value>> {
    let (builder, body) = (Builder::before(op), op.body().ok_or(Failed)?);
    wait_for_operands(lowering, op)?;
    let mut cells = vec![lowering.ask_pointer(builder, "allocate", &[builder.index(PAYLOAD_OFFSET)])?];
    let end = Builder::at_end(body)?;
    for yielded in body.terminator().ok_or(Failed)?.operands() {
        let payload = Record::of(op, &[yielded])?;
        let size = builder.number(payload.size(builder)?) + PAYLOAD_OFFSET;
        let cell = lowering.ask_pointer(builder, "allocate", &[size.value])?;
        payload.store(end, payload_address(end, cell)?, &[yielded]);
        cells.push(cell);
    }
    let outlined = outline(lowering, symbol, body, &[])?;
    let environment = lowering.ask_pointer(builder, "allocate", &[outlined.environment.size(builder)?])?;
    outlined.environment.store(builder, environment, &outlined.captured);
    let task = lowering.ask_pointer(builder, "spawn", &[outlined.address(builder)?, environment])?;
    for cell in &cells {
        builder.op("llvm.store", &[task, *cell], &[], &[]);
    }
    Ok(cells)
}

/// The task itself waits, first for its tokens and then for the values that become its arguments.
fn wait_for_operands(lowering: &mut Lowering, op: Op) -> Result {
    let body = op.body().ok_or(Failed)?;
    let (start, mut tokens) = (Builder::at_start(body)?, op.operands());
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
    lowering.perform(builder, "await", &[task_of(builder, cell)])?;
    let Some(payload) = payload else { return Ok(Vec::new()) };
    Ok(Record::new(op, [payload])?.load(builder, payload_address(builder, cell)?))
}

fn task_of(builder: Builder, cell: Value) -> Value {
    builder.value("llvm.load", &[cell], cell.ty())
}

fn payload_address(builder: Builder, cell: Value) -> Result<Value> {
    let text = format!(
        "%payload = llvm.getelementptr %0[{PAYLOAD_OFFSET}] : (!llvm.ptr) -> !llvm.ptr, i8
         return %payload : !llvm.ptr"
    );
    builder.splice_one(&[cell], Type::pointer(builder.context()), &text)
}
