//! Operators and casts on scalars. What would overflow at run time is an error here.

use std::cmp::Ordering;

use rok_hir::{BinaryOp, Primitive, Site, UnaryOp};

use crate::datum::Datum;
use crate::{Machine, NEEDS_RUNTIME, Outcome, codes};
use rok_types::{Ty, TyKind, discriminants};

pub(crate) fn fits(value: i128, ty: Primitive) -> bool {
    ty.integer_range().is_some_and(|range| range.contains(&value))
}

/// Keeps the low bits.
pub(crate) fn wrap(value: i128, ty: Primitive) -> i128 {
    let spare = 128 - ty.bits().unwrap_or(64);
    if ty.is_signed() {
        (value << spare) >> spare
    } else {
        ((value << spare).cast_unsigned() >> spare).cast_signed()
    }
}

/// An `f64` holds each `f32` exactly, and rounding an exact-enough result again gives that of `f32` arithmetic.
pub(crate) fn rounded(value: f64, ty: Primitive) -> Datum {
    Datum::Float(if ty == Primitive::F32 { (value as f32).into() } else { value })
}

pub(crate) fn integer_unary(op: UnaryOp, value: i128, ty: Primitive) -> Result<i128, String> {
    match op {
        UnaryOp::Negate if fits(-value, ty) => Ok(-value),
        UnaryOp::Negate => Err(format!("`-({value})` overflows `{}`", ty.name())),
        UnaryOp::Not | UnaryOp::BitNot => Ok(wrap(!value, ty)),
    }
}

/// `op` is neither a comparison nor a logical operator. The error is a message.
pub(crate) fn integer_binary(op: BinaryOp, left: i128, right: i128, ty: Primitive) -> Result<i128, String> {
    let fault = |what: &str| format!("`{left} {} {right}` {what}", op.symbol());
    let bits = ty.bits().unwrap_or(64);
    let exact = match op {
        BinaryOp::Divide | BinaryOp::Remainder | BinaryOp::Modulo if right == 0 => {
            return Err(fault("divides by zero"));
        }
        _ if op.is_shift() && !(0..i128::from(bits)).contains(&right) => {
            return Err(fault(&format!("overflows: `{}` shifts by 0 to {}", ty.name(), bits - 1)));
        }
        BinaryOp::Add => left.checked_add(right),
        BinaryOp::Subtract => left.checked_sub(right),
        BinaryOp::Multiply => left.checked_mul(right),
        BinaryOp::Divide => left.checked_div(right),
        BinaryOp::Remainder => left.checked_rem(right),
        BinaryOp::Modulo => left.checked_rem(right).map(|remainder| (remainder + right) % right),
        BinaryOp::BitAnd => Some(left & right),
        BinaryOp::BitOr => Some(left | right),
        BinaryOp::BitXor => Some(left ^ right),
        BinaryOp::ShiftLeft => Some(wrap(left << right, ty)),
        BinaryOp::ShiftRight => Some(left >> right),
        _ => None,
    };
    exact.filter(|&value| fits(value, ty)).ok_or_else(|| fault(&format!("overflows `{}`", ty.name())))
}

fn float_binary(op: BinaryOp, left: f64, right: f64) -> f64 {
    match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        BinaryOp::Divide => left / right,
        BinaryOp::Modulo if left % right != 0.0 && (left < 0.0) != (right < 0.0) => left % right + right,
        _ => left % right,
    }
}

pub(crate) fn holds(comparison: BinaryOp, order: Option<Ordering>) -> bool {
    match comparison {
        BinaryOp::Equal => order.is_some_and(Ordering::is_eq),
        BinaryOp::Less => order.is_some_and(Ordering::is_lt),
        BinaryOp::LessOrEqual => order.is_some_and(Ordering::is_le),
        BinaryOp::Greater => order.is_some_and(Ordering::is_gt),
        BinaryOp::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
        _ => order.is_none_or(Ordering::is_ne),
    }
}

impl Machine<'_> {
    fn checked(&self, result: Result<i128, String>, site: Site) -> Outcome {
        result.map(Datum::Integer).map_err(|message| self.fail(codes::ARITHMETIC, site, message))
    }

    pub(crate) fn unary(&self, op: UnaryOp, operand: Datum, ty: Ty, site: Site) -> Outcome {
        match (operand, ty.as_primitive()) {
            (Datum::Integer(value), Some(ty)) => self.checked(integer_unary(op, value, ty), site),
            (Datum::Float(value), _) => Ok(Datum::Float(-value)),
            (Datum::Bool(value), _) => Ok(Datum::Bool(!value)),
            _ => Err(NEEDS_RUNTIME),
        }
    }

    pub(crate) fn binary(&self, op: BinaryOp, left: Datum, right: Datum, ty: Ty, site: Site) -> Outcome {
        if op.is_comparison() {
            return Ok(Datum::Bool(holds(op, left.compare(&right)?)));
        }
        match (left, right, ty.as_primitive()) {
            (Datum::Integer(left), Datum::Integer(right), Some(ty)) => {
                self.checked(integer_binary(op, left, right, ty), site)
            }
            (Datum::Float(left), Datum::Float(right), Some(ty)) => {
                Ok(rounded(float_binary(op, left, right), ty))
            }
            (Datum::Bool(left), Datum::Bool(right), _) => Ok(Datum::Bool(match op {
                BinaryOp::BitAnd => left & right,
                BinaryOp::BitOr => left | right,
                _ => left ^ right,
            })),
            _ => Err(NEEDS_RUNTIME),
        }
    }

    pub(crate) fn cast(&self, value: Datum, from: Ty, to: Ty, site: Site) -> Outcome {
        // An address is the same in every pointer type.
        let Some(target) = to.as_primitive() else { return Ok(value) };
        let whole = match (value, from.kind()) {
            (Datum::Float(value), _) if target.is_float() => return Ok(rounded(value, target)),
            (Datum::Float(value), _) if !value.is_nan() && fits(value as i128, target) => value as i128,
            (Datum::Float(value), _) => {
                let message = format!("`{value:?}` is out of range for `{}`", target.name());
                return Err(self.fail(codes::ARITHMETIC, site, message));
            }
            (Datum::Integer(value), _) => value,
            (Datum::Bool(value), _) => value.into(),
            (Datum::Char(value), _) => u32::from(value).into(),
            (value @ (Datum::Unit | Datum::Aggregate(..)), TyKind::Adt(def, _)) => {
                *discriminants(self.db, def).get(value.variant() as usize).ok_or(NEEDS_RUNTIME)?
            }
            _ => return Err(NEEDS_RUNTIME),
        };
        Ok(match target {
            Primitive::F32 => Datum::Float((whole as f32).into()),
            Primitive::F64 => Datum::Float(whole as f64),
            Primitive::Bool => Datum::Bool(whole != 0),
            Primitive::Char => Datum::Char(char::from_u32(whole as u32).ok_or(NEEDS_RUNTIME)?),
            _ => Datum::Integer(wrap(whole, target)),
        })
    }
}
