//! The adjoints of the ops that only move elements: each moves them back.

use rok_ir::{BinaryOp, Comparison, HatchOp, Instruction, Op, Type, Value};

use super::reverse::Reverse;
use crate::emit::{Emitter, Extent, Slice};
use crate::hatch;

impl Reverse<'_> {
    pub fn reverse_move(&mut self, instruction: &Instruction, operands: &[Value]) {
        let Op::Hatch(op) = &instruction.op else { return };
        let (source, ty) = (operands[0], self.primals.type_of(operands[0]));
        if op.name == "vector.to_elements" {
            let zero = self.out.float(self.out.types.element(ty), -0.0);
            let lanes: Vec<_> =
                instruction.results.iter().map(|lane| self.seed(*lane).unwrap_or(zero)).collect();
            let vector = self.out.of_lanes(&lanes, ty);
            return self.add_value(source, vector);
        }
        let Some(seed) = self.seed(instruction.results[0]) else { return };
        let groups = || hatch::attribute(op, "reassociation").unwrap_or("[]").to_owned();
        let contribution = match op.name.as_str() {
            "vector.shape_cast" => self.out.shape_cast(seed, ty),
            "tensor.cast" => self.out.cast_tensor(seed, ty),
            "tensor.expand_shape" => self.out.collapse(seed, groups(), ty),
            "tensor.collapse_shape" | "tensor.reshape" => {
                let extents = self.primals.extents(&mut self.out, source);
                match op.name.as_str() {
                    "tensor.reshape" => self.out.reshape(seed, ty, &extents),
                    _ => self.out.expand(seed, groups(), ty, &extents),
                }
            }
            "tensor.extract_slice" => {
                let (slice, extents) =
                    (self.slice_of(op, &operands[1..]), self.primals.extents(&mut self.out, source));
                spread(&mut self.out, seed, &slice, ty, &extents)
            }
            "tensor.extract" => return self.reverse_extract(source, &operands[1..], seed),
            "tensor.insert" => return self.reverse_insert(operands, seed),
            "tensor.insert_slice" => return self.reverse_insert_slice(op, operands, seed),
            "tensor.concat" => return self.reverse_concat(op, operands, seed),
            _ => return self.reverse_from_elements(operands, seed),
        };
        self.add_value(source, contribution);
    }

    fn saved_values(&mut self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|value| self.primals.value(&mut self.out, *value)).collect()
    }

    fn slice_of(&mut self, op: &HatchOp, dynamic: &[Value]) -> Slice {
        let mut dynamic = self.saved_values(dynamic).into_iter();
        ["static_offsets", "static_sizes", "static_strides"]
            .map(|name| Extent::list(op, name, &mut dynamic).unwrap_or_default())
    }

    fn reverse_from_elements(&mut self, elements: &[Value], seed: Value) {
        let (ty, count) = (self.out.type_of(seed), [Extent::Static(elements.len() as i64)]);
        let seeds = if self.out.types.is_tensor(ty) {
            let line = self.out.tensor_type(&count, self.out.types.element(ty));
            let line = self.out.reshape(seed, line, &count);
            let element = |position| {
                let index = self.out.index(position);
                self.out.extract(line, &[index])
            };
            (0..elements.len() as i64).map(element).collect()
        } else {
            self.out.lanes(seed)
        };
        elements.iter().zip(seeds).for_each(|(element, seed)| self.add_value(*element, seed));
    }

    fn reverse_extract(&mut self, tensor: Value, indices: &[Value], seed: Value) {
        let (ty, extents) = (self.primals.type_of(tensor), self.primals.extents(&mut self.out, tensor));
        if self.out.types.count(ty) == Some(1) {
            let contribution = self.out.op("tensor.from_elements", &[seed], ty);
            return self.add_value(tensor, contribution);
        }
        let (indices, counts) = (self.saved_values(indices), self.out.counts(&extents));
        let indices = self.out.as_integers(&indices);
        let position = self.out.position(&indices, &counts);
        self.add_element(tensor, position, seed);
    }

    fn reverse_insert(&mut self, operands: &[Value], seed: Value) {
        let indices = self.saved_values(&operands[2..]);
        let element = self.out.extract(seed, &indices);
        self.add_value(operands[0], element);
        if self.is_active(operands[1]) {
            let (zero, ty) = (self.out.float(self.out.code.type_of(element), 0.0), self.out.type_of(seed));
            let others = self.out.op("tensor.insert", &[vec![zero, seed], indices].concat(), ty);
            self.add_value(operands[1], others);
        }
    }

    fn reverse_insert_slice(&mut self, op: &HatchOp, operands: &[Value], seed: Value) {
        let (slice, ty) = (self.slice_of(op, &operands[2..]), self.primals.type_of(operands[0]));
        if self.is_active(operands[0]) {
            let block = self.out.slice(&[seed], &slice, ty);
            self.add_value(operands[0], block);
        }
        if self.is_active(operands[1]) {
            let extents = self.primals.extents(&mut self.out, operands[0]);
            let (zeros, whole) = (self.out.zeros(ty, &extents), self.out.type_of(seed));
            let others = self.out.slice(&[zeros, seed], &slice, whole);
            self.add_value(operands[1], others);
        }
    }

    fn reverse_concat(&mut self, op: &HatchOp, parts: &[Value], seed: Value) {
        let (axis, mut start) = (hatch::axes(op, "dim").map_or(0, |axes| axes[0]), Extent::Static(0));
        for &part in parts {
            let (ty, sizes) = (self.primals.type_of(part), self.primals.extents(&mut self.out, part));
            let mut offsets = vec![Extent::Static(0); sizes.len()];
            offsets[axis] = start;
            start = self.out.sum_of_extents(&[start, sizes[axis]]);
            if self.is_active(part) && self.out.types.count(ty) != Some(0) {
                let strides = vec![Extent::Static(1); sizes.len()];
                let block = self.out.slice(&[seed], &[offsets, sizes, strides], ty);
                self.add_value(part, block);
            }
        }
    }
}

/// Zeros of type `ty`, with the elements of `seed` added where the slice took them from.
fn spread(out: &mut Emitter, seed: Value, slice: &Slice, ty: Type, extents: &[Extent]) -> Value {
    let [offsets, sizes, strides] = slice;
    if strides.iter().all(|stride| matches!(stride, Extent::Static(1..))) {
        let zeros = out.zeros(ty, extents);
        return out.slice(&[seed, zeros], slice, ty);
    }
    // A stride of 0 takes one element many times. More often the slice turns out to be the whole.
    let (element, [offsets, counts, strides, whole]) =
        (out.types.element(ty), [&offsets[..], sizes, strides, extents].map(|list| out.counts(list)));
    let has_same_type = out.type_of(seed) == ty;
    let mut is_part = out.boolean(!has_same_type);
    for axis in 0..extents.len() {
        for (given, of_whole) in [(counts[axis], whole[axis]), (strides[axis], out.integer(1))] {
            let differs = out.compare(Comparison::NotEqual, given, of_whole);
            is_part = out.binary(BinaryOp::Or, is_part, differs);
        }
    }
    let otherwise = if has_same_type { seed } else { out.undefined(ty) };
    out.when(is_part, &[otherwise], |out| {
        let (buffer, full_rank) = (out.buffer(extents, element, true), out.tensor_type(sizes, element));
        let seed = if full_rank == out.type_of(seed) { seed } else { out.reshape(seed, full_rank, sizes) };
        out.for_each(sizes, |out, indices| {
            let source = |axis: usize| {
                let steps = out.binary(BinaryOp::Multiply, indices[axis], strides[axis]);
                out.binary(BinaryOp::Add, steps, offsets[axis])
            };
            let source: Vec<_> = (0..indices.len()).map(source).collect();
            let (address, term) = (out.address(&buffer, &source), out.extract(seed, indices));
            out.add_at(address, term);
        });
        [out.tensor_of(&buffer, ty, extents)][..].into()
    })[0]
}
