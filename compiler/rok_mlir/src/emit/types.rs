//! MIR types as MLIR types, in registers and in memory.

use rok_ir::MlirType;

use crate::accessors::Accessors;
use crate::ir::{Context, Float, OrBug, Result, Type};

pub struct Types {
    context: Context,
    pub bool: Type,
    pub i8: Type,
    pub i32: Type,
    pub i64: Type,
    pub pointer: Type,
    /// Indexed by `MlirTypeId`.
    written: Vec<Type>,
    /// The ids of the plugins' types that can be stored.
    accessed: Vec<usize>,
}

impl Types {
    pub fn new(context: Context, written: &[MlirType]) -> Result<Self> {
        let [bool, i8, i32, i64] = [1, 8, 32, 64].map(|bits| Type::integer(context, bits));
        let parse = |MlirType { text, .. }: &MlirType| {
            Type::parse(context, text).map_err(|fault| fault.into_bug(&format!("MLIR cannot parse `{text}`")))
        };
        let parsed: Vec<Type> = written.iter().map(parse).collect::<Result<_>>()?;
        let is_accessed = |id: &usize| written[*id].storage.is_some() && parsed[*id].lowered().is_none();
        let accessed = (0..written.len()).filter(is_accessed).collect();
        Ok(Self { context, bool, i8, i32, i64, pointer: Type::pointer(context), written: parsed, accessed })
    }

    pub fn all_accessors(&self) -> impl Iterator<Item = Accessors> {
        self.accessed.iter().map(|id| Accessors { number: *id, ty: self.written[*id] })
    }

    pub fn accessors(&self, ty: rok_ir::Type) -> Option<Accessors> {
        let rok_ir::Type::Mlir(id) = ty else { return None };
        self.accessed.contains(&id.index()).then(|| Accessors { number: id.index(), ty: self.of(ty) })
    }

    pub fn of(&self, ty: rok_ir::Type) -> Type {
        match ty {
            rok_ir::Type::Bool => self.bool,
            rok_ir::Type::I8 => self.i8,
            rok_ir::Type::I16 => Type::integer(self.context, 16),
            rok_ir::Type::I32 => self.i32,
            rok_ir::Type::I64 => self.i64,
            rok_ir::Type::I128 => Type::integer(self.context, 128),
            rok_ir::Type::F32 => Type::float(self.context, Float::F32),
            rok_ir::Type::F64 => Type::float(self.context, Float::F64),
            rok_ir::Type::Ptr => self.pointer,
            rok_ir::Type::Mlir(id) => self.written[id.index()],
        }
    }

    pub fn all(&self, types: &[rok_ir::Type]) -> Vec<Type> {
        types.iter().map(|ty| self.of(*ty)).collect()
    }

    pub fn in_memory(&self, ty: rok_ir::Type) -> Result<Type> {
        match ty {
            rok_ir::Type::Bool => Ok(self.i8),
            rok_ir::Type::Mlir(_) => self.of(ty).lowered().or_bug(),
            _ => Ok(self.of(ty)),
        }
    }

    /// The one LLVM type that stands for any number of results; absent for none.
    pub fn packed(&self, results: &[Type]) -> Option<Type> {
        match results {
            [] | [_] => results.first().copied(),
            _ => Some(Type::structure(self.context, results, false)),
        }
    }

    pub fn llvm_function(&self, params: &[Type], results: &[Type]) -> Type {
        Type::llvm_function(self.context, params, self.packed(results), false)
    }
}
