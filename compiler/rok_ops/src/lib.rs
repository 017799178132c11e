//! The catalogue of MLIR ops, generated from their TableGen files.
