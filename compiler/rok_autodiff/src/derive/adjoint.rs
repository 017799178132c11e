//! How an adjoint is held.
//!
//! That of a float or a vector is one value. That of a tensor may be absent, which saves making zeros. It may also
//! have a list of contributions to single elements, so that reading one element costs the same in both sweeps.

use rok_ir::{BinaryOp, Comparison, Type, Value, Values};
use rustc_hash::FxHashSet;

use super::plan::Plan;
use crate::emit::{Emitter, Extent};
use crate::types::Types;
use crate::{TapeFunctions, hatch};

/// The value. For a tensor, then whether it is present, and then the list if its type has one.
pub type Adjoint = Values;

pub struct Adjoints {
    pub tape: TapeFunctions,
    /// The tensor types that have lists.
    scattered: FxHashSet<Type>,
}

impl Adjoints {
    pub fn of(types: &Types, tape: TapeFunctions, plans: &[Plan]) -> Adjoints {
        let mut scattered = FxHashSet::default();
        for plan in plans {
            for (place, instruction) in plan.instructions() {
                if hatch::name(&instruction.op) == Some("tensor.extract")
                    && plan.is_reversed(place, instruction)
                {
                    let ty = plan.body.value_types[hatch::operands(&instruction.op)[0].index()];
                    scattered.extend(Some(ty).filter(|ty| types.count(*ty) != Some(1)));
                }
            }
        }
        Adjoints { tape, scattered }
    }

    pub fn part_types(&self, types: &Types, ty: Type) -> Vec<Type> {
        let count = 1 + usize::from(types.is_tensor(ty)) + usize::from(self.scattered.contains(&ty));
        [ty, Type::Bool, Type::Ptr][..count].to_vec()
    }

    /// Adding -0.0 changes nothing, so LLVM drops that.
    pub fn zero(&self, out: &mut Emitter, ty: Type) -> Adjoint {
        if !out.types.is_tensor(ty) {
            let zero = out.float(out.types.element(ty), -0.0);
            return [if out.type_of(zero) == ty { zero } else { out.op("vector.broadcast", &[zero], ty) }][..].into();
        }
        let parts = [out.undefined(ty), out.boolean(false), out.null()];
        parts[..self.part_types(out.types, ty).len()].into()
    }

    pub fn of_value(&self, out: &mut Emitter, value: Value) -> Adjoint {
        let parts = self.part_types(out.types, out.type_of(value));
        let part = |ty| match ty {
            Type::Bool => out.boolean(true),
            Type::Ptr => out.null(),
            _ => value,
        };
        parts.into_iter().map(part).collect()
    }

    /// `position` is in row-major order.
    pub fn of_element(&self, out: &mut Emitter, ty: Type, position: Value, element: Value) -> Adjoint {
        let (mut adjoint, wide) = (self.zero(out, ty), out.converted(element, Type::F64));
        adjoint[2] = out.call(self.tape.scatter, &[position, wide], &[Type::Ptr])[0];
        adjoint
    }

    /// Each adjoint may be added only once, as its list is taken over.
    pub fn sum(&self, out: &mut Emitter, first: &[Value], second: &[Value]) -> Adjoint {
        let (&[one, has_one, ..], &[other, has_other, ..]) = (first, second) else {
            return [out.add(first[0], second[0])][..].into();
        };
        let mut sum = match out.constant_of(has_one) {
            Some(0) => [other][..].into(),
            _ => out.when(has_other, &[one], |out| {
                out.when(has_one, &[other], |out| [out.add(one, other)][..].into())
            }),
        };
        sum.push(match (out.constant_of(has_one), out.constant_of(has_other)) {
            (Some(0), _) | (_, Some(1)) => has_other,
            (Some(1), _) | (_, Some(0)) => has_one,
            _ => out.binary(BinaryOp::Or, has_one, has_other),
        });
        sum.extend(first.get(2).zip(second.get(2)).map(|(&one, &other)| {
            match (out.constant_of(one), out.constant_of(other)) {
                (Some(_), _) => other,
                (_, Some(_)) => one,
                _ => out.call(self.tape.join, &[one, other], &[Type::Ptr])[0],
            }
        }));
        sum
    }

    /// The adjoint where the condition is `wanted`, and zero elsewhere.
    pub fn gated(&self, out: &mut Emitter, adjoint: &[Value], condition: Value, wanted: bool) -> Adjoint {
        if adjoint.len() == 1 {
            return [out.masked(condition, wanted, adjoint[0])][..].into();
        }
        let (holds, null) = (if wanted { condition } else { out.not(condition) }, out.null());
        let parts = [adjoint[0], out.binary(BinaryOp::And, adjoint[1], holds)];
        parts.into_iter().chain(adjoint.get(2).map(|list| out.select(holds, *list, null))).collect()
    }

    /// Whether it is known to be one plain value.
    pub fn is_plain(&self, out: &Emitter, adjoint: &[Value]) -> bool {
        adjoint.get(1).is_none_or(|flag| out.constant_of(*flag) == Some(1))
            && adjoint.get(2).is_none_or(|list| out.constant_of(*list).is_some())
    }

    /// As one plain tensor with these extents.
    pub fn dense(&self, out: &mut Emitter, adjoint: &[Value], extents: &[Extent]) -> Value {
        let (ty, mut parts) = (out.type_of(adjoint[0]), Values::from(&adjoint[..2]));
        if let Some(&list) = adjoint.get(2) {
            let has_list = out.compare_with_constant(Comparison::NotEqual, list, 0);
            parts = out.when(has_list, &parts, |out| {
                let buffer = out.buffer(extents, Type::F64, true);
                out.call(self.tape.gather, &[list, buffer.base], &[]);
                let wide = out.tensor_of(&buffer, ty, extents);
                let gathered = [out.converted(wide, ty), out.boolean(true)];
                self.sum(out, &adjoint[..2], &gathered)
            });
        }
        let is_absent = out.not(parts[1]);
        out.when(is_absent, &parts[..1], |out| [out.zeros(ty, extents)][..].into())[0]
    }

    /// In a cell each part starts on a word. One that is all zeros holds a zero adjoint.
    fn offsets(&self, types: &Types, ty: Type) -> (Vec<(Type, u64)>, u64) {
        let mut end = 0;
        let place = |part| {
            let start = end;
            end += types.size(part).next_multiple_of(8);
            (part, start)
        };
        (self.part_types(types, ty).into_iter().map(place).collect(), end)
    }

    pub fn cell_size(&self, types: &Types, ty: Type) -> u64 {
        self.offsets(types, ty).1
    }

    pub fn read(&self, out: &mut Emitter, cell: Value, ty: Type) -> Adjoint {
        self.offsets(out.types, ty).0.into_iter().map(|(part, offset)| out.load(cell, offset, part)).collect()
    }

    pub fn write(&self, out: &mut Emitter, cell: Value, adjoint: &[Value]) {
        let (parts, _) = self.offsets(out.types, out.type_of(adjoint[0]));
        parts.into_iter().zip(adjoint).for_each(|((_, offset), value)| out.store(cell, offset, *value));
    }

    /// Memory that holds nothing that varies has no cell.
    pub fn add_to_cell(&self, out: &mut Emitter, cell: Value, adjoint: &[Value]) {
        let exists = out.compare_with_constant(Comparison::NotEqual, cell, 0);
        out.when(exists, &[], |out| {
            let old = self.read(out, cell, out.type_of(adjoint[0]));
            let sum = self.sum(out, &old, adjoint);
            self.write(out, cell, &sum);
            Values::new()
        });
    }
}
