//! Lowers a verified module to the LLVM dialect.
