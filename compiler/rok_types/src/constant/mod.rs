//! Evaluation at compile time (5.2.4).

use rok_hir::{Diagnostic, Name};

use crate::{Db, Instance};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Integer(i128),
    /// The bits of an `f64`.
    Float(u64),
    Bool(bool),
    Char(char),
    Str(Name),
    Aggregate {
        variant: u32,
        fields: Vec<Value>,
    },
    Array(Vec<Value>),
    /// Of a sum, by its index in [`crate::sum::alternatives`].
    Alternative {
        index: usize,
        value: Box<Value>,
    },
    Function(Instance),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// It allocates, so it is built anew at each use.
    NeedsRuntime,
    Error(Box<Diagnostic>),
    Reported,
}

pub fn evaluate(db: &dyn Db, instance: Instance) -> Result<Value, Failure> {
    let site = crate::infer::site_of(db, instance.def);
    Err(Failure::Error(Box::new(Diagnostic::unsupported(site, "constants"))))
}
