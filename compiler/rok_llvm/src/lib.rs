//! LLVM optimization, object files and linking.
