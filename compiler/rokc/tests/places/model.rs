//! The memory of a program, as the language defines it: values, and handles that share their elements.

use fastrand::Rng;

use crate::types::{Container, FIXED_LENGTH, Type};

#[derive(Clone, Debug)]
pub enum Value {
    Int(i32),
    Parts(Vec<Value>),
    /// The number of a block.
    Handle(usize),
}

/// A block of memory, and the way to a part of it. A negative step counts from the end.
#[derive(Clone, Debug)]
pub struct Location {
    pub block: usize,
    pub steps: Vec<isize>,
}

/// The words that a panic's message must hold.
#[derive(Debug)]
pub struct Panic(pub &'static str);

/// There is a block for each variable, and one for the elements of each collection.
#[derive(Clone, Default)]
pub struct Memory {
    blocks: Vec<Value>,
}

fn position(step: isize, length: usize) -> Result<usize, Panic> {
    let position = if step < 0 { length.checked_add_signed(step) } else { Some(step as usize) };
    position.filter(|position| *position < length).ok_or(Panic("out of bounds"))
}

impl Location {
    pub fn whole(block: usize) -> Location {
        Location { block, steps: vec![] }
    }

    /// Both count from the start.
    pub fn holds(&self, other: &Location) -> bool {
        self.block == other.block && other.steps.starts_with(&self.steps)
    }
}

impl Memory {
    pub fn allocate(&mut self, value: Value) -> usize {
        self.blocks.push(value);
        self.blocks.len() - 1
    }

    pub fn at(&mut self, location: &Location) -> Result<&mut Value, Panic> {
        location.steps.iter().try_fold(&mut self.blocks[location.block], |whole, step| {
            let parts = whole.parts();
            let position = position(*step, parts.len())?;
            Ok(&mut parts[position])
        })
    }

    /// The same location, with no step that counts from the end.
    pub fn fixed(&mut self, location: &Location) -> Result<Location, Panic> {
        let mut fixed = Location::whole(location.block);
        for step in &location.steps {
            let length = self.at(&fixed)?.parts().len();
            fixed.steps.push(position(*step, length)? as isize);
        }
        Ok(fixed)
    }

    /// A new value, and the literal that makes it.
    pub fn random_value(&mut self, rng: &mut Rng, ty: &Type) -> (Value, String) {
        let types = match ty {
            Type::Int => {
                let number = rng.i32(0..100);
                return (Value::Int(number), number.to_string());
            }
            Type::Tuple(fields) | Type::Struct(_, fields) => fields.to_vec(),
            Type::Of(container, element) => {
                vec![(**element).clone(); if container.is_handle() { rng.usize(1..=3) } else { FIXED_LENGTH }]
            }
        };
        let (parts, texts): (Vec<_>, Vec<_>) = types.iter().map(|ty| self.random_value(rng, ty)).unzip();
        let (value, text) = (Value::Parts(parts), compose(ty, &texts));
        match ty {
            Type::Of(Container::Deque, element) => {
                (Value::Handle(self.allocate(value)), format!("deque::<{element}>({text})"))
            }
            Type::Of(container, _) if container.is_handle() => (Value::Handle(self.allocate(value)), text),
            _ => (value, text),
        }
    }

    /// What `{:?}` prints.
    pub fn show(&self, value: &Value, ty: &Type) -> String {
        match (value, ty) {
            (Value::Int(number), _) => number.to_string(),
            (Value::Handle(block), _) => self.show(&self.blocks[*block], ty),
            (Value::Parts(parts), Type::Tuple(fields) | Type::Struct(_, fields)) => compose(
                ty,
                &parts.iter().zip(&**fields).map(|(part, ty)| self.show(part, ty)).collect::<Vec<_>>(),
            ),
            (Value::Parts(parts), Type::Of(_, element)) => {
                compose(ty, &parts.iter().map(|part| self.show(part, element)).collect::<Vec<_>>())
            }
            (Value::Parts(_), Type::Int) => unreachable!("an integer has no parts"),
        }
    }
}

impl Value {
    pub fn parts(&mut self) -> &mut Vec<Value> {
        let Value::Parts(parts) = self else { panic!("{self:?} has no parts") };
        parts
    }

    pub fn int(&mut self) -> &mut i32 {
        let Value::Int(number) = self else { panic!("{self:?} is no integer") };
        number
    }
}

/// A literal looks like what its value prints.
fn compose(ty: &Type, parts: &[String]) -> String {
    let labelled = |label: fn(usize) -> String| {
        parts.iter().enumerate().map(|(index, part)| label(index) + part).collect::<Vec<_>>().join(", ")
    };
    let plain = parts.join(", ");
    match ty {
        Type::Int | Type::Tuple(_) => format!("({plain})"),
        Type::Struct(number, _) => format!("S{number} {{ {} }}", labelled(|index| format!("f{index}: "))),
        Type::Of(Container::Dict, _) => format!("{{{}}}", labelled(|index| format!("\"k{index}\": "))),
        Type::Of(Container::Grid, _) => format!("Grid {{ cells: [{plain}] }}"),
        Type::Of(Container::Shelf, _) => format!("Shelf {{ items: [{plain}] }}"),
        Type::Of(..) => format!("[{plain}]"),
    }
}
