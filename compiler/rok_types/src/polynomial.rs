//! The normal form of arithmetic on generic constants, so that `(S + 2 - 3) / 1 + 1` and `S` are one type.

use std::collections::BTreeMap;

use rok_hir::BinaryOp;

use crate::{Ty, TyKind};

/// Multiplying out can give exponentially many terms. An expression with more stays as it is written.
const MAX_TERMS: usize = 64;

/// What may be assumed of a division that leaves a remainder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    /// Nothing.
    Exact,
    /// That it rounds down, which holds unless its dividend is negative.
    Down,
}

/// A parameter, or anything else that arithmetic cannot see into.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Atom(Ty);

impl Ord for Atom {
    fn cmp(&self, other: &Atom) -> std::cmp::Ordering {
        self.0.serial().cmp(&other.0.serial())
    }
}

impl PartialOrd for Atom {
    fn partial_cmp(&self, other: &Atom) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

/// The coefficient of each sorted product of atoms. None is 0.
#[derive(Clone, Default)]
pub struct Polynomial(BTreeMap<Vec<Atom>, i64>);

impl Polynomial {
    /// Gives nothing where a coefficient overflows, or there are too many terms.
    pub fn of(ty: Ty, rounding: Rounding) -> Option<Polynomial> {
        let (op, left, right) = match ty.kind() {
            TyKind::Integer(value) => return Polynomial::default().plus(vec![], value.try_into().ok()?),
            TyKind::Arithmetic(op, left, right) => {
                (op, Self::of(left, rounding)?, Self::of(right, rounding)?)
            }
            _ => return Some(Polynomial::atom(ty)),
        };
        match op {
            BinaryOp::Add => left.add(right, 1),
            BinaryOp::Subtract => left.add(right, -1),
            BinaryOp::Multiply => left.multiply(&right),
            BinaryOp::Divide if let Some(quotient) = left.exact_quotient(&right) => Some(quotient),
            BinaryOp::Remainder if left.exact_quotient(&right).is_some() => Some(Polynomial::default()),
            BinaryOp::Divide
                if let (Rounding::Down, Some(divisor @ 1..)) = (rounding, right.as_constant()) =>
            {
                left.floor_quotient(divisor)
            }
            _ => Some(Polynomial::atom(operation(op, left.into_ty(), right.into_ty()))),
        }
    }

    fn atom(ty: Ty) -> Polynomial {
        Polynomial(BTreeMap::from([(vec![Atom(ty)], 1)]))
    }

    fn as_constant(&self) -> Option<i64> {
        self.0.get(&[][..]).copied().filter(|_| self.0.len() == 1)
    }

    fn plus(mut self, atoms: Vec<Atom>, coefficient: i64) -> Option<Polynomial> {
        let sum = self.0.remove(&atoms).unwrap_or(0).checked_add(coefficient)?;
        if sum != 0 {
            self.0.insert(atoms, sum);
        }
        (self.0.len() <= MAX_TERMS).then_some(self)
    }

    fn add(self, other: Polynomial, times: i64) -> Option<Polynomial> {
        other.0.into_iter().try_fold(self, |sum, (atoms, factor)| sum.plus(atoms, factor.checked_mul(times)?))
    }

    fn multiply(&self, other: &Polynomial) -> Option<Polynomial> {
        let mut pairs = self.0.iter().flat_map(|left| other.0.iter().map(move |right| (left, right)));
        pairs.try_fold(Polynomial::default(), |sum, (left, right)| {
            let mut atoms = [&left.0[..], &right.0[..]].concat();
            atoms.sort();
            sum.plus(atoms, left.1.checked_mul(*right.1)?)
        })
    }

    /// The quotient by a single term that divides every term.
    fn exact_quotient(&self, divisor: &Polynomial) -> Option<Polynomial> {
        let (factors, divisor) = divisor.0.first_key_value().filter(|_| divisor.0.len() == 1)?;
        self.0.iter().try_fold(Polynomial::default(), |sum, (atoms, coefficient)| {
            let mut rest = atoms.clone();
            for factor in factors {
                rest.remove(rest.iter().position(|atom| atom == factor)?);
            }
            sum.plus(rest, coefficient.checked_div(*divisor).filter(|_| coefficient % divisor == 0)?)
        })
    }

    /// Takes every whole multiple of the divisor out of the division.
    fn floor_quotient(self, divisor: i64) -> Option<Polynomial> {
        let (mut whole, mut rest) = (Polynomial::default(), Polynomial::default());
        for (atoms, coefficient) in self.0 {
            whole = whole.plus(atoms.clone(), coefficient.div_euclid(divisor))?;
            rest = rest.plus(atoms, coefficient.rem_euclid(divisor))?;
        }
        let offset = rest.0.remove(&[][..]).unwrap_or(0);
        let fraction = match rest.clone().into_ty().kind() {
            TyKind::Integer(_) => Polynomial::default(),
            // `(x / a + b) / c` is `(x + a * b) / (a * c)`.
            TyKind::Arithmetic(BinaryOp::Divide, dividend, inner)
                if let TyKind::Integer(inner @ 1..) = inner.kind() =>
            {
                let inner = i64::try_from(inner).ok()?;
                let dividend =
                    Self::of(dividend, Rounding::Down)?.plus(vec![], offset.checked_mul(inner)?)?;
                dividend.floor_quotient(inner.checked_mul(divisor)?)?
            }
            _ => {
                let dividend = rest.plus(vec![], offset)?.into_ty();
                Polynomial::atom(operation(BinaryOp::Divide, dividend, Ty::integer(divisor.into())))
            }
        };
        whole.add(fraction, 1)
    }

    /// What is added comes before what is taken away, and a constant comes last of its kind.
    pub fn into_ty(self) -> Ty {
        let mut terms: Vec<_> = self.0.into_iter().collect();
        terms.sort_by_key(|(atoms, coefficient)| (*coefficient < 0, atoms.is_empty()));
        let mut sum = None;
        for (atoms, coefficient) in terms {
            let size = if sum.is_some() { i128::from(coefficient).abs() } else { coefficient.into() };
            let factor = Some(Ty::integer(size)).filter(|_| size != 1);
            let factors = factor.into_iter().chain(atoms.into_iter().map(|atom| atom.0));
            let term = factors.reduce(|left, right| operation(BinaryOp::Multiply, left, right));
            let (term, op) = (
                term.unwrap_or(Ty::integer(1)),
                if coefficient < 0 { BinaryOp::Subtract } else { BinaryOp::Add },
            );
            sum = Some(sum.map_or(term, |sum| operation(op, sum, term)));
        }
        sum.unwrap_or(Ty::integer(0))
    }
}

fn operation(op: BinaryOp, left: Ty, right: Ty) -> Ty {
    Ty::new(TyKind::Arithmetic(op, left, right))
}
