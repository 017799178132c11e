//! The normal form of arithmetic in types, against the arithmetic itself.

use rok_hir::{BinaryOp, Name};
use rok_types::polynomial::{Polynomial, Rounding};
use rok_types::{Ty, TyKind};

fn random(random: &mut fastrand::Rng, depth: u32) -> Ty {
    use BinaryOp::*;
    if depth == 0 || random.u8(..5) == 0 {
        let param = Ty::new(TyKind::Param { index: random.u32(..2), name: Name::new("N") });
        return if random.bool() { param } else { Ty::integer(random.i128(1..5)) };
    }
    let op = [Add, Add, Subtract, Multiply, Divide, Remainder][random.usize(..6)];
    Ty::new(TyKind::Arithmetic(op, self::random(random, depth - 1), self::random(random, depth - 1)))
}

/// Gives nothing for a division by zero, or for one that does not round as assumed.
fn value(ty: Ty, args: [i128; 2], rounding: Rounding) -> Option<i128> {
    let (op, left, right) = match ty.kind() {
        TyKind::Integer(value) => return Some(value),
        TyKind::Param { index, .. } => return Some(args[index as usize]),
        TyKind::Arithmetic(op, left, right) => {
            (op, value(left, args, rounding)?, value(right, args, rounding)?)
        }
        _ => unreachable!(),
    };
    match op {
        BinaryOp::Add => Some(left + right),
        BinaryOp::Subtract => Some(left - right),
        BinaryOp::Multiply => Some(left * right),
        BinaryOp::Divide if rounding == Rounding::Down && right > 0 => Some(left.div_euclid(right)),
        BinaryOp::Divide => left.checked_div(right),
        _ => left.checked_rem(right),
    }
}

#[test]
fn the_normal_form_has_the_same_value_and_is_its_own_normal_form() {
    let mut seeded = fastrand::Rng::with_seed(14);
    for rounding in [Rounding::Exact, Rounding::Down] {
        let normal = |ty| Polynomial::of(ty, rounding).unwrap().into_ty();
        for _ in 0..3000 {
            let (written, args) = (random(&mut seeded, 4), [seeded.i128(0..12), seeded.i128(0..12)]);
            assert_eq!(normal(normal(written)), normal(written), "{written:?}");
            if let Some(expected) = value(written, args, rounding) {
                assert_eq!(value(normal(written), args, rounding), Some(expected), "{written:?} {args:?}");
            }
        }
    }
}
