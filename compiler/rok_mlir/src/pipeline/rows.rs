//! Takes vectors apart along their first dimension, and puts them together.

use crate::ir::{Builder, Type, Value, vector};

pub fn row_count(vector: Value) -> i64 {
    vector.ty().extents().first().copied().flatten().unwrap_or(0)
}

/// The element itself, for a vector of one dimension.
pub fn row_type(vector: Type) -> Type {
    let extents: Vec<i64> = vector.extents().into_iter().skip(1).flatten().collect();
    if extents.is_empty() { vector.element() } else { Type::vector(&extents, vector.element()) }
}

pub fn extract_row(builder: Builder, vector: Value, row: i64) -> Value {
    vector::extract(builder, row_type(vector.ty()), vector, &[], &[row])
}

pub fn insert_row(builder: Builder, part: Value, vector: Value, row: i64) -> Value {
    vector::insert(builder, part, vector, &[], &[row])
}
