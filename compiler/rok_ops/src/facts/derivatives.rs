//! The derivatives of the ops that work on floats one element at a time. At a kink they are PyTorch's.

use std::collections::HashMap;
use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, LN_10};
use std::sync::LazyLock;

/// What the adjoint of an op's result adds to the adjoint of one operand.
#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    /// The adjoint of the result.
    Seed,
    Result,
    Operand(usize),
    Number(f64),
    /// An op of the `arith` or the `math` dialect.
    Apply(&'static str, Vec<Formula>),
    /// The third if `arith.cmpf` with this predicate holds of the first two, or else the fourth.
    Choose(&'static str, Box<[Formula; 4]>),
    /// The formula, but 0 where the seed is 0 and the slope is infinite or undefined.
    Guarded(Box<Formula>),
}

use Formula::{Guarded, Number, Operand};

const D: Formula = Formula::Seed;
const Y: Formula = Formula::Result;
const A: Formula = Operand(0);
const B: Formula = Operand(1);
const C: Formula = Operand(2);
pub const ZERO: Formula = Number(0.0);

/// One formula for each operand, or none at all where the op is a step function. A name with no dot is a function
/// of the C library that the standard library calls.
pub fn of(name: &str) -> Option<&'static [Formula]> {
    static BY_NAME: LazyLock<HashMap<&str, Vec<Formula>>> = LazyLock::new(|| {
        let each_name = |(names, formulas): (&'static str, Vec<Formula>)| {
            names.split_ascii_whitespace().map(move |name| (name, formulas.clone()))
        };
        table().into_iter().flat_map(each_name).collect()
    });
    BY_NAME.get(name).map(Vec::as_slice)
}

pub(crate) fn table() -> Vec<(&'static str, Vec<Formula>)> {
    let steps = "math.floor math.ceil math.trunc math.round math.roundeven llvm.intr.floor llvm.intr.ceil \
                 llvm.intr.trunc llvm.intr.round llvm.intr.roundeven llvm.intr.rint llvm.intr.nearbyint \
                 llvm.intr.lround llvm.intr.llround llvm.intr.lrint llvm.intr.llrint \
                 arith.fptosi arith.fptoui llvm.fptosi llvm.fptoui arith.cmpf llvm.fcmp arith.cmpi llvm.icmp \
                 math.isnan math.isinf math.isfinite math.isnormal llvm.intr.is.fpclass";
    let extremes = "arith.maximumf arith.minimumf arith.maxnumf arith.minnumf \
                    llvm.intr.maximum llvm.intr.minimum llvm.intr.maxnum llvm.intr.minnum";
    // A tie shares the adjoint evenly.
    let if_chosen = |operand| choose("oeq", A, B, D * 0.5, choose("oeq", operand, Y, D, ZERO));
    let signed_as = |sign: Formula, value: Formula| {
        choose("ogt", sign.clone(), ZERO, value.clone(), choose("olt", sign, ZERO, -value, ZERO))
    };
    let by_base = choose("oeq", B, ZERO, ZERO, guard(D * B * call("math.powf", [A, B - 1.0])));
    let by_exponent = choose("oeq", A, ZERO, ZERO, guard(D * Y * call("math.log", [A])));
    let bell = call("math.exp", [-(A * A)]) * FRAC_2_SQRT_PI;
    let root = |square| call("math.sqrt", [square]);
    vec![
        (steps, vec![]),
        ("arith.extf arith.truncf llvm.fpext llvm.fptrunc llvm.freeze", vec![D]),
        ("arith.addf llvm.fadd", vec![D, D]),
        ("arith.subf llvm.fsub", vec![D, -D]),
        ("arith.negf llvm.fneg", vec![-D]),
        ("arith.mulf llvm.fmul", vec![D * B, D * A]),
        ("arith.divf llvm.fdiv", vec![guard(D / B), guard(-(D / B) * Y)]),
        ("arith.remf llvm.frem", vec![D, -D * call("math.trunc", [A / B])]),
        ("math.fma vector.fma llvm.intr.fma llvm.intr.fmuladd", vec![D * B, D * A, D]),
        (extremes, vec![if_chosen(A), if_chosen(B)]),
        (
            "math.clampf",
            vec![choose("oeq", A, Y, D, ZERO), choose("olt", A, B, D, ZERO), choose("ogt", A, C, D, ZERO)],
        ),
        ("math.absf llvm.intr.fabs", vec![signed_as(A, D)]),
        ("math.copysign llvm.intr.copysign", vec![signed_as(A, signed_as(Y, D)), ZERO]),
        ("math.sqrt llvm.intr.sqrt", vec![guard(D / (Y + Y))]),
        ("math.rsqrt", vec![guard(D * Y * Y * Y * -0.5)]),
        ("math.cbrt cbrt", vec![guard(D / (Y * Y * 3.0))]),
        ("hypot", vec![guard(D * A / Y), guard(D * B / Y)]),
        ("math.powf llvm.intr.pow", vec![by_base.clone(), by_exponent]),
        ("math.fpowi", vec![by_base, ZERO]),
        ("math.exp llvm.intr.exp", vec![guard(D * Y)]),
        ("math.exp2 llvm.intr.exp2", vec![guard(D * Y * LN_2)]),
        ("llvm.intr.exp10", vec![guard(D * Y * LN_10)]),
        ("math.expm1 expm1", vec![guard(D * (Y + 1.0))]),
        ("math.log llvm.intr.log", vec![guard(D / A)]),
        ("math.log2 llvm.intr.log2", vec![guard(D / (A * LN_2))]),
        ("math.log10 llvm.intr.log10", vec![guard(D / (A * LN_10))]),
        ("math.log1p log1p", vec![guard(D / (A + 1.0))]),
        ("math.sin llvm.intr.sin", vec![D * call("math.cos", [A])]),
        ("math.cos llvm.intr.cos", vec![-D * call("math.sin", [A])]),
        ("math.tan llvm.intr.tan", vec![D * (Y * Y + 1.0)]),
        ("math.asin llvm.intr.asin", vec![guard(D / root(-(A * A) + 1.0))]),
        ("math.acos llvm.intr.acos", vec![guard(-D / root(-(A * A) + 1.0))]),
        ("math.atan llvm.intr.atan", vec![D / (A * A + 1.0)]),
        ("math.atan2 llvm.intr.atan2", vec![guard(D * B / (A * A + B * B)), guard(-D * A / (A * A + B * B))]),
        ("math.sinh llvm.intr.sinh", vec![guard(D * call("math.cosh", [A]))]),
        ("math.cosh llvm.intr.cosh", vec![guard(D * call("math.sinh", [A]))]),
        ("math.tanh llvm.intr.tanh", vec![D * (-(Y * Y) + 1.0)]),
        ("math.asinh asinh", vec![D / root(A * A + 1.0)]),
        ("math.acosh acosh", vec![guard(D / root(A * A - 1.0))]),
        ("math.atanh atanh", vec![guard(D / (-(A * A) + 1.0))]),
        ("math.erf", vec![D * bell.clone()]),
        ("math.erfc", vec![-D * bell]),
    ]
}

fn call<const N: usize>(name: &'static str, operands: [Formula; N]) -> Formula {
    Formula::Apply(name, operands.into())
}

fn choose(
    predicate: &'static str,
    left: Formula,
    right: Formula,
    then: Formula,
    otherwise: Formula,
) -> Formula {
    Formula::Choose(predicate, Box::new([left, right, then, otherwise]))
}

fn guard(formula: Formula) -> Formula {
    Guarded(Box::new(formula))
}

impl From<f64> for Formula {
    fn from(number: f64) -> Formula {
        Number(number)
    }
}

impl std::ops::Neg for Formula {
    type Output = Formula;

    fn neg(self) -> Formula {
        call("arith.negf", [self])
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $name:literal),*) => {$(
        impl<T: Into<Formula>> std::ops::$operator<T> for Formula {
            type Output = Formula;

            fn $method(self, other: T) -> Formula {
                call($name, [self, other.into()])
            }
        }
    )*};
}

operators!(Add add "arith.addf", Sub sub "arith.subf", Mul mul "arith.mulf", Div div "arith.divf");

#[cfg(test)]
mod tests {
    use crate::Catalogue;

    #[test]
    fn every_rule_is_of_an_op_that_exists() {
        let catalogue = Catalogue::default();
        let known: std::collections::HashSet<_> = catalogue.names().collect();
        let names = super::table().into_iter().flat_map(|(names, _)| names.split_ascii_whitespace());
        let unknown: Vec<_> = names.filter(|name| name.contains('.') && !known.contains(name)).collect();
        assert_eq!(unknown, [""; 0]);
    }
}
