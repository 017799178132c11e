//! Literals and constants as operands.

use rok_hir::Primitive;
use rok_ir::{Address, BinaryOp, GlobalData, Type, Value};
use rok_types::typed::Literal;
use rok_types::{Instance, Ty, constant};

use super::{Emitter, Operand, Owner, Pointer};
use crate::layout::{Layout, Leaf, POINTER_SIZE, scalar_type};
use crate::session::{Constant, scalar_bits};
use crate::ssa::{Flow, integer_of_size};

/// The value of a literal of type `ty`.
pub fn literal_value(literal: Literal, ty: Ty) -> constant::Value {
    match literal {
        Literal::Integer(integer) => constant::Value::Integer(integer),
        Literal::Float(text) => {
            let number = match ty.as_primitive() {
                Some(Primitive::F32) => text.as_str().parse::<f32>().map(f64::from),
                _ => text.as_str().parse(),
            };
            constant::Value::Float(number.unwrap_or(f64::NAN).to_bits())
        }
        Literal::Bool(truth) => constant::Value::Bool(truth),
        Literal::Char(character) => constant::Value::Char(character),
        Literal::Str(text) => constant::Value::Str(text),
    }
}

impl Emitter<'_, '_> {
    pub fn string(&mut self, text: &str) -> Operand {
        let start = self.code.address_of(Address::Global(self.session.string(text)));
        Operand::of(&[start, self.code.constant(Type::I64, text.len() as u64)])
    }

    pub fn constant(&mut self, value: &constant::Value, ty: Ty) -> Flow<Operand> {
        match (value, scalar_bits(value, ty).zip(ty.as_primitive())) {
            (constant::Value::Str(text), _) => Ok(self.string(text.as_str())),
            (_, Some((bits, primitive))) => {
                Ok(Operand::of(&[self.code.constant(scalar_type(primitive), bits)]))
            }
            _ => {
                let constant = self.attempt(|session, request| session.constant(value, ty, request))?;
                self.encoded_constant(&constant, ty)
            }
        }
    }

    /// A constant that builds a `List`, say, is computed anew at each use.
    pub fn named_constant(&mut self, instance: Instance, ty: Ty, hint: Option<Pointer>) -> Flow<Operand> {
        match self.attempt(|session, request| session.named_constant(instance, ty, request))? {
            Some(constant) => self.encoded_constant(&constant, ty),
            None => Ok(self.call_instance(instance, vec![], hint)?.result),
        }
    }

    pub(super) fn encoded_constant(&mut self, constant: &Constant, ty: Ty) -> Flow<Operand> {
        let layout = self.layout(ty)?;
        Ok(match constant.global {
            Some(global) => Operand::Memory(Pointer::new(
                self.code.address_of(Address::Global(global)),
                &layout,
                Owner::Frozen,
            )),
            None => Operand::Scalars(
                layout.leaves().iter().map(|leaf| self.leaf_of_data(&constant.data, *leaf)).collect(),
            ),
        })
    }

    fn leaf_of_data(&mut self, data: &GlobalData, leaf: Leaf) -> Value {
        match data.pointers.iter().find(|(offset, _)| *offset == leaf.offset) {
            Some((_, address)) => self.code.address_of(*address),
            None if leaf.is_mlir() => self.code.undefined(leaf.ty),
            None => self
                .code
                .constant(leaf.ty, little_endian(&data.bytes[leaf.offset as usize..leaf.end() as usize])),
        }
    }

    /// Goes on only if a `str` has these bytes.
    pub fn require_text(&mut self, text: &Operand, wanted: &str, otherwise: rok_ir::BlockId) {
        let has_length = self.code.equals_constant(text.scalars()[1], wanted.len() as u64);
        self.require(has_length, otherwise);
        let start = Pointer::new(text.scalar(), &Layout::of_scalars(&[Type::I8]), Owner::Shared);
        let (mut is_equal, mut offset) = (self.code.boolean(true), 0);
        while offset < wanted.len() {
            let size = 1 << (wanted.len() - offset).min(POINTER_SIZE as usize).ilog2();
            let found = self.load_leaf(start, Leaf::new(offset as u64, integer_of_size(size as u64)));
            let is_same =
                self.code.equals_constant(found, little_endian(&wanted.as_bytes()[offset..][..size]));
            is_equal = self.code.binary(BinaryOp::And, is_same, is_equal);
            offset += size;
        }
        self.require(is_equal, otherwise);
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, byte| bits << 8 | u64::from(*byte))
}
