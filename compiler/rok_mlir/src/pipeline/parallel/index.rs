//! Arithmetic on `index` values, written with Rust's operators, and the loops and branches that use it.

use std::ops::{Add, Div, Mul, Rem, Sub};

use crate::ir::{Builder, Failed, Op, Result, Type, Value};

/// Each operator puts its op where its left side's builder does. Division is of numbers that are not negative.
#[derive(Clone, Copy)]
pub(crate) struct Index {
    builder: Builder,
    pub(crate) value: Value,
}

/// An [`Index`] or a constant.
pub(crate) trait Term: Copy {
    fn value(self, builder: Builder) -> Value;
}

impl Term for Index {
    fn value(self, _: Builder) -> Value {
        self.value
    }
}

impl Term for Value {
    fn value(self, _: Builder) -> Value {
        self
    }
}

impl Term for i64 {
    fn value(self, builder: Builder) -> Value {
        builder.index(self)
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident = $op:literal),*) => {$(
        impl<T: Term> $trait<T> for Index {
            type Output = Index;

            fn $method(self, other: T) -> Index {
                self.apply($op, other)
            }
        }
    )*};
}

operators!(
    Add::add = "arith.addi",
    Sub::sub = "arith.subi",
    Mul::mul = "arith.muli",
    Div::div = "arith.divui",
    Rem::rem = "arith.remui"
);

impl Index {
    fn apply(self, name: &str, other: impl Term) -> Index {
        let operands = [self.value, other.value(self.builder)];
        self.builder.number(self.builder.value(name, &operands, Type::index(self.builder.context())))
    }

    pub(crate) fn min(self, other: impl Term) -> Index {
        self.apply("arith.minsi", other)
    }

    pub(crate) fn max(self, other: impl Term) -> Index {
        self.apply("arith.maxsi", other)
    }

    pub(crate) fn div_ceil(self, other: impl Term) -> Index {
        (self + other - 1) / other
    }

    /// `predicate` is one of `arith.cmpi`.
    pub(crate) fn compare(self, predicate: &str, other: impl Term) -> Result<Value> {
        let text = format!("%holds = arith.cmpi {predicate}, %0, %1 : index\nreturn %holds : i1");
        let truth = Type::integer(self.builder.context(), 1);
        self.builder.splice_one(&[self.value, other.value(self.builder)], truth, &text)
    }
}

impl Builder {
    pub(crate) fn number(self, term: impl Term) -> Index {
        Index { builder: self, value: term.value(self) }
    }

    /// A loop from `begin` up to `end`. Gives its index, and a builder for its body.
    pub(crate) fn count_through(self, begin: impl Term, end: impl Term) -> Result<(Index, Builder)> {
        let begin = begin.value(self);
        let (index, body) = self.repeat(end.value(self))?;
        index.block().parent().set_operand(0, begin);
        Ok((body.number(index), body))
    }

    /// Builders for what runs if the condition holds, and for what runs otherwise.
    pub(crate) fn branch(self, condition: Value) -> Result<[Builder; 2]> {
        let text =
            "%marker = arith.constant 0 : index\nscf.if %0 {} else { scf.yield }\nreturn %marker : index";
        let marker = self.splice_one(&[condition], Type::index(self.context()), text)?;
        let branch = marker.producer().and_then(Op::next).ok_or(Failed)?;
        let arms = branch.blocks().map(Builder::at_end).collect::<Result<Vec<_>>>()?;
        arms.try_into().map_err(|_| Failed)
    }
}
