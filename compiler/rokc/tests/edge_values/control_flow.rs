//! Loops and branches of `scf`.

use crate::chain::{Call, Chain, Step, call};
use crate::oracle;
use crate::value::{BOOL, Container, Element, Value};

pub const STEPS: &[Step] = &[counted_loop, switch, branch, rotate, repeat_while];

fn yields(value: &dyn ToString) -> Call {
    call("scf.yield", &[value])
}

/// Starts at the value, and gives the sum of its counter's values.
fn counted_loop(chain: &mut Chain, value: &Value) -> Option<Value> {
    let element =
        Some(value.element).filter(|element| !element.is_float() && *element != BOOL && value.rank() == 0)?;
    let (upper, step, total, is_unsigned) =
        (chain.like(value), chain.like(value), chain.like(value), chain.one_in(3));
    let read =
        |bound: &Value| if is_unsigned { bound.lanes[0].into() } else { element.signed(bound.lanes[0]) };
    let stride =
        Some(read(&step)).filter(|stride| *stride > 0 && (read(&upper) - read(value)) / stride < 300)?;
    let counters = std::iter::successors(Some(read(value)), |counter| Some(counter + stride));
    let counters: Vec<_> = counters.take_while(|counter| *counter < read(&upper)).collect();
    // MLIR takes it that an `index` never overflows.
    if element == Element::Index && read(&upper) + stride > i64::MAX.into() {
        return None;
    }
    let op = call("scf.for", &[value, &upper, &step, &total]).with("unsignedCmp", is_unsigned).region(
        &format!("i: {0}, total: {0}", element.rok()),
        yields(&call("arith.addi", &[&"total", &"i"]).giving(&element.rok())),
    );
    Some(chain.add(op, Value::scalar(element, read(&total) + counters.iter().sum::<i128>())))
}

fn switch(chain: &mut Chain, value: &Value) -> Option<Value> {
    if value.container != Container::Scalar || value.element != Element::Index {
        return None;
    }
    let index = value.lanes[0] as i64;
    let mut cases = vec![index, index ^ (1 << 32), i64::from(index as i32), index ^ i64::MIN, 0, 1, -1];
    // MLIR's verifier keeps the cases in a hash set, which has reserved these.
    cases.retain(|case| ![i64::MIN, i64::MAX - 1, i64::MAX].contains(case));
    cases.sort_unstable();
    cases.dedup();
    chain.random.shuffle(&mut cases);
    cases.truncate(3);
    let op = call("scf.index_switch", &[value]).with_list("cases", &cases);
    let op = (0..=cases.len()).fold(op, |op, number| op.region("", yields(&number)));
    let taken = cases.iter().position(|case| *case == index).map_or(0, |place| place + 1);
    Some(chain.add(op, Value::scalar(Element::Integer(32), taken as i128)))
}

fn branch(chain: &mut Chain, value: &Value) -> Option<Value> {
    let (condition, other) = (chain.like(&Value::scalar(BOOL, 0)), chain.like(value));
    let op = call("scf.if", &[&condition]).region("", yields(value)).region("", yields(&other));
    Some(chain.add(op, if condition.lanes[0] == 1 { value.clone() } else { other }))
}

/// A loop that only swaps the two values that it carries.
fn rotate(chain: &mut Chain, value: &Value) -> Option<Value> {
    let (other, trips, ty) = (chain.like(value), chain.random.usize(..4), value.rok_type());
    let op = call("scf.for", &[&chain.index(0), &chain.index(trips), &chain.index(1), value, &other])
        .region(&format!("i: Idx, a: {ty}, b: {ty}"), call("scf.yield", &[&"b", &"a"]));
    Some(
        chain.bind(
            op.giving(&format!("({ty}, {ty})")) + ".0",
            if trips % 2 == 0 { value.clone() } else { other },
        ),
    )
}

/// Adds in each trip, by way of an `scf.if` on the loop's condition whose result is forwarded twice.
fn repeat_while(chain: &mut Chain, value: &Value) -> Option<Value> {
    let (addend, unused, trips, ty) =
        (chain.like(value), chain.like(value), chain.random.usize(..3), value.rok_type());
    let name = if value.element.is_float() { "addf" } else { "addi" };
    let add = |lane: usize, total| oracle::binary(name, value.element, total, addend.lanes[lane]);
    let result = value
        .mapped(value.element, |lane| (0..trips).try_fold(value.lanes[lane], |total, _| add(lane, total)))?;
    let sum = call(&format!("arith.{name}"), &[&"total", &addend]).giving(&ty);
    let next = call("scf.if", &[&"goes_on"]).region("", yields(&sum)).region("", yields(&unused)).giving(&ty);
    let statements = format!("let goes_on = trip < {trips}; let next = {next};");
    let op = call("scf.while", &[&0, value])
        .region_with(
            &format!("trip: i32, total: {ty}"),
            &statements,
            call("scf.condition", &[&"goes_on", &"trip", &"next", &"next", &"total"]),
        )
        .region(&format!("trip: i32, a: {ty}, b: {ty}, c: {ty}"), call("scf.yield", &[&"trip + 1", &"b"]));
    Some(chain.bind(op.giving(&format!("(i32, {ty}, {ty}, {ty})")) + ".3", result))
}
