//! Arithmetic on floats, vectors and tensors alike, and on indices.

use rok_ir::{BinaryOp, CastOp, Comparison, Op, Type, UnaryOp, Value};
use rok_ops::derivatives::Formula;

use super::Emitter;
use crate::affine::{Affine, Operator};
use crate::types::Form;

fn is_plain(ty: Type) -> bool {
    matches!(ty, Type::F32 | Type::F64)
}

impl Emitter<'_> {
    /// `ty` is a scalar.
    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        match ty {
            Type::F64 => self.code.constant(ty, number.to_bits()),
            Type::F32 => self.code.constant(ty, (number as f32).to_bits().into()),
            _ => {
                let wide = self.float(Type::F64, number);
                self.converted(wide, ty)
            }
        }
    }

    /// A scalar, a vector or a tensor of the type and shape of `like`, with this scalar in every element.
    pub fn splat(&mut self, like: Value, scalar: Value) -> Value {
        let ty = self.code.type_of(like);
        let scalar = self.converted(scalar, self.types.element(ty));
        match self.types.form(ty) {
            Form::Vector => self.op("vector.broadcast", &[scalar], ty),
            Form::Tensor => {
                let extents = self.extents(like);
                self.filled(ty, &extents, scalar)
            }
            _ => scalar,
        }
    }

    /// Changes the elements, which are floats or signed integers, to floats of another type.
    pub fn converted(&mut self, value: Value, to: Type) -> Value {
        let from = self.code.type_of(value);
        let (width, wanted) = (self.types.float_width(from), self.types.float_width(to));
        match width {
            _ if self.types.text(from) == self.types.text(to) => value,
            None => self.op("arith.sitofp", &[value], to),
            _ if is_plain(from) && is_plain(to) => {
                let op = if to == Type::F64 { CastOp::FloatExtend } else { CastOp::FloatTruncate };
                self.code.cast(op, value, to)
            }
            _ if width == wanted => {
                let wide = self.converted(value, self.types.with_element(from, Type::F32));
                self.converted(wide, to)
            }
            _ => self.op(if width < wanted { "arith.extf" } else { "arith.truncf" }, &[value], to),
        }
    }

    /// An op of the `arith` or the `math` dialect whose operands and result have one type.
    pub fn arithmetic(&mut self, name: &str, operands: &[Value]) -> Value {
        let ty = self.code.type_of(operands[0]);
        if !operands.iter().all(|operand| is_plain(self.code.type_of(*operand))) {
            return self.op(name, operands, ty);
        }
        let op = match (name, operands) {
            ("arith.negf", &[only]) => Op::Unary(UnaryOp::FloatNegate, only),
            ("arith.addf", &[left, right]) => Op::Binary(BinaryOp::FloatAdd, left, right),
            ("arith.subf", &[left, right]) => Op::Binary(BinaryOp::FloatSubtract, left, right),
            ("arith.mulf", &[left, right]) => Op::Binary(BinaryOp::FloatMultiply, left, right),
            ("arith.divf", &[left, right]) => Op::Binary(BinaryOp::FloatDivide, left, right),
            // Code with no MLIR op compiles faster, but in a region MLIR's own functions are the vectorized ones.
            _ => match name.strip_prefix("math.").filter(|_| !self.code.is_in_region()) {
                Some(
                    function @ ("sin" | "cos" | "sinh" | "cosh" | "exp" | "log" | "sqrt" | "trunc" | "powf"),
                ) => {
                    let name = format!("llvm.{}", function.trim_end_matches('f'));
                    Op::LlvmIntrinsic { name, arguments: operands.into() }
                }
                _ => return self.op(name, operands, ty),
            },
        };
        self.code.value(op, ty)
    }

    pub fn add(&mut self, left: Value, right: Value) -> Value {
        self.arithmetic("arith.addf", &[left, right])
    }

    /// `predicate` is one of `arith.cmpf`.
    pub fn compare_floats(&mut self, predicate: &str, left: Value, right: Value) -> Value {
        let ty = self.code.type_of(left);
        match predicate {
            "oeq" if is_plain(ty) => self.code.compare(Comparison::FloatEqual, left, right),
            "olt" if is_plain(ty) => self.code.compare(Comparison::FloatLess, left, right),
            "ogt" if is_plain(ty) => self.code.compare(Comparison::FloatLess, right, left),
            _ => {
                let result = self.types.with_element(ty, Type::Bool);
                self.op_with("arith.cmpf", &[left, right], &[("predicate", predicate.to_owned())], result)
            }
        }
    }

    /// The condition is one `Bool`, or has one for each element.
    pub fn choose(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        match self.code.type_of(then) {
            ty @ Type::Mlir(_) => self.op("arith.select", &[condition, then, otherwise], ty),
            _ => self.code.select(condition, then, otherwise),
        }
    }

    /// `seed` in each element where the condition is `wanted`, and 0 in the others.
    pub fn masked(&mut self, condition: Value, wanted: bool, seed: Value) -> Value {
        let zero = self.float(Type::F64, 0.0);
        let zero = self.splat(seed, zero);
        if wanted { self.choose(condition, seed, zero) } else { self.choose(condition, zero, seed) }
    }

    /// `primal` gives an operand by its position, or the result for `None`.
    pub fn formula(
        &mut self,
        formula: &Formula,
        seed: Value,
        primal: &mut dyn FnMut(&mut Self, Option<usize>) -> Value,
    ) -> Value {
        match formula {
            Formula::Seed => seed,
            Formula::Result => primal(self, None),
            Formula::Operand(position) => {
                let operand = primal(self, Some(*position));
                self.converted(operand, self.code.type_of(seed))
            }
            Formula::Number(number) => {
                let scalar = self.float(self.types.element(self.code.type_of(seed)), *number);
                self.splat(seed, scalar)
            }
            Formula::Apply(name, operands) => {
                let operands: Vec<_> = operands.iter().map(|each| self.formula(each, seed, primal)).collect();
                self.arithmetic(name, &operands)
            }
            Formula::Choose(predicate, parts) => {
                let [left, right, then, otherwise] =
                    parts.each_ref().map(|each| self.formula(each, seed, primal));
                let holds = self.compare_floats(predicate, left, right);
                self.choose(holds, then, otherwise)
            }
            Formula::Guarded(inner) => {
                let (value, zero) =
                    (self.formula(inner, seed, primal), self.formula(&0.0.into(), seed, primal));
                let (is_number, is_unused) =
                    (self.compare_floats("oeq", value, value), self.compare_floats("oeq", seed, zero));
                let undefined = self.choose(is_unused, zero, value);
                self.choose(is_number, value, undefined)
            }
        }
    }

    pub fn index(&mut self, value: i64) -> Value {
        self.code.constant(self.types.index(), value as u64)
    }

    /// Between `index` and the signed integers, and among those.
    pub fn as_type(&mut self, value: Value, to: Type) -> Value {
        match (self.code.type_of(value), to) {
            (from, _) if from == to => value,
            (Type::Mlir(_), _) | (_, Type::Mlir(_)) => self.op("arith.index_cast", &[value], to),
            _ => self.code.resize(value, to, true),
        }
    }

    pub fn as_indices(&mut self, integers: &[Value]) -> Vec<Value> {
        integers.iter().map(|integer| self.as_type(*integer, self.types.index())).collect()
    }

    pub fn as_integers(&mut self, indices: &[Value]) -> Vec<Value> {
        indices.iter().map(|index| self.as_type(*index, Type::I64)).collect()
    }

    /// The indices of the loops and the result are `I64`.
    pub fn affine(&mut self, expression: &Affine, loops: &[Value]) -> Value {
        let (operator, left, right) = match expression {
            Affine::Loop(number) => return loops[*number],
            Affine::Constant(value) => return self.integer(*value),
            Affine::Binary(operator, left, right) => {
                (operator, self.affine(left, loops), self.affine(right, loops))
            }
        };
        match operator {
            Operator::Add => self.code.binary(BinaryOp::Add, left, right),
            Operator::Subtract => self.code.binary(BinaryOp::Subtract, left, right),
            Operator::Multiply => self.code.binary(BinaryOp::Multiply, left, right),
            Operator::FloorDivide => self.op("arith.floordivsi", &[left, right], Type::I64),
            Operator::CeilDivide => self.op("arith.ceildivsi", &[left, right], Type::I64),
            Operator::Modulo => {
                let quotient = self.op("arith.floordivsi", &[left, right], Type::I64);
                let whole = self.code.binary(BinaryOp::Multiply, quotient, right);
                self.code.binary(BinaryOp::Subtract, left, whole)
            }
        }
    }

    /// The place in row-major order of the element with these indices. All are `I64`.
    pub fn position(&mut self, indices: &[Value], counts: &[Value]) -> Value {
        let Some((&first, others)) = indices.split_first() else { return self.integer(0) };
        others.iter().zip(&counts[1..]).fold(first, |outer, (index, count)| {
            let rows = self.code.binary(BinaryOp::Multiply, outer, *count);
            self.code.binary(BinaryOp::Add, rows, *index)
        })
    }

    pub fn product(&mut self, counts: &[Value]) -> Value {
        let one = self.integer(1);
        counts.iter().fold(one, |product, count| self.code.binary(BinaryOp::Multiply, product, *count))
    }
}
