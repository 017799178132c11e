//! Moves the axes of vectors about.

use crate::ir::{Attribute, Builder, Result, Type, Value};

/// Some axes, known by their numbers, and the element of the vectors that have them.
pub struct Axes {
    pub builder: Builder,
    pub extents: Vec<i64>,
    pub element: Type,
}

impl Axes {
    pub fn all(&self) -> Vec<usize> {
        (0..self.extents.len()).collect()
    }

    pub fn vector(&self, axes: &[usize]) -> Result<Type> {
        let shape: String = axes.iter().map(|index| format!("{}x", self.extents[*index])).collect();
        Type::parse(self.builder.context(), &format!("vector<{shape}{}>", self.element))
    }

    /// Takes a vector that has these axes to one that has them all, and widens its elements.
    pub fn spread(&self, mut operand: Value, axes: &[usize]) -> Result<Value> {
        if operand.ty().element() != self.element {
            let extend = if self.element.is_float() { "arith.extf" } else { "arith.extsi" };
            operand = self.builder.value(extend, &[operand], self.vector(axes)?);
        }
        let all = self.all();
        let order: Vec<_> = all.iter().filter(|index| !axes.contains(index)).chain(axes).copied().collect();
        self.transpose(self.builder.value("vector.broadcast", &[operand], self.vector(&order)?), &order, &all)
    }

    pub fn transpose(&self, value: Value, from: &[usize], to: &[usize]) -> Result<Value> {
        if from == to {
            return Ok(value);
        }
        let axes = to.iter().filter_map(|wanted| from.iter().position(|index| index == wanted));
        let axes: Vec<_> = axes.map(|axis| axis as i64).collect();
        let permutation = [("permutation", Attribute::integers(self.builder.context(), &axes))];
        Ok(self.builder.op("vector.transpose", &[value], &[self.vector(to)?], &permutation).result())
    }
}
