//! Folds instructions whose operands are known as they are added.

use rok_ir::{Address, BinaryOp, CastOp, Comparison, Edge, Op, Terminator, Type, Value};

use super::{Builder, bit_width};

#[derive(Clone, Copy)]
pub enum Known {
    Nothing,
    Constant(u64),
    Address(Address),
    Cast(CastOp, Value),
}

fn truncated(bits: u64, ty: Type) -> u64 {
    bits & (u64::MAX >> 64u32.saturating_sub(bit_width(ty)))
}

fn sign_extended(bits: u64, ty: Type) -> i64 {
    let unused = 64u32.saturating_sub(bit_width(ty));
    ((bits << unused) as i64) >> unused
}

impl Builder {
    fn known(&self, value: Value) -> Known {
        self.known.get(value.index()).copied().unwrap_or(Known::Nothing)
    }

    pub fn constant_of(&self, value: Value) -> Option<u64> {
        match self.known(value) {
            Known::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn address_in(&self, value: Value) -> Option<Address> {
        match self.known(value) {
            Known::Address(address) => Some(address),
            _ => None,
        }
    }

    pub(super) fn remember(&mut self, result: Value, op: &Op) {
        let known = match *op {
            Op::Constant(bits) if self.type_of(result) != Type::I128 => Known::Constant(bits as u64),
            Op::AddressOf(address) => Known::Address(address),
            Op::Cast(op, operand) => Known::Cast(op, operand),
            _ => return,
        };
        self.known.resize(result.index(), Known::Nothing);
        self.known.push(known);
    }

    /// The only edge that a branch or a switch can take.
    pub fn edge_taken<'a>(&self, terminator: &'a Terminator) -> Option<&'a Edge> {
        match terminator {
            Terminator::Branch { condition, then, otherwise } => {
                Some(if self.constant_of(*condition)? == 1 { then } else { otherwise })
            }
            Terminator::Switch { value, cases, otherwise } => {
                let bits = self.constant_of(*value)?;
                Some(cases.iter().find(|(case, _)| *case == bits).map_or(otherwise, |(_, edge)| edge))
            }
            _ => None,
        }
    }

    /// A value that equals the result of `op`, or else the simplest op that gives it.
    pub(super) fn simplify(&self, op: Op, ty: Type) -> Result<Value, Op> {
        if ty == Type::I128 {
            return Err(op);
        }
        match self.folded(&op, ty) {
            Some(bits) => Err(Op::Constant(truncated(bits, ty).into())),
            None => self.equal_value(&op, ty).ok_or(op),
        }
    }

    fn folded(&self, op: &Op, ty: Type) -> Option<u64> {
        match *op {
            Op::Constant(bits) => Some(bits as u64),
            Op::Binary(op, left, right) => match (op, self.constant_of(left), self.constant_of(right)?) {
                (BinaryOp::And, _, 0) => Some(0),
                (_, left, right) => fold_binary(op, left?, right, ty),
            },
            Op::Compare(comparison, left, right) => {
                let bits = (self.constant_of(left)?, self.constant_of(right)?);
                fold_comparison(comparison, bits, self.type_of(left)).map(u64::from)
            }
            Op::Cast(CastOp::SignExtend, operand) => {
                Some(sign_extended(self.constant_of(operand)?, self.type_of(operand)) as u64)
            }
            Op::Cast(
                CastOp::Truncate | CastOp::ZeroExtend | CastOp::Bits | CastOp::PointerToInteger,
                operand,
            ) => self.constant_of(operand),
            _ => None,
        }
    }

    fn equal_value(&self, op: &Op, ty: Type) -> Option<Value> {
        use BinaryOp::{Add, Multiply, Or, ShiftLeft, ShiftRightUnsigned, Subtract, Xor};
        match *op {
            Op::Binary(op, left, right) => match (op, self.constant_of(right)?) {
                (Add | Subtract | Or | Xor | ShiftLeft | ShiftRightUnsigned, 0) | (Multiply, 1) => Some(left),
                _ => None,
            },
            Op::Compare(Comparison::Equal, left, right) => {
                (self.type_of(left) == Type::Bool && self.constant_of(right)? == 1).then_some(left)
            }
            Op::Select { condition, then, otherwise } => {
                Some(if self.constant_of(condition)? == 1 { then } else { otherwise })
            }
            Op::ElementAddress { base, index, stride, .. } => {
                (stride == 0 || self.constant_of(index)? == 0).then_some(base)
            }
            Op::Cast(outer, operand) => match self.known(operand) {
                Known::Cast(inner, original) if undoes(outer, inner) && self.type_of(original) == ty => {
                    Some(original)
                }
                _ => None,
            },
            _ => None,
        }
    }
}

fn undoes(outer: CastOp, inner: CastOp) -> bool {
    use CastOp::{Bits, IntegerToPointer, PointerToInteger, SignExtend, Truncate, ZeroExtend};
    matches!(
        (outer, inner),
        (Bits, Bits) | (Truncate, ZeroExtend | SignExtend) | (PointerToInteger, IntegerToPointer)
    )
}

fn fold_binary(op: BinaryOp, left: u64, right: u64, ty: Type) -> Option<u64> {
    match op {
        BinaryOp::Add => Some(left.wrapping_add(right)),
        BinaryOp::Subtract => Some(left.wrapping_sub(right)),
        BinaryOp::Multiply => Some(left.wrapping_mul(right)),
        BinaryOp::DivideUnsigned => left.checked_div(right),
        BinaryOp::RemainderUnsigned => left.checked_rem(right),
        BinaryOp::And => Some(left & right),
        BinaryOp::Or => Some(left | right),
        BinaryOp::Xor => Some(left ^ right),
        BinaryOp::ShiftLeft => left.checked_shl(right.try_into().ok()?),
        BinaryOp::ShiftRightUnsigned => left.checked_shr(right.try_into().ok()?),
        BinaryOp::ShiftRightSigned => {
            Some(sign_extended(left, ty).checked_shr(right.try_into().ok()?)? as u64)
        }
        _ => None,
    }
}

fn fold_comparison(comparison: Comparison, (left, right): (u64, u64), ty: Type) -> Option<bool> {
    match comparison {
        Comparison::Equal => Some(left == right),
        Comparison::NotEqual => Some(left != right),
        Comparison::LessUnsigned => Some(left < right),
        Comparison::LessOrEqualUnsigned => Some(left <= right),
        Comparison::LessSigned => Some(sign_extended(left, ty) < sign_extended(right, ty)),
        Comparison::LessOrEqualSigned => Some(sign_extended(left, ty) <= sign_extended(right, ty)),
        _ => None,
    }
}
