//! The intrinsics on numbers and types. Those that are not here are left to the running program.

use rok_hir::{Primitive, Site};

use crate::arithmetic::{fits, rounded, wrap};
use crate::datum::Datum;
use crate::{Machine, NEEDS_RUNTIME, Outcome};
use rok_types::{Ty, TyKind};

impl Machine<'_> {
    pub(crate) fn intrinsic(
        &mut self,
        name: &str,
        generics: &[Ty],
        args: &[Datum],
        result: Ty,
        site: Site,
    ) -> Outcome {
        let number = generics.last().and_then(|ty| ty.as_primitive());
        match (name, generics, args) {
            ("llvm1" | "llvm2" | "llvm3", [name, _], _) => {
                llvm_intrinsic(*name, args, number).ok_or(NEEDS_RUNTIME)
            }
            _ if let Some(name) = name.strip_prefix("shape_") => self.shape_intrinsic(name, args, site),
            ("overflow_checks", ..) => Ok(Datum::Bool(true)),
            ("black_box", _, [value]) => Ok(value.clone()),
            ("keep_alive", ..) => Ok(Datum::Unit),
            ("type_name", [ty], _) => Ok(Datum::Str(ty.display(self.db).into())),
            ("is_identical", [first, second], _) if first != second => Ok(Datum::Bool(false)),
            ("is_identical", _, [first, second]) => is_identical(first, second).map(Datum::Bool),
            ("transmute", [from, _], [value]) => self.transmute(value, *from, result).ok_or(NEEDS_RUNTIME),
            (_, _, &[Datum::Integer(left), Datum::Integer(right)]) => {
                integer_pair(name, left, right, number.unwrap_or(Primitive::U64)).ok_or(NEEDS_RUNTIME)
            }
            _ => self.memory_intrinsic(name, generics, args, site),
        }
    }

    fn transmute(&self, value: &Datum, from: Ty, to: Ty) -> Option<Datum> {
        let is_pointer = |ty| rok_types::is_raw_pointer(self.db, ty);
        if from == to || (is_pointer(from) && is_pointer(to)) {
            return Some(value.clone());
        }
        let bits = match *value {
            _ if self.scalar(from).ok()?.size() != self.scalar(to).ok()?.size() => return None,
            Datum::Integer(value) => value as u64,
            Datum::Float(value) if from.as_primitive() == Some(Primitive::F32) => {
                (value as f32).to_bits().into()
            }
            Datum::Float(value) => value.to_bits(),
            Datum::Char(value) => value.into(),
            _ => return None,
        };
        match to.as_primitive()? {
            Primitive::F32 => Some(Datum::Float(f32::from_bits(bits as u32).into())),
            Primitive::F64 => Some(Datum::Float(f64::from_bits(bits))),
            Primitive::Char => char::from_u32(bits as u32).map(Datum::Char),
            integer => integer.is_integer().then(|| Datum::Integer(wrap(bits.into(), integer))),
        }
    }
}

fn is_identical(first: &Datum, second: &Datum) -> Outcome<bool> {
    match (first, second) {
        (Datum::Pointer(first), Datum::Pointer(second)) => Ok(first.is_same(second)),
        (Datum::Unit, Datum::Unit) => Ok(true),
        (Datum::Aggregate(..) | Datum::Array(_), _) => {
            let mut parts = first.parts().iter().zip(second.parts());
            let is_same_variant = first.variant() == second.variant();
            parts.try_fold(is_same_variant, |so_far, (first, second)| {
                Ok(so_far && is_identical(first, second)?)
            })
        }
        _ => Ok(first.compare(second)?.is_some_and(std::cmp::Ordering::is_eq)),
    }
}

fn integer_pair(name: &str, left: i128, right: i128, ty: Primitive) -> Option<Datum> {
    let (manner, operation) = name.split_once('_')?;
    // A product of two `u64`s can pass `i128`, and is then negative: right in its low bits, and out of range.
    let exact = match operation {
        "add" => left + right,
        "sub" => left - right,
        "mul" => left.wrapping_mul(right),
        "high" => return Some(Datum::Integer(wrap(left.wrapping_mul(right) >> 64, ty))),
        _ => return None,
    };
    let wrapped = Datum::Integer(wrap(exact, ty));
    Some(if manner == "overflowing" {
        Datum::aggregate(0, vec![wrapped, Datum::Bool(!fits(exact, ty))])
    } else {
        wrapped
    })
}

fn llvm_intrinsic(name: Ty, args: &[Datum], ty: Option<Primitive>) -> Option<Datum> {
    let TyKind::Text(name) = name.kind() else { return None };
    let (name, ty) = (name.as_str().strip_prefix("llvm.")?, ty?);
    if name == "expect" {
        return args.first().cloned();
    }
    if ty.is_float() {
        return float_intrinsic(name, args).map(|value| rounded(value, ty));
    }
    let args: Vec<i128> = args.iter().map(|arg| arg.integer().ok()).collect::<Option<_>>()?;
    integer_intrinsic(name, &args, ty).map(|value| Datum::Integer(wrap(value, ty)))
}

/// Only the correctly rounded ones, whose results cannot differ from those of the running program.
fn float_intrinsic(name: &str, args: &[Datum]) -> Option<f64> {
    Some(match (name, args) {
        ("sqrt", [Datum::Float(value)]) => value.sqrt(),
        ("fabs", [Datum::Float(value)]) => value.abs(),
        ("floor", [Datum::Float(value)]) => value.floor(),
        ("ceil", [Datum::Float(value)]) => value.ceil(),
        ("trunc", [Datum::Float(value)]) => value.trunc(),
        ("round", [Datum::Float(value)]) => value.round(),
        ("copysign", [Datum::Float(value), Datum::Float(sign)]) => value.copysign(*sign),
        ("minnum", [Datum::Float(left), Datum::Float(right)]) => left.min(*right),
        ("maxnum", [Datum::Float(left), Datum::Float(right)]) => left.max(*right),
        _ => return None,
    })
}

fn integer_intrinsic(name: &str, args: &[i128], ty: Primitive) -> Option<i128> {
    let (width, range) = (ty.bits()?, ty.integer_range()?);
    let spare = 128 - width;
    let bits = |value: i128| value.cast_unsigned() << spare >> spare;
    let saturated = |value: i128| value.clamp(*range.start(), *range.end());
    let distance = |amount: i128| bits(amount) % u128::from(width);
    Some(match (name, args) {
        ("umin", &[left, right]) => bits(left).min(bits(right)).cast_signed(),
        ("ctpop", &[value]) => bits(value).count_ones().into(),
        ("ctlz", &[value]) => (bits(value).leading_zeros() - spare).into(),
        ("cttz", &[value]) => bits(value).trailing_zeros().min(width).into(),
        ("bswap", &[value]) => value.swap_bytes() >> spare,
        ("bitreverse", &[value]) => value.reverse_bits() >> spare,
        ("sadd.sat" | "uadd.sat", &[left, right]) => saturated(left + right),
        ("ssub.sat" | "usub.sat", &[left, right]) => saturated(left - right),
        ("fshl", &[high, low, amount]) => {
            ((bits(high) << width | bits(low)) << distance(amount) >> width).cast_signed()
        }
        ("fshr", &[high, low, amount]) => {
            ((bits(high) << width | bits(low)) >> distance(amount)).cast_signed()
        }
        _ => return None,
    })
}
