//! Vectors on their way to and from tensors: masked, transposed and past the end.

use crate::chain::{Call, Chain, Step, call};
use crate::reductions::{add_masked, is_on, maybe_mask};
use crate::value::Container::{Tensor, Vector};
use crate::value::{BOOL, Element, Value, affine_map, pick, positions, tuple};
use crate::vectors::{mask, position};

pub const STEPS: &[Step] = &[read, read, write, write, gather];

struct Transfer {
    /// The tensor's axis for each of the vector's.
    axes: Vec<usize>,
    shape: Vec<usize>,
    start: Vec<usize>,
    own_mask: Option<Value>,
    outer_mask: Option<Value>,
}

impl Transfer {
    /// Half start at zero, where MLIR looks for a transfer of the whole tensor.
    fn new(chain: &mut Chain, tensor: &Value, axes: Vec<usize>, shape: Vec<usize>) -> Transfer {
        let start = if chain.random.bool() { vec![0; tensor.rank()] } else { position(chain, &tensor.shape) };
        let mask_shape = pick(&shape, &memory_order(&axes));
        let own_mask = maybe_mask(chain, &mask_shape);
        let outer_mask = chain.one_in(4).then(|| mask(chain, &mask_shape));
        Transfer { axes, shape, start, own_mask, outer_mask }
    }

    /// Where the lane is in the tensor, if it is transferred.
    fn place(&self, tensor: &Value, lane: &[usize]) -> Option<Vec<usize>> {
        let (mut place, in_mask) = (self.start.clone(), pick(lane, &memory_order(&self.axes)));
        self.axes.iter().zip(lane).for_each(|(axis, index)| place[*axis] += index);
        let is_inside = place.iter().zip(&tensor.shape).all(|(index, extent)| index < extent);
        (is_inside && is_on(&self.own_mask, &in_mask) && is_on(&self.outer_mask, &in_mask)).then_some(place)
    }

    fn finish(&self, chain: &mut Chain, tensor: &Value, op: Call, result: Value) -> Value {
        let fits = |(axis, extent): (&usize, &usize)| self.start[*axis] + extent <= tensor.shape[*axis];
        let in_bounds: Vec<_> =
            self.axes.iter().zip(&self.shape).map(|side| fits(side) && !chain.one_in(4)).collect();
        let op = op
            .operands([tuple(&self.own_mask)])
            .with("permutation_map", affine_map(tensor.rank(), &self.axes));
        add_masked(chain, op.with_list("in_bounds", &in_bounds), &self.outer_mask, result)
    }
}

/// A mask has the vector's axes in the order that the tensor has them.
fn memory_order(axes: &[usize]) -> Vec<usize> {
    let mut order: Vec<_> = (0..axes.len()).collect();
    order.sort_by_key(|place| axes[*place]);
    order
}

/// Mostly the last ones, in order.
fn some_axes(chain: &mut Chain, rank: usize, count: usize) -> Vec<usize> {
    let all = if chain.one_in(3) { chain.permutation(rank) } else { (0..rank).collect() };
    all[rank - count..].to_vec()
}

/// A buffer has a byte for each `bool`, and a vector has a bit.
fn holds_lanes(value: &Value) -> Option<()> {
    (value.element != BOOL).then_some(())
}

fn vector_for(chain: &mut Chain, tensor: &Value) -> (Vec<usize>, Vec<usize>) {
    let count = if chain.random.bool() { tensor.rank() } else { chain.random.usize(1..=tensor.rank()) };
    let axes = some_axes(chain, tensor.rank(), count);
    let shape = if chain.one_in(3) { chain.shape(count) } else { pick(&tensor.shape, &axes) };
    (axes, shape)
}

fn read(chain: &mut Chain, value: &Value) -> Option<Value> {
    holds_lanes(value).filter(|()| value.container == Tensor)?;
    let (axes, shape) = vector_for(chain, value);
    let (transfer, padding) =
        (Transfer::new(chain, value, axes, shape), chain.edges(Vector, value.element, &[]));
    let result = Value::new(Vector, value.element, &transfer.shape, |lane| {
        transfer.place(value, lane).map_or(padding.lanes[0], |place| value.at(&place))
    });
    let op = call("vector.transfer_read", &[value, &tuple(chain.indices(&transfer.start)), &padding]);
    Some(transfer.finish(chain, value, op, result))
}

/// Of the value, or into it.
fn write(chain: &mut Chain, value: &Value) -> Option<Value> {
    holds_lanes(value).filter(|()| value.rank() > 0)?;
    let (vector, tensor, axes) = if value.container == Tensor {
        let (axes, shape) = vector_for(chain, value);
        (chain.edges(Vector, value.element, &shape), value.clone(), axes)
    } else {
        let rank = value.rank() + usize::from(chain.one_in(3));
        let (axes, mut shape) = (some_axes(chain, rank, value.rank()), chain.shape(rank));
        if !chain.one_in(3) {
            axes.iter().zip(&value.shape).for_each(|(axis, extent)| shape[*axis] = *extent);
        }
        (value.clone(), chain.edges(Tensor, value.element, &shape), axes)
    };
    let (transfer, mut result) = (Transfer::new(chain, &tensor, axes, vector.shape.clone()), tensor.clone());
    for lane in positions(&vector.shape) {
        transfer.place(&tensor, &lane).iter().for_each(|place| result.set(place, vector.at(&lane)));
    }
    let op = call("vector.transfer_write", &[&vector, &tensor, &tuple(chain.indices(&transfer.start))]);
    Some(transfer.finish(chain, &tensor, op, result))
}

/// Along one row. Lanes that an outer mask turns off get the same as the others.
fn gather(chain: &mut Chain, value: &Value) -> Option<Value> {
    holds_lanes(value).filter(|()| value.container == Tensor)?;
    let (start, rank) = (position(chain, &value.shape), chain.random.usize(1..=2));
    let (shape, room) = (chain.shape(rank), value.shape[value.rank() - 1] - start[value.rank() - 1]);
    let element = chain.choose(&[Element::Index, Element::Integer(32)]);
    let offsets = Value::new(Vector, element, &shape, |_| chain.random.u64(..room as u64));
    let (offsets, own, rest) =
        (chain.leaf(offsets), mask(chain, &shape), chain.edges(Vector, value.element, &shape));
    let outer = maybe_mask(chain, &shape);
    let result = rest.rearranged(&shape, |lane| {
        let place = value.offset(&start) + offsets.at(lane) as usize;
        if own.at(lane) == 1 && is_on(&outer, lane) { value.lanes[place] } else { rest.at(lane) }
    });
    let op = call("vector.gather", &[value, &tuple(chain.indices(&start)), &offsets, &own, &rest]);
    Some(add_masked(chain, op, &outer, result))
}
