//! Expands `vector.scan` into arithmetic on rows.

use crate::ir::{Builder, Result, Type, Value, vector};
use crate::pipeline::rows::{extract_row, insert_row, row_count};

/// Moves the scanned dimension to the front, and combines its rows in order. As in MLIR's own lowering, an
/// inclusive scan starts from the first row, and an exclusive one from the initial value.
pub fn expand_scan(scan: vector::Scan) -> Result {
    let (builder, dimension, is_inclusive) =
        (Builder::before(*scan), scan.reduction_dim() as usize, scan.inclusive());
    let rank = scan.operand(0).ty().rank();
    let to_front: Vec<_> =
        [dimension].into_iter().chain((0..rank).filter(|other| *other != dimension)).collect();
    let source = transpose(builder, scan.operand(0), &to_front);
    let mut running = if is_inclusive {
        extract_row(builder, source, 0)
    } else {
        without_rank_zero(builder, scan.operand(1))
    };
    let mut scanned = insert_row(builder, running, source, 0);
    for row in 1..row_count(source) {
        let next = extract_row(builder, source, if is_inclusive { row } else { row - 1 });
        running = builder.combine(scan.kind(), running, next);
        scanned = insert_row(builder, running, scanned, row);
    }
    let back: Vec<_> =
        (0..rank).filter_map(|axis| to_front.iter().position(|moved| *moved == axis)).collect();
    let last = vector::broadcast(builder, scan.operand(1).ty(), running);
    scan.replace_with(&[transpose(builder, scanned, &back), last]);
    Ok(())
}

fn transpose(builder: Builder, vector: Value, permutation: &[usize]) -> Value {
    let moved: Vec<_> = permutation.iter().filter_map(|axis| vector.ty().extents()[*axis]).collect();
    let order: Vec<_> = permutation.iter().map(|axis| *axis as i64).collect();
    vector::transpose(builder, Type::vector(&moved, vector.ty().element()), vector, &order)
}

/// The scalar in a vector of no dimensions, and any other vector as it is.
fn without_rank_zero(builder: Builder, vector: Value) -> Value {
    if vector.ty().rank() > 0 {
        vector
    } else {
        vector::extract(builder, vector.ty().element(), vector, &[], &[])
    }
}
