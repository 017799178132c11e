//! `tensor.gather` and `tensor.scatter`, which MLIR cannot lower.
//!
//! Both pair the elements of a tensor of slices with those of a whole tensor. The leading axes of the slices pick
//! a list of coordinates, which index some axes of the whole; the trailing ones index the rest.

use crate::ir::{Builder, Type, Value, arith, tensor};

struct Pairing {
    slices: Type,
    whole: Value,
    coordinates: Value,
    /// The axes of the whole that the coordinates index.
    picked: Vec<i64>,
}

impl Pairing {
    fn leading_rank(&self) -> usize {
        self.coordinates.ty().rank().saturating_sub(1)
    }

    /// For each trailing axis of the slices, the axis of the whole. A picked one is there as 1, or not at all.
    fn trailing_axes(&self) -> Vec<usize> {
        let rank = self.whole.ty().rank();
        let keeps_picked = self.slices.rank() == self.leading_rank() + rank;
        (0..rank).filter(|axis| keeps_picked || !self.picked.contains(&(*axis as i64))).collect()
    }

    /// The indices in the whole, for those of an element of the slices.
    fn locate(&self, builder: Builder, in_slices: &[Value]) -> Vec<Value> {
        let (leading, trailing) = in_slices.split_at(self.leading_rank());
        let mut indices = vec![None; self.whole.ty().rank()];
        self.trailing_axes().into_iter().zip(trailing).for_each(|(axis, index)| indices[axis] = Some(*index));
        for (position, axis) in (0..).zip(&self.picked) {
            let read =
                tensor::extract(builder, self.coordinates, &[leading, &[builder.index(position)]].concat());
            let index = Type::index(builder.context());
            indices[*axis as usize] =
                Some(if read.ty() == index { read } else { arith::index_cast(builder, index, read) });
        }
        indices.into_iter().flatten().collect()
    }

    /// Loops over the axes of `source` after those in `outer`, and gives `whole` with its elements inserted.
    fn insert_all(&self, builder: Builder, source: Value, whole: Value, outer: &[Value]) -> Value {
        if outer.len() == self.slices.rank() {
            let indices = self.locate(builder, outer);
            return tensor::insert(builder, tensor::extract(builder, source, outer), whole, &indices);
        }
        let bounds = [builder.index(0), builder.extent(source, outer.len()), builder.index(1)];
        let axis = builder.for_loop(bounds, &[whole], |body, index, carried| {
            vec![self.insert_all(body, source, carried[0], &[outer, &[index.value]].concat())]
        });
        axis.result()
    }
}

pub(super) fn gather(op: tensor::Gather) {
    let (builder, slices, whole, coordinates) =
        (Builder::before(*op), op.result().ty(), op.source(), op.indices());
    let pairing = Pairing { slices, whole, coordinates, picked: op.gather_dims() };
    let sources = (0..pairing.leading_rank()).map(|axis| (coordinates, axis));
    let sources = sources.chain(pairing.trailing_axes().into_iter().map(|axis| (whole, axis)));
    let dynamic = sources.zip(slices.extents()).filter(|(_, extent)| extent.is_none());
    let extents: Vec<Value> = dynamic.map(|((source, axis), _)| builder.extent(source, axis)).collect();

    let generate = tensor::Generate::create(builder, slices, &extents);
    let block = generate.add_block(0, &vec![Type::index(op.context()); slices.rank()]);
    let body = Builder::at_end(block);
    let indices = pairing.locate(body, &block.arguments().collect::<Vec<_>>());
    tensor::yield_(body, tensor::extract(body, whole, &indices));
    op.replace_with(&[generate.result()]);
}

pub(super) fn scatter(op: tensor::Scatter) {
    let (source, whole) = (op.source(), op.dest());
    let pairing =
        Pairing { slices: source.ty(), whole, coordinates: op.indices(), picked: op.scatter_dims() };
    op.replace_with(&[pairing.insert_all(Builder::before(*op), source, whole, &[])]);
}
