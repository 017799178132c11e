//! Constants, and values that are never read.

use melior::ir::Attribute;
use melior::ir::attribute::{FloatAttribute, IntegerAttribute};
use rok_ir::{MlirClass, Type};

use super::body::BodyEmitter;
use super::{Result, Value};

impl<'c> BodyEmitter<'c, '_> {
    pub fn constant(&self, bits: u128, ty: Type) -> Result<Value<'c>> {
        let (cursor, types) = (&self.cursor, &self.shared.types);
        match ty {
            Type::Ptr if bits == 0 => cursor.apply("llvm.mlir.zero", &[], types.pointer),
            Type::Ptr => {
                cursor.apply("llvm.inttoptr", &[cursor.integer(bits as u64, types.i64)?], types.pointer)
            }
            _ => cursor
                .op(self.named("llvm.mlir.constant", "arith.constant"))
                .attribute("value", self.number(bits, ty)?)
                .value(cursor.block, types.of(ty)),
        }
    }

    fn number(&self, bits: u128, ty: Type) -> Result<Attribute<'c>> {
        let mlir_type = self.shared.types.of(ty);
        let from_text = || self.shared.parsed.attribute(&format!("{bits:#x} : {mlir_type}"));
        let float = match ty {
            Type::F32 => f64::from(f32::from_bits(bits as u32)),
            Type::F64 => f64::from_bits(bits as u64),
            Type::I128 | Type::Mlir(_) => return from_text(),
            _ => return Ok(IntegerAttribute::new(mlir_type, bits as i64).into()),
        };
        // Only text keeps the exact bits of a NaN.
        if float.is_nan() {
            return from_text();
        }
        Ok(FloatAttribute::new(self.shared.context, mlir_type, float).into())
    }

    pub fn undefined(&self, ty: Type) -> Result<Value<'c>> {
        let (cursor, types) = (&self.cursor, &self.shared.types);
        let Type::Mlir(id) = ty else { return cursor.apply("llvm.mlir.undef", &[], types.of(ty)) };
        let written = &self.shared.program.mlir_types[id.index()];
        if !matches!(written.class, MlirClass::Tensor(_) | MlirClass::MemRef(_)) {
            return cursor.apply("ub.poison", &[], types.of(ty));
        }
        cursor.reinterpret(cursor.apply("llvm.mlir.zero", &[], types.lowered(written)?)?, types.of(ty))
    }
}
