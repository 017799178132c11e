//! Constants, and values that are never read.

use rok_ir::Type as MirType;

use super::Dialects;
use super::body::BodyEmitter;
use crate::ir::{Attribute, Builder, OrBug, Result, Type, Value, arith, llvm, ub};

pub fn llvm_integer(at: Builder, ty: Type, value: u64) -> Value {
    llvm::mlir_constant(at, ty, Attribute::integer(ty, value as i64))
}

impl BodyEmitter<'_> {
    pub fn constant(&self, bits: u128, mir_type: MirType) -> Result<Value> {
        let (at, ty) = (self.at, self.shared.types.of(mir_type));
        let number = || Attribute::from_bits(ty, &[bits as u64, (bits >> 64) as u64]).or_bug();
        Ok(match mir_type {
            MirType::Ptr if bits == 0 => llvm::mlir_zero(at, ty),
            MirType::Ptr => llvm::inttoptr(at, ty, llvm_integer(at, self.shared.types.i64, bits as u64)),
            _ if self.dialects == Dialects::Llvm => llvm::mlir_constant(at, ty, number()?),
            _ => arith::constant(at, ty, number()?),
        })
    }

    pub fn undefined(&self, mir_type: MirType) -> Result<Value> {
        let (at, ty) = (self.at, self.shared.types.of(mir_type));
        if let Some(accessors) = self.shared.types.accessors(mir_type) {
            return Ok(accessors.any_value(at));
        }
        Ok(match mir_type {
            MirType::Mlir(_) if ty.is_ranked() && !ty.is_vector() => {
                at.reinterpret(llvm::mlir_zero(at, ty.lowered().or_bug()?), ty)
            }
            MirType::Mlir(_) => ub::poison(at, ty),
            _ => llvm::mlir_undef(at, ty),
        })
    }
}
