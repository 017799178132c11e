//! Whole programs, their functions and their data.

use rok_diagnostics::{Label, Span};
use rok_target::Target;
use serde::{Deserialize, Serialize};

use crate::{Body, DebugInfo, MlirType, Type};

crate::index_type! {
    /// An entry of [`Program::functions`].
    FunctionId
}

crate::index_type! {
    /// An entry of [`Program::globals`].
    GlobalId
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub target: Target,
    pub mlir_types: Vec<MlirType>,
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    /// Indexed by `FileId`.
    pub files: Vec<SourceLines>,
    /// From `#[link]`.
    pub libraries: Vec<Library>,
    pub debug: DebugInfo,
}

impl Program {
    /// The start of a program made of some of this one's functions and globals.
    pub fn without_items(&self) -> Program {
        let (target, mlir_types, files) = (self.target.clone(), self.mlir_types.clone(), self.files.clone());
        Program { target, mlir_types, files, ..Program::default() }
    }
}

/// Enough of a source file to turn a span into a line and a column.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceLines {
    pub path: String,
    pub line_starts: Vec<u32>,
}

impl SourceLines {
    /// Both count from one; the column counts bytes.
    pub fn line_and_column(&self, offset: u32) -> (u32, u32) {
        let line = self.line_starts.partition_point(|start| *start <= offset).max(1);
        let start = self.line_starts.get(line - 1).copied().unwrap_or(0);
        (line as u32, offset.saturating_sub(start) + 1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Library {
    pub name: String,
    pub is_static: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// Unique in the program. Any text without NUL.
    pub symbol: String,
    /// As a rok programmer would write it, for diagnostics and debuggers.
    pub name: String,
    pub span: Span,
    pub params: Vec<Type>,
    /// One per parameter, or none where nothing is known.
    pub pointees: Vec<Option<Pointee>>,
    pub results: Vec<Type>,
    pub linkage: Linkage,
    pub inline: Inline,
    pub is_cold: bool,
    pub never_returns: bool,
    /// The calls that made this instance of a generic function, innermost first.
    pub instantiated_by: Vec<Label>,
    /// Absent for an imported function, and for one that is only called by the code being verified.
    pub body: Option<Body>,
}

impl Function {
    /// An internal function with no parameters, no results and no body yet.
    pub fn new(symbol: String, span: Span) -> Self {
        Function {
            name: symbol.clone(),
            symbol,
            span,
            params: vec![],
            pointees: vec![],
            results: vec![],
            linkage: Linkage::Internal,
            inline: Inline::Auto,
            is_cold: false,
            never_returns: false,
            instantiated_by: vec![],
            body: None,
        }
    }
}

/// Memory that a parameter points to, which may be read throughout the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pointee {
    pub size: u64,
    pub align: u64,
    /// If anything writes there during the call, every access goes through this parameter.
    pub is_exclusive: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Linkage {
    Internal,
    /// Defined here for C to call. The runtime's `main` calls the exported `rok_main: () -> I32`.
    Exported(CSignature),
    Imported(CSignature),
}

/// What the C ABI needs beyond the types.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CSignature {
    /// One per parameter, or none where all are plain.
    pub params: Vec<Passing>,
    pub result: Passing,
    /// For a call: it tells the callee how many vector registers it uses, as a variadic function needs.
    pub is_variadic: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passing {
    #[default]
    Plain,
    SignExtended,
    ZeroExtended,
    /// `byval`: a pointer to bytes that are copied onto the stack.
    ByValue {
        size: u64,
        align: u64,
    },
    /// `sret`: a first parameter that points to storage for the result.
    ResultPointer {
        size: u64,
        align: u64,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Inline {
    #[default]
    Auto,
    Hint,
    Always,
    Never,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Global {
    pub symbol: String,
    pub align: u64,
    pub is_mutable: bool,
    /// Absent for a variable that C defines.
    pub data: Option<GlobalData>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct GlobalData {
    pub bytes: Vec<u8>,
    /// Addresses that replace eight of the bytes each, by ascending offset.
    pub pointers: Vec<(u64, Address)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Address {
    Global(GlobalId),
    Function(FunctionId),
}
