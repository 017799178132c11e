//! What a debugger is told of the user's variables and their types.

use rok_diagnostics::{FileId, Span};
use serde::{Deserialize, Serialize};

crate::index_type! {
    /// An entry of [`DebugInfo::variables`].
    VariableId
}

crate::index_type! {
    /// An entry of [`DebugInfo::types`].
    DebugTypeId
}

/// A function that is only declared. A call of it, with a stack slot and a [`VariableId`], says that the slot
/// follows that variable. No call is left in the LLVM IR that is optimized.
pub const VARIABLE_MARKER: &str = "rok.variable";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DebugInfo {
    /// Those of the package and its dependencies, and not those that come with the compiler.
    pub user_files: Vec<FileId>,
    pub variables: Vec<Variable>,
    pub types: Vec<DebugType>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    /// The code that can name it. Absent for all of its function.
    pub scope: Option<Span>,
    pub is_parameter: bool,
    pub ty: DebugTypeId,
    /// Where each of its scalars goes within its type. Absent if it lives in memory, and is known by its address.
    pub offsets: Option<Vec<u64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DebugType {
    pub name: String,
    pub size: u64,
    pub kind: DebugTypeKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum DebugTypeKind {
    Scalar(Encoding),
    Pointer(DebugTypeId),
    Array {
        element: DebugTypeId,
        length: u64,
    },
    /// Members may overlap. Every cycle of types goes through a record.
    Record(Vec<DebugMember>),
    Enumeration(Vec<(String, u64)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    Signed,
    Unsigned,
    Float,
    Bool,
    Char,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DebugMember {
    pub name: String,
    pub offset: u64,
    pub ty: DebugTypeId,
}
