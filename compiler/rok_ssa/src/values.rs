//! The values of a body under construction, with pending replacements of one by another.

use rok_ir::{Block, Body, Type, Value};

#[derive(Default)]
pub struct ValueTable {
    types: Vec<Type>,
    /// A union-find forest: a value that stands for itself is a root.
    replacements: Vec<Value>,
}

impl ValueTable {
    /// Borrows the values of `body` until [`Self::apply_to`].
    pub fn take_from(body: &mut Body) -> ValueTable {
        let types = std::mem::take(&mut body.value_types);
        ValueTable { replacements: (0..types.len() as u32).map(Value).collect(), types }
    }

    /// Carries out the replacements in `body`, and makes these its values.
    pub fn apply_to(mut self, body: &mut Body) {
        self.apply(&mut body.blocks);
        body.value_types = self.types;
    }

    pub fn fresh(&mut self, ty: Type) -> Value {
        let value = add_value(&mut self.types, ty);
        self.replacements.push(value);
        value
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.types[value.index()]
    }

    pub fn replace(&mut self, old: Value, new: Value) {
        self.replacements[old.index()] = self.find(new);
    }

    pub fn find(&mut self, mut value: Value) -> Value {
        loop {
            let parent = self.replacements[value.index()];
            if parent == value {
                return value;
            }
            self.replacements[value.index()] = self.replacements[parent.index()];
            value = parent;
        }
    }

    fn apply(&mut self, blocks: &mut [Block]) {
        for block in blocks {
            for instruction in &mut block.instructions {
                instruction
                    .walk_mut(&mut |each| each.op.for_each_operand_mut(|value| *value = self.find(*value)));
            }
            block.terminator.for_each_operand_mut(|value| *value = self.find(*value));
        }
    }
}

/// Adds a value to the `value_types` of a finished body.
pub fn add_value(types: &mut Vec<Type>, ty: Type) -> Value {
    types.push(ty);
    Value(types.len() as u32 - 1)
}
