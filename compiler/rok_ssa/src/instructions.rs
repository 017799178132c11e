//! Short ways to add instructions.

use rok_ir::{Address, BinaryOp, CastOp, Comparison, Op, Type, Value, Values};

use super::Builder;

/// The width of anything but an MLIR type.
pub fn bit_width(ty: Type) -> u32 {
    match ty {
        Type::Bool => 1,
        Type::I8 => 8,
        Type::I16 => 16,
        Type::I32 | Type::F32 => 32,
        Type::I64 | Type::F64 | Type::Ptr | Type::Mlir(_) => 64,
        Type::I128 => 128,
    }
}

/// The narrowest integer that has at least this many bytes, up to eight.
pub fn integer_of_size(bytes: u64) -> Type {
    match bytes {
        0..=1 => Type::I8,
        2 => Type::I16,
        3..=4 => Type::I32,
        _ => Type::I64,
    }
}

impl Builder {
    /// Adds an instruction with one result, unless that result is at hand already.
    pub fn value(&mut self, op: Op, ty: Type) -> Value {
        let op = match self.simplify(op, ty) {
            Ok(value) => return value,
            Err(op) => op,
        };
        let result = self.fresh_value(ty);
        self.remember(result, &op);
        self.push(op, Values::from_slice(&[result]));
        result
    }

    pub fn values(&mut self, op: Op, types: impl IntoIterator<Item = Type>) -> Values {
        let results: Values = types.into_iter().map(|ty| self.fresh_value(ty)).collect();
        self.push(op, results.clone());
        results
    }

    pub fn effect(&mut self, op: Op) {
        let is_needless =
            matches!(op, Op::Assert { condition, .. } if self.constant_of(condition) == Some(1));
        if !is_needless {
            self.push(op, Values::new());
        }
    }

    /// Bits beyond the width of the type are dropped.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.value(Op::Constant(bits.into()), ty)
    }

    pub fn boolean(&mut self, truth: bool) -> Value {
        self.constant(Type::Bool, truth.into())
    }

    pub fn undefined(&mut self, ty: Type) -> Value {
        self.value(Op::Undefined, ty)
    }

    pub fn address_of(&mut self, address: Address) -> Value {
        self.value(Op::AddressOf(address), Type::Ptr)
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.value(Op::Binary(op, left, right), self.type_of(left))
    }

    pub fn with_constant(&mut self, op: BinaryOp, left: Value, bits: u64) -> Value {
        let right = self.constant(self.type_of(left), bits);
        self.binary(op, left, right)
    }

    pub fn not(&mut self, operand: Value) -> Value {
        self.with_constant(BinaryOp::Xor, operand, u64::MAX)
    }

    pub fn compare(&mut self, comparison: Comparison, left: Value, right: Value) -> Value {
        self.value(Op::Compare(comparison, left, right), Type::Bool)
    }

    pub fn compare_with_constant(&mut self, comparison: Comparison, left: Value, bits: u64) -> Value {
        let right = self.constant(self.type_of(left), bits);
        self.compare(comparison, left, right)
    }

    pub fn equals_constant(&mut self, value: Value, bits: u64) -> Value {
        self.compare_with_constant(Comparison::Equal, value, bits)
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.value(Op::Select { condition, then, otherwise }, self.type_of(then))
    }

    pub fn cast(&mut self, op: CastOp, operand: Value, ty: Type) -> Value {
        self.value(Op::Cast(op, operand), ty)
    }

    /// Truncates or extends an integer or a `Bool`.
    pub fn resize(&mut self, operand: Value, ty: Type, is_signed: bool) -> Value {
        match bit_width(self.type_of(operand)).cmp(&bit_width(ty)) {
            std::cmp::Ordering::Equal => operand,
            std::cmp::Ordering::Greater => self.cast(CastOp::Truncate, operand, ty),
            std::cmp::Ordering::Less if is_signed => self.cast(CastOp::SignExtend, operand, ty),
            std::cmp::Ordering::Less => self.cast(CastOp::ZeroExtend, operand, ty),
        }
    }

    /// The bytes of a scalar, as an integer of their size.
    pub fn as_integer(&mut self, operand: Value) -> Value {
        match self.type_of(operand) {
            Type::Bool => self.cast(CastOp::ZeroExtend, operand, Type::I8),
            Type::F32 => self.cast(CastOp::Bits, operand, Type::I32),
            Type::F64 => self.cast(CastOp::Bits, operand, Type::I64),
            Type::Ptr => self.cast(CastOp::PointerToInteger, operand, Type::I64),
            _ => operand,
        }
    }

    /// The low bytes of an integer, as a scalar of any type.
    pub fn reinterpret_integer(&mut self, integer: Value, ty: Type) -> Value {
        let (op, carrier) = match ty {
            Type::F32 => (CastOp::Bits, Type::I32),
            Type::F64 => (CastOp::Bits, Type::I64),
            Type::Ptr => (CastOp::IntegerToPointer, Type::I64),
            _ => return self.resize(integer, ty, false),
        };
        let carried = self.resize(integer, carrier, false);
        self.cast(op, carried, ty)
    }

    /// The address of element `index` within the object at `base`.
    pub fn element_address(&mut self, base: Value, index: Value, stride: u64) -> Value {
        self.value(Op::ElementAddress { base, index, stride, is_in_bounds: true }, Type::Ptr)
    }

    pub fn offset_address(&mut self, base: Value, offset: u64) -> Value {
        if offset == 0 {
            return base;
        }
        let index = self.constant(Type::I64, offset);
        self.element_address(base, index, 1)
    }
}
