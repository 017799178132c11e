//! Makes up attribute text: of the declared kind more often than not, with values at the edges.

use rok_ops::TypeText;
use rok_ops::ods::AttributeKind;

use crate::calls::Theme;
use crate::random::Random;

const MALFORMED: &[&str] = &[
    "unit",
    "true",
    "\"\"",
    "1.5",
    "7 : i3",
    "99999999999999999999999 : i128",
    "[]",
    "[[]]",
    "[unit, 1]",
    "{}",
    "@nowhere",
    "f32",
    "() -> ()",
    "array<i32>",
    "array<i64: -1>",
    "dense<0> : tensor<0xi64>",
    "dense<[1, 2]> : vector<2xi32>",
    "affine_map<() -> ()>",
    "affine_set<() : ()>",
    "#arith.fastmath<",
    "1 2",
];

const EDGES: &[i64] = &[0, 1, 2, 3, 4, -1, 64, 1 << 31, i32::MIN as i64, i64::MIN, i64::MAX];

pub fn arbitrary(kind: &AttributeKind, theme: &Theme, random: &mut Random) -> String {
    if random.one_in(12) { random.pick(MALFORMED).into() } else { of_kind(kind, theme, random) }
}

fn of_kind(kind: &AttributeKind, theme: &Theme, random: &mut Random) -> String {
    match kind {
        AttributeKind::Enum(enumeration) => random.pick(&enumeration.cases).0,
        AttributeKind::List(entry) => list(theme, random, |random| of_kind(entry, theme, random)),
        AttributeKind::DenseArray(_) | AttributeKind::DenseElements(_) => numbers(theme, random),
        AttributeKind::Number(ty) if TypeText(ty).is_float() => "0.5".into(),
        AttributeKind::Number(_) => number(random).to_string(),
        AttributeKind::Bool => random.pick(&["true", "false"]).into(),
        AttributeKind::Unit => "unit".into(),
        AttributeKind::String => {
            random.pick(&["\"\"", "\"nop\"", "\"=r\"", "\"llvm.fabs\"", "\"%d\\00\\FF\""]).into()
        }
        AttributeKind::Type => random.pick(&theme.types),
        AttributeKind::Symbol => random.pick(&["@swept", "@nowhere", "@a::@b"]).into(),
        AttributeKind::AffineMap => map(theme, random),
        AttributeKind::IntegerSet => {
            random.pick(&["affine_set<(i) : (i >= 0)>", "affine_set<()[n] : (n == 0)>"]).into()
        }
        AttributeKind::Typed | AttributeKind::Other => constant(theme, random),
    }
}

fn number(random: &mut Random) -> i64 {
    if random.one_in(4) { random.pick(EDGES) } else { random.below(3) as i64 }
}

fn list(theme: &Theme, random: &mut Random, mut entry: impl FnMut(&mut Random) -> String) -> String {
    let length = if random.one_in(2) { theme.rank } else { random.pick(&[0, 1, 2, 3, 3]) };
    format!("[{}]", (0..length).map(|_| entry(random)).collect::<Vec<_>>().join(", "))
}

fn numbers(theme: &Theme, random: &mut Random) -> String {
    match random.below(5) {
        0 => format!("{:?}", (0..theme.rank).collect::<Vec<_>>()),
        1 => format!("{:?}", vec![random.pick(&[0, 1, 4]); theme.rank]),
        _ => list(theme, random, |random| number(random).to_string()),
    }
}

fn map(theme: &Theme, random: &mut Random) -> String {
    let dimensions = (0..theme.rank).map(|number| format!("d{number}")).collect::<Vec<_>>().join(", ");
    let odd = [
        "() -> (4)",
        "(i) -> (i floordiv 0)",
        "(i)[n] -> (i * n)",
        "(i, j) -> (j, i)",
        "(i, j) -> (0)",
        "(i) -> ()",
    ];
    let inside =
        if random.one_in(3) { random.pick(&odd).into() } else { format!("({dimensions}) -> ({dimensions})") };
    format!("affine_map<{inside}>")
}

fn constant(theme: &Theme, random: &mut Random) -> String {
    let ty = if random.one_in(2) { theme.types[0].clone() } else { random.pick(&theme.types) };
    let value = if TypeText(&ty).element_or_self().is_float() { "1.0" } else { "1" };
    if TypeText(&ty).shape().is_some() { format!("dense<{value}> : {ty}") } else { format!("{value} : {ty}") }
}
