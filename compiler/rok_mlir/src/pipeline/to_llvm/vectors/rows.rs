//! Takes vectors apart along their first dimension, and puts them together.

use crate::ir::{Attribute, Builder, Failed, Result, Type, Value};

/// A vector type with these extents, or the element itself for none.
pub fn vector_type(extents: &[Option<i64>], element: Type) -> Result<Type> {
    let shape: String = extents.iter().flatten().map(|extent| format!("{extent}x")).collect();
    if shape.is_empty() {
        Ok(element)
    } else {
        Type::parse(element.context(), &format!("vector<{shape}{element}>"))
    }
}

pub fn row_type(vector: Type) -> Result<Type> {
    vector_type(vector.extents().get(1..).ok_or(Failed)?, vector.element())
}

fn position(builder: Builder, row: i64) -> [(&'static str, Attribute); 1] {
    [("static_position", Attribute::integers(builder.context(), &[row]))]
}

pub fn extract_row(builder: Builder, vector: Value, row: i64) -> Result<Value> {
    Ok(builder.op("vector.extract", &[vector], &[row_type(vector.ty())?], &position(builder, row)).result())
}

pub fn insert_row(builder: Builder, part: Value, vector: Value, row: i64) -> Value {
    builder.op("vector.insert", &[part, vector], &[vector.ty()], &position(builder, row)).result()
}
