//! Builds ops, and the attributes that they share.

use std::cell::RefCell;

use melior::Context;
use melior::ir::attribute::{DenseI32ArrayAttribute, IntegerAttribute, StringAttribute};
use melior::ir::operation::{OperationBuilder, OperationLike, OperationMutLike};
use melior::ir::r#type::IntegerType;
use melior::ir::{Attribute, BlockLike, Identifier, Location, Module, Operation, Region, RegionLike, Type};
use rustc_hash::FxHashMap;

use super::{Block, Fault, Result, Value};

/// One op under construction.
pub struct NewOp<'c> {
    context: &'c Context,
    builder: OperationBuilder<'c>,
}

impl<'c> NewOp<'c> {
    pub fn new(context: &'c Context, name: &'static str, location: Location<'c>) -> Self {
        Self { context, builder: OperationBuilder::new(name, location) }
    }

    fn with(self, change: impl FnOnce(OperationBuilder<'c>) -> OperationBuilder<'c>) -> Self {
        Self { context: self.context, builder: change(self.builder) }
    }

    pub fn operands(self, operands: &[Value<'c>]) -> Self {
        self.with(|builder| builder.add_operands(operands))
    }

    pub fn results(self, types: &[Type<'c>]) -> Self {
        self.with(|builder| builder.add_results(types))
    }

    pub fn region(self, region: Region<'c>) -> Self {
        self.with(|builder| builder.add_regions([region]))
    }

    pub fn successor(self, block: Block<'c>) -> Self {
        self.with(|builder| builder.add_successors(&[&block]))
    }

    pub fn attribute(self, name: &str, value: impl Into<Attribute<'c>>) -> Self {
        let name = Identifier::new(self.context, name);
        self.with(|builder| builder.add_attributes(&[(name, value.into())]))
    }

    pub fn maybe_attribute(self, name: &str, value: Option<impl Into<Attribute<'c>>>) -> Self {
        match value {
            Some(value) => self.attribute(name, value),
            None => self,
        }
    }

    pub fn flag(self, name: &str, is_set: bool) -> Self {
        let unit = is_set.then(|| Attribute::unit(self.context));
        self.maybe_attribute(name, unit)
    }

    pub fn text(self, name: &str, text: &str) -> Self {
        let value = StringAttribute::new(self.context, text);
        self.attribute(name, value)
    }

    pub fn integer(self, name: &str, value: u64) -> Self {
        let value = IntegerAttribute::new(IntegerType::new(self.context, 64).into(), value as i64);
        self.attribute(name, value)
    }

    pub fn counts(self, name: &str, counts: &[usize]) -> Self {
        let counts: Vec<i32> = counts.iter().map(|count| *count as i32).collect();
        let value = DenseI32ArrayAttribute::new(self.context, &counts);
        self.attribute(name, value)
    }

    pub fn segments(self, sizes: &[usize]) -> Self {
        self.counts("operandSegmentSizes", sizes)
    }

    pub fn build(self) -> Result<Operation<'c>> {
        Ok(self.builder.build()?)
    }

    /// Appends the op to `block`, and gives its results.
    pub fn append(self, block: Block<'c>) -> Result<Vec<Value<'c>>> {
        Ok(block.append_operation(self.build()?).results().map(Value::from).collect())
    }

    /// Appends the op to `block`, with one result.
    pub fn value(self, block: Block<'c>, result: Type<'c>) -> Result<Value<'c>> {
        Ok(block.append_operation(self.results(&[result]).build()?).result(0)?.into())
    }
}

/// Attributes and ops that the C API can make only by parsing, each parsed once.
pub struct Parsed<'c> {
    context: &'c Context,
    attributes: RefCell<FxHashMap<String, Attribute<'c>>>,
    templates: RefCell<FxHashMap<String, Module<'c>>>,
}

impl<'c> Parsed<'c> {
    pub fn new(context: &'c Context) -> Self {
        Self { context, attributes: RefCell::default(), templates: RefCell::default() }
    }

    pub fn attribute(&self, text: &str) -> Result<Attribute<'c>> {
        if let Some(known) = self.attributes.borrow().get(text) {
            return Ok(*known);
        }
        let attribute = Attribute::parse(self.context, text).ok_or_else(|| Fault::unparsed(text))?;
        self.attributes.borrow_mut().insert(text.into(), attribute);
        Ok(attribute)
    }

    /// A copy of the first op in the function that `template` defines, with other operands. This is the
    /// only way to set a native property, such as `inbounds`.
    pub fn copy_of(
        &self,
        template: &str,
        operands: &[Value<'c>],
        location: Location<'c>,
    ) -> Result<Operation<'c>> {
        let mut templates = self.templates.borrow_mut();
        if !templates.contains_key(template) {
            let module = Module::parse(self.context, template).ok_or_else(|| Fault::unparsed(template))?;
            templates.insert(template.into(), module);
        }
        let function = templates[template].body().first_operation();
        let original =
            function.and_then(|function| function.first_region()?.first_block()?.first_operation());
        let original = original.ok_or_else(|| Fault::unparsed(template))?;
        // SAFETY: the original is alive in `templates`, and the clone is a new op that nothing else owns.
        let mut copy = unsafe { Operation::from_raw(mlir_sys::mlirOperationClone(original.to_raw())) };
        copy.set_operands(operands);
        copy.set_location(location);
        Ok(copy)
    }
}
