//! Splits loads and stores of vectors with several dimensions, which MLIR does not lower, into rows.

use super::rows::{extract_row, insert_row, row_type};
use crate::ir::{Builder, Failed, Op, Result, Type, Value};

/// A load or a store of a vector, through a memref and its indices.
#[derive(Clone, Copy)]
pub struct Access {
    op: Op,
    /// The number of the operand that is the memref.
    base: usize,
    vector: Type,
}

impl Access {
    /// Only for an access that LLVM cannot do in one step.
    pub fn of(op: Op) -> Option<Access> {
        let (base, vector) = match op.name() {
            "vector.load" | "vector.maskedload" => (0, op.result()),
            "vector.store" => (1, op.operand(0)),
            "vector.maskedstore" | "vector.scatter" => (0, op.operands().pop()?),
            _ => return None,
        };
        (vector.ty().extents().len() > 1).then_some(Access { op, base, vector: vector.ty() })
    }

    /// The operand that is the index of the vector's first dimension. The rows of a scatter share their indices.
    fn row_index(self) -> Option<usize> {
        let rank = self.op.operand(self.base).ty().extents().len();
        let outer = rank.checked_sub(self.vector.extents().len())?;
        (self.op.name() != "vector.scatter").then_some(self.base + 1 + outer)
    }
}

/// Replaces an access by one for each row of the vector, until the rows have one dimension.
pub fn split_access(op: Op) -> Result {
    let Some(access) = Access::of(op) else { return Ok(()) };
    let builder = Builder::before(op);
    if op.operand(access.base).ty().element() == access.vector {
        let name = op.name().replace("vector.", "memref.");
        let results: Vec<_> = op.results().map(Value::ty).collect();
        op.replace_with(&builder.op(&name, &op.operands(), &results, &[]).results().collect::<Vec<_>>());
        return Ok(());
    }
    if access.row_index().is_none() && op.name() != "vector.scatter" {
        return Err(op.refuse("its vector has more dimensions than its memref"));
    }
    builder.context().load_dialect("ub");
    let mut whole = op.results().next().map(|_| builder.value("ub.poison", &[], access.vector));
    for row in 0..access.vector.extents()[0].ok_or(Failed)? {
        let part = access_row(access, row)?;
        if let Some(so_far) = whole {
            whole = Some(insert_row(builder, part.result(), so_far, row));
        }
        split_access(part)?;
    }
    op.replace_with(whole.as_slice());
    Ok(())
}

fn access_row(access: Access, row: i64) -> Result<Op> {
    let builder = Builder::before(access.op);
    let mut operands = access.op.operands();
    for (number, operand) in operands.iter_mut().enumerate() {
        if Some(number) == access.row_index() {
            *operand = builder.value("arith.addi", &[*operand, builder.index(row)], operand.ty());
        } else if number != access.base && !operand.ty().extents().is_empty() {
            *operand = extract_row(builder, *operand, row)?;
        }
    }
    let part = builder.copy(access.op);
    part.remove_attribute("alignment");
    operands.into_iter().enumerate().for_each(|(number, operand)| part.set_operand(number, operand));
    if let Some(result) = part.results().next() {
        result.set_type(row_type(access.vector)?);
    }
    Ok(part)
}
