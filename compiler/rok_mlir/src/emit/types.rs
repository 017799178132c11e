//! MIR types as MLIR types, in registers and in memory.

use melior::Context;
use melior::dialect::llvm::r#type as llvm;
use melior::ir::Type;
use melior::ir::r#type::{FunctionType, IntegerType};
use rok_ir::{MlirClass, MlirType, Shaped};

use super::{Fault, Result};

pub struct Types<'c> {
    context: &'c Context,
    pub bool: Type<'c>,
    pub i8: Type<'c>,
    pub i32: Type<'c>,
    pub i64: Type<'c>,
    pub pointer: Type<'c>,
    /// Indexed by `MlirTypeId`.
    written: Vec<Type<'c>>,
}

impl<'c> Types<'c> {
    pub fn new(context: &'c Context, written: &[MlirType]) -> Result<Self> {
        let integer = |bits| IntegerType::new(context, bits).into();
        Ok(Self {
            context,
            bool: integer(1),
            i8: integer(8),
            i32: integer(32),
            i64: integer(64),
            pointer: llvm::pointer(context, 0),
            written: written.iter().map(|written| parse(context, &written.text)).collect::<Result<_>>()?,
        })
    }

    pub fn of(&self, ty: rok_ir::Type) -> Type<'c> {
        match ty {
            rok_ir::Type::Bool => self.bool,
            rok_ir::Type::I8 => self.i8,
            rok_ir::Type::I16 => IntegerType::new(self.context, 16).into(),
            rok_ir::Type::I32 => self.i32,
            rok_ir::Type::I64 => self.i64,
            rok_ir::Type::I128 => IntegerType::new(self.context, 128).into(),
            rok_ir::Type::F32 => Type::float32(self.context),
            rok_ir::Type::F64 => Type::float64(self.context),
            rok_ir::Type::Ptr => self.pointer,
            rok_ir::Type::Mlir(id) => self.written[id.index()],
        }
    }

    pub fn all(&self, types: &[rok_ir::Type]) -> Vec<Type<'c>> {
        types.iter().map(|ty| self.of(*ty)).collect()
    }

    pub fn bytes(&self, count: u64) -> Result<Type<'c>> {
        match u32::try_from(count) {
            Ok(count) => Ok(llvm::array(self.i8, count)),
            Err(_) => parse(self.context, &format!("!llvm.array<{count} x i8>")),
        }
    }

    /// The one LLVM type that stands for any number of results; absent for none.
    pub fn packed(&self, results: &[Type<'c>]) -> Option<Type<'c>> {
        match results {
            [] => None,
            [only] => Some(*only),
            _ => Some(llvm::r#struct(self.context, results, false)),
        }
    }

    pub fn llvm_function(&self, params: &[Type<'c>], results: &[Type<'c>]) -> Type<'c> {
        llvm::function(self.packed(results).unwrap_or_else(|| llvm::void(self.context)), params, false)
    }

    pub fn function(&self, params: &[Type<'c>], results: &[Type<'c>]) -> Type<'c> {
        FunctionType::new(self.context, params, results).into()
    }

    /// What lowering will turn a written type into, which is therefore what memory holds.
    pub fn lowered(&self, written: &MlirType) -> Result<Type<'c>> {
        let text = match &written.class {
            MlirClass::Vector(shaped) => lowered_vector(shaped),
            MlirClass::MemRef(shaped) | MlirClass::Tensor(shaped) => descriptor(shaped.extents.len()),
            _ => lowered_scalar(&written.text),
        };
        parse(self.context, &text)
    }
}

fn parse<'c>(context: &'c Context, text: &str) -> Result<Type<'c>> {
    Type::parse(context, text).ok_or_else(|| Fault::unparsed(text))
}

fn lowered_scalar(text: &str) -> String {
    let is_small_float = ["f4E", "f6E", "f8E"].iter().any(|prefix| text.starts_with(prefix));
    match text {
        "index" => "i64".into(),
        _ if is_small_float => format!("i{}", &text[1..2]),
        _ if text.starts_with("si") || text.starts_with("ui") => text[1..].into(),
        _ => text.into(),
    }
}

/// Only the innermost dimension stays a vector.
fn lowered_vector(shaped: &Shaped) -> String {
    let mut extents = shaped.extents.iter().rev().flatten();
    let row = format!("vector<{}x{}>", extents.next().unwrap_or(&1), lowered_scalar(&shaped.element));
    extents.fold(row, |inner, extent| format!("!llvm.array<{extent} x {inner}>"))
}

/// The allocation, the first element, an offset, the extents and the strides.
fn descriptor(rank: usize) -> String {
    match rank {
        0 => "!llvm.struct<(ptr, ptr, i64)>".into(),
        _ => format!("!llvm.struct<(ptr, ptr, i64, array<{rank} x i64>, array<{rank} x i64>)>"),
    }
}
