//! Broadcasts and transposes vectors.

use crate::ir::{Builder, Type, Value, arith, vector};

/// An iteration space. A list of axis numbers then names the shape of a vector of `element`.
pub struct Axes {
    pub builder: Builder,
    pub extents: Vec<i64>,
    pub element: Type,
}

impl Axes {
    pub fn all(&self) -> Vec<usize> {
        (0..self.extents.len()).collect()
    }

    pub fn vector(&self, axes: &[usize]) -> Type {
        Type::vector(&axes.iter().map(|index| self.extents[*index]).collect::<Vec<_>>(), self.element)
    }

    /// Broadcasts a vector with these axes to all the axes, in order, and widens its elements.
    pub fn spread(&self, mut operand: Value, axes: &[usize]) -> Value {
        if operand.ty().element() != self.element {
            let extend = if self.element.is_float() { arith::EXTF } else { arith::EXTSI };
            operand = self.builder.value(extend, &[operand], self.vector(axes));
        }
        let all = self.all();
        let order: Vec<_> = all.iter().filter(|index| !axes.contains(index)).chain(axes).copied().collect();
        self.transpose(vector::broadcast(self.builder, self.vector(&order), operand), &order, &all)
    }

    pub fn transpose(&self, value: Value, from: &[usize], to: &[usize]) -> Value {
        if from == to {
            return value;
        }
        let axes = to.iter().filter_map(|wanted| from.iter().position(|index| index == wanted));
        let axes: Vec<_> = axes.map(|axis| axis as i64).collect();
        vector::transpose(self.builder, self.vector(to), value, &axes)
    }
}
