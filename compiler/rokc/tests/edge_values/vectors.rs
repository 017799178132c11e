//! The ops that make vectors and move their lanes.

use crate::chain::{Chain, Step, call};
use crate::value::Container::{Scalar, Vector};
use crate::value::{BOOL, Element, INTEGERS, Value, pick, positions};

pub const STEPS: &[Step] = &[
    broadcast,
    from_elements,
    extract,
    insert,
    shape_cast,
    transpose,
    slice,
    insert_slice,
    shuffle,
    interleave,
    bitcast,
];

pub fn only_vector(value: &Value) -> Option<()> {
    (value.container == Vector).then_some(())
}

/// A mask whose lanes are on up to a bound along each axis, or any other.
pub fn mask(chain: &mut Chain, shape: &[usize]) -> Value {
    if chain.random.bool() {
        return chain.edges(Vector, BOOL, shape);
    }
    let is_constant = chain.one_in(3);
    let mut bound = |extent: &usize| match chain.random.i128(1..=*extent as i128) {
        _ if !is_constant && chain.one_in(4) => Element::Index.signed(Element::Index.edge(&mut chain.random)),
        inside => inside,
    };
    let bounds: Vec<_> = shape.iter().map(&mut bound).collect();
    let is_on = |at: &[usize]| at.iter().zip(&bounds).all(|(index, bound)| (*index as i128) < *bound);
    let op = if is_constant {
        call("vector.constant_mask", &[]).with_list("mask_dim_sizes", &bounds)
    } else {
        let operands = bounds.iter().map(|bound| chain.leaf(Value::scalar(Element::Index, *bound)));
        call("vector.create_mask", &[]).operands(operands)
    };
    chain.add(op, Value::new(Vector, BOOL, shape, |at| is_on(at).into()))
}

pub fn mask_or_step(chain: &mut Chain, rank: usize) -> Value {
    let shape = chain.shape(rank);
    if rank > 1 || chain.random.bool() {
        return mask(chain, &shape);
    }
    chain.add(call("vector.step", &[]), Value::new(Vector, Element::Index, &shape, |at| at[0] as u64))
}

fn broadcast(chain: &mut Chain, value: &Value) -> Option<Value> {
    let added = chain.random.usize(usize::from(value.rank() == 0)..=2);
    if !matches!(value.container, Scalar | Vector) || added + value.rank() > 4 {
        return None;
    }
    let mut shape = chain.shape(added);
    shape.extend(
        value.shape.iter().map(|extent| if *extent == 1 { chain.choose(&[1, 2, 3]) } else { *extent }),
    );
    let result = Value::new(Vector, value.element, &shape, |at| {
        value.at(&at[added..]
            .iter()
            .zip(&value.shape)
            .map(|(index, extent)| index % extent)
            .collect::<Vec<_>>())
    });
    Some(chain.add(call("vector.broadcast", &[value]), result))
}

/// From the lanes of a vector, mostly in their order, or from scalars.
fn from_elements(chain: &mut Chain, value: &Value) -> Option<Value> {
    let mut parts = match value.container {
        Scalar => vec![value.clone(), chain.like(value), chain.like(value), value.clone()],
        Vector if value.lanes.len() <= 8 => {
            positions(&value.shape).iter().map(|at| extract_at(chain, value, at, false)).collect()
        }
        _ => return None,
    };
    if chain.one_in(3) {
        chain.random.shuffle(&mut parts);
    }
    parts.drain(..chain.choose(&[0, 0, parts.len() / 2]));
    let shape = factors(chain, parts.len());
    let result = Value {
        lanes: parts.iter().map(|part| part.lanes[0]).collect(),
        ..Value::new(Vector, value.element, &shape, |_| 0)
    };
    Some(chain.add(call("vector.from_elements", &[]).operands(&parts), result))
}

pub fn position(chain: &mut Chain, shape: &[usize]) -> Vec<usize> {
    shape.iter().map(|extent| chain.random.usize(..*extent)).collect()
}

fn extract_at(chain: &mut Chain, vector: &Value, outer: &[usize], may_be_dynamic: bool) -> Value {
    let are_operands: Vec<_> = outer.iter().map(|_| may_be_dynamic && chain.one_in(4)).collect();
    let (list, operands) = chain.mixed(outer, &are_operands);
    let part = vector.rearranged(&vector.shape[outer.len()..], |inner| vector.at(&[outer, inner].concat()));
    chain.add(call("vector.extract", &[vector, &operands]).with_list("static_position", &list), part)
}

fn extract(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_vector(value)?;
    let depth = chain.random.usize(1..=value.rank());
    let outer = position(chain, &value.shape[..depth]);
    Some(extract_at(chain, value, &outer, true))
}

/// Into the value, or of the value.
fn insert(chain: &mut Chain, value: &Value) -> Option<Value> {
    let (part, mut whole) = match value.container {
        Vector if value.rank() > 2 || chain.random.bool() => {
            let depth = chain.random.usize(1..=value.rank());
            (chain.edges(Vector, value.element, &value.shape[depth..]), value.clone())
        }
        Scalar | Vector => {
            let shape = [chain.shape(1), value.shape.clone()].concat();
            (value.clone(), chain.edges(Vector, value.element, &shape))
        }
        _ => return None,
    };
    let outer = position(chain, &whole.shape[..whole.rank() - part.rank()]);
    let are_operands = chain.flags(outer.len());
    let (list, operands) = chain.mixed(&outer, &are_operands);
    positions(&part.shape).iter().for_each(|inner| whole.set(&[&outer[..], inner].concat(), part.at(inner)));
    Some(
        chain.add(
            call("vector.insert", &[&part, &whole, &operands]).with_list("static_position", &list),
            whole,
        ),
    )
}

/// A shape of this many lanes.
pub fn factors(chain: &mut Chain, mut count: usize) -> Vec<usize> {
    let mut shape = Vec::new();
    for _ in 0..chain.random.usize(..3) {
        let divisors: Vec<_> = (1..=count).filter(|divisor| count.is_multiple_of(*divisor)).collect();
        shape.push(chain.choose(&divisors));
        count /= shape[shape.len() - 1];
    }
    [shape, vec![count]].concat()
}

fn shape_cast(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_vector(value)?;
    let shape = factors(chain, value.lanes.len());
    let result = Value { lanes: value.lanes.clone(), ..value.rearranged(&shape, |_| 0) };
    Some(chain.add(call("vector.shape_cast", &[value]), result))
}

pub fn transposed(value: &Value, permutation: &[usize]) -> Value {
    let mut result = value.rearranged(&pick(&value.shape, permutation), |_| 0);
    positions(&value.shape).iter().for_each(|at| result.set(&pick(at, permutation), value.at(at)));
    Value { dynamic: pick(&value.dynamic, permutation), ..result }
}

fn transpose(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_vector(value)?;
    let permutation = chain.permutation(value.rank());
    let op = call("vector.transpose", &[value]).with_list("permutation", &permutation);
    Some(chain.add(op, transposed(value, &permutation)))
}

pub fn moved(at: &[usize], offsets: &[usize]) -> Vec<usize> {
    at.iter().enumerate().map(|(axis, index)| index + offsets.get(axis).unwrap_or(&0)).collect()
}

fn slice(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_vector(value)?;
    let depth = chain.random.usize(1..=value.rank());
    let offsets = position(chain, &value.shape[..depth]);
    let sizes: Vec<_> =
        (0..depth).map(|axis| chain.random.usize(1..=value.shape[axis] - offsets[axis])).collect();
    let op = call("vector.extract_strided_slice", &[value])
        .with_list("offsets", &offsets)
        .with_list("sizes", &sizes);
    let result =
        value.rearranged(&[&sizes, &value.shape[depth..]].concat(), |at| value.at(&moved(at, &offsets)));
    Some(chain.add(op.with_list("strides", &vec![1; depth]), result))
}

fn insert_slice(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_vector(value)?;
    let (skipped, mut whole) = (chain.random.usize(..value.rank()), value.clone());
    let offsets = position(chain, &value.shape);
    let sizes: Vec<_> = (skipped..value.rank())
        .map(|axis| chain.random.usize(1..=value.shape[axis] - offsets[axis]))
        .collect();
    let part = chain.edges(Vector, value.element, &sizes);
    for at in positions(&sizes) {
        whole.set(&moved(&[vec![0; skipped], at.clone()].concat(), &offsets), part.at(&at));
    }
    let op = call("vector.insert_strided_slice", &[&part, value]).with_list("offsets", &offsets);
    Some(chain.add(op.with_list("strides", &vec![1; sizes.len()]), whole))
}

fn shuffle(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_vector(value)?;
    let (other, rows) = (chain.like(value), value.shape[0]);
    let picks: Vec<_> = (0..chain.random.usize(1..=4)).map(|_| chain.random.usize(..2 * rows)).collect();
    let result = value.rearranged(&[&[picks.len()], &value.shape[1..]].concat(), |at| {
        [value, &other][picks[at[0]] / rows].at(&[&[picks[at[0]] % rows], &at[1..]].concat())
    });
    Some(chain.add(call("vector.shuffle", &[value, &other]).with_list("mask", &picks), result))
}

fn with_row_length(value: &Value, element: Element, length: usize, lanes: Vec<u64>) -> Value {
    let shape = [&value.shape[..value.rank() - 1], &[length]].concat();
    Value { lanes, ..Value::new(Vector, element, &shape, |_| 0) }
}

/// Or its inverse.
fn interleave(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_vector(value)?;
    let length = value.shape[value.rank() - 1];
    if length.is_multiple_of(2) && chain.random.bool() {
        let side = chain.random.usize(..2);
        let half = with_row_length(
            value,
            value.element,
            length / 2,
            value.lanes[side..].iter().step_by(2).copied().collect(),
        );
        let both = call("vector.deinterleave", &[value]).giving(&format!("({0}, {0})", half.rok_type()));
        return Some(chain.bind(format!("{both}.{side}"), half));
    }
    let other = chain.like(value);
    let lanes = value.lanes.iter().zip(&other.lanes).flat_map(|(even, odd)| [*even, *odd]).collect();
    Some(chain.add(
        call("vector.interleave", &[value, &other]),
        with_row_length(value, value.element, 2 * length, lanes),
    ))
}

fn bitcast(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_vector(value)?;
    let (Element::Integer(from), to) = (value.element, chain.choose(&INTEGERS)) else { return None };
    let (row_bits, width) = (value.shape[value.rank() - 1] * from as usize, to.bits() as usize);
    let bits: Vec<_> =
        value.lanes.iter().flat_map(|lane| (0..from).map(move |bit| lane >> bit & 1)).collect();
    let lanes = bits.chunks(width).map(|lane| lane.iter().rfold(0, |high, bit| high << 1 | bit)).collect();
    row_bits.is_multiple_of(width).then(|| {
        chain.add(call("vector.bitcast", &[value]), with_row_length(value, to, row_bits / width, lanes))
    })
}
