//! Makes, reshapes and slices tensors, and takes vectors apart.

use rok_ir::{BinaryOp, HatchOp, Instruction, Type, Value, Values};

use super::{Call, Emitter};
use crate::affine::{self, Map};
use crate::hatch::{self, DYNAMIC};

/// An extent, an offset or a stride.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    Static(i64),
    /// An `index`.
    Dynamic(Value),
}

impl Extent {
    pub fn known(self) -> Option<u64> {
        if let Extent::Static(extent) = self { Some(extent as u64) } else { None }
    }

    /// Those of a type, where `dynamic` gives the ones that it leaves open.
    pub fn of_type(pattern: Vec<Option<u64>>, dynamic: &[Value]) -> Option<Vec<Extent>> {
        let mut dynamic = dynamic.iter().copied().map(Extent::Dynamic);
        pattern
            .into_iter()
            .map(|known| known.map(|it| Extent::Static(it as i64)).or_else(|| dynamic.next()))
            .collect()
    }

    /// The entries of a static list, where `operands` gives those that are dynamic.
    pub fn list(op: &HatchOp, name: &str, operands: &mut impl Iterator<Item = Value>) -> Option<Vec<Extent>> {
        let entry = |entry| {
            if entry == DYNAMIC { operands.next().map(Extent::Dynamic) } else { Some(Extent::Static(entry)) }
        };
        hatch::integers(op, name)?.into_iter().map(entry).collect()
    }
}

/// The offsets, the sizes and the strides.
pub type Slice = [Vec<Extent>; 3];

fn dynamic(extents: &[Extent]) -> Vec<Value> {
    extents
        .iter()
        .filter_map(|extent| if let Extent::Dynamic(value) = extent { Some(*value) } else { None })
        .collect()
}

fn static_list(extents: &[Extent]) -> String {
    hatch::list(
        extents.iter().map(|extent| if let Extent::Static(known) = extent { *known } else { DYNAMIC }),
    )
}

impl Emitter<'_> {
    pub fn extent(&mut self, shaped: Value, axis: usize) -> Extent {
        let ty = self.code.type_of(shaped);
        if let Some(known) = self.types.extents(ty)[axis] {
            return Extent::Static(known as i64);
        }
        let (name, axis) =
            (if self.types.is_tensor(ty) { "tensor.dim" } else { "memref.dim" }, self.index(axis as i64));
        Extent::Dynamic(self.op(name, &[shaped, axis], self.types.index()))
    }

    pub fn extents(&mut self, shaped: Value) -> Vec<Extent> {
        (0..self.types.extents(self.code.type_of(shaped)).len())
            .map(|axis| self.extent(shaped, axis))
            .collect()
    }

    /// As an `I64`.
    pub fn count(&mut self, extent: Extent) -> Value {
        match extent {
            Extent::Static(known) => self.integer(known),
            Extent::Dynamic(value) => self.as_type(value, Type::I64),
        }
    }

    pub fn counts(&mut self, extents: &[Extent]) -> Vec<Value> {
        extents.iter().map(|extent| self.count(*extent)).collect()
    }

    pub fn sum_of_extents(&mut self, extents: &[Extent]) -> Extent {
        if let Some(known) = extents.iter().map(|extent| extent.known()).sum::<Option<u64>>() {
            return Extent::Static(known as i64);
        }
        let (zero, counts) = (self.integer(0), self.counts(extents));
        let sum = counts.into_iter().fold(zero, |sum, count| self.code.binary(BinaryOp::Add, count, sum));
        Extent::Dynamic(self.as_type(sum, self.types.index()))
    }

    pub fn tensor_type(&self, extents: &[Extent], element: Type) -> Type {
        self.types.tensor(&extents.iter().map(|extent| extent.known()).collect::<Vec<_>>(), element)
    }

    /// The same extents, static and dynamic where those of `ty` are.
    pub fn fitted(&mut self, ty: Type, extents: &[Extent]) -> Vec<Extent> {
        let wanted = self.types.extents(ty);
        let fit = |(wanted, extent): (Option<u64>, &Extent)| match (wanted, *extent) {
            (Some(known), _) => Extent::Static(known as i64),
            (None, Extent::Static(known)) => Extent::Dynamic(self.index(known)),
            (None, dynamic) => dynamic,
        };
        wanted.into_iter().zip(extents).map(fit).collect()
    }

    pub fn empty(&mut self, ty: Type, extents: &[Extent]) -> Value {
        let extents = self.fitted(ty, extents);
        self.op("tensor.empty", &dynamic(&extents), ty)
    }

    pub fn filled(&mut self, ty: Type, extents: &[Extent], scalar: Value) -> Value {
        let empty = self.empty(ty, extents);
        self.hatch(Call { name: "linalg.fill", groups: &[&[scalar], &[empty]], ..Call::default() }, &[ty])[0]
    }

    pub fn zeros(&mut self, ty: Type, extents: &[Extent]) -> Value {
        let zero = self.float(self.types.element(ty), 0.0);
        self.filled(ty, extents, zero)
    }

    /// The indices are of any integer type.
    pub fn extract(&mut self, tensor: Value, indices: &[Value]) -> Value {
        let operands = [vec![tensor], self.as_indices(indices)].concat();
        self.op("tensor.extract", &operands, self.types.element(self.code.type_of(tensor)))
    }

    pub fn cast_tensor(&mut self, tensor: Value, ty: Type) -> Value {
        if self.code.type_of(tensor) == ty { tensor } else { self.op("tensor.cast", &[tensor], ty) }
    }

    pub fn collapse(&mut self, tensor: Value, groups: String, ty: Type) -> Value {
        self.op_with("tensor.collapse_shape", &[tensor], &[("reassociation", groups)], ty)
    }

    pub fn expand(&mut self, tensor: Value, groups: String, ty: Type, extents: &[Extent]) -> Value {
        let extents = self.fitted(ty, extents);
        let attributes = [("reassociation", groups), ("static_output_shape", static_list(&extents))];
        self.op_with("tensor.expand_shape", &[vec![tensor], dynamic(&extents)].concat(), &attributes, ty)
    }

    /// The same elements in row-major order, as a `ty` with these extents.
    pub fn reshape(&mut self, tensor: Value, ty: Type, extents: &[Extent]) -> Value {
        let from = self.code.type_of(tensor);
        if from == ty && self.types.count(ty).is_some() {
            return tensor;
        }
        let (types, one_group) = (self.types, |rank| hatch::list([hatch::list(0..rank)]));
        let line_of = |ty| types.tensor(&[types.count(ty)], types.element(ty));
        let line = match types.extents(from).len() {
            0 => self.expand(tensor, "[]".to_owned(), line_of(from), &[Extent::Static(1)]),
            1 => tensor,
            rank => self.collapse(tensor, one_group(rank), line_of(from)),
        };
        let line = self.cast_tensor(line, line_of(ty));
        match extents.len() {
            0 => self.collapse(line, "[]".to_owned(), ty),
            1 => line,
            rank => self.expand(line, one_group(rank), ty, extents),
        }
    }

    /// A `tensor.extract_slice` of one operand, or a `tensor.insert_slice` of the first into the second.
    pub fn slice(&mut self, operands: &[Value], slice: &Slice, result: Type) -> Value {
        let name = if operands.len() == 1 { "tensor.extract_slice" } else { "tensor.insert_slice" };
        let [offsets, sizes, strides] = slice.each_ref().map(|list| dynamic(list));
        let names = ["static_offsets", "static_sizes", "static_strides"];
        let attributes: Vec<_> = names.into_iter().zip(slice.iter().map(|list| static_list(list))).collect();
        let groups = &[&offsets[..], &sizes, &strides];
        self.hatch(Call { name, operands, groups, attributes: &attributes, region: None }, &[result])[0]
    }

    /// A `linalg.generic` whose last `results` operands are destinations. The loops that those lack are reductions.
    pub fn generic(
        &mut self,
        loop_count: usize,
        operands: &[(Value, Map)],
        results: usize,
        region: (Vec<Value>, Vec<Instruction>),
    ) -> Values {
        let values: Vec<_> = operands.iter().map(|(value, _)| *value).collect();
        let (inputs, outputs) = values.split_at(values.len() - results);
        let is_parallel = |number| operands[inputs.len()].1.iter().any(|axis| axis.uses(number));
        let kinds =
            (0..loop_count).map(|number| if is_parallel(number) { "\"parallel\"" } else { "\"reduction\"" });
        let maps = operands.iter().map(|(_, map)| affine::text(loop_count, map));
        let attributes = &[("indexing_maps", hatch::list(maps)), ("iterator_types", hatch::list(kinds))];
        let types: Vec<_> = outputs.iter().map(|output| self.code.type_of(*output)).collect();
        let call = Call { name: "linalg.generic", groups: &[inputs, outputs], attributes, ..Call::default() };
        self.hatch(Call { region: Some(region), ..call }, &types)
    }

    /// A `generic` with one destination, whose body `combine` writes from the elements of all the operands.
    pub fn combine(
        &mut self,
        loop_count: usize,
        operands: &[(Value, Map)],
        combine: impl FnOnce(&mut Self, &[Value]) -> Value,
    ) -> Value {
        let params: Vec<_> = operands.iter().map(|(operand, _)| self.fresh_element(*operand)).collect();
        let (body, ()) = self.detached(|emitter| {
            let combined = combine(emitter, &params);
            emitter.yield_values(&[combined]);
        });
        self.generic(loop_count, operands, 1, (params, body))[0]
    }

    pub fn fresh_element(&mut self, of: Value) -> Value {
        self.code.fresh_value(self.types.element(self.code.type_of(of)))
    }

    pub fn yield_values(&mut self, operands: &[Value]) {
        self.hatch(Call { name: "linalg.yield", operands, ..Call::default() }, &[]);
    }

    pub fn loop_index(&mut self, number: usize) -> Value {
        self.op_with("linalg.index", &[], &[("dim", number.to_string())], self.types.index())
    }

    /// The lanes of a vector in row-major order. A scalar is its only lane.
    pub fn lanes(&mut self, vector: Value) -> Values {
        let ty = self.code.type_of(vector);
        let (element, count) = (self.types.element(ty), self.types.count(ty).unwrap_or(0));
        if element == ty {
            return [vector][..].into();
        }
        let line = self.shape_cast(vector, self.types.of_shape("vector", &[Some(count)], element));
        let call = Call { name: "vector.to_elements", operands: &[line], ..Call::default() };
        self.hatch(call, &vec![element; count as usize])
    }

    pub fn of_lanes(&mut self, lanes: &[Value], ty: Type) -> Value {
        let element = self.types.element(ty);
        if element == ty {
            return lanes[0];
        }
        let line = self.op(
            "vector.from_elements",
            lanes,
            self.types.of_shape("vector", &[Some(lanes.len() as u64)], element),
        );
        self.shape_cast(line, ty)
    }

    pub fn shape_cast(&mut self, vector: Value, ty: Type) -> Value {
        if self.code.type_of(vector) == ty { vector } else { self.op("vector.shape_cast", &[vector], ty) }
    }
}
