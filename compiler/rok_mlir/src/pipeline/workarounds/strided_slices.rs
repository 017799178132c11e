//! Lowers `vector.insert_strided_slice` before MLIR can fold an extraction through it.
//!
//! That fold compares only the axes that the extraction lists, and skips an insertion that starts in the middle of
//! the extraction as if the two were disjoint. Either way it reads the wrong vector.

use crate::ir::{Attribute, Builder, Op, OrBug, Result, Value, vector};
use crate::pipeline::rows::{extract_row, insert_row, row_count};

pub fn is_insertion(op: Op) -> bool {
    op.is(vector::INSERT_STRIDED_SLICE) && !op.result().ty().is_scalable()
}

pub fn lower_insertion(op: Op) -> Result {
    let insertion = op.view::<vector::InsertStridedSlice>().or_bug()?;
    let offsets: Vec<i64> =
        insertion.offsets().elements().into_iter().filter_map(Attribute::as_integer).collect();
    op.replace_with(&[insert(Builder::before(op), insertion.value_to_store(), insertion.dest(), &offsets)]);
    Ok(())
}

/// `offsets` has one entry for each axis of `whole`. MLIR allows only strides of 1.
fn insert(builder: Builder, part: Value, whole: Value, offsets: &[i64]) -> Value {
    let (start, count) = (offsets[0], row_count(part));
    let into_row = |whole, part, row| {
        insert_row(
            builder,
            insert(builder, part, extract_row(builder, whole, row), &offsets[1..]),
            whole,
            row,
        )
    };
    if part.ty().rank() < whole.ty().rank() {
        return into_row(whole, part, start);
    }
    if whole.ty().rank() > 1 {
        return (0..count)
            .fold(whole, |whole, row| into_row(whole, extract_row(builder, part, row), start + row));
    }
    // LLVM shuffles only vectors of one length, so the part is widened first.
    let lanes = row_count(whole);
    let widening: Vec<i64> = (0..lanes).map(|lane| lane.min(count - 1)).collect();
    let pick = |lane| if (start..start + count).contains(&lane) { lane - start } else { lanes + lane };
    let wide = vector::shuffle(builder, whole.ty(), part, part, &widening);
    vector::shuffle(builder, whole.ty(), wide, whole, &(0..lanes).map(pick).collect::<Vec<_>>())
}
