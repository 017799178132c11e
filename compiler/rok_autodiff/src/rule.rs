//! Says of each op how it is differentiated.

use rok_ir::{AutodiffOp, BinaryOp, Body, CastOp, Instruction, Linkage, Op, Program};
use rok_ops::derivatives::{self, Formula};

use crate::structured::Structured;
use crate::types::{Form, Types};
use crate::{Host, expand, hatch};

/// The ops that move elements about, which `derive/shapes.rs` reverses.
const MOVES: &str = "tensor.cast tensor.collapse_shape tensor.expand_shape tensor.reshape tensor.concat \
    tensor.extract tensor.insert tensor.extract_slice tensor.insert_slice tensor.from_elements \
    vector.to_elements vector.from_elements vector.shape_cast";

/// The ops that read only shapes or addresses, or give nothing back.
const BLIND: &str = "tensor.dim tensor.rank tensor.empty vector.print gpu.printf bufferization.dealloc_tensor \
    memref.alloc memref.alloca memref.dealloc memref.dim memref.rank memref.cast memref.subview memref.view \
    memref.reinterpret_cast memref.collapse_shape memref.expand_shape memref.reshape memref.transpose \
    memref.assume_alignment memref.prefetch memref.extract_strided_metadata llvm.getelementptr llvm.alloca \
    llvm.intr.prefetch";

#[derive(Clone, Copy, PartialEq)]
pub enum Rule {
    /// The derivative is 0.
    Zero,
    Elementwise(&'static [Formula]),
    Identity,
    Select,
    Move,
    /// A copy of a memref's elements.
    FromMemory,
    Softmax,
    Structured,
    /// It is first rewritten as ops that have rules.
    Expand,
    Unknown,
}

/// The program that a body is read in.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub program: &'a Program,
    pub types: &'a Types<'a>,
    pub host: &'a Host<'a>,
}

fn is_among(name: &str, names: &str) -> bool {
    names.split_ascii_whitespace().any(|known| known == name)
}

impl Scope<'_> {
    /// Loads, stores, calls of rok functions and most markers have none: their users know them.
    pub fn rule(self, body: &Body, instruction: &Instruction) -> Rule {
        let type_of = |value: &rok_ir::Value| body.value_types[value.index()];
        let Op::Hatch(op) = &instruction.op else {
            return match &instruction.op {
                Op::Autodiff { op: AutodiffOp::Splat, .. } => Rule::Expand,
                other => self.scalar_rule(other),
            };
        };
        let operands = hatch::operands(&instruction.op);
        let is_ranked = |value| self.types.form(type_of(value)) != Form::Other;
        match op.name.as_str() {
            name if is_among(name, BLIND) || hatch::is_terminator(name) => Rule::Zero,
            _ if !operands.iter().chain(&instruction.results).all(is_ranked) => Rule::Unknown,
            name if is_among(name, MOVES) => Rule::Move,
            "arith.bitcast" | "vector.bitcast" | "llvm.bitcast"
                if operands.first().map(type_of) == instruction.results.first().map(type_of) =>
            {
                Rule::Identity
            }
            "bufferization.to_tensor" => Rule::FromMemory,
            "linalg.softmax" if instruction.results.len() == 1 => Rule::Softmax,
            _ if expand::knows(self.types, body, instruction) => Rule::Expand,
            name if name.starts_with("linalg.") => match Structured::of(self.types, body, instruction) {
                Some(structured) if structured.is_direct(self, body) => Rule::Structured,
                Some(_) => Rule::Expand,
                None => Rule::Unknown,
            },
            _ => self.scalar_rule(&instruction.op),
        }
    }

    /// The rule of an op that works on each element alone.
    pub fn scalar_rule(self, op: &Op) -> Rule {
        let intrinsic;
        let name = match op {
            Op::Compare(..) | Op::Cast(CastOp::FloatToSigned | CastOp::FloatToUnsigned, _) => {
                return Rule::Zero;
            }
            Op::KeepAlive(_) | Op::Assert { .. } | Op::Autodiff { op: AutodiffOp::Stop, .. } => {
                return Rule::Zero;
            }
            Op::Select { .. } => return Rule::Select,
            Op::Opaque(_) => return Rule::Identity,
            Op::Unary(..) => "arith.negf",
            Op::Binary(BinaryOp::FloatAdd, ..) => "arith.addf",
            Op::Binary(BinaryOp::FloatSubtract, ..) => "arith.subf",
            Op::Binary(BinaryOp::FloatMultiply, ..) => "arith.mulf",
            Op::Binary(BinaryOp::FloatDivide, ..) => "arith.divf",
            Op::Binary(BinaryOp::FloatRemainder, ..) => "arith.remf",
            Op::Cast(CastOp::FloatExtend | CastOp::FloatTruncate, _) => "arith.extf",
            Op::LlvmIntrinsic { name, .. } => {
                intrinsic = name.replacen("llvm.", "llvm.intr.", 1);
                &intrinsic
            }
            Op::Call { callee, .. } => match &self.program.functions[callee.index()] {
                function if matches!(function.linkage, Linkage::Imported(_)) => &function.symbol,
                _ => return Rule::Unknown,
            },
            Op::Hatch(op) if is_among(&op.name, "arith.select llvm.select") => return Rule::Select,
            Op::Hatch(op) => &op.name,
            _ => return Rule::Unknown,
        };
        match derivatives::of(name) {
            Some([]) => Rule::Zero,
            Some(formulas) => Rule::Elementwise(formulas),
            None => Rule::Unknown,
        }
    }
}
