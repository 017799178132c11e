//! Splits loads and stores of vectors with several dimensions, which MLIR does not lower, into rows.

use crate::ir::{Builder, Op, OrBug, Result, Type, Value, arith, memref, ub, vector};
use crate::pipeline::rows::{extract_row, insert_row, row_type};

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
            vector::LOAD | vector::MASKEDLOAD => (0, op.result()),
            vector::STORE => (1, op.operand(0)),
            vector::MASKEDSTORE | vector::SCATTER => (0, op.operands().pop()?),
            _ => return None,
        };
        (vector.ty().rank() > 1).then_some(Access { op, base, vector: vector.ty() })
    }

    /// The operand that is the index of the vector's first dimension. The rows of a scatter share their indices.
    fn row_index(self) -> Option<usize> {
        let rank = self.op.operand(self.base).ty().rank();
        let outer = rank.checked_sub(self.vector.rank())?;
        (!self.op.is(vector::SCATTER)).then_some(self.base + 1 + outer)
    }
}

/// Replaces an access by one for each row of the vector, until the rows have one dimension.
pub fn split_access(op: Op) -> Result {
    let Some(access) = Access::of(op) else { return Ok(()) };
    let builder = Builder::before(op);
    if op.operand(access.base).ty().element() == access.vector
        && matches!(op.name(), vector::LOAD | vector::STORE)
    {
        let name = if op.results().next().is_some() { memref::LOAD } else { memref::STORE };
        let results: Vec<_> = op.results().map(Value::ty).collect();
        op.replace_with(&builder.op(name, &op.operands(), &results).results().collect::<Vec<_>>());
        return Ok(());
    }
    if access.row_index().is_none() && !op.is(vector::SCATTER) {
        return Err(op.invalid("its vector has more dimensions than its memref"));
    }
    let mut whole = op.results().next().map(|_| ub::poison(builder, access.vector));
    for row in 0..access.vector.extents()[0].or_bug()? {
        let part = access_row(access, row);
        if let Some(so_far) = whole {
            whole = Some(insert_row(builder, part.result(), so_far, row));
        }
        split_access(part)?;
    }
    op.replace_with(whole.as_slice());
    Ok(())
}

fn access_row(access: Access, row: i64) -> Op {
    let builder = Builder::before(access.op);
    let mut operands = access.op.operands();
    for (number, operand) in operands.iter_mut().enumerate() {
        if Some(number) == access.row_index() {
            *operand = arith::addi(builder, *operand, builder.index(row));
        } else if number != access.base && operand.ty().rank() > 0 {
            *operand = extract_row(builder, *operand, row);
        }
    }
    let part = builder.copy(access.op);
    part.remove_attribute("alignment");
    operands.into_iter().enumerate().for_each(|(number, operand)| part.set_operand(number, operand));
    if let Some(result) = part.results().next() {
        result.set_type(row_type(access.vector));
    }
    part
}
