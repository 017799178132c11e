//! What the compiler and this library must agree on. `rok_mlir` compiles this file too.

/// The compiler sends no op with more loops.
pub const MAX_LOOPS: usize = 12;

#[repr(usize)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    F32,
    F64,
    I32,
    I64,
    Bf16,
    F16,
    I8,
    U8,
}
