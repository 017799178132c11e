//! The ops that combine lanes, with and without a mask. Sums of floats are left out, as their order is open.

use crate::chain::{Call, Chain, Step, call};
use crate::oracle;
use crate::value::Container::{Tensor, Vector};
use crate::value::{Element, Value, affine_map, joined, pick, positions};
use crate::vectors::{mask, only_vector};

pub const STEPS: &[Step] = &[reduce, multi_reduce, contract, outer_product, scan, reduce_tensor];

/// A kind as `vector` names it, and its op in `arith`.
fn kind(chain: &mut Chain, element: Element) -> (&'static str, &'static str) {
    let by_order = if element.is_float() {
        chain.choose(&["maximumf", "minimumf", "maxnumf", "minnumf"])
    } else {
        chain.choose(&["maxsi", "minsi", "maxui", "minui"])
    };
    let others =
        [("add", "addi"), ("add", "addi"), ("mul", "muli"), ("and", "andi"), ("or", "ori"), ("xor", "xori")];
    if element.is_float() || chain.one_in(3) { (by_order, by_order) } else { chain.choose(&others) }
}

pub fn maybe_mask(chain: &mut Chain, shape: &[usize]) -> Option<Value> {
    chain.random.bool().then(|| mask(chain, shape))
}

pub fn is_on(mask: &Option<Value>, at: &[usize]) -> bool {
    mask.as_ref().is_none_or(|mask| mask.at(at) == 1)
}

pub fn add_masked(chain: &mut Chain, op: Call, mask: &Option<Value>, result: Value) -> Value {
    let Some(mask) = mask else { return chain.add(op, result) };
    let inner = op.giving(&result.rok_type());
    chain.add(call("vector.mask", &[mask]).region("", call("vector.yield", &[&inner])), result)
}

/// Combines a term for each position of `space` that is on into the lane that its `kept` axes pick.
fn accumulate(
    name: &str,
    start: &Value,
    (space, kept): (&[usize], &[usize]),
    mask: &Option<Value>,
    term: impl Fn(&[usize]) -> Option<u64>,
) -> Option<Value> {
    let (mut result, mut zeros) = (start.clone(), start.lanes.clone());
    for at in positions(space).iter().filter(|at| is_on(mask, at)) {
        let lane = pick(at, kept);
        result.set(&lane, oracle::binary(name, start.element, result.at(&lane), term(at)?)?);
        zeros.push(term(at)?);
    }
    // In another order, the two zeros might have met.
    let has = |zero: f64| zeros.contains(&start.element.round(zero));
    (!(name.ends_with("numf") && has(0.0) && has(-0.0))).then_some(result)
}

fn reduce(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_vector(value).filter(|()| value.rank() == 1)?;
    let ((kind, name), mut mask) = (kind(chain, value.element), maybe_mask(chain, &value.shape));
    let (op, written_mask) = (call("vector.reduction", &[value]).with("kind", kind), mask.clone());
    let (op, start) = if chain.random.bool() {
        let start = chain.edges(Vector, value.element, &[]);
        (op.operands([&start]), start)
    } else {
        let first = (0..value.lanes.len()).find(|lane| is_on(&mask, &[*lane]))?;
        mask.get_or_insert_with(|| value.rearranged(&value.shape, |_| 1)).lanes[first] = 0;
        (op, value.rearranged(&[], |_| value.lanes[first]))
    };
    let result = accumulate(name, &start, (&value.shape, &[]), &mask, |at| Some(value.at(at)))?;
    Some(add_masked(chain, op, &written_mask, result))
}

/// Some of the axes, and the others.
fn split_axes(chain: &mut Chain, rank: usize) -> (Vec<usize>, Vec<usize>) {
    (0..rank).partition(|_| chain.random.bool())
}

fn multi_reduce(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_vector(value)?;
    let ((kind, name), (reduced, kept)) = (kind(chain, value.element), split_axes(chain, value.rank()));
    let (start, mask) =
        (chain.edges(Vector, value.element, &pick(&value.shape, &kept)), maybe_mask(chain, &value.shape));
    let result = accumulate(name, &start, (&value.shape, &kept), &mask, |at| Some(value.at(at)))?;
    let result = if reduced.is_empty() { value.clone() } else { result };
    let op = call("vector.multi_reduction", &[value, &start])
        .with("kind", kind)
        .with_list("reduction_dims", &reduced);
    Some(add_masked(chain, op, &mask, result))
}

fn product(element: Element, left: u64, right: u64) -> Option<u64> {
    oracle::binary(if element.is_float() { "mulf" } else { "muli" }, element, left, right)
}

/// The value's axes are the first loops. The other operand shares some of them, and may have one of its own.
fn contract(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_vector(value).filter(|()| value.element != Element::Index)?;
    let ((kind, name), (reduced, mut kept)) = (kind(chain, value.element), split_axes(chain, value.rank()));
    reduced.first()?;
    let (mut space, mut of_other) = (value.shape.clone(), reduced.clone());
    of_other.extend(kept.iter().filter(|_| chain.one_in(3)));
    if chain.random.bool() {
        of_other.push(space.len());
        kept.push(space.len());
        space.extend(chain.shape(1));
    }
    chain.random.shuffle(&mut of_other);
    chain.random.shuffle(&mut kept);
    let [other, start] =
        [&of_other, &kept].map(|axes| chain.edges(Vector, value.element, &pick(&space, axes)));
    let mask = maybe_mask(chain, &space);
    let term =
        |at: &[usize]| product(value.element, value.at(&at[..value.rank()]), other.at(&pick(at, &of_other)));
    let result = accumulate(name, &start, (&space, &kept), &mask, term)?;
    let maps = [&(0..value.rank()).collect(), &of_other, &kept].map(|axes| affine_map(space.len(), axes));
    let iterators: Vec<_> =
        (0..space.len()).map(|axis| if reduced.contains(&axis) { "reduction" } else { "parallel" }).collect();
    let op = call("vector.contract", &[value, &other, &start])
        .with("indexing_maps", format!("[{}]", joined(maps)))
        .with_list("iterator_types", &iterators);
    Some(add_masked(chain, op.with("kind", kind), &mask, result))
}

fn outer_product(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_vector(value).filter(|()| value.rank() == 1)?;
    let (kind, name) = kind(chain, value.element);
    let columns = if chain.one_in(3) { Vec::new() } else { chain.shape(1) };
    let space = [&value.shape[..], &columns].concat();
    let (other, start) =
        (chain.edges(Vector, value.element, &columns), chain.edges(Vector, value.element, &space));
    let (mask, axes) = (maybe_mask(chain, &space), (0..space.len()).collect::<Vec<_>>());
    let term = |at: &[usize]| product(value.element, value.lanes[at[0]], other.at(&at[1..]));
    let result = accumulate(name, &start, (&space, &axes), &mask, term)?;
    Some(add_masked(
        chain,
        call("vector.outerproduct", &[value, &other, &start]).with("kind", kind),
        &mask,
        result,
    ))
}

/// An exclusive one, which starts from its initial value.
fn scan(chain: &mut Chain, value: &Value) -> Option<Value> {
    only_vector(value).filter(|()| value.rank() > 1)?;
    let ((kind, name), axis) = (kind(chain, value.element), chain.random.usize(..value.rank()));
    let others: Vec<_> = (0..value.rank()).filter(|other| *other != axis).collect();
    let start = chain.edges(Vector, value.element, &pick(&value.shape, &others));
    let (mut running, mut result) = (start.clone(), value.clone());
    for at in positions(&value.shape) {
        let lane = pick(&at, &others);
        result.set(&at, running.at(&lane));
        running.set(&lane, oracle::binary(name, value.element, running.at(&lane), value.at(&at))?);
    }
    let op = call("vector.scan", &[value, &start])
        .with("kind", kind)
        .with("reduction_dim", axis)
        .with("inclusive", false);
    Some(chain.bind(op.giving(&format!("({}, {})", value.rok_type(), start.rok_type())) + ".0", result))
}

fn reduce_tensor(chain: &mut Chain, value: &Value) -> Option<Value> {
    let ((_, name), (reduced, kept)) = (kind(chain, value.element), split_axes(chain, value.rank()));
    if value.container != Tensor || reduced.is_empty() || kept.is_empty() {
        return None;
    }
    let model =
        Value { dynamic: pick(&value.dynamic, &kept), ..value.rearranged(&pick(&value.shape, &kept), |_| 0) };
    let (start, element) = (chain.like(&model), value.element.rok());
    let result = accumulate(name, &start, (&value.shape, &kept), &None, |at| Some(value.at(at)))?;
    let step = call(&format!("arith.{name}"), &[&"total", &"x"]).giving(&element);
    let op = call("linalg.reduce", &[value, &start])
        .with_list("dimensions", &reduced)
        .region(&format!("x: {element}, total: {element}"), call("linalg.yield", &[&step]));
    Some(chain.add(op, result))
}
