//! Expands `vector.scan` into arithmetic on rows.

use super::rows::{extract_row, insert_row, vector_type};
use crate::ir::{Attribute, Builder, Failed, Op, Result, Value};

/// Moves the scanned dimension to the front, and combines its rows in order. As in MLIR's own lowering, an
/// inclusive scan starts from the first row, and an exclusive one from the initial value.
pub fn expand_scan(scan: Op) -> Result {
    let builder = Builder::before(scan);
    let setting = |name| scan.attribute(name).ok_or(Failed);
    let dimension = setting("reduction_dim")?.as_integer().ok_or(Failed)? as usize;
    let is_inclusive = setting("inclusive")?.to_string() == "true";
    let rank = scan.operand(0).ty().extents().len();
    let to_front: Vec<_> =
        [dimension].into_iter().chain((0..rank).filter(|other| *other != dimension)).collect();
    let source = transpose(builder, scan.operand(0), &to_front)?;
    let kind = setting("kind")?.enum_case();
    let mut running = if is_inclusive {
        extract_row(builder, source, 0)?
    } else {
        without_rank_zero(builder, scan.operand(1))
    };
    let mut scanned = insert_row(builder, running, source, 0);
    for row in 1..source.ty().extents()[0].ok_or(Failed)? {
        let next = extract_row(builder, source, if is_inclusive { row } else { row - 1 })?;
        running = builder.combine(&kind, running, next);
        scanned = insert_row(builder, running, scanned, row);
    }
    let back: Vec<_> =
        (0..rank).filter_map(|axis| to_front.iter().position(|moved| *moved == axis)).collect();
    let last = builder.value("vector.broadcast", &[running], scan.operand(1).ty());
    scan.replace_with(&[transpose(builder, scanned, &back)?, last]);
    Ok(())
}

fn transpose(builder: Builder, vector: Value, permutation: &[usize]) -> Result<Value> {
    let extents = vector.ty().extents();
    let moved: Vec<_> = permutation.iter().map(|axis| extents[*axis]).collect();
    let order: Vec<_> = permutation.iter().map(|axis| *axis as i64).collect();
    let order = Attribute::integers(builder.context(), &order);
    let result = vector_type(&moved, vector.ty().element())?;
    Ok(builder.op("vector.transpose", &[vector], &[result], &[("permutation", order)]).result())
}

/// The scalar in a vector of no dimensions, and any other vector as it is.
fn without_rank_zero(builder: Builder, vector: Value) -> Value {
    if !vector.ty().extents().is_empty() {
        return vector;
    }
    let nowhere = [("static_position", Attribute::integers(builder.context(), &[]))];
    builder.op("vector.extract", &[vector], &[vector.ty().element()], &nowhere).result()
}
