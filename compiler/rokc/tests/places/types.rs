//! Random nests of containers, and how rok writes their types.

use std::fmt;
use std::rc::Rc;

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Array,
    List,
    Deque,
    Dict,
    /// The prelude's own value type.
    Grid,
    /// The prelude's own handle type.
    Shelf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Int,
    Tuple(Rc<[Type]>),
    /// Has its number among the program's structs.
    Struct(usize, Rc<[Type]>),
    Of(Container, Rc<Type>),
}

/// Of arrays and grids.
pub const FIXED_LENGTH: usize = 2;

impl Container {
    pub fn is_handle(self) -> bool {
        !matches!(self, Container::Array | Container::Grid)
    }

    pub fn counts_from_end(self) -> bool {
        matches!(self, Container::Array | Container::List | Container::Deque)
    }
}

impl Type {
    /// Adds the definition of each new struct to `structs`.
    pub fn random(rng: &mut Rng, depth: u32, structs: &mut Vec<String>) -> Type {
        use Container::*;
        if depth == 0 {
            return Type::Int;
        }
        if rng.u32(..5) >= 2 {
            let container =
                rng.choice([Array, Array, List, List, List, Deque, Dict, Dict, Grid, Shelf]).unwrap();
            return Type::Of(container, Type::random(rng, depth - 1, structs).into());
        }
        let depths = [depth - 1, rng.u32(..depth), 0];
        let fields: Rc<[Type]> =
            depths[..rng.usize(2..=3)].iter().map(|depth| Type::random(rng, *depth, structs)).collect();
        if rng.u32(..3) == 0 {
            return Type::Tuple(fields);
        }
        let number = structs.len();
        let written: String =
            fields.iter().enumerate().map(|(index, ty)| format!("f{index}: {ty}; ")).collect();
        structs.push(format!(
            "#[derive(Debug)]\nstruct S{number} {{ {written}}}\n\
             impl S{number} {{ fn put(ref self, value: Self, effect: fn()) {{ self = value; effect(); }} }}\n"
        ));
        Type::Struct(number, fields)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Int => write!(out, "i32"),
            Type::Tuple(fields) => {
                write!(out, "({})", fields.iter().map(Type::to_string).collect::<Vec<_>>().join(", "))
            }
            Type::Struct(number, _) => write!(out, "S{number}"),
            Type::Of(Container::Array, element) => write!(out, "[{element}; {FIXED_LENGTH}]"),
            Type::Of(Container::Dict, element) => write!(out, "Dict<str, {element}>"),
            Type::Of(container, element) => write!(out, "{container:?}<{element}>"),
        }
    }
}
