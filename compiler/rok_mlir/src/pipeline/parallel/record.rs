//! Values of any types, side by side in memory.

use crate::ir::{Builder, Op, Operand, Result, Type, Value, arith, llvm};

pub(crate) struct Record {
    /// The type of each value.
    types: Vec<Type>,
    /// The LLVM type that each is stored as.
    fields: Vec<Type>,
    pub(crate) ty: Type,
}

impl Record {
    /// `user` is blamed for a type that memory cannot hold.
    pub(crate) fn new(user: Op, types: impl IntoIterator<Item = Type>) -> Result<Record> {
        let field = |ty: &Type| {
            let stored = ty.lowered().filter(|_| ty.memory_space().is_none());
            stored.ok_or_else(|| user.unsupported(format!("passing a `{ty}` between threads")))
        };
        let types: Vec<Type> = types.into_iter().collect();
        let fields = types.iter().map(field).collect::<Result<Vec<_>>>()?;
        Ok(Record { ty: Type::structure(user.context(), &fields, false), types, fields })
    }

    pub(crate) fn of(user: Op, values: &[Value]) -> Result<Record> {
        Record::new(user, values.iter().map(|value| value.ty()))
    }

    /// Storage for `count` records.
    pub(crate) fn on_stack(&self, builder: Builder, count: i64) -> Value {
        let count = builder.integer(Type::integer(builder.context(), 64), count);
        llvm::alloca(builder, Type::pointer(builder.context()), count, self.ty)
    }

    /// The address of one record of the array at `first`.
    pub(crate) fn nth(&self, builder: Builder, first: Value, position: impl Operand) -> Value {
        builder.element_address(first, self.ty, builder.index_to_i64(builder.number(position).value)).result()
    }

    /// In bytes, as an `index`.
    pub(crate) fn size(&self, builder: Builder) -> Value {
        let one = builder.integer(Type::integer(builder.context(), 64), 1);
        arith::index_cast(builder, Type::index(builder.context()), builder.size_of(self.ty, one))
    }

    pub(crate) fn store(&self, builder: Builder, address: Value, values: &[Value]) {
        let fields =
            values.iter().zip(&self.fields).map(|(value, field)| builder.reinterpret(*value, *field));
        let whole = builder.pack(self.ty, &fields.collect::<Vec<_>>());
        let store = llvm::store(builder, whole, address);
        self.alignment().map(|bytes| store.with_alignment(bytes));
    }

    pub(crate) fn load(&self, builder: Builder, address: Value) -> Vec<Value> {
        let load = llvm::Load::create(builder, self.ty, address);
        let whole = self.alignment().map_or(load, |bytes| load.with_alignment(bytes)).result();
        let fields = builder.unpack(whole, &self.fields).into_iter().zip(&self.types);
        fields.map(|(field, ty)| builder.reinterpret(field, *ty)).collect()
    }

    /// A vector would ask for more alignment than the collector's memory has.
    fn alignment(&self) -> Option<i64> {
        self.ty.to_string().contains("vector").then_some(1)
    }
}
