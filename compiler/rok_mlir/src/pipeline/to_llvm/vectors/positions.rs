//! Extracts and inserts at a row that is known only at run time. LLVM keeps rows in an array, which takes only
//! constant indices, so each row is tried in turn.

use crate::ir::arith::CmpIPredicate;
use crate::ir::{Builder, DYNAMIC, Op, OrBug, Result, Value, arith, vector};
use crate::pipeline::rows::{extract_row, insert_row, row_count};

#[derive(Clone, Copy)]
enum Index {
    Fixed(i64),
    Dynamic(Value),
}

/// The operand that is the whole vector, and the position in it.
fn place_of(op: Op) -> Option<(Value, Vec<Index>)> {
    let vector = [vector::EXTRACT, vector::INSERT].iter().position(|name| *name == op.name())?;
    let mut dynamic = op.operands().into_iter().skip(vector + 1);
    let written = op.attribute("static_position")?.as_integers()?;
    let index =
        |entry| if entry == DYNAMIC { dynamic.next().map(Index::Dynamic) } else { Some(Index::Fixed(entry)) };
    Some((op.operand(vector), written.into_iter().map(index).collect::<Option<_>>()?))
}

pub fn has_dynamic_row(op: Op) -> bool {
    place_of(op).is_some_and(|(vector, position)| {
        let rows = vector.ty().rank().saturating_sub(1);
        position.iter().take(rows).any(|index| matches!(index, Index::Dynamic(_)))
    })
}

pub fn choose_rows(op: Op) -> Result {
    let (vector, position) = place_of(op).or_bug()?;
    let builder = Builder::before(op);
    let result = match op.name() {
        vector::EXTRACT => position.iter().fold(vector, |outer, index| extract(builder, outer, *index)),
        _ => insert(builder, op.operand(0), vector, &position),
    };
    op.replace_with(&[result]);
    Ok(())
}

fn extract(builder: Builder, vector: Value, index: Index) -> Value {
    match index {
        Index::Fixed(row) => extract_row(builder, vector, row),
        Index::Dynamic(index) => (1..row_count(vector))
            .fold(extract_row(builder, vector, 0), |so_far, row| {
                choose(builder, index, row, extract_row(builder, vector, row), so_far)
            }),
    }
}

fn insert(builder: Builder, part: Value, vector: Value, position: &[Index]) -> Value {
    let Some((first, rest)) = position.split_first() else { return part };
    let changed = insert(builder, part, extract(builder, vector, *first), rest);
    match *first {
        Index::Fixed(row) => insert_row(builder, changed, vector, row),
        Index::Dynamic(index) => (0..row_count(vector)).fold(vector, |so_far, row| {
            insert_row(
                builder,
                choose(builder, index, row, changed, extract_row(builder, vector, row)),
                so_far,
                row,
            )
        }),
    }
}

/// `then` where `index` is `row`.
fn choose(builder: Builder, index: Value, row: i64, then: Value, otherwise: Value) -> Value {
    arith::select(builder, builder.number(index).compare(CmpIPredicate::Eq, row).value, then, otherwise)
}
