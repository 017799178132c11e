//! Operators on numbers, `bool` and `char`, with their panics.

use rok_hir::{BinaryOp as Written, Primitive, UnaryOp as WrittenUnary};
use rok_ir::{BinaryOp, Comparison, Op, OverflowingOp, Type, UnaryOp, Value};

use super::Emitter;
use crate::ssa::bit_width;

impl Emitter<'_, '_> {
    pub fn unary(&mut self, op: WrittenUnary, operand: Value, primitive: Primitive) -> Value {
        let ty = self.code.type_of(operand);
        match op {
            WrittenUnary::Not | WrittenUnary::BitNot => self.code.not(operand),
            WrittenUnary::Negate if primitive.is_float() => {
                self.code.value(Op::Unary(UnaryOp::FloatNegate, operand), ty)
            }
            WrittenUnary::Negate => {
                let zero = self.code.constant(ty, 0);
                self.binary(Written::Subtract, zero, operand, primitive)
            }
        }
    }

    /// `primitive` is the type of the left operand.
    pub fn binary(&mut self, op: Written, left: Value, right: Value, primitive: Primitive) -> Value {
        let is_signed = primitive.is_signed();
        match op {
            _ if op.is_comparison() => self.comparison(op, left, right, primitive),
            _ if primitive.is_float() => self.float_arithmetic(op, left, right),
            Written::Add | Written::Subtract | Written::Multiply if self.session.overflow_checks => {
                let [result, has_overflowed] = self.overflowing(op, left, right, is_signed);
                let fits = self.code.not(has_overflowed);
                self.check_overflow(fits, op);
                result
            }
            Written::Add => self.code.binary(BinaryOp::Add, left, right),
            Written::Subtract => self.code.binary(BinaryOp::Subtract, left, right),
            Written::Multiply => self.code.binary(BinaryOp::Multiply, left, right),
            Written::Divide | Written::Remainder | Written::Modulo => {
                self.division(op, left, right, is_signed)
            }
            Written::ShiftLeft | Written::ShiftRight => self.shift(op, left, right, is_signed),
            Written::BitAnd | Written::And => self.code.binary(BinaryOp::And, left, right),
            Written::BitOr | Written::Or => self.code.binary(BinaryOp::Or, left, right),
            _ => self.code.binary(BinaryOp::Xor, left, right),
        }
    }

    fn check_overflow(&mut self, fits: Value, op: Written) {
        self.check(fits, &format!("integer overflow in `{}`", op.symbol()));
    }

    /// The wrapped result of `+`, `-` or `*`, and whether it overflowed.
    pub(super) fn overflowing(
        &mut self,
        op: Written,
        left: Value,
        right: Value,
        is_signed: bool,
    ) -> [Value; 2] {
        let ty = self.code.type_of(left);
        if let Some(exact) = self.exact_constant(op, [left, right], is_signed) {
            return [self.code.constant(ty, exact), self.code.boolean(false)];
        }
        let op = match (op, is_signed) {
            (Written::Add, true) => OverflowingOp::AddSigned,
            (Written::Add, false) => OverflowingOp::AddUnsigned,
            (Written::Subtract, true) => OverflowingOp::SubtractSigned,
            (Written::Subtract, false) => OverflowingOp::SubtractUnsigned,
            (_, true) => OverflowingOp::MultiplySigned,
            (_, false) => OverflowingOp::MultiplyUnsigned,
        };
        let results = self.code.values(Op::Overflowing(op, left, right), [ty, Type::Bool]);
        [results[0], results[1]]
    }

    /// Keeps a constant condition constant when overflow checks are on.
    fn exact_constant(&self, op: Written, operands: [Value; 2], is_signed: bool) -> Option<u64> {
        let unused = 128 - bit_width(self.code.type_of(operands[0]));
        let wrapped = |number: i128| {
            if is_signed { number << unused >> unused } else { number & (u128::MAX >> unused) as i128 }
        };
        let [left, right] =
            operands.map(|operand| self.code.constant_of(operand).map(|bits| wrapped(bits.into())));
        let exact = match op {
            Written::Add => left? + right?,
            Written::Subtract => left? - right?,
            _ => left?.checked_mul(right?)?,
        };
        (wrapped(exact) == exact).then_some(exact as u64)
    }

    pub fn exact_add(&mut self, left: Value, right: Value, is_signed: bool) -> Value {
        self.code.binary(
            if is_signed { BinaryOp::AddSignedExact } else { BinaryOp::AddUnsignedExact },
            left,
            right,
        )
    }

    fn division(&mut self, op: Written, left: Value, right: Value, is_signed: bool) -> Value {
        let is_nonzero = self.code.compare_with_constant(Comparison::NotEqual, right, 0);
        self.check(is_nonzero, "division by zero");
        if !is_signed {
            let op =
                if op == Written::Divide { BinaryOp::DivideUnsigned } else { BinaryOp::RemainderUnsigned };
            return self.code.binary(op, left, right);
        }
        self.check_quotient(op, left, right);
        if op == Written::Divide {
            return self.code.binary(BinaryOp::DivideSigned, left, right);
        }
        let remainder = self.code.binary(BinaryOp::RemainderSigned, left, right);
        if op == Written::Remainder {
            return remainder;
        }
        let signs = self.code.binary(BinaryOp::Xor, remainder, right);
        let signs_differ = self.code.compare_with_constant(Comparison::LessSigned, signs, 0);
        let is_inexact = self.code.compare_with_constant(Comparison::NotEqual, remainder, 0);
        let moved = self.code.binary(BinaryOp::Add, remainder, right);
        let must_move = self.code.binary(BinaryOp::And, signs_differ, is_inexact);
        self.code.select(must_move, moved, remainder)
    }

    /// `MIN / -1` panics in every build, as the machine would trap on it.
    fn check_quotient(&mut self, op: Written, left: Value, right: Value) {
        let divisor_is_safe = self.code.compare_with_constant(Comparison::NotEqual, right, u64::MAX);
        if self.code.constant_of(divisor_is_safe) != Some(1) {
            let least = 1 << (bit_width(self.code.type_of(left)) - 1);
            let dividend_is_safe = self.code.compare_with_constant(Comparison::NotEqual, left, least);
            let fits = self.code.binary(BinaryOp::Or, divisor_is_safe, dividend_is_safe);
            self.check_overflow(fits, op);
        }
    }

    /// An amount of the width or more overflows, and wraps around the width.
    fn shift(&mut self, op: Written, left: Value, amount: Value, is_signed: bool) -> Value {
        let ty = self.code.type_of(left);
        let width = u64::from(bit_width(ty));
        if self.session.overflow_checks {
            let fits = self.code.compare_with_constant(Comparison::LessUnsigned, amount, width);
            self.check_overflow(fits, op);
        }
        let amount = self.code.resize(amount, ty, false);
        let amount = self.code.with_constant(BinaryOp::And, amount, width - 1);
        let op = match (op, is_signed) {
            (Written::ShiftLeft, _) => BinaryOp::ShiftLeft,
            (_, true) => BinaryOp::ShiftRightSigned,
            (_, false) => BinaryOp::ShiftRightUnsigned,
        };
        self.code.binary(op, left, amount)
    }

    fn float_arithmetic(&mut self, op: Written, left: Value, right: Value) -> Value {
        let simple = match op {
            Written::Add => BinaryOp::FloatAdd,
            Written::Subtract => BinaryOp::FloatSubtract,
            Written::Multiply => BinaryOp::FloatMultiply,
            Written::Divide => BinaryOp::FloatDivide,
            _ => BinaryOp::FloatRemainder,
        };
        let result = self.code.binary(simple, left, right);
        if op != Written::Modulo {
            return result;
        }
        let [is_negative, wants_negative] =
            [result, right].map(|each| self.code.compare_with_constant(Comparison::FloatLess, each, 0));
        let signs_differ = self.code.binary(BinaryOp::Xor, is_negative, wants_negative);
        let is_inexact = self.code.compare_with_constant(Comparison::FloatNotEqual, result, 0);
        let must_move = self.code.binary(BinaryOp::And, signs_differ, is_inexact);
        let moved = self.code.binary(BinaryOp::FloatAdd, result, right);
        self.code.select(must_move, moved, result)
    }

    fn comparison(&mut self, op: Written, left: Value, right: Value, primitive: Primitive) -> Value {
        use Comparison::*;
        let [equal, not_equal, less, less_or_equal] = match primitive {
            _ if primitive.is_float() => [FloatEqual, FloatNotEqual, FloatLess, FloatLessOrEqual],
            _ if primitive.is_signed() => [Equal, NotEqual, LessSigned, LessOrEqualSigned],
            _ => [Equal, NotEqual, LessUnsigned, LessOrEqualUnsigned],
        };
        match op {
            Written::Equal => self.code.compare(equal, left, right),
            Written::NotEqual => self.code.compare(not_equal, left, right),
            Written::Less => self.code.compare(less, left, right),
            Written::LessOrEqual => self.code.compare(less_or_equal, left, right),
            Written::Greater => self.code.compare(less, right, left),
            _ => self.code.compare(less_or_equal, right, left),
        }
    }
}
