//! Random expressions of a wanted type, each with its meaning.

use std::cell::RefCell;
use std::rc::Rc;

use crate::machine::{Expression, Type, Value};
use crate::program::Generator;

type Operator<T> = (&'static str, fn(i64, i64) -> T);

const ARITHMETIC: [Operator<i64>; 6] = [
    ("+", i64::wrapping_add),
    ("-", i64::wrapping_sub),
    ("*", i64::wrapping_mul),
    ("&", |a, b| a & b),
    ("|", |a, b| a | b),
    ("^", |a, b| a ^ b),
];
/// These take a small positive right side.
const DIVISIONS: [Operator<i64>; 4] =
    [("/", |a, b| a / b), ("%", |a, b| a % b), ("%%", i64::rem_euclid), (">>", |a, b| a >> b)];
const COMPARISONS: [Operator<bool>; 4] =
    [("<", |a, b| a < b), (">=", |a, b| a >= b), ("==", |a, b| a == b), ("!=", |a, b| a != b)];

impl Generator {
    /// An expression that fits a place of the type, which for a sum may be a value of one member.
    pub fn expression(&mut self, ty: Type, depth: u32) -> Expression {
        if let Some(name) = self.variable(ty).filter(|_| self.random.u32(..depth + 3) < 2) {
            return Expression::new(name.clone(), move |at| at[&name].clone());
        }
        let below = depth.saturating_sub(1);
        match ty {
            _ if depth > 0 && self.random.u8(..8) == 0 => self.conditional(ty, below),
            Type::Int if depth > 0 => self.integer(below),
            Type::Int => {
                let value = self.random.i64(-99..100);
                Expression::new(format!("({value}i64)"), move |_| Value::Int(value))
            }
            Type::Bool => self.boolean(depth),
            Type::Pair => {
                let (wide, narrow) = (self.expression(Type::Int, below), self.expression(Type::Int, below));
                let text = format!("(Pair {{ narrow: {} as u8, wide: {} }})", narrow.text, wide.text);
                Expression::new(text, move |at| Value::Pair(wide.of(at).int(), narrow.of(at).int() as u8))
            }
            Type::Shape => self.shape(below),
            Type::Optional if self.random.bool() => Expression::new("none".to_owned(), |_| Value::None),
            Type::Optional => self.expression(Type::Int, depth),
            Type::Mixed => {
                let member = [Type::Int, Type::Bool, Type::Pair][self.random.usize(..3)];
                self.expression(member, depth)
            }
            Type::List => {
                let elements: Vec<_> =
                    (0..self.random.usize(1..4)).map(|_| self.expression(Type::Int, below)).collect();
                let text =
                    format!("[{}]", elements.iter().map(|it| &it.text[..]).collect::<Vec<_>>().join(", "));
                Expression::new(text, move |at| {
                    Value::List(Rc::new(RefCell::new(elements.iter().map(|it| it.of(at).int()).collect())))
                })
            }
            Type::Function => self.closure(below),
        }
    }

    fn conditional(&mut self, ty: Type, depth: u32) -> Expression {
        let [condition, then, otherwise] = [Type::Bool, ty, ty].map(|ty| self.expression(ty, depth));
        let text = format!("(if {} {{ {} }} else {{ {} }})", condition.text, then.text, otherwise.text);
        Expression::new(text, move |at| if condition.of(at).bool() { then.of(at) } else { otherwise.of(at) })
    }

    fn closure(&mut self, depth: u32) -> Expression {
        let name = self.name();
        let body = self.with(&[(&name, Type::Int)], |generator| generator.expression(Type::Int, depth));
        Expression::new(format!("(|{name}: i64| {})", body.text), move |at| {
            let (captured, name, body) = (at.clone(), name.clone(), body.clone());
            Value::Function(Rc::new(move |argument| {
                body.with(&captured, &[(&name, Value::Int(argument))]).int()
            }))
        })
    }

    fn shape(&mut self, depth: u32) -> Expression {
        let [length, corner, open] = [Type::Int, Type::Pair, Type::Bool].map(|ty| self.expression(ty, depth));
        match self.random.u8(..3) {
            0 => Expression::new("Shape::Dot".to_owned(), |_| Value::Dot),
            1 => Expression::new(format!("Shape::Line({})", length.text), move |at| {
                Value::Line(length.of(at).int())
            }),
            _ => {
                let text = format!("(Shape::Box {{ corner: {}, open: {} }})", corner.text, open.text);
                Expression::new(text, move |at| Value::Box(Rc::new(corner.of(at)), open.of(at).bool()))
            }
        }
    }

    fn boolean(&mut self, depth: u32) -> Expression {
        let below = depth.saturating_sub(1);
        match (self.random.u8(..4), self.variable(Type::Mixed)) {
            // Negated, so that it narrows nothing.
            (0, Some(name)) => Expression::new(format!("(!({name} is Pair))"), move |at| {
                Value::Bool(!matches!(at[&name], Value::Pair(..)))
            }),
            (1, _) if depth > 0 => {
                let [first, second, third] = [Type::Bool; 3].map(|ty| self.expression(ty, below));
                let text = format!("({} && !{} || {})", first.text, second.text, third.text);
                Expression::new(text, move |at| {
                    Value::Bool(first.of(at).bool() && !second.of(at).bool() || third.of(at).bool())
                })
            }
            _ => {
                let (symbol, compare) = COMPARISONS[self.random.usize(..COMPARISONS.len())];
                let [left, right] = [Type::Int; 2].map(|ty| self.expression(ty, below));
                let text = format!("({} {symbol} {})", left.text, right.text);
                Expression::new(text, move |at| Value::Bool(compare(left.of(at).int(), right.of(at).int())))
            }
        }
    }

    fn integer(&mut self, depth: u32) -> Expression {
        let left = self.expression(Type::Int, depth);
        let source = Type::ALL[self.random.usize(..Type::ALL.len())];
        match (source, self.variable(source)) {
            (Type::Int | Type::Bool, _) | (_, None) => self.arithmetic(left, depth),
            (Type::Pair, Some(name)) => {
                Expression::new(format!("({name}.wide ^ {name}.narrow as i64)"), move |at| {
                    let (wide, narrow) = at[&name].pair();
                    Value::Int(wide ^ i64::from(narrow))
                })
            }
            (Type::Optional, Some(name)) => {
                Expression::new(format!("({name} ?? {})", left.text), move |at| match &at[&name] {
                    Value::None => left.of(at),
                    present => present.clone(),
                })
            }
            (Type::List, Some(name)) => {
                Expression::new(format!("{name}[{} %% {name}.len() as i64]", left.text), move |at| {
                    let (list, index) = (at[&name].list(), left.of(at).int());
                    let list = list.borrow();
                    Value::Int(list[index.rem_euclid(list.len() as i64) as usize])
                })
            }
            (Type::Function, Some(name)) => Expression::new(format!("{name}({})", left.text), move |at| {
                Value::Int(at[&name].call(left.of(at).int()))
            }),
            (Type::Shape, Some(name)) => self.match_shape(name, left, depth),
            (Type::Mixed, Some(name)) => self.match_mixed(name, left, depth),
        }
    }

    fn arithmetic(&mut self, left: Expression, depth: u32) -> Expression {
        let ((symbol, apply), right) = if self.random.u8(..4) == 0 {
            let value = self.random.i64(1..20);
            (
                DIVISIONS[self.random.usize(..DIVISIONS.len())],
                Expression::new(value.to_string(), move |_| Value::Int(value)),
            )
        } else {
            (ARITHMETIC[self.random.usize(..ARITHMETIC.len())], self.expression(Type::Int, depth))
        };
        Expression::new(format!("({} {symbol} {})", left.text, right.text), move |at| {
            Value::Int(apply(left.of(at).int(), right.of(at).int()))
        })
    }

    /// A new variable, and an integer expression that may use it.
    fn arm(&mut self, ty: Type, depth: u32) -> (String, Expression) {
        let name = self.name();
        let body = self.with(&[(&name, ty)], |generator| generator.expression(Type::Int, depth));
        (name, body)
    }

    fn match_shape(&mut self, name: String, otherwise: Expression, depth: u32) -> Expression {
        let ((length, line), (corner, open_box)) = (self.arm(Type::Int, depth), self.arm(Type::Pair, depth));
        let text = format!(
            "(match {name} {{ Shape::Line({length}) if {length} > 0 => {}, Shape::Box {{ corner: {corner}, open: true }} => {}, _ => {} }})",
            line.text, open_box.text, otherwise.text
        );
        Expression::new(text, move |at| match &at[&name] {
            Value::Line(value) if *value > 0 => line.with(at, &[(&length, Value::Int(*value))]),
            Value::Box(value, true) => open_box.with(at, &[(&corner, Value::clone(value))]),
            _ => otherwise.of(at),
        })
    }

    fn match_mixed(&mut self, name: String, otherwise: Expression, depth: u32) -> Expression {
        let ((number, of_number), (pair, of_pair)) =
            (self.arm(Type::Int, depth), self.arm(Type::Pair, depth));
        let text = format!(
            "(match {name} {{ {number}: i64 => {}, {pair}: Pair => {}, _ => {} }})",
            of_number.text, of_pair.text, otherwise.text
        );
        Expression::new(text, move |at| match &at[&name] {
            value @ Value::Int(_) => of_number.with(at, &[(&number, value.clone())]),
            value @ Value::Pair(..) => of_pair.with(at, &[(&pair, value.clone())]),
            _ => otherwise.of(at),
        })
    }
}
