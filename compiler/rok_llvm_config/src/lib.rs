//! Where the LLVM and MLIR that the compiler is built against are installed.

/// It holds their `bin` and `include` folders.
pub const PREFIX: &str = env!("ROK_LLVM_PREFIX");
