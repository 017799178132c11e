//! The ops of `arith`, `index` and `math` whose results are exact, on scalars, vectors and tensors.

use crate::chain::{Chain, Step, call};
use crate::oracle;
use crate::value::{BOOL, Container, Element, FLOATS, INTEGERS, Value};

pub const STEPS: &[Step] =
    &[binary, binary, binary, additive, unary, compare, select, convert, convert, bitcast, extended, fused];

/// Each with its name in the `index` dialect.
const ON_INTEGERS: &[(&str, &str)] = &[
    ("addi", "add"),
    ("subi", "sub"),
    ("muli", "mul"),
    ("andi", "and"),
    ("ori", "or"),
    ("xori", "xor"),
    ("maxsi", "maxs"),
    ("minsi", "mins"),
    ("maxui", "maxu"),
    ("minui", "minu"),
    ("divsi", "divs"),
    ("remsi", "rems"),
    ("floordivsi", "floordivs"),
    ("ceildivsi", "ceildivs"),
    ("divui", "divu"),
    ("remui", "remu"),
    ("ceildivui", "ceildivu"),
    ("shli", "shl"),
    ("shrsi", "shrs"),
    ("shrui", "shru"),
];
const ON_FLOATS: &[&str] =
    &["addf", "subf", "mulf", "divf", "remf", "maximumf", "minimumf", "maxnumf", "minnumf", "copysign"];

fn uses_index_dialect(chain: &mut Chain, value: &Value) -> bool {
    value.container == Container::Scalar && value.element == Element::Index && !chain.one_in(3)
}

/// The value and another of its type, in either order.
fn pair(chain: &mut Chain, value: &Value) -> (Value, Value) {
    let other = chain.like(value);
    if chain.one_in(3) { (other, value.clone()) } else { (value.clone(), other) }
}

fn lanewise(name: &str, left: &Value, right: &Value) -> Option<Value> {
    left.mapped(left.element, |lane| oracle::binary(name, left.element, left.lanes[lane], right.lanes[lane]))
}

fn binary(chain: &mut Chain, value: &Value) -> Option<Value> {
    let (name, twin) = match value.element {
        Element::F32 | Element::F64 => (chain.choose(ON_FLOATS), ""),
        Element::Integer(8..) if chain.one_in(20) => ("ipowi", ""),
        _ => chain.choose(ON_INTEGERS),
    };
    let op = match name {
        "copysign" | "ipowi" => format!("math.{name}"),
        _ if uses_index_dialect(chain, value) => format!("index.{twin}"),
        _ => format!("arith.{name}"),
    };
    let (left, right) = pair(chain, value);
    Some(chain.add(call(&op, &[&left, &right]), lanewise(name, &left, &right)?))
}

/// With a promise that it does not overflow.
fn additive(chain: &mut Chain, value: &Value) -> Option<Value> {
    let (name, flag) = (chain.choose(&["addi", "subi", "muli"]), chain.choose(&["nsw", "nuw"]));
    let (left, right) = pair(chain, value);
    let mut lanes = left.lanes.iter().zip(&right.lanes);
    if value.element.is_float() || !lanes.all(|(x, y)| oracle::keeps_flag(name, flag, value.element, *x, *y))
    {
        return None;
    }
    let op = call(&format!("arith.{name}"), &[&left, &right]).with("overflowFlags", flag);
    Some(chain.add(op, lanewise(name, &left, &right)?))
}

fn unary(chain: &mut Chain, value: &Value) -> Option<Value> {
    let name = match value.element {
        Element::Index => return None,
        Element::Integer(_) => chain.choose(&["absi", "ctlz", "cttz", "ctpop"]),
        _ if chain.one_in(4) => chain.choose(&["isnan", "isinf", "isfinite", "isnormal"]),
        _ => chain.choose(&["negf", "negf", "absf", "ceil", "floor", "round", "roundeven", "trunc", "sqrt"]),
    };
    let element = if name.starts_with("is") { BOOL } else { value.element };
    let result = value.mapped(element, |lane| Some(oracle::unary(name, value.element, value.lanes[lane])))?;
    let dialect = if name == "negf" { "arith" } else { "math" };
    Some(chain.add(call(&format!("{dialect}.{name}"), &[value]), result))
}

fn compare(chain: &mut Chain, value: &Value) -> Option<Value> {
    let on_integers = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
    let on_floats =
        ["oeq", "one", "olt", "ole", "ogt", "oge", "ord", "ueq", "une", "ult", "ule", "ugt", "uge", "uno"];
    let (name, attribute, predicate) = if value.element.is_float() {
        ("arith.cmpf", "predicate", chain.choose(&on_floats))
    } else if uses_index_dialect(chain, value) {
        ("index.cmp", "pred", chain.choose(&on_integers))
    } else {
        ("arith.cmpi", "predicate", chain.choose(&on_integers))
    };
    let (left, right) = pair(chain, value);
    let holds = |lane| oracle::compare(predicate, value.element, left.lanes[lane], right.lanes[lane]);
    let result = value.mapped(BOOL, |lane| Some(holds(lane).into()))?;
    Some(chain.add(call(name, &[&left, &right]).with(attribute, predicate), result))
}

fn select(chain: &mut Chain, value: &Value) -> Option<Value> {
    let (condition, (then, otherwise)) = if value.element == BOOL {
        let element = chain.choose(&[&INTEGERS[..], &FLOATS].concat());
        let then = chain.like(&Value { element, ..value.clone() });
        (value.clone(), pair(chain, &then))
    } else {
        let model =
            if chain.one_in(3) { Value::scalar(BOOL, 0) } else { Value { element: BOOL, ..value.clone() } };
        (chain.like(&model), pair(chain, value))
    };
    let source = |lane| if condition.lanes[lane % condition.lanes.len()] == 1 { &then } else { &otherwise };
    let result = then.mapped(then.element, |lane| Some(source(lane).lanes[lane]))?;
    Some(chain.add(call("arith.select", &[&condition, &then, &otherwise]), result))
}

fn convert(chain: &mut Chain, value: &Value) -> Option<Value> {
    use Element::{F32, F64, Index, Integer};
    let to = chain.choose(&[&INTEGERS[..], &FLOATS, &[Index; 3]].concat());
    let by_sign = match (value.element, to) {
        (Index, Integer(_)) | (Integer(_), Index) if value.rank() == 0 && chain.one_in(3) => {
            ["index.castu", "index.casts"]
        }
        (Index, Integer(_)) | (Integer(_), Index) => ["arith.index_castui", "arith.index_cast"],
        (Integer(from), Integer(to)) if from < to => ["arith.extui", "arith.extsi"],
        (Integer(from), Integer(to)) if from > to => ["arith.trunci"; 2],
        (Integer(_), F32 | F64) => ["arith.uitofp", "arith.sitofp"],
        (F32 | F64, Integer(_)) => ["arith.fptoui", "arith.fptosi"],
        (F32, F64) => ["arith.extf"; 2],
        (F64, F32) => ["arith.truncf"; 2],
        _ => return None,
    };
    let is_signed = chain.random.bool();
    let result = value.mapped(to, |lane| oracle::convert(value.element, to, is_signed, value.lanes[lane]))?;
    Some(chain.add(call(by_sign[usize::from(is_signed)], &[value]), result))
}

/// The bits of a NaN are the target's to choose.
fn bitcast(chain: &mut Chain, value: &Value) -> Option<Value> {
    let float = FLOATS.into_iter().find(|float| float.bits() == value.element.bits())?;
    let to = match value.element {
        Element::Index => return None,
        Element::Integer(_) => float,
        _ => Element::Integer(float.bits()),
    };
    let result =
        value.mapped(to, |lane| Some(value.lanes[lane]).filter(|lane| !float.float(*lane).is_nan()))?;
    Some(chain.add(call("arith.bitcast", &[value]), result))
}

/// One half of a result that is twice as wide.
fn extended(chain: &mut Chain, value: &Value) -> Option<Value> {
    let element @ Element::Integer(bits) = value.element else { return None };
    let name = chain.choose(&["arith.addui_extended", "arith.mulsi_extended", "arith.mului_extended"]);
    let (left, right) = pair(chain, value);
    let whole = |lane: usize| match (name, left.lanes[lane], right.lanes[lane]) {
        ("arith.addui_extended", x, y) => i128::from(x) + i128::from(y),
        ("arith.mulsi_extended", x, y) => element.signed(x) * element.signed(y),
        (_, x, y) => i128::from(x).wrapping_mul(y.into()),
    };
    let above = if name == "arith.addui_extended" { BOOL } else { element };
    let low = value.mapped(element, |lane| Some(element.wrap(whole(lane))))?;
    let high = value.mapped(above, |lane| Some(above.wrap(whole(lane) >> bits)))?;
    let both = call(name, &[&left, &right]).giving(&format!("({}, {})", low.rok_type(), high.rok_type()));
    Some(if chain.one_in(3) { chain.bind(both + ".0", low) } else { chain.bind(both + ".1", high) })
}

fn fused(chain: &mut Chain, value: &Value) -> Option<Value> {
    let element = Some(value.element).filter(|element| element.is_float())?;
    let (factor, addend) = (chain.like(value), chain.like(value));
    let result = value.mapped(element, |lane| {
        let [x, y, z] = [value, &factor, &addend].map(|operand| element.float(operand.lanes[lane]));
        let narrow = (x as f32).mul_add(y as f32, z as f32);
        Some(element.round(if element == Element::F32 { narrow.into() } else { x.mul_add(y, z) }))
    })?;
    Some(chain.add(call("math.fma", &[value, &factor, &addend]), result))
}
