//! A place to append ops, with the small LLVM-dialect sequences that functions and globals both need.

use melior::ir::attribute::{DenseI64ArrayAttribute, FlatSymbolRefAttribute, IntegerAttribute};
use melior::ir::{Location, Type, ValueLike};
use rok_ir::Address;

use super::builder::NewOp;
use super::{Block, Dialects, Result, Shared, Value};

#[derive(Clone, Copy)]
pub struct Cursor<'c, 's> {
    pub shared: &'s Shared<'c, 's>,
    pub block: Block<'c>,
    pub location: Location<'c>,
}

impl<'c> Cursor<'c, '_> {
    pub fn op(&self, name: &'static str) -> NewOp<'c> {
        NewOp::new(self.shared.context, name, self.location)
    }

    /// An op with no attributes and one result.
    pub fn apply(&self, name: &'static str, operands: &[Value<'c>], result: Type<'c>) -> Result<Value<'c>> {
        self.op(name).operands(operands).value(self.block, result)
    }

    pub fn integer(&self, value: u64, ty: Type<'c>) -> Result<Value<'c>> {
        let value = IntegerAttribute::new(ty, value as i64);
        self.op("llvm.mlir.constant").attribute("value", value).value(self.block, ty)
    }

    /// Converts between a type and the one that it will be lowered to. Lowering removes the conversion.
    pub fn reinterpret(&self, value: Value<'c>, ty: Type<'c>) -> Result<Value<'c>> {
        if value.r#type() == ty {
            return Ok(value);
        }
        self.apply("builtin.unrealized_conversion_cast", &[value], ty)
    }

    pub fn insert(&self, aggregate: Value<'c>, position: &[i64], member: Value<'c>) -> Result<Value<'c>> {
        let position = DenseI64ArrayAttribute::new(self.shared.context, position);
        let op = self.op("llvm.insertvalue").operands(&[aggregate, member]).attribute("position", position);
        op.value(self.block, aggregate.r#type())
    }

    pub fn pack(&self, members: &[Value<'c>], ty: Type<'c>) -> Result<Value<'c>> {
        let empty = self.apply("llvm.mlir.poison", &[], ty)?;
        (0..).zip(members).try_fold(empty, |packed, (index, member)| self.insert(packed, &[index], *member))
    }

    /// Appends an LLVM-dialect op that gives several results as one struct.
    pub fn append_unpacked(&self, op: NewOp<'c>, results: &[Type<'c>]) -> Result<Vec<Value<'c>>> {
        let values = op.results(self.shared.types.packed(results).as_slice()).append(self.block)?;
        if results.len() < 2 {
            return Ok(values);
        }
        let extract = |(index, ty): (i64, &Type<'c>)| {
            let position = DenseI64ArrayAttribute::new(self.shared.context, &[index]);
            self.op("llvm.extractvalue")
                .operands(&values)
                .attribute("position", position)
                .value(self.block, *ty)
        };
        (0..).zip(results).map(extract).collect()
    }

    pub fn symbol(&self, symbol: &str) -> FlatSymbolRefAttribute<'c> {
        FlatSymbolRefAttribute::new(self.shared.context, symbol)
    }

    pub fn address_of_symbol(&self, symbol: &str) -> Result<Value<'c>> {
        let op = self.op("llvm.mlir.addressof").attribute("global_name", self.symbol(symbol));
        op.value(self.block, self.shared.types.pointer)
    }

    pub fn address_of(&self, address: Address) -> Result<Value<'c>> {
        let Shared { program, types, dialects, .. } = self.shared;
        let id = match address {
            Address::Global(id) => return self.address_of_symbol(&program.globals[id.index()].symbol),
            Address::Function(id) => id,
        };
        let function = &program.functions[id.index()];
        if dialects[id.index()] == Dialects::Llvm {
            return self.address_of_symbol(&function.symbol);
        }
        let ty = types.function(&types.all(&function.params), &types.all(&function.results));
        let op = self.op("func.constant").attribute("value", self.symbol(&function.symbol));
        self.reinterpret(op.value(self.block, ty)?, types.pointer)
    }
}
