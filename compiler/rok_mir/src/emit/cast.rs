//! `as` among scalars, and from an enum to its discriminant.

use rok_hir::Primitive;
use rok_ir::{CastOp, Comparison, Type, Value};
use rok_types::{Ty, TyKind};

use super::{Emitter, Operand};
use crate::ssa::Flow;

fn is_signed(ty: Ty) -> bool {
    ty.as_primitive().is_some_and(Primitive::is_signed)
}

impl Emitter<'_, '_> {
    pub fn cast(&mut self, operand: Operand, from: Ty, to: Ty) -> Flow<Operand> {
        let (source, target) = (self.layout(from)?, self.layout(to)?);
        let Some(wanted) = target.scalar_types().next().filter(|_| from != to) else { return Ok(operand) };
        let (value, is_source_signed) = match from.kind() {
            TyKind::Adt(def, _) if !rok_types::is_raw_pointer(self.db, from) => {
                let values = rok_types::discriminants(self.db, def);
                let tag = self.tag(&operand, &source);
                let only = values.first().map_or(0, |only| *only as u64);
                (
                    tag.unwrap_or_else(|| self.code.constant(Type::I64, only)),
                    values.iter().any(|value| *value < 0),
                )
            }
            _ => (operand.scalar(), is_signed(from)),
        };
        Ok(Operand::of(&[self.cast_scalar(value, is_source_signed, wanted, is_signed(to))]))
    }

    fn cast_scalar(&mut self, value: Value, is_signed: bool, to: Type, is_target_signed: bool) -> Value {
        let op = match (self.code.type_of(value), to) {
            (from, to) if from == to => return value,
            (Type::F32, Type::F64) => CastOp::FloatExtend,
            (Type::F64, Type::F32) => CastOp::FloatTruncate,
            (Type::F32 | Type::F64, Type::Bool) => {
                return self.code.compare_with_constant(Comparison::FloatNotEqual, value, 0);
            }
            (_, Type::Bool) => return self.code.compare_with_constant(Comparison::NotEqual, value, 0),
            (Type::F32 | Type::F64, _) if is_target_signed => CastOp::FloatToSigned,
            (Type::F32 | Type::F64, _) => CastOp::FloatToUnsigned,
            (_, Type::F32 | Type::F64) if is_signed => CastOp::SignedToFloat,
            (_, Type::F32 | Type::F64) => CastOp::UnsignedToFloat,
            (Type::Ptr, _) => {
                let address = self.code.as_integer(value);
                return self.code.resize(address, to, false);
            }
            (_, Type::Ptr) => {
                let address = self.code.resize(value, Type::I64, is_signed);
                return self.code.reinterpret_integer(address, to);
            }
            _ => return self.code.resize(value, to, is_signed),
        };
        self.code.cast(op, value, to)
    }
}
