//! Operators, comparisons and conversions on scalars.

use melior::ir::{BlockLike, ValueLike};
use rok_ir::{BinaryOp, CastOp, Comparison, OverflowingOp, Type, UnaryOp, Value as Name};

use super::body::BodyEmitter;
use super::{Dialects, Fault, Result, Value};

impl<'c> BodyEmitter<'c, '_> {
    pub fn unary(&self, op: UnaryOp, operand: Name) -> Result<Value<'c>> {
        let name = match op {
            UnaryOp::FloatNegate => self.named("llvm.fneg", "arith.negf"),
        };
        self.cursor.apply(name, &[self.value(operand)?], self.type_of(operand))
    }

    pub fn binary(&self, op: BinaryOp, left: Name, right: Name) -> Result<Value<'c>> {
        let operands = [self.value(left)?, self.value(right)?];
        let (llvm, structured) = match op {
            BinaryOp::AddSignedExact => return self.add_without_wrapping("nsw", operands),
            BinaryOp::AddUnsignedExact => return self.add_without_wrapping("nuw", operands),
            BinaryOp::Add => ("llvm.add", "arith.addi"),
            BinaryOp::Subtract => ("llvm.sub", "arith.subi"),
            BinaryOp::Multiply => ("llvm.mul", "arith.muli"),
            BinaryOp::DivideSigned => ("llvm.sdiv", "arith.divsi"),
            BinaryOp::DivideUnsigned => ("llvm.udiv", "arith.divui"),
            BinaryOp::RemainderSigned => ("llvm.srem", "arith.remsi"),
            BinaryOp::RemainderUnsigned => ("llvm.urem", "arith.remui"),
            BinaryOp::And => ("llvm.and", "arith.andi"),
            BinaryOp::Or => ("llvm.or", "arith.ori"),
            BinaryOp::Xor => ("llvm.xor", "arith.xori"),
            BinaryOp::ShiftLeft => ("llvm.shl", "arith.shli"),
            BinaryOp::ShiftRightSigned => ("llvm.ashr", "arith.shrsi"),
            BinaryOp::ShiftRightUnsigned => ("llvm.lshr", "arith.shrui"),
            BinaryOp::FloatAdd => ("llvm.fadd", "arith.addf"),
            BinaryOp::FloatSubtract => ("llvm.fsub", "arith.subf"),
            BinaryOp::FloatMultiply => ("llvm.fmul", "arith.mulf"),
            BinaryOp::FloatDivide => ("llvm.fdiv", "arith.divf"),
            BinaryOp::FloatRemainder => ("llvm.frem", "arith.remf"),
        };
        self.cursor.apply(self.named(llvm, structured), &operands, self.type_of(left))
    }

    fn add_without_wrapping(&self, flag: &str, operands: [Value<'c>; 2]) -> Result<Value<'c>> {
        let (name, ty) = (self.named("llvm.add", "arith.addi"), operands[0].r#type());
        let template =
            format!("llvm.func @f(%a: {ty}) {{ %0 = {name} %a, %a overflow<{flag}> : {ty} llvm.return }}");
        let op = self.shared.parsed.copy_of(&template, &operands, self.cursor.location)?;
        Ok(self.cursor.block.append_operation(op).result(0)?.into())
    }

    pub fn overflowing(&self, op: OverflowingOp, left: Name, right: Name) -> Result<Vec<Value<'c>>> {
        let name = match op {
            OverflowingOp::AddSigned => "llvm.intr.sadd.with.overflow",
            OverflowingOp::AddUnsigned => "llvm.intr.uadd.with.overflow",
            OverflowingOp::SubtractSigned => "llvm.intr.ssub.with.overflow",
            OverflowingOp::SubtractUnsigned => "llvm.intr.usub.with.overflow",
            OverflowingOp::MultiplySigned => "llvm.intr.smul.with.overflow",
            OverflowingOp::MultiplyUnsigned => "llvm.intr.umul.with.overflow",
        };
        let op = self.cursor.op(name).operands(&[self.value(left)?, self.value(right)?]);
        self.cursor.append_unpacked(op, &[self.type_of(left), self.shared.types.bool])
    }

    pub fn compare(&self, comparison: Comparison, left: Name, right: Name) -> Result<Value<'c>> {
        let integer = match self.dialects {
            Dialects::Structured if self.mir_type_of(left) != Type::Ptr => "arith.cmpi",
            _ => "llvm.icmp",
        };
        let float = self.named("llvm.fcmp", "arith.cmpf");
        // Both dialects number their predicates alike.
        let (name, predicate) = match comparison {
            Comparison::Equal => (integer, 0),
            Comparison::NotEqual => (integer, 1),
            Comparison::LessSigned => (integer, 2),
            Comparison::LessOrEqualSigned => (integer, 3),
            Comparison::LessUnsigned => (integer, 6),
            Comparison::LessOrEqualUnsigned => (integer, 7),
            Comparison::FloatEqual => (float, 1),
            Comparison::FloatLess => (float, 4),
            Comparison::FloatLessOrEqual => (float, 5),
            Comparison::FloatNotEqual => (float, 13),
        };
        let op = self.cursor.op(name).operands(&[self.value(left)?, self.value(right)?]);
        op.integer("predicate", predicate).value(self.cursor.block, self.shared.types.bool)
    }

    pub fn cast(&self, op: CastOp, operand: Name, result: Type) -> Result<Value<'c>> {
        let (operand, result) = (self.value(operand)?, self.shared.types.of(result));
        let saturate = |name| {
            let results = self.intrinsic(name, &[operand], &[result])?;
            results.first().copied().ok_or_else(|| Fault(format!("`{name}` has no result")))
        };
        let (llvm, structured) = match op {
            CastOp::FloatToSigned => return saturate("llvm.fptosi.sat"),
            CastOp::FloatToUnsigned => return saturate("llvm.fptoui.sat"),
            CastOp::Truncate => ("llvm.trunc", "arith.trunci"),
            CastOp::ZeroExtend => ("llvm.zext", "arith.extui"),
            CastOp::SignExtend => ("llvm.sext", "arith.extsi"),
            CastOp::FloatTruncate => ("llvm.fptrunc", "arith.truncf"),
            CastOp::FloatExtend => ("llvm.fpext", "arith.extf"),
            CastOp::SignedToFloat => ("llvm.sitofp", "arith.sitofp"),
            CastOp::UnsignedToFloat => ("llvm.uitofp", "arith.uitofp"),
            CastOp::PointerToInteger => ("llvm.ptrtoint", "llvm.ptrtoint"),
            CastOp::IntegerToPointer => ("llvm.inttoptr", "llvm.inttoptr"),
            CastOp::Bits => ("llvm.bitcast", "arith.bitcast"),
        };
        self.cursor.apply(self.named(llvm, structured), &[operand], result)
    }

    pub fn select(&self, condition: Name, then: Name, otherwise: Name) -> Result<Value<'c>> {
        let operands = self.values(&[condition, then, otherwise])?;
        self.cursor.apply(self.named("llvm.select", "arith.select"), &operands, self.type_of(then))
    }
}
