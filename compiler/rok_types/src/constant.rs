//! The values of constants, which types need for array lengths, const arguments and discriminants.
//!
//! Evaluating a constant needs its typed body, so the interpreter is a later crate, `rok_const`. The database
//! hands it to the type checker as an [`Evaluator`].

use rok_hir::{DefId, Diagnostic, Name};

use crate::{Db, Instance, Ty, Tys};

pub trait Evaluator {
    /// The value of a constant or a static.
    fn evaluate(&self, db: &dyn Db, instance: Instance) -> Result<Value, Failure>;

    /// What a shape function gives. It gives nothing where it leaves the answer to each instance.
    fn apply(&self, db: &dyn Db, function: DefId, args: Tys) -> Result<Option<Ty>, Failure>;

    /// The errors in what a body without type errors computes at compile time.
    fn check(&self, db: &dyn Db, def: DefId) -> Vec<Diagnostic>;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Integer(i128),
    /// The bits of an `f64`, for an `f32` too.
    Float(u64),
    Bool(bool),
    Char(char),
    Str(Name),
    /// A tuple, a struct, a variant or `none`.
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
    /// The value holds memory, is huge, or takes what only the running program has. Its body computes it there.
    NeedsRuntime,
    Error(Box<Diagnostic>),
    /// An error elsewhere is the cause.
    Reported,
}

pub fn evaluate(db: &dyn Db, instance: Instance) -> Result<Value, Failure> {
    db.evaluator().evaluate(db, instance)
}

pub(crate) fn check_constants(db: &dyn Db, def: DefId) -> Vec<Diagnostic> {
    db.evaluator().check(db, def)
}
