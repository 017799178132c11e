//! The generator's own idea of what rok means, which shares nothing with the compiler.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Int,
    Bool,
    Pair,
    Shape,
    Optional,
    Mixed,
    List,
    Function,
}

pub const DECLARATIONS: &str = "\
#[derive(Debug)] struct Pair { wide: i64; narrow: u8; }
#[derive(Debug)] enum Shape { Dot, Line(i64), Box { corner: Pair; open: bool; } }
struct Fault { code: i64; }
";

impl Type {
    pub const ALL: [Type; 8] = [
        Type::Int,
        Type::Bool,
        Type::Pair,
        Type::Shape,
        Type::Optional,
        Type::Mixed,
        Type::List,
        Type::Function,
    ];

    pub fn written(self) -> &'static str {
        match self {
            Type::Int => "i64",
            Type::Bool => "bool",
            Type::Pair => "Pair",
            Type::Shape => "Shape",
            Type::Optional => "i64 | none",
            Type::Mixed => "i64 | bool | Pair",
            Type::List => "List<i64>",
            Type::Function => "fn(i64) -> i64",
        }
    }
}

/// A value of a sum is that of its member.
#[derive(Clone)]
pub enum Value {
    None,
    Int(i64),
    Bool(bool),
    Pair(i64, u8),
    Dot,
    Line(i64),
    Box(Rc<Value>, bool),
    List(Rc<RefCell<Vec<i64>>>),
    Function(Rc<dyn Fn(i64) -> i64>),
}

impl Value {
    pub fn int(&self) -> i64 {
        let Value::Int(value) = self else { panic!("the generator mistyped an integer") };
        *value
    }

    pub fn bool(&self) -> bool {
        let Value::Bool(value) = self else { panic!("the generator mistyped a bool") };
        *value
    }

    pub fn pair(&self) -> (i64, u8) {
        let Value::Pair(wide, narrow) = self else { panic!("the generator mistyped a pair") };
        (*wide, *narrow)
    }

    pub fn list(&self) -> Rc<RefCell<Vec<i64>>> {
        let Value::List(list) = self else { panic!("the generator mistyped a list") };
        list.clone()
    }

    pub fn call(&self, argument: i64) -> i64 {
        let Value::Function(function) = self else { panic!("the generator mistyped a function") };
        function(argument)
    }

    /// As `{value:?}` shows it. A function shows its result for 3.
    pub fn shown(&self) -> String {
        match self {
            Value::None => "none".to_owned(),
            Value::Int(value) => value.to_string(),
            Value::Bool(value) => value.to_string(),
            Value::Pair(wide, narrow) => format!("Pair {{ wide: {wide}, narrow: {narrow} }}"),
            Value::Dot => "Dot".to_owned(),
            Value::Line(length) => format!("Line({length})"),
            Value::Box(corner, open) => format!("Box {{ corner: {}, open: {open} }}", corner.shown()),
            Value::List(list) => format!("{:?}", list.borrow()),
            Value::Function(function) => function(3).to_string(),
        }
    }
}

pub type Variables = HashMap<String, Value>;

/// Expressions have no effects, so only statements need the output.
pub struct Frame<'a> {
    pub variables: Variables,
    pub output: &'a mut String,
}

pub enum Exit {
    Break,
    Continue,
    Return(i64),
    Throw(i64),
}

#[derive(Clone)]
pub struct Expression {
    pub text: String,
    pub value: Rc<dyn Fn(&Variables) -> Value>,
}

impl Expression {
    pub fn new(text: String, value: impl Fn(&Variables) -> Value + 'static) -> Self {
        Expression { text, value: Rc::new(value) }
    }

    pub fn of(&self, variables: &Variables) -> Value {
        (self.value)(variables)
    }

    /// Its value with more variables in scope.
    pub fn with(&self, variables: &Variables, more: &[(&str, Value)]) -> Value {
        let more = more.iter().map(|(name, value)| (name.to_string(), value.clone()));
        self.of(&variables.clone().into_iter().chain(more).collect())
    }
}

type Effect = dyn Fn(&mut Frame) -> Result<(), Exit>;

#[derive(Clone)]
pub struct Statement {
    pub text: String,
    effect: Rc<Effect>,
}

impl Statement {
    pub fn new(text: String, effect: impl Fn(&mut Frame) -> Result<(), Exit> + 'static) -> Self {
        Statement { text, effect: Rc::new(effect) }
    }

    pub fn run(&self, frame: &mut Frame) -> Result<(), Exit> {
        (self.effect)(frame)
    }
}
