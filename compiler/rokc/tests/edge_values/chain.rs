//! A few ops, each on the result of the one before, and the rok function that runs them.

use fastrand::Rng;

use crate::value::{Container, Element, FLOATS, INTEGERS, Value, tuple};
use crate::{affine, control_flow, elementwise, reductions, tensors, transfers, vectors};

/// Adds an op that takes the value, and gives its result. Absent if the op does not fit, or its result is undefined.
pub type Step = fn(&mut Chain, &Value) -> Option<Value>;

/// How MLIR marks an entry of a list that an operand gives.
const DYNAMIC: i64 = i64::MIN;
const MAX_LANES: usize = 48;

#[derive(Clone, Copy, PartialEq)]
pub enum Operands {
    Constant,
    /// Most of them, since many folds match an unknown operand beside a constant.
    Opaque,
}

struct Statement {
    value: Value,
    expression: String,
    may_hide: bool,
}

pub struct Chain {
    pub random: Rng,
    statements: Vec<Statement>,
}

/// A call of `__mlir_op`, which has yet to get its result type.
pub struct Call {
    name: String,
    arguments: Vec<String>,
    attributes: Vec<String>,
    regions: Vec<String>,
}

pub fn call(name: &str, operands: &[&dyn ToString]) -> Call {
    let arguments = operands.iter().map(|operand| operand.to_string()).collect();
    Call { name: name.into(), arguments, attributes: Vec::new(), regions: Vec::new() }
}

impl Call {
    pub fn operands<T: ToString>(mut self, more: impl IntoIterator<Item = T>) -> Call {
        self.arguments.extend(more.into_iter().map(|operand| operand.to_string()));
        self
    }

    pub fn with(mut self, name: &str, text: impl ToString) -> Call {
        self.attributes.push(format!("{name:?}: __mlir_attr::<{:?}>", text.to_string()));
        self
    }

    pub fn with_list<T: std::fmt::Debug>(self, name: &str, entries: &[T]) -> Call {
        self.with(name, format!("{entries:?}"))
    }

    /// A region that only runs its terminator.
    pub fn region(self, parameters: &str, terminator: Call) -> Call {
        self.region_with(parameters, "", terminator)
    }

    pub fn region_with(mut self, parameters: &str, statements: &str, terminator: Call) -> Call {
        self.regions.push(format!("|{parameters}| {{ {statements} {}; }}", terminator.giving("()")));
        self
    }

    pub fn giving(&self, result: &str) -> String {
        let mut arguments = self.arguments.clone();
        if !self.attributes.is_empty() {
            arguments.push(format!("attributes = {{ {} }}", self.attributes.join(", ")));
        }
        if !self.regions.is_empty() {
            arguments.push(format!("regions = [{}]", self.regions.join(", ")));
        }
        format!("__mlir_op::<{:?}, {result}>({})", self.name, arguments.join(", "))
    }
}

impl Chain {
    pub fn generate(random: Rng) -> Chain {
        let mut chain = Chain { random, statements: Vec::new() };
        let mut value = chain.start();
        let families = [
            elementwise::STEPS,
            elementwise::STEPS,
            affine::STEPS,
            control_flow::STEPS,
            vectors::STEPS,
            reductions::STEPS,
            transfers::STEPS,
            tensors::STEPS,
        ];
        let (mut family, mut previous) = (chain.choose(&families), None);
        for _ in 0..chain.random.usize(1..=4) {
            for attempt in 0.. {
                // Folds match ops of one family, and often two of one name.
                if attempt > 12 || chain.one_in(8) {
                    family = chain.choose(&families);
                }
                let step = previous.filter(|_| chain.one_in(5)).unwrap_or_else(|| chain.choose(family));
                let length = chain.statements.len();
                if let Some(result) =
                    step(&mut chain, &value).filter(|result| result.lanes.len() <= MAX_LANES)
                {
                    (value, previous) = (result, Some(step));
                    break;
                }
                chain.statements.truncate(length);
            }
        }
        if value.dynamic.contains(&true) {
            chain.add(call("tensor.cast", &[&value]), Value { dynamic: vec![false; value.rank()], ..value });
        }
        chain
    }

    fn start(&mut self) -> Value {
        let element = self.choose(&[&INTEGERS[..], &FLOATS, &[Element::Index; 3]].concat());
        let container = self.choose(&[Container::Scalar, Container::Vector, Container::Tensor]);
        let rank = if container == Container::Scalar { 0 } else { self.random.usize(1..=3) };
        if container == Container::Vector && self.one_in(6) {
            return vectors::mask_or_step(self, rank);
        }
        let shape = self.shape(rank);
        let value = self.edges(container, element, &shape);
        self.statements[0].may_hide = true;
        value
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    pub fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    pub fn shape(&mut self, rank: usize) -> Vec<usize> {
        (0..rank).map(|_| self.choose(&[1, 1, 2, 2, 3, 4])).collect()
    }

    pub fn permutation(&mut self, rank: usize) -> Vec<usize> {
        let mut axes: Vec<_> = (0..rank).collect();
        self.random.shuffle(&mut axes);
        axes
    }

    pub fn add(&mut self, call: Call, result: Value) -> Value {
        self.bind(call.giving(&result.rok_type()), result)
    }

    pub fn bind(&mut self, expression: String, mut value: Value) -> Value {
        value.name = format!("v{}", self.statements.len());
        self.statements.push(Statement { value: value.clone(), expression, may_hide: false });
        value
    }

    /// An operand with these lanes, which is a constant or opaque.
    pub fn leaf(&mut self, value: Value) -> Value {
        let known = Value { dynamic: vec![false; value.rank()], ..value.clone() };
        let known = self.add(call("arith.constant", &[]).with("value", known.attribute()), known);
        self.statements.last_mut().unwrap().may_hide = self.random.bool();
        if value.dynamic.contains(&true) { self.add(call("tensor.cast", &[&known]), value) } else { known }
    }

    pub fn index(&mut self, number: usize) -> Value {
        self.leaf(Value::scalar(Element::Index, number as i128))
    }

    pub fn indices(&mut self, numbers: &[usize]) -> Vec<Value> {
        numbers.iter().map(|number| self.index(*number)).collect()
    }

    /// A list of MLIR's kind, in which operands give some entries, and the tuple of those.
    pub fn mixed(&mut self, numbers: &[usize], are_operands: &[bool]) -> (Vec<i64>, String) {
        let entries = numbers.iter().zip(are_operands);
        let list =
            entries.clone().map(|(number, is_operand)| if *is_operand { DYNAMIC } else { *number as i64 });
        let operands = entries.filter(|(_, is_operand)| **is_operand).map(|(number, _)| self.index(*number));
        (list.collect(), tuple(operands))
    }

    /// One in three is set.
    pub fn flags(&mut self, count: usize) -> Vec<bool> {
        (0..count).map(|_| self.one_in(3)).collect()
    }

    pub fn edges(&mut self, container: Container, element: Element, shape: &[usize]) -> Value {
        self.like(&Value::new(container, element, shape, |_| 0))
    }

    /// An operand of the model's type: one that the chain has already, or a new one.
    pub fn like(&mut self, model: &Value) -> Value {
        let values = self.statements.iter().map(|statement| &statement.value);
        let fits = |value: &&Value| {
            value.rok_type() == model.rok_type() && value.shape == model.shape && !value.lanes.is_empty()
        };
        let earlier: Vec<_> = values.filter(fits).cloned().collect();
        if let Some(value) = self.random.choice(earlier).filter(|_| self.one_in(3)) {
            return value;
        }
        let repeated = self.one_in(3).then(|| model.element.edge(&mut self.random));
        let lanes =
            model.lanes.iter().map(|_| repeated.unwrap_or_else(|| model.element.edge(&mut self.random)));
        let value = Value { lanes: lanes.collect(), ..model.clone() };
        self.leaf(value)
    }

    pub fn has_tensor(&self) -> bool {
        self.statements.iter().any(|statement| statement.value.container == Container::Tensor)
    }

    fn result(&self) -> &Value {
        &self.statements.last().unwrap().value
    }

    pub fn function(&self, name: &str, operands: Operands, adds_tensor: bool) -> String {
        let mut text = format!("#[inline(never)]\nfn {name}() {{ unsafe {{\n");
        if adds_tensor {
            text += &format!("    black_box({});\n", call("tensor.splat", &[&0]).giving("Tensor<i32, (2,)>"));
        }
        for Statement { value, expression, may_hide } in &self.statements {
            text += &match (operands, may_hide) {
                (Operands::Opaque, true) => format!("    let {value} = black_box({expression});\n"),
                _ => format!("    let {value} = {expression};\n"),
            };
        }
        let show = match self.result().container {
            Container::Scalar => "show_scalar",
            Container::Vector => "show_vector",
            Container::Tensor => "show_tensor",
        };
        text + &format!("    {show}({});\n}} }}\n", self.result())
    }

    pub fn expected(&self) -> String {
        let Value { element, lanes, .. } = self.result();
        let is_nan = |lane: u64| element.is_float() && element.float(lane).is_nan();
        lanes.iter().map(|lane| format!(" {}", if is_nan(*lane) { u64::MAX } else { *lane })).collect()
    }
}
