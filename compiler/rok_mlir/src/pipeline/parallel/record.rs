//! Values of any types, side by side in memory.

use super::index::Term;
use crate::ir::{Attribute, Builder, Op, Result, Type, Value};

pub(crate) struct Record {
    /// The type of each value, and the LLVM type that it is stored as.
    fields: Vec<(Type, Type)>,
    pub(crate) ty: Type,
}

impl Record {
    /// `user` is blamed for a type that memory cannot hold.
    pub(crate) fn new(user: Op, types: impl IntoIterator<Item = Type>) -> Result<Record> {
        let field = |ty: Type| match stored_type(ty) {
            Some(stored) => Ok((ty, Type::parse(user.context(), &stored)?)),
            None => Err(user.refuse(&format!("passing a `{ty}` between threads is not supported yet"))),
        };
        let fields = types.into_iter().map(field).collect::<Result<Vec<_>>>()?;
        let stored: Vec<String> = fields.iter().map(|(_, stored)| stored.to_string()).collect();
        Ok(Record {
            fields,
            ty: Type::parse(user.context(), &format!("!llvm.struct<({})>", stored.join(", ")))?,
        })
    }

    pub(crate) fn of(user: Op, values: &[Value]) -> Result<Record> {
        Record::new(user, values.iter().map(|value| value.ty()))
    }

    /// Room for `count` records.
    pub(crate) fn on_stack(&self, builder: Builder, count: i64) -> Value {
        let count = builder.integer(Type::integer(builder.context(), 64), count);
        let attributes = [("elem_type", Attribute::of_type(self.ty))];
        builder.op("llvm.alloca", &[count], &[Type::pointer(builder.context())], &attributes).result()
    }

    /// The address of one record of the array at `first`.
    pub(crate) fn nth(&self, builder: Builder, first: Value, position: impl Term) -> Result<Value> {
        let text = format!(
            "%position = arith.index_cast %1 : index to i64
             %address = llvm.getelementptr %0[%position] : (!llvm.ptr, i64) -> !llvm.ptr, {}
             return %address : !llvm.ptr",
            self.ty
        );
        builder.splice_one(&[first, position.value(builder)], first.ty(), &text)
    }

    /// In bytes, as an `index`.
    pub(crate) fn size(&self, builder: Builder) -> Result<Value> {
        let context = builder.context();
        let second =
            self.nth(builder, builder.value("llvm.mlir.zero", &[], Type::pointer(builder.context())), 1)?;
        let size = builder.value("llvm.ptrtoint", &[second], Type::integer(context, 64));
        Ok(builder.value("arith.index_cast", &[size], Type::index(context)))
    }

    pub(crate) fn store(&self, builder: Builder, address: Value, values: &[Value]) {
        let mut whole = builder.value("llvm.mlir.poison", &[], self.ty);
        for (index, (value, (_, stored))) in values.iter().zip(&self.fields).enumerate() {
            let operands = [whole, reinterpret(builder, *value, *stored)];
            whole =
                builder.op("llvm.insertvalue", &operands, &[self.ty], &[position(builder, index)]).result();
        }
        builder.op("llvm.store", &[whole, address], &[], &self.alignment());
    }

    pub(crate) fn load(&self, builder: Builder, address: Value) -> Vec<Value> {
        let whole = builder.op("llvm.load", &[address], &[self.ty], &self.alignment()).result();
        let field = |(index, (ty, stored)): (usize, &(Type, Type))| {
            let field = builder.op("llvm.extractvalue", &[whole], &[*stored], &[position(builder, index)]);
            reinterpret(builder, field.result(), *ty)
        };
        self.fields.iter().enumerate().map(field).collect()
    }

    /// A vector would ask for more alignment than the collector's memory has.
    fn alignment(&self) -> Vec<(&'static str, Attribute)> {
        let least = ("alignment", Attribute::integer(Type::integer(self.ty.context(), 64), 1));
        self.ty.to_string().contains("vector").then_some(least).into_iter().collect()
    }
}

fn position(builder: Builder, index: usize) -> (&'static str, Attribute) {
    ("position", Attribute::integers(builder.context(), &[index as i64]))
}

/// The conversion to the LLVM dialect cancels each such cast against one of its own.
fn reinterpret(builder: Builder, value: Value, ty: Type) -> Value {
    if value.ty() == ty { value } else { builder.value("builtin.unrealized_conversion_cast", &[value], ty) }
}

/// What the conversion to the LLVM dialect makes of a type.
fn stored_type(ty: Type) -> Option<String> {
    let (text, mut extents) = (ty.to_string(), ty.extents());
    if ty.is_in_default_space() || (ty.is_tensor() && !text.starts_with("tensor<*")) {
        let axes = format!(", array<{} x i64>", extents.len()).repeat(if extents.is_empty() { 0 } else { 2 });
        Some(format!("!llvm.struct<(ptr, ptr, i64{axes})>"))
    } else if text.starts_with("vector<") {
        let row = format!("vector<{}x{}>", extents.pop().flatten().unwrap_or(1), stored_type(ty.element())?);
        Some(
            extents
                .iter()
                .rev()
                .flatten()
                .fold(row, |inner, extent| format!("!llvm.array<{extent} x {inner}>")),
        )
    } else if ty == Type::index(ty.context()) {
        Some("i64".into())
    } else if let Some(bits) = ty.bits() {
        Some(if ty.is_float() && bits >= 16 { text } else { format!("i{bits}") })
    } else {
        text.starts_with("!llvm.").then_some(text)
    }
}
