//! Operators, comparisons and conversions on scalars.

use rok_ir::{BinaryOp, CastOp, Comparison, OverflowingOp, Type, UnaryOp, Value as Name};

use super::Dialects;
use super::body::BodyEmitter;
use crate::ir::{Result, Value, arith, llvm};

impl BodyEmitter<'_> {
    pub fn unary(&self, op: UnaryOp, operand: Name) -> Result<Value> {
        let name = match op {
            UnaryOp::FloatNegate => self.pick(llvm::FNEG, arith::NEGF),
        };
        Ok(self.at.value(name, &[self.value(operand)?], self.type_of(operand)))
    }

    pub fn binary(&self, op: BinaryOp, left: Name, right: Name) -> Result<Value> {
        let operands = [self.value(left)?, self.value(right)?];
        let (llvm, structured) = match op {
            BinaryOp::AddSignedExact => return Ok(self.add_without_wrapping(true, operands)),
            BinaryOp::AddUnsignedExact => return Ok(self.add_without_wrapping(false, operands)),
            BinaryOp::Add => (llvm::ADD, arith::ADDI),
            BinaryOp::Subtract => (llvm::SUB, arith::SUBI),
            BinaryOp::Multiply => (llvm::MUL, arith::MULI),
            BinaryOp::DivideSigned => (llvm::SDIV, arith::DIVSI),
            BinaryOp::DivideUnsigned => (llvm::UDIV, arith::DIVUI),
            BinaryOp::RemainderSigned => (llvm::SREM, arith::REMSI),
            BinaryOp::RemainderUnsigned => (llvm::UREM, arith::REMUI),
            BinaryOp::And => (llvm::AND, arith::ANDI),
            BinaryOp::Or => (llvm::OR, arith::ORI),
            BinaryOp::Xor => (llvm::XOR, arith::XORI),
            BinaryOp::ShiftLeft => (llvm::SHL, arith::SHLI),
            BinaryOp::ShiftRightSigned => (llvm::ASHR, arith::SHRSI),
            BinaryOp::ShiftRightUnsigned => (llvm::LSHR, arith::SHRUI),
            BinaryOp::FloatAdd => (llvm::FADD, arith::ADDF),
            BinaryOp::FloatSubtract => (llvm::FSUB, arith::SUBF),
            BinaryOp::FloatMultiply => (llvm::FMUL, arith::MULF),
            BinaryOp::FloatDivide => (llvm::FDIV, arith::DIVF),
            BinaryOp::FloatRemainder => (llvm::FREM, arith::REMF),
        };
        Ok(self.at.value(self.pick(llvm, structured), &operands, self.type_of(left)))
    }

    fn add_without_wrapping(&self, is_signed: bool, [left, right]: [Value; 2]) -> Value {
        if self.dialects == Dialects::Llvm {
            let flag =
                if is_signed { llvm::IntegerOverflowFlags::Nsw } else { llvm::IntegerOverflowFlags::Nuw };
            return llvm::Add::create(self.at, left, right).with_overflow_flags(flag).result();
        }
        let flag =
            if is_signed { arith::IntegerOverflowFlags::Nsw } else { arith::IntegerOverflowFlags::Nuw };
        arith::Addi::create(self.at, left, right).with_overflow_flags(flag).result()
    }

    pub fn overflowing(&self, op: OverflowingOp, left: Name, right: Name) -> Result<Vec<Value>> {
        let name = match op {
            OverflowingOp::AddSigned => llvm::INTR_SADD_WITH_OVERFLOW,
            OverflowingOp::AddUnsigned => llvm::INTR_UADD_WITH_OVERFLOW,
            OverflowingOp::SubtractSigned => llvm::INTR_SSUB_WITH_OVERFLOW,
            OverflowingOp::SubtractUnsigned => llvm::INTR_USUB_WITH_OVERFLOW,
            OverflowingOp::MultiplySigned => llvm::INTR_SMUL_WITH_OVERFLOW,
            OverflowingOp::MultiplyUnsigned => llvm::INTR_UMUL_WITH_OVERFLOW,
        };
        let (types, results) = (&self.shared.types, [self.type_of(left), self.shared.types.bool]);
        let op = self.at.op(name, &self.values(&[left, right])?, types.packed(&results).as_slice());
        Ok(self.unpacked(op, &results))
    }

    pub fn compare(&self, comparison: Comparison, left: Name, right: Name) -> Result<Value> {
        use arith::{CmpFPredicate as ArithFloat, CmpIPredicate as Arith};
        use llvm::{FCmpPredicate as LlvmFloat, ICmpPredicate as Llvm};
        let is_llvm = self.dialects == Dialects::Llvm || self.mir_type_of(left) == Type::Ptr;
        let (at, left, right) = (self.at, self.value(left)?, self.value(right)?);
        let integers = |llvm, arith| {
            if is_llvm { llvm::icmp(at, left, right, llvm) } else { arith::cmpi(at, left, right, arith) }
        };
        let floats = |llvm, arith| {
            if is_llvm { llvm::fcmp(at, left, right, llvm) } else { arith::cmpf(at, left, right, arith) }
        };
        Ok(match comparison {
            Comparison::Equal => integers(Llvm::Eq, Arith::Eq),
            Comparison::NotEqual => integers(Llvm::Ne, Arith::Ne),
            Comparison::LessSigned => integers(Llvm::Slt, Arith::Slt),
            Comparison::LessOrEqualSigned => integers(Llvm::Sle, Arith::Sle),
            Comparison::LessUnsigned => integers(Llvm::Ult, Arith::Ult),
            Comparison::LessOrEqualUnsigned => integers(Llvm::Ule, Arith::Ule),
            Comparison::FloatEqual => floats(LlvmFloat::Oeq, ArithFloat::Oeq),
            Comparison::FloatLess => floats(LlvmFloat::Olt, ArithFloat::Olt),
            Comparison::FloatLessOrEqual => floats(LlvmFloat::Ole, ArithFloat::Ole),
            Comparison::FloatNotEqual => floats(LlvmFloat::Une, ArithFloat::Une),
        })
    }

    pub fn cast(&self, op: CastOp, operand: Name, result: Type) -> Result<Value> {
        let (operand, result) = (self.value(operand)?, self.shared.types.of(result));
        let saturate = |name| Ok(self.intrinsic(name, &[operand], &[result])[0]);
        let (llvm, structured) = match op {
            CastOp::FloatToSigned => return saturate("llvm.fptosi.sat"),
            CastOp::FloatToUnsigned => return saturate("llvm.fptoui.sat"),
            CastOp::Truncate => (llvm::TRUNC, arith::TRUNCI),
            CastOp::ZeroExtend => (llvm::ZEXT, arith::EXTUI),
            CastOp::SignExtend => (llvm::SEXT, arith::EXTSI),
            CastOp::FloatTruncate => (llvm::FPTRUNC, arith::TRUNCF),
            CastOp::FloatExtend => (llvm::FPEXT, arith::EXTF),
            CastOp::SignedToFloat => (llvm::SITOFP, arith::SITOFP),
            CastOp::UnsignedToFloat => (llvm::UITOFP, arith::UITOFP),
            CastOp::PointerToInteger => (llvm::PTRTOINT, llvm::PTRTOINT),
            CastOp::IntegerToPointer => (llvm::INTTOPTR, llvm::INTTOPTR),
            CastOp::Bits => (llvm::BITCAST, arith::BITCAST),
        };
        Ok(self.at.value(self.pick(llvm, structured), &[operand], result))
    }

    pub fn select(&self, condition: Name, then: Name, otherwise: Name) -> Result<Value> {
        let operands = self.values(&[condition, then, otherwise])?;
        Ok(self.at.value(self.pick(llvm::SELECT, arith::SELECT), &operands, self.type_of(then)))
    }
}
