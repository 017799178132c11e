//! Affine expressions, in the ops that evaluate them.

use crate::chain::{Chain, Step, call};
use crate::oracle;
use crate::value::{Container, Element, Value, joined, tuple};

pub const STEPS: &[Step] = &[apply, apply, extremum, condition, counted_loop, delinearize, linearize];

#[derive(Clone)]
struct Expression {
    text: String,
    value: i128,
}

fn number(value: i128) -> Expression {
    Expression { text: format!("({value})"), value }
}

impl Expression {
    fn then(&self, operator: &str, right: &Expression) -> Expression {
        let (x, y) = (self.value, right.value);
        let value = match operator {
            "+" => x + y,
            "-" => x - y,
            "*" => x * y,
            "floordiv" => x.div_euclid(y),
            "ceildiv" => -(-x).div_euclid(y),
            _ => x.rem_euclid(y),
        };
        Expression { text: format!("({} {operator} {})", self.text, right.text), value }
    }
}

/// The operands of a map from `(i, j)[s]`, where `s` is positive.
struct Inputs([Value; 3]);

const HEADER: &str = "(i, j)[s]";
const DIVISIONS: [&str; 3] = ["floordiv", "ceildiv", "mod"];

impl Inputs {
    fn new(chain: &mut Chain, value: &Value) -> Option<Inputs> {
        let [j, s] =
            [chain.random.i128(-9..=9), chain.random.i128(1..=5)].map(|n| Value::scalar(Element::Index, n));
        is_index(value).then(|| Inputs([value.clone(), chain.leaf(j), chain.leaf(s)]))
    }

    fn input(&self, number: usize) -> Expression {
        Expression {
            text: ["i", "j", "s"][number].into(),
            value: Element::Index.signed(self.0[number].lanes[0]),
        }
    }

    fn divisor(&self, chain: &mut Chain) -> Expression {
        if chain.one_in(3) { self.input(2) } else { number(chain.choose(&[1, 2, 3, 4, 8])) }
    }

    /// MLIR may reorder sums and products, so an input near the limits is only divided.
    fn expression(&self, chain: &mut Chain) -> Expression {
        if self.input(0).value.abs() < 1 << 40 {
            return self.tree(chain, 3);
        }
        self.input(0).then(chain.choose(&DIVISIONS), &self.divisor(chain))
    }

    fn tree(&self, chain: &mut Chain, depth: u32) -> Expression {
        if depth == 0 || chain.one_in(6) {
            return if chain.one_in(4) {
                number(chain.random.i128(-4..=4))
            } else {
                self.input(chain.choose(&[0, 0, 1, 2]))
            };
        }
        let (left, divisor) = (self.tree(chain, depth - 1), self.divisor(chain));
        match chain.random.u8(..7) {
            0 | 1 => left.then(chain.choose(&["+", "-"]), &self.tree(chain, depth - 1)),
            2 => left.then("*", &if chain.one_in(3) { number(-1) } else { divisor }),
            // A remainder, or something that looks like one.
            3 => {
                let multiple = left.then("floordiv", &divisor).then("*", &divisor);
                let near = multiple.then(chain.choose(&["+", "*"]), &number(-1));
                left.then(chain.choose(&["+", "+", "-"]), &near.then("*", &number(1)))
            }
            _ => left.then(chain.choose(&DIVISIONS), &divisor),
        }
    }
}

fn is_index(value: &Value) -> bool {
    value.container == Container::Scalar && value.element == Element::Index
}

fn map(results: &[Expression]) -> String {
    format!("affine_map<{HEADER} -> ({})>", joined(results.iter().map(|result| &result.text)))
}

fn apply(chain: &mut Chain, value: &Value) -> Option<Value> {
    let inputs = Inputs::new(chain, value)?;
    let result = inputs.expression(chain);
    let op = call("affine.apply", &[]).operands(&inputs.0).with("map", map(std::slice::from_ref(&result)));
    Some(chain.add(op, Value::scalar(Element::Index, result.value)))
}

fn extremum(chain: &mut Chain, value: &Value) -> Option<Value> {
    let inputs = Inputs::new(chain, value)?;
    let results = [inputs.expression(chain), inputs.expression(chain)];
    let (x, y) = (results[0].value, results[1].value);
    let (name, result) = chain.choose(&[("affine.min", x.min(y)), ("affine.max", x.max(y))]);
    let op = call(name, &[]).operands(&inputs.0).with("map", map(&results));
    Some(chain.add(op, Value::scalar(Element::Index, result)))
}

fn condition(chain: &mut Chain, value: &Value) -> Option<Value> {
    let inputs = Inputs::new(chain, value)?;
    let Expression { text, value: left } = inputs.expression(chain);
    let (relation, holds) = chain.choose(&[(">=", left >= 0), ("==", left == 0)]);
    let op = call("affine.if", &[])
        .operands(&inputs.0)
        .with("condition", format!("affine_set<{HEADER} : ({text} {relation} 0)>"))
        .region("", call("affine.yield", &[&1]))
        .region("", call("affine.yield", &[&0]));
    Some(chain.add(op, Value::scalar(Element::Integer(32), holds.into())))
}

/// Gives the sum of its counter's values, or the last of them.
fn counted_loop(chain: &mut Chain, value: &Value) -> Option<Value> {
    let inputs = Inputs::new(chain, value)?;
    let (lower, upper, step) =
        (inputs.expression(chain), inputs.expression(chain), chain.random.usize(1..=3));
    if upper.value - lower.value > 100 || !oracle::fits_signed(Element::Index, upper.value + 3) {
        return None;
    }
    let counters = (lower.value..upper.value).step_by(step);
    let (next, result) = if chain.one_in(3) {
        ("i".into(), counters.last().unwrap_or(7))
    } else {
        (call("arith.addi", &[&"total", &"i"]).giving("Idx"), 7 + counters.sum::<i128>())
    };
    let op = call("affine.for", &[&tuple(&inputs.0), &tuple(&inputs.0), &tuple([chain.index(7)])])
        .with("lowerBoundMap", map(&[lower]))
        .with("upperBoundMap", map(&[upper]))
        .with("step", step)
        .region("i: Idx, total: Idx", call("affine.yield", &[&next]));
    Some(chain.add(op, Value::scalar(Element::Index, result)))
}

/// With no outer bound, so that any index is valid.
fn delinearize(chain: &mut Chain, value: &Value) -> Option<Value> {
    let (basis, are_operands) = (chain.shape(2), chain.flags(2));
    let (list, operands) = chain.mixed(&basis, &are_operands);
    let (index, middle, inner) = (Element::Index.signed(value.lanes[0]), basis[0] as i128, basis[1] as i128);
    let parts =
        [index.div_euclid(middle * inner), index.rem_euclid(middle * inner) / inner, index.rem_euclid(inner)];
    let all = call("affine.delinearize_index", &[value, &operands]).with_list("static_basis", &list);
    let part = chain.random.usize(..3);
    let expression = format!("{}.{part}", all.giving("(Idx, Idx, Idx)"));
    is_index(value).then(|| chain.bind(expression, Value::scalar(Element::Index, parts[part])))
}

fn linearize(chain: &mut Chain, value: &Value) -> Option<Value> {
    let inputs = Inputs::new(chain, value).filter(|inputs| inputs.input(0).value.abs() < 1 << 40)?;
    let (basis, are_operands) = (chain.shape(2), chain.flags(2));
    let (list, operands) = chain.mixed(&basis, &are_operands);
    let [i, j, s] = [0, 1, 2].map(|number| inputs.input(number).value);
    let op = call("affine.linearize_index", &[&tuple(&inputs.0), &operands]).with_list("static_basis", &list);
    Some(chain.add(op, Value::scalar(Element::Index, (i * basis[0] as i128 + j) * basis[1] as i128 + s)))
}
