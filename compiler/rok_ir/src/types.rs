//! The types of MIR values.

use serde::{Deserialize, Serialize};

crate::index_type! {
    /// An entry of [`crate::Program::mlir_types`].
    MlirTypeId
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    /// `i1`. One byte in memory.
    Bool,
    I8,
    I16,
    I32,
    I64,
    I128,
    F32,
    F64,
    Ptr,
    /// From `__mlir_type` or `#[mlir_type]`. It is loaded and stored only if it has [`Storage`].
    Mlir(MlirTypeId),
}

/// What MLIR made of a type text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MlirType {
    /// As MLIR prints it, so equal types have equal texts.
    pub text: String,
    pub class: MlirClass,
    /// Absent for a type that cannot be kept in memory.
    pub storage: Option<Storage>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum MlirClass {
    /// An integer, an `index` or a float.
    Number,
    Pointer,
    Vector(Shaped),
    MemRef(Shaped),
    Tensor(Shaped),
    /// Anything else, unranked and scalable types included.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shaped {
    /// `None` is a dynamic extent.
    pub extents: Vec<Option<u64>>,
    pub element: String,
}

/// The size and alignment of a stored value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Storage {
    pub size: u64,
    /// At most 16, which is all that the collector promises.
    pub align: u64,
    pub has_pointers: bool,
}
