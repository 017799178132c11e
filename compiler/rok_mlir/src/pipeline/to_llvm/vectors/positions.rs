//! Extracts and inserts at a row that is known only at run time. LLVM keeps rows in an array, which takes only
//! constant indices, so each row is tried in turn.

use super::rows::{extract_row, insert_row};
use crate::ir::{Attribute, Builder, DYNAMIC, Failed, Op, Result, Type, Value};

#[derive(Clone, Copy)]
enum Index {
    Fixed(i64),
    Dynamic(Value),
}

/// The operand that is the whole vector, and the position in it.
fn place_of(op: Op) -> Option<(Value, Vec<Index>)> {
    let vector = ["vector.extract", "vector.insert"].iter().position(|name| *name == op.name())?;
    let mut dynamic = op.operands().into_iter().skip(vector + 1);
    let written = op.attribute("static_position")?.as_integers()?;
    let index =
        |entry| if entry == DYNAMIC { dynamic.next().map(Index::Dynamic) } else { Some(Index::Fixed(entry)) };
    Some((op.operand(vector), written.into_iter().map(index).collect::<Option<_>>()?))
}

pub fn has_dynamic_row(op: Op) -> bool {
    place_of(op).is_some_and(|(vector, position)| {
        let rows = vector.ty().extents().len().saturating_sub(1);
        position.iter().take(rows).any(|index| matches!(index, Index::Dynamic(_)))
    })
}

pub fn choose_rows(op: Op) -> Result {
    let (vector, position) = place_of(op).ok_or(Failed)?;
    let builder = Builder::before(op);
    builder.context().load_dialect("arith");
    let result = match op.name() {
        "vector.extract" => {
            position.iter().try_fold(vector, |outer, index| extract(builder, outer, *index))?
        }
        _ => insert(builder, op.operand(0), vector, &position)?,
    };
    op.replace_with(&[result]);
    Ok(())
}

fn extract(builder: Builder, vector: Value, index: Index) -> Result<Value> {
    match index {
        Index::Fixed(row) => extract_row(builder, vector, row),
        Index::Dynamic(index) => (1..row_count(vector)?)
            .try_fold(extract_row(builder, vector, 0)?, |so_far, row| {
                choose(builder, index, row, extract_row(builder, vector, row)?, so_far)
            }),
    }
}

fn insert(builder: Builder, part: Value, vector: Value, position: &[Index]) -> Result<Value> {
    let Some((first, rest)) = position.split_first() else { return Ok(part) };
    let changed = insert(builder, part, extract(builder, vector, *first)?, rest)?;
    match *first {
        Index::Fixed(row) => Ok(insert_row(builder, changed, vector, row)),
        Index::Dynamic(index) => (0..row_count(vector)?).try_fold(vector, |so_far, row| {
            let chosen = choose(builder, index, row, changed, extract_row(builder, vector, row)?)?;
            Ok(insert_row(builder, chosen, so_far, row))
        }),
    }
}

fn row_count(vector: Value) -> Result<i64> {
    vector.ty().extents().first().copied().flatten().ok_or(Failed)
}

/// `then` where `index` is `row`.
fn choose(builder: Builder, index: Value, row: i64, then: Value, otherwise: Value) -> Result<Value> {
    let context = builder.context();
    let equal = ("predicate", Attribute::parse(context, "0")?);
    let is_row =
        builder.op("arith.cmpi", &[index, builder.index(row)], &[Type::integer(context, 1)], &[equal]);
    Ok(builder.value("arith.select", &[is_row.result(), then, otherwise], then.ty()))
}
