//! The description of a Python module. The compiler puts it in the module, and `rok_python` reads it on import.

#![no_std]

extern crate alloc;

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

pub const MAX_RANK: usize = 8;

/// The name and the docstring of the exception for a panic, and of that for a thrown error.
pub const EXCEPTIONS: [(&str, &str); 2] =
    [("Panic", "A rok function panicked."), ("Error", "A rok function threw an error.")];

#[derive(Serialize, Deserialize)]
pub struct Module {
    pub name: String,
    pub docs: String,
    pub functions: Vec<Function>,
}

#[derive(Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub docs: String,
    /// The parameter list, as `inspect.signature` is to show it.
    pub signature: String,
    pub parameters: Vec<Parameter>,
    pub result: Type,
    pub effects: Effects,
}

/// What a call may do besides computing its result.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Effects {
    /// A tensor that it is given may outlast the call, and so must be a copy.
    pub keeps_tensors: bool,
    /// The memory of a tensor that it gives may be in use after the call, and so Python must get a copy.
    pub shares_results: bool,
    pub prints: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
    pub has_default: bool,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    /// Any but the two that only a tensor holds.
    Scalar(Scalar),
    Char,
    Str,
    /// `()`, which is Python's `None`.
    Unit,
    Optional(Box<Type>),
    Tuple(Vec<Type>),
    Sequence(Sequence, Box<Type>),
    /// An absent extent is `Dyn`.
    Tensor(Scalar, Vec<Option<u64>>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Sequence {
    List,
    Slice,
    Array(u64),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scalar {
    pub kind: Kind,
    /// In bytes.
    pub size: u8,
    /// Whether it is `isize` or `usize`.
    pub is_pointer_sized: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
    BrainFloat,
    Bool,
}

impl Scalar {
    pub const fn new(kind: Kind, size: u8) -> Self {
        Self { kind, size, is_pointer_sized: false }
    }

    pub fn bits(self) -> u32 {
        8 * u32::from(self.size)
    }

    /// numpy's name for it.
    pub fn dtype(self) -> String {
        let stem = match self.kind {
            Kind::Signed => "int",
            Kind::Unsigned => "uint",
            Kind::Float => "float",
            Kind::BrainFloat => "bfloat",
            Kind::Bool => return "bool".into(),
        };
        alloc::format!("{stem}{}", self.bits())
    }
}

impl Type {
    /// Whether it is or holds a tensor whose elements pass `test`.
    pub fn has_tensor(&self, test: &impl Fn(Scalar) -> bool) -> bool {
        match self {
            Type::Tensor(element, _) => test(*element),
            Type::Optional(inner) | Type::Sequence(_, inner) => inner.has_tensor(test),
            Type::Tuple(parts) => parts.iter().any(|part| part.has_tensor(test)),
            Type::Scalar(_) | Type::Char | Type::Str | Type::Unit => false,
        }
    }
}
