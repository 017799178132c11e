//! The ops that make tensors and move their elements, with static and dynamic extents.

use crate::chain::{Call, Chain, Step, call};
use crate::value::Container::{Scalar, Tensor};
use crate::value::{Value, joined, pick, positions, tuple};
use crate::vectors::{factors, moved, position, transposed};

pub const STEPS: &[Step] = &[
    splat,
    cast,
    extract,
    insert,
    slice,
    slice,
    insert_slice,
    insert_slice,
    pad,
    collapse,
    expand,
    transpose,
    broadcast,
    concatenate,
    generate,
];

fn only_tensor(value: &Value) -> Option<()> {
    (value.container == Tensor).then_some(())
}

fn dynamic_extents(chain: &mut Chain, tensor: &Value) -> Vec<Value> {
    (0..tensor.rank())
        .filter(|axis| tensor.dynamic[*axis])
        .map(|axis| chain.index(tensor.shape[axis]))
        .collect()
}

fn index_parameters(rank: usize) -> String {
    joined((0..rank).map(|axis| format!("i{axis}: Idx")))
}

fn filled(chain: &mut Chain, element: &Value, shape: &[usize]) -> Value {
    let tensor = Value {
        dynamic: chain.flags(shape.len()),
        ..Value::new(Tensor, element.element, shape, |_| element.lanes[0])
    };
    let op = call("tensor.splat", &[element]).operands(dynamic_extents(chain, &tensor));
    chain.add(op, tensor)
}

/// Some tensor of this shape, which is often one that MLIR knows to be filled.
fn any_tensor(chain: &mut Chain, model: &Value, shape: &[usize]) -> Value {
    if chain.one_in(3) {
        let element = chain.edges(Scalar, model.element, &[]);
        return filled(chain, &element, shape);
    }
    let model = Value { dynamic: chain.flags(shape.len()), ..model.rearranged(shape, |_| 0) };
    chain.like(&model)
}

fn splat(chain: &mut Chain, value: &Value) -> Option<Value> {
    let rank = chain.random.usize(1..=3);
    let shape = chain.shape(rank);
    (value.container == Scalar).then(|| filled(chain, value, &shape))
}

fn cast(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_tensor(value)?;
    let dynamic = (0..value.rank()).map(|_| chain.random.bool()).collect();
    Some(chain.add(call("tensor.cast", &[value]), Value { dynamic, ..value.clone() }))
}

fn extract(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_tensor(value)?;
    let at = position(chain, &value.shape);
    let op = call("tensor.extract", &[value]).operands(chain.indices(&at));
    Some(chain.add(op, value.rearranged(&[], |_| value.at(&at))))
}

fn insert(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_tensor(value)?;
    let (at, element, mut result) =
        (position(chain, &value.shape), chain.edges(Scalar, value.element, &[]), value.clone());
    result.set(&at, element.lanes[0]);
    let op = call("tensor.insert", &[&element, value]).operands(chain.indices(&at));
    Some(chain.add(op, result))
}

/// A strided part of a tensor, which may drop axes of extent 1.
struct Window {
    offsets: Vec<usize>,
    sizes: Vec<usize>,
    strides: Vec<usize>,
    dynamic: Vec<bool>,
    kept: Vec<usize>,
}

impl Window {
    fn within(chain: &mut Chain, shape: &[usize]) -> Option<Window> {
        let offsets: Vec<_> =
            shape.iter().map(|extent| chain.random.usize(..*extent) * chain.random.usize(..2)).collect();
        let strides: Vec<_> = shape.iter().map(|_| chain.choose(&[1, 1, 2])).collect();
        let most = |axis: usize| (shape[axis] - offsets[axis]).div_ceil(strides[axis]);
        let sizes: Vec<_> = (0..shape.len()).map(|axis| chain.choose(&[1, most(axis), most(axis)])).collect();
        let dynamic = chain.flags(shape.len());
        let kept: Vec<_> = (0..shape.len())
            .filter(|axis| dynamic[*axis] || sizes[*axis] > 1 || chain.random.bool())
            .collect();
        (!kept.is_empty()).then_some(Window { offsets, sizes, strides, dynamic, kept })
    }

    /// One that the part fills, and the shape of a tensor that has room for it.
    fn around(chain: &mut Chain, part: &Value) -> (Window, Vec<usize>) {
        let rank = part.rank() + chain.random.usize(..2);
        let mut kept = chain.permutation(rank)[..part.rank()].to_vec();
        kept.sort_unstable();
        let (mut sizes, mut dynamic) = (vec![1; rank], vec![false; rank]);
        for (own, axis) in kept.iter().enumerate() {
            (sizes[*axis], dynamic[*axis]) = (part.shape[own], part.dynamic[own]);
        }
        let offsets = position(chain, &vec![2; rank]);
        let strides: Vec<_> = sizes.iter().map(|_| chain.choose(&[1, 1, 1, 2])).collect();
        let shape = (0..rank).map(|axis| offsets[axis] + (sizes[axis] - 1) * strides[axis] + 1).collect();
        (Window { offsets, sizes, strides, dynamic, kept }, shape)
    }

    fn part(&self, whole: &Value) -> Value {
        let part = whole.rearranged(&pick(&self.sizes, &self.kept), |at| whole.at(&self.place(at)));
        Value { dynamic: pick(&self.dynamic, &self.kept), ..part }
    }

    fn place(&self, at: &[usize]) -> Vec<usize> {
        let mut place = self.offsets.clone();
        self.kept.iter().zip(at).for_each(|(axis, index)| place[*axis] += index * self.strides[*axis]);
        place
    }

    fn describe(&self, chain: &mut Chain, op: Call) -> Call {
        let lists = [
            ("static_offsets", &self.offsets, chain.flags(self.sizes.len())),
            ("static_sizes", &self.sizes, self.dynamic.clone()),
            ("static_strides", &self.strides, chain.flags(self.sizes.len())),
        ];
        lists.into_iter().fold(op, |op, (name, numbers, are_operands)| {
            let (list, operands) = chain.mixed(numbers, &are_operands);
            op.operands([operands]).with_list(name, &list)
        })
    }
}

fn slice(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_tensor(value)?;
    let window = Window::within(chain, &value.shape)?;
    let op = window.describe(chain, call("tensor.extract_slice", &[value]));
    Some(chain.add(op, window.part(value)))
}

/// Into the value, or of the value.
fn insert_slice(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_tensor(value)?;
    let (part, window, mut whole) = if value.rank() > 3 || chain.one_in(3) {
        let window = Window::within(chain, &value.shape)?;
        (chain.like(&window.part(value)), window, value.clone())
    } else {
        let (window, shape) = Window::around(chain, value);
        (value.clone(), window, any_tensor(chain, value, &shape))
    };
    positions(&part.shape).iter().for_each(|at| whole.set(&window.place(at), part.at(at)));
    let op = window.describe(chain, call("tensor.insert_slice", &[&part, &whole]));
    Some(chain.add(op, whole))
}

fn pad(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_tensor(value)?;
    let (rank, padding) = (value.rank(), chain.edges(Scalar, value.element, &[]));
    let [(low, low_flags), (high, high_flags)] =
        [(); 2].map(|()| (position(chain, &vec![2; rank]), chain.flags(rank)));
    let mut result = value.rearranged(&moved(&moved(&value.shape, &low), &high), |_| padding.lanes[0]);
    positions(&value.shape).iter().for_each(|at| result.set(&moved(at, &low), value.at(at)));
    result.dynamic =
        (0..rank).map(|axis| value.dynamic[axis] || low_flags[axis] || high_flags[axis]).collect();
    let ((low, low_operands), (high, high_operands)) =
        (chain.mixed(&low, &low_flags), chain.mixed(&high, &high_flags));
    let op = call("tensor.pad", &[value, &low_operands, &high_operands])
        .with_list("static_low", &low)
        .with_list("static_high", &high)
        .region(&index_parameters(rank), call("tensor.yield", &[&padding]));
    Some(chain.add(op, result))
}

fn collapse(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_tensor(value).filter(|()| value.rank() > 1)?;
    let (first, mut result) = (chain.random.usize(..value.rank() - 1), value.clone());
    let mut groups: Vec<_> = (0..value.rank()).map(|axis| vec![axis]).collect();
    groups.splice(first..first + 2, [vec![first, first + 1]]);
    result.shape = groups.iter().map(|group| pick(&value.shape, group).iter().product()).collect();
    result.dynamic = groups.iter().map(|group| pick(&value.dynamic, group).contains(&true)).collect();
    Some(chain.add(call("tensor.collapse_shape", &[value]).with_list("reassociation", &groups), result))
}

fn expand(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_tensor(value)?;
    let (mut result, mut groups) =
        (Value { shape: Vec::new(), dynamic: Vec::new(), ..value.clone() }, Vec::new());
    for (extent, is_dynamic) in value.shape.iter().zip(&value.dynamic) {
        let parts = if chain.random.bool() { factors(chain, *extent) } else { vec![*extent] };
        let open = chain.random.usize(..parts.len());
        groups.push((result.rank()..result.rank() + parts.len()).collect::<Vec<_>>());
        result.dynamic.extend((0..parts.len()).map(|part| *is_dynamic && (part == open || chain.one_in(3))));
        result.shape.extend(parts);
    }
    let (list, operands) = chain.mixed(&result.shape, &result.dynamic);
    let op = call("tensor.expand_shape", &[value, &operands]).with_list("reassociation", &groups);
    (value.rank() + 1..=4)
        .contains(&result.rank())
        .then(|| chain.add(op.with_list("static_output_shape", &list), result))
}

fn into_empty(chain: &mut Chain, op: Call, result: Value) -> Value {
    let empty =
        call("tensor.empty", &[]).operands(dynamic_extents(chain, &result)).giving(&result.rok_type());
    chain.add(op.operands([empty]), result)
}

fn transpose(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_tensor(value)?;
    let permutation = chain.permutation(value.rank());
    let op = call("linalg.transpose", &[value]).with_list("permutation", &permutation);
    Some(into_empty(chain, op, transposed(value, &permutation)))
}

fn broadcast(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_tensor(value).filter(|()| value.rank() < 4)?;
    let (added, mut shape) = (chain.random.usize(..=value.rank()), value.shape.clone());
    shape.insert(added, chain.choose(&[1, 2, 3]));
    let mut result = value.rearranged(&shape, |at| value.at(&[&at[..added], &at[added + 1..]].concat()));
    result.dynamic = [&value.dynamic[..added], &chain.flags(1), &value.dynamic[added..]].concat();
    Some(into_empty(chain, call("linalg.broadcast", &[value]).with_list("dimensions", &[added]), result))
}

fn concatenate(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_tensor(value)?;
    let (axis, mut shape) = (chain.random.usize(..value.rank()), value.shape.clone());
    shape[axis] = chain.random.usize(1..=2);
    let other = any_tensor(chain, value, &shape);
    shape[axis] += value.shape[axis];
    let (mut result, mut shift) = (value.rearranged(&shape, |_| 0), vec![0; value.rank()]);
    shift[axis] = value.shape[axis];
    positions(&value.shape).iter().for_each(|at| result.set(at, value.at(at)));
    positions(&other.shape).iter().for_each(|at| result.set(&moved(at, &shift), other.at(at)));
    result.dynamic = value.dynamic.iter().zip(&other.dynamic).map(|(left, right)| left | right).collect();
    Some(chain.add(call("tensor.concat", &[value, &other]).with("dim", axis), result))
}

/// Each element is read from one place in the value, after an update at the element's own place.
fn generate(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_tensor(value)?;
    let (watched, element) = (position(chain, &value.shape), chain.edges(Scalar, value.element, &[]));
    let own = tuple((0..value.rank()).map(|axis| format!("i{axis}")));
    let updated = call("tensor.insert", &[&element, value, &own]).giving(&value.rok_type());
    let read =
        call("tensor.extract", &[&updated]).operands(chain.indices(&watched)).giving(&value.element.rok());
    let result = value
        .rearranged(&value.shape, |at| if at == watched { element.lanes[0] } else { value.at(&watched) });
    let op =
        call("tensor.generate", &[]).region(&index_parameters(value.rank()), call("tensor.yield", &[&read]));
    Some(chain.add(op, result))
}
