//! `tensor.gather` and `tensor.scatter`, which MLIR cannot lower.
//!
//! Both pair the elements of a tensor of slices with those of a whole tensor. The leading axes of the slices pick
//! a list of coordinates, which index some axes of the whole; the trailing ones index the rest.

use crate::ir::{Attribute, Builder, Op, Result, Type, Value};

struct Pairing {
    slices: Type,
    whole: Type,
    coordinates: Type,
    /// The axes of the whole that the coordinates index.
    picked: Vec<i64>,
}

impl Pairing {
    fn new(op: Op, attribute: &str, slices: Type, whole: Value, coordinates: Value) -> Pairing {
        let picked = op.attribute(attribute).and_then(Attribute::as_integers).unwrap_or_default();
        Pairing { slices, whole: whole.ty(), coordinates: coordinates.ty(), picked }
    }

    fn leading_rank(&self) -> usize {
        self.coordinates.extents().len().saturating_sub(1)
    }

    /// For each trailing axis of the slices, the axis of the whole. A picked one is there as 1, or not at all.
    fn trailing_axes(&self) -> Vec<usize> {
        let rank = self.whole.extents().len();
        let keeps_picked = self.slices.extents().len() == self.leading_rank() + rank;
        (0..rank).filter(|axis| keeps_picked || !self.picked.contains(&(*axis as i64))).collect()
    }

    /// Ops that read the coordinates `%1` for the element `%i0, %i1, ..` of the slices, and its indices in the whole.
    fn locate(&self) -> (String, String) {
        let Pairing { coordinates, picked, .. } = self;
        let mut indices = vec![String::new(); self.whole.extents().len()];
        for (trailing, axis) in self.trailing_axes().into_iter().enumerate() {
            indices[axis] = format!("%i{}", self.leading_rank() + trailing);
        }
        let list: String = (0..self.leading_rank()).map(|axis| format!("%i{axis}, ")).collect();
        let mut ops = String::new();
        for (at, axis) in picked.iter().enumerate() {
            ops += &format!("%at{at} = arith.constant {at} : index\n");
            ops += &format!("%read{at} = tensor.extract %1[{list}%at{at}] : {coordinates}\n");
            indices[*axis as usize] = if coordinates.element().bits().is_some() {
                ops += &format!(
                    "%index{at} = arith.index_cast %read{at} : {} to index\n",
                    coordinates.element()
                );
                format!("%index{at}")
            } else {
                format!("%read{at}")
            };
        }
        (ops, indices.join(", "))
    }

    fn each_index(&self, write: impl Fn(usize) -> String) -> String {
        (0..self.slices.extents().len()).map(write).collect::<Vec<_>>().join(", ")
    }
}

pub(super) fn gather(op: Op) -> Result {
    let (builder, whole, coordinates) = (Builder::before(op), op.operand(0), op.operand(1));
    let pairing = Pairing::new(op, "gather_dims", op.result().ty(), whole, coordinates);
    let sources = (0..pairing.leading_rank()).map(|axis| (coordinates, axis));
    let sources = sources.chain(pairing.trailing_axes().into_iter().map(|axis| (whole, axis)));
    let dynamic = sources.zip(pairing.slices.extents()).filter(|(_, extent)| extent.is_none());
    let mut inputs = vec![whole, coordinates];
    inputs.extend(dynamic.map(|((source, axis), _)| builder.extent(source, axis)));

    let extents = (2..inputs.len()).map(|input| format!("%{input}")).collect::<Vec<_>>().join(", ");
    let (parameters, (ops, indices)) =
        (pairing.each_index(|axis| format!("%i{axis}: index")), pairing.locate());
    let Pairing { slices, whole, .. } = pairing;
    let text = format!(
        "%slices = tensor.generate {extents} {{\n^body({parameters}):\n{ops}\
         %element = tensor.extract %0[{indices}] : {whole}\ntensor.yield %element : {}\n\
         }} : {slices}\nreturn %slices : {slices}",
        whole.element()
    );
    op.replace_with(&builder.splice(&inputs, &[slices], &text)?);
    Ok(())
}

pub(super) fn scatter(op: Op) -> Result {
    let (builder, source, destination, coordinates) =
        (Builder::before(op), op.operand(0), op.operand(1), op.operand(2));
    let pairing = Pairing::new(op, "scatter_dims", source.ty(), destination, coordinates);
    let (own_indices, (ops, indices)) = (pairing.each_index(|axis| format!("%i{axis}")), pairing.locate());
    let Pairing { slices, whole, .. } = pairing;
    let rank = slices.extents().len();
    let carried = |depth: usize| if depth == 0 { "%0".to_string() } else { format!("%carried{depth}") };

    let mut text = format!(
        "{ops}%element = tensor.extract %2[{own_indices}] : {slices}\n\
         %updated{rank} = tensor.insert %element into {}[{indices}] : {whole}\n",
        carried(rank)
    );
    for axis in (0..rank).rev() {
        let (inner, outer) = (carried(axis + 1), carried(axis));
        text = format!(
            "%updated{axis} = scf.for %i{axis} = %3 to %{} step %4 iter_args({inner} = {outer}) -> {whole} {{\n\
             {text}scf.yield %updated{} : {whole}\n}}\n",
            5 + axis,
            axis + 1
        );
    }
    let mut inputs = vec![destination, coordinates, source, builder.index(0), builder.index(1)];
    inputs.extend((0..rank).map(|axis| builder.extent(source, axis)));
    op.replace_with(&builder.splice(&inputs, &[whole], &format!("{text}return %updated0 : {whole}"))?);
    Ok(())
}
